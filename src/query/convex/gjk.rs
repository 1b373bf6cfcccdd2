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
/// with the same `beyond` agree on whether the cores are that far apart.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// Give up once the cores are proved farther apart than this.
    pub beyond: f64,
    /// Stop once they are known to be this near.
    pub enough: f64,
    /// Go on, even when converged, until it is known on which side of this the distance lies.
    pub decide: f64,
}

impl ConvexPair<'_> {
    /// The point of a − b that is farthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> Vertex {
        let on_a = self.a.support(direction);
        Vertex { point: on_a - self.b.support(-direction), on_a }
    }

    /// The simplex nearest the origin, or `None` if the cores are beyond the goal.
    #[inline(always)]
    pub fn gjk(&self, goal: Goal) -> Option<Simplex> {
        self.gjk_from(self.b.center() - self.a.center(), goal)
    }

    /// The same, from a guess at the direction from a to b.
    pub fn gjk_from(&self, a_to_b: DVec3, goal: Goal) -> Option<Simplex> {
        let tolerance = self.tolerance();
        let [beyond, enough, decide] = [goal.beyond, goal.enough, goal.decide].map(|x| x * x);
        // With no direction the first vertex might not be on the boundary, as EPA needs.
        let a_to_b = if a_to_b == DVec3::ZERO { DVec3::X } else { a_to_b };
        let first = self.support(a_to_b);
        let mut simplex = Simplex::new(first);
        // Lower bounds are kept multiplied by their axis's length, which saves the square root.
        let exceeds = |gap: f64, axis: f64, limit: f64| signed_square(gap) > limit * axis;
        if exceeds(-first.point.dot(a_to_b), a_to_b.length_squared(), beyond)
            && simplex.squared > beyond
        {
            return None;
        }
        let (mut may_miss, mut stalls) = (true, 0);
        for _ in 0..GJK_ITERATIONS {
            let Simplex { nearest, squared, away, .. } = simplex;
            if squared <= enough {
                break;
            }
            may_miss &= squared > beyond;
            let vertex = self.support(-away);
            let gap = vertex.point.dot(nearest);
            if exceeds(gap, squared, beyond) & may_miss {
                return None;
            }
            let converged = !exceeds(squared - gap, squared, tolerance * tolerance);
            if converged && (squared <= decide || exceeds(gap, squared, decide)) {
                break;
            }
            // Close to a long edge, a step that mends the direction gains less than rounding loses.
            let within_rounding = |new: f64| {
                stalls += 1;
                stalls <= GJK_STALLS && new.sqrt() <= squared.sqrt() + ROUNDING * self.scale
            };
            if !simplex.advance(vertex, within_rounding) {
                break;
            }
        }
        Some(simplex)
    }
}

impl ConvexPair<'_> {
    /// Seeks the closest points by projecting one core's support points on the other, where there is
    /// a formula for that. A few such steps cost as much as one of GJK, and are exact when a corner
    /// is nearest, or a face. Otherwise the error holds a good direction for GJK to start from.
    #[inline(always)]
    pub fn project(&self) -> Result<(DVec3, DVec3), DVec3> {
        if let Some(points) = side_to_side(self.a, self.b) {
            return Ok(points);
        }
        let tolerance = self.tolerance();
        let mut a_to_b = self.b.center() - self.a.center();
        let mut least = f64::MAX;
        for (solid, other, sign) in [(self.a, self.b, 1.0), (self.b, self.a, -1.0)] {
            if !matches!(solid.convex.core, Core::Cuboid { .. } | Core::Cylinder { .. }) {
                continue;
            }
            let mut point = other.support(a_to_b * -sign);
            for _ in 0..2 {
                let Some(foot) = nearest_to_point(solid, point) else { break };
                let (outward, squared) = (point - foot, point.distance_squared(foot));
                let next = other.support(-outward);
                let behind = (point - next).dot(outward);
                if squared <= self.touch * self.touch
                    || behind * behind <= tolerance * tolerance * squared
                {
                    return Ok(if sign > 0.0 { (foot, point) } else { (point, foot) });
                }
                (a_to_b, least) = select_unpredictable(
                    squared < least,
                    (outward * sign, squared),
                    (a_to_b, least),
                );
                point = next;
            }
        }
        Err(a_to_b)
    }
}
