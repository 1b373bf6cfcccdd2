//! The shapes of a world on the device, and their one buffer.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::gpu::{Composites, Needs, Recorder, Row, ShapeRows, check_rows};
use crate::math::Vector;
use crate::shape::Shape;

/// Shapes by index. Holding each keeps its address from being used again.
#[derive(Debug, Default)]
struct List<V: Vector> {
    shapes: Vec<(Shape<V>, Arc<ShapeRows>)>,
    indices: HashMap<usize, u32>,
}

impl<V: Vector> List<V> {
    fn index_of(&self, shape: &Shape<V>) -> Option<u32> {
        self.indices.get(&shape.address()).copied()
    }

    fn rows_of(&self, shape: &Shape<V>) -> Option<Arc<ShapeRows>> {
        Some(Arc::clone(&self.shapes[self.index_of(shape)? as usize].1))
    }

    /// Those that `earlier` has are not laid out again. `noun` is what errors call each.
    fn new<'a>(
        shapes: impl Iterator<Item = &'a Shape<V>>,
        earlier: &Self,
        (noun, most): (&'static str, usize),
        keeps_repeats: bool,
    ) -> Result<Self> {
        let (mut list, mut total) = (Self::default(), 0);
        for (index, shape) in shapes.enumerate() {
            let known = list.rows_of(shape);
            if known.is_some() && !keeps_repeats {
                continue;
            }
            let rows = match known.or_else(|| earlier.rows_of(shape)) {
                Some(rows) => rows,
                None => {
                    ShapeRows::new(shape.geometry(), most).map_err(|e| e.of(noun, index))?.into()
                }
            };
            total += rows.rows.len();
            check_rows(total, most)?;
            list.indices.insert(shape.address(), list.shapes.len() as u32);
            list.shapes.push((shape.clone(), rows));
        }
        Ok(list)
    }

    fn has_composites(&self) -> bool {
        self.shapes.iter().any(|(_, rows)| rows.is_composite)
    }
}

#[derive(Debug, Default)]
pub(super) struct Shapes<V: Vector> {
    moving: List<V>,
    level: List<V>,
    pub needs: Needs,
}

impl<V: Vector> Shapes<V> {
    pub(super) fn moving_count(&self) -> u32 {
        self.moving.shapes.len() as u32
    }

    pub(super) fn set_moving(
        &mut self,
        recorder: &mut Recorder,
        shapes: &[Shape<V>],
    ) -> Result<()> {
        let limit = ("shape", recorder.gpu.room_for::<Row>());
        let moving = List::new(shapes.iter(), &self.moving, limit, true)?;
        if let Some(index) = moving.shapes.iter().position(|(_, rows)| rows.is_only_for_level) {
            let value = "a half-space, or has triangles or segments";
            return Err(Error::invalid("shape", value, "put it in the level").of("shape", index));
        }
        self.needs = upload(recorder, &moving, &self.level)?;
        self.moving = moving;
        Ok(())
    }

    /// Returns the index of each. Nothing is uploaded unless one is new.
    pub(super) fn set_level<'a>(
        &mut self,
        recorder: &mut Recorder,
        shapes: impl Iterator<Item = &'a Shape<V>> + Clone,
    ) -> Result<Vec<u32>> {
        if shapes.clone().any(|shape| self.level.index_of(shape).is_none()) {
            let limit = ("body", recorder.gpu.room_for::<Row>());
            let level = List::new(shapes.clone(), &self.level, limit, false)?;
            self.needs = upload(recorder, &self.moving, &level)?;
            self.level = level;
        }
        Ok(shapes.filter_map(|shape| self.level.index_of(shape)).collect())
    }
}

fn upload<V: Vector>(recorder: &mut Recorder, moving: &List<V>, level: &List<V>) -> Result<Needs> {
    let mut rows = vec![Row::default(); moving.shapes.len().max(level.shapes.len())];
    for (column, list) in [moving, level].into_iter().enumerate() {
        for (index, (_, own)) in list.shapes.iter().enumerate() {
            rows[index][column] = rows.len() as u32;
            rows.extend(&own.rows);
        }
    }
    check_rows(rows.len(), recorder.gpu.room_for::<Row>())?;
    recorder.upload("geometry", &rows)?;
    let composites = match (moving.has_composites(), level.has_composites()) {
        (true, _) => Composites::Moving,
        (_, true) => Composites::InLevel,
        _ => Composites::None,
    };
    Ok(Needs { composites, has_ground: level.shapes.iter().any(|(_, rows)| rows.has_ground) })
}
