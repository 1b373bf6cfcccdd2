//! The number that keeps bodies in one place apart.

use bytemuck::{Pod, Zeroable};

/// One space, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Space(pub u32);

impl Space {
    pub(crate) const EVERY: Self = Self(u32::MAX);

    #[inline]
    pub(crate) fn new(space: impl Into<Option<u32>>) -> Self {
        space.into().map_or(Self::EVERY, Self)
    }

    #[inline]
    pub(crate) fn get(self) -> Option<u32> {
        (self != Self::EVERY).then_some(self.0)
    }

    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        (self == other) | (self.max(other) == Self::EVERY)
    }
}

impl Default for Space {
    fn default() -> Self {
        Self::EVERY
    }
}
