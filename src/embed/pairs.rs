//! Results that stay on the device.

use super::PendingReport;
use super::results::Results;
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Params, Recorder};

/// The buffers that a search fills for the host's shaders; [`WGSL`](super::WGSL) declares them.
///
/// The pairs are in one binding and in no order. Whether they are all there is in the header.
/// Recording a search may replace the buffers: bind them afterwards, and again whenever
/// [`Self::generation`] has changed.
#[derive(Debug)]
pub struct GpuPairs {
    pub(super) results: Results,
    pub(super) has_lists: bool,
    capacity: usize,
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
            results: Results::new(gpu, &[Buffer::Offsets, Buffer::Partners])?,
            has_lists: false,
            capacity: 0,
        })
    }

    /// Makes the broad phase fill [`Self::offsets`] and [`Self::partners`] too. Neighbour searches
    /// always do.
    #[must_use]
    pub fn with_lists(self) -> Self {
        Self { has_lists: true, ..self }
    }

    /// The workgroup size that the indirect dispatch is for. The default is 64.
    #[must_use]
    pub fn with_workgroup_size(mut self, threads: u32) -> Self {
        self.results.set_workgroup_size(threads);
        self
    }

    /// The vertices that the indirect draw gives each pair. The default is 2, for a line.
    #[must_use]
    pub fn with_vertices_per_pair(mut self, vertices: u32) -> Self {
        self.results.vertices = vertices;
        self
    }

    /// The count at which a search gives up; see [`Backend::with_pair_limit`](crate::Backend::with_pair_limit).
    #[must_use]
    pub fn with_pair_limit(mut self, pairs: usize) -> Self {
        self.results.set_limit(pairs);
        self
    }

    /// Makes the next search have room for this many pairs, or for as many as one binding holds.
    pub fn reserve(&mut self, pairs: usize) {
        self.results.capacities.results.reserve(pairs);
    }

    /// The pairs that the last search had room for.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// A number that changes when a buffer is replaced, and that no other `GpuPairs` has.
    pub fn generation(&self) -> u64 {
        self.results.generation
    }

    /// A `JostleHeader`, for binding as storage or a uniform and for indirect calls.
    pub fn header(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Header)
    }

    /// An `array<JostlePair>`, of which the header's `count` are filled. It can be a vertex buffer.
    pub fn pairs(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Pairs)
    }

    /// An `array<u32>`: the list of body or agent `i` is `partners[offsets[i]..offsets[i + 1]]`.
    ///
    /// A broad phase fills it only after [`Self::with_lists`]. The lists hold the same pairs as
    /// [`Self::pairs`], so only some if room ran out.
    pub fn offsets(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Offsets)
    }

    /// An `array<u32>` of all the lists. A pair of bodies is in the lists of both. The nearest
    /// neighbours come nearest first, and other lists in no order.
    pub fn partners(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Partners)
    }

    /// Records a copy of the header and the stage times, to be read once `encoder` has run. If that
    /// report is read and says that room ran out, the next search makes enough.
    ///
    /// # Errors
    /// If the device fails.
    pub fn request_report(&self, encoder: &mut wgpu::CommandEncoder) -> Result<PendingReport> {
        self.results.request_report(encoder)
    }

    /// Sets the capacity in `params`, to at least `guess` pairs.
    pub(super) fn plan(
        &mut self,
        recorder: &Recorder,
        params: Params,
        guess: usize,
    ) -> Result<Params> {
        self.results.check_device("pairs", recorder)?;
        let capacity = self.results.capacities.results.plan::<[u32; 2]>(&recorder.gpu, guess);
        self.capacity = capacity as usize;
        Ok(Params { capacity, ..params })
    }
}
