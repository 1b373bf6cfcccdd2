//! How large the buffers of results are made. Capacities only grow, at the host's request or after a report.

use std::sync::atomic::{AtomicU32, Ordering};

use crate::backend::HIGHEST_PAIR_LIMIT;
use crate::gpu::{Gpu, Header};

/// The most that was reserved, used, or found by a report to be needed.
#[derive(Debug, Default)]
pub(super) struct Capacity(AtomicU32);

impl Capacity {
    pub(super) fn reserve(&self, count: usize) {
        self.0.fetch_max(count.min(HIGHEST_PAIR_LIMIT) as u32, Ordering::Relaxed);
    }

    /// The capacity for a recording: at least `guess`, and at most one binding of `T`.
    pub(super) fn plan<T>(&self, gpu: &Gpu, guess: usize) -> u32 {
        self.reserve(guess.max(64));
        self.0.load(Ordering::Relaxed).min(gpu.max_per_binding::<T>() as u32)
    }
}

/// The capacities of the results, and of the two stages that come before contacts.
#[derive(Debug, Default)]
pub(super) struct Capacities {
    pub results: Capacity,
    pub pairs: Capacity,
    pub part_pairs: Capacity,
}

impl Capacities {
    /// Reserves what the header says that each stage needed, and half as much again.
    pub(super) fn grow_for(&self, header: &Header) {
        let with_headroom = |needed: u32| (needed as usize).saturating_add(needed as usize / 2);
        self.results.reserve(with_headroom(header.needed));
        self.pairs.reserve(with_headroom(header.needed_pairs));
        self.part_pairs.reserve(with_headroom(header.needed_part_pairs));
    }
}
