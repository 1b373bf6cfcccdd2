//! The peers that this build has.

use jostle::glam::{Vec2, Vec3};

use crate::parry::{dim2, dim3};
use crate::query::Peer;
use crate::step::Start;

pub const QUERIES_2D: &[Peer<Vec2>] = &[
    dim2::routes::routes,
    #[cfg(feature = "box2d")]
    crate::native::box2d::routes,
];

pub const QUERIES_3D: &[Peer<Vec3>] = &[
    dim3::routes::routes,
    #[cfg(feature = "jolt")]
    crate::native::jolt::routes,
    #[cfg(feature = "embree")]
    crate::native::embree::routes,
];

/// Each engine with the end of its cases' names. rapier is first.
pub const ENGINES_2D: &[(&str, Start<Vec2>)] = &[
    ("", dim2::rapier::start),
    #[cfg(feature = "box2d")]
    ("/box2d", crate::native::box2d::start),
];

pub const ENGINES_3D: &[(&str, Start<Vec3>)] = &[
    ("", dim3::rapier::start),
    #[cfg(feature = "jolt")]
    ("/jolt", crate::native::jolt::start),
    #[cfg(feature = "box3d")]
    ("/box3d", crate::native::box3d::start),
    #[cfg(feature = "box3d")]
    ("/fresh", crate::native::box3d::start_without_recycling),
];
