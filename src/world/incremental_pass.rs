//! Brings a step's results up to date by testing only the pairs of the bodies that changed.
//!
//! As in Box2D 3, the pairs persist in a table and events come from its changes. Unlike there, no
//! result outlives a move of either body, so the answers are those of a full pass.

use glam::DVec3;

use super::flags::Flag;
use super::narrow_phase::{Findings, StepInput};
use super::page::{Entry, Page};
use super::pair_table::{Address, LocatedPair, PairTable, Scratch};
use super::static_surface::SurfacePass;
use super::{Pair, Step, speculation};
use crate::error::{Error, Result};
use crate::math::Vector;
use crate::query::Impact;
use crate::stats::{Stage, Stats};
use crate::util::bit_set::BitSet;
use crate::util::pair_lists::key;
use crate::util::threads;

const PAIRS_PER_JOB: usize = 256;
/// How many entries ahead the memory of their results is asked for.
const PREFETCH_DISTANCE: usize = 8;

#[derive(Default)]
pub(super) struct IncrementalPass<V: Vector> {
    /// The entries that the step replaces or removes, in order.
    outdated: Vec<LocatedPair>,
    scratch: Scratch,
    /// For each page, the pairs of unchanged bodies for which the filter now gives the other answer.
    flipped: Vec<Vec<Address>>,
    /// Those of them that it now refuses, in order.
    vetoed: Vec<[u32; 2]>,
    /// The unchanged bodies beside which the static surface has changed.
    disturbed: Vec<u32>,
    /// The pairs that the step tests, in order.
    tested: Vec<[u32; 2]>,
    /// There is one page, and one set of findings, for each job.
    pages: Vec<Page<V>>,
    findings: Vec<Findings<V>>,
    surface: SurfacePass<V>,
    impacts: Vec<(Pair, Impact<V>)>,
    /// Where in `pages` the results are that have no entry in the table yet.
    unplaced: Vec<Address>,
}

impl<V: Vector> IncrementalPass<V> {
    /// `sorted` are the candidates of the `changed` bodies. On an error, or a panic of the user's
    /// code, the step's results are as they were.
    pub(super) fn run(
        &mut self,
        input: &StepInput<V>,
        changed: &BitSet,
        sorted: &[[u32; 2]],
        limit: usize,
        step: &mut Step<V>,
        stats: &mut Stats,
    ) -> Result<()> {
        let jobs = stats.timed(Stage::Narrow, |_| {
            step.table.locate_pairs_of(changed, &mut self.scratch, &mut self.outdated);
            if step.table.len() - self.outdated.len() + sorted.len() > limit {
                return Err(Error::over_pair_limit(limit));
            }
            sorted.clone_into(&mut self.tested);
            self.vetoed.clear();
            if input.filter.is_some() || step.is_filtered {
                self.ask_filter(input, changed, &step.table);
            }
            if input.surfaces.is_seamless {
                self.add_disturbed(input, changed, &step.table);
            }
            if self.tested.len() > sorted.len() {
                self.put_in_order();
            }
            Ok(self.collide(input, changed))
        })?;
        stats.timed(Stage::Events, |_| self.apply(jobs, step));
        Ok(())
    }

    /// A filter may have state, so it is asked again about the pairs that did not change. Those
    /// with a new answer are tested with the rest.
    fn ask_filter(&mut self, input: &StepInput<V>, changed: &BitSet, table: &PairTable<V>) {
        let pages = table.pages();
        let flipped = threads::at_least(&mut self.flipped, pages.len());
        threads::for_each(pages.iter().zip(&mut *flipped).enumerate(), |(at, (page, flipped))| {
            flipped.clear();
            for (place, entry) in page.entries_from(0).enumerate() {
                let is_kept = entry.is_live() && !is_changed(changed, entry.indices);
                if is_kept && input.keeps(entry.pair()) == entry.is_vetoed() {
                    flipped.push(Address::new(at, place));
                }
            }
        });
        for &address in flipped.iter().flatten() {
            let entry = table.at(address);
            self.outdated.push(LocatedPair { pair: entry.indices, address });
            self.tested.push(entry.indices);
            if !entry.is_vetoed() {
                self.vetoed.push(entry.indices);
            }
        }
    }

