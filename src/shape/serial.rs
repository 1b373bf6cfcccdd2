//! Shapes and poses as the arguments of their constructors, so that reading one checks it.

use std::convert::identity;
use std::marker::PhantomData;

use glam::{IVec2, IVec3, Vec2, Vec3, uvec2};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::composite::HeightField;
use super::kind::Recipe;
use super::{Moments, Shape, Shape2, Shape3, ShapeKind};
use crate::error::{Error, Result};
use crate::math::{PerDimension, Pose, Vector};

/// All the arguments of a shape's constructor. `S` names a shape that this one is made from, and `P` is
/// the type of a pose.
///
/// Binary formats store a variant's index, so new ones go last.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum StoredShape<V, S, P> {
    Sphere { radius: f32 },
    Aabb { half_extents: V },
    Cuboid { half_extents: V },
    Capsule { radius: f32, half_height: f32 },
    Cylinder { radius: f32, half_height: f32 },
    Cone { radius: f32, half_height: f32 },
    ConvexHull { points: Vec<V> },
    HalfSpace { normal: V },
    Polygon { outline: Vec<Vec2>, holes: Vec<Vec<Vec2>> },
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    Compound { parts: Vec<(S, P)> },
    Scaled { shape: S, scale: V },
    OneSidedMesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    SolidMesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    HeightField { heights: Vec<Vec<Option<f32>>>, spacing: Vec2, ground_depth: f32 },
    Polyline { points: Vec<Vec2>, closed: bool },
    OneSidedPolyline { points: Vec<Vec2>, closed: bool },
    Voxels { cells: Vec<IVec3>, size: f32 },
    Tiles { cells: Vec<IVec2>, size: f32 },
    Rounded { shape: S, radius: f32 },
    ConvexDecomposition { parts: Vec<(S, P)>, mass: Moments },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pose", deny_unknown_fields)]
struct PoseFields<V, R> {
    position: V,
    rotation: R,
}

impl<V: Vector<Rotation: Serialize> + Serialize> Serialize for Pose<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        PoseFields { position: self.position(), rotation: self.rotation() }.serialize(serializer)
    }
}

impl<'de, V: Vector<Rotation: Deserialize<'de>> + Deserialize<'de>> Deserialize<'de> for Pose<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let PoseFields { position, rotation } = PoseFields::deserialize(deserializer)?;
        let pose = Self::new(position, rotation);
        pose.check().map(|()| pose).map_err(de::Error::custom)
    }
}

impl<V: Vector, S> StoredShape<V, S, Pose<V>> {
    /// `name` gives the name of each shape that this one is made from.
    pub fn new(shape: &Shape<V>, mut name: impl FnMut(&Shape<V>) -> Result<S>) -> Result<Self> {
        Ok(match shape.kind() {
            ShapeKind::Sphere { radius } => Self::Sphere { radius },
            ShapeKind::Aabb { half_extents } => Self::Aabb { half_extents },
            ShapeKind::Cuboid { half_extents } => Self::Cuboid { half_extents },
            ShapeKind::Capsule { radius, half_height } => Self::Capsule { radius, half_height },
            ShapeKind::Cylinder { radius, half_height } => Self::Cylinder { radius, half_height },
            ShapeKind::Cone { radius, half_height } => Self::Cone { radius, half_height },
            ShapeKind::ConvexHull { points } => Self::ConvexHull { points },
            ShapeKind::HalfSpace { normal } => Self::HalfSpace { normal },
            ShapeKind::Polygon { outline, holes } => {
                Self::Polygon { outline: outline.to_vec(), holes: holes.to_vec() }
            }
            ShapeKind::Mesh { vertices, triangles } => {
                Self::Mesh { vertices: vertices.to_vec(), triangles: triangles.to_vec() }
            }
            ShapeKind::OneSidedMesh { vertices, triangles } => {
                Self::OneSidedMesh { vertices: vertices.to_vec(), triangles: triangles.to_vec() }
            }
            ShapeKind::SolidMesh { vertices, triangles } => {
                Self::SolidMesh { vertices: vertices.to_vec(), triangles: triangles.to_vec() }
            }
            ShapeKind::Polyline { points, closed } => Self::Polyline { points, closed },
            ShapeKind::OneSidedPolyline { points, closed } => {
                Self::OneSidedPolyline { points, closed }
            }
            ShapeKind::HeightField { spacing, ground_depth, .. } => {
                let heights = shape.as_height_field().map(rows_of_heights).unwrap_or_default();
                Self::HeightField { heights, spacing, ground_depth }
            }
            ShapeKind::Voxels { size } => {
                let cells = shape.voxel_cells().into_iter().map(V::cell_to_3d);
                if V::DIM == 2 {
                    Self::Tiles { cells: cells.map(IVec3::truncate).collect(), size }
                } else {
                    Self::Voxels { cells: cells.collect(), size }
                }
            }
            ShapeKind::Compound { parts } => {
                let parts = parts.iter().map(|(part, pose)| Ok((name(part)?, *pose)));
                let parts = parts.collect::<Result<_>>()?;
                match shape.0.recipe {
                    Recipe::ConvexDecomposition { mass, .. } => {
                        Self::ConvexDecomposition { parts, mass }
                    }
                    _ => Self::Compound { parts },
                }
            }
            ShapeKind::Scaled { shape, scale } => Self::Scaled { shape: name(shape)?, scale },
            ShapeKind::Rounded { shape, radius } => Self::Rounded { shape: name(shape)?, radius },
            ShapeKind::Custom => {
                let value = "custom, and can't be serialised";
                return Err(Error::invalid("shape", value, "store its parameters"));
            }
        })
    }

