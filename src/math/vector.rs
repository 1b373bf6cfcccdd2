//! The two dimensions, and the checks on coordinates and lengths.

use std::fmt::{Debug, Display};
use std::ops::{Add, Mul, Neg, Sub};

use glam::{DVec3, IVec2, IVec3, Quat, Vec2, Vec3};

use crate::error::{Error, Result};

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

    /// The place of a voxel in its grid: an [`IVec2`] or an [`IVec3`].
    type Cell: Copy + Default + Debug + Display + Eq + Send + Sync + 'static;

    /// 2 or 3.
    const DIM: usize;

    /// The vector in 3D: the plane is z = 0.
    fn to_vec3(self) -> Vec3;

    /// The vector from 3D, without z in 2D.
    fn from_vec3(vector: Vec3) -> Self;

    #[doc(hidden)]
    fn pack(rotation: Self::Rotation) -> sealed::PackedRotation;

    #[doc(hidden)]
    fn unpack(turn: sealed::PackedRotation) -> Self::Rotation;

    #[doc(hidden)]
    fn cell_to_3d(cell: Self::Cell) -> IVec3;

    #[doc(hidden)]
    fn cell_from_3d(cell: IVec3) -> Self::Cell;

    #[doc(hidden)]
    fn choose<T: sealed::PerDimension>(both: &sealed::Both<T>) -> &T::Of<Self>;
}

pub(super) mod sealed {
    /// A type that depends on the dimension.
    pub trait PerDimension {
        type Of<V: super::Vector>;
    }

    /// A value for 2D and one for 3D.
    pub type Both<T> = (<T as PerDimension>::Of<glam::Vec2>, <T as PerDimension>::Of<glam::Vec3>);

    pub trait Sealed {
        /// Room for the points of a contact manifold.
        type ManifoldPoints<T: Copy + PartialEq + Send + Sync>: Copy
            + PartialEq
            + Send
            + Sync
            + AsRef<[T]>
            + AsMut<[T]>;

        fn manifold_points<T: Copy + PartialEq + Send + Sync>(fill: T) -> Self::ManifoldPoints<T>;
    }

    impl Sealed for glam::Vec2 {
        type ManifoldPoints<T: Copy + PartialEq + Send + Sync> = [T; 2];

        fn manifold_points<T: Copy + PartialEq + Send + Sync>(fill: T) -> [T; 2] {
            [fill; 2]
        }
    }

    impl Sealed for glam::Vec3 {
        type ManifoldPoints<T: Copy + PartialEq + Send + Sync> = [T; 4];

        fn manifold_points<T: Copy + PartialEq + Send + Sync>(fill: T) -> [T; 4] {
            [fill; 4]
        }
    }

    /// A quaternion as given, of any length, or in 2D (cosine, sine, angle, 0).
    #[derive(Clone, Copy, PartialEq)]
    pub struct PackedRotation(pub(crate) [f32; 4]);
}

impl Vector for Vec2 {
    type Rotation = f32;
    type Cell = IVec2;
    const DIM: usize = 2;

    #[inline]
    fn choose<T: sealed::PerDimension>(both: &sealed::Both<T>) -> &T::Of<Self> {
        &both.0
    }

    #[inline]
    fn to_vec3(self) -> Vec3 {
        self.extend(0.0)
    }

    #[inline]
    fn from_vec3(vector: Vec3) -> Self {
        vector.truncate()
    }

    #[inline]
    fn pack(angle: f32) -> sealed::PackedRotation {
        let (sin, cos) = libm::sincosf(angle);
        sealed::PackedRotation([cos, sin, angle, 0.0])
    }

    #[inline]
    fn unpack(turn: sealed::PackedRotation) -> f32 {
        turn.0[2]
    }

    #[inline]
    fn cell_to_3d(cell: IVec2) -> IVec3 {
        cell.extend(0)
    }

    #[inline]
    fn cell_from_3d(cell: IVec3) -> IVec2 {
        cell.truncate()
    }
}

impl Vector for Vec3 {
    type Rotation = Quat;
    type Cell = IVec3;
    const DIM: usize = 3;

    #[inline]
    fn choose<T: sealed::PerDimension>(both: &sealed::Both<T>) -> &T::Of<Self> {
        &both.1
    }

    #[inline]
    fn to_vec3(self) -> Vec3 {
        self
    }

    #[inline]
    fn from_vec3(vector: Vec3) -> Self {
        vector
    }

    #[inline]
    fn pack(rotation: Quat) -> sealed::PackedRotation {
        sealed::PackedRotation(rotation.to_array())
    }

    #[inline]
    fn unpack(turn: sealed::PackedRotation) -> Quat {
        Quat::from_array(turn.0)
    }

    #[inline]
    fn cell_to_3d(cell: IVec3) -> IVec3 {
        cell
    }

    #[inline]
    fn cell_from_3d(cell: IVec3) -> IVec3 {
        cell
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

/// The vector with 0 in place of -0. Which of the two zeros a minimum or a maximum gives is the
/// platform's choice, so results pass through this as they are read.
#[inline(always)]
pub(crate) fn without_negative_zero<V: Vector>(vector: V) -> V {
    vector + V::default()
}

/// The least single-precision number that is not below `length`.
pub(crate) fn round_up(length: f64) -> f32 {
    let nearest = length as f32;
    if f64::from(nearest) < length { nearest.next_up() } else { nearest }
}

#[inline]
pub(crate) fn round_down(length: f64) -> f32 {
    -round_up(-length)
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
