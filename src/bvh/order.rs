//! Orders points by space, and in each along the Hilbert curve, at any scale.
//!
//! Points that share a key get a curve of their own, so far outliers and tight clusters cost
//! another round and never spoil the order.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec3;

use super::hilbert::{Curve, KEY_BITS};
use crate::math::Space;
use crate::util::radix_sort::{Entry, Sorter, entry, key, key_bits, sort_by_bits};
use crate::util::scratch::{self, Slot};

/// Points that decide where the first curve lies.
const SAMPLES: usize = 256;
/// The longest run of equal keys that is left in index order: two leaves.
const LONGEST_TIE: usize = 16;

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
    let point = |index| place(index).map(|place| place.0);
    let (curve, past_spaces) = (sampled_curve(count, &point), AtomicU32::new(0));
    let produce = |range: Range<usize>, entries: &mut Vec<Entry>| {
        let mut past = 0;
        for index in range {
            if let Some((point, space)) = place(index) {
                entries.push(entry(curve.key(point), index as u32));
                past = past.max(space.0.wrapping_add(1));
            }
        }
        past_spaces.fetch_max(past, Ordering::Relaxed);
    };
    sorter.sort(count, key_bits(KEY_BITS), produce, order, |entries, spare, order| {
        scratch::with(&TIED_POINTS, |points| {
            break_ties(entries, spare, points, &|entry| {
                point(entry as u32 as usize).unwrap_or_default()
            });
        });
        order.iter_mut().zip(entries).for_each(|(index, entry)| *index = *entry as u32);
    });
    if let past @ 1.. = past_spaces.into_inner() {
        let space = |index: u32| place(index as usize).map_or(past, |place| place.1.0.min(past));
        sort_by_key(sorter, past.ilog2() + 1, space, order);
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
            order.iter_mut().zip(entries).for_each(|(index, entry)| *index = *entry as u32);
        });
    });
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

/// Each round narrows a tie's box about 255 times, so the range of `f32` bounds the depth.
fn break_ties(
    entries: &mut [Entry],
    spare: &mut [Entry],
    points: &mut Vec<Vec3>,
    point: &impl Fn(Entry) -> Vec3,
) {
    let mut start = 0;
    while start + LONGEST_TIE < entries.len() {
        let shared = key(entries[start]);
        if key(entries[start + LONGEST_TIE]) != shared {
            start += 1;
            continue;
        }
        let length = entries[start..].partition_point(|&entry| key(entry) == shared);
        let (tie, spare) = (&mut entries[start..start + length], &mut spare[..length]);
        start += length;
        points.clear();
        points.extend(tie.iter().map(|&entry| point(entry)));
        let (min, max) = points
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
        let curve = Curve::over(min, max);
        tie.iter_mut()
            .zip(&*points)
            .for_each(|(old, &point)| *old = entry(curve.key(point), *old as u32));
        if tie.iter().any(|&entry| key(entry) != key(tie[0])) {
            sort_by_bits(tie, spare, key_bits(KEY_BITS));
            break_ties(tie, spare, points, point);
        }
    }
}
