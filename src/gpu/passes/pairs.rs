//! The broad phase on the device.

use super::bvh::{self, Bvh, Leaves};
use super::columns::{Columns, Work, each_body};
use super::output::Output;
use super::params::{Params, Stamp};
use super::{grid, queries};
use crate::error::Result;
use crate::gpu::body::{Filter, PackedBody};
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::numbers::wgsl_constants;
use crate::stats::Stage;

const TRAVERSAL: [Kernel; 2] = [Kernel::BvhPairs, Kernel::ResumePairs];

wgsl_constants!("bvh/search", usize: BUDGET);
/// A traversal spends under three of its budget on each leaf, pauses included, so one of no more leaves than this is
/// never deferred.
const NEVER_DEFERRED: usize = BUDGET / 6;

/// Where a search finds its bodies.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    /// In our buffers, but for the changes that wait in those of the sorted bodies and the keys. The static ones
    /// are among them, and if this recording's stamp is the kept one, it builds their BVH.
    Uploaded,
    /// In the host's buffers.
    Columns(&'a Columns),
    /// There too, with shapes.
    Poses(&'a Columns),
}

impl Input<'_> {
    pub(super) fn begin(
        self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        match self {
            Self::Uploaded => Ok(()),
            Self::Columns(columns) | Self::Poses(columns) => {
                columns.begin(recorder, encoder, params)
            }
        }
    }

    /// Fills the buffer of the bodies.
    pub(super) fn gather(self, pass: &mut Pass<'_>, params: &Params) -> Result<()> {
        let changes = params.changes.max(params.filter_changes) as usize;
        match self {
            Self::Uploaded => pass.run(Kernel::ApplyChanges, Groups::for_threads(changes)),
            Self::Columns(columns) => columns.run(pass, Kernel::GatherBodies, each_body(params)),
            Self::Poses(columns) => columns.run(pass, Kernel::GatherPoses, each_body(params)),
        }
    }
}

/// Makes the buffers that bodies are put in.
pub(crate) fn fit(recorder: &mut Recorder, params: &Params) -> Result<()> {
    recorder.fit::<PackedBody>(Buffer::Bodies, params.bodies as usize)?;
    recorder.fit::<Filter>(Buffer::Filters, (params.bodies + params.ignored / 2) as usize)?;
    grid::fit(recorder, params)
}

/// `use_order` is called while the keys are sorted.
fn build_static(
    pass: &mut Pass<'_>,
    params: &Params,
    leaves: Leaves,
    use_order: impl FnOnce(&mut Pass<'_>) -> Result<()>,
) -> Result<()> {
    pass.assign(Role::Counts, Buffer::KeptCounts).run(Kernel::ListStatic, each_body(params))?;
    Bvh::Kept.sort(pass, leaves, bvh::MANY_MERGES)?;
    use_order(pass)?;
    Bvh::Kept.enclose(pass, leaves)?;
    bvh::stamp_kept(pass)
}

/// Records the BVH of the static bodies that are given apart.
pub(crate) fn record_static(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: &Columns,
) -> Result<()> {
    let count = params.bodies as usize;
    recorder.fit::<PackedBody>(Buffer::Bodies, count)?;
    recorder.fit::<Filter>(Buffer::KeptFilters, count)?;
    bvh::renew_kept(recorder, encoder, count)?;
    columns.begin(recorder, encoder, params)?;
    recorder.pass(encoder, Stage::Order, None, |pass| {
        pass.assign(Role::Filters, Buffer::KeptFilters)
            .assign(Role::LeafFilters, Buffer::KeptFilters);
        Input::Columns(columns).gather(pass.assign(Role::Counts, Buffer::KeptCounts), params)?;
        build_static(pass, params, Leaves::AtMost(count), |_| Ok(()))
    })
}

/// The same for a level, whose bodies have been uploaded. It gets a tree for queries too.
pub(crate) fn record_level(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
) -> Result<()> {
    let count = params.bodies as usize;
    queries::fit_tree(recorder, Buffer::LevelTree, count)?;
    bvh::renew_kept(recorder, encoder, count)?;
    recorder.pass(encoder, Stage::Order, None, |pass| {
        pass.assign(Role::Bodies, Buffer::LevelBodies)
            .assign(Role::LeafFilters, Buffer::KeptFilters);
        pass.assign(Role::Poses, Buffer::LevelPoses).assign(Role::QueryTree, Buffer::LevelTree);
        let leaves = Leaves::AtMost(count);
        build_static(pass, params, leaves, |pass| queries::fit_sorted(pass, leaves))
    })
}

/// `statics` is how many bodies the kept BVH may have.
pub(crate) fn record_pairs(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    (input, statics): (Input<'_>, usize),
    output: &mut Output,
) -> Result<()> {
    let has_kept = params.kept != Stamp::NONE;
    let holds_statics = has_kept && matches!(input, Input::Uploaded);
    let moving = params.bodies as usize - if holds_statics { statics } else { 0 };
    let builds_kept = holds_statics && params.kept == params.serial;
    let is_step = params.has(Params::FINDS_CONTACTS);
    fit(recorder, params)?;
    if builds_kept {
        bvh::renew_kept(recorder, encoder, statics)?;
    }
    if params.ignored > 0 {
        let after_bodies = (Buffer::Filters, params.rows as usize * size_of::<Filter>());
        let bytes = params.ignored as usize * size_of::<[u32; 2]>();
        recorder.buffers.copy(encoder, (Buffer::Ignored, 0), after_bodies, bytes);
    }
    grid::clear(recorder, encoder, params);
    output.begin(recorder, encoder, params)?;
    input.begin(recorder, encoder, params)?;

    recorder.pass(encoder, Stage::Order, None, |pass| {
        input.gather(pass, params)?;
        if builds_kept {
            build_static(pass, params, Leaves::AtMost(statics), |_| Ok(()))?;
        }
        grid::build(pass, params, Kernel::SampleBodies)?;
        // The contacts of a heap cost far more than its sort, so a step spends no dispatch to hurry that.
        let merges = if is_step { 0 } else { bvh::FEW_MERGES };
        Bvh::Overflow.sort(pass, Leaves::Planned(moving), merges)?;
        Bvh::Overflow.enclose(pass, Leaves::Planned(moving))
    })?;

    let search = |pass: &mut Pass<'_>| {
        // The static bodies come first, so that their pairs are kept if room runs out.
        if has_kept {
            let filters = if holds_statics { Buffer::Filters } else { Buffer::KeptFilters };
            let probes = Work::Bodies.groups(params, Groups::for_threads(moving));
            Bvh::Kept.select(pass.assign(Role::LeafFilters, filters));
            match statics {
                ..=NEVER_DEFERRED => pass.round(1).run(Kernel::BvhPairs, probes)?,
                _ => bvh::traverse(pass, TRAVERSAL, 1, probes)?,
            }
        }
        Bvh::Overflow.select(pass.assign(Role::LeafFilters, Buffer::Filters));
        let with_images = Groups::for_threads(moving + grid::image_room(params));
        pass.run(Kernel::GridPairs, Work::BodiesAndImages.groups(params, with_images))?;
        bvh::traverse(pass, TRAVERSAL, 0, bvh::PLANNED_TRAVERSAL)
    };
    if !is_step {
        return output.pass(recorder, encoder, Stage::Search, search);
    }
    output.pass_without_header(recorder, encoder, Stage::Search, |pass| {
        search(pass)?;
        pass.run(Kernel::PlanNarrow, Groups::ONE)
    })
}
