//! Collects the pairs that the CPU's threads find, up to a limit.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::threads;
use crate::error::{Error, Result};

pub(crate) const SLOTS_PER_JOB: usize = 2048;

pub(crate) struct PairCollector<T = [u32; 2]> {
    by_job: Vec<Vec<T>>,
}

impl<T> Default for PairCollector<T> {
    fn default() -> Self {
        Self { by_job: Vec::new() }
    }
}

/// One job's finds.
pub(crate) struct PairSink<'a, T = [u32; 2]> {
    pub found: &'a mut Vec<T>,
    total: &'a AtomicUsize,
    limit: usize,
}

impl<T> PairSink<'_, T> {
    /// Counts pairs that were put into `found`. Breaks past the limit.
    #[inline(always)]
    pub(crate) fn count(&self, pairs: usize) -> ControlFlow<()> {
        let over = self.total.fetch_add(pairs, Ordering::Relaxed) + pairs > self.limit;
        if over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl PairSink<'_> {
    /// Adds the pairs that are marked true, with no branch on the mark. Breaks past the limit.
    #[inline(always)]
    pub(crate) fn extend(
        &mut self,
        offers: impl ExactSizeIterator<Item = ([u32; 2], bool)>,
    ) -> ControlFlow<()> {
        let before = self.found.len();
        self.found.resize(before + offers.len(), [0; 2]);
        let out = &mut self.found[before..];
        let mut kept = 0;
        for (pair, keep) in offers {
            out[kept] = pair;
            kept += usize::from(keep);
        }
        self.found.truncate(before + kept);
        self.count(kept)
    }
}

impl<T: Copy + Send + Sync> PairCollector<T> {
    /// Runs `search` on ranges of `0..slots`, and leaves all that it finds in `out`.
    pub(crate) fn run(
        &mut self,
        slots: usize,
        limit: usize,
        out: &mut Vec<T>,
        search: impl Fn(Range<usize>, &mut PairSink<'_, T>) -> ControlFlow<()> + Sync,
    ) -> Result<()> {
        let by_job = threads::at_least(&mut self.by_job, slots.div_ceil(SLOTS_PER_JOB));
        let total = &AtomicUsize::new(0);
        threads::for_each(by_job.iter_mut().enumerate(), |(job, found)| {
            found.clear();
            // A break means that the limit was passed, which `total` shows too.
            let _ = search(
                job * SLOTS_PER_JOB..slots.min((job + 1) * SLOTS_PER_JOB),
                &mut PairSink { found, total, limit },
            );
        });
        if total.load(Ordering::Relaxed) > limit {
            self.by_job = Vec::new();
            return Err(Error::over_pair_limit(limit));
        }
        threads::concatenate(by_job.iter().map(Vec::as_slice), out);
        Ok(())
    }
}
