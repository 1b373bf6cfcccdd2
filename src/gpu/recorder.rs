//! wgpu's descriptors, written once: buffers that grow, cached bind groups, and timed passes.

use wgpu::BufferUsages as Usage;

use super::context::TIMED;
use super::kernels::Kernel;
use super::{Gpu, Params};
use crate::error::Result;
use crate::stats::{Stage, Stats};

/// Threads in most workgroups.
pub(super) const GROUP: usize = 64;
/// The most workgroups along one dimension of a dispatch.
const MAX_GROUPS: usize = 65_535;
/// Recordings that an unused bind group or constant outlives, so that a host can alternate buffers.
const MEMORY: u64 = 32;

/// A buffer, or a range of one, for a kernel.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Binding {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Binding {
    pub(crate) fn whole(buffer: wgpu::Buffer) -> Self {
        Self { offset: 0, size: buffer.size(), buffer }
    }
}

/// A device buffer that is made on first use, and replaced, contents lost, when it is too small.
#[derive(Debug, Default)]
pub(crate) struct GrowableBuffer(Option<Binding>);

impl GrowableBuffer {
    pub(crate) fn get(&self) -> Option<&Binding> {
        self.0.as_ref()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.as_ref().map_or(0, |binding| binding.size)
    }
}

#[derive(Debug)]
struct Cached<K, T> {
    key: K,
    value: T,
    last_used: u64,
}

/// Records passes for one searcher, and counts what they cost.
#[derive(Debug)]
pub(crate) struct Recorder {
    pub gpu: Gpu,
    pub stats: Stats,
    params: Binding,
    /// The numbers from 0 up, one to a uniform binding, for kernels that run in rounds.
    rounds: wgpu::Buffer,
    timer: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    bind_groups: Vec<Cached<(Kernel, Vec<Binding>), wgpu::BindGroup>>,
    constants: Vec<Cached<Params, wgpu::Buffer>>,
    recordings: u64,
    /// Passes of this stage are left out, as if the driver had abandoned them.
    #[cfg(test)]
    pub abandons: Option<Stage>,
}

const ROUND_STRIDE: usize = 256;

impl Recorder {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let rounds: Vec<u32> = (0..32 * ROUND_STRIDE as u32 / 4)
            .map(|word| word / (ROUND_STRIDE as u32 / 4))
            .collect();
        let mut timer = None;
        if let Some(query_set) = gpu.timer()? {
            let size = TIMED.len() as u64 * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
            let times = create(gpu, "times", size, Usage::QUERY_RESOLVE | Usage::COPY_SRC)?;
            timer = Some((query_set.clone(), times));
        }
        Ok(Self {
            gpu: gpu.clone(),
            stats: Stats::default(),
            params: Binding::whole(create(
                gpu,
                "params",
                Params::BYTES as u64,
                Usage::UNIFORM | Usage::COPY_DST,
            )?),
            rounds: create_filled(gpu, "rounds", bytemuck::cast_slice(&rounds), Usage::UNIFORM)?,
            timer,
            bind_groups: Vec::new(),
            constants: Vec::new(),
            recordings: 0,
            #[cfg(test)]
            abandons: None,
        })
    }

    fn next_recording(&mut self) {
        self.recordings += 1;
        let oldest = self.recordings.saturating_sub(MEMORY);
        self.bind_groups.retain(|cached| cached.last_used >= oldest);
        self.constants.retain(|cached| cached.last_used >= oldest);
    }

    /// Starts a recording that we submit ourselves, at once.
    pub(crate) fn start_on_queue(&mut self, params: Params) {
        self.next_recording();
        self.gpu.queue().write_buffer(&self.params.buffer, 0, &params.to_bytes());
    }

    /// Starts a recording in the host's encoder. A write to the queue would be overtaken by the
    /// next one before the host submits, so the values are copied from a buffer that never changes.
    pub(crate) fn start_in_encoder(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: Params,
    ) -> Result<()> {
        self.next_recording();
        let constant = lookup(
            &mut self.constants,
            self.recordings,
            |key| *key == params,
            || {
                self.stats.objects_created += 1;
                Ok((
                    params,
                    create_filled(
                        &self.gpu,
                        "constant params",
                        &params.to_bytes(),
                        Usage::COPY_SRC,
                    )?,
                ))
            },
        )?;
        encoder.copy_buffer_to_buffer(constant, 0, &self.params.buffer, 0, Params::BYTES as u64);
        Ok(())
    }

    pub(super) fn round(&self, round: u32) -> Binding {
        Binding {
            buffer: self.rounds.clone(),
            offset: u64::from(round) * ROUND_STRIDE as u64,
            size: 16,
        }
    }

    pub(crate) fn times(&self) -> Option<&wgpu::Buffer> {
        self.timer.as_ref().map(|(_, times)| times)
    }

    /// The store's buffer, with room for `count` of `T` and, if it is new, for a sixteenth more.
    pub(crate) fn fit<T>(
        &mut self,
        store: &mut GrowableBuffer,
        label: &str,
        count: usize,
    ) -> Result<Binding> {
        if let Some(binding) =
            store.get().filter(|binding| binding.size >= (count * size_of::<T>()) as u64)
        {
            return Ok(binding.clone());
        }
        self.replace::<T>(
            store,
            label,
            (count + count / 16).min(self.gpu.room_for::<T>()).max(count),
        )
    }

    pub(crate) fn replace<T>(
        &mut self,
        store: &mut GrowableBuffer,
        label: &str,
        count: usize,
    ) -> Result<Binding> {
        if let Some(old) = store.0.take() {
            self.bind_groups.retain(|cached| !cached.key.1.contains(&old));
        }
        self.stats.objects_created += 1;
        let usage =
            Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST | Usage::INDIRECT | Usage::VERTEX;
        let buffer = create(
            &self.gpu,
            label,
            (count.max(1) * size_of::<T>()).next_multiple_of(16).max(128) as u64,
            usage,
        )?;
        Ok(store.0.insert(Binding::whole(buffer)).clone())
    }

    /// A few words that some kernels write and later ones read as a uniform.
    pub(crate) fn words(&mut self, label: &str) -> Result<Binding> {
        self.stats.objects_created += 1;
        let usage =
            Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST;
        create(&self.gpu, label, 64, usage).map(Binding::whole)
    }

    /// Records one compute pass, timed as `stage`.
    pub(crate) fn pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        record: impl FnOnce(&mut Pass<'_>) -> Result<()>,
    ) -> Result<()> {
        #[cfg(test)]
        if self.abandons == Some(stage) {
            return Ok(());
        }
        let place = TIMED.iter().position(|&timed| timed == stage).unwrap_or_default() as u32;
        let timer = self.timer.clone();
        let pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(["jostle order", "jostle search", "jostle lists"][place as usize]),
            timestamp_writes: timer.as_ref().map(|(query_set, _)| {
                wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(2 * place),
                    end_of_pass_write_index: Some(2 * place + 1),
                }
            }),
        });
        record(&mut Pass { recorder: self, pass: pass.forget_lifetime() })?;
        if let Some((query_set, times)) = &timer {
            let offset = u64::from(place) * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
            encoder.resolve_query_set(query_set, 2 * place..2 * place + 2, times, offset);
        }
        Ok(())
    }
}

