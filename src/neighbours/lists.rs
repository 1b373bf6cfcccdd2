//! One list of indices for each agent or body.

use crate::sort::{Sorter, sort_pairs};

/// The targets that each agent sees, as indices into the slice that was built.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lists {
    /// Where each list ends in `entries`.
    ends: Vec<u32>,
    entries: Vec<u32>,
}

impl Lists {
    /// One agent's list. It is empty if there is no such agent.
    #[inline]
    pub fn get(&self, agent: usize) -> &[u32] {
        let Some(&end) = self.ends.get(agent) else { return &[] };
        let start = agent.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start as usize..end as usize]
    }

    /// Every agent's list, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        (0..self.len()).map(|agent| self.get(agent))
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no list at all.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of entries in all the lists.
    pub fn total(&self) -> usize {
        self.entries.len()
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
        self.ends.clear();
        self.ends.resize(count, 0);
        pairs.iter().for_each(|&[list, _]| self.ends[list as usize] += 1);
        let mut end = 0;
        self.ends.iter_mut().for_each(|length| (end, *length) = (end + *length, end + *length));
    }
}
