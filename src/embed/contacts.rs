//! Contacts that stay on the device.

use super::PendingReport;
use super::results::Results;
use crate::error::{Error, Result};
use crate::gpu::{Buffer, ContactRow, Gpu, Lists, Needs, Params, PartPair, Patch};

/// The capacity that each body gets in one stage, until the host asks for more.
#[derive(Clone, Copy)]
struct PerBody {
    /// For any number of bodies.
    usual: usize,
    /// For the first [`FEW_BODIES`], which may then be packed tight.
    packed: usize,
}

const FEW_BODIES: usize = 4096;
/// For a stage in which a pair of bodies has one entry.
const ONE_EACH: PerBody = PerBody { usual: 4, packed: 16 };
/// For a stage in which a pair of bodies has several pairs of parts, or several points.
const SEVERAL_EACH: PerBody = PerBody { usual: 6, packed: 64 };

impl PerBody {
    fn total(self, bodies: u32) -> usize {
        (self.usual * bodies as usize).max(self.packed * FEW_BODIES.min(bodies as usize))
    }
}

/// The buffers that a [`GpuWorld`](super::GpuWorld) fills with contacts; [`WGSL`](super::WGSL)
/// declares them.
///
/// There is a contact for each pair of parts that are within the margin, in no order. Whether they are
/// all there is in the header. Recording may replace the buffers: bind them afterwards, and again
/// whenever [`Self::generation`] has changed.
#[derive(Debug)]
pub struct GpuContacts {
    pub(super) results: Results,
    pub(super) lists: Lists,
    flags: u32,
    share: u32,
    shares: u32,
    capacity: usize,
}

impl GpuContacts {
    /// Where the arguments of `dispatch_workgroups_indirect` are in [`Self::header`].
    pub const DISPATCH_OFFSET: u64 = super::GpuPairs::DISPATCH_OFFSET;
    /// Where the arguments of `draw_indirect` are in [`Self::header`].
    pub const DRAW_OFFSET: u64 = super::GpuPairs::DRAW_OFFSET;

