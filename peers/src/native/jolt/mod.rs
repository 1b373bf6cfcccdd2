//! Jolt, through the C interface in `native/jolt`.

mod query;
mod shape;
mod world;

use jostle::Pose3;
use jostle::glam::{Quat, Vec3};
pub use query::routes;
pub use world::start;

#[derive(Clone, Copy)]
#[repr(C)]
struct Pose {
    position: Vec3,
    rotation: [f32; 4],
}

impl From<Pose3> for Pose {
    fn from(pose: Pose3) -> Self {
        Self { position: pose.position(), rotation: pose.rotation().to_array() }
    }
}

impl From<Pose> for Pose3 {
    fn from(pose: Pose) -> Self {
        Self::new(pose.position, Quat::from_array(pose.rotation))
    }
}
