//! Orders points by space, and in each along the Hilbert curve, at any scale.
//!
//! Points that share a key get a curve of their own, so far outliers and tight clusters cost
//! another round and never spoil the order.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec3;

use super::hilbert::{Curve, KEY_BITS};
use crate::math::Space;
use crate::util::radix_sort::{Entry, Sorter, entry, key, key_bits, sort_by_bits, value};
use crate::util::scratch::{self, Slot};

/// How many points decide where the first curve lies.
const SAMPLES: usize = 256;
/// A sample is the first point among at most this many indices.
const MAX_SAMPLE_TRIES: usize = 64;
/// The longest run of equal keys that is left in index order: two leaves.
const MAX_TIE_LEN: usize = 16;

thread_local! {
    static TIED_POINTS: Slot<Vec<Vec3>> = const { Slot::new(None) };
    static UNSORTED: Slot<Vec<u32>> = const { Slot::new(None) };
}

/// Fills `order` with the indices below `count` that have a place. Those in every space come last.
pub(crate) fn along_curve(
    sorter: &mut Sorter,
    count: usize,
    place: impl Fn(usize) -> Option<(Vec3, Space)> + Sync,
    order: &mut Vec<u32>,
) {
    let point = |index| place(index).map(|(point, _)| point);
    let curve = sampled_curve(count, &point);
    // This is one more than the highest space. `Space::EVERY` wraps round to 0, and so does not count.
    let space_count = AtomicU32::new(0);
    let produce = |range: Range<usize>, entries: &mut Vec<Entry>| {
        let mut seen_count = 0;
        for index in range {
            if let Some((point, space)) = place(index) {
                entries.push(entry(curve.key(point), index as u32));
                seen_count = seen_count.max(space.0.wrapping_add(1));
            }
        }
        space_count.fetch_max(seen_count, Ordering::Relaxed);
    };
    let point_of_entry = |entry: Entry| point(value(entry) as usize).unwrap_or_default();
    sorter.sort(count, key_bits(KEY_BITS), produce, order, |entries, spare, order| {
        scratch::with(&TIED_POINTS, |points| break_ties(entries, spare, points, &point_of_entry));
        copy_values(entries, order);
    });

    let space_count = space_count.into_inner();
    if space_count > 0 {
        let space_key = |index: u32| {
            place(index as usize).map_or(space_count, |(_, space)| space.0.min(space_count))
        };
        sort_by_key(sorter, space_count.ilog2() + 1, space_key, order);
    }
}

#[inline]
fn copy_values(entries: &[Entry], order: &mut [u32]) {
    for (index, &entry) in order.iter_mut().zip(entries) {
        *index = value(entry);
    }
}

/// A stable sort by a key of this `width`.
fn sort_by_key(
    sorter: &mut Sorter,
    width: u32,
    key_of: impl Fn(u32) -> u32 + Sync,
    order: &mut Vec<u32>,
) {
    scratch::with(&UNSORTED, |unsorted| {
        std::mem::swap(order, unsorted);
        let produce = |range: Range<usize>, entries: &mut Vec<Entry>| {
            entries.extend(unsorted[range].iter().map(|&index| entry(key_of(index), index)));
        };
        sorter.sort(unsorted.len(), key_bits(width), produce, order, |entries, _, order| {
            copy_values(entries, order);
        });
    });
}

/// A curve over most of the points. The outermost hundredth of the samples on each side is left out, as
/// those may be outliers.
fn sampled_curve(count: usize, point: &impl Fn(usize) -> Option<Vec3>) -> Curve {
    let mut samples = [Vec3::ZERO; SAMPLES];
    let mut taken = 0;
    let stride = count.div_ceil(SAMPLES).max(1);
    for first in (0..count).step_by(stride) {
        let end = count.min(first + stride.min(MAX_SAMPLE_TRIES));
        if let Some(sample) = (first..end).find_map(point) {
            samples[taken] = sample;
            taken += 1;
        }
    }
    let samples = &mut samples[..taken.max(1)];
    let outliers = taken / 100;
    let (mut min, mut max) = (Vec3::ZERO, Vec3::ZERO);
    for axis in 0..3 {
        let [low, high] = [outliers, samples.len() - 1 - outliers].map(|rank| {
            let (_, nth, _) =
                samples.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis]));
            nth[axis]
        });
        let padding = high / 64.0 - low / 64.0;
        min[axis] = (low - padding).max(f32::MIN);
        max[axis] = (high + padding).min(f32::MAX);
    }
    Curve::over(min, max)
}

/// Sorts each long run of equal keys along a curve over just its points. `spare` and `points` are
/// scratch.
///
/// Each round narrows a tie's box about 255 times, so the range of `f32` bounds the depth.
fn break_ties(
    entries: &mut [Entry],
    spare: &mut [Entry],
    points: &mut Vec<Vec3>,
    point: &impl Fn(Entry) -> Vec3,
) {
    let mut start = 0;
    while start + MAX_TIE_LEN < entries.len() {
        let shared = key(entries[start]);
        if key(entries[start + MAX_TIE_LEN]) != shared {
            start += 1;
            continue;
        }
        let length = entries[start..].partition_point(|&entry| key(entry) == shared);
        let tie = &mut entries[start..start + length];
        let spare = &mut spare[..length];
        start += length;
        points.clear();
        points.extend(tie.iter().map(|&entry| point(entry)));
        let (min, max) = points
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
        let curve = Curve::over(min, max);
        for (old, &point) in tie.iter_mut().zip(&*points) {
            *old = entry(curve.key(point), value(*old));
        }
        if tie.iter().any(|&entry| key(entry) != key(tie[0])) {
            sort_by_bits(tie, spare, key_bits(KEY_BITS));
            break_ties(tie, spare, points, point);
        }
    }
}
