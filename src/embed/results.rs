//! What pairs, contacts and hits on the device have in common: their header, room and reports.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::PendingReport;
use crate::backend::{DEFAULT_PAIR_LIMIT, HIGHEST_PAIR_LIMIT, unique};
use crate::error::{Error, Result};
use crate::gpu::{
    Buffer, Gpu, Header, Output, Params, Recorder, Staging, Stamp, Times, if_dropped,
};
use crate::stats::Stats;

/// The most that was reserved, used, or found by a report to be needed.
#[derive(Debug, Default)]
pub(super) struct Room(AtomicU32);

impl Room {
    pub(super) fn reserve(&self, count: usize) {
        self.0.fetch_max(count.min(HIGHEST_PAIR_LIMIT) as u32, Ordering::Relaxed);
    }

    /// The capacity for a recording: at least `guess`, and at most one binding of `T`.
    pub(super) fn capacity<T>(&self, gpu: &Gpu, guess: usize) -> u32 {
        self.reserve(guess.max(64));
        self.0.load(Ordering::Relaxed).min(gpu.room_for::<T>() as u32)
    }
}

/// For the results, and for the two stages that come before contacts.
#[derive(Debug, Default)]
pub(super) struct Rooms {
    pub results: Room,
    pub pairs: Room,
    pub part_pairs: Room,
}

/// The header that one recording is to write.
#[derive(Debug)]
struct DueHeader {
    gpu: Gpu,
    header: wgpu::Buffer,
}

impl DueHeader {
    /// If `encoder` is dropped while this lives, the header is cleared before the host's next submission. It would
    /// otherwise go on vouching for the last results.
    fn new(results: &Results, encoder: &wgpu::CommandEncoder) -> Arc<Self> {
        let header = results.buffer(Buffer::Header).clone();
        let due = Arc::new(Self { gpu: results.gpu.clone(), header });
        let weak = Arc::downgrade(&due);
        if_dropped(encoder, move || {
            if let Some(due) = weak.upgrade()
                && let Err(error) =
                    due.gpu.write(&due.header, bytemuck::bytes_of(&Header::default()))
            {
                log::warn!("the header of a dropped recording was not cleared: {error}");
            }
        });
        due
    }
}

#[derive(Debug)]
pub(super) struct Results {
    pub gpu: Gpu,
    pub output: Output,
    pub rooms: Arc<Rooms>,
    pub generation: u64,
    limit: usize,
    workgroup_size: u32,
    pub vertices: u32,
    staging: Staging,
    /// The last recording: its stamp, its header, its timestamps and its cost.
    pub serial: Stamp,
    due: Option<Arc<DueHeader>>,
    times: Times,
    stats: Stats,
}

impl Results {
    pub(super) fn new(gpu: &Gpu, names: &[Buffer]) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            output: Output::new(gpu, names)?,
            rooms: Arc::default(),
            generation: unique(),
            limit: DEFAULT_PAIR_LIMIT,
            workgroup_size: 64,
            vertices: 2,
            staging: Staging::default(),
            serial: Stamp::NONE,
            due: None,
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
        let (mut stats, header) = (self.stats, [self.output.header()]);
        let readback = self.staging.record(&self.gpu, encoder, &self.times, &header, &mut stats)?;
        Ok(PendingReport::new(readback, self.serial, stats, Arc::clone(&self.rooms)))
    }

    /// `name` is what an error calls these results.
    pub(super) fn check_device(&self, name: &'static str, recorder: &Recorder) -> Result<()> {
        if recorder.gpu.device() == self.gpu.device() {
            return Ok(());
        }
        Err(Error::invalid(name, "of another device", "make it from the same `Gpu` as the search"))
    }

    /// Has `search` fill the buffers.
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
        let (limit, host_group) = (self.limit as u32, self.workgroup_size);
        let params = Params { limit, host_group, host_vertices: self.vertices, ..params };
        let before = self.output.buffers.bytes();
        self.serial = params.serial;
        self.due = Some(DueHeader::new(self, encoder));
        let recorded = (recorder.start_in_encoder(encoder, &params))
            .and_then(|()| search(recorder, encoder, &params, &mut self.output));
        // These buffers only grow, so a change in their size shows every replacement.
        if self.output.buffers.bytes() != before {
            self.generation = unique();
        }
        self.stats = std::mem::take(&mut recorder.stats);
        self.stats.device_bytes = recorder.buffers.bytes() + self.output.buffers.bytes();
        self.times = recorder.take_times();
        recorded
    }
}
