//! Timed passes, in which a kernel finds its buffers by name.

use wgpu::BufferUsages as Usage;

use super::buffers::{Binding, Buffers};
use super::context::{Gpu, TIMED};
use super::kernels::Kernel;
use super::names::{Buffer, Name, Role};
use super::readback::Times;
use super::receipt::Receipt;
use crate::error::Result;
use crate::gpu::numbers::wgsl_constants;
use crate::gpu::passes::params::{Params, Stamp};
use crate::stats::{Stage, Stats};

wgsl_constants!("shared/common", pub(crate) usize: GROUP MAX_GROUPS);
/// Recordings that an unused bind group or constant outlives, so that a host can alternate buffers.
const MEMORY: u64 = 32;

/// Device objects that are made once and kept while they are in use.
#[derive(Debug)]
struct Cache<K, T>(Vec<(K, T, u64)>);

impl<K: PartialEq, T> Cache<K, T> {
    fn get(&mut self, key: K, now: u64, make: impl FnOnce(&K) -> Result<T>) -> Result<&T> {
        self.0.retain(|&(_, _, last_used)| last_used + MEMORY >= now);
        let place = match self.0.iter().position(|(own, ..)| *own == key) {
            Some(place) => place,
            None => {
                let value = make(&key)?;
                self.0.push((key, value, now));
                self.0.len() - 1
            }
        };
        self.0[place].2 = now;
        Ok(&self.0[place].1)
    }
}

/// A copy of what only the device holds, from a buffer that has been replaced to its successor.
#[derive(Debug)]
struct Carry {
    from: Binding,
    to: Binding,
    /// For the encoder that it was recorded in.
    receipt: Option<Receipt>,
}

/// Records passes for one searcher, holds its buffers, and counts what they cost.
#[derive(Debug)]
pub(crate) struct Recorder {
    pub gpu: Gpu,
    pub stats: Stats,
    pub buffers: Buffers,
    timer: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    timed: [bool; TIMED.len()],
    bind_groups: Cache<(wgpu::BindGroupLayout, Vec<Binding>), wgpu::BindGroup>,
    constants: Cache<Params, wgpu::Buffer>,
    carries: Vec<Carry>,
    recordings: u64,
    /// That of the current recording.
    variant: u32,
    /// Passes of this stage are left out, as if the driver had abandoned them.
    #[cfg(test)]
    pub abandons: Option<Stage>,
}

