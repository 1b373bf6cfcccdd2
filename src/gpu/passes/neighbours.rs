//! Neighbour searches on the device. Each counts its lists, and then fills them in place.

use super::bvh::{self, Bvh, Leaves};
use super::columns::Columns;
use super::output::Output;
use super::params::Params;
use super::{grid, pairs, scan};
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Recorder};
use crate::protocol::proxy::AgentProxy;
use crate::stats::Stage;

const WITHIN: (Kernel, [Kernel; 2]) =
    (Kernel::GridWithin, [Kernel::BvhWithin, Kernel::ResumeWithin]);
const NEAREST: (Kernel, [Kernel; 2]) =
    (Kernel::GridNearest, [Kernel::BvhNearest, Kernel::ResumeNearest]);

/// Takes in new targets: from the host's `columns`, or else as they have been uploaded.
pub(crate) fn record_targets(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: Option<&Columns>,
) -> Result<()> {
    let count = params.bodies as usize;
    pairs::fit(recorder, params)?;
    bvh::renew_kept(recorder, encoder, count)?;
    columns.map_or(Ok(()), |columns| columns.begin(recorder, encoder, params))?;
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
    let agents = Groups::for_threads(count);
    grid::fit(recorder, params)?;
    recorder.fit::<AgentProxy>(Buffer::Agents, count)?;
    // Every agent may be deferred in both rounds, and the lists have a header.
    recorder.fit::<[u32; 4]>(Buffer::Keys, count + 2)?;
    grid::clear(recorder, encoder, params);
    output.begin(recorder, encoder, params)?;
    output.begin_lists(recorder, encoder, [params.agents, params.capacity])?;
    columns.map_or(Ok(()), |columns| columns.begin(recorder, encoder, params))?;

    recorder.pass(encoder, Stage::Order, None, |pass| {
        if let Some(columns) = columns {
            columns.run(pass, Kernel::GatherAgents, agents)?;
        }
        if params.cell_bits > 0 {
            grid::build(pass, params, Kernel::SampleAgents)?;
        }
        pass.run(Kernel::Stamp, Groups::ONE)
    })?;

    output.pass(recorder, encoder, Stage::Search, |pass| {
        pass.round(0).run(WITHIN.0, agents)?;
        Bvh::Kept.select(pass);
        pass.run(Kernel::PlanBvh, Groups::ONE)?;
        let targets = Leaves::Planned(params.bodies as usize);
        Bvh::Kept.sort(pass, targets, bvh::MANY_MERGES)?;
        Bvh::Kept.enclose(pass, targets)?;
        bvh::traverse(pass, WITHIN.1, 0, bvh::PLANNED_TRAVERSAL)
    })?;

    output.pass(recorder, encoder, Stage::Lists, |pass| {
        let (in_grid, in_bvh) = if params.nearest == 0 { WITHIN } else { NEAREST };
        scan::run(pass, Buffer::Offsets, scan::groups(count + 1))?;
        pass.round(1).run(in_grid, agents)?;
        Bvh::Kept.select(pass);
        bvh::traverse(pass, in_bvh, 1, bvh::PLANNED_TRAVERSAL)
    })
}
