//! Culls boxes by a half-space.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::node::{Block, FilteredAabb};
use crate::math::Aabb3;
use crate::math::tolerance::SHORTEN;

/// All that is behind the plane through `point`, or within `margin` of it.
///
/// Its two tests make the same operations, all of them monotonic. So a box that meets it is never
/// culled for a larger box about it.
pub(crate) struct HalfSpace {
    pub point: Vec3,
    pub normal: Vec3,
    pub margin: f32,
}

impl HalfSpace {
    #[inline]
    pub(crate) fn meets(&self, aabb: &FilteredAabb) -> bool {
        let corner = Vec3::select(self.normal.cmplt(Vec3::ZERO), aabb.max, aabb.min);
        let rise = (corner - self.point) * self.normal;
        let rise = (rise * SHORTEN).min(rise * (2.0 - SHORTEN));
        (rise.x + rise.y + rise.z) * SHORTEN <= self.margin + f32::MIN_POSITIVE
    }

    /// A bit for each lane whose box [`meets`](Self::meets) it.
    #[inline(always)]
    pub(super) fn meets_lanes<S: Simd>(&self, simd: S, block: &Block) -> u32 {
        let point = FilteredAabb::new(Aabb3::new(self.point, self.point));
        let mut lowest = f32x8::splat(simd, 0.0);
        for axis in 0..3 {
            let (low, high) = block.shifts(simd, &point, axis);
            let rise = if self.normal[axis] < 0.0 { high } else { low } * self.normal[axis];
            lowest += (rise * SHORTEN).min(rise * (2.0 - SHORTEN));
        }
        (lowest * SHORTEN).simd_le(self.margin + f32::MIN_POSITIVE).to_bitmask() as u32
    }
}