impl Recorder {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        use Buffer::{Dispatches, GridCounts, KeptCounts, NoColumn, Scale};
        let mut buffers =
            Buffers::new(gpu, &[Scale, GridCounts, KeptCounts, Dispatches, NoColumn])?;
        buffers.insert(Buffer::Params, gpu.create_storage(Buffer::Params, Params::BYTES)?);
        let numbers = gpu.create_storage(Buffer::Numbers, 4 * Stamp::RADIX as usize)?;
        gpu.write(&numbers.buffer, bytemuck::cast_slice(&Vec::from_iter(0..Stamp::RADIX)))?;
        buffers.insert(Buffer::Numbers, numbers);
        let mut timer = None;
        if let Some(query_set) = gpu.timer()? {
            let size = TIMED.len() as u64 * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
            let times = gpu.create("times", size, Usage::QUERY_RESOLVE | Usage::COPY_SRC)?;
            timer = Some((query_set.clone(), times));
        }
        Ok(Self {
            gpu: gpu.clone(),
            stats: Stats::default(),
            buffers,
            timer,
            timed: Default::default(),
            bind_groups: Cache(Vec::new()),
            constants: Cache(Vec::new()),
            carries: Vec::new(),
            recordings: 0,
            variant: 0,
            #[cfg(test)]
            abandons: None,
        })
    }

    /// Starts a recording that we submit ourselves, at once.
    pub(crate) fn start_on_queue(&mut self, params: &Params) -> Result<()> {
        (self.recordings, self.variant) = (self.recordings + 1, params.variant);
        self.gpu.write(&self.buffers[Buffer::Params].buffer, &params.to_bytes())
    }

    /// Starts a recording in the host's encoder.
    pub(crate) fn start_in_encoder(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        (self.recordings, self.variant) = (self.recordings + 1, params.variant);
        self.record_carries(encoder);
        self.put_params(encoder, params, Buffer::Params)
    }

    /// A write to the queue would be overtaken by the next one before the host submits, so the values are copied
    /// from buffers that never change.
    pub(crate) fn put_params(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        to: Buffer,
    ) -> Result<()> {
        let constant = self.constants.get(params.without_stamps(), self.recordings, |lasting| {
            self.stats.objects_created += 1;
            let usage = Usage::COPY_SRC | Usage::COPY_DST;
            let buffer = self.gpu.create("constant params", Params::BYTES as u64, usage)?;
            self.gpu.write(&buffer, &lasting.to_bytes()).map(|()| buffer)
        })?;
        encoder.copy_buffer_to_buffer(
            constant,
            0,
            &self.buffers[to].buffer,
            0,
            Params::BYTES as u64,
        );
        for (word, digit) in params.stamp_digits().enumerate().filter(|&(_, digit)| digit > 0) {
            self.buffers.copy(encoder, (Buffer::Numbers, 4 * digit as usize), (to, 4 * word), 4);
        }
        Ok(())
    }

    /// Has a range copied by the next recording, and by a later one if that is dropped.
    pub(crate) fn carry(&mut self, from: Binding, to: Binding) {
        self.carries.push(Carry { from, to, receipt: None });
    }

    pub(crate) fn record_carries(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.carries.retain_mut(|carry| !carry.receipt.as_mut().is_some_and(Receipt::is_done));
        for Carry { from, to, receipt } in &mut self.carries {
            if receipt.as_ref().is_none_or(Receipt::is_dropped) {
                encoder.copy_buffer_to_buffer(
                    &from.buffer,
                    from.offset,
                    &to.buffer,
                    to.offset,
                    from.size,
                );
                *receipt = Some(Receipt::new(encoder));
            }
        }
    }

    /// Where the passes since the last call leave their timestamps.
    pub(crate) fn take_times(&mut self) -> Times {
        let timed = std::mem::take(&mut self.timed);
        self.timer.as_ref().map(|(_, times)| (times.clone(), timed))
    }

    /// Puts `values` in a new buffer, so that what has been recorded and not submitted keeps the old.
    pub(crate) fn upload<T: bytemuck::Pod>(&mut self, name: Buffer, values: &[T]) -> Result<()> {
        self.renew(name, size_of_val(values))?;
        self.write(name, 0, values)
    }

    /// Queues a write of `values`, from the place of that index on.
    pub(crate) fn write<T: bytemuck::Pod>(
        &mut self,
        name: Buffer,
        first: usize,
        values: &[T],
    ) -> Result<()> {
        self.stats.uploaded_bytes += size_of_val(values) as u64;
        let bytes = bytemuck::cast_slice(values);
        self.gpu.write_at(&self.buffers[name].buffer, first * size_of::<T>(), bytes)
    }

    /// Gives the named buffer room for `count` of `T`. One that is too small is replaced, contents
    /// lost, by one with a sixteenth to spare.
    pub(crate) fn fit<T>(&mut self, name: Buffer, count: usize) -> Result<()> {
        self.size_for::<T>(self.buffers.get(name), count)
            .map_or(Ok(()), |size| self.renew(name, size))
    }

    /// As [`Self::fit`], for buffers that are held elsewhere.
    pub(crate) fn fit_in<T>(
        &mut self,
        buffers: &mut Buffers,
        name: Buffer,
        count: usize,
    ) -> Result<()> {
        let size = self.size_for::<T>(buffers.get(name), count);
        size.map_or(Ok(()), |size| self.renew_in(buffers, name, size))
    }

    /// The bytes of the buffer that must replace the one that is `held`, if one must.
    fn size_for<T>(&self, held: Option<&Binding>, count: usize) -> Option<usize> {
        if held.is_some_and(|held| held.size >= (count * size_of::<T>()) as u64) {
            return None;
        }
        let spare = if held.is_some() { count / 16 } else { 0 };
        Some((count + spare).min(self.gpu.room_for::<T>()).max(count) * size_of::<T>())
    }

    /// Replaces the named buffer by a new one.
    pub(crate) fn renew(&mut self, name: Buffer, bytes: usize) -> Result<()> {
        let old = self.buffers.insert(name, self.gpu.create_storage(name, bytes)?);
        self.retire(old);
        Ok(())
    }

    pub(crate) fn renew_in(
        &mut self,
        buffers: &mut Buffers,
        name: Buffer,
        bytes: usize,
    ) -> Result<()> {
        let old = buffers.insert(name, self.gpu.create_storage(name, bytes)?);
        self.retire(old);
        Ok(())
    }

    fn retire(&mut self, old: Option<Binding>) {
        self.stats.objects_created += 1;
        if let Some(old) = old {
            self.bind_groups.0.retain(|((_, bindings), ..)| !bindings.contains(&old));
        }
    }

    /// A bind group, which is made only if none of late had the same layout and bindings.
    pub(crate) fn bind_group(
        &mut self,
        name: &str,
        layout: &wgpu::BindGroupLayout,
        bindings: Vec<Binding>,
    ) -> Result<&wgpu::BindGroup> {
        self.bind_groups.get((layout.clone(), bindings), self.recordings, |(layout, bindings)| {
            self.stats.objects_created += 1;
            self.gpu.bind_group(name, layout, bindings)
        })
    }

    /// Records one compute pass that can name our buffers and those of the `results`. It is timed if its stage is
    /// one that has timestamps.
    pub(crate) fn pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        results: Option<&Buffers>,
        record: impl FnOnce(&mut Pass<'_>) -> Result<()>,
    ) -> Result<()> {
        #[cfg(test)]
        if self.abandons == Some(stage) {
            return Ok(());
        }
        let place = TIMED.iter().position(|&timed| timed == stage);
        let timer = self.timer.clone().zip(place.map(|place| place as u32));
        let labels = ["jostle order", "jostle search", "jostle narrow", "jostle lists"];
        let pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(place.map_or("jostle input", |place| labels[place])),
            timestamp_writes: timer.as_ref().map(|((query_set, _), place)| {
                wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(2 * place),
                    end_of_pass_write_index: Some(2 * place + 1),
                }
            }),
        });
        let roles = [const { None }; Role::COUNT];
        record(&mut Pass { recorder: self, pass: pass.forget_lifetime(), results, roles })?;
        if let Some(((query_set, times), place)) = timer {
            self.timed[place as usize] = true;
            let offset = u64::from(place) * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
            encoder.resolve_query_set(&query_set, 2 * place..2 * place + 2, &times, offset);
        }
        Ok(())
    }
}

