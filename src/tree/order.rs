//! Orders points along the Hilbert curve, at any scale and on any number of threads.
//!
//! Each thread deals its share of the points into piles by the key's top byte; then each takes
//! whole piles and finishes them in its cache. Points that share a key get a curve of their own, so
//! far outliers and tight clusters cost another round and never spoil the order.

use glam::Vec3;

use super::hilbert::{Curve, KEY_BITS};
use crate::threads;

const PILES: usize = 256;
const POINTS_PER_JOB: usize = 8192;
/// Points that decide where the first curve lies.
const SAMPLES: usize = 256;
/// The longest run of equal keys that is left in index order: two leaves.
const LONGEST_TIE: usize = 16;

/// A key in the high half and an index in the low one.
type Entry = u64;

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
    static SCRATCH: std::cell::Cell<[Vec<Entry>; 2]> = const { std::cell::Cell::new([Vec::new(), Vec::new()]) };
}

fn with_scratch(work: impl FnOnce(&mut Vec<Entry>, &mut Vec<Entry>)) {
    let [mut entries, mut spare] = SCRATCH.take();
    entries.clear();
    work(&mut entries, &mut spare);
    SCRATCH.set([entries, spare]);
}

impl Sorter {
    /// Fills `order` with the indices below `count` that have a point.
    pub(crate) fn sort(
        &mut self,
        count: usize,
        point: impl Fn(usize) -> Option<Vec3> + Sync,
        order: &mut Vec<u32>,
    ) {
        let curve = sampled_curve(count, &point);
        self.shares.resize_with(count.div_ceil(POINTS_PER_JOB), Share::default);
        threads::for_each(self.shares.iter_mut().enumerate(), |(job, share)| {
            with_scratch(|entries, _| {
                for index in job * POINTS_PER_JOB..count.min((job + 1) * POINTS_PER_JOB) {
                    if let Some(point) = point(index) {
                        entries.push(entry(curve.key(point), index));
                    }
                }
                share.dealt.resize(entries.len(), 0);
                let ends = deal(entries, &mut share.dealt, KEY_BITS - 8);
                share.starts.clear();
                share.starts.extend([0].into_iter().chain(ends));
            });
        });

        let shares = &self.shares;
        let total: usize = shares.iter().map(|share| share.dealt.len()).sum();
        order.resize(total, 0);
        let jobs = total.div_ceil(POINTS_PER_JOB).next_power_of_two().min(PILES);
        let mut unclaimed = &mut order[..];
        let jobs = (0..jobs).map(|job| {
            let [first, end] = [job, job + 1].map(|job| job * PILES / jobs);
            let piles = shares.iter().map(move |share| {
                &share.dealt[share.starts[first] as usize..share.starts[end] as usize]
            });
            let claimed;
            (claimed, unclaimed) =
                std::mem::take(&mut unclaimed).split_at_mut(piles.clone().map(<[_]>::len).sum());
            (piles, claimed)
        });
        threads::for_each(jobs, |(piles, order)| {
            with_scratch(|entries, spare| {
                piles.for_each(|pile| entries.extend_from_slice(pile));
                spare.resize(entries.len(), 0);
                finish(entries, spare, &|index| point(index).unwrap_or_default());
                order.iter_mut().zip(entries).for_each(|(index, entry)| *index = *entry as u32);
            });
        });
    }
}

fn entry(key: u32, index: usize) -> Entry {
    u64::from(key) << 32 | index as u64
}

/// A curve over most of the points: the outermost samples may be strays.
fn sampled_curve(count: usize, point: &impl Fn(usize) -> Option<Vec3>) -> Curve {
    let mut samples = [Vec3::ZERO; SAMPLES];
    let stride = count.div_ceil(SAMPLES).max(1);
    let found = (0..count)
        .step_by(stride)
        .filter_map(|first| (first..count.min(first + stride.min(64))).find_map(point));
    let taken = samples.iter_mut().zip(found).map(|(sample, point)| *sample = point).count();
    let (samples, strays) = (&mut samples[..taken.max(1)], taken / 100);
    let (mut min, mut max) = (Vec3::ZERO, Vec3::ZERO);
    for axis in 0..3 {
        let [low, high] = [strays, samples.len() - 1 - strays].map(|rank| {
            samples.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
        });
        let room = high / 64.0 - low / 64.0;
        (min[axis], max[axis]) = ((low - room).max(f32::MIN), (high + room).min(f32::MAX));
    }
    Curve::over(min, max)
}

/// One stable counting pass on the key's byte at `shift`. Returns where each pile ends.
fn deal(from: &[Entry], to: &mut [Entry], shift: u32) -> [u32; PILES] {
    let pile = |entry: Entry| usize::from((entry >> (32 + shift)) as u8);
    let mut next = [0; PILES];
    from.iter().for_each(|&entry| next[pile(entry)] += 1);
    let mut start = 0;
    next.iter_mut().for_each(|count| (*count, start) = (start, start + *count));
    for &entry in from {
        to[next[pile(entry)] as usize] = entry;
        next[pile(entry)] += 1;
    }
    next
}

/// Sorts by key, then breaks long ties. Each round narrows a tie's box at least 256 times, so the
/// range of `f32` bounds the depth.
fn finish(entries: &mut [Entry], spare: &mut [Entry], point: &impl Fn(usize) -> Vec3) {
    if entries.len() < PILES {
        entries.sort_unstable();
    } else {
        deal(entries, spare, 0);
        deal(spare, entries, 8);
        deal(entries, spare, 16);
        entries.copy_from_slice(spare);
    }
    let mut start = 0;
    while start + LONGEST_TIE < entries.len() {
        let key = entries[start] >> 32;
        if entries[start + LONGEST_TIE] >> 32 != key {
            start += 1;
            continue;
        }
        let length = entries[start..].partition_point(|entry| entry >> 32 == key);
        let tie = &mut entries[start..start + length];
        start += length;
        let points = tie.iter().map(|&entry| point(entry as u32 as usize));
        let (min, max) = points
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)));
        let curve = Curve::over(min, max);
        for slot in tie.iter_mut() {
            let index = *slot as u32 as usize;
            *slot = entry(curve.key(point(index)), index);
        }
        if tie.iter().any(|entry| entry >> 32 != tie[0] >> 32) {
            finish(tie, &mut spare[..length], point);
        }
    }
}
