//! The buffers that one search fills.

use bytemuck::{Pod, Zeroable};

use super::Params;
use super::kernels::Kernel;
use super::recorder::{Binding, GrowableBuffer, Recorder};
use super::scan::Scan;
use crate::error::Result;
use crate::stats::Stage;

/// `JostleHeader` of `shaders/shared/host.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub count: u32,
    pub status: u32,
    pub needed: u32,
    pub invalid: u32,
    pub dispatch: [u32; 3],
    pub serial: u32,
    pub draw: [u32; 4],
}

impl Header {
    pub(crate) const COMPLETE: u32 = 1;
    pub(crate) const OUT_OF_ROOM: u32 = 2;
    pub(crate) const OVER_LIMIT: u32 = 3;
}

#[derive(Debug)]
pub(crate) struct Output {
    pub header: Binding,
    pub tally: Binding,
    pub pairs: GrowableBuffer,
    pub offsets: GrowableBuffer,
    pub partners: GrowableBuffer,
    scan: Scan,
}

impl Output {
    pub(crate) fn new(recorder: &mut Recorder) -> Result<Self> {
        Ok(Self {
            header: recorder.words("header")?,
            tally: recorder.words("tally")?,
            pairs: GrowableBuffer::default(),
            offsets: GrowableBuffer::default(),
            partners: GrowableBuffer::default(),
            scan: Scan::default(),
        })
    }

    /// Goes before a search.
    pub(super) fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.tally.buffer, 0, None);
        encoder.clear_buffer(&self.header.buffer, 0, None);
    }

    pub(crate) fn pairs(&mut self, recorder: &mut Recorder, params: &Params) -> Result<Binding> {
        recorder.fit::<[u32; 2]>(&mut self.pairs, "pairs", params.capacity as usize)
    }

    /// The offsets of `lists` lists, and their entries.
    pub(crate) fn lists(
        &mut self,
        recorder: &mut Recorder,
        params: &Params,
        lists: usize,
    ) -> Result<[Binding; 2]> {
        let entries = (params.capacity << params.mutual) as usize;
        Ok([
            recorder.fit::<u32>(&mut self.offsets, "offsets", Scan::padded(lists + 1))?,
            recorder.fit::<u32>(&mut self.partners, "partners", entries)?,
        ])
    }

    pub(crate) fn record_lists(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        lists: usize,
    ) -> Result<()> {
        let (pairs, [offsets, partners]) =
            (self.pairs(recorder, params)?, self.lists(recorder, params, lists)?);
        encoder.clear_buffer(&offsets.buffer, 0, None);
        encoder.clear_buffer(&self.header.buffer, 0, None);
        recorder.pass(encoder, Stage::Lists, |pass| {
            pass.run(
                Kernel::CountLists,
                params.capacity as usize,
                &[&self.tally, &pairs, &offsets],
            )?;
            self.scan.run(pass, &offsets, lists + 1)?;
            pass.run(
                Kernel::FillLists,
                params.capacity as usize,
                &[&self.tally, &pairs, &offsets, &partners],
            )?;
            pass.run(Kernel::RewriteHeader, 1, &[&self.tally, &self.header])
        })
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.pairs.bytes() + self.offsets.bytes() + self.partners.bytes() + self.scan.bytes()
    }
}
