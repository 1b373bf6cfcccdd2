//! Keeps the device's bodies equal to the host's, sending only what changed.

use std::sync::Arc;

use wgpu::util::StagingBelt;

use super::body::{Filter, FilterChange, PackedBody};
use super::device::buffers::Binding;
use super::device::errors::device_failed;
use super::device::names::Buffer;
use super::device::recorder::Recorder;
use super::params::{Params, Stamp};
use super::passes::input;
use crate::error::Result;
use crate::math::Space;
use crate::protocol::proxy::{Proxy, ProxySphere, invalid_bounds};
use crate::util::cow_vec::CowVec;
use crate::util::{prefetch, threads};

const BODIES_PER_JOB: usize = 4096;
/// How many bodies ahead of the one being compared are prefetched.
const PREFETCH_DISTANCE: usize = 32;
const BODY_BYTES: usize = size_of::<PackedBody>();
/// Static bodies get a BVH of their own once they have stayed as they are for this many searches.
const STATIC_AFTER: u32 = 2;

#[derive(Debug, Default)]
pub(super) struct Mirror {
    /// What the device holds. A search in flight keeps the version that it was given.
    current: CowVec<Proxy>,
    /// `None` if the device can't be trusted to hold `current`.
    last_upload: Option<Upload>,
    belt: Option<Belt>,
    jobs: Vec<Job>,
    statics: usize,
    searches_since_statics_changed: u32,
    /// The stamp of the static bodies' BVH, if there is one.
    kept: Stamp,
}

#[derive(Debug)]
struct Upload {
    /// The buffers of the bodies and the filters that it filled. If either has been replaced since, its work is lost.
    buffers: [Binding; 2],
    stamp: Stamp,
}

/// Mapped memory that is used again, since new pages cost more than the writing.
#[derive(Debug)]
struct Belt {
    chunks: StagingBelt,
    chunk_size: u64,
}

/// The bodies of one job.
struct Block<'a> {
    /// The index of the first.
    first: usize,
    current: &'a mut [Proxy],
    proxies: &'a [Proxy],
}

/// What became of one block of bodies.
#[derive(Debug, Default)]
struct Job {
    changed: usize,
    statics: usize,
    static_changed: bool,
    is_valid: bool,
    has_spaces: bool,
    filters: Vec<FilterChange>,
}

/// A copy from the staged memory to a buffer. Its positions and length are in bodies.
struct Transfer {
    buffer: Buffer,
    from: usize,
    to: usize,
    count: usize,
}

impl Job {
    /// Makes the block's `current` equal to its `proxies`, and packs the bodies that the device lacks into the start of
    /// `staged`. The device holds the first `held` bodies of all the blocks.
    fn run(&mut self, block: Block<'_>, held: usize, staged: wgpu::WriteOnly<'_, [u8]>) {
        let Block { first, current, proxies } = block;
        debug_assert_eq!(current.len(), proxies.len());
        debug_assert_eq!(staged.len(), proxies.len() * BODY_BYTES);
        let mut slots = staged.into_chunks::<BODY_BYTES>().0.into_iter();
        let mut changed = 0;
        let mut statics = 0;
        let mut changed_flags = 0;
        let mut is_valid = true;
        let mut min_space = Space::EVERY;
        self.filters.clear();
        for (offset, (old, new)) in current.iter_mut().zip(proxies).enumerate() {
            prefetch::hint(proxies, offset + PREFETCH_DISTANCE);
            prefetch::hint(std::slice::from_ref(old), PREFETCH_DISTANCE);
            let index = (first + offset) as u32;
            let is_new = first + offset >= held;
            statics += usize::from(new.is_static() && new.can_pair());
            min_space = min_space.min(new.space);
            if (is_new || !old.same(new))
                && let Some(slot) = slots.next()
            {
                is_valid &= new.is_valid();
                slot.write(bytemuck::cast(PackedBody::new(index, new)));
                if (is_new || filter_words(old) != filter_words(new))
                    && let Some(rules) = Filter::of(new)
                {
                    self.filters.push(FilterChange { rules, body: index });
                }
                changed_flags |= old.sphere.flags | new.sphere.flags;
                *old = *new;
                changed += 1;
            }
        }
        self.changed = changed;
        self.statics = statics;
        self.is_valid = is_valid;
        self.has_spaces = min_space != Space::EVERY;
        self.static_changed = changed_flags & ProxySphere::STATIC != 0;
    }
}

