//! Getting a shape out of the level when the shortest way is barred.
//!
//! The shape's middle is taken in a straight line until it is in the open, and pushes do the rest.
//! The line may lead through more solid parts of the level, as in a wall of bricks, but never through
//! a surface or another body. Several lines are tried, and the best is kept.

use glam::DVec3;

use super::obstacles::{NearBody, Obstacles, Skip};
use super::one_way::Intent;
use super::recover::Stuck;
use super::skin::Fit;
use super::slide::{Path, Slider};
use crate::math::Isometry;
use crate::math::tolerance::MOVER_STEEPEST;
use crate::query::{Line, Part, point, within};

/// In sizes of the shape. Any room that the shape fits is wider than this.
const STRIDE: f64 = 0.25;

/// The strides that take the whole shape past the place where its middle came into the open.
const OPEN_STRIDES: usize = 6;

/// In sizes of the shape. No way out is sought beyond this, nor any ground below one.
const FARTHEST: f64 = 64.0;

/// A place where the shape is out.
struct Exit {
    position: DVec3,
    fit: Fit,
    cost: Cost,
}

/// The fields are in order of weight.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Cost {
    is_under_the_level: bool,
    is_through_more_parts: bool,
    distance: f64,
}

impl<'a> Slider<'a> {
    /// Looks for another way out from `start`, where pushes have left the shape `stuck`.
    pub fn escape(&mut self, start: DVec3, stuck: &Stuck, intent: Intent, origin: DVec3) -> Fit {
        let holders = self.obstacles.holders(start);
        // A body that can move and presses the shape against another has crushed it.
        let may_leave =
            |body: &&NearBody| body.is_static || stuck.blockers.iter().all(|&id| id == body.id);
        let Some(holder) = holders.iter().find(may_leave) else { return Fit::Overlapping };

        let path = std::mem::take(&mut self.path);
        let mut best = None::<Exit>;
        for way in self.obstacles.ways_out_of(holder) {
            if let Some(exit) = self.exit_along(way, start, holder, intent, origin)
                && best.as_ref().is_none_or(|best| exit.cost < best.cost)
            {
                best = Some(exit);
            }
        }
        self.path = path;
        let Some(exit) = best else { return Fit::Overlapping };
        self.path.length += exit.position.distance(self.path.position);
        self.path.position = exit.position;
        exit.fit
    }

    fn exit_along(
        &mut self,
        way: DVec3,
        start: DVec3,
        holder: &NearBody,
        intent: Intent,
        origin: DVec3,
    ) -> Option<Exit> {
        let size = self.obstacles.shape.size();
        let stride = way * (STRIDE * size);
        let mut position = start;
        let mut is_through_more_parts = false;
        while !self.obstacles.holders(position).is_empty() {
            if position.distance(start) > FARTHEST * size {
                return None;
            }
            is_through_more_parts |= self.obstacles.enters_a_part(position, stride, holder)?;
            position += stride;
        }
        let fit = self.find_room(position, stride, intent, origin)?;
        // The last stride may have taken a narrow shape farther than it had to go.
        self.advance(-stride, Skip::default());

        let position = self.path.position;
        let up = self.obstacles.stance.up;
        let is_under_the_level = (position - start).normalize_or_zero().dot(up) < -MOVER_STEEPEST
            && self.obstacles.cast(position, up * (-FARTHEST * size), Skip::default()).is_none();
        let distance = position.distance(start);
        let cost = Cost { is_under_the_level, is_through_more_parts, distance };
        // To stay in the overlap is better than to be put through the floor.
        (!(is_under_the_level && is_through_more_parts)).then_some(Exit { position, fit, cost })
    }

    /// Takes the shape out from `position`, where its middle is in the open, or from a little beyond.
    fn find_room(
        &mut self,
        mut position: DVec3,
        stride: DVec3,
        intent: Intent,
        origin: DVec3,
    ) -> Option<Fit> {
        for _ in 0..OPEN_STRIDES {
            self.path = Path { position, ..Path::default() };
            if let Ok(fit) = self.push_out(intent, origin) {
                return Some(fit);
            } else if !self.obstacles.entered_by_middle(position, stride).is_empty() {
                break;
            }
            position += stride;
        }
        None
    }
}

impl<'a> Obstacles<'a> {
    /// The bodies that hold the middle of the shape at `position`.
    pub fn holders(&mut self, position: DVec3) -> Vec<NearBody<'a>> {
        self.place(position, DVec3::ZERO);
        let dot = point(self.is_planar());
        let middle = Part::whole(&dot, &Isometry::at(self.middle()));
        let holds = |body: &&NearBody| within(middle.clone(), body.whole.clone(), 0.0);
        self.bodies.iter().filter(holds).cloned().collect()
    }

    /// Whether a `stride` takes the middle of the shape into a part, or `None` if it may not go there.
    fn enters_a_part(&mut self, position: DVec3, stride: DVec3, holder: &NearBody) -> Option<bool> {
        let entered = self.entered_by_middle(position, stride);
        let is_passable = |&at: &usize| {
            let part = &self.parts[at];
            let body = &self.bodies[part.body];
            let is_of_solid = part.leaf.is_one_sided && !part.is_one_way;
            let has_inside = is_of_solid || (!part.leaf.is_thin() && part.leaf.placed().is_some());
            has_inside && (body.id == holder.id || (body.is_static && holder.is_static))
        };
        entered.iter().all(is_passable).then_some(!entered.is_empty())
    }

    /// The parts that the middle of the shape enters in a short `motion` from `position`.
    pub fn entered_by_middle(&mut self, position: DVec3, motion: DVec3) -> Vec<usize> {
        let Some(direction) = motion.try_normalize() else { return Vec::new() };
        self.place(position, DVec3::ZERO);
        let line = Line { origin: self.middle(), direction, length: motion.length() };
        let entries = self.crossings(line).filter(|(_, crossing)| crossing.distance > 0.0);
        entries.map(|(part, _)| part).collect()
    }

    /// Up, and both ways along each axis of the body.
    fn ways_out_of(&self, holder: &NearBody) -> Vec<DVec3> {
        let mut ways: Vec<_> = self.axes(&holder.whole).flat_map(|axis| [axis, -axis]).collect();
        if self.stance.up != DVec3::ZERO && !ways.contains(&self.stance.up) {
            ways.push(self.stance.up);
        }
        ways
    }
}
