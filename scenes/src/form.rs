//! Shapes as plain data.

use jostle::glam::{Mat3, Vec3};
use jostle::{Aabb, Pose, Result, Shape};

use crate::Space;

/// The description of a shape, centred on its origin.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields are the arguments of `jostle::Shape`'s constructors")]
pub enum Form<V> {
    /// A sphere, or a disc in 2D.
    Sphere { radius: f32 },
    /// A box that turns with its body.
    Box { half_extents: V },
    /// A capsule along y.
    Capsule { radius: f32, half_height: f32 },
    /// The convex hull of points that are all extreme. In 2D they run anticlockwise.
    Convex { points: Vec<V> },
}

impl<V: Space> Form<V> {
    /// The shape that this describes.
    pub fn shape(&self) -> Result<Shape<V>> {
        match self {
            Self::Sphere { radius } => Shape::sphere(*radius),
            Self::Box { half_extents } => Shape::cuboid(*half_extents),
            Self::Capsule { radius, half_height } => Shape::capsule(*radius, *half_height),
            Self::Convex { points } => Shape::convex_hull(points),
        }
    }

    /// The distance from the origin to the farthest point.
    pub fn reach(&self) -> f32 {
        match self {
            Self::Sphere { radius } => *radius,
            Self::Box { half_extents } => half_extents.to_vec3().length(),
            Self::Capsule { radius, half_height } => radius + half_height,
            Self::Convex { points } => {
                points.iter().map(|p| p.to_vec3().length_squared()).fold(0.0, f32::max).sqrt()
            }
        }
    }

    /// The tight box about the shape at a pose.
    pub fn aabb(&self, pose: Pose<V>) -> Aabb<V> {
        let axes = Mat3::from_quat(V::quat(pose.rotation()));
        let symmetric = |half: Vec3| (-half, half);
        let (low, high) = match self {
            Self::Sphere { radius } => symmetric(Vec3::splat(*radius)),
            Self::Box { half_extents } => symmetric(axes.abs() * half_extents.to_vec3()),
            Self::Capsule { radius, half_height } => {
                symmetric(axes.y_axis.abs() * half_height + radius)
            }
            Self::Convex { points } => (points.iter().map(|point| axes * point.to_vec3()))
                .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(a, b), p| (a.min(p), b.max(p))),
        };
        Aabb::new(pose.position() + V::from_vec3(low), pose.position() + V::from_vec3(high))
    }
}
