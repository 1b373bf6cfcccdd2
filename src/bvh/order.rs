//! Orders points along the Hilbert curve, at any scale.
//!
//! Points that share a key get a curve of their own, so far outliers and tight clusters cost
//! another round and never spoil the order.

use glam::Vec3;

use super::hilbert::{Curve, KEY_BITS};
use crate::util::radix_sort::{Entry, Sorter, entry, key, key_bits, sort_by_bits};
use crate::util::scratch::{self, Slot};

/// Points that decide where the first curve lies.
const SAMPLES: usize = 256;
/// The longest run of equal keys that is left in index order: two leaves.
const LONGEST_TIE: usize = 16;

thread_local! {
    static TIED_POINTS: Slot<Vec<Vec3>> = const { Slot::new(None) };
}

/// Fills `order` with the indices below `count` that have a point.
pub(crate) fn along_curve(
    sorter: &mut Sorter,
    count: usize,
    point: impl Fn(usize) -> Option<Vec3> + Sync,
    order: &mut Vec<u32>,
) {
    let curve = sampled_curve(count, &point);
    let produce = |range: std::ops::Range<usize>, entries: &mut Vec<Entry>| {
        for index in range {
            if let Some(point) = point(index) {
                entries.push(entry(curve.key(point), index as u32));
            }
        }
    };
    sorter.sort(count, key_bits(KEY_BITS), produce, order, |entries, spare, order| {
        scratch::with(&TIED_POINTS, |points| {
            break_ties(entries, spare, points, &|entry| {
                point(entry as u32 as usize).unwrap_or_default()
            });
        });
        order.iter_mut().zip(entries).for_each(|(index, entry)| *index = *entry as u32);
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
