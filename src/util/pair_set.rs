//! A fixed set of pairs, in a hash table that the shaders can read too.

use crate::error::{Error, Result};

const EMPTY: [u32; 2] = [u32::MAX; 2];

/// A pair is at its hash, or in the first free slot after that. Its lower index comes first.
#[derive(Debug, Default)]
pub(crate) struct PairSet {
    /// Their number is 0 or a power of two, and at least half of them are empty.
    slots: Vec<[u32; 2]>,
}

/// The same hash as in `shaders/shared/common.wgsl`.
fn scramble(value: u32) -> u32 {
    let mixed = (value ^ (value >> 16)).wrapping_mul(0x9e37_79b1);
    mixed ^ (mixed >> 15)
}

impl PairSet {
    /// The set of these pairs. Each may name its bodies in either order, and may come more than once.
    pub(crate) fn new(pairs: &[[u32; 2]]) -> Result<Self> {
        let size = if pairs.is_empty() { 0 } else { (2 * pairs.len()).next_power_of_two() };
        let mut set = Self { slots: vec![EMPTY; size] };
        for (index, &[a, b]) in pairs.iter().enumerate() {
            if a == b {
                return Err(same_body(a).of("pair", index));
            }
            let pair = [a.min(b), a.max(b)];
            let slot = set.slot_of(pair);
            set.slots[slot] = pair;
        }
        Ok(set)
    }

    fn slot_of(&self, pair @ [a, b]: [u32; 2]) -> usize {
        let last = self.slots.len() - 1;
        let mut slot = scramble(scramble(b).wrapping_add(a)) as usize & last;
        while self.slots[slot] != pair && self.slots[slot] != EMPTY {
            slot = (slot + 1) & last;
        }
        slot
    }

    /// The lower index comes first.
    pub(crate) fn contains(&self, pair: [u32; 2]) -> bool {
        !self.slots.is_empty() && self.slots[self.slot_of(pair)] == pair
    }

    /// Takes the members out of a list.
    pub(crate) fn remove_from(&self, pairs: &mut Vec<[u32; 2]>) {
        if !self.slots.is_empty() {
            pairs.retain(|&pair| self.slots[self.slot_of(pair)] != pair);
        }
    }

    pub(crate) fn slots(&self) -> &[[u32; 2]] {
        &self.slots
    }
}

pub(crate) fn same_body(body: u32) -> Error {
    Error::invalid("pair", format!("body {body} twice"), "name two bodies")
}
