//! A bound on the touches of two shapes whose parts cross like the teeth of two combs.
//!
//! Their number grows with the square of the parts. So once there are many, two parts that each overlap
//! several others already are not tested against each other. Every part that overlaps keeps some touches,
//! and no touch overstates the depth, so the contacts still lead out.

use std::collections::HashMap;

use crate::query::parts::PartId;

/// The overlaps that are taken before any are counted.
const FREE_OVERLAPS: usize = 4096;

/// A part needs no more overlaps than this.
const ENOUGH_OVERLAPS: u32 = 8;

#[derive(Default)]
pub(super) struct Tangle {
    overlaps: usize,
    /// For each side, the overlaps of each part since the free ones. It costs nothing until then.
    counts: Option<[HashMap<PartId, u32>; 2]>,
}

impl Tangle {
    #[inline]
    pub fn note(&mut self, ids: [PartId; 2], distance: f64) {
        self.overlaps += usize::from(distance < 0.0);
        if distance < 0.0 && self.overlaps > FREE_OVERLAPS {
            for (counts, id) in self.counts.get_or_insert_default().iter_mut().zip(ids) {
                *counts.entry(id).or_default() += 1;
            }
        }
    }

    /// Whether both parts have enough overlaps.
    #[inline]
    pub fn is_saturated(&self, ids: [PartId; 2]) -> bool {
        let has_enough = |(counts, id): (&HashMap<PartId, u32>, PartId)| {
            counts.get(&id).is_some_and(|&count| count >= ENOUGH_OVERLAPS)
        };
        self.counts.as_ref().is_some_and(|counts| counts.iter().zip(ids).all(has_enough))
    }
}
