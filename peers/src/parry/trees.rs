//! The ways to find all pairs of boxes with parry's `Bvh`.
//!
//! Boxes are numbered with the moving ones first.

use rayon::prelude::*;

use super::parry::bounding_volume::{Aabb, BoundingVolume};
use super::parry::partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace};

pub type Pairs = Vec<(u32, u32)>;
/// A moving box, its number, and the margin of its leaf.
pub type Update = (Aabb, u32, f32);

/// Fewer queries than this are not worth a job of their own.
const QUERIES_A_JOB: usize = 128;

/// A tree that is kept from frame to frame.
pub struct Refitted {
    tree: Bvh,
    workspace: BvhWorkspace,
    statuses: Vec<BvhLeafUpdateStatus>,
}

impl Refitted {
    pub fn new(boxes: &[Aabb]) -> Self {
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, boxes);
        Self { tree, workspace: BvhWorkspace::default(), statuses: Vec::new() }
    }

    pub fn update(&mut self, updates: &[Update]) -> &Bvh {
        self.tree.insert_or_update_batch_partially_parallel(updates, &mut self.statuses);
        self.tree.optimize_incremental(&mut self.workspace);
        self.tree.refit_parallel(&mut self.workspace);
        &self.tree
    }
}

pub struct Statics {
    boxes: Vec<Aabb>,
    tree: Bvh,
    /// The number of the first.
    first: u32,
}

impl Statics {
    pub fn new(boxes: &[Aabb], moving: usize) -> Self {
        let boxes = boxes[moving..].to_vec();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        Self { boxes, tree, first: moving as u32 }
    }

    /// All pairs with a moving box. The smaller set queries the other's tree.
    pub fn pairs_with(&self, tree: &Bvh, moving: &[Aabb]) -> Pairs {
        let mut pairs = tree.traverse_bvtt_single_tree_parallel::<false>();
        if moving.len() < self.boxes.len() {
            pairs.par_extend(numbered(moving).flat_map_iter(|(i, aabb)| self.touching(i, aabb)));
        } else {
            pairs.par_extend(numbered(&self.boxes).flat_map_iter(|(j, aabb)| {
                tree.intersect_aabb(aabb).map(move |i| (i, self.first + j))
            }));
        }
        pairs
    }

    fn touching<'a>(&'a self, i: u32, aabb: &'a Aabb) -> impl Iterator<Item = (u32, u32)> {
        self.tree.intersect_aabb(aabb).map(move |j| (i, self.first + j))
    }
}

fn numbered<T: Sync>(items: &[T]) -> impl ParallelIterator<Item = (u32, &T)> {
    items.par_iter().enumerate().with_min_len(QUERIES_A_JOB).map(|(i, item)| (i as u32, item))
}

/// Change detection: leaves have margins, and only those that a box has left are searched again.
pub struct Incremental {
    moving: Refitted,
    leaves: Vec<Aabb>,
    /// The pairs whose leaves overlap.
    near: Pairs,
}

impl Incremental {
    pub fn new(moving: &[Aabb], statics: &Statics) -> Self {
        let mut refitted = Refitted::new(moving);
        let near = statics.pairs_with(refitted.update(&[]), moving);
        Self { moving: refitted, leaves: moving.to_vec(), near }
    }

    /// `boxes` are all of them, at this frame.
    pub fn pairs(&mut self, updates: &[Update], boxes: &[Aabb], statics: &Statics) -> Pairs {
        let mut near = self.moving.update(updates).traverse_bvtt_single_tree_parallel::<true>();
        let statuses = &self.moving.statuses;
        let changed = |i: u32| {
            statuses.get(i as usize).is_some_and(|&status| status != BvhLeafUpdateStatus::Unchanged)
        };
        near.par_extend(self.near.par_iter().filter(|&&(i, j)| !changed(i) && !changed(j)));
        if !statics.boxes.is_empty() {
            let leaves = self.leaves.par_iter_mut().zip(updates).with_min_len(QUERIES_A_JOB);
            near.par_extend(leaves.filter(|(_, update)| changed(update.1)).flat_map_iter(
                |(leaf, &(aabb, i, margin))| {
                    *leaf = aabb.loosened(margin);
                    statics.touching(i, leaf)
                },
            ));
        }
        self.near = near;
        let overlap = |&&(i, j): &&(u32, u32)| boxes[i as usize].intersects(&boxes[j as usize]);
        self.near.par_iter().with_min_len(QUERIES_A_JOB).filter(overlap).copied().collect()
    }
}
