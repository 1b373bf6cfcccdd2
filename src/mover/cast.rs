//! Casts of the moving shape at the parts around it.
//!
//! A cast stops the shape a skin from what it hits, but hits only what it would bring within half
//! a skin. So a shape that slides along a surface passes every seam, and no internal edge needs
//! correcting while it has that skin.
//!
//! A shape that rests a skin above the floor stands that far into the lintel of a door of its own
//! height. So a cast also passes any part that it only *grazes*, and `clearance` moves the shape
//! aside afterwards.

use glam::DVec3;

use super::obstacles::{CastCandidate, NearPart, Obstacle, Obstacles, PartHit, SeparatingPlane};
use super::planes::across;
use super::seams::Seam;
use crate::math::by_value;
use crate::math::tolerance::{MOVER_ALONG, MOVER_CULL, MOVER_HIT, TOUCH};
use crate::query::{ClosestPoints, Motion, MovingPart, first_touch};
use crate::world::BodyId;

/// In sizes of the shape. A longer cast is made in pieces, so that few parts are gathered at once.
const MAX_PIECE_LENGTH: f64 = 2.0;

/// What a cast passes through.
#[derive(Clone, Copy, Default)]
pub(super) struct Skip {
    pub body: Option<BodyId>,
    /// The parts that the shape starts in or would hit at once, and the surface of a solid from within.
    pub overlaps: bool,
}

/// A motion that is short enough to be cast at once.
#[derive(Clone, Copy)]
struct Piece {
    start: DVec3,
    motion: DVec3,
    skip: Skip,
}

impl Piece {
    /// `time` is a share of the motion.
    fn position_at(&self, time: f64) -> DVec3 {
        self.start + self.motion * time
    }
}

/// The moment at which a part comes within half a skin of the shape.
#[derive(Clone, Copy)]
struct Approach {
    time: f64,
    near: NearPart,
}

