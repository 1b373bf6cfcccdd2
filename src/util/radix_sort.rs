//! A stable parallel radix sort of keyed values.
//!
//! Each thread deals its share into piles by the key's top byte; then each takes whole piles and
//! finishes them in its cache.

use std::ops::Range;

use super::scratch::{self, Slot};
use super::threads;

const PILE_BITS: u32 = 8;
const PILES: usize = 1 << PILE_BITS;
const WIDEST_DIGIT: u32 = 11;
const ENTRIES_PER_JOB: usize = 8192;

/// A key in the high half and a value in the low one.
pub(crate) type Entry = u64;

#[inline(always)]
pub(crate) fn entry(key: u32, value: u32) -> Entry {
    u64::from(key) << 32 | u64::from(value)
}

#[inline(always)]
pub(crate) fn key(entry: Entry) -> u32 {
    (entry >> 32) as u32
}

/// The sort's memory, kept from one frame to the next.
#[derive(Default)]
pub(crate) struct Sorter {
    shares: Vec<Share>,
}

#[derive(Default)]
struct Share {
    dealt: Vec<Entry>,
    /// Where each pile starts in `dealt`, and where the last one ends.
    starts: Vec<u32>,
}

thread_local! {
    static SCRATCH: Slot<[Vec<Entry>; 2]> = const { Slot::new(None) };
}

fn with_scratch(work: impl FnOnce(&mut Vec<Entry>, &mut Vec<Entry>)) {
    scratch::with(&SCRATCH, |[entries, spare]| {
        entries.clear();
        work(entries, spare);
    });
}

impl Sorter {
    /// Sorts what `produce` appends for ranges of `0..count`. `finish` turns each sorted stretch,
    /// which splits no run of equal keys, into its part of `out`, with as much scratch space again.
    pub(crate) fn sort<T: Copy + Default + Send>(
        &mut self,
        count: usize,
        key_bits: u32,
        produce: impl Fn(Range<usize>, &mut Vec<Entry>) + Sync,
        out: &mut Vec<T>,
        finish: impl Fn(&mut [Entry], &mut [Entry], &mut [T]) + Sync,
    ) {
        let key_bits = key_bits.max(PILE_BITS);
        let share_count = count.div_ceil(ENTRIES_PER_JOB);
        let shares = threads::at_least(&mut self.shares, share_count);
        threads::for_each(shares.iter_mut().enumerate(), |(job, share)| {
            with_scratch(|entries, _| {
                produce(job * ENTRIES_PER_JOB..count.min((job + 1) * ENTRIES_PER_JOB), entries);
                share.dealt.resize(entries.len(), 0);
                share.starts.clear();
                share.starts.resize(PILES + 1, 0);
                deal(entries, &mut share.dealt, key_bits - PILE_BITS, &mut share.starts[1..]);
            });
        });

        let shares = &*shares;
        let total: usize = shares.iter().map(|share| share.dealt.len()).sum();
        out.resize(total, T::default());
        let job_count = total.div_ceil(ENTRIES_PER_JOB).next_power_of_two().min(PILES);
        let mut unclaimed = &mut out[..];
        let jobs = (0..job_count).map(|job| {
            let [first, end] = [job, job + 1].map(|job| job * PILES / job_count);
            let piles = shares.iter().map(move |share| {
                &share.dealt[share.starts[first] as usize..share.starts[end] as usize]
            });
            let claimed;
            (claimed, unclaimed) =
                std::mem::take(&mut unclaimed).split_at_mut(piles.clone().map(<[_]>::len).sum());
            (piles, claimed)
        });
        threads::for_each(jobs, |(piles, out)| {
            with_scratch(|entries, spare| {
                piles.for_each(|pile| entries.extend_from_slice(pile));
                spare.resize(entries.len(), 0);
                sort_by_key(entries, spare, key_bits - job_count.ilog2());
                finish(entries, spare, out);
            });
        });
    }
}

/// One stable counting pass on the digit at `shift`, which has as many values as `next` has zeros.
/// Leaves there where each pile ends.
fn deal(from: &[Entry], to: &mut [Entry], shift: u32, next: &mut [u32]) {
    let digits = next.len() - 1;
    let pile = |entry: Entry| (key(entry) >> shift) as usize & digits;
    from.iter().for_each(|&entry| next[pile(entry)] += 1);
    let mut start = 0;
    next.iter_mut().for_each(|count| (*count, start) = (start, start + *count));
    for &entry in from {
        to[next[pile(entry)] as usize] = entry;
        next[pile(entry)] += 1;
    }
}

/// A stable sort, on one thread, of keys that differ only in their low `bits`.
pub(crate) fn sort_by_key(entries: &mut [Entry], spare: &mut [Entry], bits: u32) {
    if entries.len() < PILES {
        return entries.sort_by_key(|&entry| key(entry));
    }
    let passes = bits.div_ceil(WIDEST_DIGIT);
    let (mut from, mut to) = (entries, spare);
    for pass in 0..passes {
        let digit = bits.div_ceil(passes);
        deal(from, to, pass * digit, &mut [0; 1 << WIDEST_DIGIT][..1 << digit]);
        std::mem::swap(&mut from, &mut to);
    }
    if passes % 2 == 1 {
        to.copy_from_slice(from);
    }
}

/// Puts `pairs` in order of their first member, which is below `firsts`, and with `by_second` of
/// their second too.
pub(crate) fn sort_pairs<T: Copy + Default + Send>(
    sorter: &mut Sorter,
    pairs: &[[u32; 2]],
    firsts: usize,
    by_second: bool,
    out: &mut Vec<T>,
    convert: impl Fn([u32; 2]) -> T + Sync,
) {
    let produce = |range, entries: &mut Vec<Entry>| {
        let share: &[[u32; 2]] = &pairs[range];
        entries.extend(share.iter().map(|&[a, b]| entry(a, b)));
    };
    sorter.sort(
        pairs.len(),
        firsts.next_power_of_two().ilog2(),
        produce,
        out,
        |entries, _, out| {
            if by_second {
                entries.chunk_by_mut(|&a, &b| key(a) == key(b)).for_each(<[_]>::sort_unstable);
            }
            out.iter_mut()
                .zip(entries)
                .for_each(|(out, &mut entry)| *out = convert([key(entry), entry as u32]));
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_sort_as_the_standard_library_does() {
        let (mut rng, mut sorter, mut out) =
            (fastrand::Rng::with_seed(1), Sorter::default(), Vec::new());
        for (count, firsts) in
            [(0, 0), (1, 1), (300, 7), (40_000, 200), (70_000, 5_000_000), (9000, 1)]
        {
            let mut pairs: Vec<_> = (0..count).map(|_| [rng.u32(..firsts), rng.u32(..)]).collect();
            sort_pairs(&mut sorter, &pairs, firsts as usize, false, &mut out, |pair| pair);
            pairs.sort_by_key(|pair| pair[0]);
            assert_eq!(out, pairs);
            sort_pairs(&mut sorter, &pairs, firsts as usize, true, &mut out, |pair| pair);
            pairs.sort();
            assert_eq!(out, pairs);
        }
    }
}
