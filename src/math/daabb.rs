//! The axis-aligned box in double precision.

use glam::{DVec3, Vec3};

use super::{Aabb3, Isometry};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DAabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl DAabb {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline]
    pub fn around(center: DVec3, half: DVec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    #[inline]
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |aabb, p| aabb.union(Self { min: p, max: p }))
    }

    /// The box of a convex set in `frame`, from its support function in its own coordinates.
    #[inline]
    pub fn supported(frame: &Isometry, support: impl Fn(DVec3) -> DVec3) -> Self {
        let rows = frame.rotation.transpose();
        let ends = |row: DVec3| (support(-row).dot(row), support(row).dot(row));
        let (x, y, z) = (ends(rows.x_axis), ends(rows.y_axis), ends(rows.z_axis));
        let (min, max) = (DVec3::new(x.0, y.0, z.0), DVec3::new(x.1, y.1, z.1));
        Self { min: min + frame.position, max: max + frame.position }
    }

    #[inline]
    pub fn center(self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn half(self) -> DVec3 {
        (self.max - self.min) * 0.5
    }

    /// Bit `k` of a corner's index says whether it is at the far end of axis `k`.
    pub fn corners(self) -> [DVec3; 8] {
        let is_far =
            |index: usize| glam::BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
        std::array::from_fn(|index| DVec3::select(is_far(index), self.max, self.min))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn contains(self, point: DVec3) -> bool {
        (point.cmpge(self.min) & point.cmple(self.max)).all()
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn holds(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// The box around this one when it is placed in `frame`.
    #[inline]
    pub fn placed(self, frame: &Isometry) -> Self {
        Self::around(frame.point(self.center()), frame.rotation.abs() * self.half())
    }

    /// A single-precision box that holds this one.
    #[inline]
    pub fn outward(self) -> Aabb3 {
        let ulp = |v: DVec3| v.abs() * f64::from(f32::EPSILON) + f64::from(f32::MIN_POSITIVE);
        let (min, max) = (self.min - ulp(self.min), self.max + ulp(self.max));
        Aabb3::new(min.as_vec3().max(Vec3::MIN), max.as_vec3().min(Vec3::MAX))
    }
}
