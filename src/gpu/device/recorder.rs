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
use crate::gpu::params::{Params, Stamp};
use crate::stats::{Stage, Stats};

wgsl_constants!("shared/common", pub(crate) usize: GROUP MAX_GROUPS);
/// A bind group or a buffer of constants is kept for this many recordings after its last use, so that a host can
/// alternate between buffers.
const MAX_IDLE_RECORDINGS: u64 = 32;
/// A uniform binding starts at a multiple of this many bytes.
const UNIFORM_ALIGNMENT: u64 = 256;

/// Device objects that are made once and kept while they are in use.
#[derive(Debug)]
struct Cache<K, T>(Vec<Cached<K, T>>);

#[derive(Debug)]
struct Cached<K, T> {
    key: K,
    value: T,
    /// The number of the recording that used it last.
    last_used: u64,
}

impl<K: PartialEq, T> Cache<K, T> {
    fn get(&mut self, key: K, now: u64, make: impl FnOnce(&K) -> Result<T>) -> Result<&T> {
        self.0.retain(|entry| entry.last_used + MAX_IDLE_RECORDINGS >= now);
        let index = match self.0.iter().position(|entry| entry.key == key) {
            Some(index) => index,
            None => {
                let value = make(&key)?;
                self.0.push(Cached { key, value, last_used: now });
                self.0.len() - 1
            }
        };
        let entry = &mut self.0[index];
        entry.last_used = now;
        Ok(&entry.value)
    }
}

#[derive(Debug, PartialEq)]
struct BindGroupKey {
    layout: wgpu::BindGroupLayout,
    bindings: Vec<Binding>,
}

/// The device's timestamp queries, and the buffer that one recorder resolves them into.
#[derive(Clone, Debug)]
struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Timer {
    /// Returns `None` if the device has no timestamps.
    fn new(gpu: &Gpu) -> Result<Option<Self>> {
        let Some(queries) = gpu.timer()? else { return Ok(None) };
        let size = TIMED.len() as u64 * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
        let resolved = gpu.create("times", size, Usage::QUERY_RESOLVE | Usage::COPY_SRC)?;
        Ok(Some(Self { queries: queries.clone(), resolved }))
    }

    /// `stage` is an index into [`TIMED`].
    fn writes(&self, stage: usize) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * stage as u32),
            end_of_pass_write_index: Some(2 * stage as u32 + 1),
        }
    }

    fn resolve(&self, encoder: &mut wgpu::CommandEncoder, stage: usize) {
        let first = 2 * stage as u32;
        let offset = stage as u64 * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
        encoder.resolve_query_set(&self.queries, first..first + 2, &self.resolved, offset);
    }
}

/// A copy of what only the device holds, from a buffer that has been replaced to its successor.
#[derive(Debug)]
struct Carry {
    from: Binding,
    to: Binding,
    /// The receipt of the encoder that the copy was last recorded in.
    receipt: Option<Receipt>,
}

/// Records passes for one searcher, holds its buffers, and counts what they cost.
#[derive(Debug)]
pub(crate) struct Recorder {
    pub gpu: Gpu,
    pub stats: Stats,
    pub buffers: Buffers,
    timer: Option<Timer>,
    /// The stages that have been timed since [`Self::take_times`].
    timed: [bool; TIMED.len()],
    bind_groups: Cache<BindGroupKey, wgpu::BindGroup>,
    /// Buffers that each hold one value of the parameters, without stamps, and never change.
    constants: Cache<Params, wgpu::Buffer>,
    carries: Vec<Carry>,
    /// How many recordings have been started.
    recordings: u64,
    /// The variant of the kernels that the current recording runs.
    variant: u32,
    /// Passes of this stage are left out, as if the driver had abandoned them.
    #[cfg(test)]
    pub abandons: Option<Stage>,
}