/// A compute pass in which a kernel is run by naming its buffers, from binding 1 on.
pub(crate) struct Pass<'a> {
    pub recorder: &'a mut Recorder,
    pass: wgpu::ComputePass<'static>,
}

impl Pass<'_> {
    /// Runs at least `threads` threads in workgroups of [`GROUP`].
    pub(super) fn run(
        &mut self,
        kernel: Kernel,
        threads: usize,
        buffers: &[&Binding],
    ) -> Result<()> {
        let groups = threads.div_ceil(GROUP);
        if groups > 0 {
            self.bind(kernel, buffers)?;
            self.pass.dispatch_workgroups(
                groups.min(MAX_GROUPS) as u32,
                groups.div_ceil(MAX_GROUPS) as u32,
                1,
            );
        }
        Ok(())
    }

    pub(super) fn run_indirect(
        &mut self,
        kernel: Kernel,
        (arguments, place): (&Binding, u64),
        buffers: &[&Binding],
    ) -> Result<()> {
        self.bind(kernel, buffers)?;
        self.pass.dispatch_workgroups_indirect(&arguments.buffer, 16 * place);
        Ok(())
    }

    fn bind(&mut self, kernel: Kernel, buffers: &[&Binding]) -> Result<()> {
        let Recorder { gpu, stats, params, bind_groups, recordings, .. } = &mut *self.recorder;
        let (pipeline, compiled) = gpu.pipeline(kernel)?;
        stats.objects_created += u32::from(compiled);
        stats.dispatches += 1;
        let is_wanted = |key: &(Kernel, Vec<Binding>)| {
            key.0 == kernel && key.1.iter().eq(buffers.iter().copied())
        };
        let bind_group = lookup(bind_groups, *recordings, is_wanted, || {
            stats.objects_created += 1;
            let numbered = (0..).zip([&*params].into_iter().chain(buffers.iter().copied()));
            let entries: Vec<_> = numbered
                .skip(usize::from(!kernel.reads_params()))
                .map(|(binding, Binding { buffer, offset, size })| wgpu::BindGroupEntry {
                    binding,
                    resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                        buffer,
                        offset: *offset,
                        size: wgpu::BufferSize::new(*size),
                    }),
                })
                .collect();
            let bind_group = gpu.guard(|device| {
                let layout = &pipeline.get_bind_group_layout(0);
                device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: Some(kernel.label()),
                    layout,
                    entries: &entries,
                })
            })?;
            Ok(((kernel, buffers.iter().copied().cloned().collect()), bind_group))
        })?;
        self.pass.set_pipeline(pipeline);
        self.pass.set_bind_group(0, bind_group, &[]);
        Ok(())
    }
}

fn lookup<K, T>(
    cache: &mut Vec<Cached<K, T>>,
    now: u64,
    is_wanted: impl Fn(&K) -> bool,
    make: impl FnOnce() -> Result<(K, T)>,
) -> Result<&T> {
    let place = match cache.iter().position(|cached| is_wanted(&cached.key)) {
        Some(place) => place,
        None => {
            let (key, value) = make()?;
            cache.push(Cached { key, value, last_used: now });
            cache.len() - 1
        }
    };
    cache[place].last_used = now;
    Ok(&cache[place].value)
}

pub(super) fn create(gpu: &Gpu, label: &str, size: u64, usage: Usage) -> Result<wgpu::Buffer> {
    let label = format!("jostle {label}");
    gpu.guard(|device| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(&label),
            size,
            usage,
            mapped_at_creation: false,
        })
    })
}

fn create_filled(gpu: &Gpu, label: &str, contents: &[u8], usage: Usage) -> Result<wgpu::Buffer> {
    let buffer = create(gpu, label, contents.len() as u64, usage | Usage::COPY_DST)?;
    gpu.guard(|_| gpu.queue().write_buffer(&buffer, 0, contents))?;
    Ok(buffer)
}
