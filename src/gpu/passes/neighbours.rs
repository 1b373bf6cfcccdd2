//! Neighbour searches on the device. Each counts its lists, and then fills them in place.

use super::bvh::{self, Bvh, Leaves, Traversal};
use super::columns::Columns;
use super::counts::EACH_PROBE;
use super::output::Output;
use super::{grid, input, scan};
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::params::Params;
use crate::protocol::proxy::AgentProxy;
use crate::stats::Stage;

const WITHIN: Traversal = Traversal { search: Kernel::BvhWithin, resume: Kernel::ResumeWithin };
const NEAREST: Traversal = Traversal { search: Kernel::BvhNearest, resume: Kernel::ResumeNearest };

/// Takes in new targets: from the host's `columns`, or else as they have been uploaded.
pub(crate) fn record_targets(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: Option<&Columns>,
) -> Result<()> {
    let count = params.bodies as usize;
    input::allocate(recorder, params)?;
    bvh::renew_kept(recorder, encoder, count)?;
    if let Some(columns) = columns {
        columns.begin(recorder, encoder, params)?;
    }
    recorder.pass(encoder, Stage::Order, None, |pass| {
        if let Some(columns) = columns {
            pass.assign(Role::Counts, Buffer::KeptCounts);
            columns.run(pass, Kernel::GatherBodies, Groups::for_threads(count))?;
        }
        bvh::stamp_kept(pass)
    })
}

/// Records a search of those targets, by the agents in `columns` or else those that were uploaded.
pub(crate) fn record_neighbours(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: Option<&Columns>,
    output: &mut Output,
) -> Result<()> {
    let count = params.agents as usize;

    grid::allocate(recorder, params)?;
    recorder.allocate::<AgentProxy>(Buffer::Agents, count)?;
    // Every agent may be deferred in both rounds, and the lists have a header.
    recorder.allocate::<[u32; 4]>(Buffer::Keys, count + 2)?;
    grid::clear(recorder, encoder, params);
    output.begin(recorder, encoder, params)?;
    output.begin_lists(recorder, encoder, params.agents, params.capacity)?;
    if let Some(columns) = columns {
        columns.begin(recorder, encoder, params)?;
    }

    recorder.pass(encoder, Stage::Order, None, |pass| {
        if let Some(columns) = columns {
            columns.run(pass, Kernel::GatherAgents, Groups::for_threads(count))?;
        }
        if params.cell_bits > 0 {
            grid::build(pass, params, Kernel::SampleAgents)?;
        }
        pass.run(Kernel::Stamp, Groups::ONE)
    })?;

    output.pass(recorder, encoder, Stage::Search, |pass| count_lists(pass, params))?;
    output.pass(recorder, encoder, Stage::Lists, |pass| fill_lists(pass, params))
}

/// Counts what each agent sees. The targets' BVH is built the first time that the grid can't serve some agent.
fn count_lists(pass: &mut Pass<'_>, params: &Params) -> Result<()> {
    let targets = Leaves::Planned(params.bodies as usize);
    pass.round(0).run(Kernel::GridWithin, Groups::for_threads(params.agents as usize))?;
    Bvh::Kept.select(pass);
    pass.run(Kernel::PlanBvh, Groups::ONE)?;
    Bvh::Kept.sort(pass, targets, bvh::MANY_MERGES)?;
    Bvh::Kept.enclose(pass, targets)?;
    WITHIN.run(pass, 0, EACH_PROBE)
}

fn fill_lists(pass: &mut Pass<'_>, params: &Params) -> Result<()> {
    let agents = params.agents as usize;
    let (in_grid, in_bvh) = if params.nearest == 0 {
        (Kernel::GridWithin, WITHIN)
    } else {
        (Kernel::GridNearest, NEAREST)
    };
    scan::run(pass, Buffer::Offsets, scan::groups(agents + 1))?;
    pass.round(1).run(in_grid, Groups::for_threads(agents))?;
    Bvh::Kept.select(pass);
    in_bvh.run(pass, 1, EACH_PROBE)
}
