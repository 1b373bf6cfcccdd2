//! The spaces of a tree's primitives. They are a fourth axis, along which each node has a range.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use super::WIDTH;
use crate::math::Space;

/// The spaces from one number to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpaceRange {
    low: u32,
    high: u32,
}

impl SpaceRange {
    pub(crate) const ALL: Self = Self { low: 0, high: u32::MAX };
    pub(crate) const EMPTY: Self = Self { low: u32::MAX, high: 0 };

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline(always)]
    pub(super) fn is_one(self) -> bool {
        self.low == self.high
    }
}

impl From<Space> for SpaceRange {
    #[inline(always)]
    fn from(space: Space) -> Self {
        Self { low: space.get().unwrap_or(0), high: space.0 }
    }
}

/// The ranges of one block of nodes.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct SpaceBlock {
    low: [u32; WIDTH],
    high: [u32; WIDTH],
}

impl SpaceBlock {
    fn of(ranges: impl Iterator<Item = SpaceRange>) -> Self {
        let mut block = Self { low: [u32::MAX; WIDTH], high: [0; WIDTH] };
        for (lane, range) in (0..WIDTH).zip(ranges) {
            (block.low[lane], block.high[lane]) = (range.low, range.high);
        }
        block
    }

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> SpaceRange {
        SpaceRange { low: self.low[lane], high: self.high[lane] }
    }

    fn union(&self) -> SpaceRange {
        (0..WIDTH).map(|lane| self.get(lane)).fold(SpaceRange::EMPTY, SpaceRange::union)
    }

    /// The lanes with a space in `range`.
    #[inline(always)]
    pub(crate) fn meets<S: Simd>(&self, simd: S, range: SpaceRange) -> mask32x8<S> {
        u32x8::load_array(simd, self.low).simd_le(range.high)
            & u32x8::load_array(simd, self.high).simd_ge(range.low)
    }
}

/// The ranges of a tree's nodes, laid out as its levels are. It is empty for a tree in which
/// nothing has a space.
#[derive(Clone, Debug, Default)]
pub(super) struct Spaces {
    levels: Vec<Vec<SpaceBlock>>,
    /// How many of the levels are filled.
    heights: usize,
    /// How many primitives are in every space.
    pub shared: usize,
    /// Whether the primitives of some space are not together.
    pub is_mixed: bool,
}

impl Spaces {
    pub(super) fn clear(&mut self, primitives: usize) {
        self.heights = 0;
        self.shared = primitives;
        self.is_mixed = false;
    }

    /// Sets every range from the space in each slot. The ranges stay valid while primitives leave,
    /// or move and keep their space.
    pub(super) fn fill(&mut self, heights: usize, by_slot: &[Space]) {
        self.levels.resize_with(heights, Vec::new);
        self.levels.iter_mut().for_each(Vec::clear);
        let leaf = |spaces: &[Space]| SpaceBlock::of(spaces.iter().map(|&space| space.into()));
        self.levels[0].extend(by_slot.chunks(WIDTH).map(leaf));
        for height in 1..heights {
            let (below, above) = self.levels.split_at_mut(height);
            let parent =
                |blocks: &[SpaceBlock]| SpaceBlock::of(blocks.iter().map(SpaceBlock::union));
            above[0].extend(below[height - 1].chunks(WIDTH).map(parent));
        }
        self.shared = by_slot.iter().filter(|&&space| space == Space::EVERY).count();
        self.heights = heights;
        self.is_mixed = !by_slot.is_sorted();
    }

    #[inline(always)]
    pub(super) fn levels(&self) -> &[Vec<SpaceBlock>] {
        &self.levels[..self.heights]
    }
}
