//! The gap that a shape keeps, and gives up where there is no room for it.
//!
//! A shape that rests a skin above the floor stands that far into the lintel of a door of its own
//! height. So a cast passes any part that it only *grazes*, and afterwards the shape moves aside: to
//! a skin from each part, or to the middle of a passage that is too narrow for that.

use glam::DVec3;

use super::across;
use super::obstacles::{Gap, Obstacle, Obstacles};
use super::recover::{Need, push};
use super::slide::Slider;
use crate::math::by_value;
use crate::math::tolerance::{
    CONVERGED_CURVED, MOVER_ALONG, MOVER_FIT, MOVER_GRAZE, MOVER_OPPOSED, MOVER_REST,
    MOVER_ROUNDING, MOVER_SKIN,
};
use crate::query::ClosestPoints;

#[derive(Clone, Copy)]
pub(super) struct Skin {
    pub width: f64,
    /// The spacing of single-precision positions around the shape, along each axis.
    pub rounding: DVec3,
}

impl Skin {
    /// For a shape of this `size`, at `position` in the world.
    pub fn new(size: f64, position: DVec3) -> Self {
        let spacing = position.abs() * f64::from(f32::EPSILON);
        let rounding = spacing.min(DVec3::splat(MOVER_ROUNDING * size));
        Self { width: MOVER_SKIN * size, rounding }
    }

    /// How far along a unit vector rounding may have moved a position.
    pub fn rounding_along(&self, normal: DVec3) -> f64 {
        self.rounding.dot(normal.abs())
    }

    /// The widest gap at which the shape rests on a surface.
    pub fn widest_rest(&self, normal: DVec3) -> f64 {
        MOVER_REST[1] * self.width + self.rounding_along(normal)
    }

    /// How deep the shape may graze a surface. Both its own position and the part's are rounded.
    pub fn graze(&self, normal: DVec3) -> f64 {
        MOVER_GRAZE * self.width + 2.0 * self.rounding_along(normal)
    }

    /// How deep the shape may be in a surface that it was meant to touch.
    pub fn allowance(&self, normal: DVec3) -> f64 {
        MOVER_FIT * self.width + self.rounding_along(normal)
    }

    /// Whether a part is deeper in the shape than a graze.
    pub fn is_overlap(&self, nearest: &ClosestPoints) -> bool {
        nearest.distance < -self.graze(nearest.normal)
    }

    /// The farthest that the shape moves to regain its skin.
    fn longest_push(&self) -> f64 {
        2.0 * (self.width + self.graze(DVec3::ONE))
    }

    /// Such a push leaves the shape a skin from all that is farther away than this.
    pub fn range(&self) -> f64 {
        self.longest_push() + self.width
    }
}

/// How a shape stands to the parts around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    /// It touches them at most.
    Clear,
    /// It has no room, but is in none by more than a graze.
    Pinched,
    Overlapping,
}

