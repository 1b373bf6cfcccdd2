//! The owner that all the primitives of a node share, so that a heap of one owner is passed over
//! whole.

use super::WIDTH;

/// The shared owners, by height and node. It is empty for a tree in which nothing has an owner.
#[derive(Clone, Debug, Default)]
pub(crate) struct Owners(Vec<Vec<Option<u32>>>);

impl Owners {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Sets every node from the owner in each slot. The result stays valid while primitives leave,
    /// or move and keep their owner.
    pub(super) fn fill(&mut self, heights: usize, slots: impl Iterator<Item = Option<u32>>) {
        self.0.resize_with(heights, Vec::new);
        self.0.iter_mut().for_each(Vec::clear);
        self.0[0].extend(slots);
        for height in 1..heights {
            let (below, above) = self.0.split_at_mut(height);
            let shared = |children: &[Option<u32>]| {
                children[0].filter(|_| children.iter().all(|&owner| owner == children[0]))
            };
            above[0].extend(below[height - 1].chunks(WIDTH).map(shared));
        }
    }

    #[inline]
    pub(super) fn at_height(&self, height: usize) -> Option<&[Option<u32>]> {
        self.0.get(height).map(Vec::as_slice)
    }
}
