//! Comparisons that spare a hot loop a branch or a square root.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use glam::DVec3;

/// The entry with the higher score, with no branch. A tie or a NaN keeps `best`.
#[inline(always)]
pub(crate) fn higher<T>(best: (f64, T), next: (f64, T)) -> (f64, T) {
    let wins = next.0 > best.0;
    // Chosen apart from its entry, the score compiles to one maximum instruction.
    (if wins { next.0 } else { best.0 }, select_unpredictable(wins, next.1, best.1))
}

/// The index of the greatest element, the first in a tie, without a branch.
#[inline(always)]
pub(crate) fn greatest(v: DVec3) -> usize {
    select_unpredictable((v.z > v.x) & (v.z > v.y), 2, usize::from(v.y > v.x))
}

/// A total order in which the two zeros tie, as the sign of a zero may depend on the platform.
#[inline(always)]
pub(crate) fn by_value(one: f64, other: f64) -> Ordering {
    (one + 0.0).total_cmp(&(other + 0.0))
}

/// A square that keeps the order of signed lengths, so that they compare with no root.
#[inline(always)]
pub(crate) fn signed_square(length: f64) -> f64 {
    length * length.abs()
}
