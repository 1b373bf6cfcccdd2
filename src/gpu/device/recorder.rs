//! Timed passes, in which a kernel finds its buffers by name.

use wgpu::BufferUsages as Usage;

use super::buffers::{Binding, Buffers};
use super::context::{Gpu, TIMED};
use super::kernels::Kernel;
use super::readback::Times;
use crate::error::Result;
use crate::gpu::passes::params::{Params, Stamp};
use crate::stats::{Stage, Stats};

/// Threads in most workgroups.
pub(crate) const GROUP: usize = 64;
/// The most workgroups along one dimension of a dispatch.
const MAX_GROUPS: usize = 65_535;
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

/// Records passes for one searcher, holds its buffers, and counts what they cost.
#[derive(Debug)]
pub(crate) struct Recorder {
    pub gpu: Gpu,
    pub stats: Stats,
    pub buffers: Buffers,
    params: Binding,
    /// The numbers from 0 up, for stamps and rounds.
    numbers: wgpu::Buffer,
    timer: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    timed: [bool; TIMED.len()],
    bind_groups: Cache<((Kernel, u32), Vec<Binding>), wgpu::BindGroup>,
    constants: Cache<Params, wgpu::Buffer>,
    recordings: u64,
    /// That of the current recording.
    variant: u32,
    /// Passes of this stage are left out, as if the driver had abandoned them.
    #[cfg(test)]
    pub abandons: Option<Stage>,
}

impl Recorder {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let usage = Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST;
        let numbers = gpu.create("numbers", 4 * u64::from(Stamp::RADIX), usage)?;
        gpu.write(&numbers, bytemuck::cast_slice(&Vec::from_iter(0..Stamp::RADIX)))?;
        let mut timer = None;
        if let Some(query_set) = gpu.timer()? {
            let size = TIMED.len() as u64 * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
            let times = gpu.create("times", size, Usage::QUERY_RESOLVE | Usage::COPY_SRC)?;
            timer = Some((query_set.clone(), times));
        }
        let mut buffers = Buffers::default();
        for name in ["scale", "grid counts", "kept counts", "dispatches", "no column"] {
            buffers.insert(name, gpu.create_storage(name, 0)?);
        }
        Ok(Self {
            gpu: gpu.clone(),
            stats: Stats::default(),
            buffers,
            params: Binding::whole(gpu.create("params", Params::BYTES as u64, usage)?),
            numbers,
            timer,
            timed: Default::default(),
            bind_groups: Cache(Vec::new()),
            constants: Cache(Vec::new()),
            recordings: 0,
            variant: 0,
            #[cfg(test)]
            abandons: None,
        })
    }

    /// Starts a recording that we submit ourselves, at once.
    pub(crate) fn start_on_queue(&mut self, params: &Params) -> Result<()> {
        (self.recordings, self.variant) = (self.recordings + 1, params.variant);
        self.gpu.write(&self.params.buffer, &params.to_bytes())
    }

    /// Starts a recording in the host's encoder. A write to the queue would be overtaken by the
    /// next one before the host submits, so the values are copied from buffers that never change.
    pub(crate) fn start_in_encoder(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        (self.recordings, self.variant) = (self.recordings + 1, params.variant);
        let lasting = Params { serial: Stamp::NONE, kept: Stamp::NONE, ..*params };
        let constant = self.constants.get(lasting, self.recordings, |lasting| {
            self.stats.objects_created += 1;
            let usage = Usage::COPY_SRC | Usage::COPY_DST;
            let buffer = self.gpu.create("constant params", Params::BYTES as u64, usage)?;
            self.gpu.write(&buffer, &lasting.to_bytes()).map(|()| buffer)
        })?;
        encoder.copy_buffer_to_buffer(constant, 0, &self.params.buffer, 0, Params::BYTES as u64);
        for (word, digit) in (0..).zip([params.serial.digits(), params.kept.digits()].concat()) {
            if digit > 0 {
                let from = 4 * u64::from(digit);
                encoder.copy_buffer_to_buffer(
                    &self.numbers,
                    from,
                    &self.params.buffer,
                    4 * word,
                    4,
                );
            }
        }
        Ok(())
    }

    /// Where the passes since the last call leave their timestamps.
    pub(crate) fn take_times(&mut self) -> Times {
        let timed = std::mem::take(&mut self.timed);
        self.timer.as_ref().map(|(_, times)| (times.clone(), timed))
    }

    /// Puts `values` in a new buffer, so that what has been recorded and not submitted keeps the old.
    pub(crate) fn upload<T: bytemuck::Pod>(
        &mut self,
        name: &'static str,
        values: &[T],
    ) -> Result<()> {
        let mut buffers = std::mem::take(&mut self.buffers);
        let replaced = self.replace(&mut buffers, name, size_of_val(values));
        self.buffers = buffers;
        replaced?;
        self.stats.uploaded_bytes += size_of_val(values) as u64;
        self.gpu.write(&self.buffers[name].buffer, bytemuck::cast_slice(values))
    }

    /// Gives the named buffer room for `count` of `T`. One that is too small is replaced, contents
    /// lost, by one with a sixteenth to spare.
    pub(crate) fn fit<T>(&mut self, name: &'static str, count: usize) -> Result<()> {
        let mut buffers = std::mem::take(&mut self.buffers);
        let fitted = self.fit_in::<T>(&mut buffers, name, count);
        self.buffers = buffers;
        fitted
    }

    /// As [`Self::fit`], for buffers that are held elsewhere.
    pub(crate) fn fit_in<T>(
        &mut self,
        buffers: &mut Buffers,
        name: &'static str,
        count: usize,
    ) -> Result<()> {
        if buffers.get(name).is_some_and(|held| held.size >= (count * size_of::<T>()) as u64) {
            return Ok(());
        }
        let spare = if buffers.get(name).is_some() { count / 16 } else { 0 };
        let roomy = (count + spare).min(self.gpu.room_for::<T>()).max(count);
        self.replace(buffers, name, roomy * size_of::<T>())
    }

    pub(crate) fn replace(
        &mut self,
        buffers: &mut Buffers,
        name: &'static str,
        bytes: usize,
    ) -> Result<()> {
        self.stats.objects_created += 1;
        if let Some(old) = buffers.insert(name, self.gpu.create_storage(name, bytes)?) {
            self.bind_groups.0.retain(|((_, bindings), ..)| !bindings.contains(&old));
        }
        Ok(())
    }

    /// Records one compute pass, timed as `stage`, that can name our buffers and the `others`.
    pub(crate) fn pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        others: &Buffers,
        record: impl FnOnce(&mut Pass<'_>) -> Result<()>,
    ) -> Result<()> {
        #[cfg(test)]
        if self.abandons == Some(stage) {
            return Ok(());
        }
        let place = TIMED.iter().position(|&timed| timed == stage).unwrap_or_default() as u32;
        self.timed[place as usize] = true;
        let timer = self.timer.clone();
        let pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(
                ["jostle order", "jostle search", "jostle narrow", "jostle lists"][place as usize],
            ),
            timestamp_writes: timer.as_ref().map(|(query_set, _)| {
                wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(2 * place),
                    end_of_pass_write_index: Some(2 * place + 1),
                }
            }),
        });
        let mut names = self.buffers.clone();
        names.extend(others);
        names.insert("params", self.params.clone());
        record(&mut Pass { recorder: self, pass: pass.forget_lifetime(), names })?;
        if let Some((query_set, times)) = &timer {
            let offset = u64::from(place) * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
            encoder.resolve_query_set(query_set, 2 * place..2 * place + 2, times, offset);
        }
        Ok(())
    }
}

