//! Brings a step's results up to date by testing only the pairs of the bodies that changed.
//!
//! As in Box2D 3, the pairs persist in a table and events come from its changes. Unlike there, no
//! result outlives a move of either body, so the answers are those of a full pass.

use std::cmp::Ordering;

use super::narrow_phase::StepInput;
use super::page::{Entry, Page};
use super::pair_table::{Place, Scratch};
use super::{Pair, Step};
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
    /// Those pairs and the candidates of the changed bodies.
    with_flipped: Vec<[u32; 2]>,
    jobs: Vec<Job<V>>,
    /// The job and place of each result that has no entry yet.
    unplaced: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Job<V: Vector> {
    page: Page<V>,
    impacts: Vec<(Pair, Impact<V>)>,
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
            let is_changed = |pair: [u32; 2]| pair.into_iter().any(|body| changed.contains(body));
            let mut sorted = sorted;
            if input.filter.is_some() || step.is_filtered {
                sorted.clone_into(&mut self.with_flipped);
                self.ask_filter(input, is_changed, step);
                sorted = &self.with_flipped;
            }
            let table = &step.table;
            // The filter is asked once a step about each pair.
            let keeps = |pair: Pair| match is_changed(pair.indices()) {
                true => input.keeps(pair),
                false => table.find(pair.indices()).is_some_and(|at| table.at(at).is_vetoed()),
            };
            let chunks = sorted.chunks(PAIRS_PER_JOB);
            let jobs = threads::at_least(&mut self.jobs, chunks.len());
            threads::for_each(jobs.iter_mut().zip(chunks), |(job, pairs)| {
                job.page.clear();
                job.impacts.clear();
                input.collide(pairs, &keeps, &mut job.page, &mut job.impacts);
            });
            threads::concatenate(jobs.iter().map(|job| &job.impacts[..]), &mut step.impacts);
            Ok(jobs.len())
        })?;
        stats.timed(Stage::Events, |_| self.apply(jobs, step));
        Ok(())
    }

    /// The pairs whose results the last run replaced or removed.
    pub(super) fn outdated(&self) -> impl Iterator<Item = [u32; 2]> {
        self.outdated.iter().map(|entry| entry.0)
    }

    /// A filter may have state, so it is asked again about the pairs that did not change. Those
    /// with a new answer are tested with the rest.
    fn ask_filter(
        &mut self,
        input: &StepInput<V>,
        is_changed: impl Fn([u32; 2]) -> bool + Sync,
        step: &Step<V>,
    ) {
        let pages = step.table.pages();
        let flipped = threads::at_least(&mut self.flipped, pages.len());
        threads::for_each(pages.iter().zip(&mut *flipped).enumerate(), |(at, (page, flipped))| {
            flipped.clear();
            for (place, entry) in (0..).zip(page.entries_from(0)) {
                let is_kept = entry.is_live() && !is_changed(entry.indices);
                if is_kept && input.keeps(entry.pair()) == entry.is_vetoed() {
                    flipped.push([at as u32, place]);
                }
            }
        });
        for &place in flipped.iter().flatten() {
            let pair = step.table.at(place).indices;
            self.outdated.push((pair, place));
            self.with_flipped.push(pair);
        }
        self.outdated.sort_unstable();
        self.with_flipped.sort_unstable_by_key(|&pair| key(pair));
    }

    /// Merges the results of the first `jobs` with the outdated entries.
    fn apply(&mut self, jobs: usize, step: &mut Step<V>) {
        let Step { table, began, ended, overlaps, .. } = step;
        began.clear();
        ended.clear();
        self.unplaced.clear();
        let mut outdated = &self.outdated[..];
        for (job, Job { page, .. }) in self.jobs[..jobs].iter().enumerate() {
            for (at, new) in page.entries_from(0).enumerate() {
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
        self.unplaced.iter().for_each(|&(job, at)| table.insert(self.jobs[job].page.entry(at)));
        table.pack();
        if !(began.is_empty() && ended.is_empty()) {
            overlaps.take();
        }
    }
}
