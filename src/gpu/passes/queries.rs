//! The trees that queries search, and batches of queries. `shaders/query/fit.wgsl` says when a tree is sorted.

use super::bvh::{self, Leaves};
use super::columns::{Columns, Work, follow_live};
use super::counts;
use super::input::{self, Input};
use super::output::Output;
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::params::Params;
use crate::stats::Stage;

/// `JostleHit` and `JostleNearest`.
pub(crate) type HitRow = [u32; 8];
pub(crate) type NearestRow = [u32; 16];
/// An entry of a tree, and what each body takes of one with its share of the nodes.
type Entry = [u32; 12];
type EntryWithNodes = [u32; 17];

/// Checks that a tree of so many bodies fits one binding.
pub(crate) fn check_tree(recorder: &Recorder, bodies: usize) -> Result<()> {
    recorder.gpu.check_binding::<EntryWithNodes>(bodies, "bodies in a level or for queries")
}

pub(super) fn allocate_tree(recorder: &mut Recorder, tree: Buffer, bodies: usize) -> Result<()> {
    recorder.allocate::<Entry>(tree, 1 + bodies + bvh::nodes_over(bodies))
}

/// Fits a tree to the leaves that have just been sorted, and stamps it.
pub(super) fn fit_sorted(pass: &mut Pass<'_>, leaves: Leaves) -> Result<()> {
    pass.round(1).run(Kernel::FitTiles, leaves.tiles())?;
    pass.assign(Role::Counts, Buffer::GridCounts).run(Kernel::FitTop, Groups::ONE)
}

/// Records the tree of the moving bodies: those in `columns`, or else those of the recording `params.earlier`.
pub(crate) fn record_moving_tree(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: Option<&Columns>,
) -> Result<()> {
    let count = params.bodies as usize;
    let input = columns.map(Input::Poses);
    allocate_tree(recorder, Buffer::MovingTree, count)?;
    if let Some(input) = input {
        input::allocate(recorder, params)?;
        counts::clear(recorder, encoder, Buffer::GridCounts);
        input.begin(recorder, encoder, params)?;
    } else if params.has(Params::FOLLOWS_LIVE) {
        follow_live(recorder, encoder);
    }
    recorder.pass(encoder, Stage::Order, None, |pass| {
        if let Some(input) = input {
            input.gather(pass, params)?;
        }
        // Round 0 fits the tree in its last order. Unless that order has become too costly, the sort and round 1 are empty.
        pass.assign(Role::Tree, Buffer::QueryCounts).round(0);
        pass.run(Kernel::FitTiles, Work::Tiles.groups(params, Leaves::AtMost(count).tiles()))?;
        pass.run(Kernel::FitTop, Groups::ONE)?;
        Leaves::Planned(count).sort(pass, bvh::FEW_MERGES)?;
        fit_sorted(pass, Leaves::Planned(count))
    })
}

/// Records the answers, each a `T`, that `kernel` gives to the queries in `columns`.
pub(crate) fn record_answers<T>(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    kernel: Kernel,
    columns: &Columns,
    output: &mut Output,
) -> Result<()> {
    let count = params.agents as usize;
    recorder.allocate_in::<T>(&mut output.buffers, Buffer::Answers, count)?;
    output.begin(recorder, encoder, params)?;
    columns.begin(recorder, encoder, params)?;
    output.pass(recorder, encoder, Stage::Search, |pass| {
        columns.run(pass, kernel, Groups::for_threads(count))
    })
}