    /// A body's contacts with the static surface are found together. So where one of an unchanged
    /// body's pairs with it is tested or goes, the others that overlap are tested too, or all of
    /// them if the body has an expected motion.
    fn add_disturbed(&mut self, input: &StepInput<V>, changed: &BitSet, table: &PairTable<V>) {
        let bodies = input.bodies.view();
        let is_unchanged_mover =
            |body: &u32| !changed.contains(*body) && !bodies.is(*body, Flag::Static);
        self.disturbed.clear();
        let movers = self.tested.iter().filter_map(|&pair| bodies.mover_of(pair));
        self.disturbed.extend(movers.filter(is_unchanged_mover));
        // The partner may have been removed or set loose since, so only the entry knows what it was.
        for LocatedPair { pair, address } in &self.outdated {
            if table.at(*address).is_with_surface() {
                self.disturbed.extend(pair.iter().copied().filter(is_unchanged_mover));
            }
        }
        self.disturbed.sort_unstable();
        self.disturbed.dedup();

        for &mover in &self.disturbed {
            let is_moving = bodies.expected_motion(mover) != DVec3::ZERO;
            for address in table.addresses_of(mover) {
                let entry = table.at(address);
                let pair = entry.indices;
                let may_be_hit = is_moving && entry.is_live() && !entry.is_vetoed();
                let affects_contacts = entry.overlap().is_some() || may_be_hit;
                if affects_contacts && !is_changed(changed, pair) && bodies.mover_of(pair).is_some()
                {
                    self.outdated.push(LocatedPair { pair, address });
                    self.tested.push(pair);
                }
            }
        }
    }

    /// A pair may have been added twice: for the filter, and for the surface.
    fn put_in_order(&mut self) {
        self.outdated.sort_unstable();
        self.outdated.dedup();
        self.tested.sort_unstable_by_key(|&pair| key(pair));
        self.tested.dedup();
    }

    /// Tests the pairs into pages of its own, and returns how many those are.
    fn collide(&mut self, input: &StepInput<V>, changed: &BitSet) -> usize {
        debug_assert!(self.vetoed.is_sorted());
        // The filter is asked once a step about each pair.
        let keeps = |pair: Pair| {
            if is_changed(changed, pair.indices()) {
                input.keeps(pair)
            } else {
                self.vetoed.binary_search(&pair.indices()).is_err()
            }
        };
        let chunks = self.tested.chunks(PAIRS_PER_JOB);
        let pages = threads::at_least(&mut self.pages, chunks.len());
        let findings = threads::at_least(&mut self.findings, chunks.len());
        threads::for_each(chunks.zip(&mut *pages).zip(&mut *findings), |((pairs, page), found)| {
            input.collide(pairs, &keeps, page, found);
        });
        self.surface.run(input, pages, findings, &mut self.impacts);
        speculation::add_contacts(input, pages, findings);
        pages.len()
    }

    /// Merges the results in the first `jobs` pages with the outdated entries, and lists the events.
    fn apply(&mut self, jobs: usize, step: &mut Step<V>) {
        debug_assert!(self.outdated.is_sorted());
        let Step { table, began, ended, overlaps, impacts, .. } = step;
        std::mem::swap(impacts, &mut self.impacts);
        began.clear();
        ended.clear();
        self.unplaced.clear();
        let mut outdated = self.outdated.iter();
        for (job, page) in self.pages[..jobs].iter().enumerate() {
            for (place, new) in page.entries_from(0).enumerate() {
                if let Some(later) = outdated.as_slice().get(PREFETCH_DISTANCE) {
                    table.hint_results(later.address);
                }
                // An outdated pair that was not tested again is no longer a candidate.
                while let Some(gone) = next_if(&mut outdated, |old| key(old) < key(new.indices)) {
                    ended.extend(table.remove(gone));
                }
                let address = next_if(&mut outdated, |old| old == new.indices);
                let before = address.map(|address| table.at(address)).and_then(Entry::overlap);
                if before != new.overlap() {
                    ended.extend(before);
                    began.extend(new.overlap());
                }
                match address {
                    Some(address) => table.set(address, new),
                    None => self.unplaced.push(Address::new(job, place)),
                }
            }
        }
        for gone in outdated {
            ended.extend(table.remove(gone.address));
        }
        // Insertions move entries, so they wait until no address in the table is needed any more.
        for &Address { page, place } in &self.unplaced {
            table.insert(self.pages[page as usize].entry(place as usize));
        }
        table.pack();
        if !(began.is_empty() && ended.is_empty()) {
            overlaps.take();
        }
    }
}

/// Takes the next entry if its pair passes `test`, and returns its address.
#[inline]
fn next_if(
    entries: &mut std::slice::Iter<'_, LocatedPair>,
    test: impl Fn([u32; 2]) -> bool,
) -> Option<Address> {
    if !test(entries.as_slice().first()?.pair) {
        return None;
    }
    entries.next().map(|entry| entry.address)
}

#[inline]
fn is_changed(changed: &BitSet, pair: [u32; 2]) -> bool {
    pair.into_iter().any(|body| changed.contains(body))
}
