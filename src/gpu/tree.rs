//! The device's tree: a merge sort of the keys, then the nodes over them.
//!
//! Only the device knows how many leaves there are. Dispatches are sized for all the bodies, and
//! their spare threads return at once.

use super::kernels::Kernel;
use super::recorder::{Binding, GROUP, GrowableBuffer, Pass, Recorder};
use crate::bvh::FilteredAabb;
use crate::error::Result;

type Key = [u32; 4];

/// Keys that a workgroup of `sort_tiles` sorts, and that a thread of `merge_runs` merges.
const TILE: usize = 256;
const KEYS_PER_THREAD: usize = 16;
/// Nodes that a thread of `build_tree` encloses.
const FAN: usize = 16;

#[derive(Debug, Default)]
pub(super) struct TreeStores {
    keys: [GrowableBuffer; 2],
    nodes: GrowableBuffer,
}

/// The buffers of a tree over at most `bodies` leaves.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    /// Keys go into the first, and pass back and forth as they are merged.
    pub keys: [Binding; 2],
    pub nodes: Binding,
    bodies: usize,
}

impl TreeStores {
    pub(super) fn fit(&mut self, recorder: &mut Recorder, bodies: usize) -> Result<Tree> {
        let [first, second] =
            self.keys.each_mut().map(|store| recorder.fit::<Key>(store, "keys", bodies));
        let nodes = recorder.fit::<FilteredAabb>(&mut self.nodes, "nodes", bodies / 3 + 40)?;
        Ok(Tree { keys: [first?, second?], nodes, bodies })
    }

    pub(super) fn bytes(&self) -> u64 {
        self.keys.iter().chain([&self.nodes]).map(GrowableBuffer::bytes).sum()
    }
}

impl Tree {
    fn merges(&self) -> u32 {
        self.bodies.div_ceil(TILE).next_power_of_two().ilog2()
    }

    pub(super) fn sorted_keys(&self) -> &Binding {
        &self.keys[self.merges() as usize % 2]
    }

    pub(super) fn build(
        &self,
        pass: &mut Pass<'_>,
        census: &Binding,
        items: &Binding,
    ) -> Result<()> {
        pass.run(Kernel::SortTiles, self.bodies.div_ceil(TILE) * GROUP, &[census, &self.keys[0]])?;
        for round in 0..self.merges() {
            let [from, to] = [round, round + 1].map(|round| &self.keys[round as usize % 2]);
            let threads = self.bodies.div_ceil(KEYS_PER_THREAD);
            pass.run(Kernel::MergeRuns, threads, &[&pass.recorder.round(round), census, from, to])?;
        }
        let (mut round, mut nodes) = (0, self.bodies);
        while nodes > 1 || round == 0 {
            nodes = nodes.div_ceil(FAN);
            let buffers =
                [&pass.recorder.round(round), census, items, self.sorted_keys(), &self.nodes];
            pass.run(Kernel::BuildTree, nodes, &buffers)?;
            round += 1;
        }
        Ok(())
    }
}
