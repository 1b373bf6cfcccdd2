//! The CPU's bounding volume hierarchy for what moves: it serves the broad phase, neighbours and
//! scene queries.
//!
//! It is a packed Hilbert R-tree (Kamel and Faloutsos, 1993) eight children wide. Boxes are ordered
//! along the curve and grouped by eights, level upon level, so there are no child pointers: node
//! `i` of height `h` is lane `i % 8` of block `i / 8` in level `h`, and its children are block `i`
//! of level `h - 1`. A node of height 0 is a primitive, and its index there is the primitive's
//! *slot*.

mod cone;
mod half_space;
mod hilbert;
mod node;
mod order;
mod owners;
mod pair_traversal;
mod rebuild_heuristic;
mod spaces;
mod traversal;

use std::ops::Range;

pub(crate) use cone::Cone;
pub(crate) use half_space::HalfSpace;
use node::Block;
pub(crate) use node::{FilteredAabb, WIDTH, lanes};
pub(crate) use order::along_curve;
use owners::Owners;
pub(crate) use pair_traversal::PairTraversal;
pub(crate) use rebuild_heuristic::RebuildHeuristic;
use spaces::Spaces;
pub(crate) use spaces::{SpaceBlock, SpaceRange};
pub(crate) use traversal::{SearchVolume, TreeFilter};

use crate::math::{Aabb3, Space};
use crate::util::prefetch::prefetch;
use crate::util::radix_sort::Sorter;
use crate::util::threads;

/// How many leaf blocks one thread fills at a time. It is a multiple of [`WIDTH`].
const BLOCKS_PER_JOB: usize = 512;

/// How many primitives are fetched in one tight loop, so that their cache misses overlap.
const GATHERED: usize = 128;

#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    /// The leaves come first. The last level is one block, and an empty tree has no level.
    levels: Vec<Vec<Block>>,
    /// The caller's index of the primitive in each slot.
    order: Vec<u32>,
    /// Whether neighbours in `order` need not be near each other.
    is_unsorted: bool,
    owners: Owners,
    spaces: Spaces,
}

impl Bvh {
    pub(crate) fn from_boxes(boxes: &[Aabb3]) -> Self {
        let mut tree = Self::default();
        let place = |index: usize| Some((boxes[index].center(), Space::EVERY));
        tree.reorder(&mut Sorter::default(), boxes.len(), place);
        tree.fill(&mut Vec::new(), |index| (FilteredAabb::new(boxes[index]), ()));
        tree
    }

    /// Orders the indices below `count` that have a centre and a space. [`Self::fill`] must follow.
    pub(crate) fn reorder(
        &mut self,
        sorter: &mut Sorter,
        count: usize,
        place: impl Fn(usize) -> Option<(glam::Vec3, Space)> + Sync,
    ) {
        along_curve(sorter, count, place, &mut self.order);
        self.is_unsorted = false;
    }

    /// As [`Self::reorder`], for a list of indices.
    pub(crate) fn reorder_listed(
        &mut self,
        sorter: &mut Sorter,
        indices: &[u32],
        place: impl Fn(usize) -> (glam::Vec3, Space) + Sync,
    ) {
        if indices.is_empty() {
            return self.order.clear();
        }
        self.reorder(sorter, indices.len(), |at| Some(place(indices[at] as usize)));
        threads::for_each(self.order.chunks_mut(BLOCKS_PER_JOB * WIDTH * WIDTH), |order| {
            order.iter_mut().for_each(|index| *index = indices[*index as usize]);
        });
    }

    /// Takes the indices as they come, for a few scattered primitives that are to search another
    /// tree. [`Self::fill`] must follow.
    pub(crate) fn set_order(&mut self, indices: impl Iterator<Item = u32>) {
        self.order.clear();
        indices.for_each(|index| self.order.push(index));
        self.is_unsorted = true;
    }

    /// Has pair traversals pass over nodes whose primitives all have the same owner, until the next
    /// fill.
    pub(crate) fn set_owners(&mut self, by_slot: impl Iterator<Item = Option<u32>>) {
        self.owners.fill(self.levels.len(), by_slot);
    }

    /// Has every search keep to its own spaces, until the next fill.
    pub(crate) fn set_spaces(&mut self, by_slot: &[Space]) {
        debug_assert_eq!(by_slot.len(), self.order.len());
        self.spaces.fill(self.levels.len(), by_slot);
    }

