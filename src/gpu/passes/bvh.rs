//! Building a BVH on the device: a merge sort of the keys, then the nodes over them.
//!
//! Only the device knows how many leaves there are, so the dispatches are planned for the most that
//! there can be.

use super::grid::COUNTS;
use crate::error::Result;
use crate::gpu::body::PackedBody;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::recorder::{Groups, Pass, Recorder};

/// A key in each half of its buffer.
type Keys = [[u32; 4]; 2];
type Node = [u32; 12];

/// Leaves of a workgroup of `sort_tiles` or `build_tiles`, and keys of a thread of `merge_runs`.
pub(crate) const TILE: usize = 256;
const KEYS_PER_THREAD: usize = 16;
/// The most rounds that `merge_chunks` takes, which keeps its threads within their loop limit.
const MOST_EARLY_ROUNDS: u32 = 9;

/// The tiles and the traversal, as `plan_bvh` has sized them.
pub(crate) const PLANNED_TILES: Groups = Groups::Indirect("dispatches", 0);
pub(crate) const PLANNED_TRAVERSAL: Groups = Groups::Indirect("dispatches", 1);

#[derive(Clone, Copy)]
pub(crate) enum Bvh {
    /// Of the bodies that overflow the grid. It is mostly empty, so it takes few dispatches.
    Overflow,
    /// Of static bodies or targets. It serves every search until they change.
    Kept,
    /// Of all the moving bodies, for rays. It is in the buffers of the overflow's.
    Moving,
}

pub(crate) fn fit(recorder: &mut Recorder, nodes: &'static str, leaves: usize) -> Result<()> {
    recorder.fit::<Keys>("keys", leaves)?;
    recorder.fit::<Node>(nodes, leaves / 3 + 40)
}

/// Makes room for a new kept BVH, and forgets the old.
pub(crate) fn renew_kept(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    leaves: usize,
) -> Result<()> {
    recorder.buffers.clear(encoder, "kept counts", COUNTS);
    recorder.fit::<PackedBody>("kept leaves", leaves)?;
    fit(recorder, "kept nodes", leaves)
}

/// Vouches for the kept BVH's counts.
pub(crate) fn stamp_kept(pass: &mut Pass<'_>) -> Result<()> {
    pass.alias(&[("counts", "kept counts")]).round(1).run(Kernel::Stamp, Groups::ONE)
}

impl Bvh {
    /// Makes this the BVH that kernels name. The keys' buffer is idle once it is built.
    pub(crate) fn select(self, pass: &mut Pass<'_>) {
        let [tree, nodes, leaves] = match self {
            Self::Overflow | Self::Moving => ["grid counts", "overflow nodes", "sorted"],
            Self::Kept => ["kept counts", "kept nodes", "kept leaves"],
        };
        pass.alias(&[("tree", tree), ("nodes", nodes), ("leaves", leaves), ("deferred", "keys")]);
    }

    pub(crate) fn build(
        self,
        pass: &mut Pass<'_>,
        most_leaves: usize,
        tiles: Groups,
    ) -> Result<()> {
        let rounds = most_leaves.div_ceil(TILE).next_power_of_two().ilog2();
        let wanted = match self {
            Self::Overflow => 3,
            Self::Kept | Self::Moving => 6,
        };
        let late = rounds.saturating_sub(MOST_EARLY_ROUNDS).max(wanted).min(rounds);
        self.select(pass);
        pass.run(Kernel::SortTiles, tiles)?;
        if late < rounds {
            pass.round(late).run(Kernel::MergeChunks, Groups::Direct(1 << late))?;
        }
        let threads = Groups::for_threads(most_leaves.div_ceil(KEYS_PER_THREAD));
        (0..late).rev().try_for_each(|left| pass.round(left).run(Kernel::MergeRuns, threads))?;
        pass.run(Kernel::BuildTiles, tiles)?;
        pass.run(Kernel::BuildTop, Groups::ONE)
    }
}

/// Runs a traversal, and then the kernel that finishes what it deferred.
pub(crate) fn traverse(
    pass: &mut Pass<'_>,
    [search, resume]: [Kernel; 2],
    round: u32,
    probes: Groups,
) -> Result<()> {
    pass.round(round).run(search, probes)?;
    pass.run(resume, Groups::Indirect("deferred", round))
}
