//! What only the device knows: the `Counts` of `shaders/shared/common.wgsl`, and the dispatches that kernels size
//! from them; see `shaders/bvh/plan.wgsl`.

use crate::gpu::device::names::Buffer;
use crate::gpu::device::recorder::{Groups, Recorder};

/// A workgroup for each tile of the leaves that are to be sorted.
pub(super) const EACH_TILE: Groups = Groups::Indirect(Buffer::Dispatches, 0);
/// A thread for each body or agent that is to traverse a BVH, or for each pair of elements that is to be decided.
pub(super) const EACH_PROBE: Groups = Groups::Indirect(Buffer::Dispatches, 1);
/// A thread for each pair or contact that the last header has counted.
pub(super) const EACH_RESULT: Groups = Groups::Indirect(Buffer::Dispatches, 2);
/// A thread for each share of a merge of the leaves' keys.
pub(super) const EACH_MERGE_SHARE: Groups = Groups::Indirect(Buffer::Dispatches, 3);

/// The size of `Counts`, whose last word is its stamp.
const BYTES: usize = 36;

pub(super) fn clear(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder, counts: Buffer) {
    recorder.buffers.clear(encoder, counts, BYTES);
}

/// Leaves the stamp, by which an upload of changes knows that the upload before it ran.
pub(super) fn clear_but_stamp(
    recorder: &Recorder,
    encoder: &mut wgpu::CommandEncoder,
    counts: Buffer,
) {
    recorder.buffers.clear(encoder, counts, BYTES - size_of::<u32>());
}
