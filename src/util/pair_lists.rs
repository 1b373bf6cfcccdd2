//! Ordered lists of pairs of indices.

use std::ops::ControlFlow;

use super::collector::PairCollector;
use super::radix_sort::{Sorter, sort_index_pairs};
use super::threads;

/// A shorter list is gone through sooner than a thread wakes.
pub(crate) const SHORT: usize = 16_384;

/// A number in the order of the pairs.
#[inline(always)]
pub(crate) fn key([a, b]: [u32; 2]) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

/// Appends the pairs of two ordered lists in order, and once each. `added` is best the shorter.
pub(crate) fn merge(mut pairs: &[[u32; 2]], added: &[[u32; 2]], out: &mut Vec<[u32; 2]>) {
    for &pair in added {
        let before = pairs.iter().take_while(|&&other| key(other) < key(pair)).count();
        out.extend_from_slice(&pairs[..before]);
        out.push(pair);
        pairs = &pairs[before + usize::from(pairs.get(before) == Some(&pair))..];
    }
    out.extend_from_slice(pairs);
}

#[derive(Default)]
pub(crate) struct PairSorter {
    sorter: Sorter,
    collector: PairCollector,
    sorted: [Vec<[u32; 2]>; 2],
    joined: Vec<[u32; 2]>,
}

impl PairSorter {
    /// The pairs of two lists of indices below `count`, in order. It runs on all threads, and a list
    /// that is in order already costs little.
    pub(crate) fn union<'a>(
        &'a mut self,
        mut lists: [&'a [[u32; 2]]; 2],
        count: usize,
    ) -> &'a [[u32; 2]] {
        let Self { sorter, collector, sorted, joined } = self;
        for (list, sorted) in lists.iter_mut().zip(sorted) {
            if !list.is_sorted_by_key(|&pair| key(pair)) {
                sort_index_pairs(sorter, list, count, sorted);
                *list = sorted;
            }
        }
        lists.sort_by_key(|list| list.len());
        let [short, long] = lists;
        if short.is_empty() {
            return long;
        }
        // Where the short list is cut, for a job that starts at this place in the long one.
        let cut = |at: usize| match long.get(at) {
            Some(&first) if at > 0 => short.partition_point(|&pair| key(pair) < key(first)),
            Some(_) => 0,
            None => short.len(),
        };
        // With no limit it can't fail.
        let _ = threads::alone_if(long.len() < SHORT, || {
            collector.run(long.len(), usize::MAX, joined, |range, sink| {
                merge(&long[range.clone()], &short[cut(range.start)..cut(range.end)], sink.found);
                ControlFlow::Continue(())
            })
        });
        joined
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn lists_join_as_ordered_sets_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut sorter = PairSorter::default();
        for lengths in [[0, 0], [0, 9], [1, 1], [700, 5], [3, 5000], [30_000, 20_000]] {
            let sets = lengths.map(|length| {
                (0..length).map(|_| [rng.u32(..300), rng.u32(..300)]).collect::<BTreeSet<_>>()
            });
            let expected: Vec<_> = sets[0].union(&sets[1]).copied().collect();
            let [ordered, mut shuffled] = sets.map(Vec::from_iter);
            rng.shuffle(&mut shuffled);
            assert_eq!(sorter.union([&shuffled, &ordered], 300), expected);
        }
    }
}
