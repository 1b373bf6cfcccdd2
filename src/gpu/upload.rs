//! Keeps the device's bodies equal to the host's, sending only what changed.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::Input;
use super::context::device_failed;
use super::index::Bodies;
use super::recorder::{Binding, Recorder};
use crate::error::Result;
use crate::proxy::Proxy;
use crate::util::cow_vec::CowVec;
use crate::util::threads;

const BODIES_PER_JOB: usize = 16_384;
const BYTES_PER_JOB: usize = 3 << 18;

/// `Change` of `shaders/apply_changes.wgsl`. Their list starts with its length, padded to 16 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Change {
    pub proxy: Proxy,
    pub body: u32,
    pub padding: u32,
}

#[derive(Debug, Default)]
pub(super) struct Mirror {
    /// What the device holds. A search in flight keeps the version that it was given.
    current: CowVec<Proxy>,
    /// The buffers that hold `current`. A replaced one is empty.
    held_in: Option<[Binding; 2]>,
    changed_by_job: Vec<Vec<u32>>,
    changed: Vec<u32>,
}

impl Mirror {
    pub(super) fn current(&self) -> Arc<Vec<Proxy>> {
        self.current.share()
    }

    /// Queues the writes that make the device hold `proxies`. The next submission must apply the
    /// changes that this returns.
    pub(super) fn upload(
        &mut self,
        recorder: &mut Recorder,
        bodies: &Bodies,
        proxies: &[Proxy],
    ) -> Result<Input<'static>> {
        let buffers = [bodies.items.clone(), bodies.balls.clone()];
        let valid =
            if self.held_in.take().as_ref() == Some(&buffers) { self.current.len() } else { 0 };
        self.take_in(proxies, valid);

        let mut counts = [0; 2];
        if let (Some(&first), Some(&last)) = (self.changed.first(), self.changed.last()) {
            // The key buffers are idle until the sort, and hold changes for half of the bodies.
            let room = (bodies.tree.keys[0].size.min(bodies.tree.keys[1].size) as usize - 16)
                / size_of::<Change>();
            let span = first as usize..last as usize + 1;
            if self.changed.len() > (2 * room).min(span.len() / 2) {
                write(
                    recorder,
                    &bodies.items,
                    span.start * size_of_val(&proxies[0].item),
                    &proxies[span.clone()],
                    |proxy| proxy.item,
                )?;
                write(
                    recorder,
                    &bodies.balls,
                    span.start * size_of_val(&proxies[0].ball),
                    &proxies[span],
                    |proxy| proxy.ball,
                )?;
            } else {
                for ((changed, list), count) in
                    self.changed.chunks(room).zip(&bodies.tree.keys).zip(&mut counts)
                {
                    *count = changed.len();
                    write(recorder, list, 0, &[*count as u32], |&count| count)?;
                    write(recorder, list, 16, changed, |&body| Change {
                        proxy: proxies[body as usize],
                        body,
                        padding: 0,
                    })?;
                }
            }
        }
        self.held_in = Some(buffers);
        Ok(Input::Uploaded(counts))
    }

    /// Makes `current` equal to `proxies`, and lists those that differ or lie past the first `valid`.
    fn take_in(&mut self, proxies: &[Proxy], valid: usize) {
        let current = self.current.edit();
        current.resize(proxies.len(), Proxy::default());
        let changed_by_job =
            threads::at_least(&mut self.changed_by_job, proxies.len().div_ceil(BODIES_PER_JOB));
        let jobs = current
            .chunks_mut(BODIES_PER_JOB)
            .zip(proxies.chunks(BODIES_PER_JOB))
            .zip(&mut *changed_by_job);
        threads::for_each(jobs.enumerate(), |(job, ((current, proxies), changed))| {
            changed.clear();
            for (body, (old, new)) in (job * BODIES_PER_JOB..).zip(current.iter_mut().zip(proxies))
            {
                if body >= valid || !old.same(new) {
                    *old = *new;
                    changed.push(body as u32);
                }
            }
        });
        threads::concatenate(changed_by_job.iter().map(Vec::as_slice), &mut self.changed);
    }
}

/// Converts `values` straight into the queue's staging memory.
pub(super) fn write<S: Sync, T: Pod>(
    recorder: &mut Recorder,
    to: &Binding,
    offset: usize,
    values: &[S],
    convert: impl Fn(&S) -> T + Sync,
) -> Result<()> {
    let Some(size) = wgpu::BufferSize::new((values.len() * size_of::<T>()) as u64) else {
        return Ok(());
    };
    let view = recorder.gpu.queue().write_buffer_with(&to.buffer, offset as u64, size);
    let mut view = view.ok_or_else(|| device_failed("it refused an upload"))?;
    const { assert!(BYTES_PER_JOB.is_multiple_of(size_of::<T>())) };
    let fill = |mut unwritten: wgpu::WriteOnly<'_, [u8]>, values: &[S]| {
        for value in values {
            if let Some(mut place) = unwritten.split_off(..size_of::<T>()) {
                place.copy_from_slice(bytemuck::bytes_of(&convert(value)));
            }
        }
    };
    // Only a block of fixed size can be sent to another thread.
    let (blocks, rest) = view.slice(..).into_chunks::<BYTES_PER_JOB>();
    let shares = values.chunks_exact(BYTES_PER_JOB / size_of::<T>());
    fill(rest, shares.remainder());
    let jobs: Vec<_> = blocks.into_iter().zip(shares).collect();
    threads::for_each(jobs.into_iter(), |(block, values)| fill(block.into(), values));
    recorder.stats.uploaded_bytes += size.get();
    Ok(())
}
