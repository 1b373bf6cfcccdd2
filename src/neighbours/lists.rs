//! One list of indices for each agent or body.

use crate::error::Result;
use crate::util::radix_sort::{Sorter, sort_pairs};
use crate::util::threads;

const LISTS_PER_JOB: usize = 4096;

/// The targets that each agent sees, as indices into the slice that was built.
#[derive(Clone, Default)]
pub struct Lists {
    /// Where each list starts and ends in `entries`, which need not be in order or without gaps.
    spans: Vec<[u32; 2]>,
    entries: Vec<u32>,
    total: usize,
}

impl PartialEq for Lists {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Lists {}

impl std::fmt::Debug for Lists {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// One agent's list. Like a slice, it panics if there is no such agent.
impl std::ops::Index<usize> for Lists {
    type Output = [u32];

    #[inline]
    fn index(&self, agent: usize) -> &[u32] {
        let [start, end] = self.spans[agent];
        &self.entries[start as usize..end as usize]
    }
}

impl Lists {
    /// One agent's list, if there is such an agent.
    #[inline]
    pub fn get(&self, agent: usize) -> Option<&[u32]> {
        (agent < self.len()).then(|| &self[agent])
    }

    /// Every agent's list, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        (0..self.len()).map(|agent| &self[agent])
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there is no list at all.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The number of entries in all the lists.
    pub fn total(&self) -> usize {
        self.total
    }

    /// Makes `count` lists of the second members of `pairs`, sorted or else in the order given.
    pub(crate) fn fill(
        &mut self,
        sorter: &mut Sorter,
        pairs: &[[u32; 2]],
        count: usize,
        sorted: bool,
    ) {
        sort_pairs(sorter, pairs, count, sorted, &mut self.entries, |[_, entry]| entry);
        self.spans.clear();
        self.spans.resize(count, [0; 2]);
        // Each span first counts its list's entries, and a running sum then puts it in place.
        for &[list, _] in pairs {
            self.spans[list as usize][1] += 1;
        }
        let mut start = 0;
        for span in &mut self.spans {
            let [_, len] = *span;
            *span = [start, start + len];
            start += len;
        }
        self.total = pairs.len();
    }

    /// Takes in one part of a device's results, in which `offsets` mark each agent's list in
    /// `entries`, and sorts each list if asked. In any part but the first, an empty list leaves the
    /// agent's as it is.
    pub(super) fn append(&mut self, is_first: bool, offsets: &[u32], entries: &[u32], sorts: bool) {
        if is_first {
            self.spans.clear();
            self.spans.resize(offsets.len() - 1, [0; 2]);
        }
        let base = if is_first { 0 } else { self.total };
        self.total = base + entries.len();
        self.entries.resize(self.total, 0);
        let mut unclaimed = &mut self.entries[base..];
        let jobs = self.spans.chunks_mut(LISTS_PER_JOB).enumerate().map(|(job, spans)| {
            let offsets = &offsets[job * LISTS_PER_JOB..][..=spans.len()];
            let share = &entries[offsets[0] as usize..offsets[spans.len()] as usize];
            (spans, offsets, share, unclaimed.split_off_mut(..share.len()).unwrap_or_default())
        });
        threads::for_each(jobs, |(spans, offsets, share, mut place)| {
            place.copy_from_slice(share);
            for (span, ends) in spans.iter_mut().zip(offsets.windows(2)) {
                let list = place.split_off_mut(..(ends[1] - ends[0]) as usize).unwrap_or_default();
                if !list.is_empty() {
                    *span = [ends[0], ends[1]].map(|end| base as u32 + end);
                }
                if sorts {
                    list.sort_unstable();
                }
            }
        });
    }

    /// Lets `write` fill the entries with every agent's list, each preceded by its length. `agents`
    /// gives the order in which it writes them.
    pub(super) fn write(
        &mut self,
        agents: &[u32],
        write: impl FnOnce(&mut Vec<u32>) -> Result<()>,
    ) -> Result<()> {
        self.spans.clear();
        write(&mut self.entries)?;
        self.spans.resize(agents.len(), [0; 2]);
        let mut end = 0;
        for &agent in agents {
            let start = end + 1;
            end = start + self.entries[end as usize];
            self.spans[agent as usize] = [start, end];
        }
        self.total = self.entries.len() - agents.len();
        Ok(())
    }
}
