//! What one step found.

use std::sync::OnceLock;

use glam::{Vec2, Vec3};

use super::narrow_phase::ContactBatch;
use super::{BodyId, Pair};
use crate::math::Vector;
use crate::neighbours::Lists;
use crate::query::{Contact, Impact, Manifold};
use crate::stats::Stats;
use crate::util::radix_sort::Sorter;

/// How much a world works out for each overlap. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Detail {
    /// Only which bodies overlap.
    #[default]
    Overlaps,
    /// The deepest [`Contact`].
    Contacts,
    /// A [`Manifold`] for each pair of parts that touch.
    Manifolds,
}

/// The results of one step. Every list is in order of its pairs.
#[derive(Clone, Debug, Default)]
pub struct Step<V: Vector> {
    pub(super) number: u64,
    pub(super) candidates: usize,
    pub(super) overlaps: Vec<Pair>,
    pub(super) began: Vec<Pair>,
    pub(super) ended: Vec<Pair>,
    /// Contacts stay where each job left them, as they are too large to be worth moving.
    pub(super) batches: Vec<ContactBatch<V>>,
    /// For each body, the places in `overlaps` at which it is the second.
    pub(super) as_second: OnceLock<Lists>,
    pub(super) stats: Stats,
}

/// A [`Step`] in 2D.
pub type Step2 = Step<Vec2>;
/// A [`Step`] in 3D.
pub type Step3 = Step<Vec3>;

impl<V: Vector> Step<V> {
    /// Which step this is: they count from 1 in the order in which they were begun.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The pairs whose signed distance is at most the world's margin, sensors included.
    pub fn overlaps(&self) -> &[Pair] {
        &self.overlaps
    }

    /// The overlaps that one body is in. The first call after a step indexes them all.
    pub fn overlaps_of(&self, body: BodyId) -> impl Iterator<Item = Pair> {
        let as_second = self.as_second.get_or_init(|| {
            let places: Vec<_> =
                (0..).zip(&self.overlaps).map(|(place, pair)| [pair.b().index, place]).collect();
            let bodies = places.iter().map(|place| place[0] as usize + 1).max().unwrap_or_default();
            let mut lists = Lists::default();
            crate::util::threads::alone(|| {
                lists.fill(&mut Sorter::default(), &places, bodies, false)
            });
            lists
        });
        let as_second = as_second
            .get(body.index())
            .into_iter()
            .flatten()
            .map(|&place| self.overlaps[place as usize]);
        let from_first = &self.overlaps[self.overlaps.partition_point(|pair| pair.a() < body)..];
        as_second
            .filter(move |pair| pair.b() == body)
            .chain(from_first.iter().copied().take_while(move |pair| pair.a() == body))
    }

    /// The overlaps that the step finished before this one did not have.
    pub fn began(&self) -> &[Pair] {
        &self.began
    }

    /// The overlaps of the step finished before this one that are gone, also by a removal.
    pub fn ended(&self) -> &[Pair] {
        &self.ended
    }

    /// The deepest contact of each overlap with no sensor in it, from [`Detail::Contacts`] up.
    /// At the default detail there are none.
    pub fn contacts(&self) -> impl Iterator<Item = (Pair, &Contact<V>)> + Clone {
        self.batches
            .iter()
            .flat_map(|batches| batches.contacts.iter().map(|(pair, contact)| (*pair, contact)))
    }

    /// One pair's entry in [`Self::contacts`].
    pub fn contact_between(&self, pair: Pair) -> Option<&Contact<V>> {
        let contacts = &self.batch_of(pair)?.contacts;
        contacts.binary_search_by_key(&pair, |entry| entry.0).ok().map(|place| &contacts[place].1)
    }

    /// One body's entries in [`Self::contacts`], found through [`Self::overlaps_of`].
    pub fn contacts_of(&self, body: BodyId) -> impl Iterator<Item = (Pair, &Contact<V>)> {
        self.overlaps_of(body).filter_map(|pair| Some((pair, self.contact_between(pair)?)))
    }

    /// The manifolds of each overlap with no sensor in it, with [`Detail::Manifolds`]. Two convex
    /// bodies have one.
    pub fn manifolds(&self) -> impl Iterator<Item = (Pair, &Manifold<V>)> + Clone {
        self.batches
            .iter()
            .flat_map(|batches| batches.manifold_pairs.iter().copied().zip(&batches.manifolds))
    }

    /// One pair's entries in [`Self::manifolds`].
    pub fn manifolds_between(&self, pair: Pair) -> &[Manifold<V>] {
        self.batch_of(pair).map_or(&[], |ContactBatch { manifolds, manifold_pairs, .. }| {
            &manifolds[manifold_pairs.partition_point(|&other| other < pair)
                ..manifold_pairs.partition_point(|&other| other <= pair)]
        })
    }

    /// One body's entries in [`Self::manifolds`], found through [`Self::overlaps_of`].
    pub fn manifolds_of(&self, body: BodyId) -> impl Iterator<Item = (Pair, &Manifold<V>)> {
        self.overlaps_of(body).flat_map(|pair| {
            self.manifolds_between(pair).iter().map(move |manifold| (pair, manifold))
        })
    }

    /// The first touch of each pair in which a fast body moved, sensors included. A partner that is
    /// not fast counts as standing at its new pose.
    pub fn impacts(&self) -> impl Iterator<Item = (Pair, &Impact<V>)> + Clone {
        self.batches
            .iter()
            .flat_map(|batches| batches.impacts.iter().map(|(pair, impact)| (*pair, impact)))
    }

    /// How many pairs the broad phase passed on. Unlike the results, it may differ a little between
    /// back ends.
    pub fn candidate_count(&self) -> usize {
        self.candidates
    }

    /// What the step cost.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    fn batch_of(&self, pair: Pair) -> Option<&ContactBatch<V>> {
        let later = self
            .batches
            .partition_point(|batches| batches.first <= [pair.a().index, pair.b().index]);
        self.batches[..later].last()
    }

    /// Fills `began` and `ended` by merging two sorted lists.
    pub(super) fn compare_with(&mut self, mut before: &[Pair]) {
        self.began.clear();
        self.ended.clear();
        for &pair in &self.overlaps {
            while let Some(&gone) = before.first().filter(|&&earlier| earlier < pair) {
                self.ended.push(gone);
                before = &before[1..];
            }
            match before.split_first() {
                Some((&earlier, rest)) if earlier == pair => before = rest,
                _ => self.began.push(pair),
            }
        }
        self.ended.extend_from_slice(before);
    }
}