impl Recorder {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        use Buffer::{Dispatches, GridCounts, KeptCounts, NoColumn, Scale};
        let mut buffers =
            gpu.create_buffers(&[Scale, GridCounts, KeptCounts, Dispatches, NoColumn])?;
        buffers.insert(Buffer::Params, gpu.create_storage(Buffer::Params, Params::BYTES)?);
        let numbers = gpu.create_storage(Buffer::Numbers, 4 * Stamp::RADIX as usize)?;
        gpu.write(&numbers.buffer, bytemuck::cast_slice(&Vec::from_iter(0..Stamp::RADIX)))?;
        buffers.insert(Buffer::Numbers, numbers);
        Ok(Self {
            gpu: gpu.clone(),
            stats: Stats::default(),
            buffers,
            timer: Timer::new(gpu)?,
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

    fn start(&mut self, params: &Params) {
        self.recordings += 1;
        self.variant = params.variant;
    }

    /// Starts a recording that we submit ourselves, at once.
    pub(crate) fn start_on_queue(&mut self, params: &Params) -> Result<()> {
        self.start(params);
        self.gpu.write(&self.buffers[Buffer::Params].buffer, &params.to_bytes())
    }

    /// Starts a recording in the host's encoder.
    pub(crate) fn start_in_encoder(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        self.start(params);
        self.record_carries(encoder);
        self.put_params(encoder, params, Buffer::Params)
    }

    /// Records copies that put `params` in a buffer. A write to the queue would be overtaken by the next one before the host
    /// submits, so the copies are from buffers that never change: the stamps from the table of numbers, and the rest from
    /// a buffer of constants.
    pub(crate) fn put_params(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        to: Buffer,
    ) -> Result<()> {
        let constant =
            self.constants.get(params.without_stamps(), self.recordings, |unstamped| {
                self.stats.objects_created += 1;
                let usage = Usage::COPY_SRC | Usage::COPY_DST;
                let buffer = self.gpu.create("constant params", Params::BYTES as u64, usage)?;
                self.gpu.write(&buffer, &unstamped.to_bytes()).map(|()| buffer)
            })?;
        let target = &self.buffers[to].buffer;
        encoder.copy_buffer_to_buffer(constant, 0, target, 0, Params::BYTES as u64);
        for (word, digit) in params.stamp_digits().enumerate().filter(|&(_, digit)| digit > 0) {
            self.buffers.copy(encoder, (Buffer::Numbers, 4 * digit as usize), (to, 4 * word), 4);
        }
        Ok(())
    }

    /// Makes the next recording copy a range, or a later one if that recording is dropped.
    pub(crate) fn carry(&mut self, from: Binding, to: Binding) {
        debug_assert!(from.size <= to.size && from.buffer != to.buffer);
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

    /// The timestamps of the passes since the last call, if the device has them.
    pub(crate) fn take_times(&mut self) -> Option<Times> {
        let stages = std::mem::take(&mut self.timed);
        self.timer.as_ref().map(|timer| Times { buffer: timer.resolved.clone(), stages })
    }

    /// Puts `values` in a new buffer, so that what has been recorded and not submitted keeps the old.
    pub(crate) fn upload<T: bytemuck::Pod>(&mut self, name: Buffer, values: &[T]) -> Result<()> {
        self.renew(name, size_of_val(values))?;
        self.write(name, 0, values)
    }

    /// Queues a write of `values` to the named buffer, starting at its element `first`.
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

    /// Makes sure that the named buffer holds `count` of `T`. One that is too small is replaced by one with a sixteenth
    /// to spare, and its contents are lost.
    pub(crate) fn allocate<T>(&mut self, name: Buffer, count: usize) -> Result<()> {
        match self.new_size::<T>(self.buffers.get(name), count) {
            Some(bytes) => self.renew(name, bytes),
            None => Ok(()),
        }
    }

    /// As [`Self::allocate`], for buffers that are held elsewhere.
    pub(crate) fn allocate_in<T>(
        &mut self,
        buffers: &mut Buffers,
        name: Buffer,
        count: usize,
    ) -> Result<()> {
        match self.new_size::<T>(buffers.get(name), count) {
            Some(bytes) => self.renew_in(buffers, name, bytes),
            None => Ok(()),
        }
    }

    /// The size in bytes of the buffer that must replace `held`, or `None` if that is large enough.
    fn new_size<T>(&self, held: Option<&Binding>, count: usize) -> Option<usize> {
        if held.is_some_and(|held| held.size >= (count * size_of::<T>()) as u64) {
            return None;
        }
        let spare = if held.is_some() { count / 16 } else { 0 };
        Some((count + spare).min(self.gpu.max_per_binding::<T>()).max(count) * size_of::<T>())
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

    /// Counts a new buffer, and drops the bind groups that would keep the `old` one alive.
    fn retire(&mut self, old: Option<Binding>) {
        self.stats.objects_created += 1;
        if let Some(old) = old {
            self.bind_groups.0.retain(|entry| !entry.key.bindings.contains(&old));
        }
    }

    /// A bind group, which is made only if no recent one had the same layout and bindings.
    pub(crate) fn bind_group(
        &mut self,
        name: &str,
        layout: &wgpu::BindGroupLayout,
        bindings: Vec<Binding>,
    ) -> Result<&wgpu::BindGroup> {
        let key = BindGroupKey { layout: layout.clone(), bindings };
        self.bind_groups.get(key, self.recordings, |key| {
            self.stats.objects_created += 1;
            self.gpu.bind_group(name, &key.layout, &key.bindings)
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
        let labels = ["jostle order", "jostle search", "jostle narrow", "jostle lists"];
        let index = TIMED.iter().position(|&timed| timed == stage);
        let timer = self.timer.clone().zip(index);
        let pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(index.map_or("jostle input", |index| labels[index])),
            timestamp_writes: timer.as_ref().map(|(timer, index)| timer.writes(*index)),
        });
        let roles = [const { None }; Role::COUNT];
        record(&mut Pass { recorder: self, pass: pass.forget_lifetime(), results, roles })?;
        if let Some((timer, index)) = timer {
            self.timed[index] = true;
            timer.resolve(encoder, index);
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

/// A compute pass. It binds each variable of a kernel to the buffer of that name, or to the one that has that role.
pub(crate) struct Pass<'a> {
    recorder: &'a mut Recorder,
    pass: wgpu::ComputePass<'static>,
    results: Option<&'a Buffers>,
    roles: [Option<Binding>; Role::COUNT],
}

impl Pass<'_> {
    /// Gives a role to the named buffer for the rest of the pass.
    pub(crate) fn assign(&mut self, role: Role, name: Buffer) -> &mut Self {
        let binding = self.buffer(name).clone();
        self.lend(role, binding)
    }

    /// As [`Self::assign`], for a buffer that has no name, such as the host's.
    pub(crate) fn lend(&mut self, role: Role, binding: Binding) -> &mut Self {
        self.roles[role as usize] = Some(binding);
        self
    }

    /// Sets what `this_round` returns in the kernels that follow. It must be less than 32.
    pub(crate) fn round(&mut self, round: u32) -> &mut Self {
        let numbers = self.buffer(Buffer::Numbers);
        let offset = UNIFORM_ALIGNMENT * u64::from(round);
        debug_assert!(offset < numbers.size, "the table of numbers has no round {round}");
        let binding = Binding { buffer: numbers.buffer.clone(), offset, size: 16 };
        self.lend(Role::Round, binding)
    }

    pub(crate) fn run(&mut self, kernel: Kernel, groups: Groups) -> Result<()> {
        match groups {
            Groups::Direct(0) => {}
            Groups::Direct(count) => {
                self.bind(kernel)?;
                // A large dispatch is folded into rows, as `folded` does in the shaders.
                let [x, y] = [count.min(MAX_GROUPS), count.div_ceil(MAX_GROUPS)];
                self.pass.dispatch_workgroups(x as u32, y as u32, 1);
            }
            Groups::Indirect(name, index) => {
                self.bind(kernel)?;
                let arguments = self.buffer(name).buffer.clone();
                let offset = 16 * u64::from(index);
                debug_assert!(offset < arguments.size(), "{name:?} has no dispatch {index}");
                self.pass.dispatch_workgroups_indirect(&arguments, offset);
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
