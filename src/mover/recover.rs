//! Getting a shape out of overlaps, by pushes that take it into nothing new.

use std::collections::BTreeMap;

use glam::DVec3;

use super::LONGEST_MOVE;
use super::obstacles::{Gap, NearBody, Obstacles, Skip, Touch};
use super::one_way::Intent;
use super::skin::Fit;
use super::slide::{Slider, project};
use crate::math::tolerance::{COPLANAR, MOVER_REST};
use crate::query::{any_enclosed, contacts};
use crate::world::BodyId;

/// Each push is worked out from where the last one left the shape.
const MOST_PUSHES: usize = 16;

/// How often a push is made to satisfy each contact in turn.
const SWEEPS: usize = 8;

/// A push is turned along this many contacts at most, as that takes cubic time.
const MOST_NORMALS: usize = 16;

/// What a part asks of the shape.
#[derive(Clone, Copy)]
pub(super) struct Need {
    /// A unit vector.
    pub way: DVec3,
    /// How far the shape must go along it. If this is negative, it may go so far against it.
    pub length: f64,
}

/// The pushes have left the shape in an overlap.
pub(super) struct Stuck {
    /// The bodies that stopped them.
    pub blockers: Vec<BodyId>,
}

impl<'a> Slider<'a> {
    /// `origin` is where the coordinates start in the world.
    pub fn recover(&mut self, intent: Intent, origin: DVec3) -> Fit {
        let start = self.path.position;
        let fit = match self.push_out(intent, origin) {
            Ok(fit) => fit,
            Err(stuck) => self.escape(start, &stuck, intent, origin),
        };
        // Pushes that fail may have taken the shape into a face that one of the bodies hides.
        if fit == Fit::Overlapping && self.obstacles.is_deeper(self.path.position, start) {
            self.path.position = start;
        }
        fit
    }

    /// Pushes the shape until it is out of every part, or can go no farther.
    pub fn push_out(&mut self, intent: Intent, origin: DVec3) -> Result<Fit, Stuck> {
        // Bodies stay in the list, so that the shape is not pushed back into one that it has left.
        let mut entered = Vec::new();
        let mut stuck = Stuck { blockers: Vec::new() };
        for _ in 0..MOST_PUSHES {
            let before = self.path.position;
            let near = self.obstacles.near(before);
            if !self.obstacles.is_overlapping(&near) {
                return Ok(self.leave_one_way(near, intent));
            }
            self.obstacles.add_bodies_around(&near, &mut entered);
            self.push_once(&entered, origin, &mut stuck.blockers);
            let progress = self.path.position.distance(before);
            if progress < (1.0 - MOVER_REST[0]) * self.obstacles.skin.width {
                break;
            }
        }
        Err(stuck)
    }

