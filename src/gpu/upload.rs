//! Keeps the device's bodies equal to the host's, sending only what changed.

use std::sync::Arc;

use wgpu::util::StagingBelt;

use super::body::{Filter, FilterChange, PackedBody};
use super::device::buffers::Binding;
use super::device::errors::device_failed;
use super::device::names::Buffer;
use super::device::recorder::Recorder;
use super::passes::pairs;
use super::passes::params::{Params, Stamp};
use crate::error::Result;
use crate::math::Space;
use crate::protocol::proxy::{Proxy, ProxySphere, invalid_bounds};
use crate::util::cow_vec::CowVec;
use crate::util::{prefetch, threads};

const BODIES_PER_JOB: usize = 4096;
/// How many bodies ahead memory is asked for.
const AHEAD: usize = 32;
const BYTES: usize = size_of::<PackedBody>();
/// Static bodies get a BVH of their own once they have stayed as they are for this many searches.
const STATIC_AFTER: u32 = 2;

#[derive(Debug, Default)]
pub(super) struct Mirror {
    /// What the device holds. A search in flight keeps the version that it was given.
    current: CowVec<Proxy>,
    /// The buffers that hold `current`, and the stamp of the upload that made them so.
    held_in: Option<([Binding; 2], Stamp)>,
    /// Mapped memory is used again, since new pages cost more than the writing. With its chunk size.
    belt: Option<(StagingBelt, u64)>,
    jobs: Vec<Job>,
    statics: usize,
    searches_since_statics_changed: u32,
    /// The stamp of the static bodies' BVH, if there is one.
    kept: Stamp,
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

impl Job {
    /// Makes `current` equal to `proxies`, and packs those that differ, or lie past the first `held`
    /// of all, into the start of `block`.
    fn run(
        &mut self,
        (first, held): (usize, usize),
        (current, proxies): (&mut [Proxy], &[Proxy]),
        block: wgpu::WriteOnly<'_, [u8]>,
    ) {
        let (mut changed, mut statics, mut flags, mut is_valid) = (0, 0, 0, true);
        let mut places = block.into_chunks::<BYTES>().0.into_iter();
        let settings = |of: &Proxy| {
            [of.aabb.layers, of.aabb.mask, of.sphere.owner, of.sphere.flags, of.space.0]
        };
        let mut least_space = Space::EVERY;
        self.filters.clear();
        for (at, (old, new)) in current.iter_mut().zip(proxies).enumerate() {
            prefetch::hint(proxies, at + AHEAD);
            prefetch::hint(std::slice::from_ref(old), AHEAD);
            let (index, is_new) = ((first + at) as u32, first + at >= held);
            statics += usize::from(new.is_static() && new.can_pair());
            least_space = least_space.min(new.space);
            if (is_new || !old.same(new))
                && let Some(place) = places.next()
            {
                is_valid &= new.is_valid();
                place.write(bytemuck::cast(PackedBody::new(index, new)));
                if is_new || settings(old) != settings(new) {
                    self.filters
                        .extend(Filter::of(new).map(|rules| FilterChange { rules, body: index }));
                }
                flags |= old.sphere.flags | new.sphere.flags;
                (*old, changed) = (*new, changed + 1);
            }
        }
        (self.changed, self.statics, self.is_valid) = (changed, statics, is_valid);
        self.has_spaces = least_space != Space::EVERY;
        self.static_changed = flags & ProxySphere::STATIC != 0;
    }
}

impl Mirror {
    pub(super) fn current(&self) -> Arc<Vec<Proxy>> {
        self.current.share()
    }

    /// Makes the next upload a whole one.
    pub(super) fn forget(&mut self) {
        self.held_in = None;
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
        pairs::fit(recorder, params)?;
        let buffers = [Buffer::Bodies, Buffer::Filters].map(|name| recorder.buffers[name].clone());
        let base = self.held_in.take().filter(|(held_in, _)| *held_in == buffers);
        params.base = base.as_ref().map_or(0, |(_, stamp)| stamp.value());
        let held = base.map_or(0, |_| self.current.len());
        self.current.edit().resize(proxies.len(), Proxy::default());
        let blocks = proxies.len().div_ceil(BODIES_PER_JOB);
        if blocks > 0 {
            let staged = self.stage(recorder, encoder, proxies, held)?;
            if !self.jobs[..blocks].iter().all(|job| job.is_valid) {
                return Err(invalid_bounds());
            }
            self.copy(recorder, encoder, &staged, params)?;
        }
        self.held_in = Some((buffers, params.serial));

        let jobs = &self.jobs[..blocks];
        *params = params.with_spaces(jobs.iter().any(|job| job.has_spaces));
        let statics = jobs.iter().map(|job| job.statics).sum();
        let quiet = &mut self.searches_since_statics_changed;
        *quiet = quiet.saturating_add(1);
        if statics != self.statics || jobs.iter().any(|job| job.static_changed) {
            (self.statics, *quiet) = (statics, 0);
        }
        // A traversal costs about twice as much as a place in the grid.
        if *quiet < STATIC_AFTER || 2 * statics < proxies.len().max(1) {
            self.kept = Stamp::NONE;
        } else {
            self.kept = if self.kept == Stamp::NONE { params.serial } else { self.kept };
            *params = params.with_grid_for(proxies.len() - statics);
        }
        params.kept = self.kept;
        Ok(statics)
    }