/// How many workgroups a dispatch has.
#[derive(Clone, Copy)]
pub(crate) enum Groups {
    Direct(usize),
    /// As many as a kernel has written into the named buffer, at this multiple of 16 bytes.
    Indirect(Buffer, u32),
}

impl Groups {
    pub(crate) const ONE: Self = Self::Direct(1);

    pub(crate) fn for_threads(threads: usize) -> Self {
        Self::Direct(threads.div_ceil(GROUP))
    }
}

pub(crate) struct Pass<'a> {
    recorder: &'a mut Recorder,
    pass: wgpu::ComputePass<'static>,
    results: Option<&'a Buffers>,
    roles: [Option<Binding>; Role::COUNT],
}

impl Pass<'_> {
    /// From here on, a buffer has this role.
    pub(crate) fn assign(&mut self, role: Role, name: Buffer) -> &mut Self {
        let binding = self.buffer(name).clone();
        self.lend(role, binding)
    }

    /// The same for a buffer that has no name, such as the host's.
    pub(crate) fn lend(&mut self, role: Role, binding: Binding) -> &mut Self {
        self.roles[role as usize] = Some(binding);
        self
    }

    /// What `this_round` gives from here on: less than 32.
    pub(crate) fn round(&mut self, round: u32) -> &mut Self {
        let buffer = self.buffer(Buffer::Numbers).buffer.clone();
        self.lend(Role::Round, Binding { buffer, offset: 256 * u64::from(round), size: 16 })
    }

    pub(crate) fn run(&mut self, kernel: Kernel, groups: Groups) -> Result<()> {
        match groups {
            Groups::Direct(0) => {}
            Groups::Direct(count) => {
                self.bind(kernel)?;
                let [x, y] = [count.min(MAX_GROUPS), count.div_ceil(MAX_GROUPS)];
                self.pass.dispatch_workgroups(x as u32, y as u32, 1);
            }
            Groups::Indirect(name, place) => {
                self.bind(kernel)?;
                let arguments = self.buffer(name).buffer.clone();
                self.pass.dispatch_workgroups_indirect(&arguments, 16 * u64::from(place));
            }
        }
        Ok(())
    }

    fn buffer(&self, name: Buffer) -> &Binding {
        self.results.and_then(|it| it.get(name)).unwrap_or_else(|| &self.recorder.buffers[name])
    }

    fn binding(&self, name: Name) -> &Binding {
        match name {
            Name::Buffer(name) => self.buffer(name),
            Name::Role(role) => {
                self.roles[role as usize].as_ref().unwrap_or_else(|| self.buffer(role.usual()))
            }
        }
    }

    fn bind(&mut self, kernel: Kernel) -> Result<()> {
        let gpu = self.recorder.gpu.clone();
        let (compiled, is_new) = gpu.pipeline(kernel, self.recorder.variant)?;
        self.recorder.stats.objects_created += u32::from(is_new);
        self.recorder.stats.dispatches += 1;
        let bindings = compiled.buffers.iter().map(|&name| self.binding(name).clone()).collect();
        let bind_group = self.recorder.bind_group(kernel.path(), &compiled.layout, bindings)?;
        self.pass.set_pipeline(&compiled.pipeline);
        self.pass.set_bind_group(0, bind_group, &[]);
        Ok(())
    }
}
