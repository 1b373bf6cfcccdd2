//! One-way parts: those of one-sided meshes and polylines. One that faces up is a *platform*.

use glam::DVec3;

use super::gait::Stance;
use super::obstacles::{Obstacle, Obstacles};
use super::recover::Need;
use crate::math::tolerance::{COPLANAR, LEAST_LEAN};
use crate::query::{ClosestPoints, PartPair};
use crate::world::BodyId;

/// What tells a shape that is passing through a one-way part from one that the part has overtaken.
#[derive(Clone, Copy)]
pub(super) struct Intent<'i> {
    /// The motion that the shape is about to make.
    pub motion: DVec3,
    /// Whether its last move left it clear of one-way parts, if that ended on the ground.
    pub was_clear: Option<bool>,
    /// How far a body's last move took the point of it that is now at this place.
    pub stride_of: &'i dyn Fn(BodyId, DVec3) -> DVec3,
}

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
        if self.skin.is_overlap(nearest) || lean <= LEAST_LEAN {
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
                && it.aabb.grown(self.skin.width).contains(point)
                && it.leaf.touches(point, self.skin.width)
        });
        let is_seam = at_edge.any(|other| {
            is_open_end &= other.leaf.front().is_none_or(|front| stance.is_ground(front));
            let contact =
                PartPair::new([&shape, &other.leaf]).and_then(|pair| pair.rough_contact(0.0));
            contact.is_some_and(|it| self.skin.is_overlap(&it))
        });
        is_seam || is_open_end
    }

    /// The way out of a one-way part that the shape overlaps. There is none until the shape is well
    /// through, nor while it is passing through the part faster than that moves.
    pub fn way_out(&self, part: &Obstacle, intent: Intent) -> Option<Need> {
        let Stance { up, knee, .. } = self.stance;
        let front = part.leaf.front()?;
        let (ahead, behind) = (self.shape.top(front), self.shape.top(-front));
        let depth = part.leaf.top(front) + behind;
        let (onward, is_well_through) = if self.stance.is_ground(front) {
            // Beside the end of a slope, the shape may be high over its plane and yet low on the part.
            let lowest = -part.leaf.top(-up) - self.stance.feet(self.shape.frame.position);
            (up, depth <= knee * front.dot(up) && lowest <= knee)
        } else {
            (front, depth <= (ahead + behind) / 2.0)
        };
        // A part that is in a shape which was clear has caught up with it. A shape in the air has no
        // such memory, so there the part's last move is taken for its speed.
        let is_overtaken = intent.was_clear.unwrap_or_else(|| {
            let stride =
                (intent.stride_of)(self.bodies[part.body].id, self.middle() - front * behind);
            onward.dot(stride) >= onward.dot(intent.motion)
        });
        let is_passing = onward.dot(intent.motion) > 0.0 && !is_overtaken;
        (is_well_through && !is_passing)
            .then_some(Need { way: front, length: depth + self.skin.width })
    }
}
