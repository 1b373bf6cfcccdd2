//! Results that stay on the device.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::PendingReport;
use crate::backend::{DEFAULT_PAIR_LIMIT, HIGHEST_PAIR_LIMIT, unique};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Output, Params, Recorder, Staging, Stamp, Times};
use crate::stats::Stats;

/// The buffers that a search fills for the host's shaders; [`WGSL`](super::WGSL) declares them.
///
/// The pairs are in one binding and in no order. Whether they are all there is in the header.
/// Recording a search may replace the buffers: bind them afterwards, and again whenever
/// [`Self::generation`] has changed.
#[derive(Debug)]
pub struct GpuPairs {
    gpu: Gpu,
    output: Output,
    staging: Staging,
    /// The most that was reserved, or that a report found to be needed.
    wanted: Arc<AtomicU32>,
    capacity: usize,
    limit: usize,
    pub(super) has_lists: bool,
    workgroup_size: u32,
    vertices: u32,
    generation: u64,
    /// The last recording: its stamp, its timestamps and its cost.
    serial: Stamp,
    times: Times,
    stats: Stats,
}

impl GpuPairs {
    /// Where the arguments of `dispatch_workgroups_indirect` are in [`Self::header`].
    pub const DISPATCH_OFFSET: u64 = 16;
    /// Where the arguments of `draw_indirect` are in [`Self::header`].
    pub const DRAW_OFFSET: u64 = 32;

    /// Empty results. A search makes room for at least 4 pairs a body, or 32 neighbours an agent.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            output: Output::new(gpu)?,
            staging: Staging::default(),
            wanted: Arc::default(),
            capacity: 0,
            limit: DEFAULT_PAIR_LIMIT,
            has_lists: false,
            workgroup_size: 64,
            vertices: 2,
            generation: unique(),
            serial: Stamp::NONE,
            times: None,
            stats: Stats::default(),
        })
    }

    /// Has the broad phase fill [`Self::offsets`] and [`Self::partners`] too. Neighbour searches
    /// always do.
    #[must_use]
    pub fn with_lists(self) -> Self {
        Self { has_lists: true, ..self }
    }

    /// The workgroup size that the indirect dispatch is for. The default is 64.
    #[must_use]
    pub fn with_workgroup_size(self, threads: u32) -> Self {
        Self { workgroup_size: threads.clamp(1, 1 << 16), ..self }
    }

    /// The vertices that the indirect draw gives each pair. The default is 2, for a line.
    #[must_use]
    pub fn with_vertices_per_pair(self, vertices: u32) -> Self {
        Self { vertices, ..self }
    }

    /// The count at which a search gives up; see [`Backend::with_pair_limit`](crate::Backend::with_pair_limit).
    #[must_use]
    pub fn with_pair_limit(self, pairs: usize) -> Self {
        Self { limit: pairs.min(HIGHEST_PAIR_LIMIT), ..self }
    }

    /// Makes the next search have room for this many pairs, or for as many as one binding holds.
    pub fn reserve(&mut self, pairs: usize) {
        self.wanted.fetch_max(pairs.min(HIGHEST_PAIR_LIMIT) as u32, Ordering::Relaxed);
    }

    /// The pairs that the last search had room for.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// A number that changes when a buffer is replaced, and that no other `GpuPairs` has.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// A `JostleHeader`, for binding as storage or a uniform and for indirect calls.
    pub fn header(&self) -> &wgpu::Buffer {
        &self.output.buffers["header"].buffer
    }

    /// An `array<JostlePair>`, of which the header's `count` are filled. It can be a vertex buffer.
    pub fn pairs(&self) -> &wgpu::Buffer {
        &self.output.buffers["pairs"].buffer
    }

    /// An `array<u32>`: the list of body or agent `i` is `partners[offsets[i]..offsets[i + 1]]`.
    ///
    /// A broad phase fills it only after [`Self::with_lists`]. The lists hold the same pairs as
    /// [`Self::pairs`], so only some if room ran out.
    pub fn offsets(&self) -> &wgpu::Buffer {
        &self.output.buffers["offsets"].buffer
    }

    /// An `array<u32>` of all the lists. A pair of bodies is in the lists of both. The nearest
    /// neighbours come nearest first, and other lists in no order.
    pub fn partners(&self) -> &wgpu::Buffer {
        &self.output.buffers["partners"].buffer
    }

    /// Records a copy of the header and the stage times, to be read once `encoder` has run. If that
    /// report is read and says that room ran out, the next search makes enough.
    ///
    /// # Errors
    /// If the device fails.
    pub fn request_report(&self, encoder: &mut wgpu::CommandEncoder) -> Result<PendingReport> {
        let (mut stats, header) = (self.stats, [self.output.header()]);
        let readback = self.staging.record(&self.gpu, encoder, &self.times, &header, &mut stats)?;
        Ok(PendingReport::new(readback, self.serial, stats, Arc::clone(&self.wanted)))
    }

    /// Records `search` with room for at least `guess` pairs.
    pub(super) fn record(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: Params,
        guess: usize,
        search: impl FnOnce(
            &mut Recorder,
            &mut wgpu::CommandEncoder,
            &Params,
            &mut Output,
        ) -> Result<()>,
    ) -> Result<()> {
        if recorder.gpu.device() != self.gpu.device() {
            return Err(Error::invalid(
                "pairs",
                "of another device",
                "make it from the same `Gpu` as the search",
            ));
        }
        let wanted =
            guess.max(self.wanted.load(Ordering::Relaxed) as usize).max(self.capacity).max(64);
        self.capacity = wanted.min(self.gpu.room_for::<[u32; 2]>());
        let params = Params {
            capacity: self.capacity as u32,
            limit: self.limit as u32,
            host_group: self.workgroup_size,
            host_vertices: self.vertices,
            ..params
        };
        let before = self.output.buffers.bytes();
        self.serial = params.serial;
        let recorded = (recorder.start_in_encoder(encoder, &params))
            .and_then(|()| search(recorder, encoder, &params, &mut self.output));
        // These buffers only grow, so a change in their size shows every replacement.
        if self.output.buffers.bytes() != before {
            self.generation = unique();
        }
        self.stats = std::mem::take(&mut recorder.stats);
        self.stats.device_bytes = recorder.buffers.bytes() + self.output.buffers.bytes();
        self.times = recorder.times(self.has_lists || params.has(Params::ARE_TARGETS));
        recorded
    }
}
