//! Culls boxes by a field of view.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::node::{Block, FilteredAabb};
use crate::math::Aabb3;
use crate::math::tolerance::{CONE_COSINE, CONE_DISTANCE, CONE_NEAR};

/// A solid cone with no end, a little wider than was asked for.
pub(crate) struct Cone {
    apex: FilteredAabb,
    axis: Vec3,
    /// The cosine and sine of the angle from the axis to the side, which may be obtuse.
    cos: f32,
    sin: f32,
}

impl Cone {
    /// `None` if it would cull nothing, or `heading` is much shorter than 1.
    #[inline]
    pub(crate) fn new(apex: Vec3, heading: Vec3, cosine: f32) -> Option<Self> {
        let cos = cosine - CONE_COSINE;
        (cos > -1.0 && heading.length_squared() > 0.25).then(|| Self {
            apex: FilteredAabb::new(Aabb3::new(apex, apex)),
            axis: heading.normalize(),
            cos,
            sin: (1.0 - cos * cos).sqrt(),
        })
    }

    /// A bit for each lane whose box may reach into the cone.
    ///
    /// A convex cone is behind the plane that touches its side nearest to the box's centre. What an
    /// obtuse one leaves out is convex, and must hold the sphere about the box.
    #[inline(always)]
    pub(super) fn may_meet<S: Simd>(&self, simd: S, block: &Block) -> u32 {
        let zero = f32x8::splat(simd, 0.0);
        // Each box's centre is taken from the apex, and split into its parts along the axis and
        // across it.
        let mut center = [zero; 3];
        let mut half = [zero; 3];
        let mut along = zero;
        let mut size = zero;
        for axis in 0..3 {
            let (low, high) = block.shifts(simd, &self.apex, axis);
            center[axis] = (low + high) * 0.5;
            half[axis] = (high - low) * 0.5;
            along += center[axis] * self.axis[axis];
            size += center[axis].abs() + half[axis];
        }
        let mut radial = [zero; 3];
        let mut radial_squared = zero;
        for axis in 0..3 {
            radial[axis] = center[axis] - along * self.axis[axis];
            radial_squared += radial[axis] * radial[axis];
        }
        let gap = if self.cos < 0.0 {
            let radius = (half[0] * half[0] + half[1] * half[1] + half[2] * half[2]).sqrt();
            radial_squared.sqrt() * self.cos - along * self.sin - radius
        } else {
            // Near the axis `radial` is mostly rounding, so there it is not scaled up to unit length.
            let scale =
                f32x8::splat(simd, self.cos) / radial_squared.sqrt().max(size * 0.02 + CONE_NEAR);
            let mut gap_to_side = zero;
            let mut gap_behind_apex = -along;
            for axis in 0..3 {
                let normal = radial[axis] * scale - self.axis[axis] * self.sin;
                gap_to_side += center[axis] * normal - half[axis] * normal.abs();
                gap_behind_apex -= half[axis] * self.axis[axis].abs();
            }
            gap_to_side.max(gap_behind_apex)
        };
        !gap.simd_gt(size * CONE_DISTANCE + CONE_NEAR).to_bitmask() as u32
    }
}
