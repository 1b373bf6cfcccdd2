//! Collision detection in 2D and 3D.

pub use glam;

mod error;
mod space;
mod threads;
pub use error::{Error, ErrorKind, Result};
pub use space::{Pose, Pose2, Pose3, Vector};

mod bounds;
pub use bounds::{Aabb, Aabb2, Aabb3, Obb, Obb2, Obb3, Sphere, Sphere2, Sphere3};

mod construct;
pub use construct::decompose_polygon;

mod tree;
