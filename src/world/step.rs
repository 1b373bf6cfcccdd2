//! What one step found.

use std::sync::OnceLock;

use glam::{Vec2, Vec3};

use super::page::Entry;
use super::pair_table::PairTable;
use super::{BodyId, Pair};
use crate::math::{Vector, compiled_once};
use crate::query::{Contact, Impact, Manifold};
use crate::stats::Stats;

/// How much a world works out for each overlap. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Detail {
    /// Only which bodies overlap.
    Overlaps,
    /// The deepest [`Contact`].
    Contacts,
    /// A [`Manifold`] for each normal along which they touch.
    #[default]
    Manifolds,
}

/// The results of one step. Every list is in order of its pairs.
#[derive(Clone, Debug, Default)]
pub struct Step<V: Vector> {
    pub(super) number: u64,
    pub(super) table: PairTable<V>,
    /// Whether the user's filter was applied to `table`.
    pub(super) is_filtered: bool,
    /// After an incremental step, the overlaps are listed when first asked for.
    pub(super) overlaps: OnceLock<Vec<Pair>>,
    pub(super) began: Vec<Pair>,
    pub(super) ended: Vec<Pair>,
    pub(super) impacts: Vec<(Pair, Impact<V>)>,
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

    /// The pairs whose signed distance is at most the world's margin plus their own. A pair with a
    /// sensor must touch, or one of its bodies must have been swept into the other in this step.
    ///
    /// After a step in which few bodies changed, the first call may have to list them all.
    #[doc(alias = "intersection_pairs")]
    pub fn overlaps(&self) -> &[Pair] {
        compiled_once!(V, fn(&Step<V>) -> &[Pair], |step| {
            step.overlaps.get_or_init(|| {
                let mut overlaps = Vec::with_capacity(step.table.len());
                for page in step.table.pages() {
                    let listed = overlaps.len();
                    page.list_overlaps(&mut overlaps, listed);
                }
                overlaps
            })
        })(self)
    }

    /// The overlaps that one body is in. The first call after a step in which many bodies
    /// changed indexes them all.
    pub fn overlaps_of(&self, body: BodyId) -> impl Iterator<Item = Pair> {
        self.entries_of(body).filter_map(Entry::overlap)
    }

    /// The overlaps that the step finished before this one did not have.
    #[doc(alias = "started", alias = "begin_events")]
    pub fn began(&self) -> &[Pair] {
        &self.began
    }

    /// The overlaps of the step finished before this one that are gone, also by a removal.
    #[doc(alias = "stopped", alias = "end_events")]
    pub fn ended(&self) -> &[Pair] {
        &self.ended
    }

    /// The deepest contact of each overlap with no sensor in it. There is none with a static body
    /// that is touched only where others bury it, and none at all with [`Detail::Overlaps`].
    ///
    /// A body with an [expected motion](crate::World::set_expected_motion) also has contacts with what
    /// it does not overlap yet.
    pub fn contacts(&self) -> impl Iterator<Item = (Pair, &Contact<V>)> + Clone {
        self.table.entries().filter_map(|entry| Some((entry.pair(), entry.contact()?)))
    }

    /// One pair's entry in [`Self::contacts`].
    #[doc(alias = "contact_pair")]
    pub fn contact_between(&self, pair: Pair) -> Option<&Contact<V>> {
        self.entry(pair)?.contact()
    }

    /// One body's entries in [`Self::contacts`], at the cost of [`Self::overlaps_of`].
    #[doc(alias = "contact_pairs_with")]
    pub fn contacts_of(&self, body: BodyId) -> impl Iterator<Item = (Pair, &Contact<V>)> {
        self.entries_of(body).filter_map(|entry| Some((entry.pair(), entry.contact()?)))
    }

    /// The manifolds of each pair in [`Self::contacts`], one for each normal, unless the world was
    /// asked for less [`Detail`].
    pub fn manifolds(&self) -> impl Iterator<Item = (Pair, &Manifold<V>)> + Clone {
        self.table.entries().flat_map(named_manifolds)
    }

    /// One pair's entries in [`Self::manifolds`].
    pub fn manifolds_between(&self, pair: Pair) -> &[Manifold<V>] {
        self.entry(pair).map_or(&[], Entry::manifolds)
    }

    /// One body's entries in [`Self::manifolds`], at the cost of [`Self::overlaps_of`].
    pub fn manifolds_of(&self, body: BodyId) -> impl Iterator<Item = (Pair, &Manifold<V>)> {
        self.entries_of(body).flat_map(named_manifolds)
    }

    /// The first touch of each pair in which a fast body moved, but for those that it only slides
    /// along or leaves. Entering a sensor is one too. A partner that is not fast counts as standing at
    /// its new pose.
    #[doc(alias = "time_of_impact", alias = "toi")]
    pub fn impacts(&self) -> impl Iterator<Item = (Pair, &Impact<V>)> + Clone {
        self.impacts.iter().map(|(pair, impact)| (*pair, impact))
    }

    /// How many pairs have bounds that meet, tested in this step or kept from an earlier one. Unlike
    /// the results, it may differ a little between back ends.
    pub fn candidate_count(&self) -> usize {
        self.table.len()
    }

    /// What the step cost.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// As `clone_from`, in the memory that it has.
    pub(super) fn copy_from(&mut self, source: &Self) {
        let Self { number, table, is_filtered, overlaps, began, ended, impacts, stats } = source;
        self.number = *number;
        self.is_filtered = *is_filtered;
        self.stats = *stats;
        self.table.copy_from(table);
        self.overlaps.clone_from(overlaps);
        self.began.clone_from(began);
        self.ended.clone_from(ended);
        self.impacts.clone_from(impacts);
    }

    fn entry(&self, pair: Pair) -> Option<Entry<'_, V>> {
        let entry = self.table.at(self.table.find(pair.indices())?);
        (entry.pair() == pair).then_some(entry)
    }

    fn entries_of(&self, body: BodyId) -> impl Iterator<Item = Entry<'_, V>> {
        let entries = self.table.addresses_of(body.index).map(|address| self.table.at(address));
        entries.filter(move |entry| entry.pair().other(body).is_some())
    }
}

fn named_manifolds<V: Vector>(
    entry: Entry<'_, V>,
) -> impl Iterator<Item = (Pair, &Manifold<V>)> + Clone {
    entry.manifolds().iter().map(move |manifold| (entry.pair(), manifold))
}
