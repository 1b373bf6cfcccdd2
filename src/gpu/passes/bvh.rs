//! Building a BVH on the device: a merge sort of the keys, then the nodes over them.
//!
//! Only the device knows how many leaves there are, so the dispatches are planned for the most that
//! there can be.

use super::counts;
use crate::error::Result;
use crate::gpu::body::PackedBody;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::numbers::wgsl_constants;

/// A leaf takes one key in each half of the buffer.
type Keys = [[u32; 4]; 2];
type Node = [u32; 12];

wgsl_constants!("bvh/levels", usize: TILE KEYS_PER_THREAD);
/// The most rounds that `merge_chunks` takes, which keeps its threads within their loop limit.
const MAX_EARLY_ROUNDS: u32 = 9;
/// How many late merges a sort should have if it seldom has leaves, and if it always has; see [`Leaves::sort`].
pub(crate) const FEW_MERGES: u32 = 3;
pub(super) const MANY_MERGES: u32 = 6;

/// The leaves that a sort is for.
#[derive(Clone, Copy)]
pub(crate) enum Leaves {
    AtMost(usize),
    /// At most this many, with dispatches that `plan_bvh` has sized.
    Planned(usize),
}

impl Leaves {
    /// A workgroup for each tile.
    pub(super) fn tiles(self) -> Groups {
        match self {
            Self::AtMost(count) => Groups::Direct(count.div_ceil(TILE)),
            Self::Planned(_) => counts::EACH_TILE,
        }
    }

    fn merges(self) -> Groups {
        match self {
            Self::AtMost(count) => Groups::for_threads(count.div_ceil(KEYS_PER_THREAD)),
            Self::Planned(_) => counts::EACH_MERGE_SHARE,
        }
    }

    /// Sorts the keys of the BVH that is selected.
    ///
    /// The early rounds of merging share one dispatch, in which each workgroup merges a chunk of its own. Each late round
    /// has a dispatch and the whole device. There are `late_merges` of those, or more if the early ones would be too many.
    pub(super) fn sort(self, pass: &mut Pass<'_>, late_merges: u32) -> Result<()> {
        let (Self::AtMost(count) | Self::Planned(count)) = self;
        let rounds = count.div_ceil(TILE).next_power_of_two().ilog2();
        let late_rounds = rounds.saturating_sub(MAX_EARLY_ROUNDS).max(late_merges).min(rounds);
        pass.run(Kernel::SortTiles, self.tiles())?;
        if late_rounds < rounds {
            pass.round(late_rounds).run(Kernel::MergeChunks, Groups::Direct(1 << late_rounds))?;
        }
        for rounds_after in (0..late_rounds).rev() {
            pass.round(rounds_after).run(Kernel::MergeRuns, self.merges())?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bvh {
    /// The BVH of the bodies that overflow the grid. Its last dispatch also stamps the grid.
    Overflow,
    /// The BVH of the static bodies or the targets. It serves every search until they change.
    Kept,
}

pub(super) fn allocate(recorder: &mut Recorder, nodes: Buffer, leaves: usize) -> Result<()> {
    recorder.allocate::<Keys>(Buffer::Keys, leaves)?;
    recorder.allocate::<Node>(nodes, nodes_over(leaves))
}

/// An upper bound of the number of nodes in a tree.
pub(super) fn nodes_over(leaves: usize) -> usize {
    leaves / 3 + 40
}

/// Allocates a new kept BVH, and clears the stamp of the old one.
pub(crate) fn renew_kept(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    leaves: usize,
) -> Result<()> {
    counts::clear(recorder, encoder, Buffer::KeptCounts);
    recorder.allocate::<PackedBody>(Buffer::KeptLeaves, leaves)?;
    allocate(recorder, Buffer::KeptNodes, leaves)
}

/// Stamps the kept BVH's counts, which tells later recordings that this pass ran to its end.
pub(crate) fn stamp_kept(pass: &mut Pass<'_>) -> Result<()> {
    pass.assign(Role::Counts, Buffer::KeptCounts).run(Kernel::Stamp, Groups::ONE)
}

impl Bvh {
    /// Makes this the BVH that kernels name.
    pub(crate) fn select(self, pass: &mut Pass<'_>) {
        let [tree, nodes, leaves] = match self {
            Self::Overflow => [Buffer::GridCounts, Buffer::OverflowNodes, Buffer::Sorted],
            Self::Kept => [Buffer::KeptCounts, Buffer::KeptNodes, Buffer::KeptLeaves],
        };
        pass.assign(Role::Tree, tree).assign(Role::Nodes, nodes).assign(Role::Leaves, leaves);
    }

    /// Selects it and sorts its keys; see [`Leaves::sort`].
    pub(crate) fn sort(self, pass: &mut Pass<'_>, leaves: Leaves, late_merges: u32) -> Result<()> {
        self.select(pass);
        leaves.sort(pass, late_merges)
    }

    /// Builds the nodes over the sorted keys, whose buffer is then idle.
    pub(crate) fn enclose(self, pass: &mut Pass<'_>, leaves: Leaves) -> Result<()> {
        pass.run(Kernel::BuildTiles, leaves.tiles())?;
        pass.round((self == Self::Overflow).into()).run(Kernel::BuildTop, Groups::ONE)
    }
}

/// The two kernels that search a BVH.
#[derive(Clone, Copy)]
pub(super) struct Traversal {
    /// Has a thread for each probe, and defers the probes that spend their budget.
    pub search: Kernel,
    /// Finishes the deferred probes.
    pub resume: Kernel,
}

impl Traversal {
    /// Searches the BVH that is selected.
    pub(super) fn run(self, pass: &mut Pass<'_>, round: u32, probes: Groups) -> Result<()> {
        debug_assert!(round < 2, "there are two lists of deferred probes");
        pass.round(round).run(self.search, probes)?;
        pass.run(self.resume, Groups::Indirect(Buffer::Keys, round))
    }
}
