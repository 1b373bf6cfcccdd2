//! Rigid motions in double precision.

use glam::{DMat3, DVec3, DVec4, Vec4};

use super::{Pose, Vector};

/// A rotation followed by a translation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Isometry {
    pub rotation: DMat3,
    pub position: DVec3,
}

impl Isometry {
    pub const IDENTITY: Self = Self::at(DVec3::ZERO);

    #[inline]
    pub const fn at(position: DVec3) -> Self {
        Self { rotation: DMat3::IDENTITY, position }
    }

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

    #[inline(always)]
    pub fn vector(&self, local: DVec3) -> DVec3 {
        let r = &self.rotation;
        r.x_axis * local.x + r.y_axis * local.y + r.z_axis * local.z
    }

    #[inline(always)]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.vector(local) + self.position
    }

    #[inline(always)]
    pub fn local_vector(&self, vector: DVec3) -> DVec3 {
        let r = &self.rotation;
        DVec3::new(r.x_axis.dot(vector), r.y_axis.dot(vector), r.z_axis.dot(vector))
    }

    #[inline(always)]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_vector(point - self.position)
    }

    /// The frame that `inner` is within this one.
    #[inline]
    pub fn outer(&self, inner: &Self) -> Self {
        Self { rotation: self.rotation * inner.rotation, position: self.point(inner.position) }
    }

    /// `other` as seen from this frame.
    #[inline(always)]
    pub fn local(&self, other: &Self) -> Self {
        let r = &other.rotation;
        let (x, y, z) = (r.x_axis, r.y_axis, r.z_axis);
        let rotation =
            DMat3::from_cols(self.local_vector(x), self.local_vector(y), self.local_vector(z));
        Self { rotation, position: self.local_point(other.position) }
    }
}
