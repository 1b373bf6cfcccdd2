//! Joining the parts that add the least volume, for as long as the error allows or the count demands.

use std::collections::BinaryHeap;

use super::estimate::Frame;
use super::part::Part;
use super::{Job, Ranked};
use crate::math::tolerance::HULL_SKIN;

/// While there are too many parts, the error that a join may have grows by this factor.
const ERROR_GROWTH: f64 = 1.2;

/// That error also grows once this many joins for each part have been refused. Otherwise every pair of a
/// tangle would be tried.
const MAX_REFUSALS: usize = 6;

struct Join {
    pair: [usize; 2],
    /// The joined part. It is built only when the join's estimated saving reaches the top of the heap.
    joined: Option<Part>,
}

struct Merger<'a> {
    job: &'a Job,
    /// A part that has been joined leaves its place empty.
    parts: Vec<Option<Part>>,
    /// The number of places that are not empty.
    count: usize,
    /// The possible joins, ranked by the volume that each saves.
    joins: BinaryHeap<Ranked<Join>>,
    /// The number of joins so far, which breaks ties in the heap.
    offered: usize,
    /// Parts whose boxes are farther apart are not joined.
    reach: f64,
}

impl Job {
    pub(super) fn merge(&self, parts: Vec<Part>) -> Vec<Part> {
        let mut merger = Merger {
            job: self,
            count: parts.len(),
            parts: parts.into_iter().map(Some).collect(),
            joins: BinaryHeap::new(),
            offered: 0,
            reach: (2.0 * self.max_error).max(HULL_SKIN * self.solid.diagonal),
        };
        merger.offer_all_joins();
        let mut limit = self.tolerated;
        loop {
            let refused = merger.join_within(limit);
            if merger.count <= self.max_parts {
                return merger.parts.into_iter().flatten().collect();
            }
            if refused.is_empty() {
                // There are too many parts, and none is within reach of another.
                merger.reach *= 4.0;
                merger.offer_all_joins();
            }
            merger.joins.extend(refused);
            limit *= ERROR_GROWTH;
        }
    }
}

impl Merger<'_> {
    fn offer_all_joins(&mut self) {
        for index in 0..self.parts.len() {
            self.offer_joins(index);
        }
    }

    /// Offers the joins of a part with each earlier one that is within reach.
    fn offer_joins(&mut self, index: usize) {
        let Some(part) = &self.parts[index] else { return };
        for (earlier, other) in self.parts[..index].iter().enumerate() {
            if let Some(other) = other
                && other.bounds.grown(self.reach).meets(part.bounds)
            {
                self.offered += 1;
                let rank = estimated_saving(part, other, self.job.solid.diagonal);
                let item = Join { pair: [earlier, index], joined: None };
                self.joins.push(Ranked { rank, order: self.offered, item });
            }
        }
    }

    /// Makes the best joins that stray no farther than `limit`, and returns those that it refused.
    fn join_within(&mut self, limit: f64) -> Vec<Ranked<Join>> {
        let Job { solid, max_error, max_parts, tolerated, .. } = self.job;
        let mut refused = Vec::new();
        while let Some(mut join) = self.joins.pop() {
            let [Some(first), Some(second)] =
                join.item.pair.map(|index| self.parts[index].as_ref())
            else {
                continue;
            };
            let has_too_many = self.count > *max_parts;
            let exceeds_error = limit > *tolerated;
            // With no error to meet, parts that are few enough are joined only to save volume.
            let is_needless = *max_error == 0.0 && join.rank < 0.0;
            if !has_too_many && (exceeds_error || is_needless) {
                break;
            }
            let Some(joined) = join.item.joined.take() else {
                // The rank was an estimate. The join goes back into the heap with its true saving.
                let joined = first.joined(second, solid);
                join.rank = first.volume + second.volume - joined.volume;
                join.item.joined = Some(joined);
                self.joins.push(join);
                continue;
            };
            // Once the promised error is out of reach, samples will do.
            let fits = if exceeds_error {
                joined.excess(solid).farthest <= limit
            } else {
                self.job.fits(&joined, limit)
            };
            if !fits {
                join.item.joined = Some(joined);
                refused.push(join);
                if refused.len() > MAX_REFUSALS * self.count.max(*max_parts) {
                    break;
                }
                continue;
            }
            for index in join.item.pair {
                self.parts[index] = None;
            }
            self.parts.push(Some(joined));
            self.count -= 1;
            self.offer_joins(self.parts.len() - 1);
        }
        refused
    }
}

/// About how much less volume one hull of both parts has than their two hulls. It is usually negative.
pub(super) fn estimated_saving(first: &Part, second: &Part, diagonal: f64) -> f64 {
    let corners: Vec<_> = first.corners().chain(second.corners()).collect();
    let frame = Frame::of(&corners, HULL_SKIN * diagonal);
    let points: Vec<_> = corners.into_iter().map(|corner| frame.local(corner)).collect();
    first.volume + second.volume - frame.hull_volume(&points)
}
