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
pub(crate) use traversal::Sight;

use crate::math::{Aabb3, Space};
use crate::util::prefetch::prefetch;
use crate::util::radix_sort::Sorter;
use crate::util::threads;

/// Leaf blocks that one thread fills at a time. A multiple of [`WIDTH`].
const BLOCKS_PER_JOB: usize = 512;

/// Primitives fetched in one tight loop, so that their cache misses overlap.
const GATHERED: usize = 128;

#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    /// Leaves first. The last level is one block, and an empty tree has no level.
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
        let slots = BLOCKS_PER_JOB * WIDTH;
        let blocks =
            leaves.chunks_mut(BLOCKS_PER_JOB).zip(parents.chunks_mut(BLOCKS_PER_JOB / WIDTH));
        let jobs = blocks.zip(self.order.chunks(slots).zip(extras.chunks_mut(slots)));
        threads::for_each(jobs, |((leaves, parents), (order, extras))| {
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
            node::enclose(leaves, parents);
        });
        for height in 2..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(height);
            node::enclose(&below[height - 1], &mut above[0]);
        }
    }

    /// A tree with any primitive has at least two levels, so that `fill` always has parents to write.
    fn resize(&mut self) {
        let (mut nodes, mut height) = (self.order.len(), 0);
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
    pub(crate) fn update(&mut self, slot: usize, mut primitive: FilteredAabb) {
        let mut node = slot;
        for level in &mut self.levels {
            let block = &mut level[node / WIDTH];
            if block.get(node % WIDTH) == primitive {
                return;
            }
            block.set(node % WIDTH, primitive);
            (primitive, node) = (block.union(), node / WIDTH);
        }
    }

    /// Whether the slot's primitive is on some layer.
    #[inline]
    pub(crate) fn is_occupied(&self, slot: usize) -> bool {
        self.levels[0][slot / WIDTH].get(slot % WIDTH).layers != 0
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

#[cfg(test)]
mod tests;
