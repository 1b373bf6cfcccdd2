//! One-way parts: those of one-sided meshes and polylines. One that faces up is a *platform*.

use glam::DVec3;

use super::obstacles::{Obstacle, Obstacles};
use crate::math::tolerance::{COPLANAR, LEAST_LEAN};
use crate::query::{ClosestPoints, within};

impl Obstacle<'_> {
    /// Whether it can push along `normal`, which a one-sided part does only from its front.
    pub fn faces(&self, normal: DVec3) -> bool {
        !self.leaf.is_one_sided || self.leaf.front().is_some_and(|it| it.dot(normal) > LEAST_LEAN)
    }
}

impl Obstacles<'_> {
    /// Whether the shape at `position` goes on through a one-way part that it has come `nearest`.
    pub fn lets_through(&self, part: &Obstacle, position: DVec3, nearest: &ClosestPoints) -> bool {
        let (normal, point, stance) = (-nearest.normal, nearest.on_b(), self.stance);
        let lean = part.leaf.front().map_or(0.0, |front| front.dot(normal));
        if nearest.distance <= 0.0 || lean <= LEAST_LEAN {
            return true;
        } else if lean > COPLANAR {
            return false;
        }
        // An edge is passed if it is that of a part that the shape is in, or a platform's open end.
        let mut shape = self.shape.clone();
        shape.frame.position = position;
        let mut is_open_end =
            !stance.is_ground(normal) && point.dot(stance.up) - stance.feet(position) > stance.knee;
        let mut at_edge = self.parts.iter().filter(|it| {
            it.is_one_way
                && it.aabb.grown(self.skin).contains(point)
                && it.leaf.touches(point, self.skin)
        });
        let is_seam = at_edge.any(|other| {
            is_open_end &= other.leaf.front().is_none_or(|front| stance.is_ground(front));
            within(shape.clone(), other.leaf.clone(), 0.0)
        });
        is_seam || is_open_end
    }

    /// The way out of a one-way part that the shape overlaps, and how far it is. There is none until
    /// the shape is well through, and its `motion` has stopped taking it farther.
    pub fn way_out(&self, part: &Obstacle, motion: DVec3) -> Option<(DVec3, f64)> {
        let front = part.leaf.front()?;
        let (ahead, behind) = (self.shape.top(front), self.shape.top(-front));
        let (onward, most) = match self.stance.is_ground(front) {
            true => (self.stance.up, self.stance.knee * front.dot(self.stance.up)),
            false => (front, (ahead + behind) / 2.0),
        };
        let depth = part.leaf.top(front) + behind;
        // Beside the end of a slope, the shape may be high over its plane and yet low on the part.
        let is_too_high = onward == self.stance.up
            && -part.leaf.top(-onward) - self.stance.feet(self.shape.frame.position)
                > self.stance.knee;
        (depth <= most && !is_too_high && onward.dot(motion) <= 0.0)
            .then_some((front, depth + self.skin))
    }
}
