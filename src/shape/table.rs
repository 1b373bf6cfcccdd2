//! Many shapes as serde stores them: each once, however many bodies or other shapes use it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Shape;
use super::serial::StoredShape;
use crate::error::{Error, Result};
use crate::math::{Pose, Vector};

/// Dropping a shape recurses through those that it is made from, so this bounds the stack.
const MAX_DEPTH: usize = 128;

/// Each entry names the shapes that it is made from by their places, which are before its own. `P` is
/// the type of a pose.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ShapeTable<V, P>(Vec<StoredShape<V, u32, P>>);

/// The shapes that it is given must outlive it.
#[derive(Default)]
pub(crate) struct ShapeTableWriter<V: Vector> {
    entries: Vec<StoredShape<V, u32, Pose<V>>>,
    /// By the address of a shape.
    places: HashMap<usize, u32>,
}

impl<V: Vector> ShapeTableWriter<V> {
    /// Returns the shape's place.
    pub(crate) fn add(&mut self, shape: &Shape<V>) -> Result<u32> {
        if let Some(&place) = self.places.get(&shape.address()) {
            return Ok(place);
        }
        let entry = StoredShape::new(shape, |inner| self.add(inner))?;
        let place = self.entries.len() as u32;
        self.entries.push(entry);
        self.places.insert(shape.address(), place);
        Ok(place)
    }

    pub(crate) fn finish(self) -> ShapeTable<V, Pose<V>> {
        ShapeTable(self.entries)
    }
}

impl<V: Vector> ShapeTable<V, Pose<V>> {
    pub(crate) fn build(self) -> Result<Vec<Shape<V>>> {
        let mut shapes: Vec<Shape<V>> = Vec::with_capacity(self.0.len());
        let mut depths = Vec::with_capacity(self.0.len());
        for (index, entry) in self.0.into_iter().enumerate() {
            let mut depth = 0;
            let shape = entry.build(|place| match depths.get(place as usize) {
                Some(&inner) if inner < MAX_DEPTH => {
                    depth = depth.max(inner + 1);
                    Ok(shapes[place as usize].clone())
                }
                Some(_) => Err(Error::invalid("part", "nested too deeply", "flatten the shape")),
                None => Err(Error::invalid("part", place, "name a shape that is stored earlier")),
            });
            shapes.push(shape.map_err(|error| error.of("shape", index))?);
            depths.push(depth);
        }
        Ok(shapes)
    }
}
