//! The counting sort of bodies into the grid's cells.

use super::columns::Work;
use super::params::Params;
use super::{bvh, scan};
use crate::error::Result;
use crate::gpu::body::PackedBody;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};

/// The bytes of `Counts` before its stamp, and all of them.
const COUNTS_BEFORE_STAMP: usize = 32;
pub(crate) const COUNTS: usize = 36;

/// Where each bucket starts, and where the last ends.
fn starts(params: &Params) -> usize {
    (5 << params.cell_bits) / 4 + 1
}

/// How many images of bodies near a seam can search the grid. Bodies that need more go to the BVH.
pub(super) fn image_room(params: &Params) -> usize {
    let has_images = !params.period().is_open() && !params.has(Params::ARE_TARGETS);
    if has_images { params.bodies as usize / 2 + 64 } else { 0 }
}

/// Makes the buffers of a grid of the bodies, and of the BVH for those that overflow it.
pub(crate) fn fit(recorder: &mut Recorder, params: &Params) -> Result<()> {
    let count = params.bodies as usize;
    let with_images = (count + image_room(params)).min(recorder.gpu.room_for::<PackedBody>());
    recorder.fit::<PackedBody>(Buffer::Sorted, with_images.max(count))?;
    recorder.fit::<u32>(Buffer::Tags, count)?;
    bvh::fit(recorder, Buffer::OverflowNodes, count)?;
    let starts = scan::prepare(recorder, starts(params))?;
    recorder.fit::<u32>(Buffer::Starts, starts)
}

pub(crate) fn clear(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder, params: &Params) {
    recorder.buffers.clear(encoder, Buffer::Starts, 4 * starts(params));
    recorder.buffers.clear(encoder, Buffer::GridCounts, COUNTS_BEFORE_STAMP);
}

/// `sample` is the kernel that sizes the cells.
pub(crate) fn build(pass: &mut Pass<'_>, params: &Params, sample: Kernel) -> Result<()> {
    let bodies = Work::Bodies.groups(params, Groups::for_threads(params.bodies.max(1) as usize));
    let [sums, tiles] = scan::groups(starts(params));
    pass.assign(Role::Counts, Buffer::GridCounts).run(sample, Groups::ONE)?;
    pass.run(Kernel::CountCells, bodies)?;
    scan::run(
        pass,
        Buffer::Starts,
        [Work::Sums.groups(params, sums), Work::Scan.groups(params, tiles)],
    )?;
    pass.run(Kernel::FillCells, bodies)
}