    /// The spaces of each block of slots, or nothing if no primitive has one.
    #[inline(always)]
    pub(crate) fn leaf_spaces(&self) -> &[SpaceBlock] {
        self.spaces.levels().first().map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub(crate) fn is_in_space(&self, slot: usize, space: Space) -> bool {
        let leaf = self.leaf_spaces().get(slot / WIDTH);
        leaf.map_or(SpaceRange::ALL, |leaf| leaf.get(slot % WIDTH)) == space.into()
    }

    /// The box about all primitives, of a tree that has a slot.
    pub(crate) fn bounds(&self) -> Aabb3 {
        let all = self.levels[self.levels.len() - 1][0].union();
        Aabb3::new(all.min, all.max)
    }

    /// Sets every box from `fetch`, whose second result goes to `extras` by slot. It is called twice
    /// for each primitive, so it should only read.
    pub(crate) fn fill<T: Copy + Default + Send>(
        &mut self,
        extras: &mut Vec<T>,
        fetch: impl Fn(usize) -> (FilteredAabb, T) + Sync,
    ) {
        self.resize();
        self.owners.clear();
        self.spaces.clear(self.order.len());
        extras.resize(self.order.len(), T::default());
        let [leaves, parents, ..] = &mut self.levels[..] else { return };
        let slots_per_job = BLOCKS_PER_JOB * WIDTH;
        let blocks =
            leaves.chunks_mut(BLOCKS_PER_JOB).zip(parents.chunks_mut(BLOCKS_PER_JOB / WIDTH));
        let slots = self.order.chunks(slots_per_job).zip(extras.chunks_mut(slots_per_job));
        threads::for_each(blocks.zip(slots), |((leaves, parents), (order, extras))| {
            fill_leaves(leaves, order, extras, &fetch);
            node::enclose(leaves, parents);
        });
        for height in 2..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(height);
            node::enclose(&below[height - 1], &mut above[0]);
        }
        if cfg!(debug_assertions) {
            self.check(0..self.order.len());
        }
    }

    /// A tree with any primitive has at least two levels, so that `fill` always has parents to write.
    fn resize(&mut self) {
        let mut nodes = self.order.len();
        let mut height = 0;
        while nodes > 1 || (nodes == 1 && height < 2) {
            nodes = nodes.div_ceil(WIDTH);
            if self.levels.len() == height {
                self.levels.push(Vec::new());
            }
            self.levels[height].resize(nodes, Block::EMPTY);
            height += 1;
        }
        self.levels.truncate(height);
    }

    /// Replaces one primitive and refits its ancestors. The order ages, but every answer stays right.
    pub(crate) fn update(&mut self, slot: usize, primitive: FilteredAabb) {
        let mut node = slot;
        let mut aabb = primitive;
        for level in &mut self.levels {
            let block = &mut level[node / WIDTH];
            if block.get(node % WIDTH) == aabb {
                break;
            }
            block.set(node % WIDTH, aabb);
            aabb = block.union();
            node /= WIDTH;
        }
        if cfg!(debug_assertions) {
            self.check(slot..slot + 1);
        }
    }

    /// Asserts the tree's invariants, for the nodes above the `slots` that have just been written.
    ///
    /// Each level has just the blocks that its nodes need, and the last has one. Lanes past a
    /// level's last node are empty. Each inner node is exactly the union of its children, in box
    /// and in filter.
    fn check(&self, slots: Range<usize>) {
        assert!(self.levels.len() >= 2 && self.levels[self.levels.len() - 1].len() == 1);
        let mut node_count = self.order.len();
        let mut nodes = slots;
        for (height, level) in self.levels.iter().enumerate() {
            assert_eq!(level.len(), node_count.div_ceil(WIDTH));
            for spare in node_count..level.len() * WIDTH {
                assert_eq!(level[spare / WIDTH].get(spare % WIDTH), FilteredAabb::NONE);
            }
            let Some(above) = self.levels.get(height + 1) else { break };
            node_count = level.len();
            nodes = nodes.start / WIDTH..nodes.end.div_ceil(WIDTH);
            for node in nodes.clone() {
                let held = above[node / WIDTH].get(node % WIDTH);
                assert!(
                    held.is_same(&level[node].union()),
                    "node {node} above level {height} is stale"
                );
            }
        }
    }

    #[inline]
    pub(crate) fn primitive(&self, slot: usize) -> FilteredAabb {
        self.levels[0][slot / WIDTH].get(slot % WIDTH)
    }

    /// Whether the slot's primitive is on some layer.
    #[inline]
    pub(crate) fn is_occupied(&self, slot: usize) -> bool {
        self.primitive(slot).layers != 0
    }

    /// The box about each block of [`WIDTH`] slots.
    pub(crate) fn leaf_boxes(&self) -> impl Iterator<Item = FilteredAabb> {
        let leaves = 0..self.order.len().div_ceil(WIDTH);
        leaves.map(|leaf| self.levels[1][leaf / WIDTH].get(leaf % WIDTH))
    }

    /// The caller's index of the primitive in each slot.
    #[inline]
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }
}

/// Fetches the primitives that `order` names into `leaves`, and their second results into `extras`.
#[inline]
fn fill_leaves<T>(
    leaves: &mut [Block],
    order: &[u32],
    extras: &mut [T],
    fetch: &impl Fn(usize) -> (FilteredAabb, T),
) {
    let slots = order.chunks(GATHERED).zip(extras.chunks_mut(GATHERED));
    let mut primitives = [FilteredAabb::NONE; GATHERED];
    for (leaves, (order, extras)) in leaves.chunks_mut(GATHERED / WIDTH).zip(slots) {
        prefetch(order, |index| fetch(index).0.min.x.to_bits());
        for ((primitive, extra), &index) in primitives.iter_mut().zip(extras).zip(order) {
            (*primitive, *extra) = fetch(index as usize);
        }
        primitives[order.len()..].fill(FilteredAabb::NONE);
        node::transpose(&primitives, leaves);
    }
}

#[cfg(test)]
mod tests;
