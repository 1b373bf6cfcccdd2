//! Says how long a tree's order is worth keeping while its primitives move.
//!
//! The work that a node causes goes with its volume, so the measure is how far volumes have strayed
//! from those that the last sort gave. Shrinking counts too: a scene that is gathered into a small
//! space and shuffled there has small nodes, and they all overlap.

use super::Bvh;
use super::node::{Block, WIDTH};

/// The mean change of volume at which the next search sorts anew, and at which this one does.
const SORT_NEXT: f32 = 1.3;
const SORT_NOW: f32 = 2.0;
/// How many searches sort without trying the old order, once that has failed.
const PAUSE: u32 = 8;

#[derive(Default)]
pub(crate) struct RebuildHeuristic {
    /// The perimeter of every inner node after the last sort, level by level.
    fresh: Vec<[f32; WIDTH]>,
    /// How many more sorts are due.
    sorts_due: u32,
}

impl RebuildHeuristic {
    pub(crate) fn is_sort_due(&self) -> bool {
        self.sorts_due > 0
    }

    /// Takes note of a tree that has just been sorted and filled.
    pub(crate) fn renew(&mut self, tree: &Bvh) {
        self.sorts_due = self.sorts_due.saturating_sub(1);
        self.fresh.clear();
        self.fresh.extend(tree.levels.iter().skip(1).flatten().map(|block| block.perimeters()));
    }

    /// Whether the tree, filled again in its old order, is fit to search.
    pub(crate) fn allows(&mut self, tree: &Bvh) -> bool {
        // Spaces lie on top of each other, so no volume shows that they have been shuffled.
        let mut worst = if tree.spaces.is_mixed { f32::INFINITY } else { 1.0 };
        let mut fresh = &self.fresh[..];
        for (below, level) in tree.levels.iter().zip(tree.levels.iter().skip(1)) {
            let fresh = fresh.split_off(..level.len().min(fresh.len())).unwrap_or_default();
            worst = worst.max(1.0 + total_volume_change(level, fresh) / below.len() as f32);
        }
        self.sorts_due = if worst > SORT_NOW { PAUSE } else { u32::from(worst > SORT_NEXT) };
        worst <= SORT_NOW
    }
}

/// The sum over one level's nodes of the share by which the larger of the old and new volumes
/// exceeds the smaller. Volumes are estimated from perimeters, which a flat box has too.
fn total_volume_change(level: &[Block], fresh: &[[f32; WIDTH]]) -> f32 {
    let mut by_lane = [0.0; WIDTH];
    for (block, fresh) in level.iter().zip(fresh) {
        for ((sum, now), &then) in by_lane.iter_mut().zip(block.perimeters()).zip(fresh) {
            let ratio = if now > then { now / then } else { then / now };
            *sum += ratio * ratio * ratio - 1.0;
        }
    }
    by_lane.iter().sum()
}
