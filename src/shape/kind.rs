//! Which constructor made a shape, and with what: as the shape keeps that, and as users read it back.

use std::fmt;

use glam::{DAffine3, UVec2, Vec2, Vec3};

use super::composite::{HeightField, Kind, Voxels};
use super::{Geometry, Moments, Shape};
use crate::math::{Pose, Vector, round, widen};

/// The constructor of a shape, with those of its arguments that the geometry does not keep as they
/// were given.
#[derive(Clone, Debug)]
pub(super) enum Recipe<V: Vector> {
    Sphere { radius: f32 },
    Aabb { half_extents: V },
    Cuboid { half_extents: V },
    Capsule { radius: f32, half_height: f32 },
    Cylinder { radius: f32, half_height: f32 },
    Cone { radius: f32, half_height: f32 },
    ConvexHull,
    HalfSpace { normal: V },
    Polygon { outline: Vec<Vec2>, holes: Vec<Vec<Vec2>> },
    Mesh,
    OneSidedMesh,
    SolidMesh,
    Polyline,
    OneSidedPolyline,
    HeightField,
    Voxels,
    Compound { parts: Vec<(Shape<V>, Pose<V>)> },
    ConvexDecomposition { parts: Vec<(Shape<V>, Pose<V>)>, mass: Moments },
    Scaled { shape: Shape<V>, scale: V },
    Custom,
    Rounded { shape: Shape<V>, radius: f32 },
}

