//! The counting sort of bodies into the grid's cells.

use super::columns::Work;
use super::scan::{self, ScanGroups};
use super::{bvh, counts};
use crate::error::Result;
use crate::gpu::body::PackedBody;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::params::Params;

/// The length of `Starts`, which holds where each bucket starts and where the last ends. The upper levels share a
/// quarter as many buckets as the lowest has.
fn starts(params: &Params) -> usize {
    (5 << params.cell_bits) / 4 + 1
}

/// How many images of bodies near a seam can search the grid. Bodies that need more go to the BVH.
pub(super) fn image_capacity(params: &Params) -> usize {
    let has_images = !params.period().is_open() && !params.has(Params::ARE_TARGETS);
    if has_images { params.bodies as usize / 2 + 64 } else { 0 }
}

/// Allocates the buffers of a grid of the bodies, and of the BVH for those that overflow it.
pub(super) fn allocate(recorder: &mut Recorder, params: &Params) -> Result<()> {
    let count = params.bodies as usize;
    let with_images =
        (count + image_capacity(params)).min(recorder.gpu.max_per_binding::<PackedBody>());
    recorder.allocate::<PackedBody>(Buffer::Sorted, with_images.max(count))?;
    recorder.allocate::<u32>(Buffer::Tags, count)?;
    bvh::allocate(recorder, Buffer::OverflowNodes, count)?;
    let starts = scan::prepare(recorder, starts(params))?;
    recorder.allocate::<u32>(Buffer::Starts, starts)
}

pub(super) fn clear(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder, params: &Params) {
    recorder.buffers.clear(encoder, Buffer::Starts, 4 * starts(params));
    counts::clear_but_stamp(recorder, encoder, Buffer::GridCounts);
}

/// Copies the bodies into `Sorted`, in cell order. `sample` is the kernel that sizes the cells.
pub(super) fn build(pass: &mut Pass<'_>, params: &Params, sample: Kernel) -> Result<()> {
    let bodies = Work::Bodies.groups(params, Groups::for_threads(params.bodies.max(1) as usize));
    let for_all = scan::groups(starts(params));
    let buckets = ScanGroups {
        sum: Work::Sums.groups(params, for_all.sum),
        scan: Work::Scan.groups(params, for_all.scan),
    };
    pass.assign(Role::Counts, Buffer::GridCounts).run(sample, Groups::ONE)?;
    pass.run(Kernel::CountCells, bodies)?;
    scan::run(pass, Buffer::Starts, buckets)?;
    pass.run(Kernel::FillCells, bodies)
}
