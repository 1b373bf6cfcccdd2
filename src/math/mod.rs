//! Vectors, poses, periods, bounding volumes, convex hulls and tolerances.

mod axes;
mod bounding_radii;
mod daabb;
mod enclosing_polygon;
mod enclosing_polytope;
mod fit;
mod hull_2d;
mod hull_3d;
mod isometry;
mod lanes;
mod obb;
mod pack;
mod per_dimension;
mod period;
mod pose;
pub(crate) mod predicates;
pub(crate) mod sampling;
mod scalar;
mod space;
pub(crate) mod tolerance;
pub(crate) mod trig;
mod vector;
mod volumes;
mod wide;

pub(crate) use axes::{Axes, AxisChoice};
pub(crate) use bounding_radii::BoundingRadii;
pub(crate) use daabb::DAabb;
pub(crate) use enclosing_polygon::enclosing_polygon;
pub(crate) use enclosing_polytope::enclosing_polytope;
pub(crate) use hull_2d::hull_2d;
pub(crate) use hull_3d::{Hull, hull_3d, partial_hull_3d};
pub(crate) use isometry::Isometry;
pub(crate) use lanes::{Lanes, MAX_LANES};
pub(crate) use obb::principal_axes;
pub use obb::{Obb, Obb2, Obb3};
pub(crate) use pack::{LaneJob, Pack};
pub(crate) use per_dimension::compiled_once;
pub use period::{Period, Period2, Period3};
pub use pose::{Pose, Pose2, Pose3};
pub(crate) use scalar::{by_value, greatest, higher, signed_square};
pub(crate) use space::Space;
pub use vector::Vector;
pub(crate) use vector::sealed::{Both, PerDimension};
pub(crate) use vector::{
    MAX_LENGTH, check_length, check_point, round, round_down, round_up, widen,
    without_negative_zero,
};
pub use volumes::{Aabb, Aabb2, Aabb3, Sphere, Sphere2, Sphere3};
pub(crate) use wide::{Wide2, Wide3};