    /// Empty results. A step makes room for at least 4 pairs and 4 contacts a body, or 6 contacts with manifolds or
    /// with shapes that have parts. Up to 4,096 bodies get 16 and 64, which is enough for a packed stack.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        use Buffer::{Began, Contacts, Ended, Offsets, Partners, Previous};
        let results = Results::new(gpu, &[Offsets, Partners, Contacts, Previous, Began, Ended])?;
        let flags = Params::FINDS_CONTACTS;
        Ok(Self { results, lists: Lists::default(), flags, share: 0, shares: 1, capacity: 0 })
    }

    /// Gives each pair of bodies a manifold for each normal: up to 2 contacts in a row in 2D and 4 in 3D.
    /// Each contact names its own parts.
    #[must_use]
    pub fn with_manifolds(self) -> Self {
        Self { flags: self.flags | Params::FINDS_MANIFOLDS, ..self }
    }

    /// Fills [`Self::offsets`] and [`Self::lists`] too.
    #[must_use]
    pub fn with_lists(self) -> Self {
        Self { lists: Lists { by_body: true, ..self.lists }, ..self }
    }

    /// As [`Self::with_lists`], with each list in order of bodies, parts and id. A simulation that sums over these
    /// lists repeats exactly on one device.
    #[doc(alias = "deterministic")]
    #[must_use]
    pub fn with_sorted_lists(self) -> Self {
        Self { flags: self.flags | Params::SORTS_LISTS, ..self.with_lists() }
    }

    /// Compares each step with the last that was submitted into these results, and fills [`Self::previous`],
    /// [`Self::began`] and [`Self::ended`]. The step can then not be taken in shares.
    #[doc(alias("warm_start", "events"))]
    #[must_use]
    pub fn with_history(self) -> Self {
        Self { lists: Lists { history: true, ..self.lists }, ..self }
    }

    /// The workgroup size that the indirect dispatch is for. The default is 64.
    #[must_use]
    pub fn with_workgroup_size(mut self, threads: u32) -> Self {
        self.results.set_workgroup_size(threads);
        self
    }

    /// The vertices that the indirect draw gives each contact. The default is 2, for a line.
    #[must_use]
    pub fn with_vertices_per_contact(mut self, vertices: u32) -> Self {
        self.results.vertices = vertices;
        self
    }

    /// The count of pairs, of bodies or of parts, at which a step gives up; see
    /// [`Backend::with_pair_limit`](crate::Backend::with_pair_limit).
    #[must_use]
    pub fn with_pair_limit(mut self, pairs: usize) -> Self {
        self.results.set_limit(pairs);
        self
    }

    /// Takes only one of several shares of the pairs of bodies, for more contacts than one binding
    /// holds. Each pair is in exactly one share.
    ///
    /// # Errors
    /// Unless `shares` is a power of two and `share` is less.
    pub fn set_share(&mut self, share: u32, shares: u32) -> Result<()> {
        if !shares.is_power_of_two() || share >= shares {
            let remedy = "use a power of two of shares, numbered from 0";
            return Err(Error::invalid("share", format!("{share} of {shares}"), remedy));
        }
        self.share = share;
        self.shares = shares;
        Ok(())
    }

    /// Makes the next step have room for this many contacts, or for as many as one binding holds.
    pub fn reserve(&mut self, contacts: usize) {
        self.results.capacities.results.reserve(contacts);
    }

    /// As [`Self::reserve`], for the stages before: pairs of bodies whose bounds meet, and pairs of their parts.
    pub fn reserve_pairs(&mut self, pairs: usize, part_pairs: usize) {
        self.results.capacities.pairs.reserve(pairs);
        self.results.capacities.part_pairs.reserve(part_pairs);
    }

    /// The contacts that the last step had room for.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// A number that changes when a buffer is replaced, and that no other results have.
    pub fn generation(&self) -> u64 {
        self.results.generation
    }

    /// A `JostleHeader`, for binding as storage or a uniform and for indirect calls.
    pub fn header(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Header)
    }

    /// An `array<JostleContact>`, of which the header's `count` are filled. It can be a vertex buffer.
    pub fn contacts(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Contacts)
    }

    /// An `array<u32>`: the list of moving body `i` is `lists[offsets[i]..offsets[i + 1]]`.
    pub fn offsets(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Offsets)
    }

    /// An `array<u32>` of indices into [`Self::contacts`]. A contact of two moving bodies is in the
    /// lists of both.
    pub fn lists(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Partners)
    }

    /// An `array<u32>` with the index that each contact had in the last step, or `JOSTLE_NEW`. A contact is the same
    /// if its bodies, parts and id are.
    pub fn previous(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Previous)
    }

    /// An `array<JostlePair>` of the bodies that have a contact and had none in the last step, in no order. The header's
    /// `began` are filled.
    pub fn began(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Began)
    }

    /// An `array<JostlePair>` of the bodies that had a contact in the last step and have none, in no order. The header's
    /// `ended` are filled.
    pub fn ended(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Ended)
    }

    /// As [`GpuPairs::request_report`](super::GpuPairs::request_report). One report makes room in every stage.
    ///
    /// # Errors
    /// If the device fails.
    pub fn request_report(&self, encoder: &mut wgpu::CommandEncoder) -> Result<PendingReport> {
        self.results.request_report(encoder)
    }

    #[cfg(test)]
    pub(crate) fn counters(&self) -> &crate::gpu::Binding {
        &self.results.output.buffers[Buffer::PairCounts]
    }

    /// Adds the capacities and the settings of these results to `params`.
    pub(super) fn plan(&mut self, params: Params, needs: Needs) -> Result<Params> {
        if self.lists.history && self.shares > 1 {
            let remedy = "a history needs all of a step's contacts, so take them in one";
            return Err(Error::invalid("share", format!("one of {}", self.shares), remedy));
        }
        let Results { gpu, capacities, .. } = &self.results;
        let guess = |has_several| {
            let per_body = if has_several { SEVERAL_EACH } else { ONE_EACH };
            per_body.total(params.rows)
        };
        let capacity = capacities.pairs.plan::<[u32; 2]>(gpu, ONE_EACH.total(params.rows));
        let part_pairs = guess(needs.has_parts()).max(capacity as usize);
        // The limit is set by the largest buffer that has an element for each pair of parts.
        let part_pair_capacity = if params.has(Params::HAS_SURFACES) {
            capacities.part_pairs.plan::<Patch>(gpu, part_pairs)
        } else {
            capacities.part_pairs.plan::<PartPair>(gpu, part_pairs)
        };
        let has_manifolds = self.flags & Params::FINDS_MANIFOLDS != 0;
        let contacts = guess(needs.has_parts() || has_manifolds);
        let contact_capacity = capacities.results.plan::<ContactRow>(gpu, contacts);
        self.capacity = contact_capacity as usize;
        Ok(Params {
            flags: params.flags | self.flags,
            share: self.share,
            shares: self.shares,
            capacity,
            part_pair_capacity,
            contact_capacity,
            ..params
        })
    }
}
