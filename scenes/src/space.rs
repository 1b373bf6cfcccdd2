//! Rotations of either dimension as quaternions.

use jostle::Vector;
use jostle::glam::{Quat, Vec2, Vec3};

/// [`Vec2`] or [`Vec3`], with its rotations set in space. The plane is z = 0.
pub trait Space: Vector {
    /// The rotation as a quaternion.
    fn quat(rotation: Self::Rotation) -> Quat;

    /// The rotation after a further turn, given as its axis times its angle. In 2D only z counts.
    fn turned(rotation: Self::Rotation, turn: Vec3) -> Self::Rotation;
}

impl Space for Vec2 {
    fn quat(angle: f32) -> Quat {
        Quat::from_rotation_z(angle)
    }

    fn turned(angle: f32, turn: Vec3) -> f32 {
        (angle + turn.z) % std::f32::consts::TAU
    }
}

impl Space for Vec3 {
    fn quat(rotation: Quat) -> Quat {
        rotation
    }

    fn turned(rotation: Quat, turn: Vec3) -> Quat {
        (Quat::from_scaled_axis(turn) * rotation).normalize()
    }
}