/// Which constructor made a [`Shape`], and what it was given. From [`Shape::kind`].
///
/// Variants may gain fields, so end each pattern with `..`.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "ShapeType", alias = "TypedShape")]
#[expect(missing_docs, reason = "the fields are the arguments of the constructors")]
pub enum ShapeKind<'a, V: Vector> {
    /// [`Shape::sphere`].
    #[non_exhaustive]
    Sphere { radius: f32 },
    /// [`Shape::aabb`].
    #[non_exhaustive]
    Aabb { half_extents: V },
    /// [`Shape::cuboid`].
    #[non_exhaustive]
    Cuboid { half_extents: V },
    /// [`Shape::capsule`].
    #[non_exhaustive]
    Capsule { radius: f32, half_height: f32 },
    /// [`Shape::cylinder`].
    #[non_exhaustive]
    Cylinder { radius: f32, half_height: f32 },
    /// [`Shape::cone`].
    #[non_exhaustive]
    Cone { radius: f32, half_height: f32 },
    /// [`Shape::convex_hull`] or [`Shape::enclosing_hull`], with only the points that are corners.
    /// In 2D they run anticlockwise.
    #[non_exhaustive]
    ConvexHull { points: Vec<V> },
    /// [`Shape::half_space`].
    #[non_exhaustive]
    HalfSpace { normal: V },
    /// [`Shape::polygon`].
    #[non_exhaustive]
    Polygon { outline: &'a [Vec2], holes: &'a [Vec<Vec2>] },
    /// [`Shape::mesh`].
    #[non_exhaustive]
    Mesh { vertices: &'a [Vec3], triangles: &'a [[u32; 3]] },
    /// [`Shape::one_sided_mesh`].
    #[non_exhaustive]
    OneSidedMesh { vertices: &'a [Vec3], triangles: &'a [[u32; 3]] },
    /// [`Shape::solid_mesh`].
    #[non_exhaustive]
    SolidMesh { vertices: &'a [Vec3], triangles: &'a [[u32; 3]] },
    /// [`Shape::polyline`].
    #[non_exhaustive]
    Polyline { points: Vec<Vec2>, closed: bool },
    /// [`Shape::one_sided_polyline`].
    #[non_exhaustive]
    OneSidedPolyline { points: Vec<Vec2>, closed: bool },
    /// [`Shape::height_field`], with its numbers of columns and rows. [`Shape::height`] reads them.
    #[non_exhaustive]
    HeightField { samples: UVec2, spacing: Vec2, ground_depth: f32 },
    /// [`Shape::voxels`], in either dimension. [`Shape::voxel_cells`] lists them.
    #[non_exhaustive]
    Voxels { size: f32 },
    /// [`Shape::compound`] or [`Shape::convex_decomposition`].
    #[non_exhaustive]
    Compound { parts: &'a [(Shape<V>, Pose<V>)] },
    /// [`Shape::scaled`]. `shape` is not itself scaled: `scale` is the product of all the factors.
    #[non_exhaustive]
    Scaled { shape: &'a Shape<V>, scale: V },
    /// [`Shape::custom`].
    #[non_exhaustive]
    Custom,
    /// [`Shape::rounded`]. `shape` is not itself rounded: `radius` is the sum of all the radii.
    #[non_exhaustive]
    Rounded { shape: &'a Shape<V>, radius: f32 },
}

impl<V: Vector> Shape<V> {
    /// What kind of shape it is, with its sizes, vertices or parts.
    ///
    /// ```
    /// use jostle::{Shape3, ShapeKind};
    ///
    /// let player = Shape3::capsule(0.25, 0.5)?;
    /// let ShapeKind::Capsule { radius, half_height, .. } = player.kind() else { unreachable!() };
    /// assert_eq!(2.0 * (radius + half_height), 1.5);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn kind(&self) -> ShapeKind<'_, V> {
        let (vertices, triangles) = match self.unscaled_kind() {
            Some(Kind::Mesh(mesh)) => mesh.lists(),
            _ => Default::default(),
        };
        let points = || vertices.iter().map(|point| point.truncate()).collect();
        // A closed polyline has a segment from each of its points.
        let closed = triangles.len() == vertices.len();
        match self.0.recipe {
            Recipe::Sphere { radius } => ShapeKind::Sphere { radius },
            Recipe::Aabb { half_extents } => ShapeKind::Aabb { half_extents },
            Recipe::Cuboid { half_extents } => ShapeKind::Cuboid { half_extents },
            Recipe::Capsule { radius, half_height } => ShapeKind::Capsule { radius, half_height },
            Recipe::Cylinder { radius, half_height } => ShapeKind::Cylinder { radius, half_height },
            Recipe::Cone { radius, half_height } => ShapeKind::Cone { radius, half_height },
            Recipe::ConvexHull => ShapeKind::ConvexHull { points: self.hull_corners() },
            Recipe::HalfSpace { normal } => ShapeKind::HalfSpace { normal },
            Recipe::Polygon { ref outline, ref holes } => ShapeKind::Polygon { outline, holes },
            Recipe::Mesh => ShapeKind::Mesh { vertices, triangles },
            Recipe::OneSidedMesh => ShapeKind::OneSidedMesh { vertices, triangles },
            Recipe::SolidMesh => ShapeKind::SolidMesh { vertices, triangles },
            Recipe::Polyline => ShapeKind::Polyline { points: points(), closed },
            Recipe::OneSidedPolyline => ShapeKind::OneSidedPolyline { points: points(), closed },
            Recipe::HeightField => {
                let field = self.as_height_field().expect("the recipe is that of a height field");
                ShapeKind::HeightField {
                    samples: field.samples(),
                    spacing: field.spacing(),
                    ground_depth: field.ground_depth(),
                }
            }
            Recipe::Voxels => {
                let grid = self.as_voxels().expect("the recipe is that of a grid");
                ShapeKind::Voxels { size: grid.cell_size() }
            }
            Recipe::Compound { ref parts } | Recipe::ConvexDecomposition { ref parts, .. } => {
                ShapeKind::Compound { parts }
            }
            Recipe::Rounded { ref shape, radius } => ShapeKind::Rounded { shape, radius },
            Recipe::Scaled { ref shape, scale } => ShapeKind::Scaled { shape, scale },
            Recipe::Custom => ShapeKind::Custom,
        }
    }

    fn hull_corners(&self) -> Vec<V> {
        let Geometry::Convex(convex) = self.geometry() else { return Vec::new() };
        convex.core.corners().into_iter().flatten().map(round).collect()
    }

    /// The shape that this one is scaled from, and the factors.
    pub(super) fn unscaled(&self) -> (&Self, Option<V>) {
        match &self.0.recipe {
            Recipe::Scaled { shape, scale } => (shape, Some(*scale)),
            _ => (self, None),
        }
    }

    /// The composite that this shape is, or is scaled from.
    pub(super) fn unscaled_kind(&self) -> Option<&Kind> {
        let Geometry::Composite(whole) = self.unscaled().0.geometry() else { return None };
        Some(&whole.kind)
    }

    pub(super) fn as_voxels(&self) -> Option<&Voxels> {
        let Kind::Voxels(grid) = self.unscaled_kind()? else { return None };
        Some(grid)
    }

    pub(super) fn as_height_field(&self) -> Option<&HeightField> {
        let Kind::HeightField(field) = self.unscaled_kind()? else { return None };
        Some(field)
    }

    /// What a compound or a scaled shape is made of, each with its map into this one.
    pub(super) fn mapped_parts(&self) -> Vec<(&Self, DAffine3)> {
        let map = |part: &Self, pose: &Pose<V>| {
            let frame = part.frame(pose, widen(pose.position()));
            DAffine3::from_mat3_translation(frame.rotation, frame.position)
        };
        match self.kind() {
            ShapeKind::Compound { parts } => {
                parts.iter().map(|(part, pose)| (part, map(part, pose))).collect()
            }
            ShapeKind::Scaled { shape, scale } => {
                let factors = if V::DIM == 2 { widen(scale).with_z(1.0) } else { widen(scale) };
                vec![(shape, DAffine3::from_scale(factors))]
            }
            _ => Vec::new(),
        }
    }
}

impl<V: Vector> fmt::Debug for Shape<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.recipe {
            // Its parts are many, and the user did not give them.
            Recipe::ConvexDecomposition { .. } => f.write_str("ConvexDecomposition"),
            recipe => recipe.fmt(f),
        }
    }
}
