//! A shape as the arguments of its constructor: what `Debug` prints and serde stores.

use std::borrow::Cow;

use glam::{IVec2, IVec3, Vec2, Vec3};

use super::Shape;
use super::moments::Moments;
use crate::math::Pose;

/// In the recipe that a shape keeps, the lists of a hull, a mesh, a polyline or a grid are empty: its
/// geometry has them.
///
/// Binary formats store a variant's index, so new ones go last.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(rename = "Shape", rename_all = "snake_case", deny_unknown_fields)
)]
#[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only `Debug` reads the lists"))]
pub(super) enum Recipe<'a, V, S, P> {
    Sphere { radius: f32 },
    Aabb { half_extents: V },
    Cuboid { half_extents: V },
    Capsule { radius: f32, half_height: f32 },
    Cylinder { radius: f32, half_height: f32 },
    Cone { radius: f32, half_height: f32 },
    ConvexHull { points: Vec<V> },
    HalfSpace { normal: V },
    Polygon { outline: Cow<'a, [Vec2]>, holes: Cow<'a, [Vec<Vec2>]> },
    Mesh { vertices: Cow<'a, [Vec3]>, triangles: Cow<'a, [[u32; 3]]> },
    Compound { parts: Vec<(S, P)> },
    Scaled { shape: S, scale: V },
    OneSidedMesh { vertices: Cow<'a, [Vec3]>, triangles: Cow<'a, [[u32; 3]]> },
    SolidMesh { vertices: Cow<'a, [Vec3]>, triangles: Cow<'a, [[u32; 3]]> },
    HeightField { heights: Vec<Vec<Option<f32>>>, spacing: Vec2, ground_depth: f32 },
    Polyline { points: Vec<Vec2>, closed: bool },
    OneSidedPolyline { points: Vec<Vec2>, closed: bool },
    Voxels { cells: Vec<IVec3>, size: f32 },
    Tiles { cells: Vec<IVec2>, size: f32 },
    Rounded { shape: S, radius: f32 },
    ConvexDecomposition { parts: Vec<(S, P)>, mass: Moments },
}

pub(super) type RecipeOf<'a, V> = Recipe<'a, V, Shape<V>, Pose<V>>;
