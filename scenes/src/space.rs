//! Rotations of either dimension as quaternions.

use jostle::Vector;
use jostle::glam::{DQuat, Quat, Vec2, Vec3, Vec4};

/// [`Vec2`] or [`Vec3`], with its rotations set in space. The plane is z = 0.
pub trait Space: Vector {
    /// The rotation as a quaternion.
    fn quat(rotation: Self::Rotation) -> Quat;

    /// The numbers that the rotation is made of, and then zeros.
    fn floats(rotation: Self::Rotation) -> Vec4;

    /// The rotation after a further turn, given as its axis times its angle. In 2D only z counts.
    fn turned(rotation: Self::Rotation, turn: Vec3) -> Self::Rotation;
}

/// The unit vector at an anticlockwise angle from x.
pub(crate) fn direction(angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    Vec2::new(cos, sin)
}

impl Space for Vec2 {
    fn quat(angle: f32) -> Quat {
        let half = direction(angle / 2.0);
        Quat::from_xyzw(0.0, 0.0, half.y, half.x)
    }

    fn floats(angle: f32) -> Vec4 {
        Vec4::ZERO.with_x(angle)
    }

    fn turned(angle: f32, turn: Vec3) -> f32 {
        (angle + turn.z) % std::f32::consts::TAU
    }
}

impl Space for Vec3 {
    fn quat(rotation: Quat) -> Quat {
        rotation
    }

    fn floats(rotation: Quat) -> Vec4 {
        rotation.into()
    }

    fn turned(rotation: Quat, turn: Vec3) -> Quat {
        // In single precision, glam rounds a product differently with SIMD and without.
        let (axis, angle) = turn.as_dvec3().normalize_and_length();
        let (sin, cos) = libm::sincos(angle / 2.0);
        (DQuat::from_vec4((axis * sin).extend(cos)) * rotation.as_dquat()).normalize().as_quat()
    }
}
