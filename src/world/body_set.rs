//! A world's bodies, in slots that are used again.

use std::sync::Arc;

use super::body::{Body, BodyId, Settings};
use crate::error::{Error, ErrorKind, Result};
use crate::math::{Pose, Vector};
use crate::query::Posed;
use crate::shape::Shape;
use crate::util::cow_vec::CowVec;
use crate::util::prefetch::prefetch;

/// Leaves room for an index in a sort key's spare bits, and is beyond any machine's memory.
const MOST_BODIES: usize = 1 << 30;

#[derive(Clone, Debug)]
pub(super) struct BodySlot<V: Vector> {
    /// `None` while the slot is free.
    pub shape: Option<Shape<V>>,
    pub generation: u32,
    pub settings: Settings,
}

/// The bodies at one moment.
#[derive(Clone, Copy)]
pub(super) struct Bodies<'a, V: Vector> {
    pub slots: &'a [BodySlot<V>],
    pub poses: &'a [Pose<V>],
}

impl<'a, V: Vector> Bodies<'a, V> {
    #[inline]
    pub(super) fn id(&self, index: u32) -> BodyId {
        BodyId { index, generation: self.slots[index as usize].generation }
    }

    /// Brings both ends of each body's slot and pose into the cache.
    #[inline]
    pub(super) fn fetch(&self, indices: &[u32]) {
        prefetch(indices, |index| {
            let (slot, pose) = (&self.slots[index], &self.poses[index]);
            let settings = &slot.settings;
            let (place, turn) = (pose.position().to_vec3().to_array(), pose.turn());
            let marks = [settings.owner.is_some(), settings.is_enabled].map(u32::from);
            let floats = [place[0], place[2], turn[0], turn[3]].map(f32::to_bits);
            marks.into_iter().chain(floats).fold(slot.generation, |all, bits| all ^ bits)
        });
    }

    /// The body in a slot, if there is one and it is enabled.
    #[inline]
    pub(super) fn posed(&self, index: u32) -> Option<Posed<'a, V>> {
        self.posed_at(index, self.poses[index as usize])
    }

    #[inline]
    pub(super) fn posed_at(&self, index: u32, pose: Pose<V>) -> Option<Posed<'a, V>> {
        let slot = &self.slots[index as usize];
        slot.shape
            .as_ref()
            .filter(|_| slot.settings.is_enabled)
            .map(|shape| Posed::trusted(shape, pose))
    }
}

/// The bodies as a step in flight was given them.
#[derive(Debug)]
pub(super) struct Snapshot<V: Vector> {
    slots: Arc<Vec<BodySlot<V>>>,
    poses: Arc<Vec<Pose<V>>>,
}

impl<V: Vector> Snapshot<V> {
    pub(super) fn view(&self) -> Bodies<'_, V> {
        Bodies { slots: &self.slots, poses: &self.poses }
    }
}

#[derive(Default)]
pub(super) struct BodySet<V: Vector> {
    slots: CowVec<BodySlot<V>>,
    poses: CowVec<Pose<V>>,
    free: Vec<u32>,
    len: usize,
}

impl<V: Vector> BodySet<V> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn view(&self) -> Bodies<'_, V> {
        Bodies { slots: &self.slots, poses: &self.poses }
    }

    pub(super) fn snapshot(&self) -> Snapshot<V> {
        Snapshot { slots: self.slots.share(), poses: self.poses.share() }
    }

    /// Lets go of the shapes that only dropped snapshots held.
    pub(super) fn release_shapes(&mut self) {
        self.slots.clear_retired();
    }

    #[inline]
    pub(super) fn get(&self, id: BodyId) -> Result<(&Shape<V>, &Settings)> {
        match self.slots.get(id.index()) {
            Some(BodySlot { shape: Some(shape), generation, settings })
                if *generation == id.generation =>
            {
                Ok((shape, settings))
            }
            _ => Err(Error::new(
                ErrorKind::Stale,
                "it was removed, or is not of this world: drop the handle",
            )
            .of("body", id.index())),
        }
    }

    pub(super) fn body(&self, id: BodyId) -> Result<Body<V>> {
        let (shape, &settings) = self.get(id)?;
        Ok(Body { shape: shape.clone(), pose: self.poses[id.index()], settings })
    }

    pub(super) fn insert(&mut self, body: Body<V>) -> Result<BodyId> {
        let index = self.free.last().map_or(self.slots.len(), |&index| index as usize);
        body.pose.check().map_err(|error| error.of("body", index))?;
        if index >= MOST_BODIES {
            return Err(Error::new(
                ErrorKind::BodyLimit,
                format!("a world's limit is {MOST_BODIES} bodies: use several"),
            ));
        }
        if self.free.pop().is_none() {
            self.slots.edit().push(BodySlot {
                shape: None,
                generation: 0,
                settings: body.settings,
            });
            self.poses.edit().push(body.pose);
        }
        let slot = &mut self.slots.edit()[index];
        *slot = BodySlot {
            shape: Some(body.shape),
            generation: slot.generation + 1,
            settings: body.settings,
        };
        self.poses.edit()[index] = body.pose;
        self.len += 1;
        Ok(BodyId { index: index as u32, generation: slot.generation })
    }

    pub(super) fn remove(&mut self, id: BodyId) -> Result<Body<V>> {
        let body = self.body(id)?;
        self.slots.edit()[id.index()].shape = None;
        self.len -= 1;
        // A slot whose generations are used up is left empty, or an old handle would come alive.
        self.free.extend((id.generation < u32::MAX).then_some(id.index));
        Ok(body)
    }

    pub(super) fn slot_mut(&mut self, id: BodyId) -> Result<&mut BodySlot<V>> {
        self.get(id)?;
        Ok(&mut self.slots.edit()[id.index()])
    }

    #[inline]
    pub(super) fn poses_mut(&mut self) -> &mut [Pose<V>] {
        self.poses.edit()
    }
}
