//! The ground on each side of a hit.
//!
//! At an edge, the normal is that of the shape's own round base, and says nothing of the ground.
//! Short rays beside the edge do. They are cast at two distances, as the edge may be bevelled.

use glam::DVec3;

use super::obstacles::Obstacles;
use super::planes::across;
use crate::math::tolerance::{MOVER_NOSING, MOVER_PROBE, MOVER_STEEPEST};
use crate::query::Line;

impl Obstacles<'_> {
    /// The normal of the ground just behind a hit, if there is any.
    pub fn top_of_edge(&mut self, point: DVec3, normal: DVec3) -> Option<DVec3> {
        let up = self.stance.up;
        if normal.dot(up) < MOVER_STEEPEST {
            return None;
        }
        let direction = -(across(normal, up).normalize_or_zero() + up).normalize();
        self.probe_distances().into_iter().find_map(|depth| {
            let origin = point + normal * self.skin.width + up * depth;
            let top = self.cast_ray(Line { origin, direction, length: 3.0 * depth })?;
            (top.distance > 0.0 && self.stance.is_ground(top.outward)).then_some(top.outward)
        })
    }

    /// Whether there is ground just before a hit, from which that is at most a slope and `max_rise` up.
    pub fn has_ground_before(&mut self, point: DVec3, normal: DVec3, max_rise: f64) -> bool {
        let up = self.stance.up;
        let back = across(normal, up).normalize_or_zero();
        self.probe_distances().into_iter().all(|distance| {
            let origin = point + (back + up) * distance;
            let length = distance * (1.0 + self.stance.steepest_gradient()) + max_rise;
            let found = self.cast_ray(Line { origin, direction: -up, length });
            found.is_some_and(|found| self.stance.is_ground(found.outward))
        })
    }

    fn probe_distances(&self) -> [f64; 2] {
        [MOVER_PROBE * self.skin.width, MOVER_NOSING * self.shape.size()]
    }
}
