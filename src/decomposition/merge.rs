//! Joining the parts that add the least volume, for as long as the error allows or the count demands.

use std::collections::BinaryHeap;

use super::estimate::Frame;
use super::part::Part;
use super::{Job, Ranked};
use crate::math::tolerance::HULL_SKIN;

/// While there are too many parts, the error that a join may have grows by this factor.
const ERROR_GROWTH: f64 = 1.2;

/// It also grows once this many joins for each part have been refused. In a tangle, all pairs would be tried.
const MAX_REFUSALS: usize = 6;

struct Join {
    pair: [usize; 2],
    /// It is made when the estimate of its volume comes first.
    joined: Option<Part>,
}

struct Merger<'a> {
    job: &'a Job,
    /// A part that has been joined leaves its place empty.
    parts: Vec<Option<Part>>,
    count: usize,
    /// Each is ranked by the volume that it saves.
    joins: BinaryHeap<Ranked<Join>>,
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
        (0..merger.count).for_each(|part| merger.offer_joins(part));
        let mut limit = self.tolerated;
        loop {
            let refused = merger.join_within(limit);
            if merger.count <= self.max_parts {
                return merger.parts.into_iter().flatten().collect();
            }
            if refused.is_empty() {
                merger.reach *= 4.0;
                (0..merger.parts.len()).for_each(|part| merger.offer_joins(part));
            }
            merger.joins.extend(refused);
            limit *= ERROR_GROWTH;
        }
    }
}

impl Merger<'_> {
    /// Those of a part with the earlier ones.
    fn offer_joins(&mut self, index: usize) {
        let Some(part) = &self.parts[index] else { return };
        for (earlier, other) in self.parts[..index].iter().enumerate() {
            if let Some(other) =
                other.as_ref().filter(|it| it.bounds.grown(self.reach).meets(part.bounds))
            {
                self.offered += 1;
                let rank = estimated_saving(part, other, self.job.solid.diagonal);
                let item = Join { pair: [earlier, index], joined: None };
                self.joins.push(Ranked { rank, order: self.offered, item });
            }
        }
    }

    /// Gives back the joins that stray farther than `limit`.
    fn join_within(&mut self, limit: f64) -> Vec<Ranked<Join>> {
        let Job { solid, max_error, max_parts, tolerated, .. } = self.job;
        let mut refused = Vec::new();
        while let Some(mut join) = self.joins.pop() {
            let [Some(first), Some(second)] = join.item.pair.map(|it| self.parts[it].as_ref())
            else {
                continue;
            };
            let is_demanded = self.count > *max_parts;
            if !is_demanded && (limit > *tolerated || (*max_error == 0.0 && join.rank < 0.0)) {
                break;
            }
            let Some(joined) = join.item.joined.take() else {
                let joined = first.joined(second, solid);
                join.rank = first.volume + second.volume - joined.volume;
                join.item.joined = Some(joined);
                self.joins.push(join);
                continue;
            };
            // Once the promised error is out of reach, samples will do.
            let fits = match limit > *tolerated {
                true => joined.excess(solid).farthest <= limit,
                false => self.job.fits(&joined, limit),
            };
            if !fits {
                join.item.joined = Some(joined);
                refused.push(join);
                if refused.len() > MAX_REFUSALS * self.count.max(*max_parts) {
                    break;
                }
                continue;
            }
            join.item.pair.into_iter().for_each(|index| self.parts[index] = None);
            self.parts.push(Some(joined));
            self.count -= 1;
            self.offer_joins(self.parts.len() - 1);
        }
        refused
    }
}

pub(super) fn estimated_saving(first: &Part, second: &Part, diagonal: f64) -> f64 {
    let corners: Vec<_> = first.corners().chain(second.corners()).collect();
    let frame = Frame::of(&corners, HULL_SKIN * diagonal);
    let points: Vec<_> = corners.into_iter().map(|corner| frame.local(corner)).collect();
    first.volume + second.volume - frame.hull_volume(&points)
}
