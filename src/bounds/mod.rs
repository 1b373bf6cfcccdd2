//! Bounding volumes.

mod volumes;

pub use volumes::{Aabb, Aabb2, Aabb3, Sphere, Sphere2, Sphere3};