    /// One push out of the `entered` bodies. Its cast has to pass the parts that the shape starts in,
    /// so it is checked before and after that none of those has pushed it through another.
    fn push_once(&mut self, entered: &[NearBody<'a>], origin: DVec3, blockers: &mut Vec<BodyId>) {
        let before = self.path.position;
        let needs = self.surface_needs(entered, origin);
        let mut motion = self.obstacles.shortened(before, push(&needs));
        if let Some(along) = turned_aside(motion, &needs) {
            blockers.extend(entered.iter().map(|body| body.id));
            motion = along;
        }
        self.slide_with(motion, Skip { body: None, overlaps: true }, |_, left, touch, normals| {
            blockers.push(touch.body);
            project(left, normals)
        });
        if let Some(body) = self.obstacles.sinks_middle(before, self.path.position - before) {
            blockers.push(body);
            self.path.position = before;
        }
    }

    /// Takes a shape that overlaps nothing solid out of the one-way parts that it must leave, and
    /// back to its skin.
    fn leave_one_way(&mut self, mut near: Vec<Gap>, intent: Intent) -> Fit {
        let needs = self.one_way_needs(&near, intent);
        if needs.is_empty() {
            near.retain(|gap| self.obstacles.bears(gap, self.path.position));
            return self.keep_skin(&near);
        }
        self.slide(push(&needs), Skip::default());
        self.regain_skin()
    }

    /// What the one-way parts that the shape is in ask of it. Each is reported as a hit.
    fn one_way_needs(&mut self, near: &[Gap], intent: Intent) -> Vec<Need> {
        let mut needs = Vec::new();
        for gap in near {
            let part = &self.obstacles.parts[gap.part];
            if part.is_one_way
                && self.obstacles.skin.is_overlap(&gap.nearest)
                && let Some(need) = self.obstacles.way_out(part, intent)
            {
                self.report(Touch { normal: need.way, ..self.obstacles.touch(*gap) });
                needs.push(need);
            }
        }
        needs
    }

    /// What the one surface of these bodies asks, the deepest contact first. Their parts' own contacts
    /// would deflect a long push at every seam. Each overlap is reported as a hit.
    fn surface_needs(&mut self, bodies: &[NearBody<'a>], origin: DVec3) -> Vec<Need> {
        let joined = |(at, body): (usize, &NearBody<'a>)| {
            body.whole.clone().joined(at, origin + body.whole.frame.position)
        };
        let surface: Vec<_> = bodies.iter().enumerate().map(joined).collect();
        let skin = self.obstacles.skin.width;
        let found = contacts([std::slice::from_ref(&self.obstacles.shape), &surface], 2.0 * skin);
        let mut needs = Vec::with_capacity(found.len());
        for contact in found {
            let (nearest, id) = (contact.nearest, contact.ids[1]);
            let normal = DVec3::ZERO - nearest.normal;
            needs.push(Need { way: normal, length: skin - nearest.distance });
            if nearest.distance <= 0.0 {
                let body = bodies[id.body as usize].id;
                let point = nearest.on_b();
                self.report(Touch { distance: 0.0, normal, point, top: f64::INFINITY, body, id });
            }
        }
        needs
    }
}

impl<'a> Obstacles<'a> {
    /// Whether the shape is in a solid, or in one of the `near` parts that is not one-way.
    fn is_overlapping(&self, near: &[Gap]) -> bool {
        near.iter()
            .any(|gap| self.skin.is_overlap(&gap.nearest) && !self.parts[gap.part].is_one_way)
            || self.bodies.iter().any(|body| any_enclosed([&body.whole, &self.shape]))
    }

    /// Whether the shape is deeper in some solid body at `position` than it was at `start`.
    fn is_deeper(&mut self, position: DVec3, start: DVec3) -> bool {
        let before = self.depths(start);
        let slack = self.skin.range();
        self.depths(position).into_iter().any(|(body, depth)| {
            depth > before.get(&body).map_or(0.0, |&depth| depth.max(0.0)) + slack
        })
    }

    /// How deep the shape at `position` is in each body that has a part near it.
    fn depths(&mut self, position: DVec3) -> BTreeMap<BodyId, f64> {
        let mut depths = BTreeMap::new();
        for gap in self.near(position) {
            let part = &self.parts[gap.part];
            if !part.is_one_way {
                let deepest = depths.entry(self.bodies[part.body].id).or_insert(f64::MIN);
                *deepest = deepest.max(-gap.nearest.distance);
            }
        }
        depths
    }

    /// Cuts a push from `position` short that would go on long after the middle of the shape is in the
    /// open. From there the way out is near, even if it was hidden at the start.
    fn shortened(&mut self, position: DVec3, push: DVec3) -> DVec3 {
        let width = 2.0 * self.shape.size();
        let direction = push.normalize_or_zero();
        let mut length = push.length().min(LONGEST_MOVE * self.shape.size());
        while length > width && self.holders(position + direction * (length - width)).is_empty() {
            length /= 2.0;
        }
        direction * length
    }

    /// The first body into a part of which a push from `position` takes the middle of the shape.
    fn sinks_middle(&mut self, position: DVec3, motion: DVec3) -> Option<BodyId> {
        let pieces = (motion.length() / self.shape.size()).ceil();
        let piece = motion / pieces;
        (0..pieces as u32).find_map(|done| {
            let entered = self.entered_by_middle(position + piece * f64::from(done), piece);
            let part = entered.into_iter().map(|at| &self.parts[at]).find(|it| !it.is_one_way)?;
            Some(self.bodies[part.body].id)
        })
    }

    /// Adds those that enclose the shape, or have a part within its skin that is not one-way.
    fn add_bodies_around(&self, near: &[Gap], known: &mut Vec<NearBody<'a>>) {
        let enclosing = self.bodies.iter().filter(|body| any_enclosed([&body.whole, &self.shape]));
        let touching = near.iter().filter(|gap| gap.nearest.distance < self.skin.width);
        let parts = touching.map(|gap| &self.parts[gap.part]).filter(|part| !part.is_one_way);
        for body in enclosing.chain(parts.map(|part| &self.bodies[part.body])) {
            if known.iter().all(|other| other.id != body.id) {
                known.push(body.clone());
            }
        }
    }
}

/// A motion that meets all the needs if they agree. If not, it still is at most their sum
/// for each sweep.
pub(super) fn push(needs: &[Need]) -> DVec3 {
    let sweeps = std::iter::repeat_n(needs, SWEEPS).flatten();
    sweeps.fold(DVec3::ZERO, |push, need| {
        push + need.way * (need.length - need.way.dot(push)).max(0.0)
    })
}

/// If a push goes deeper into some contact, the nearest that goes deeper into none.
fn turned_aside(motion: DVec3, needs: &[Need]) -> Option<DVec3> {
    let ways = || needs.iter().filter(|need| need.length > 0.0).map(|need| need.way);
    if ways().all(|way| way.dot(motion) >= 0.0) {
        return None;
    }
    let mut normals = Vec::<DVec3>::new();
    for way in ways() {
        if normals.len() < MOST_NORMALS && normals.iter().all(|known| known.dot(way) < COPLANAR) {
            normals.push(way);
        }
    }
    Some(project(motion, &normals))
}
