//! Depenetration: getting a shape out of overlaps, by pushes that take it into nothing new.

use glam::DVec3;

use super::cast::Skip;
use super::clearance::Fit;
use super::obstacles::{NearBody, NearPart, Obstacles, PartHit};
use super::one_way::Intent;
use super::params::MAX_MOVE_LENGTH;
use super::planes::{Constraint, deflect_push, project, solve_push};
use super::slide::Slider;
use crate::math::tolerance::MOVER_REST;
use crate::query::{any_enclosed, contacts};
use crate::world::BodyId;

/// Each push is worked out from where the last one left the shape.
const MAX_PUSHES: usize = 16;

/// The pushes have left the shape in an overlap.
pub(super) struct Stuck {
    /// The bodies that stopped them.
    pub blockers: Vec<BodyId>,
}

impl<'a> Slider<'a> {
    /// Pushes the shape until it is out of every part, or can go no farther.
    pub fn push_out(&mut self, intent: Intent) -> Result<Fit, Stuck> {
        // Bodies stay in the list, so that the shape is not pushed back into one that it has left.
        let mut entered = Vec::new();
        let mut blockers = Vec::new();
        let min_progress = (1.0 - MOVER_REST[0]) * self.obstacles.skin.width;
        for _ in 0..MAX_PUSHES {
            let before = self.path.position;
            let near = self.obstacles.near(before);
            if !self.obstacles.is_overlapping(&near) {
                return Ok(self.leave_one_way(near, intent));
            }
            self.obstacles.add_entered_bodies(&near, &mut entered);
            self.push_once(&entered, &mut blockers);
            if self.path.position.distance(before) < min_progress {
                break;
            }
        }
        Err(Stuck { blockers })
    }

    /// One push out of the `entered` bodies. Its cast has to pass the parts that the shape starts in,
    /// so it is checked before and after that none of those has pushed it through another.
    fn push_once(&mut self, entered: &[NearBody<'a>], blockers: &mut Vec<BodyId>) {
        let before = self.path.position;
        let constraints = self.surface_constraints(entered);
        let mut push = self.obstacles.shorten_push(before, solve_push(&constraints));
        if let Some(deflected) = deflect_push(push, &constraints) {
            blockers.extend(entered.iter().map(|body| body.id));
            push = deflected;
        }
        self.slide_with(push, Skip { body: None, overlaps: true }, |_, remaining, hit, normals| {
            blockers.push(hit.body);
            project(remaining, normals)
        });
        let motion = self.path.position - before;
        if let Some(body) = self.obstacles.first_body_entered_by_middle(before, motion) {
            blockers.push(body);
            self.path.position = before;
        }
    }

    /// Takes a shape that overlaps nothing solid out of the one-way parts that it must leave, and
    /// back to its skin.
    fn leave_one_way(&mut self, mut near: Vec<NearPart>, intent: Intent) -> Fit {
        let constraints = self.one_way_constraints(&near, intent);
        if constraints.is_empty() {
            near.retain(|part| self.obstacles.blocks(part, self.path.position));
            return self.regain_skin_from(&near);
        }
        self.slide(solve_push(&constraints), Skip::default());
        self.regain_skin()
    }

    /// The constraints of the one-way parts that the shape is in. Each is reported as a hit.
    fn one_way_constraints(&mut self, near: &[NearPart], intent: Intent) -> Vec<Constraint> {
        let mut constraints = Vec::new();
        for &part in near {
            let obstacle = &self.obstacles.list[part.index];
            if obstacle.is_one_way
                && self.obstacles.skin.is_overlap(&part.nearest)
                && let Some(constraint) = self.obstacles.one_way_constraint(obstacle, intent)
            {
                self.report(PartHit { normal: constraint.normal, ..self.obstacles.hit_on(part) });
                constraints.push(constraint);
            }
        }
        constraints
    }

    /// The constraints of the one surface that these bodies make, the deepest first. Their parts' own
    /// contacts would deflect a long push at every seam. Each overlap is reported as a hit.
    fn surface_constraints(&mut self, bodies: &[NearBody<'a>]) -> Vec<Constraint> {
        let join = |(index, body): (usize, &NearBody<'a>)| {
            body.whole.clone().joined(index, self.origin + body.whole.frame.position)
        };
        let surface: Vec<_> = bodies.iter().enumerate().map(join).collect();
        let skin = self.obstacles.skin.width;
        let found = contacts([std::slice::from_ref(&self.obstacles.shape), &surface], 2.0 * skin);
        let mut constraints = Vec::with_capacity(found.len());
        for contact in found {
            let nearest = contact.nearest;
            let normal = DVec3::ZERO - nearest.normal;
            constraints.push(Constraint { normal, distance: skin - nearest.distance });
            if nearest.distance <= 0.0 {
                let id = contact.ids[1];
                let body = bodies[id.body as usize].id;
                let point = nearest.on_b();
                self.report(PartHit { distance: 0.0, normal, point, top: f64::INFINITY, body, id });
            }
        }
        constraints
    }
}

impl<'a> Obstacles<'a> {
    /// Whether the shape is in a solid, or in one of the `near` parts that is not one-way.
    fn is_overlapping(&self, near: &[NearPart]) -> bool {
        let overlaps = |part: &NearPart| {
            self.skin.is_overlap(&part.nearest) && !self.list[part.index].is_one_way
        };
        near.iter().any(overlaps) || self.bodies.iter().any(|body| self.is_enclosed_by(body))
    }

    fn is_enclosed_by(&self, body: &NearBody) -> bool {
        any_enclosed([&body.whole, &self.shape])
    }

    /// Cuts a push from `position` short that would go on long after the middle of the shape is in the
    /// open. From there the way out is near, even if it was hidden at the start.
    fn shorten_push(&mut self, position: DVec3, push: DVec3) -> DVec3 {
        let width = 2.0 * self.shape.size();
        let direction = push.normalize_or_zero();
        let mut length = push.length().min(MAX_MOVE_LENGTH * self.shape.size());
        while length > width
            && self.bodies_around_middle(position + direction * (length - width)).is_empty()
        {
            length /= 2.0;
        }
        direction * length
    }

    /// One-way parts do not count. The motion is taken in pieces, so that few parts are gathered at once.
    fn first_body_entered_by_middle(&mut self, position: DVec3, motion: DVec3) -> Option<BodyId> {
        let pieces = (motion.length() / self.shape.size()).ceil();
        let piece = motion / pieces;
        (0..pieces as u32).find_map(|done| {
            let entered = self.entered_by_middle(position + piece * f64::from(done), piece);
            let mut entered = entered.into_iter().map(|index| &self.list[index]);
            Some(self.body_of(entered.find(|obstacle| !obstacle.is_one_way)?).id)
        })
    }

    /// Adds the bodies that enclose the shape, or have a part within its skin that is not one-way.
    fn add_entered_bodies(&self, near: &[NearPart], entered: &mut Vec<NearBody<'a>>) {
        let enclosing = self.bodies.iter().filter(|body| self.is_enclosed_by(body));
        let touching = near
            .iter()
            .filter(|part| part.nearest.distance < self.skin.width)
            .map(|part| &self.list[part.index])
            .filter(|obstacle| !obstacle.is_one_way)
            .map(|obstacle| self.body_of(obstacle));
        for body in enclosing.chain(touching) {
            if entered.iter().all(|known| known.id != body.id) {
                entered.push(body.clone());
            }
        }
    }
}