/// How many workgroups a dispatch has.
#[derive(Clone, Copy)]
pub(crate) enum Groups {
    Direct(usize),
    /// As many as a kernel has written into the named buffer, at this multiple of 16 bytes.
    Indirect(&'static str, u32),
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
    names: Buffers,
}

impl Pass<'_> {
    /// From here on, each name that kernels use stands for the buffer that is named after it.
    pub(crate) fn alias(&mut self, aliases: &[(&'static str, &str)]) -> &mut Self {
        for &(alias, name) in aliases {
            self.names.insert(alias, self.names[name].clone());
        }
        self
    }

    /// From here on, kernels can name these buffers too.
    pub(crate) fn include(&mut self, others: &Buffers) -> &mut Self {
        self.names.extend(others);
        self
    }

    /// What `this_round` gives from here on: less than 32.
    pub(crate) fn round(&mut self, round: u32) -> &mut Self {
        let buffer = self.recorder.numbers.clone();
        self.names
            .insert("round_number", Binding { buffer, offset: 256 * u64::from(round), size: 16 });
        self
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
                let arguments = &self.names[name].buffer;
                self.pass.dispatch_workgroups_indirect(arguments, 16 * u64::from(place));
            }
        }
        Ok(())
    }

    fn bind(&mut self, kernel: Kernel) -> Result<()> {
        let Recorder { gpu, stats, bind_groups, recordings, variant, .. } = &mut *self.recorder;
        let (compiled, is_new) = gpu.pipeline(kernel, *variant)?;
        stats.objects_created += u32::from(is_new);
        stats.dispatches += 1;
        let bindings = compiled.buffers.iter().map(|&name| self.names[name].clone()).collect();
        let bind_group =
            bind_groups.get(((kernel, *variant), bindings), *recordings, |(_, bindings)| {
                stats.objects_created += 1;
                let entries = &(0..).zip(bindings).map(bind_group_entry).collect::<Vec<_>>();
                let (label, layout) = (format!("jostle {}", kernel.path()), &compiled.layout);
                let descriptor = wgpu::BindGroupDescriptor { label: Some(&label), layout, entries };
                gpu.guard(|device| device.create_bind_group(&descriptor))
            })?;
        self.pass.set_pipeline(&compiled.pipeline);
        self.pass.set_bind_group(0, bind_group, &[]);
        Ok(())
    }
}

pub(crate) fn bind_group_entry((binding, to): (u32, &Binding)) -> wgpu::BindGroupEntry<'_> {
    let (buffer, offset, size) = (&to.buffer, to.offset, wgpu::BufferSize::new(to.size));
    let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
    wgpu::BindGroupEntry { binding, resource }
}
