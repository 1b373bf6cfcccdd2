//! Reading a shape back.

use glam::{DAffine3, UVec2, Vec2, Vec3};

use super::composite::Kind;
use super::recipe::Recipe;
use super::{Core, Geometry, Shape};
use crate::math::{Pose, Vector, round, widen};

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
    /// [`Shape::convex_hull`] or [`Shape::enclosing_hull`], with only the points that are corners. In 2D they run anticlockwise.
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
        let Some(recipe) = &self.0.recipe else { return ShapeKind::Custom };
        let ((vertices, triangles), samples) = match self.unscaled_kind() {
            Some(Kind::Mesh(mesh)) => (mesh.lists(), UVec2::ZERO),
            Some(Kind::HeightField(field)) => (Default::default(), field.samples()),
            _ => Default::default(),
        };
        let points = || vertices.iter().map(|point| point.truncate()).collect();
        match *recipe {
            Recipe::Sphere { radius } => ShapeKind::Sphere { radius },
            Recipe::Aabb { half_extents } => ShapeKind::Aabb { half_extents },
            Recipe::Cuboid { half_extents } => ShapeKind::Cuboid { half_extents },
            Recipe::Capsule { radius, half_height } => ShapeKind::Capsule { radius, half_height },
            Recipe::Cylinder { radius, half_height } => ShapeKind::Cylinder { radius, half_height },
            Recipe::Cone { radius, half_height } => ShapeKind::Cone { radius, half_height },
            Recipe::ConvexHull { .. } => ShapeKind::ConvexHull { points: self.hull_corners() },
            Recipe::HalfSpace { normal } => ShapeKind::HalfSpace { normal },
            Recipe::Polygon { ref outline, ref holes } => ShapeKind::Polygon { outline, holes },
            Recipe::Mesh { .. } => ShapeKind::Mesh { vertices, triangles },
            Recipe::OneSidedMesh { .. } => ShapeKind::OneSidedMesh { vertices, triangles },
            Recipe::SolidMesh { .. } => ShapeKind::SolidMesh { vertices, triangles },
            Recipe::Polyline { closed, .. } => ShapeKind::Polyline { points: points(), closed },
            Recipe::OneSidedPolyline { closed, .. } => {
                ShapeKind::OneSidedPolyline { points: points(), closed }
            }
            Recipe::HeightField { spacing, ground_depth, .. } => {
                ShapeKind::HeightField { samples, spacing, ground_depth }
            }
            Recipe::Voxels { size, .. } | Recipe::Tiles { size, .. } => ShapeKind::Voxels { size },
            Recipe::Compound { ref parts } | Recipe::ConvexDecomposition { ref parts, .. } => {
                ShapeKind::Compound { parts }
            }
            Recipe::Rounded { ref shape, radius } => ShapeKind::Rounded { shape, radius },
            Recipe::Scaled { ref shape, scale } => ShapeKind::Scaled { shape, scale },
        }
    }

    /// Those of a convex hull that is not scaled.
    pub(super) fn hull_corners(&self) -> Vec<V> {
        let Geometry::Convex(convex) = self.geometry() else { return Vec::new() };
        match &convex.core {
            Core::Polygon(sides) => {
                sides.iter().map(|side| round(side.start.extend(0.0))).collect()
            }
            Core::Hull { polytope, .. } => {
                polytope.map.points().iter().map(|&p| round(p)).collect()
            }
            _ => Vec::new(),
        }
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

    /// Is the same for a shape and its clones, while one of them lives.
    pub(crate) fn address(&self) -> usize {
        std::sync::Arc::as_ptr(&self.0).addr()
    }
}
