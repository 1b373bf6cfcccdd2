//! The depth of a shape that lies deep inside a cylinder or cone, near its axis.
//!
//! Every way out through the round side is then almost as short as every other, and EPA runs out of
//! points before it has traced that side. But the side's normals make a ring, which is searched here.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::pair::ConvexPair;
use crate::math::tolerance::{RING_HALVINGS, RING_SAMPLES};
use crate::math::{higher, trig};
use crate::shape::{Convex, Core};

/// The normal of the round side as (outward, upward), and the factors that scale the shape.
fn side_normal(convex: &Convex) -> Option<(DVec2, DVec3)> {
    match convex.core {
        Core::Cylinder { .. } => Some((DVec2::X, DVec3::ONE)),
        Core::Cone { radius, half_height } => {
            Some((DVec2::new(2.0 * half_height, radius).try_normalize()?, DVec3::ONE))
        }
        Core::Stretched { ref base, scale } => Some((side_normal(base)?.0, scale)),
        _ => None,
    }
}

impl ConvexPair<'_> {
    /// The widest of the gap along `normal` and those along the normals of each cylinder or cone,
    /// and its axis.
    #[cold]
    pub(super) fn widest_gap_of_revolved(&self, gap: f64, normal: DVec3) -> (f64, DVec3) {
        let along = |normal: DVec3| (-self.support(normal).point.dot(normal), normal);
        let mut best = (gap, normal);
        for (shape, sign) in [(self.a, 1.0), (self.b, -1.0)] {
            let Some((side, scale)) = side_normal(shape.convex) else { continue };
            let axis = shape.frame.rotation.y_axis;
            best = higher(higher(best, along(axis)), along(-axis));
            let at = |angle: f64| {
                let outward = trig::direction(angle) * side.x;
                let local = DVec3::new(outward.x, side.y, outward.y) / scale;
                along(shape.frame.vector(local.normalize_or(DVec3::X)) * sign)
            };
            let step = TAU / RING_SAMPLES as f64;
            let gaps: [f64; RING_SAMPLES] = std::array::from_fn(|k| at(k as f64 * step).0);
            let is_peak = |&k: &usize| {
                gaps[k]
                    >= gaps[(k + 1) % RING_SAMPLES].max(gaps[(k + RING_SAMPLES - 1) % RING_SAMPLES])
            };
            for k in (0..RING_SAMPLES).filter(is_peak) {
                let (mut peak, mut step) = ((gaps[k], k as f64 * step), step);
                for _ in 0..RING_HALVINGS {
                    step /= 2.0;
                    let beside = [peak.1 - step, peak.1 + step].map(|angle| (at(angle).0, angle));
                    peak = beside.into_iter().fold(peak, higher);
                }
                best = higher(best, at(peak.1));
            }
        }
        best
    }
}
