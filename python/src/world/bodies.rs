//! The library's world, with what Python adds: ids that are never used again, poses in double precision,
//! and an origin that follows the bodies.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jostle::glam::DVec3;
use jostle::{Body, BodyId, Pair, World};

use crate::dimension::Dimension;
use crate::error::{Result, in_row, invalid};
use crate::model::Model;
use crate::origin::{check_body, holds_body, origin_of};
use crate::poses::{Placement, Poses};
use crate::runtime::BackendChoice;
use crate::shared::State;

pub struct Row<V: Dimension> {
    pub id: isize,
    pub handle: BodyId,
    pub model: Arc<Model<V>>,
    pub pose: Placement,
}

/// Each body's user value is its id.
pub struct Bodies<V: Dimension> {
    pub world: World<V>,
    pub backend: BackendChoice,
    pub has_contacts: bool,
    /// By the index of a handle.
    rows: Vec<Option<Row<V>>>,
    /// Ids in order, each with its index in `rows`. Some are of bodies that have been removed.
    order: Vec<(isize, usize)>,
    pub next_id: isize,
    /// How many of the bodies have a model with holes.
    pub with_holes: usize,
    pub frame: Frame,
    /// The pairs of the last step that reached its caller.
    pub last_pairs: Arc<Vec<[isize; 2]>>,
    /// Set when a step's contacts are read, so that the next step finds its own at once.
    pub are_contacts_read: Arc<AtomicBool>,
}

/// Where the library's coordinates start.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Frame {
    pub origin: DVec3,
    /// The origin is chosen again when a body goes farther from it than this.
    reach: f64,
}

/// A body's middle and size.
type Extent = (DVec3, f64);

fn extent<V: Dimension>(model: &Model<V>, pose: &Placement) -> Extent {
    (model.place(pose).position, model.size)
}

impl Frame {
    fn around(extents: &[Extent]) -> Result<Self> {
        let origin = origin_of(extents.iter().copied());
        let mut reach = 0.0_f64;
        for &(position, size) in extents.iter().filter(|(_, size)| size.is_finite()) {
            check_body(position - origin, size)?;
            // Twice as far, so that a world that grows seldom chooses again.
            reach = reach.max(2.0 * (position.distance(origin) + size));
        }
        Ok(Self { origin, reach })
    }

    #[inline]
    fn suits(&self, (position, size): Extent) -> bool {
        let offset = position - self.origin;
        size.is_infinite()
            || (offset.length_squared() <= self.reach * self.reach && holds_body(offset, size))
    }
}

impl<V: Dimension> Bodies<V> {
    /// `world` has no bodies yet, or those that will be listed.
    pub fn new(world: World<V>, backend: BackendChoice, has_contacts: bool) -> Self {
        Self {
            world,
            backend,
            has_contacts,
            rows: Vec::new(),
            order: Vec::new(),
            next_id: 0,
            with_holes: 0,
            frame: Frame::default(),
            last_pairs: Arc::default(),
            are_contacts_read: Arc::default(),
        }
    }

    /// Notes a body of the library's world, whose id is above all others.
    pub fn list(&mut self, row: Row<V>) {
        let index = row.handle.index();
        if self.rows.len() <= index {
            self.rows.resize_with(index + 1, || None);
        }
        self.with_holes += usize::from(row.model.form.has_holes);
        self.order.push((row.id, index));
        self.rows[index] = Some(row);
    }

    /// The body with this index in the library's world.
    pub fn at_index(&self, index: usize) -> Option<&Row<V>> {
        self.rows.get(index)?.as_ref()
    }

    /// The id of a body that is in the library's world.
    #[inline]
    pub fn id_of(&self, handle: BodyId) -> isize {
        self.at_index(handle.index()).map_or(-1, |row| row.id)
    }

    fn entry(&self, &(id, index): &(isize, usize)) -> Option<&Row<V>> {
        self.at_index(index).filter(|row| row.id == id)
    }

    pub fn in_order(&self) -> impl Iterator<Item = &Row<V>> {
        self.order.iter().filter_map(|entry| self.entry(entry))
    }

    fn row_of(&self, id: isize) -> Result<&Row<V>> {
        // Until bodies are removed, an id is its own place.
        let guess = self.order.get(id as usize).filter(|entry| entry.0 == id);
        let search = || Some(&self.order[self.order.binary_search_by_key(&id, |it| it.0).ok()?]);
        let row = guess.or_else(search).and_then(|entry| self.entry(entry));
        row.ok_or_else(|| invalid(format_args!("no body has the id {id}")))
    }

    /// The rows of `ids`, or all rows if there are no `ids`.
    pub fn rows_of(&self, ids: Option<&[isize]>) -> Result<Vec<&Row<V>>> {
        match ids {
            Some(ids) => ids.iter().map(|&id| self.row_of(id)).collect(),
            None => Ok(self.in_order().collect()),
        }
    }