impl Obstacles<'_> {
    /// Whether the shape only grazes a part that it hits at this `time`, as a share of its `motion`:
    /// whether some plane along the motion nearly separates the two.
    pub fn grazes(
        &self,
        part: &Obstacle,
        motion: DVec3,
        time: f64,
        nearest: &ClosestPoints,
    ) -> bool {
        let direction = motion.normalize();
        // The hit lies in any such plane, which can't cut the sphere that is inside the shape.
        let least_offset = self.shape.geometry.extent().inner - self.skin.range();
        let inside = if least_offset > 0.0 { self.shape.frame.position } else { self.middle() };
        let inward = inside + motion * time - nearest.on_a;
        if across(inward, direction).length() < least_offset {
            return false;
        }
        let is_plane = |axis: DVec3| {
            let offset = axis.dot(inward);
            let side = axis * 1f64.copysign(offset);
            axis.dot(direction).abs() <= MOVER_ALONG
                && offset.abs() >= least_offset
                && -self.shape.top(-side) - part.leaf.top(side) >= self.least_gap(side, motion)
        };
        // The plane touches a round side, or is a face of the shape, of the part, or of a neighbour.
        across(nearest.normal, direction).try_normalize().is_some_and(is_plane)
            || is_plane(nearest.normal)
            || self.axes(&self.shape).any(is_plane)
            || self.axes(&part.leaf).any(is_plane)
            || self.parts.iter().filter_map(Obstacle::normal).any(is_plane)
    }

    /// The gap along `side` with which `motion` must start, to go no deeper than a graze.
    fn least_gap(&self, side: DVec3, motion: DVec3) -> f64 {
        (-side.dot(motion)).max(0.0) - self.skin.graze(side)
    }

    /// The parts near the shape at `position` that hold it off.
    pub fn bearing(&mut self, position: DVec3) -> Vec<Gap> {
        let mut near = self.near(position);
        near.retain(|gap| self.bears(gap, position));
        near
    }

    /// Whether a near part holds the shape at `position` off, which it can't once the shape is in it.
    pub fn bears(&self, gap: &Gap, position: DVec3) -> bool {
        let part = &self.parts[gap.part];
        match part.is_one_way {
            true => !self.lets_through(part, position, &gap.nearest),
            false => !self.skin.is_overlap(&gap.nearest),
        }
    }

    /// The gap along one of the shape's axes, if one separates it from the part. A slanting push from
    /// corner to corner would put a box farther out of line with a grid than it may graze.
    fn squared(&self, gap: Gap) -> Gap {
        let leaf = &self.parts[gap.part].leaf;
        let ClosestPoints { normal, on_a, .. } = gap.nearest;
        let along = |axis: DVec3| {
            let normal = axis * 1f64.copysign(axis.dot(normal));
            ClosestPoints { distance: -leaf.top(-normal) - self.shape.top(normal), normal, on_a }
        };
        let widest =
            self.axes(&self.shape).map(along).max_by(|a, b| by_value(a.distance, b.distance));
        Gap { nearest: widest.filter(|it| it.distance > 0.0).unwrap_or(gap.nearest), ..gap }
    }

    /// A short push that opens the `gaps` to `width`, or none if it would do no good.
    fn shift_to(&self, width: f64, gaps: &[Gap]) -> DVec3 {
        let needs: Vec<_> = gaps.iter().map(|gap| need(gap, gaps, width)).collect();
        let shift = push(&needs).clamp_length_max(self.skin.longest_push());
        let slack = MOVER_FIT * self.skin.width;
        let does_harm = self.least_spare(gaps, shift) < self.least_spare(gaps, DVec3::ZERO) - slack;
        if shift.length() <= slack || does_harm { DVec3::ZERO } else { shift }
    }

    /// How far the shape is from being too deep in any of these parts, after a `shift`.
    fn least_spare(&self, gaps: &[Gap], shift: DVec3) -> f64 {
        let is_curved = self.shape.placed().is_some_and(|shape| shape.convex.curved);
        let error = if is_curved { CONVERGED_CURVED * self.shape.size() } else { 0.0 };
        let spare = |Gap { nearest, .. }: &Gap| {
            nearest.distance - shift.dot(nearest.normal) + self.skin.allowance(nearest.normal)
        };
        gaps.iter().map(spare).fold(f64::INFINITY, f64::min) + error
    }
}

impl Slider<'_> {
    /// Regains the skin at the end of a move that has grazed something.
    pub fn regain_skin(&mut self) -> Fit {
        let near = self.obstacles.bearing(self.path.position);
        self.keep_skin(&near)
    }

    /// Moves the shape to a skin from the `near` parts, or as far from them as there is room for.
    pub fn keep_skin(&mut self, near: &[Gap]) -> Fit {
        let skin = self.obstacles.skin;
        if near.iter().all(|gap| gap.nearest.distance >= MOVER_REST[0] * skin.width) {
            return Fit::Clear;
        }
        let squared: Vec<_> = near.iter().map(|&gap| self.obstacles.squared(gap)).collect();
        let exposed = self.obstacles.exposed(&squared);
        let mut shift = self.obstacles.shift_to(skin.width, &exposed);
        // It is better to give up nearly all of the skin than to stay in one part.
        if self.obstacles.least_spare(&exposed, shift) < 0.0 {
            shift = self.obstacles.shift_to(2.0 * MOVER_FIT * skin.width, &exposed);
        }
        for gap in &exposed {
            let is_too_near = gap.nearest.distance < MOVER_REST[0] * skin.width;
            if is_too_near && -shift.dot(gap.nearest.normal) > MOVER_FIT * skin.width {
                self.report(self.obstacles.touch(*gap));
            }
        }
        // Every part that so short a push could reach is among the near ones, so it takes no cast.
        self.path.position += shift;
        self.path.length += shift.length();
        if self.obstacles.least_spare(&exposed, shift) >= 0.0 { Fit::Clear } else { Fit::Pinched }
    }
}

/// A part asks for a gap of `width`, or for half of the room between it and an opposite one in `all`.
fn need(gap: &Gap, all: &[Gap], width: f64) -> Need {
    let ClosestPoints { distance, normal, .. } = gap.nearest;
    let opposite = all.iter().filter(|other| other.nearest.normal.dot(normal) < MOVER_OPPOSED);
    let shares = opposite.map(|other| (distance + other.nearest.distance) / 2.0);
    Need { way: -normal, length: shares.fold(width, f64::min) - distance }
}
