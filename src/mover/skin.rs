//! The small gap that a shape keeps from what it touches, and the lengths that follow from it.

use glam::DVec3;

use crate::math::tolerance::{MOVER_FIT, MOVER_GRAZE, MOVER_REST, MOVER_ROUNDING, MOVER_SKIN};
use crate::query::ClosestPoints;

#[derive(Clone, Copy)]
pub(super) struct Skin {
    pub width: f64,
    /// The spacing of single-precision positions around the shape, along each axis.
    pub rounding: DVec3,
}

impl Skin {
    /// The skin of a shape of this `size`, at `position` in the world.
    pub fn new(size: f64, position: DVec3) -> Self {
        debug_assert!(size > 0.0, "a point can't be a character");
        let spacing = position.abs() * f64::from(f32::EPSILON);
        let rounding = spacing.min(DVec3::splat(MOVER_ROUNDING * size));
        Self { width: MOVER_SKIN * size, rounding }
    }

    /// How far along a unit vector rounding may have moved a position.
    pub fn rounding_along(&self, normal: DVec3) -> f64 {
        self.rounding.dot(normal.abs())
    }

    /// The narrowest gap at which the shape rests on a surface.
    pub fn min_rest_gap(&self) -> f64 {
        MOVER_REST[0] * self.width
    }

    /// The widest gap at which the shape rests on a surface.
    pub fn max_rest_gap(&self, normal: DVec3) -> f64 {
        MOVER_REST[1] * self.width + self.rounding_along(normal)
    }

    /// How deep the shape may graze a surface. Both its own position and the part's are rounded.
    pub fn graze_depth(&self, normal: DVec3) -> f64 {
        MOVER_GRAZE * self.width + 2.0 * self.rounding_along(normal)
    }

    /// How deep the shape may be in a surface that it was meant to touch.
    pub fn allowed_depth(&self, normal: DVec3) -> f64 {
        MOVER_FIT * self.width + self.rounding_along(normal)
    }

    /// Whether a part is deeper in the shape than a graze.
    pub fn is_overlap(&self, nearest: &ClosestPoints) -> bool {
        nearest.distance < -self.graze_depth(nearest.normal)
    }

    /// The farthest that the shape moves to regain its skin.
    pub fn max_shift(&self) -> f64 {
        2.0 * (self.width + self.graze_depth(DVec3::ONE))
    }

    /// A part is *near* within this distance. After the longest shift, the shape is still a skin from
    /// any other.
    pub fn range(&self) -> f64 {
        self.max_shift() + self.width
    }
}
