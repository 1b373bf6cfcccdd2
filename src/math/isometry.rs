//! Rigid motions in double precision.

use glam::{DMat3, DVec3};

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
