//! Building a BVH on the device: a merge sort of the keys, then the nodes over them.
//!
//! Only the device knows how many leaves there are, so the dispatches are planned for the most that
//! there can be.

use super::grid::COUNTS;
use crate::error::Result;
use crate::gpu::body::PackedBody;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::numbers::wgsl_constants;

/// A key in each half of its buffer.
pub(super) type Keys = [[u32; 4]; 2];
type Node = [u32; 12];

wgsl_constants!("bvh/levels", usize: TILE KEYS_PER_THREAD);
/// The most rounds that `merge_chunks` takes, which keeps its threads within their loop limit.
const MOST_EARLY_ROUNDS: u32 = 9;

/// The traversal, as `plan_bvh` has sized it.
pub(crate) const PLANNED_TRAVERSAL: Groups = Groups::Indirect(Buffer::Dispatches, 1);

/// The leaves that a sort is for.
#[derive(Clone, Copy)]
pub(crate) enum Leaves {
    AtMost(usize),
    /// The same, with dispatches that `plan_bvh` has sized.
    Planned(usize),
}

impl Leaves {
    /// A workgroup for each tile.
    pub(super) fn tiles(self) -> Groups {
        match self {
            Self::AtMost(most) => Groups::Direct(most.div_ceil(TILE)),
            Self::Planned(_) => Groups::Indirect(Buffer::Dispatches, 0),
        }
    }

    fn merges(self) -> Groups {
        match self {
            Self::AtMost(most) => Groups::for_threads(most.div_ceil(KEYS_PER_THREAD)),
            Self::Planned(_) => Groups::Indirect(Buffer::Dispatches, 3),
        }
    }

    /// Sorts the keys of the BVH that is selected. The last merges, as many as are `wanted`, get a dispatch each and
    /// the whole device. A sort that is mostly empty wants few.
    pub(super) fn sort(self, pass: &mut Pass<'_>, wanted: u32) -> Result<()> {
        let (Self::AtMost(most) | Self::Planned(most)) = self;
        let rounds = most.div_ceil(TILE).next_power_of_two().ilog2();
        let late = rounds.saturating_sub(MOST_EARLY_ROUNDS).max(wanted).min(rounds);
        pass.run(Kernel::SortTiles, self.tiles())?;
        if late < rounds {
            pass.round(late).run(Kernel::MergeChunks, Groups::Direct(1 << late))?;
        }
        (0..late).rev().try_for_each(|left| pass.round(left).run(Kernel::MergeRuns, self.merges()))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bvh {
    /// Of the bodies that overflow the grid. Its last dispatch also vouches for the grid.
    Overflow,
    /// Of static bodies or targets. It serves every search until they change.
    Kept,
}

pub(crate) fn fit(recorder: &mut Recorder, nodes: Buffer, leaves: usize) -> Result<()> {
    recorder.fit::<Keys>(Buffer::Keys, leaves)?;
    recorder.fit::<Node>(nodes, nodes_over(leaves))
}

/// Room for all the nodes of a tree.
pub(super) fn nodes_over(leaves: usize) -> usize {
    leaves / 3 + 40
}

/// Makes room for a new kept BVH, and forgets the old.
pub(crate) fn renew_kept(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    leaves: usize,
) -> Result<()> {
    recorder.buffers.clear(encoder, Buffer::KeptCounts, COUNTS);
    recorder.fit::<PackedBody>(Buffer::KeptLeaves, leaves)?;
    fit(recorder, Buffer::KeptNodes, leaves)
}

/// Vouches for the kept BVH's counts.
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
    pub(crate) fn sort(self, pass: &mut Pass<'_>, leaves: Leaves, wanted: u32) -> Result<()> {
        self.select(pass);
        leaves.sort(pass, wanted)
    }

    /// Builds the nodes over the sorted keys, whose buffer is then idle.
    pub(crate) fn enclose(self, pass: &mut Pass<'_>, leaves: Leaves) -> Result<()> {
        pass.run(Kernel::BuildTiles, leaves.tiles())?;
        pass.round((self == Self::Overflow).into()).run(Kernel::BuildTop, Groups::ONE)
    }
}

/// The late merges of a sort that seldom has leaves, and of one that always has.
pub(crate) const FEW_MERGES: u32 = 3;
pub(super) const MANY_MERGES: u32 = 6;

/// Runs a traversal, and then the kernel that finishes what it deferred.
pub(crate) fn traverse(
    pass: &mut Pass<'_>,
    [search, resume]: [Kernel; 2],
    round: u32,
    probes: Groups,
) -> Result<()> {
    pass.round(round).run(search, probes)?;
    pass.run(resume, Groups::Indirect(Buffer::Keys, round))
}