/// All that a body's [`Filter`] depends on.
#[inline]
fn filter_words(proxy: &Proxy) -> [u32; 5] {
    [proxy.aabb.layers, proxy.aabb.mask, proxy.sphere.owner, proxy.sphere.flags, proxy.space.0]
}

impl Mirror {
    pub(super) fn current(&self) -> Arc<Vec<Proxy>> {
        self.current.share()
    }

    /// Makes the next upload a whole one.
    pub(super) fn forget(&mut self) {
        self.last_upload = None;
    }

    /// Records the copies that make the device hold `proxies`, and tells `params` what is left to do.
    /// Returns how many are static.
    pub(super) fn upload(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        proxies: &[Proxy],
        params: &mut Params,
    ) -> Result<usize> {
        input::allocate(recorder, params)?;
        let buffers = [Buffer::Bodies, Buffer::Filters].map(|name| recorder.buffers[name].clone());
        let base = self.last_upload.take().filter(|upload| upload.buffers == buffers);
        params.base = base.as_ref().map_or(0, |upload| upload.stamp.value());
        let held = if base.is_some() { self.current.len() } else { 0 };
        self.current.edit().resize(proxies.len(), Proxy::default());
        if !proxies.is_empty() {
            let staged = self.stage(recorder, encoder, proxies, held)?;
            if !self.active_jobs().iter().all(|job| job.is_valid) {
                return Err(invalid_bounds());
            }
            self.copy(recorder, encoder, &staged, params)?;
        }
        self.last_upload = Some(Upload { buffers, stamp: params.serial });
        *params = params.with_spaces(self.active_jobs().iter().any(|job| job.has_spaces));
        self.plan_static_bvh(params);
        Ok(self.statics)
    }

    /// The jobs of the current bodies. Any others are left over from a time when there were more.
    fn active_jobs(&self) -> &[Job] {
        &self.jobs[..self.current.len().div_ceil(BODIES_PER_JOB)]
    }

    /// Decides whether the static bodies go in the grid, get a new BVH, or keep the one that they have.
    fn plan_static_bvh(&mut self, params: &mut Params) {
        let bodies = self.current.len();
        let statics = self.active_jobs().iter().map(|job| job.statics).sum();
        if statics != self.statics || self.active_jobs().iter().any(|job| job.static_changed) {
            self.statics = statics;
            self.searches_since_statics_changed = 0;
        } else {
            self.searches_since_statics_changed =
                self.searches_since_statics_changed.saturating_add(1);
        }
        // A traversal costs about twice as much as a place in the grid, so the BVH pays only if half the bodies are static.
        let is_worthwhile = 2 * statics >= bodies.max(1);
        if is_worthwhile && self.searches_since_statics_changed >= STATIC_AFTER {
            if self.kept == Stamp::NONE {
                self.kept = params.serial;
            }
            *params = params.with_grid_for(bodies - statics);
        } else {
            self.kept = Stamp::NONE;
        }
        params.kept = self.kept;
    }

