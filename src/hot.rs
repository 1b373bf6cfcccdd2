//! Idioms of the hot loops, which spare them a branch, a square root or a wait for memory.

use std::hint::{black_box, select_unpredictable};

/// The entry with the higher score, with no branch. A tie or a NaN keeps `best`.
#[inline(always)]
pub(crate) fn higher<T>(best: (f64, T), next: (f64, T)) -> (f64, T) {
    let wins = next.0 > best.0;
    // Chosen apart from its entry, the score compiles to one maximum instruction.
    (if wins { next.0 } else { best.0 }, select_unpredictable(wins, next.1, best.1))
}

/// A square that keeps the order of signed lengths, so that they compare with no root.
#[inline(always)]
pub(crate) fn signed_square(length: f64) -> f64 {
    length * length.abs()
}

/// Brings what `read` loads for each index into the cache. A tight loop with no stores keeps
/// several times as many misses in flight as the loop that needs the data.
#[inline(always)]
pub(crate) fn prefetch(indices: &[u32], read: impl Fn(usize) -> u32) {
    black_box(indices.iter().fold(0, |all, &index| all ^ read(index as usize)));
}
