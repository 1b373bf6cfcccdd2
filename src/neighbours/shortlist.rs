//! The nearest targets so far. An entry is the bits of a squared distance and then an index, and so
//! entries are in order of both.

use std::collections::BinaryHeap;

use super::agent::MAX_NEAREST;

/// Keeps the least `k` of the entries that it is offered.
pub(super) trait Shortlist {
    fn offer(&mut self, entry: u64);

    /// The greatest entry, once there are `k`.
    fn worst(&self) -> Option<u64>;

    /// Appends the number of entries, and then their indices in order.
    fn append_to(self, out: &mut Vec<u32>);
}

/// The shortlist for a `k` of at most [`MAX_NEAREST`].
pub(super) struct SortedArray {
    sorted: [u64; MAX_NEAREST + 1],
    held: usize,
    k: usize,
}

impl SortedArray {
    #[inline(always)]
    pub fn new(k: usize) -> Self {
        Self { sorted: [0; MAX_NEAREST + 1], held: 0, k }
    }
}

impl Shortlist for SortedArray {
    #[inline(always)]
    fn offer(&mut self, entry: u64) {
        let mut place = self.held;
        while place > 0 && entry < self.sorted[place - 1] {
            self.sorted[place] = self.sorted[place - 1];
            place -= 1;
        }
        self.sorted[place] = entry;
        self.held = self.k.min(self.held + 1);
    }

    #[inline(always)]
    fn worst(&self) -> Option<u64> {
        (self.held == self.k).then(|| self.sorted[self.k - 1])
    }

    #[inline(always)]
    fn append_to(self, out: &mut Vec<u32>) {
        append(&self.sorted[..self.held], out);
    }
}

/// The shortlist for any larger `k`.
pub(super) struct Heap {
    heap: BinaryHeap<u64>,
    k: usize,
}

impl Heap {
    pub fn new(k: usize) -> Self {
        Self { heap: BinaryHeap::new(), k }
    }
}

impl Shortlist for Heap {
    fn offer(&mut self, entry: u64) {
        if self.heap.len() < self.k {
            self.heap.push(entry);
        } else if let Some(mut worst) = self.heap.peek_mut()
            && entry < *worst
        {
            *worst = entry;
        }
    }

    fn worst(&self) -> Option<u64> {
        self.heap.peek().copied().filter(|_| self.heap.len() == self.k)
    }

    fn append_to(self, out: &mut Vec<u32>) {
        let mut entries = self.heap.into_vec();
        entries.sort_unstable();
        append(&entries, out);
    }
}

#[inline(always)]
fn append(entries: &[u64], out: &mut Vec<u32>) {
    out.push(entries.len() as u32);
    out.extend(entries.iter().map(|&entry| entry as u32));
}