    /// Compares, checks, mirrors and packs in one pass, straight into mapped memory. Each job has a block there.
    fn stage(
        &mut self,
        recorder: &Recorder,
        encoder: &wgpu::CommandEncoder,
        proxies: &[Proxy],
        held: usize,
    ) -> Result<Binding> {
        let (gpu, size) = (&recorder.gpu, (proxies.len() * BYTES) as u64);
        let chunk_size = recorder.buffers[Buffer::Bodies].size;
        let belt = self.belt.take().filter(|&(_, size)| size == chunk_size);
        let new = || (StagingBelt::new(gpu.device().clone(), chunk_size), chunk_size);
        let (belt, _) = self.belt.insert(belt.unwrap_or_else(new));
        let (staged, view) = gpu.guard(|_| {
            let nonzero = |bytes| wgpu::BufferSize::new(bytes).unwrap_or(wgpu::BufferSize::MIN);
            let slice = belt.allocate(nonzero(size), nonzero(BYTES as u64));
            let staged = Binding { buffer: slice.buffer().clone(), offset: slice.offset(), size };
            (staged, slice.get_mapped_range_mut())
        })?;
        let mut view = view.map_err(device_failed)?;

        // Only a block of fixed size can be sent to another thread.
        let (blocks, rest) = view.slice(..).into_chunks::<{ BODIES_PER_JOB * BYTES }>();
        let jobs = threads::at_least(&mut self.jobs, proxies.len().div_ceil(BODIES_PER_JOB));
        let shares =
            self.current.edit().chunks_mut(BODIES_PER_JOB).zip(proxies.chunks(BODIES_PER_JOB));
        let mut jobs = jobs.iter_mut().zip(shares).enumerate();
        let whole: Vec<_> = blocks.into_iter().zip(&mut jobs).collect();
        threads::for_each(whole.into_iter(), |(block, (at, (job, share)))| {
            job.run((at * BODIES_PER_JOB, held), share, block.into());
        });
        if let Some((at, (job, share))) = jobs.next() {
            job.run((at * BODIES_PER_JOB, held), share, rest);
        }
        drop(view);
        gpu.guard(|_| belt.finish_and_recall_on_submit(encoder))?;
        Ok(staged)
    }

    /// A block in which every body changed goes to its place. The rest are put end to end, in a buffer
    /// that is idle until the sort, and so are the filters.
    fn copy(
        &self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        staged: &Binding,
        params: &mut Params,
    ) -> Result<()> {
        let (mut copies, mut filters) = (Vec::<(Buffer, [usize; 3])>::new(), Vec::new());
        let firsts = (0..).step_by(BODIES_PER_JOB);
        for ((job, block), first) in
            self.jobs.iter().zip(self.current.chunks(BODIES_PER_JOB)).zip(firsts)
        {
            filters.extend_from_slice(&job.filters);
            match copies.last_mut() {
                _ if job.changed == 0 => {}
                _ if job.changed < block.len() => {
                    copies.push((Buffer::Sorted, [first, params.changes as usize, job.changed]));
                    params.changes += job.changed as u32;
                }
                Some((Buffer::Bodies, [from, _, count])) if *from + *count == first => {
                    *count += job.changed
                }
                _ => copies.push((Buffer::Bodies, [first, first, job.changed])),
            }
        }
        for (name, counts) in copies {
            let [from, to, size] = counts.map(|bodies| (bodies * BYTES) as u64);
            let buffer = &recorder.buffers[name].buffer;
            encoder.copy_buffer_to_buffer(&staged.buffer, staged.offset + from, buffer, to, size);
            recorder.stats.uploaded_bytes += size;
        }
        params.filter_changes = filters.len() as u32;
        recorder.stats.uploaded_bytes += size_of_val(&filters[..]) as u64;
        recorder.gpu.write(&recorder.buffers[Buffer::Keys].buffer, bytemuck::cast_slice(&filters))
    }
}
