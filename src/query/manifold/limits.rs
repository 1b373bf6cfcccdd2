//! The lengths that decide which points a manifold has.

use crate::math::Lanes;
use crate::math::tolerance::{
    CORNER_REACH, MANIFOLD_SLACK, MANIFOLD_SLACK_CURVED, MANIFOLD_SPACING,
};

#[derive(Clone, Copy)]
pub(crate) struct Limits<L> {
    pub margin: L,
    /// How far from the truth a point's distance may be.
    pub slack: L,
    /// The least by which a point must widen the manifold.
    pub spacing: L,
    /// How near a corner a point takes its id.
    pub corner_reach: L,
}

impl<L: Lanes> Limits<L> {
    /// For a pair of this `size`, whose coordinates are good to `rounding`.
    #[inline(always)]
    pub fn new(margin: L, size: L, rounding: L, curved: bool) -> Self {
        Self {
            margin,
            slack: size * if curved { MANIFOLD_SLACK_CURVED } else { MANIFOLD_SLACK } + rounding,
            spacing: size * MANIFOLD_SPACING + rounding,
            corner_reach: size * CORNER_REACH + rounding,
        }
    }

    /// Lets a face of this breadth keep all its corners.
    #[inline(always)]
    pub fn for_breadth(self, breadth: L) -> Self {
        Self { spacing: self.spacing.min((breadth * 0.3).max(self.slack)), ..self }
    }

    /// False for [`ABSENT`](super::ABSENT) too.
    #[inline(always)]
    pub fn admits(&self, distance: L) -> L::Mask {
        (distance - self.slack).at_most(self.margin.min(distance.splat(f64::MAX)))
    }
}
