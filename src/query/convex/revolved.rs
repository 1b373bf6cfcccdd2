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

/// The round side of a cylinder or a cone.
struct RoundSide {
    /// Its normal before scaling, as (outward, upward).
    normal: DVec2,
    scale: DVec3,
}

impl RoundSide {
    fn of(convex: &Convex) -> Option<Self> {
        match convex.core {
            Core::Cylinder { .. } => Some(Self { normal: DVec2::X, scale: DVec3::ONE }),
            Core::Cone { radius, half_height } => {
                let normal = DVec2::new(2.0 * half_height, radius).try_normalize()?;
                Some(Self { normal, scale: DVec3::ONE })
            }
            Core::Stretched { ref base, scale } => Some(Self { scale, ..Self::of(base)? }),
            _ => None,
        }
    }

    /// The unit normal at an angle about the axis, in the shape's frame.
    fn normal_at(&self, angle: f64) -> DVec3 {
        let outward = trig::direction(angle) * self.normal.x;
        (DVec3::new(outward.x, self.normal.y, outward.y) / self.scale).normalize_or(DVec3::X)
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
            let Some(side) = RoundSide::of(shape.convex) else { continue };
            let axis = shape.frame.rotation.y_axis;
            best = higher(higher(best, along(axis)), along(-axis));
            let at = |angle: f64| along(shape.frame.vector(side.normal_at(angle)) * sign);
            for angle in peaks(|angle| at(angle).0) {
                best = higher(best, at(angle));
            }
        }
        best
    }
}

/// The angles at which a function on the circle is greatest locally. It is sampled evenly, and each
/// sample that neither neighbour exceeds is refined in steps that halve.
fn peaks(function: impl Fn(f64) -> f64) -> impl Iterator<Item = f64> {
    const SPACING: f64 = TAU / RING_SAMPLES as f64;
    let samples: [f64; RING_SAMPLES] = std::array::from_fn(|k| function(k as f64 * SPACING));
    let is_peak = move |&k: &usize| {
        let next = samples[(k + 1) % RING_SAMPLES];
        let previous = samples[(k + RING_SAMPLES - 1) % RING_SAMPLES];
        samples[k] >= next.max(previous)
    };
    (0..RING_SAMPLES).filter(is_peak).map(move |k| {
        let mut value = samples[k];
        let mut angle = k as f64 * SPACING;
        let mut step = SPACING;
        for _ in 0..RING_HALVINGS {
            step /= 2.0;
            for beside in [angle - step, angle + step] {
                (value, angle) = higher((value, angle), (function(beside), beside));
            }
        }
        angle
    })
}
