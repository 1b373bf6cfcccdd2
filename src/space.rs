//! The two dimensions, poses in them, and the checks on coordinates and lengths.

use std::fmt::{Debug, Display};
use std::ops::{Add, Mul, Neg, Sub};

use glam::{DQuat, DVec3, Quat, Vec2, Vec3, Vec4};

use crate::{Error, Result};

/// The largest coordinate or length of a shape or pose. Sums of a few of them can be squared in
/// single precision.
pub(crate) const MAX_LENGTH: f32 = 1e17;

/// [`Vec2`] or [`Vec3`]: the parameter that makes a type 2D or 3D. No other type can implement it.
pub trait Vector:
    sealed::Sealed
    + Copy
    + Default
    + Debug
    + Display
    + PartialEq
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<f32, Output = Self>
    + Neg<Output = Self>
    + Send
    + Sync
    + Unpin
    + 'static
{
    /// An anticlockwise angle in radians in 2D, and a [`Quat`] in 3D.
    type Rotation: Copy + Default + Debug + Display + PartialEq + Send + Sync + 'static;

    /// 2 or 3.
    const DIM: usize;

    /// The vector in 3D: the plane is z = 0.
    fn to_vec3(self) -> Vec3;

    /// The vector from 3D, without z in 2D.
    fn from_vec3(vector: Vec3) -> Self;

    #[doc(hidden)]
    fn pack(rotation: Self::Rotation) -> sealed::Turn;

    #[doc(hidden)]
    fn unpack(turn: sealed::Turn) -> Self::Rotation;
}

mod sealed {
    pub trait Sealed {
        /// Room for the points of a contact manifold.
        type Patch<T: Copy + PartialEq + Send + Sync>: Copy
            + PartialEq
            + Send
            + Sync
            + AsRef<[T]>
            + AsMut<[T]>;

        fn patch<T: Copy + PartialEq + Send + Sync>(fill: T) -> Self::Patch<T>;
    }

    impl Sealed for glam::Vec2 {
        type Patch<T: Copy + PartialEq + Send + Sync> = [T; 2];

        fn patch<T: Copy + PartialEq + Send + Sync>(fill: T) -> [T; 2] {
            [fill; 2]
        }
    }

    impl Sealed for glam::Vec3 {
        type Patch<T: Copy + PartialEq + Send + Sync> = [T; 4];

        fn patch<T: Copy + PartialEq + Send + Sync>(fill: T) -> [T; 4] {
            [fill; 4]
        }
    }

    /// A quaternion as given, of any length, or in 2D (cosine, sine, angle, 0).
    #[derive(Clone, Copy, PartialEq)]
    pub struct Turn(pub(crate) [f32; 4]);
}

impl Vector for Vec2 {
    type Rotation = f32;
    const DIM: usize = 2;

    #[inline]
    fn to_vec3(self) -> Vec3 {
        self.extend(0.0)
    }

    #[inline]
    fn from_vec3(vector: Vec3) -> Self {
        vector.truncate()
    }

    #[inline]
    fn pack(angle: f32) -> sealed::Turn {
        let (sin, cos) = libm::sincosf(angle);
        sealed::Turn([cos, sin, angle, 0.0])
    }

    #[inline]
    fn unpack(turn: sealed::Turn) -> f32 {
        turn.0[2]
    }
}

impl Vector for Vec3 {
    type Rotation = Quat;
    const DIM: usize = 3;

    #[inline]
    fn to_vec3(self) -> Vec3 {
        self
    }

    #[inline]
    fn from_vec3(vector: Vec3) -> Self {
        vector
    }

    #[inline]
    fn pack(rotation: Quat) -> sealed::Turn {
        sealed::Turn(rotation.to_array())
    }

    #[inline]
    fn unpack(turn: sealed::Turn) -> Quat {
        Quat::from_array(turn.0)
    }
}

/// Where a shape stands and how it is turned. A bare vector converts into an unrotated pose.
///
/// A pose is checked where it is used. A quaternion need not have unit length.
#[derive(Clone, Copy, PartialEq)]
pub struct Pose<V: Vector> {
    position: V,
    turn: sealed::Turn,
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

    /// A quaternion of any length, or in 2D (cosine, sine, angle, 0).
    #[inline]
    pub(crate) fn turn(&self) -> [f32; 4] {
        self.turn.0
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
            2 => crate::trig::rotation(DVec3::Z, libm::atan2(turn[1], turn[0])),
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

/// The vector in double precision. 2D is the plane z = 0.
#[inline]
pub(crate) fn widen<V: Vector>(vector: V) -> DVec3 {
    vector.to_vec3().as_dvec3()
}

/// The nearest single-precision vector.
#[inline]
pub(crate) fn round<V: Vector>(vector: DVec3) -> V {
    V::from_vec3(vector.as_vec3())
}

/// The least single-precision number that is not below `length`.
pub(crate) fn round_up(length: f64) -> f32 {
    let nearest = length as f32;
    if f64::from(nearest) < length { nearest.next_up() } else { nearest }
}

#[inline]
pub(crate) fn check_point<V: Vector>(field: &'static str, point: V) -> Result<()> {
    if point.to_vec3().abs().cmple(Vec3::splat(MAX_LENGTH)).all() {
        return Ok(());
    }
    Err(Error::invalid(field, point, "use finite coordinates, at most 1e17 in size"))
}

#[inline]
pub(crate) fn check_length(field: &'static str, length: f32) -> Result<()> {
    if (0.0..=MAX_LENGTH).contains(&length) {
        return Ok(());
    }
    Err(Error::invalid(field, length, "use a length from 0 to 1e17"))
}