    pub fn add(
        &mut self,
        placed: Vec<(Arc<Model<V>>, Placement)>,
        set_up: impl Fn(usize, Body<V>) -> Body<V>,
    ) -> Result<Vec<isize>> {
        let extents = placed.iter().map(|(model, pose)| extent(model, pose));
        let mut frame = self.frame;
        if !extents.clone().all(|extent| frame.suits(extent)) {
            let present = self.in_order().map(|row| extent(&row.model, &row.pose));
            frame = Frame::around(&present.chain(extents).collect::<Vec<_>>())?;
        }
        let poses: Vec<_> =
            placed.iter().map(|(model, pose)| model.place(pose).pose(frame.origin)).collect();
        for (row, ((model, _), pose)) in placed.iter().zip(&poses).enumerate() {
            model.shape.at(*pose).map_err(in_row(row))?;
        }
        self.set_frame(frame, &[])?;

        let first_id = self.next_id;
        for (row, (model, pose)) in placed.into_iter().enumerate() {
            let id = self.next_id;
            let body = Body::new(&model.shape).at(poses[row]).with_user_value(id as u64);
            let handle = self.world.insert(set_up(row, body))?;
            self.list(Row { id, handle, model, pose });
            self.next_id += 1;
        }
        Ok((first_id..self.next_id).collect())
    }

    pub fn remove(&mut self, mut ids: Vec<isize>) -> Result<()> {
        ids.sort_unstable();
        ids.dedup();
        let handles: Vec<_> = self.rows_of(Some(&ids))?.iter().map(|row| row.handle).collect();
        for handle in handles {
            self.world.remove(handle)?;
            let row = self.rows[handle.index()].take();
            self.with_holes -= usize::from(row.is_some_and(|row| row.model.form.has_holes));
        }
        if self.order.len() > 2 * self.world.len() {
            self.order = self.in_order().map(|row| (row.id, row.handle.index())).collect();
        }
        Ok(())
    }

    pub fn set_poses(&mut self, ids: Option<&[isize]>, poses: Poses) -> Result<()> {
        let rows = self.rows_of(ids)?;
        let column = poses.column.of(rows.len())?;
        let mut is_suited = true;
        let mut moves = Vec::with_capacity(rows.len());
        for (place, row) in rows.into_iter().enumerate() {
            let mut pose = column.get(place);
            if !poses.has_rotations {
                pose.rotation = row.pose.rotation;
            }
            is_suited &= self.frame.suits(extent(&row.model, &pose));
            moves.push((row.handle, pose));
        }
        let frame = if is_suited { self.frame } else { self.frame_after(&moves)? };
        self.set_frame(frame, &moves)
    }

    fn frame_after(&self, moves: &[(BodyId, Placement)]) -> Result<Frame> {
        let extent_at = |index: usize, pose: Option<&Placement>| {
            self.at_index(index).map(|row| extent(&row.model, pose.unwrap_or(&row.pose)))
        };
        let mut extents: Vec<_> =
            (0..self.rows.len()).map(|index| extent_at(index, None)).collect();
        for (handle, pose) in moves {
            extents[handle.index()] = extent_at(handle.index(), Some(pose));
        }
        Frame::around(&extents.into_iter().flatten().collect::<Vec<_>>())
    }

    /// Makes some moves in a frame that suits them, or on an error changes nothing.
    fn set_frame(&mut self, frame: Frame, moves: &[(BodyId, Placement)]) -> Result<()> {
        let pose_in_frame =
            |row: &Row<V>, pose| (row.handle, row.model.place(pose).pose::<V>(frame.origin));
        let shifted = if frame.origin == self.frame.origin { &[] } else { &self.rows[..] };
        let shifted = shifted.iter().flatten().map(|row| pose_in_frame(row, &row.pose));
        let moved = moves.iter().filter_map(|(handle, pose)| {
            Some(pose_in_frame(self.rows[handle.index()].as_ref()?, pose))
        });
        if let Err(error) = self.world.set_poses(shifted.chain(moved)) {
            return Err(self.with_id(error));
        }
        self.frame = frame;
        for &(handle, pose) in moves {
            if let Some(row) = &mut self.rows[handle.index()] {
                row.pose = pose;
            }
        }
        Ok(())
    }

    pub fn set_pairs_ignored(&mut self, pairs: &[[isize; 2]], is_ignored: bool) -> Result<()> {
        let rows = self.rows_of(Some(pairs.as_flattened()))?;
        let pairs: Vec<_> =
            rows.chunks(2).map(|it| Pair::new(it[0].handle, it[1].handle)).collect();
        Ok(pairs.into_iter().try_for_each(|pair| self.world.set_pair_ignored(pair, is_ignored))?)
    }

    /// The library's error, with a body named by its id.
    pub fn with_id(&self, error: jostle::Error) -> crate::error::Error {
        let Some(row) = error.index().and_then(|index| self.at_index(index)) else {
            return error.into();
        };
        let message = error.to_string();
        let cause = message.split_once(": ").map_or(&*message, |(_, cause)| cause);
        invalid(format_args!("body {}: {cause}", row.id))
    }
}

impl<V: Dimension> State for Bodies<V> {
    fn close_device(&mut self) -> Result<()> {
        Ok(self.world.set_backend(self.backend.cpu())?)
    }

    fn forget_device(&mut self) -> Result<()> {
        // The copy shares the device, but has nothing of its own there.
        let copy = self.world.clone();
        std::mem::forget(std::mem::replace(&mut self.world, copy));
        self.close_device()
    }
}
