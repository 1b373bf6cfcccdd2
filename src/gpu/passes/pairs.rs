//! The broad phase on the device.

use super::bvh::{self, Bvh};
use super::grid;
use super::output::Output;
use super::params::{Params, Stamp};
use super::spaces::{self, Rows};
use crate::error::Result;
use crate::gpu::body::{Filter, PackedBody};
use crate::gpu::device::buffers::Buffers;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::stats::Stage;

const TRAVERSAL: [Kernel; 2] = [Kernel::BvhPairs, Kernel::ResumePairs];

/// Where a search finds its bodies.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    /// In our buffers, but for the changes that wait in those of the sorted bodies and the keys. So
    /// many are static. If this recording's stamp is the kept one, it builds their BVH.
    Uploaded { statics: usize },
    /// In the host's buffers.
    Columns(&'a Buffers),
    /// There too, with shapes.
    Poses(&'a Buffers),
    /// In the buffer of the level's poses.
    Level,
}

impl Input<'_> {
    fn columns(&self) -> Buffers {
        match self {
            Self::Columns(columns) | Self::Poses(columns) => Buffers::clone(columns),
            Self::Uploaded { .. } | Self::Level => Buffers::default(),
        }
    }

    /// Fills the buffer of the bodies, unless they have been uploaded.
    pub(super) fn gather(self, pass: &mut Pass<'_>, params: &Params) -> Result<()> {
        let bodies = Groups::for_threads(params.bodies as usize);
        match self {
            Self::Uploaded { .. } => Ok(()),
            Self::Columns(_) => {
                pass.run(Kernel::GatherBodies, bodies)?;
                spaces::gather(pass, params, Rows::Filters)
            }
            Self::Poses(_) => {
                pass.run(Kernel::GatherPoses, bodies)?;
                spaces::gather(pass, params, Rows::Filters)?;
                pass.round(0).run(Kernel::BoundBodies, bodies)
            }
            Self::Level => {
                pass.alias(&[("poses", "level")]).round(1).run(Kernel::BoundBodies, bodies)
            }
        }
    }
}

/// Makes the buffers that bodies are put in.
pub(crate) fn fit(recorder: &mut Recorder, params: &Params) -> Result<()> {
    recorder.fit::<PackedBody>("bodies", params.bodies as usize)?;
    recorder.fit::<Filter>("filters", (params.bodies + params.ignored / 2) as usize)?;
    grid::fit(recorder, params)
}

fn build_static(pass: &mut Pass<'_>, params: &Params, most: usize) -> Result<()> {
    let bodies = Groups::for_threads(params.bodies as usize);
    pass.alias(&[("counts", "kept counts")]).run(Kernel::ListStatic, bodies)?;
    Bvh::Kept.build(pass, most, Groups::Direct(most.div_ceil(bvh::TILE)))?;
    bvh::stamp_kept(pass)
}

/// Records the BVH of the static bodies that are given apart.
pub(crate) fn record_static(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    input: Input<'_>,
) -> Result<()> {
    let count = params.bodies as usize;
    recorder.fit::<PackedBody>("bodies", count)?;
    recorder.fit::<Filter>("kept filters", count)?;
    bvh::renew_kept(recorder, encoder, count)?;
    recorder.pass(encoder, Stage::Order, &input.columns(), |pass| {
        pass.alias(&[("filters", "kept filters"), ("leaf_filters", "kept filters")]);
        pass.alias(&[("counts", "kept counts")]);
        input.gather(pass, params)?;
        build_static(pass, params, count)
    })
}

pub(crate) fn record_pairs(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    input: Input<'_>,
    output: &mut Output,
) -> Result<()> {
    let (count, has_kept) = (params.bodies as usize, params.kept != Stamp::NONE);
    let (kept_filters, statics) = match input {
        Input::Uploaded { statics } => ("filters", if has_kept { statics } else { 0 }),
        _ => ("kept filters", 0),
    };
    let builds_kept = statics > 0 && params.kept == params.serial;
    fit(recorder, params)?;
    if builds_kept {
        bvh::renew_kept(recorder, encoder, statics)?;
    }
    if params.ignored > 0 {
        let [table, filters] = ["ignored", "filters"].map(|name| &recorder.buffers[name].buffer);
        let after_bodies = (count * size_of::<Filter>()) as u64;
        encoder.copy_buffer_to_buffer(
            table,
            0,
            filters,
            after_bodies,
            8 * u64::from(params.ignored),
        );
    }
    grid::clear(recorder, encoder, params);
    output.begin(recorder, encoder, params)?;

    recorder.pass(encoder, Stage::Order, &input.columns(), |pass| {
        pass.alias(&[("counts", "grid counts"), ("leaf_filters", "filters")]);
        input.gather(pass, params)?;
        let changes = Groups::for_threads(params.changes.max(params.filter_changes) as usize);
        pass.alias(&[("changes", "sorted"), ("filter_changes", "keys")]);
        pass.run(Kernel::ApplyChanges, changes)?;
        if builds_kept {
            build_static(pass, params, statics)?;
        }
        grid::build(pass, params, Kernel::SampleBodies)?;
        Bvh::Overflow.build(pass, count - statics, bvh::PLANNED_TILES)?;
        pass.round(0).run(Kernel::Stamp, Groups::ONE)
    })?;

    output.pass(recorder, encoder, Stage::Search, |pass| {
        let probes = Groups::for_threads(count - statics);
        Bvh::Overflow.select(pass.alias(&[("leaf_filters", "filters")]));
        let with_images = count - statics + grid::image_room(params);
        pass.run(Kernel::GridPairs, Groups::for_threads(with_images))?;
        bvh::traverse(pass, TRAVERSAL, 0, bvh::PLANNED_TRAVERSAL)?;
        if has_kept {
            Bvh::Kept.select(pass.alias(&[("leaf_filters", kept_filters)]));
            bvh::traverse(pass, TRAVERSAL, 1, probes)?;
        }
        Ok(())
    })
}
