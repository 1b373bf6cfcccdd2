//! The buffers that one search fills.

use bytemuck::{Pod, Zeroable};

use super::scan;
use crate::error::Result;
use crate::gpu::device::buffers::{Binding, Buffers};
use crate::gpu::device::context::Gpu;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::Buffer;
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::numbers::wgsl_constants;
use crate::gpu::params::Params;
use crate::stats::Stage;

wgsl_constants!("shared/host", u32: JOSTLE_COMPLETE JOSTLE_OUT_OF_ROOM JOSTLE_OVER_LIMIT);
wgsl_constants!("shared/common", pub(super) usize: COUNTERS);

/// `JostleHeader` of `shaders/shared/host.wgsl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub count: u32,
    pub status: u32,
    pub needed: u32,
    pub invalid: u32,
    pub dispatch: [u32; 3],
    pub serial: u32,
    pub draw: [u32; 4],
    pub needed_pairs: u32,
    pub needed_part_pairs: u32,
    pub began: u32,
    pub ended: u32,
}

impl Header {
    pub(crate) const COMPLETE: u32 = JOSTLE_COMPLETE;
    pub(crate) const OUT_OF_ROOM: u32 = JOSTLE_OUT_OF_ROOM;
    pub(crate) const OVER_LIMIT: u32 = JOSTLE_OVER_LIMIT;
    pub(crate) const WORDS: usize = size_of::<Self>() / 4;

    /// The header at the start of `words` and what follows it, if the recording with this stamp
    /// wrote it. Otherwise it is left over from another.
    pub(crate) fn split(words: &[u32], stamp: u32) -> Option<(Self, &[u32])> {
        let (header, rest) = words.split_first_chunk::<{ Self::WORDS }>()?;
        let header: Self = bytemuck::cast(*header);
        (header.serial == stamp).then_some((header, rest))
    }
}

#[derive(Debug)]
pub(crate) struct Output {
    pub buffers: Buffers,
}

impl Output {
    /// Makes the buffers that every search has, and the `others` that a host may ask for before any search has made them.
    pub(crate) fn new(gpu: &Gpu, others: &[Buffer]) -> Result<Self> {
        let names = [&[Buffer::Header, Buffer::PairCounts, Buffer::Pairs], others].concat();
        Ok(Self { buffers: gpu.create_buffers(&names)? })
    }

    /// The header, as the source of a readback.
    pub(crate) fn header(&self) -> (&Binding, usize) {
        (&self.buffers[Buffer::Header], Header::WORDS)
    }

    /// Clears the counters and allocates the pairs. It must be recorded before a search's first pass.
    pub(super) fn begin(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        self.buffers.clear(encoder, Buffer::PairCounts, size_of::<[u32; COUNTERS]>());
        let pairs = if params.has(Params::LISTS_ONLY) { 0 } else { params.capacity };
        recorder.allocate_in::<[u32; 2]>(&mut self.buffers, Buffer::Pairs, pairs as usize)
    }

    /// Allocates the lists, which have `entries` in all, and clears their offsets for the pass that counts those.
    pub(super) fn begin_lists(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        lists: u32,
        entries: u32,
    ) -> Result<()> {
        let offsets = scan::prepare(recorder, lists as usize + 1)?;
        recorder.allocate_in::<u32>(&mut self.buffers, Buffer::Offsets, offsets)?;
        self.buffers.clear(encoder, Buffer::Offsets, 4 * (lists as usize + 1));
        recorder.allocate_in::<u32>(&mut self.buffers, Buffer::Partners, entries as usize)
    }

    /// Records a pass that ends by writing the header, which until then says "unfinished".
    pub(super) fn pass(
        &self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        record: impl FnOnce(&mut Pass<'_>) -> Result<()>,
    ) -> Result<()> {
        self.pass_without_header(recorder, encoder, stage, |pass| {
            record(pass)?;
            let round = match stage {
                Stage::Narrow => 1,
                Stage::Lists => 2,
                _ => 0,
            };
            pass.round(round).run(Kernel::WriteHeader, Groups::ONE)
        })
    }

    /// Records a pass that clears the header, and leaves it for a later pass to write.
    pub(super) fn pass_without_header(
        &self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        record: impl FnOnce(&mut Pass<'_>) -> Result<()>,
    ) -> Result<()> {
        self.buffers.clear(encoder, Buffer::Header, size_of::<Header>());
        recorder.pass(encoder, stage, Some(&self.buffers), record)
    }
}
