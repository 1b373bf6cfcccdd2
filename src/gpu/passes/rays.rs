//! Rays on the device.

use super::bvh::{self, Bvh};
use super::grid::COUNTS;
use super::output::Output;
use super::pairs::{self, Input};
use super::params::{Params, Stamp};
use super::spaces::{self, Rows};
use crate::error::Result;
use crate::gpu::device::buffers::Buffers;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::recorder::{Groups, Recorder};
use crate::stats::Stage;

/// `Ray` of `shaders/ray/ray.wgsl`, and `JostleHit`.
pub(crate) type RayRow = [u32; 12];
pub(crate) type HitRow = [u32; 8];

/// Records a BVH of the moving bodies, in the buffers that a search for pairs has for its overflow.
pub(crate) fn record_ray_targets(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: &Buffers,
) -> Result<()> {
    pairs::fit(recorder, params)?;
    recorder.buffers.clear(encoder, "grid counts", COUNTS);
    recorder.pass(encoder, Stage::Order, columns, |pass| {
        let count = params.bodies as usize;
        pass.alias(&[("counts", "grid counts"), ("leaf_filters", "filters")]);
        Input::Poses(columns).gather(pass, params)?;
        pass.run(Kernel::ListStatic, Groups::for_threads(count))?;
        Bvh::Moving.build(pass, count, Groups::Direct(count.div_ceil(bvh::TILE)))?;
        pass.round(1).run(Kernel::Stamp, Groups::ONE)
    })
}

/// Records the first hits, on those bodies and the level, of the rays in `columns`.
pub(crate) fn record_rays(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: &Buffers,
    output: &mut Output,
) -> Result<()> {
    let count = params.agents as usize;
    recorder.fit::<RayRow>("rays", count)?;
    recorder.fit_in::<HitRow>(&mut output.buffers, "hits", count)?;
    output.begin(recorder, encoder, params)?;
    output.pass(recorder, encoder, Stage::Search, |pass| {
        let rays = Groups::for_threads(count);
        pass.include(columns).run(Kernel::GatherRays, rays)?;
        spaces::gather(pass, params, Rows::Rays)?;
        Bvh::Moving.select(pass.alias(&[("leaf_filters", "filters")]));
        pass.round(0).run(Kernel::CastRays, rays)?;
        if params.kept != Stamp::NONE {
            Bvh::Kept.select(pass.alias(&[("leaf_filters", "kept filters"), ("poses", "level")]));
            pass.round(1).run(Kernel::CastRays, rays)?;
        }
        Ok(())
    })
}
