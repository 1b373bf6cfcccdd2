//! Getting a shape out of the level when the shortest way is barred.
//!
//! The shape's middle is taken in a straight line until it is in the open, and pushes do the rest.
//! The line may lead through more solid parts of the level, as in a wall of bricks, but never through
//! a surface or another body. Several lines are tried, and the best is kept.

use glam::DVec3;

use super::cast::Skip;
use super::clearance::Fit;
use super::obstacles::{NearBody, Obstacles};
use super::one_way::Intent;
use super::push_out::Stuck;
use super::slide::{Path, Slider};
use crate::math::tolerance::MOVER_STEEPEST;

/// In sizes of the shape. Any room that the shape fits is wider than this.
const STRIDE: f64 = 0.25;

/// The strides that take the whole shape past the place where its middle came into the open.
const OPEN_STRIDES: usize = 6;

/// In sizes of the shape. No way out is sought beyond this, nor any ground below one.
const MAX_DISTANCE: f64 = 64.0;

/// A place where the shape is out.
struct Exit {
    position: DVec3,
    fit: Fit,
    cost: Cost,
}

/// Exits are compared by these fields, in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Cost {
    is_under_the_level: bool,
    is_through_more_parts: bool,
    distance: f64,
}

impl Slider<'_> {
    /// Looks for another way out from `start`, where pushes have left the shape `stuck`.
    pub fn escape(&mut self, start: DVec3, stuck: &Stuck, intent: Intent) -> Fit {
        let containers = self.obstacles.bodies_around_middle(start);
        // A body that can move and presses the shape against another has crushed it.
        let may_leave =
            |body: &&NearBody| body.is_static || stuck.blockers.iter().all(|&id| id == body.id);
        let Some(container) = containers.iter().find(may_leave) else { return Fit::Overlapping };

        let path = std::mem::take(&mut self.path);
        let mut best = None::<Exit>;
        for direction in self.obstacles.exit_directions(container) {
            if let Some(exit) = self.exit_along(direction, start, container, intent)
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

    /// Where the shape comes out if it is taken from `start` along a unit `direction`.
    fn exit_along(
        &mut self,
        direction: DVec3,
        start: DVec3,
        container: &NearBody,
        intent: Intent,
    ) -> Option<Exit> {
        let size = self.obstacles.shape.size();
        let stride = direction * (STRIDE * size);
        let mut position = start;
        let mut is_through_more_parts = false;
        while !self.obstacles.bodies_around_middle(position).is_empty() {
            if position.distance(start) > MAX_DISTANCE * size {
                return None;
            }
            let entered = self.obstacles.entered_by_middle(position, stride);
            if !entered.iter().all(|&index| self.obstacles.may_escape_through(index, container)) {
                return None;
            }
            is_through_more_parts |= !entered.is_empty();
            position += stride;
        }
        let fit = self.find_room(position, stride, intent)?;
        // The last stride may have taken a narrow shape farther than it had to go.
        self.advance(-stride, Skip::default());

        let position = self.path.position;
        let up = self.obstacles.stance.up;
        let goes_down = (position - start).normalize_or_zero().dot(up) < -MOVER_STEEPEST;
        let to_ground = up * (-MAX_DISTANCE * size);
        let is_under_the_level =
            goes_down && self.obstacles.cast(position, to_ground, Skip::default()).is_none();
        let distance = position.distance(start);
        let cost = Cost { is_under_the_level, is_through_more_parts, distance };
        // To stay in the overlap is better than to be put through the floor.
        if is_under_the_level && is_through_more_parts {
            return None;
        }
        Some(Exit { position, fit, cost })
    }

    /// Takes the shape out from `position`, where its middle is in the open, or from a little beyond.
    fn find_room(&mut self, mut position: DVec3, stride: DVec3, intent: Intent) -> Option<Fit> {
        for _ in 0..OPEN_STRIDES {
            self.path = Path { position, ..Path::default() };
            if let Ok(fit) = self.push_out(intent) {
                return Some(fit);
            }
            if !self.obstacles.entered_by_middle(position, stride).is_empty() {
                break;
            }
            position += stride;
        }
        None
    }
}

impl Obstacles<'_> {
    /// Whether a shape that is leaving `container` may be taken into a part. That must have an inside,
    /// and belong to the same body or to the same static level.
    fn may_escape_through(&self, index: usize, container: &NearBody) -> bool {
        let obstacle = &self.list[index];
        let body = self.body_of(obstacle);
        let is_face_of_solid = obstacle.part.is_one_sided && !obstacle.is_one_way;
        let is_convex_solid = !obstacle.part.is_thin() && obstacle.part.placed().is_some();
        let is_same_level = body.id == container.id || (body.is_static && container.is_static);
        (is_face_of_solid || is_convex_solid) && is_same_level
    }

    /// Both ways along each axis of the body, and up.
    fn exit_directions(&self, container: &NearBody) -> Vec<DVec3> {
        let up = self.stance.up;
        let mut directions: Vec<_> =
            self.axes(&container.whole).flat_map(|axis| [axis, -axis]).collect();
        if up != DVec3::ZERO && !directions.contains(&up) {
            directions.push(up);
        }
        directions
    }
}
