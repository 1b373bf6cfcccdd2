//! Rotations through `libm`, whose results are the same on every platform. Those of the standard
//! library, which glam uses, are not.

use glam::{DQuat, DVec2, DVec3};

/// The unit vector at an anticlockwise angle from x.
#[inline]
pub(crate) fn direction(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

/// The rotation by `angle` about a unit `axis`.
#[inline]
pub(crate) fn rotation(axis: DVec3, angle: f64) -> DQuat {
    let half = direction(0.5 * angle);
    DQuat::from_vec4((axis * half.y).extend(half.x))
}
