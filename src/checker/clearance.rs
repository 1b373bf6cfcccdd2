//! The nearest pair, by a best-first search over lower bounds that are refined only when they are the smallest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Scene;
use super::member::{Hulls, PosedMember};
use crate::error::Result;
use crate::math::{Pose, Vector};
use crate::query::{ClosestPoints, DistanceGoal, Separation};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of a lower bound of its distance, which are in the same order as the bounds.
    lower_bound: u64,
    pair: [u32; 2],
    /// Once its hulls have been measured, the index of the goal that they give for measuring its meshes.
    goal: Option<usize>,
}

impl Candidate {
    fn new(lower_bound: f64, pair: [u32; 2], goal: Option<usize>) -> Reverse<Self> {
        let lower_bound = if lower_bound > 0.0 { lower_bound.to_bits() } else { 0 };
        Reverse(Self { lower_bound, pair, goal })
    }
}

impl<V: Vector> Scene<V> {
    pub(super) fn clearance(&self, poses: &[Pose<V>]) -> Result<Option<([u32; 2], Separation<V>)>> {
        let mut cutoff = f64::INFINITY;
        let mut candidates = Vec::new();
        self.near_pairs(&self.volumes(poses)?, cutoff, &mut |pair, gap| {
            candidates.push(Candidate::new(gap.min, pair, None));
            cutoff = cutoff.min(gap.max);
            cutoff
        });

        let mut queue = BinaryHeap::from(candidates);
        let mut goals = Vec::new();
        let mut best = None;
        while let Some(Reverse(Candidate { lower_bound, pair, goal })) = queue.pop()
            && let lower_bound = f64::from_bits(lower_bound)
            && lower_bound <= cutoff
        {
            let [a, b] = pair.map(|number| self.posed(number, poses));
            if goal.is_none()
                && let Some(hulls) = a.hulls(&b)
            {
                if let Some((lower_bound, goal)) = measure_hulls(hulls, cutoff) {
                    queue.push(Candidate::new(lower_bound, pair, Some(goals.len())));
                    goals.push(goal);
                }
                continue;
            }
            let goal = DistanceGoal { cutoff, ..goal.map_or(DistanceGoal::EXACT, |it| goals[it]) };
            if let Some(found) = measure([a, b], lower_bound, goal) {
                best = Some((pair, Separation::new(a.exact.position(), Some(found))));
                cutoff = found.distance;
                if cutoff <= 0.0 {
                    break;
                }
            }
        }
        Ok(best)
    }
}

/// A lower bound of the meshes' distance, and a goal that stops at triangles as near as the hulls are.
fn measure_hulls<V: Vector>(hulls: Hulls<V>, cutoff: f64) -> Option<(f64, DistanceGoal)> {
    let [a, b] = hulls.shapes;
    let padding = f64::from(hulls.padding);
    let found = a.closest(&b, DistanceGoal { cutoff: cutoff + padding, ..DistanceGoal::EXACT })?;
    let lower_bound = found.distance - padding;
    let enough = if lower_bound > 0.0 { found.distance + padding } else { 0.0 };
    Some((lower_bound, DistanceGoal { cutoff, enough, axis: found.normal }))
}

/// An overlap test is quicker than a search for the distance, so it comes first if the pair may touch.
fn measure<V: Vector>(
    [a, b]: [PosedMember<V>; 2],
    lower_bound: f64,
    goal: DistanceGoal,
) -> Option<ClosestPoints> {
    if lower_bound == 0.0 && a.exact.overlaps(&b.exact) {
        return Some(ClosestPoints::TOUCHING);
    }
    a.exact.closest(&b.exact, goal)
}
