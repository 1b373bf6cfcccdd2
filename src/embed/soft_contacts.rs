//! What a query on a soft mesh leaves on the device.

use super::PendingReport;
use super::results::Results;
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Params, SoftContactRow};

/// The capacities for each vertex, until the host asks for more. A small mesh counts as having `MIN_VERTICES`.
const CONTACTS_PER_VERTEX: usize = 8;
const PAIRS_PER_VERTEX: usize = 32;
const MIN_VERTICES: usize = 4096;

/// The buffers that a [`GpuSoftMesh`](super::GpuSoftMesh) fills; [`WGSL`](super::WGSL) declares them.
///
/// The contacts and their lists are in no order. Whether they are all there is in the header. Recording may replace
/// the buffers: bind them afterwards, and again whenever [`Self::generation`] has changed.
#[derive(Debug)]
pub struct GpuSoftContacts {
    pub(super) results: Results,
}

impl GpuSoftContacts {
    /// Where the arguments of `dispatch_workgroups_indirect` are in [`Self::header`], for 64 threads to a workgroup.
    pub const DISPATCH_OFFSET: u64 = super::GpuPairs::DISPATCH_OFFSET;

    /// Empty results. A query makes room for at least 8 contacts a vertex.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        use Buffer::{Contacts, Offsets, Partners, SafeMotion};
        Ok(Self { results: Results::new(gpu, &[Contacts, Offsets, Partners, SafeMotion])? })
    }

    /// The count of pairs that may meet at which a query gives up; see
    /// [`Backend::with_pair_limit`](crate::Backend::with_pair_limit).
    #[must_use]
    pub fn with_pair_limit(mut self, pairs: usize) -> Self {
        self.results.set_limit(pairs);
        self
    }

    /// Makes the next query have room for this many contacts, or for as many as one binding holds.
    pub fn reserve(&mut self, contacts: usize) {
        let pairs = contacts.saturating_mul(PAIRS_PER_VERTEX / CONTACTS_PER_VERTEX);
        self.results.capacities.results.reserve(contacts);
        self.results.capacities.pairs.reserve(pairs);
    }

    /// A number that changes when a buffer is replaced, and that no other results have.
    pub fn generation(&self) -> u64 {
        self.results.generation
    }

    /// A `JostleHeader`, for binding as storage or a uniform and for indirect calls.
    pub fn header(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Header)
    }

    /// An `array<JostleSoftContact>`, of which the header's `count` are filled.
    pub fn contacts(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Contacts)
    }

    /// An `array<u32>`: the list of vertex `i` is `lists[offsets[i]..offsets[i + 1]]`.
    pub fn offsets(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Offsets)
    }

    /// An `array<u32>` of indices into [`Self::contacts`]. A contact is in the list of each of its `vertices`, once.
    pub fn lists(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Partners)
    }

    /// A `JostleSafeMotion`: how far the whole mesh and each vertex may move.
    ///
    /// It is safe even if the contacts ran out of room, as a pair with no room still holds its vertices back. If the
    /// search gave up, it is all zeros.
    pub fn safe_motion(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::SafeMotion)
    }

    /// As [`GpuPairs::request_report`](super::GpuPairs::request_report).
    ///
    /// # Errors
    /// If the device fails.
    pub fn request_report(&self, encoder: &mut wgpu::CommandEncoder) -> Result<PendingReport> {
        self.results.request_report(encoder)
    }

    /// Adds the capacities of these results to `params`.
    pub(super) fn plan(&self, params: Params) -> Params {
        let Results { gpu, capacities, .. } = &self.results;
        let vertices = MIN_VERTICES.max(params.agents as usize);
        let capacity = capacities.pairs.plan::<[u32; 2]>(gpu, PAIRS_PER_VERTEX * vertices);
        let contact_capacity =
            capacities.results.plan::<SoftContactRow>(gpu, CONTACTS_PER_VERTEX * vertices);
        Params { capacity, contact_capacity, ..params }.with_flag(Params::FINDS_CONTACTS, true)
    }
}
