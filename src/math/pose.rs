//! Where a shape stands, in either dimension.

use std::fmt::Debug;
use std::ops::Mul;

use glam::{DMat3, DQuat, DVec3, DVec4, Vec2, Vec3, Vec4};

use super::Isometry;
use super::vector::{Vector, check_point, round, sealed, widen};
use crate::error::{Error, Result};

/// Where a shape stands and how it is turned. A bare vector converts into an unrotated pose.
///
/// A pose is checked where it is used. A quaternion need not have unit length.
///
/// `parent * child` is the pose of something that stands at `child` in the frame of `parent`. Like all
/// that poses do, it gives the same bits on every platform, which glam's own products do not.
///
/// ```
/// use jostle::{Pose2, glam::Vec2};
///
/// let ship = Pose2::new(Vec2::new(10.0, 0.0), std::f32::consts::FRAC_PI_2);
/// let turret = ship * Pose2::from(Vec2::X);
/// assert!(turret.position().abs_diff_eq(Vec2::new(10.0, 1.0), 1e-6));
/// assert!(ship.inverse().transform_point(turret.position()).abs_diff_eq(Vec2::X, 1e-6));
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Pose<V: Vector> {
    position: V,
    turn: sealed::PackedRotation,
}

/// A [`Pose`] in 2D.
pub type Pose2 = Pose<Vec2>;
/// A [`Pose`] in 3D.
pub type Pose3 = Pose<Vec3>;

impl<V: Vector> Pose<V> {
    /// A pose that rotates a shape about its origin, then moves it to `position`.
    #[inline]
    pub fn new(position: V, rotation: V::Rotation) -> Self {
        Self { position, turn: V::pack(rotation) }
    }

    /// The place of the shape's origin.
    #[inline]
    pub fn position(&self) -> V {
        self.position
    }

    /// The rotation, as it was given.
    #[inline]
    pub fn rotation(&self) -> V::Rotation {
        V::unpack(self.turn)
    }

    /// The same rotation at another position.
    #[inline]
    #[must_use]
    pub fn with_position(self, position: V) -> Self {
        Self { position, ..self }
    }

    /// The same position with another rotation.
    #[inline]
    #[must_use]
    pub fn with_rotation(self, rotation: V::Rotation) -> Self {
        Self::new(self.position, rotation)
    }

    /// The pose that undoes this one.
    #[must_use]
    pub fn inverse(&self) -> Self {
        let [x, y, z, w] = self.turn();
        let turn = if V::DIM == 2 { [x, -y, -z, w] } else { [-x, -y, -z, w] };
        let position = round(self.frame().local_point(DVec3::ZERO));
        Self { position, turn: sealed::PackedRotation(turn) }
    }

    /// Where a point of the shape is, given in the shape's own coordinates.
    pub fn transform_point(&self, point: V) -> V {
        round(self.frame().point(widen(point)))
    }

    fn frame(&self) -> Isometry {
        Isometry::turned(self, widen(self.position))
    }

    /// A quaternion of any length, or in 2D (cosine, sine, angle, 0).
    #[inline]
    pub(crate) fn turn(&self) -> [f32; 4] {
        self.turn.0
    }

    /// Stricter than `==`, as the sign of a zero may decide a tie.
    #[inline]
    pub(crate) fn has_same_bits(&self, other: &Self) -> bool {
        let differences = |ours: &[f32], theirs: &[f32]| {
            ours.iter().zip(theirs).fold(0, |bits, (a, b)| bits | (a.to_bits() ^ b.to_bits()))
        };
        let positions = [self, other].map(|pose| pose.position.to_vec3().to_array());
        differences(&positions[0], &positions[1]) | differences(&self.turn.0, &other.turn.0) == 0
    }

    /// The pose nearest to a rotation in space, which in 2D is about z.
    pub(crate) fn from_quat(position: V, rotation: DQuat) -> Self {
        let turn = match V::DIM {
            2 => Vec2::pack((2.0 * libm::atan2(rotation.z, rotation.w)) as f32),
            _ => Vec3::pack(rotation.as_quat()),
        };
        Self { position, turn }
    }

    /// The rotation of a checked pose as a unit quaternion, which in 2D is about z.
    pub(crate) fn quat(&self) -> DQuat {
        let turn = self.turn().map(f64::from);
        match V::DIM {
            2 => crate::math::trig::rotation(DVec3::Z, libm::atan2(turn[1], turn[0])),
            _ => DQuat::from_array(turn).normalize(),
        }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        check_point("position", self.position)?;
        let turn = Vec4::from_array(self.turn());
        if turn.is_finite() && turn != Vec4::ZERO {
            return Ok(());
        }
        let remedy =
            if V::DIM == 2 { "use a finite angle" } else { "use a finite, non-zero quaternion" };
        Err(Error::invalid("rotation", self.rotation(), remedy))
    }
}

impl Isometry {
    /// The rotation of a checked pose, at `position`.
    #[inline(always)]
    pub fn turned<V: Vector>(pose: &Pose<V>, position: DVec3) -> Self {
        let turn = pose.turn();
        if V::DIM == 2 {
            let (cos, sin) = (f64::from(turn[0]), f64::from(turn[1]));
            // One Newton step restores the unit length that single precision lost.
            let unit = 1.5 - 0.5 * (cos * cos + sin * sin);
            let x = DVec3::new(cos * unit, sin * unit, 0.0);
            let rotation = DMat3::from_cols(x, DVec3::new(-x.y, x.x, 0.0), DVec3::Z);
            return Self { rotation, position };
        }
        let q: DVec4 = Vec4::from_array(turn).as_dvec4();
        let k = 2.0 / q.length_squared();
        let (xx, yy, zz) = (q.x * q.x, q.y * q.y, q.z * q.z);
        let (xy, xz, yz) = (q.x * q.y, q.x * q.z, q.y * q.z);
        let (wx, wy, wz) = (q.w * q.x, q.w * q.y, q.w * q.z);
        let rotation = DMat3::from_cols(
            DVec3::new(1.0 - k * (yy + zz), k * (xy + wz), k * (xz - wy)),
            DVec3::new(k * (xy - wz), 1.0 - k * (xx + zz), k * (yz + wx)),
            DVec3::new(k * (xz + wy), k * (yz - wx), 1.0 - k * (xx + yy)),
        );
        Self { rotation, position }
    }
}

impl<V: Vector> Mul for Pose<V> {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        let turn = match V::DIM {
            2 => Vec2::pack(Vec2::unpack(self.turn) + Vec2::unpack(child.turn)),
            _ => Vec3::pack((self.quat() * child.quat()).as_quat()),
        };
        Self { position: self.transform_point(child.position), turn }
    }
}

impl<V: Vector> Default for Pose<V> {
    fn default() -> Self {
        V::default().into()
    }
}

impl<V: Vector> From<V> for Pose<V> {
    #[inline]
    fn from(position: V) -> Self {
        Self::new(position, V::Rotation::default())
    }
}

impl<V: Vector> Debug for Pose<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pose")
            .field("position", &self.position)
            .field("rotation", &self.rotation())
            .finish()
    }
}
