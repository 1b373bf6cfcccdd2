//! Runs the narrow phase over a step's candidates.

use std::sync::Arc;

use super::origins::Sweeps;
use super::store::{Snapshot, View};
use super::{Detail, Pair};
use crate::harvest::Harvest;
use crate::sort::{Sorter, sort_pairs};
use crate::{Contact, Impact, Manifold, Result, Vector, threads};

const PAIRS_PER_JOB: usize = 1024;
const PAIRS_FETCHED: usize = 64;

pub(super) type Filter = Arc<dyn Fn(Pair, [u64; 2]) -> bool + Send + Sync>;

/// All that a step's results depend on, fixed when it began.
pub(super) struct Case<V: Vector> {
    pub bodies: Snapshot<V>,
    pub sweeps: Sweeps<V>,
    pub unbounded: Vec<u32>,
    pub margin: f32,
    pub detail: Detail,
    pub filter: Option<Filter>,
}

/// One job's results.
#[derive(Clone, Debug, Default)]
pub(super) struct Verdicts<V: Vector> {
    /// The job's first candidate, or a pair past all others if it is idle.
    pub first: [u32; 2],
    pub overlaps: Vec<Pair>,
    pub contacts: Vec<(Pair, Contact<V>)>,
    pub manifolds: Vec<Manifold<V>>,
    pub manifold_pairs: Vec<Pair>,
    pub impacts: Vec<(Pair, Impact<V>)>,
}

impl<V: Vector> Verdicts<V> {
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
pub(super) struct Judge {
    sorter: Sorter,
    harvest: Harvest,
    merged: Vec<[u32; 2]>,
    sorted: Vec<[u32; 2]>,
}

impl Judge {
    /// Adds the pairs of unbounded bodies to the broad phase's, sorts them, and returns their number.
    pub(super) fn gather<V: Vector>(
        &mut self,
        case: &Case<V>,
        pairs: &[[u32; 2]],
        limit: usize,
    ) -> Result<usize> {
        let bodies = case.bodies.view();
        if !case.unbounded.is_empty() {
            self.harvest.run(bodies.slots.len(), limit, &mut self.merged, |range, basket| {
                case.unbounded.iter().try_for_each(|&one| {
                    let pairs = range
                        .clone()
                        .map(|other| other as u32)
                        .map(|other| (other, [one.min(other), one.max(other)]));
                    basket.extend(
                        pairs.map(|(other, pair)| {
                            (pair, case.may_touch_unbounded(one, other, pair))
                        }),
                    )
                })
            })?;
            self.merged.extend_from_slice(pairs);
        }
        let pairs = if case.unbounded.is_empty() { pairs } else { &self.merged };
        if pairs.len() > limit {
            return Err(crate::records::over_pair_limit(limit));
        }
        sort_pairs(&mut self.sorter, pairs, bodies.slots.len(), true, &mut self.sorted, |pair| {
            pair
        });
        Ok(pairs.len())
    }

    /// Tests the pairs that were gathered last.
    pub(super) fn decide<V: Vector>(&self, case: &Case<V>, verdicts: &mut Vec<Verdicts<V>>) {
        let jobs = self.sorted.chunks(PAIRS_PER_JOB);
        // Idle jobs keep their memory, as the number of candidates wavers from step to step.
        verdicts.iter_mut().skip(jobs.len()).for_each(|idle| idle.reset([u32::MAX; 2]));
        let verdicts = threads::at_least(verdicts, jobs.len());
        threads::for_each(verdicts.iter_mut().zip(jobs), |(verdicts, pairs)| {
            verdicts.reset(pairs[0]);
            let bodies = case.bodies.view();
            for pairs in pairs.chunks(PAIRS_FETCHED) {
                bodies.fetch(pairs.as_flattened());
                pairs.iter().for_each(|&pair| case.decide(bodies, pair, verdicts));
            }
        });
    }
}

impl<V: Vector> Case<V> {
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
    fn decide(&self, bodies: View<'_, V>, [a, b]: [u32; 2], out: &mut Verdicts<V>) {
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

    fn impact(&self, bodies: View<'_, V>, pair: [u32; 2]) -> Option<Impact<V>> {
        let (origins, ends) = (
            pair.map(|body| self.sweeps.origin_of(body)),
            pair.map(|body| bodies.poses[body as usize]),
        );
        origins[0].or(origins[1])?;
        let [first, second] =
            [0, 1].map(|side| bodies.posed_at(pair[side], origins[side].unwrap_or(ends[side])));
        // The only error is a bad pose, and these have been checked.
        first?.sweep(ends[0], &second?, ends[1]).ok()?
    }
}
