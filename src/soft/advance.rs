//! When two elements first meet, as their corners move straight.
//!
//! It is conservative advancement, as in Li, Kaufman and Jiang's additive CCD ("Codimensional incremental
//! potential contact", 2021), with another bound on each step. Along any fixed axis, the gap between two
//! elements is that of two of their corners, and each of those changes at a constant rate. So the time at which
//! the gap can first close is known exactly. The axis is that of the closest points. Elements that slide past
//! each other, however closely, are then done with in one step.
//!
//! **Rounding can't lose a collision.** The gap along an axis is a lower bound of the distance for *every* axis,
//! so an axis that rounding has bent costs only steps. The gaps along it are differences of a few products in
//! double precision, which lose under 10⁻¹⁴ of the pair's extent. Each step stops while those gaps are still
//! 5 × 10⁻⁸ of that extent or more beyond the thickness, and a time is rounded down. A pair is let go only by such a
//! step that reaches the end of the motion. Anything else, such as a step of no length, is a collision.

use super::candidates::{BATCH, Candidate, Test};
use super::closest::{Kind, closest, gather_corners};
use super::elements::Element;
use super::results::Collision;
use crate::math::tolerance::{SOFT_FLOOR, SOFT_GAP_SHARE};
use crate::math::{LaneJob, Lanes, Wide3, round_down, round_up};
use crate::protocol::proxy::{ElementQuery, Path};
use crate::util::bit_set::ones;

/// After this many steps, a pair that started very near is no longer asked to come much nearer still.
const STRICT_STEPS: usize = 32;

/// A pair needs about as many steps as its elements deform by tolerances. One that needs more is a collision.
const MAX_STEPS: usize = 1 << 20;

pub(super) struct Advance<'p> {
    pub paths: &'p [Path],
    pub thickness: f64,
    /// How far beyond the thickness a pair may be at its time.
    pub tolerance: f64,
}

impl Test for Advance<'_> {
    type Found = Collision;

    fn paths(&self) -> &[Path] {
        self.paths
    }

    fn reach(&self) -> f64 {
        self.thickness + self.tolerance
    }

    fn query(&self) -> ElementQuery {
        ElementQuery::Collisions { thickness: round_up(self.reach() + self.tolerance) }
    }

    fn run(&self, candidates: &[Candidate], found: &mut Vec<Collision>) {
        Job { test: self, candidates, found }.in_best_lanes();
    }

    fn elements(found: &Collision) -> [Element; 2] {
        found.elements
    }
}

/// A candidate that has not collided before its time.
#[derive(Clone, Copy, Default)]
struct Pending {
    vertices: [u32; 4],
    candidate: usize,
    time: f64,
    /// How far beyond the thickness it is to stop.
    tolerance: f64,
}

struct Job<'j> {
    test: &'j Advance<'j>,
    candidates: &'j [Candidate],
    found: &'j mut Vec<Collision>,
}

/// What one step finds in each lane.
struct Step<L: Lanes> {
    collides: L::Mask,
    /// They do not collide before this time.
    next_time: L,
    tolerance: L,
}

impl LaneJob for Job<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        debug_assert!(self.candidates.len() <= BATCH);
        let kind = Kind::of_batch(self.candidates);
        let mut pending = [Pending::default(); BATCH];
        for (candidate, (place, pair)) in pending.iter_mut().zip(self.candidates).enumerate() {
            *place = Pending {
                vertices: kind.vertices(pair),
                candidate,
                time: 0.0,
                tolerance: self.test.tolerance,
            };
        }
        let mut count = self.candidates.len();
        for number in 0..=MAX_STEPS {
            // The pairs that go on are moved to the front, so that the lanes stay full.
            let mut kept = 0;
            for first in (0..count).step_by(L::LEN) {
                let lanes = L::LEN.min(count - first);
                let step = self.test.step(zero, kind, &pending[first..first + lanes], number);
                let collides = if number == MAX_STEPS { u32::MAX } else { L::bits(step.collides) };
                let goes_on = L::bits(step.next_time.below(zero.splat(1.0)));
                for lane in ones(((collides | goes_on) & ((1 << lanes) - 1)).into()) {
                    let pair = pending[first + lane];
                    if (collides >> lane) & 1 == 1 {
                        let elements =
                            self.candidates[pair.candidate].map(|simplex| simplex.element());
                        self.found.push(Collision { elements, time: round_down(pair.time) });
                    } else {
                        let time = step.next_time.lane(lane);
                        let tolerance = step.tolerance.lane(lane);
                        pending[kept] = Pending { time, tolerance, ..pair };
                        kept += 1;
                    }
                }
            }
            count = kept;
            if count == 0 {
                break;
            }
        }
    }
}

impl Advance<'_> {
    /// Takes step `number` of some pairs. If they are fewer than the lanes, the last is repeated.
    #[inline(always)]
    fn step<L: Lanes>(&self, zero: L, kind: Kind, pairs: &[Pending], number: usize) -> Step<L> {
        let pair = |lane: usize| &pairs[lane.min(pairs.len() - 1)];
        let start = gather_corners(zero, self.paths, |lane| pair(lane).vertices, |path| path.start);
        let end = gather_corners(zero, self.paths, |lane| pair(lane).vertices, |path| path.end);
        let time = zero.gather(|lane| pair(lane).time);
        let mut now = start;
        let mut extent = Wide3::splat(zero);
        for k in 1..4 {
            now[k] = start[k] + (end[k] - start[k]) * time;
            extent = extent.max(start[k].abs()).max(end[k].abs());
        }
        let (distance, axis) = closest(kind, now).between.length_and_direction();
        let gap = distance + -self.thickness;

        // A pair that starts within the tolerance must still be able to move, so its own tolerance is a share of its gap.
        let own = if number == 0 {
            gap * SOFT_GAP_SHARE
        } else {
            zero.gather(|lane| pair(lane).tolerance)
        };
        let floor = extent.max_element() * SOFT_FLOOR;
        let tolerance = own.min(zero.splat(self.tolerance)).max(floor);
        let near_enough = if number < STRICT_STEPS {
            tolerance
        } else {
            tolerance.max(zero.splat(self.tolerance))
        };

        // The share of the rest of the motion after which the first two corners are only this far apart.
        let min_gap = tolerance * 0.5 + self.thickness;
        let heights = [zero, now[1].dot(axis), now[2].dot(axis), now[3].dot(axis)];
        let final_heights = [zero, end[1].dot(axis), end[2].dot(axis), end[3].dot(axis)];
        let mut share = zero.splat(f64::INFINITY);
        let mut is_clear = gap.above(near_enough);
        let corners: &[_] = match kind {
            Kind::Edges => &[(0, 2), (0, 3), (1, 2), (1, 3)],
            Kind::VertexAndTriangle => &[(0, 1), (0, 2), (0, 3)],
        };
        for &(first, second) in corners {
            let clearance = heights[second] - heights[first] - min_gap;
            let final_clearance = final_heights[second] - final_heights[first] - min_gap;
            is_clear = is_clear & clearance.above(zero);
            share = L::select(
                final_clearance.below(zero),
                clearance / (clearance - final_clearance),
                share,
            )
            .min(share);
        }
        let next_time = time + (zero.splat(1.0) - time) * share;
        Step { collides: !(is_clear & next_time.above(time)), next_time, tolerance }
    }
}
