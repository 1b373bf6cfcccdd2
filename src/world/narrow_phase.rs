//! Runs the narrow phase over a step's candidates.

use std::sync::Arc;

use super::body_set::{Bodies, Snapshot};
use super::sweep_starts::Sweeps;
use super::{Detail, Pair};
use crate::error::{Error, Result};
use crate::math::Vector;
use crate::query::{Contact, Impact, Manifold};
use crate::util::collector::PairCollector;
use crate::util::radix_sort::{Sorter, sort_pairs};
use crate::util::threads;

const PAIRS_PER_JOB: usize = 1024;
const PAIRS_FETCHED: usize = 64;

pub(super) type Filter = Arc<dyn Fn(Pair, [u64; 2]) -> bool + Send + Sync>;

/// All that a step's results depend on, fixed when it began.
pub(super) struct StepInput<V: Vector> {
    pub bodies: Snapshot<V>,
    pub sweeps: Sweeps<V>,
    pub unbounded: Vec<u32>,
    pub margin: f32,
    pub detail: Detail,
    pub filter: Option<Filter>,
}

/// One job's results.
#[derive(Clone, Debug, Default)]
pub(super) struct ContactBatch<V: Vector> {
    /// The job's first candidate, or a pair past all others if it is idle.
    pub first: [u32; 2],
    pub overlaps: Vec<Pair>,
    pub contacts: Vec<(Pair, Contact<V>)>,
    pub manifolds: Vec<Manifold<V>>,
    pub manifold_pairs: Vec<Pair>,
    pub impacts: Vec<(Pair, Impact<V>)>,
}

impl<V: Vector> ContactBatch<V> {
    fn reset(&mut self, first: [u32; 2]) {
        self.first = first;
        self.overlaps.clear();
        self.contacts.clear();
        self.manifolds.clear();
        self.manifold_pairs.clear();
        self.impacts.clear();
    }
}

#[derive(Default)]
pub(super) struct NarrowPhase {
    sorter: Sorter,
    collector: PairCollector,
    merged: Vec<[u32; 2]>,
    sorted: Vec<[u32; 2]>,
}

impl NarrowPhase {
    /// Adds the pairs of unbounded bodies to the broad phase's, sorts them, and returns their number.
    pub(super) fn gather<V: Vector>(
        &mut self,
        input: &StepInput<V>,
        pairs: &[[u32; 2]],
        limit: usize,
    ) -> Result<usize> {
        let bodies = input.bodies.view();
        if !input.unbounded.is_empty() {
            self.collector.run(bodies.slots.len(), limit, &mut self.merged, |range, sink| {
                input.unbounded.iter().try_for_each(|&one| {
                    let pairs = range
                        .clone()
                        .map(|other| other as u32)
                        .map(|other| (other, [one.min(other), one.max(other)]));
                    sink.extend(
                        pairs.map(|(other, pair)| {
                            (pair, input.may_touch_unbounded(one, other, pair))
                        }),
                    )
                })
            })?;
            self.merged.extend_from_slice(pairs);
        }
        let pairs = if input.unbounded.is_empty() { pairs } else { &self.merged };
        if pairs.len() > limit {
            return Err(Error::over_pair_limit(limit));
        }
        sort_pairs(&mut self.sorter, pairs, bodies.slots.len(), true, &mut self.sorted, |pair| {
            pair
        });
        Ok(pairs.len())
    }

    /// Tests the pairs that were gathered last.
    pub(super) fn decide<V: Vector>(
        &self,
        input: &StepInput<V>,
        batches: &mut Vec<ContactBatch<V>>,
    ) {
        let jobs = self.sorted.chunks(PAIRS_PER_JOB);
        // Idle jobs keep their memory, as the number of candidates wavers from step to step.
        batches.iter_mut().skip(jobs.len()).for_each(|idle| idle.reset([u32::MAX; 2]));
        let batches = threads::at_least(batches, jobs.len());
        threads::for_each(batches.iter_mut().zip(jobs), |(batches, pairs)| {
            batches.reset(pairs[0]);
            let bodies = input.bodies.view();
            for pairs in pairs.chunks(PAIRS_FETCHED) {
                bodies.fetch(pairs.as_flattened());
                pairs.iter().for_each(|&pair| input.decide(bodies, pair, batches));
            }
        });
    }
}

impl<V: Vector> StepInput<V> {
    fn may_touch_unbounded(&self, one: u32, other: u32, [a, b]: [u32; 2]) -> bool {
        let bodies = self.bodies.view();
        let [first, second] = [a, b].map(|body| &bodies.slots[body as usize].settings);
        let counted_before = other <= one && self.unbounded.binary_search(&other).is_ok();
        let may_touch = || {
            let posed = bodies.posed(a).zip(bodies.posed(b));
            posed.is_some_and(|(a, b)| first.is_fast || second.is_fast || a.within(&b, self.margin))
        };
        !counted_before && first.may_pair(second) && may_touch()
    }

    #[inline]
    fn decide(&self, bodies: Bodies<'_, V>, [a, b]: [u32; 2], out: &mut ContactBatch<V>) {
        let (Some(first), Some(second)) = (bodies.posed(a), bodies.posed(b)) else { return };
        let pair = Pair::new(bodies.id(a), bodies.id(b));
        let [ours, theirs] = [a, b].map(|body| &bodies.slots[body as usize].settings);
        if self
            .filter
            .as_ref()
            .is_some_and(|filter| !filter(pair, [ours.user_value, theirs.user_value]))
        {
            return;
        }
        if ours.is_fast || theirs.is_fast {
            out.impacts.extend(self.impact(bodies, [a, b]).map(|impact| (pair, impact)));
        }
        let contact = match self.detail {
            Detail::Contacts if !ours.is_sensor && !theirs.is_sensor => {
                first.contact(&second, self.margin)
            }
            Detail::Manifolds if !ours.is_sensor && !theirs.is_sensor => {
                let contact = first.contact_and_manifolds(&second, self.margin, &mut out.manifolds);
                out.manifold_pairs.resize(out.manifolds.len(), pair);
                contact
            }
            _ => return out.overlaps.extend(first.within(&second, self.margin).then_some(pair)),
        };
        if let Some(contact) = contact {
            out.overlaps.push(pair);
            out.contacts.push((pair, contact));
        }
    }

    fn impact(&self, bodies: Bodies<'_, V>, pair: [u32; 2]) -> Option<Impact<V>> {
        let (sweep_starts, ends) = (
            pair.map(|body| self.sweeps.origin_of(body)),
            pair.map(|body| bodies.poses[body as usize]),
        );
        sweep_starts[0].or(sweep_starts[1])?;
        let [first, second] = [0, 1]
            .map(|side| bodies.posed_at(pair[side], sweep_starts[side].unwrap_or(ends[side])));
        // The only error is a bad pose, and these have been checked.
        first?.sweep(ends[0], &second?, ends[1]).ok()?
    }
}
