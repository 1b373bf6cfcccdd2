//! A stable parallel radix sort of keyed values.
//!
//! Each thread scatters its share into buckets by the key's top byte; then each takes whole buckets
//! and finishes them in its cache, least significant digit first.

use std::ops::Range;

use super::scratch::{self, Slot};
use super::threads;

const BUCKET_BITS: u32 = 8;
const BUCKETS: usize = 1 << BUCKET_BITS;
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

#[inline(always)]
pub(crate) fn value(entry: Entry) -> u32 {
    entry as u32
}

/// The bits of an entry that hold a key of this `width`.
pub(crate) const fn key_bits(width: u32) -> Range<u32> {
    32..32 + width
}

/// The sort's memory, kept from one frame to the next.
#[derive(Default)]
pub(crate) struct Sorter {
    shares: Vec<Share>,
}

#[derive(Default)]
struct Share {
    scattered: Vec<Entry>,
    /// Where each bucket starts in `scattered`, and where the last one ends.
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
    /// Sorts the entries that `produce` appends for ranges of `0..count`, by their `bits`. All
    /// higher bits must be zero.
    ///
    /// `finish` gets a sorted stretch, scratch space of the same length, and the part of `out` to
    /// write. No run of equal keys is split between stretches.
    pub(crate) fn sort<T: Copy + Default + Send>(
        &mut self,
        count: usize,
        bits: Range<u32>,
        produce: impl Fn(Range<usize>, &mut Vec<Entry>) + Sync,
        out: &mut Vec<T>,
        finish: impl Fn(&mut [Entry], &mut [Entry], &mut [T]) + Sync,
    ) {
        let top = bits.end.max(bits.start + BUCKET_BITS);
        let share_count = count.div_ceil(ENTRIES_PER_JOB);
        let shares = threads::at_least(&mut self.shares, share_count);
        threads::for_each(shares.iter_mut().enumerate(), |(job, share)| {
            with_scratch(|entries, _| {
                produce(job * ENTRIES_PER_JOB..count.min((job + 1) * ENTRIES_PER_JOB), entries);
                share.scattered.resize(entries.len(), 0);
                share.starts.clear();
                share.starts.resize(BUCKETS + 1, 0);
                scatter(entries, &mut share.scattered, top - BUCKET_BITS, &mut share.starts[1..]);
            });
        });

        let shares = &*shares;
        let total: usize = shares.iter().map(|share| share.scattered.len()).sum();
        out.resize(total, T::default());
        let job_count = total.div_ceil(ENTRIES_PER_JOB).next_power_of_two().min(BUCKETS);
        let mut unclaimed = &mut out[..];
        let jobs = (0..job_count).map(|job| {
            let [first, end] = [job, job + 1].map(|job| job * BUCKETS / job_count);
            let buckets = shares.iter().map(move |share| {
                &share.scattered[share.starts[first] as usize..share.starts[end] as usize]
            });
            let len: usize = buckets.clone().map(<[_]>::len).sum();
            (buckets, unclaimed.split_off_mut(..len).unwrap_or_default())
        });
        threads::for_each(jobs, |(buckets, out)| {
            with_scratch(|entries, spare| {
                buckets.for_each(|bucket| entries.extend_from_slice(bucket));
                spare.resize(entries.len(), 0);
                sort_by_bits(entries, spare, bits.start..top - job_count.ilog2());
                finish(entries, spare, out);
            });
        });
    }
}

/// One stable counting pass on the digit at `shift`. `next` must hold a zero for each value of the
/// digit, and afterwards holds the end of each bucket.
fn scatter(from: &[Entry], to: &mut [Entry], shift: u32, next: &mut [u32]) {
    debug_assert!(next.len().is_power_of_two());
    let digit_mask = next.len() - 1;
    let bucket = |entry: Entry| (entry >> shift) as usize & digit_mask;
    from.iter().for_each(|&entry| next[bucket(entry)] += 1);
    let mut start = 0;
    for slot in next.iter_mut() {
        let count = std::mem::replace(slot, start);
        start += count;
    }
    for &entry in from {
        to[next[bucket(entry)] as usize] = entry;
        next[bucket(entry)] += 1;
    }
}

/// A stable sort, on one thread, of entries that are equal above `bits`.
pub(crate) fn sort_by_bits(entries: &mut [Entry], spare: &mut [Entry], bits: Range<u32>) {
    if entries.len() < BUCKETS {
        return entries.sort_by_key(|&entry| entry >> bits.start);
    }
    let passes = (bits.end - bits.start).div_ceil(WIDEST_DIGIT);
    let (mut from, mut to) = (entries, spare);
    for pass in 0..passes {
        let digit = (bits.end - bits.start).div_ceil(passes);
        scatter(from, to, bits.start + pass * digit, &mut [0; 1 << WIDEST_DIGIT][..1 << digit]);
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
        key_bits(firsts.next_power_of_two().ilog2()),
        produce,
        out,
        |entries, _, out| {
            if by_second {
                entries.chunk_by_mut(|&a, &b| key(a) == key(b)).for_each(<[_]>::sort_unstable);
            }
            out.iter_mut()
                .zip(entries)
                .for_each(|(out, &mut entry)| *out = convert([key(entry), value(entry)]));
        },
    );
}

/// Sorts pairs of indices below `count`. As one key, a long run with one first member costs no more
/// than any other.
pub(crate) fn sort_index_pairs(
    sorter: &mut Sorter,
    pairs: &[[u32; 2]],
    count: usize,
    out: &mut Vec<[u32; 2]>,
) {
    if pairs.len() < 2 * BUCKETS {
        pairs.clone_into(out);
        return out.sort_unstable_by_key(|&[a, b]| entry(a, b));
    }
    let width = count.next_power_of_two().ilog2();
    let produce = |range: Range<usize>, entries: &mut Vec<Entry>| {
        entries.extend(pairs[range].iter().map(|&[a, b]| u64::from(a) << width | u64::from(b)));
    };
    sorter.sort(pairs.len(), 0..2 * width, produce, out, |entries, _, out| {
        for (pair, &mut entry) in out.iter_mut().zip(entries) {
            *pair = [(entry >> width) as u32, (entry & ((1 << width) - 1)) as u32];
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_sort_as_the_standard_library_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut sorter = Sorter::default();
        let mut out = Vec::new();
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
            pairs.iter_mut().for_each(|pair| *pair = [pair[1] % firsts, pair[0]]);
            sort_index_pairs(&mut sorter, &pairs, firsts as usize, &mut out);
            pairs.sort();
            assert_eq!(out, pairs);
        }
    }
}
