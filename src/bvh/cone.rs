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
    /// Of the angle from the axis to the side, which may be obtuse.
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
        let (mut center, mut half, mut along, mut size) = ([zero; 3], [zero; 3], zero, zero);
        for axis in 0..3 {
            let (low, high) = block.shifts(simd, &self.apex, axis);
            (center[axis], half[axis]) = ((low + high) * 0.5, (high - low) * 0.5);
            along += center[axis] * self.axis[axis];
            size += center[axis].abs() + half[axis];
        }
        let (mut aside, mut squared) = ([zero; 3], zero);
        for axis in 0..3 {
            aside[axis] = center[axis] - along * self.axis[axis];
            squared += aside[axis] * aside[axis];
        }
        let gap = if self.cos < 0.0 {
            let radius = (half[0] * half[0] + half[1] * half[1] + half[2] * half[2]).sqrt();
            squared.sqrt() * self.cos - along * self.sin - radius
        } else {
            // Near the axis `aside` is mostly rounding, so there it is not scaled up to unit length.
            let scale = f32x8::splat(simd, self.cos) / squared.sqrt().max(size * 0.02 + CONE_NEAR);
            let (mut beside, mut behind) = (zero, -along);
            for axis in 0..3 {
                let normal = aside[axis] * scale - self.axis[axis] * self.sin;
                beside += center[axis] * normal - half[axis] * normal.abs();
                behind -= half[axis] * self.axis[axis].abs();
            }
            beside.max(behind)
        };
        !gap.simd_gt(size * CONE_DISTANCE + CONE_NEAR).to_bitmask() as u32
    }
}
