//! Many shapes as serde stores them: each once, however many bodies or other shapes use it.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Shape;
use super::recipe::Recipe;
use crate::error::{Error, Result};
use crate::math::{Pose, Vector};

/// Dropping a shape recurses through those that it is made from, so this bounds the stack.
const MOST_DEPTH: usize = 128;

/// Each recipe names the shapes that it is made from by their places, which are before its own. `P` is
/// the type of a pose.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ShapeTable<V, P>(Vec<Recipe<'static, V, u32, P>>);

/// The shapes that it is given must outlive it.
#[derive(Default)]
pub(crate) struct ShapeTableWriter<V: Vector> {
    recipes: Vec<Recipe<'static, V, u32, Pose<V>>>,
    /// By the address of a shape.
    places: HashMap<usize, u32>,
}

impl<V: Vector> ShapeTableWriter<V> {
    /// Returns the shape's place.
    pub(crate) fn add(&mut self, shape: &Shape<V>) -> Result<u32> {
        if let Some(&place) = self.places.get(&shape.address()) {
            return Ok(place);
        }
        let recipe = map_shapes(shape.whole_recipe()?, |inner| self.add(&inner))?;
        let place = self.recipes.len() as u32;
        self.recipes.push(recipe);
        self.places.insert(shape.address(), place);
        Ok(place)
    }

    pub(crate) fn finish(self) -> ShapeTable<V, Pose<V>> {
        ShapeTable(self.recipes)
    }
}

impl<V: Vector> ShapeTable<V, Pose<V>> {
    pub(crate) fn build(self) -> Result<Vec<Shape<V>>> {
        let mut shapes: Vec<Shape<V>> = Vec::with_capacity(self.0.len());
        let mut depths = Vec::with_capacity(self.0.len());
        for (index, recipe) in self.0.into_iter().enumerate() {
            let mut depth = 0;
            let recipe = map_shapes(recipe, |place| match depths.get(place as usize) {
                Some(&inner) if inner < MOST_DEPTH => {
                    depth = depth.max(inner + 1);
                    Ok(shapes[place as usize].clone())
                }
                Some(_) => Err(Error::invalid("part", "nested too deeply", "flatten the shape")),
                None => Err(Error::invalid("part", place, "name a shape that is stored earlier")),
            });
            let shape = recipe.and_then(Shape::from_recipe);
            shapes.push(shape.map_err(|error| error.of("shape", index))?);
            depths.push(depth);
        }
        Ok(shapes)
    }
}

/// The same recipe with lists of its own, and each shape that it is made from replaced.
fn map_shapes<V, S, T, P>(
    recipe: Recipe<'_, V, S, P>,
    mut replace: impl FnMut(S) -> Result<T>,
) -> Result<Recipe<'static, V, T, P>> {
    fn owned<T: Clone>(list: Cow<'_, [T]>) -> Cow<'static, [T]> {
        list.into_owned().into()
    }
    let mut replace_parts = |parts: Vec<(S, P)>| {
        parts.into_iter().map(|(shape, pose)| Ok((replace(shape)?, pose))).collect::<Result<_>>()
    };
    Ok(match recipe {
        Recipe::Compound { parts } => Recipe::Compound { parts: replace_parts(parts)? },
        Recipe::ConvexDecomposition { parts, mass } => {
            Recipe::ConvexDecomposition { parts: replace_parts(parts)?, mass }
        }
        Recipe::Scaled { shape, scale } => Recipe::Scaled { shape: replace(shape)?, scale },
        Recipe::Rounded { shape, radius } => Recipe::Rounded { shape: replace(shape)?, radius },
        Recipe::Sphere { radius } => Recipe::Sphere { radius },
        Recipe::Aabb { half_extents } => Recipe::Aabb { half_extents },
        Recipe::Cuboid { half_extents } => Recipe::Cuboid { half_extents },
        Recipe::Capsule { radius, half_height } => Recipe::Capsule { radius, half_height },
        Recipe::Cylinder { radius, half_height } => Recipe::Cylinder { radius, half_height },
        Recipe::Cone { radius, half_height } => Recipe::Cone { radius, half_height },
        Recipe::ConvexHull { points } => Recipe::ConvexHull { points },
        Recipe::HalfSpace { normal } => Recipe::HalfSpace { normal },
        Recipe::Polygon { outline, holes } => {
            Recipe::Polygon { outline: owned(outline), holes: owned(holes) }
        }
        Recipe::Mesh { vertices, triangles } => {
            Recipe::Mesh { vertices: owned(vertices), triangles: owned(triangles) }
        }
        Recipe::OneSidedMesh { vertices, triangles } => {
            Recipe::OneSidedMesh { vertices: owned(vertices), triangles: owned(triangles) }
        }
        Recipe::SolidMesh { vertices, triangles } => {
            Recipe::SolidMesh { vertices: owned(vertices), triangles: owned(triangles) }
        }
        Recipe::HeightField { heights, spacing, ground_depth } => {
            Recipe::HeightField { heights, spacing, ground_depth }
        }
        Recipe::Polyline { points, closed } => Recipe::Polyline { points, closed },
        Recipe::OneSidedPolyline { points, closed } => Recipe::OneSidedPolyline { points, closed },
        Recipe::Voxels { cells, size } => Recipe::Voxels { cells, size },
        Recipe::Tiles { cells, size } => Recipe::Tiles { cells, size },
    })
}
