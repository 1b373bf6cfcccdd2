//! Brings a step's results up to date by testing only the pairs of the bodies that changed.
//!
//! As in Box2D 3, the pairs persist in a table and events come from its changes. Unlike there, no
//! result outlives a move of either body, so the answers are those of a full pass.

use std::cmp::Ordering;

use glam::DVec3;

use super::narrow_phase::{Findings, StepInput};
use super::page::{Entry, Page};
use super::pair_table::{PairTable, Place, Scratch};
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
const AHEAD: usize = 8;

#[derive(Default)]
pub(super) struct IncrementalPass<V: Vector> {
    /// The entries that the step replaces or removes, in order.
    outdated: Vec<([u32; 2], Place)>,
    scratch: Scratch,
    /// For each page, the pairs of unchanged bodies on which the filter has changed its mind.
    flipped: Vec<Vec<Place>>,
    /// Those of them that it now refuses, in order.
    vetoed: Vec<[u32; 2]>,
    /// The unchanged bodies beside which the static surface has changed.
    disturbed: Vec<u32>,
    /// The pairs that the step tests, in order.
    tested: Vec<[u32; 2]>,
    /// One of each for every job.
    pages: Vec<Page<V>>,
    findings: Vec<Findings<V>>,
    surface: SurfacePass<V>,
    impacts: Vec<(Pair, Impact<V>)>,
    /// The job and place of each result that has no entry yet.
    unplaced: Vec<(usize, usize)>,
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
            step.table.list_places(changed, &mut self.scratch, &mut self.outdated);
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
            for (place, entry) in (0..).zip(page.entries_from(0)) {
                let is_kept = entry.is_live() && !is_changed(changed, entry.indices);
                if is_kept && input.keeps(entry.pair()) == entry.is_vetoed() {
                    flipped.push([at as u32, place]);
                }
            }
        });
        for &place in flipped.iter().flatten() {
            let entry = table.at(place);
            self.outdated.push((entry.indices, place));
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
            |body: &u32| !changed.contains(*body) && !bodies.slots[*body as usize].is_static;
        self.disturbed.clear();
        let movers = self.tested.iter().filter_map(|&pair| bodies.mover_of(pair));
        self.disturbed.extend(movers.filter(is_unchanged_mover));
        // The partner may have been removed or set loose since, so only the entry knows what it was.
        for (pair, place) in &self.outdated {
            if table.at(*place).is_with_surface() {
                self.disturbed.extend(pair.iter().copied().filter(is_unchanged_mover));
            }
        }
        self.disturbed.sort_unstable();
        self.disturbed.dedup();

        for &mover in &self.disturbed {
            let is_moving = bodies.expected_motion(mover) != DVec3::ZERO;
            for place in table.places_of(mover) {
                let entry = table.at(place);
                let pair = entry.indices;
                let is_on_way = is_moving && entry.is_live() && !entry.is_vetoed();
                let has_say = entry.overlap().is_some() || is_on_way;
                if has_say && !is_changed(changed, pair) && bodies.mover_of(pair).is_some() {
                    self.outdated.push((pair, place));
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
        let keeps = |pair: Pair| match is_changed(changed, pair.indices()) {
            true => input.keeps(pair),
            false => self.vetoed.binary_search(&pair.indices()).is_err(),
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

    /// Merges the results of the first `jobs` with the outdated entries.
    fn apply(&mut self, jobs: usize, step: &mut Step<V>) {
        let Step { table, began, ended, overlaps, impacts, .. } = step;
        std::mem::swap(impacts, &mut self.impacts);
        began.clear();
        ended.clear();
        self.unplaced.clear();
        let mut outdated = &self.outdated[..];
        for (job, page) in self.pages[..jobs].iter().enumerate() {
            for (at, new) in page.entries_from(0).enumerate() {
                debug_assert!(!new.is_postponed());
                outdated.get(AHEAD).inspect(|later| table.hint_results(later.1));
                let mut place = None;
                while let &[(pair, old), ref rest @ ..] = outdated
                    && place.is_none()
                {
                    match key(pair).cmp(&key(new.indices)) {
                        Ordering::Less => ended.extend(table.remove(old)),
                        Ordering::Equal => place = Some(old),
                        Ordering::Greater => break,
                    }
                    outdated = rest;
                }
                let before = place.map(|place| table.at(place)).and_then(Entry::overlap);
                if before != new.overlap() {
                    ended.extend(before);
                    began.extend(new.overlap());
                }
                match place {
                    Some(place) => table.set(place, new),
                    None => self.unplaced.push((job, at)),
                }
            }
        }
        outdated.iter().for_each(|gone| ended.extend(table.remove(gone.1)));
        self.unplaced.iter().for_each(|&(job, at)| table.insert(self.pages[job].entry(at)));
        table.pack();
        if !(began.is_empty() && ended.is_empty()) {
            overlaps.take();
        }
    }
}

fn is_changed(changed: &BitSet, pair: [u32; 2]) -> bool {
    pair.into_iter().any(|body| changed.contains(body))
}
