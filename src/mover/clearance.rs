//! Restoring the skin after a graze or a push.
//!
//! The shape shifts to a skin from each part, or to the middle of a passage that is too narrow for that.

use glam::DVec3;

use super::obstacles::{NearPart, Obstacles};
use super::planes::{Constraint, solve_push};
use super::slide::Slider;
use crate::math::by_value;
use crate::math::tolerance::{CONVERGED_CURVED, MOVER_FIT, MOVER_OPPOSED};
use crate::query::ClosestPoints;

/// How a shape fits among the parts around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    /// It touches them at most.
    Clear,
    /// It has no room, but is in none by more than a graze.
    Pinched,
    Overlapping,
}

impl Slider<'_> {
    /// Regains the skin at the end of a move that has grazed something.
    pub fn regain_skin(&mut self) -> Fit {
        let near = self.obstacles.blocking_near(self.path.position);
        self.regain_skin_from(&near)
    }

    /// Moves the shape to a skin from the `near` parts, or as far from them as there is room for.
    pub fn regain_skin_from(&mut self, near: &[NearPart]) -> Fit {
        let skin = self.obstacles.skin;
        if near.iter().all(|part| part.nearest.distance >= skin.min_rest_gap()) {
            return Fit::Clear;
        }
        let aligned: Vec<_> = near.iter().map(|&part| self.obstacles.along_axis(part)).collect();
        let exposed = self.obstacles.exposed(&aligned);
        let mut shift = self.obstacles.shift_for_gap(skin.width, &exposed);
        // It is better to give up nearly all of the skin than to stay in one part.
        if self.obstacles.clearance_after(shift, &exposed) < 0.0 {
            shift = self.obstacles.shift_for_gap(2.0 * MOVER_FIT * skin.width, &exposed);
        }
        for &part in &exposed {
            let is_too_near = part.nearest.distance < skin.min_rest_gap();
            if is_too_near && -shift.dot(part.nearest.normal) > MOVER_FIT * skin.width {
                self.report(self.obstacles.hit_on(part));
            }
        }
        // Every part that so short a shift could reach is among the near ones, so it takes no cast.
        self.path.position += shift;
        self.path.length += shift.length();
        let is_clear = self.obstacles.clearance_after(shift, &exposed) >= 0.0;
        if is_clear { Fit::Clear } else { Fit::Pinched }
    }
}

impl Obstacles<'_> {
    /// Measures a part along one of the shape's axes, if one separates them. A slanting push from
    /// corner to corner would put a box farther out of line with a grid than it may graze.
    fn along_axis(&self, near: NearPart) -> NearPart {
        let part = &self.list[near.index].part;
        let measure_along = |axis: DVec3| {
            let normal = axis * 1f64.copysign(axis.dot(near.nearest.normal));
            let distance = -part.top(-normal) - self.shape.top(normal);
            ClosestPoints { distance, normal, on_a: near.nearest.on_a }
        };
        let gaps = self.axes(&self.shape).map(measure_along);
        match gaps.max_by(|a, b| by_value(a.distance, b.distance)) {
            Some(widest) if widest.distance > 0.0 => NearPart { nearest: widest, ..near },
            _ => near,
        }
    }

    /// A short shift that opens this `gap` to each of the `parts`, or zero if it would do no good.
    fn shift_for_gap(&self, gap: f64, parts: &[NearPart]) -> DVec3 {
        let constraints: Vec<_> = parts.iter().map(|it| gap_constraint(it, parts, gap)).collect();
        let shift = solve_push(&constraints).clamp_length_max(self.skin.max_shift());
        let slack = MOVER_FIT * self.skin.width;
        let is_worse =
            self.clearance_after(shift, parts) < self.clearance_after(DVec3::ZERO, parts) - slack;
        if shift.length() <= slack || is_worse { DVec3::ZERO } else { shift }
    }

    /// How far the shape is from being too deep in any of the `parts`, after a `shift`.
    fn clearance_after(&self, shift: DVec3, parts: &[NearPart]) -> f64 {
        let is_curved = self.shape.placed().is_some_and(|shape| shape.convex.curved);
        let error = if is_curved { CONVERGED_CURVED * self.shape.size() } else { 0.0 };
        let clearance = |NearPart { nearest, .. }: &NearPart| {
            nearest.distance - shift.dot(nearest.normal) + self.skin.allowed_depth(nearest.normal)
        };
        parts.iter().map(clearance).fold(f64::INFINITY, f64::min) + error
    }
}

/// A part asks for the whole `gap`, or for half of the room between it and an opposite one in `all`.
fn gap_constraint(part: &NearPart, all: &[NearPart], gap: f64) -> Constraint {
    let ClosestPoints { distance, normal, .. } = part.nearest;
    let opposite = all.iter().filter(|other| other.nearest.normal.dot(normal) < MOVER_OPPOSED);
    let halves = opposite.map(|other| (distance + other.nearest.distance) / 2.0);
    Constraint { normal: -normal, distance: halves.fold(gap, f64::min) - distance }
}
