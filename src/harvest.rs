//! Collects the pairs that the CPU's threads find, up to a limit.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::records::over_pair_limit;
use crate::tree::Joiner;
use crate::{Result, threads};

const SLOTS_PER_JOB: usize = 32 * Joiner::ALIGNMENT;

#[derive(Default)]
pub(crate) struct Harvest {
    by_job: Vec<Vec<[u32; 2]>>,
}

/// One job's pairs.
pub(crate) struct Basket<'a> {
    pairs: &'a mut Vec<[u32; 2]>,
    total: &'a AtomicUsize,
    limit: usize,
}

impl Basket<'_> {
    /// Adds the pairs that are marked true, with no branch on the mark. Breaks past the limit.
    #[inline(always)]
    pub(crate) fn extend(
        &mut self,
        offers: impl ExactSizeIterator<Item = ([u32; 2], bool)>,
    ) -> ControlFlow<()> {
        let before = self.pairs.len();
        self.pairs.resize(before + offers.len(), [0; 2]);
        let (room, mut kept) = (&mut self.pairs[before..], 0);
        for (pair, keep) in offers {
            room[kept] = pair;
            kept += usize::from(keep);
        }
        self.pairs.truncate(before + kept);
        let over = self.total.fetch_add(kept, Ordering::Relaxed) + kept > self.limit;
        if over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Harvest {
    /// Runs `search` on ranges of `0..slots`, and leaves all that it finds in `pairs`.
    pub(crate) fn run(
        &mut self,
        slots: usize,
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        search: impl Fn(Range<usize>, &mut Basket<'_>) -> ControlFlow<()> + Sync,
    ) -> Result<()> {
        let (by_job, total) = (
            threads::at_least(&mut self.by_job, slots.div_ceil(SLOTS_PER_JOB)),
            &AtomicUsize::new(0),
        );
        threads::for_each(by_job.iter_mut().enumerate(), |(job, pairs)| {
            pairs.clear();
            let _ = search(
                job * SLOTS_PER_JOB..slots.min((job + 1) * SLOTS_PER_JOB),
                &mut Basket { pairs, total, limit },
            );
        });
        if total.load(Ordering::Relaxed) > limit {
            self.by_job = Vec::new();
            return Err(over_pair_limit(limit));
        }
        threads::concatenate(by_job.iter().map(Vec::as_slice), pairs);
        Ok(())
    }
}
