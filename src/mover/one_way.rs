//! One-way parts: those of one-sided meshes and polylines. One that faces up is a *platform*.

use glam::DVec3;

use super::obstacles::{NearPart, Obstacle, Obstacles};
use super::params::Stance;
use super::planes::Constraint;
use crate::math::tolerance::{COPLANAR, MIN_LEAN};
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
    pub last_motion_of: &'i dyn Fn(BodyId, DVec3) -> DVec3,
}

impl Obstacle<'_> {
    /// A one-sided part pushes only from its front.
    pub fn can_push_along(&self, normal: DVec3) -> bool {
        !self.part.is_one_sided
            || self.part.front().is_some_and(|front| front.dot(normal) > MIN_LEAN)
    }
}

impl Obstacles<'_> {
    /// The near parts that block the shape at `position`.
    pub fn blocking_near(&mut self, position: DVec3) -> Vec<NearPart> {
        let mut near = self.near(position);
        near.retain(|part| self.blocks(part, position));
        near
    }

    /// Whether a near part holds the shape at `position` off, which it can't once the shape is in it.
    pub fn blocks(&self, near: &NearPart, position: DVec3) -> bool {
        let obstacle = &self.list[near.index];
        if obstacle.is_one_way {
            !self.lets_through(obstacle, position, &near.nearest)
        } else {
            !self.skin.is_overlap(&near.nearest)
        }
    }

    /// Whether the shape at `position` overlaps no one-way part.
    pub fn is_clear_of_one_way(&mut self, position: DVec3) -> bool {
        let bounds = self.place(position, DVec3::ZERO);
        let mut near = self.list.iter_mut().filter(|it| it.is_one_way && it.aabb.meets(bounds));
        near.all(|obstacle| {
            obstacle.plane.is_some_and(|plane| plane.gap(position) > 0.0)
                || obstacle.measure(&self.shape).is_none_or(|it| !self.skin.is_overlap(&it))
        })
    }

    /// Whether the shape at `position` goes on through a one-way part, given their closest points.
    pub fn lets_through(
        &self,
        obstacle: &Obstacle,
        position: DVec3,
        nearest: &ClosestPoints,
    ) -> bool {
        debug_assert!(obstacle.is_one_way);
        let cosine = obstacle.part.front().map_or(0.0, |front| front.dot(-nearest.normal));
        if self.skin.is_overlap(nearest) || cosine <= MIN_LEAN {
            // The shape is already on its way through, or comes from behind or from the side.
            true
        } else if cosine > COPLANAR {
            // It meets the front face.
            false
        } else {
            self.passes_edge(position, nearest)
        }
    }

    /// The shape passes an edge of a part that it is already in. It also passes the open end of a
    /// platform, if that is too high to stand on.
    fn passes_edge(&self, position: DVec3, nearest: &ClosestPoints) -> bool {
        let stance = self.stance;
        let point = nearest.on_b();
        let mut shape = self.shape.clone();
        shape.frame.position = position;
        let height = point.dot(stance.up) - stance.feet(position);
        let mut is_open_end = !stance.is_ground(-nearest.normal) && height > stance.knee_height;
        let sharing_edge = self.list.iter().filter(|other| {
            other.is_one_way
                && other.aabb.grown(self.skin.width).contains(point)
                && other.part.touches(point, self.skin.width)
        });
        for other in sharing_edge {
            // Where a wall joins a platform, the platform's end is not open.
            is_open_end &= other.part.front().is_none_or(|front| stance.is_ground(front));
            let contact = PartPair::new([&shape, &other.part]).and_then(|it| it.rough_contact(0.0));
            if contact.is_some_and(|contact| self.skin.is_overlap(&contact)) {
                return true;
            }
        }
        is_open_end
    }

    /// The push out of a one-way part that the shape overlaps. There is none until the shape is well
    /// through, nor while it is passing through the part faster than that moves.
    pub fn one_way_constraint(&self, obstacle: &Obstacle, intent: Intent) -> Option<Constraint> {
        debug_assert!(obstacle.is_one_way);
        let Stance { up, knee_height, .. } = self.stance;
        let front = obstacle.part.front()?;
        let reach_ahead = self.shape.top(front);
        let reach_behind = self.shape.top(-front);
        let depth = obstacle.part.top(front) + reach_behind;
        let is_platform = self.stance.is_ground(front);
        let is_well_through = if is_platform {
            // Beside the end of a slope, the shape may be high over its plane and yet low on the part.
            let bottom = -obstacle.part.top(-up) - self.stance.feet(self.shape.frame.position);
            depth <= knee_height * front.dot(up) && bottom <= knee_height
        } else {
            depth <= (reach_ahead + reach_behind) / 2.0
        };
        let onward = if is_platform { up } else { front };
        // A part that is in a shape which was clear has caught up with it. A shape in the air has no
        // such memory, so there the part's last move is taken for its speed.
        let is_overtaken = intent.was_clear.unwrap_or_else(|| {
            let point = self.middle() - front * reach_behind;
            let part_motion = (intent.last_motion_of)(self.body_of(obstacle).id, point);
            onward.dot(part_motion) >= onward.dot(intent.motion)
        });
        let is_passing = onward.dot(intent.motion) > 0.0 && !is_overtaken;
        (is_well_through && !is_passing)
            .then_some(Constraint { normal: front, distance: depth + self.skin.width })
    }
}
