//! Makes a step's results anew from all of its candidates.

use super::narrow_phase::{Findings, StepInput};
use super::page::PAGE;
use super::static_surface::SurfacePass;
use super::{Pair, Step, speculation};
use crate::math::Vector;
use crate::stats::{Stage, Stats};
use crate::util::pair_lists::key;
use crate::util::threads;

/// The events of fewer candidates than this are found sooner than a thread wakes.
const MIN_PARALLEL_EVENTS: usize = 16 * PAGE;

#[derive(Default)]
pub(super) struct FullPass<V: Vector> {
    /// There is one job, and one set of findings, for each page.
    jobs: Vec<Job>,
    findings: Vec<Findings<V>>,
    surface: SurfacePass<V>,
    /// During a run, the overlaps that events are taken against. The new ones then take their memory.
    earlier: Vec<Pair>,
    /// Whether the user's code panicked in the last run, and left the results half made.
    is_torn: bool,
}

#[derive(Default)]
struct Job {
    overlaps: Vec<Pair>,
    began: Vec<Pair>,
    ended: Vec<Pair>,
}

impl<V: Vector> FullPass<V> {
    pub(super) fn is_torn(&self) -> bool {
        self.is_torn
    }

    /// Takes over what a torn run of `source` has left for the next one.
    pub(super) fn restore(&mut self, source: &Self) {
        self.is_torn = source.is_torn;
        self.earlier.clone_from(&source.earlier);
    }

    pub(super) fn run(
        &mut self,
        input: &StepInput<V>,
        sorted: &[[u32; 2]],
        step: &mut Step<V>,
        stats: &mut Stats,
    ) {
        // A torn run has taken the last finished step's overlaps already.
        if !self.is_torn {
            // This lists the overlaps, if an incremental step has left that for later.
            step.overlaps();
            self.earlier = step.overlaps.take().unwrap_or_default();
        }
        self.is_torn = true;
        stats.timed(Stage::Narrow, |_| self.collide(input, sorted, step));
        stats.timed(Stage::Events, |_| self.find_events(sorted, step));
        self.is_torn = false;
    }

    /// Fills the step's table and its impacts, and lists each page's overlaps in its job.
    fn collide(&mut self, input: &StepInput<V>, sorted: &[[u32; 2]], step: &mut Step<V>) {
        let pages = step.table.reset(sorted);
        let jobs = threads::at_least(&mut self.jobs, pages.len());
        let findings = threads::at_least(&mut self.findings, pages.len());
        let shares = pages.iter_mut().zip(&mut *findings).zip(&mut *jobs).enumerate();
        threads::for_each(shares, |(number, ((page, found), job))| {
            let pairs = &sorted[number * PAGE..sorted.len().min((number + 1) * PAGE)];
            input.collide(pairs, &|pair| input.keeps(pair), page, found);
            // The overlaps are best listed now, while the page is in the cache.
            if !found.has_postponed {
                page.list_overlaps(&mut job.overlaps, 0);
            }
        });
        self.surface.run(input, pages, findings, &mut step.impacts);
        speculation::add_contacts(input, pages, findings);
        for ((page, found), job) in pages.iter().zip(&*findings).zip(jobs) {
            if found.has_postponed {
                page.list_overlaps(&mut job.overlaps, 0);
            }
        }
        if cfg!(debug_assertions) {
            step.table.check(0..step.table.pages().len());
        }
    }

    /// Compares each page's overlaps with the earlier ones in its range of keys, and joins the lists.
    fn find_events(&mut self, sorted: &[[u32; 2]], step: &mut Step<V>) {
        let jobs = &mut self.jobs[..step.table.pages().len()];
        let mut earlier = &self.earlier[..];
        let shares = jobs.iter_mut().enumerate().map(|(number, job)| {
            let end = sorted.get((number + 1) * PAGE).map_or(u64::MAX, |&next| key(next));
            let count = earlier.partition_point(|pair| key(pair.indices()) < end);
            (job, earlier.split_off(..count).unwrap_or_default())
        });
        threads::alone_if(sorted.len() < MIN_PARALLEL_EVENTS, || {
            threads::for_each(shares, |(job, before)| job.compare(before));
        });
        let mut overlaps = std::mem::take(&mut self.earlier);
        threads::concatenate(jobs.iter().map(|job| &job.overlaps[..]), &mut overlaps);
        threads::concatenate(jobs.iter().map(|job| &job.began[..]), &mut step.began);
        threads::concatenate(jobs.iter().map(|job| &job.ended[..]), &mut step.ended);
        step.overlaps = overlaps.into();
    }
}

impl Job {
    /// Finds the events by a merge with the overlaps `before`.
    fn compare(&mut self, mut before: &[Pair]) {
        self.began.clear();
        self.ended.clear();
        let mut now = &self.overlaps[..];
        loop {
            let kept = now.iter().zip(before).take_while(|(a, b)| a.bits() == b.bits()).count();
            (now, before) = (&now[kept..], &before[kept..]);
            let (Some(new), Some(old)) = (now.first(), before.first()) else { break };
            if key(old.indices()) <= key(new.indices()) {
                self.ended.extend(before.split_off_first());
            } else {
                self.began.extend(now.split_off_first());
            }
        }
        self.began.extend_from_slice(now);
        self.ended.extend_from_slice(before);
    }
}