    /// Compares, checks, mirrors and packs in one pass, straight into mapped memory. Each job has a block there.
    fn stage(
        &mut self,
        recorder: &Recorder,
        encoder: &wgpu::CommandEncoder,
        proxies: &[Proxy],
        held: usize,
    ) -> Result<Binding> {
        let gpu = &recorder.gpu;
        let size = (proxies.len() * BODY_BYTES) as u64;
        let chunk_size = recorder.buffers[Buffer::Bodies].size;
        debug_assert!(0 < size && size <= chunk_size);
        self.belt.take_if(|belt| belt.chunk_size != chunk_size);
        let new_belt =
            || Belt { chunks: StagingBelt::new(gpu.device().clone(), chunk_size), chunk_size };
        let belt = &mut self.belt.get_or_insert_with(new_belt).chunks;
        let (staged, view) = gpu.guard(|_| {
            let nonzero = |bytes| wgpu::BufferSize::new(bytes).unwrap_or(wgpu::BufferSize::MIN);
            let slice = belt.allocate(nonzero(size), nonzero(BODY_BYTES as u64));
            let staged = Binding { buffer: slice.buffer().clone(), offset: slice.offset(), size };
            (staged, slice.get_mapped_range_mut())
        })?;
        let mut view = view.map_err(device_failed)?;

        let jobs = threads::at_least(&mut self.jobs, proxies.len().div_ceil(BODIES_PER_JOB));
        let blocks = (self.current.edit().chunks_mut(BODIES_PER_JOB))
            .zip(proxies.chunks(BODIES_PER_JOB))
            .zip((0..).step_by(BODIES_PER_JOB))
            .map(|((current, proxies), first)| Block { first, current, proxies });
        let mut work = jobs.iter_mut().zip(blocks);
        // Only mapped memory of a fixed size can be sent to another thread, so a short last block is done on this one.
        let (full, rest) = view.slice(..).into_chunks::<{ BODIES_PER_JOB * BODY_BYTES }>();
        let full: Vec<_> = full.into_iter().zip(&mut work).collect();
        threads::for_each(full.into_iter(), |(memory, (job, block))| {
            job.run(block, held, memory.into());
        });
        if let Some((job, block)) = work.next() {
            job.run(block, held, rest);
        }
        drop(view);
        gpu.guard(|_| belt.finish_and_recall_on_submit(encoder))?;
        Ok(staged)
    }

    /// Records the copies of the staged bodies, and counts in `params` the changes that `apply_changes` must put in place.
    ///
    /// A block in which every body changed is copied straight to its place. The changes of the other blocks are put end
    /// to end in `Sorted`, and the filters in `Keys`. Both buffers are idle until the sort.
    fn copy(
        &self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        staged: &Binding,
        params: &mut Params,
    ) -> Result<()> {
        let mut transfers = Vec::<Transfer>::new();
        let mut filters = Vec::new();
        for (index, block) in self.current.chunks(BODIES_PER_JOB).enumerate() {
            let job = &self.jobs[index];
            let from = index * BODIES_PER_JOB;
            let count = job.changed;
            debug_assert!(job.filters.len() <= count && count <= block.len());
            if count == 0 {
                continue;
            }
            filters.extend_from_slice(&job.filters);
            if count < block.len() {
                let to = params.changes as usize;
                transfers.push(Transfer { buffer: Buffer::Sorted, from, to, count });
                params.changes += count as u32;
            } else if let Some(last) = transfers.last_mut()
                && last.buffer == Buffer::Bodies
                && last.from + last.count == from
            {
                last.count += count;
            } else {
                transfers.push(Transfer { buffer: Buffer::Bodies, from, to: from, count });
            }
        }
        for Transfer { buffer, from, to, count } in transfers {
            let [from, to, size] = [from, to, count].map(|bodies| (bodies * BODY_BYTES) as u64);
            let target = &recorder.buffers[buffer].buffer;
            debug_assert!(from + size <= staged.size && to + size <= target.size());
            encoder.copy_buffer_to_buffer(&staged.buffer, staged.offset + from, target, to, size);
            recorder.stats.uploaded_bytes += size;
        }
        params.filter_changes = filters.len() as u32;
        recorder.write(Buffer::Keys, 0, &filters)
    }
}
