//! The nearest pair, by a best-first search over lower bounds that are refined only when they are least.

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
    least: u64,
    pair: [u32; 2],
    /// Once its hulls have been measured, the place of what they tell among the goals.
    goal: Option<usize>,
}

impl Candidate {
    fn new(least: f64, pair: [u32; 2], goal: Option<usize>) -> Reverse<Self> {
        let least = if least > 0.0 { least.to_bits() } else { 0 };
        Reverse(Self { least, pair, goal })
    }
}

impl<V: Vector> Scene<V> {
    pub(super) fn clearance(&self, poses: &[Pose<V>]) -> Result<Option<([u32; 2], Separation<V>)>> {
        let mut cutoff = f64::INFINITY;
        let mut candidates = Vec::new();
        self.near_pairs(&self.volumes(poses)?, cutoff, &mut |pair, gap| {
            candidates.push(Candidate::new(gap.least, pair, None));
            cutoff = cutoff.min(gap.most);
            cutoff
        });

        let mut queue = BinaryHeap::from(candidates);
        let mut goals = Vec::new();
        let mut best = None;
        while let Some(Reverse(Candidate { least, pair, goal })) = queue.pop()
            && let least = f64::from_bits(least)
            && least <= cutoff
        {
            let [a, b] = pair.map(|number| self.posed(number, poses));
            if goal.is_none()
                && let Some(hulls) = a.hulls(&b)
            {
                if let Some((least, goal)) = measure_hulls(hulls, cutoff) {
                    queue.push(Candidate::new(least, pair, Some(goals.len())));
                    goals.push(goal);
                }
                continue;
            }
            let goal = DistanceGoal { cutoff, ..goal.map_or(DistanceGoal::EXACT, |it| goals[it]) };
            if let Some(found) = measure([a, b], least, goal) {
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
    let least = found.distance - padding;
    let enough = if least > 0.0 { found.distance + padding } else { 0.0 };
    Some((least, DistanceGoal { cutoff, enough, axis: found.normal }))
}

/// An overlap is found sooner by asking for one than by searching for the distance.
fn measure<V: Vector>(
    [a, b]: [PosedMember<V>; 2],
    least: f64,
    goal: DistanceGoal,
) -> Option<ClosestPoints> {
    if least == 0.0 && a.exact.overlaps(&b.exact) {
        return Some(ClosestPoints::TOUCHING);
    }
    a.exact.closest(&b.exact, goal)
}
