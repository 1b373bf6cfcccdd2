//! What pairs, contacts and hits on the device have in common: their header, capacities and reports.

use std::sync::Arc;

use super::PendingReport;
use super::capacity::Capacities;
use crate::backend::{DEFAULT_PAIR_LIMIT, HIGHEST_PAIR_LIMIT, unique};
use crate::error::{Error, Result};
use crate::gpu::{
    Buffer, Gpu, Header, Output, Params, Recorder, Staging, Stamp, Times, if_dropped,
};
use crate::stats::Stats;

/// The header that one recording is to write.
#[derive(Debug)]
struct PendingHeader {
    gpu: Gpu,
    header: wgpu::Buffer,
}

impl PendingHeader {
    /// If `encoder` is dropped while this value lives, the header is cleared before the host's next submission. It would
    /// otherwise still say that the last recording's results are complete.
    fn new(results: &Results, encoder: &wgpu::CommandEncoder) -> Arc<Self> {
        let header = results.buffer(Buffer::Header).clone();
        let pending_header = Arc::new(Self { gpu: results.gpu.clone(), header });
        let weak = Arc::downgrade(&pending_header);
        if_dropped(encoder, move || {
            if let Some(pending_header) = weak.upgrade()
                && let Err(error) = pending_header
                    .gpu
                    .write(&pending_header.header, bytemuck::bytes_of(&Header::default()))
            {
                log::warn!("the header of a dropped recording was not cleared: {error}");
            }
        });
        pending_header
    }
}

#[derive(Debug)]
pub(super) struct Results {
    pub gpu: Gpu,
    pub output: Output,
    pub capacities: Arc<Capacities>,
    pub generation: u64,
    limit: usize,
    workgroup_size: u32,
    pub vertices: u32,
    staging: Staging,
    /// The last recording: its stamp, its header, its timestamps and its cost.
    pub serial: Stamp,
    pending_header: Option<Arc<PendingHeader>>,
    times: Option<Times>,
    stats: Stats,
}

impl Results {
    pub(super) fn new(gpu: &Gpu, names: &[Buffer]) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            output: Output::new(gpu, names)?,
            capacities: Arc::default(),
            generation: unique(),
            limit: DEFAULT_PAIR_LIMIT,
            workgroup_size: 64,
            vertices: 2,
            staging: Staging::default(),
            serial: Stamp::NONE,
            pending_header: None,
            times: None,
            stats: Stats::default(),
        })
    }

    pub(super) fn set_workgroup_size(&mut self, threads: u32) {
        self.workgroup_size = threads.clamp(1, 1 << 16);
    }

    pub(super) fn set_limit(&mut self, pairs: usize) {
        self.limit = pairs.min(HIGHEST_PAIR_LIMIT);
    }

    pub(super) fn buffer(&self, name: Buffer) -> &wgpu::Buffer {
        &self.output.buffers[name].buffer
    }

    pub(super) fn request_report(
        &self,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<PendingReport> {
        let mut stats = self.stats;
        let header = [self.output.header()];
        let readback =
            self.staging.record(&self.gpu, encoder, self.times.as_ref(), &header, &mut stats)?;
        Ok(PendingReport::new(readback, self.serial, stats, Arc::clone(&self.capacities)))
    }

    /// `name` is what an error calls these results.
    pub(super) fn check_device(&self, name: &'static str, recorder: &Recorder) -> Result<()> {
        if recorder.gpu.device() == self.gpu.device() {
            return Ok(());
        }
        Err(Error::invalid(name, "of another device", "make it from the same `Gpu` as the search"))
    }

    /// Starts a recording, in which `search` fills these buffers. The generation and the stats are updated even if it fails.
    pub(super) fn record(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: Params,
        search: impl FnOnce(
            &mut Recorder,
            &mut wgpu::CommandEncoder,
            &Params,
            &mut Output,
        ) -> Result<()>,
    ) -> Result<()> {
        debug_assert!(recorder.gpu.device() == self.gpu.device(), "`check_device` comes first");
        let params = Params {
            limit: self.limit as u32,
            host_group: self.workgroup_size,
            host_vertices: self.vertices,
            ..params
        };
        let bytes_before = self.output.buffers.bytes();
        self.serial = params.serial;
        self.pending_header = Some(PendingHeader::new(self, encoder));
        let recorded = (recorder.start_in_encoder(encoder, &params))
            .and_then(|()| search(recorder, encoder, &params, &mut self.output));
        // These buffers only grow, so a change in their size shows every replacement.
        if self.output.buffers.bytes() != bytes_before {
            self.generation = unique();
        }
        self.stats = std::mem::take(&mut recorder.stats);
        self.stats.device_bytes = recorder.buffers.bytes() + self.output.buffers.bytes();
        self.times = recorder.take_times();
        recorded
    }
}
