//! The distance between two convex cores.
//!
//! Gilbert, Johnson and Keerthi, "A fast procedure for computing the distance between complex
//! objects in three-dimensional space" (1988), with the bounds of van den Bergen, "A fast and robust
//! GJK implementation" (1999). Unlike there, a miss is reported only with a separating axis to
//! prove it: a stall returns the best simplex. 2D shapes never get past a triangle.

use std::hint::select_unpredictable;

use glam::DVec3;

use super::closed_form::{nearest_to_point, side_to_side};
use super::pair::ConvexPair;
use super::simplex::{Simplex, Vertex};
use crate::math::signed_square;
use crate::math::tolerance::{GJK_ITERATIONS, GJK_STALLS, ROUNDING};
use crate::shape::Core;

/// When to stop, as distances between the cores. The iterates do not depend on it, so two searches
/// with the same `max_distance` agree on whether the cores are that far apart.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// The search gives up once the cores are proved farther apart than this.
    pub max_distance: f64,
    /// It stops once they are known to be this near.
    pub near_enough: f64,
    /// It goes on, even when it has converged, until it is known on which side of this the distance lies.
    pub threshold: f64,
}

/// What [`ConvexPair::project`] finds.
pub(super) enum Projection {
    Closest {
        on_a: DVec3,
        on_b: DVec3,
    },
    /// It did not converge, but this is a good direction for GJK to start from.
    Guess {
        a_to_b: DVec3,
    },
}

/// Whether `scaled_gap / √axis_squared` is more than `√limit_squared`. A gap along an axis is kept
/// multiplied by the length of the axis, which saves the square root.
#[inline]
fn exceeds(scaled_gap: f64, axis_squared: f64, limit_squared: f64) -> bool {
    signed_square(scaled_gap) > limit_squared * axis_squared
}

impl ConvexPair<'_> {
    /// The point of a − b that is farthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> Vertex {
        let on_a = self.a.support(direction);
        Vertex { point: on_a - self.b.support(-direction), on_a }
    }

    /// The simplex nearest the origin, or `None` if the cores are beyond the goal's `max_distance`.
    #[inline(always)]
    pub fn gjk(&self, goal: Goal) -> Option<Simplex> {
        self.gjk_from(self.b.center() - self.a.center(), goal)
    }

    /// The same, from a guess at the direction from a to b.
    pub fn gjk_from(&self, a_to_b: DVec3, goal: Goal) -> Option<Simplex> {
        let tolerance = self.tolerance();
        let max_squared = goal.max_distance * goal.max_distance;
        let near_enough_squared = goal.near_enough * goal.near_enough;
        let threshold_squared = goal.threshold * goal.threshold;
        // With no direction the first vertex might not be on the boundary, as EPA needs.
        let a_to_b = if a_to_b == DVec3::ZERO { DVec3::X } else { a_to_b };
        let first = self.support(a_to_b);
        let mut simplex = Simplex::new(first);
        if exceeds(-first.point.dot(a_to_b), a_to_b.length_squared(), max_squared)
            && simplex.squared > max_squared
        {
            return None;
        }
        // Once a simplex has been within the greatest distance, only rounding could prove a miss.
        let mut may_miss = true;
        let mut stalls = 0;
        for _ in 0..GJK_ITERATIONS {
            let Simplex { nearest, squared, away, .. } = simplex;
            if squared <= near_enough_squared {
                break;
            }
            may_miss &= squared > max_squared;
            let vertex = self.support(-away);
            // The length of `nearest` bounds the distance from above, and the gap along it from below.
            let gap = vertex.point.dot(nearest);
            if exceeds(gap, squared, max_squared) & may_miss {
                return None;
            }
            let has_converged = !exceeds(squared - gap, squared, tolerance * tolerance);
            if has_converged
                && (squared <= threshold_squared || exceeds(gap, squared, threshold_squared))
            {
                break;
            }
            // Close to a long edge, a step that mends the direction gains less than rounding loses.
            let within_rounding = |new_squared: f64| {
                stalls += 1;
                stalls <= GJK_STALLS && new_squared.sqrt() <= squared.sqrt() + ROUNDING * self.scale
            };
            if !simplex.advance(vertex, within_rounding) {
                break;
            }
        }
        Some(simplex)
    }

    /// Seeks the closest points by projecting one core's support points on the other, where there is
    /// a formula for that. A few such steps cost as much as one of GJK, and are exact when a corner
    /// is nearest, or a face.
    #[inline(always)]
    pub(super) fn project(&self) -> Projection {
        if let Some((on_a, on_b)) = side_to_side(self.a, self.b) {
            return Projection::Closest { on_a, on_b };
        }
        let tolerance = self.tolerance();
        let mut a_to_b = self.b.center() - self.a.center();
        let mut min_squared = f64::MAX;
        for (target, other, sign) in [(self.a, self.b, 1.0), (self.b, self.a, -1.0)] {
            if !matches!(target.convex.core, Core::Cuboid { .. } | Core::Cylinder { .. }) {
                continue;
            }
            let mut point = other.support(a_to_b * -sign);
            for _ in 0..2 {
                let Some(foot) = nearest_to_point(target, point) else { break };
                let outward = point - foot;
                let squared = point.distance_squared(foot);
                let next = other.support(-outward);
                // How far the other core reaches past `point`, times the length of `outward`.
                let overshoot = (point - next).dot(outward);
                if squared <= self.touch * self.touch
                    || overshoot * overshoot <= tolerance * tolerance * squared
                {
                    let (on_a, on_b) = if sign > 0.0 { (foot, point) } else { (point, foot) };
                    return Projection::Closest { on_a, on_b };
                }
                (a_to_b, min_squared) = select_unpredictable(
                    squared < min_squared,
                    (outward * sign, squared),
                    (a_to_b, min_squared),
                );
                point = next;
            }
        }
        Projection::Guess { a_to_b }
    }
}
