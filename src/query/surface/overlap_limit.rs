//! A bound on the touches of two shapes whose parts cross like the teeth of two combs.
//!
//! Their number grows with the square of the parts. So once there are many, two parts that each overlap
//! several others already are not tested against each other. Every part that overlaps keeps some touches,
//! and no touch overstates the depth, so the contacts still lead out.

use std::collections::HashMap;

use crate::query::parts::PartId;

/// The overlaps that are taken before any are counted.
const UNCOUNTED_OVERLAPS: usize = 4096;

/// A part needs no more overlaps than this.
const OVERLAPS_PER_PART: u32 = 8;

#[derive(Default)]
pub(super) struct OverlapLimit {
    overlaps: usize,
    /// For each side, the overlaps of each part since counting began. It costs nothing until then.
    counts: Option<[HashMap<PartId, u32>; 2]>,
}

impl OverlapLimit {
    #[inline]
    pub fn count(&mut self, ids: [PartId; 2], distance: f64) {
        self.overlaps += usize::from(distance < 0.0);
        if distance < 0.0 && self.overlaps > UNCOUNTED_OVERLAPS {
            for (counts, id) in self.counts.get_or_insert_default().iter_mut().zip(ids) {
                *counts.entry(id).or_default() += 1;
            }
        }
    }

    /// Whether both parts have enough overlaps.
    #[inline]
    pub fn is_reached(&self, ids: [PartId; 2]) -> bool {
        let has_enough = |(counts, id): (&HashMap<PartId, u32>, PartId)| {
            counts.get(&id).is_some_and(|&count| count >= OVERLAPS_PER_PART)
        };
        self.counts.as_ref().is_some_and(|counts| counts.iter().zip(ids).all(has_enough))
    }
}
