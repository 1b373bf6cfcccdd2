//! Box3D, through `boxddd-sys`.

mod shape;
mod world;

use boxddd_sys::ffi::b3Vec3;
use jostle::glam::Vec3;
pub use world::{start, start_without_recycling};

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}