impl Obstacles<'_> {
    /// What first stops the shape as it moves from `start`.
    pub fn cast(&mut self, start: DVec3, motion: DVec3, skip: Skip) -> Option<PartHit> {
        let length = motion.length();
        let max_length = MAX_PIECE_LENGTH * self.shape.size();
        if length <= max_length {
            return self.cast_piece(Piece { start, motion, skip });
        }
        let pieces = (length / max_length).ceil();
        let motion = motion / pieces;
        (0..pieces as u32).map(f64::from).find_map(|done| {
            let hit = self.cast_piece(Piece { start: start + motion * done, motion, skip })?;
            Some(PartHit { distance: hit.distance + length * done / pieces, ..hit })
        })
    }

    fn cast_piece(&mut self, piece: Piece) -> Option<PartHit> {
        let Approach { time, near } = self.first_approach_to_surface(piece)?;
        let hit = self.hit_on(near);
        let obstacle = &mut self.list[near.index];
        // The plane of the hit rules this part out of the slide that follows.
        if obstacle.separating_normal() != Some(hit.normal) {
            obstacle.plane =
                Some(SeparatingPlane::between(&self.shape, &obstacle.part, hit.normal));
        }

        let closing = piece.motion.dot(near.nearest.normal);
        debug_assert!(closing > 0.0, "only a part that the shape moves toward stops it");
        let gap_at_start = near.nearest.distance + closing * time;
        // A shape that rests stays just where it is, so that rounding does not add up to a drift.
        if gap_at_start <= self.skin.max_rest_gap(hit.normal) {
            return Some(hit);
        }
        let time_at_skin = (gap_at_start - self.skin.width) / closing;
        Some(PartHit { distance: time_at_skin * piece.motion.length(), ..hit })
    }

    /// If the first hit is on an internal edge, the cast is made again with the surface's normals.
    fn first_approach_to_surface(&mut self, piece: Piece) -> Option<Approach> {
        self.find_candidates(piece);
        if self.candidates.is_empty() {
            return None;
        }
        let first = self.first_approach(piece, None)?;
        if self.may_be_seam(&first.near.nearest) {
            let position = piece.position_at(first.time);
            let seam = self.seam_at(position);
            if self.surface_normal(&seam, first.near, position) != first.near.nearest.normal {
                self.find_candidates(piece);
                return self.first_approach(piece, Some(&seam));
            }
        }
        Some(first)
    }

    /// Places the shape at the start, and lists the parts whose separating planes it may reach.
    fn find_candidates(&mut self, Piece { start, motion, skip }: Piece) {
        let swept = self.place(start, motion).grown(self.skin.width);
        self.candidates.clear();
        for (index, obstacle) in self.list.iter_mut().enumerate() {
            if !obstacle.aabb.meets(swept) || skip.body == Some(self.bodies[obstacle.body].id) {
                continue;
            }
            if obstacle.plane.is_none() {
                obstacle.measure(&self.shape);
            }
            let Some(plane) = obstacle.plane else { continue };
            let gap_before = plane.gap(start);
            let gap_after = plane.gap(start + motion);
            if gap_before.min(gap_after) <= MOVER_CULL * self.skin.width {
                let to_close = gap_before - MOVER_HIT * self.skin.width;
                let earliest_time =
                    if to_close > 0.0 { to_close / (gap_before - gap_after) } else { 0.0 };
                self.candidates.push(CastCandidate { earliest_time, index });
            }
        }
        self.candidates.sort_by(|a, b| by_value(a.earliest_time, b.earliest_time));
    }

    /// The first of the candidates to stop the shape. Those at a `seam` take the surface's normal.
    fn first_approach(&mut self, piece: Piece, seam: Option<&Seam>) -> Option<Approach> {
        let moving = Motion::straight(self.shape.frame, piece.motion);
        let hit_gap = MOVER_HIT * self.skin.width;
        let mut first = None::<Approach>;
        for &CastCandidate { earliest_time, index } in &self.candidates {
            let max_time = first.map_or(1.0, |first| first.time);
            if earliest_time >= max_time {
                break;
            }
            let obstacle = &self.list[index];
            let still = Motion::straight(obstacle.part.frame, DVec3::ZERO);
            let own = MovingPart::whole(&self.shape.geometry, &moving);
            let other = MovingPart::whole(&obstacle.part.geometry, &still);
            let Some(touch) = first_touch(own, other, hit_gap, [0.0, max_time]) else { continue };
            let time = touch.time;
            let mut near = NearPart { index, nearest: touch.nearest };
            if let Some(seam) = seam {
                near.nearest.normal = self.surface_normal(seam, near, piece.position_at(time));
            }
            let is_closing = piece.motion.dot(near.nearest.normal) > TOUCH * self.shape.size();
            if !is_closing || self.passes_through(obstacle, piece, time, &near.nearest) {
                continue;
            }
            if self.may_graze && self.grazes(obstacle, piece.motion, time, &near.nearest) {
                self.has_grazed = true;
            } else {
                first = Some(Approach { time, near });
            }
        }
        first
    }

    /// Whether the shape goes on through a part that it meets at `time`.
    fn passes_through(
        &self,
        obstacle: &Obstacle,
        piece: Piece,
        time: f64,
        nearest: &ClosestPoints,
    ) -> bool {
        if obstacle.is_one_way {
            self.lets_through(obstacle, piece.position_at(time), nearest)
        } else {
            piece.skip.overlaps && (time == 0.0 || !obstacle.can_push_along(-nearest.normal))
        }
    }

    /// Whether the shape only grazes a part that it meets at `time`: whether some plane along the
    /// motion nearly separates the two.
    fn grazes(
        &self,
        obstacle: &Obstacle,
        motion: DVec3,
        time: f64,
        nearest: &ClosestPoints,
    ) -> bool {
        debug_assert_ne!(motion, DVec3::ZERO);
        let direction = motion.normalize();
        // The hit lies in any such plane, which can't cut the sphere that is inside the shape.
        let min_offset = self.shape.geometry.extent().inner - self.skin.range();
        let interior = if min_offset > 0.0 { self.shape.frame.position } else { self.middle() };
        let inward = interior + motion * time - nearest.on_a;
        if across(inward, direction).length() < min_offset {
            return false;
        }
        let separates = |axis: DVec3| {
            let offset = axis.dot(inward);
            let side = axis * 1f64.copysign(offset);
            axis.dot(direction).abs() <= MOVER_ALONG
                && offset.abs() >= min_offset
                && -self.shape.top(-side) - obstacle.part.top(side) >= self.min_gap(side, motion)
        };
        // The plane touches a round side, or is a face of the shape, of the part, or of a neighbour.
        across(nearest.normal, direction).try_normalize().is_some_and(separates)
            || separates(nearest.normal)
            || self.axes(&self.shape).any(separates)
            || self.axes(&obstacle.part).any(separates)
            || self.list.iter().filter_map(Obstacle::separating_normal).any(separates)
    }

    /// The gap along `side` with which `motion` must start, to go no deeper than a graze.
    fn min_gap(&self, side: DVec3, motion: DVec3) -> f64 {
        (-side.dot(motion)).max(0.0) - self.skin.graze_depth(side)
    }
}
