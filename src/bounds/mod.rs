//! Bounding volumes.

mod fit;
mod obb;
mod volumes;

pub use obb::{Obb, Obb2, Obb3};
pub use volumes::{Aabb, Aabb2, Aabb3, Sphere, Sphere2, Sphere3};