    /// Calls the shape's constructor. `find` gives the shape that a name stands for.
    pub fn build(self, mut find: impl FnMut(S) -> Result<Shape<V>>) -> Result<Shape<V>> {
        let mut find_parts = |parts: Vec<(S, Pose<V>)>| -> Result<Vec<_>> {
            parts.into_iter().map(|(name, pose)| Ok((find(name)?, pose))).collect()
        };
        match self {
            Self::Sphere { radius } => Shape::sphere(radius),
            Self::Aabb { half_extents } => Shape::aabb(half_extents),
            Self::Cuboid { half_extents } => Shape::cuboid(half_extents),
            Self::Capsule { radius, half_height } => Shape::capsule(radius, half_height),
            Self::Cylinder { radius, half_height } => {
                only_in_3d("a cylinder", || Shape::cylinder(radius, half_height))
            }
            Self::Cone { radius, half_height } => {
                only_in_3d("a cone", || Shape::cone(radius, half_height))
            }
            Self::ConvexHull { points } => Shape::convex_hull(&points),
            Self::HalfSpace { normal } => Shape::half_space(normal),
            Self::Polygon { outline, holes } => {
                only_in_2d("a polygon", || Shape::polygon(&outline, &holes))
            }
            Self::Mesh { vertices, triangles } => {
                only_in_3d("a mesh", || Shape::mesh(&vertices, &triangles))
            }
            Self::OneSidedMesh { vertices, triangles } => {
                only_in_3d("a mesh", || Shape::one_sided_mesh(&vertices, &triangles))
            }
            Self::SolidMesh { vertices, triangles } => {
                only_in_3d("a mesh", || Shape::solid_mesh(&vertices, &triangles))
            }
            Self::Polyline { points, closed } => {
                only_in_2d("a polyline", || Shape::polyline(&points, closed))
            }
            Self::OneSidedPolyline { points, closed } => {
                only_in_2d("a polyline", || Shape::one_sided_polyline(&points, closed))
            }
            Self::HeightField { heights, spacing, ground_depth } => {
                only_in_3d("a height field", || {
                    Shape::height_field(&heights, spacing)?.with_ground_depth(ground_depth)
                })
            }
            Self::Voxels { cells, size } => {
                only_in_3d("a grid of voxels", || Shape3::any_voxels(&cells, size))
            }
            Self::Tiles { cells, size } => {
                only_in_2d("a grid of tiles", || Shape2::any_voxels(&cells, size))
            }
            Self::Compound { parts } => Shape::compound(find_parts(parts)?),
            Self::ConvexDecomposition { .. } if V::DIM == 2 => {
                Err(wrong_dimension("a convex decomposition", 3))
            }
            Self::ConvexDecomposition { parts, mass } => {
                Shape::of_convex_parts(find_parts(parts)?, mass)
            }
            Self::Scaled { shape, scale } => find(shape)?.scaled(scale),
            Self::Rounded { shape, radius } => find(shape)?.rounded(radius),
        }
    }
}

fn rows_of_heights(field: &HeightField) -> Vec<Vec<Option<f32>>> {
    let samples = field.samples();
    let row = |j| (0..samples.x).map(|i| field.height(uvec2(i, j))).collect();
    (0..samples.y).map(row).collect()
}

/// The conversion of a `Shape<W>` to a shape of a dimension that the caller chooses, if that is the same.
struct Conversion<W>(PhantomData<W>);

impl<W: Vector> PerDimension for Conversion<W> {
    type Of<V: Vector> = Option<fn(Shape<W>) -> Shape<V>>;
}

fn only_in_2d<V: Vector>(kind: &str, build: impl FnOnce() -> Result<Shape2>) -> Result<Shape<V>> {
    let convert = *V::choose::<Conversion<Vec2>>(&(Some(identity), None));
    let convert = convert.ok_or_else(|| wrong_dimension(kind, 2))?;
    build().map(convert)
}

fn only_in_3d<V: Vector>(kind: &str, build: impl FnOnce() -> Result<Shape3>) -> Result<Shape<V>> {
    let convert = *V::choose::<Conversion<Vec3>>(&(None, Some(identity)));
    let convert = convert.ok_or_else(|| wrong_dimension(kind, 3))?;
    build().map(convert)
}

fn wrong_dimension(kind: &str, dimension: usize) -> Error {
    Error::invalid("shape", kind, &format!("read it as a {dimension}D shape"))
}

impl<V: Vector<Rotation: Serialize> + Serialize> Serialize for Shape<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredShape::new(self, |inner| Ok(inner.clone()));
        stored.map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de, V: Vector<Rotation: Deserialize<'de>> + Deserialize<'de>> Deserialize<'de> for Shape<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredShape::<V, Self, Pose<V>>::deserialize(deserializer)?;
        stored.build(Ok).map_err(de::Error::custom)
    }
}
