//! A device with the pipelines compiled for it.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages as Usage;

use super::buffers::{Binding, Buffers};
use super::errors::{ErrorScopes, device_failed};
use super::kernels::{Kernel, VARIANT_BITS};
use super::names::Buffer;
use super::pipeline::{Overrides, Pipeline};
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::body::PackedBody;
use crate::protocol::proxy::AgentProxy;
use crate::stats::Stage;

/// A body's index shares a word with its flags.
const MAX_BODIES: usize = 1 << 25;
/// The stages that have timestamps, in the order of their places in the query set.
pub(super) const TIMED: [Stage; 4] = [Stage::Order, Stage::Search, Stage::Narrow, Stage::Lists];

/// A device and queue, with the pipelines compiled for them.
///
/// Clones share the pipelines, each of which is compiled when it is first needed. WebGPU's default
/// limits are enough. With [`wgpu::Features::TIMESTAMP_QUERY`] the stages are timed too.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    pipelines: Vec<Variants>,
    cache: Option<wgpu::PipelineCache>,
    overrides: Overrides,
    scopes: ErrorScopes,
    /// All searches share one query set, since Metal loses a device that is asked for more than about 32.
    timer: OnceLock<wgpu::QuerySet>,
}

/// The pipelines of one kernel.
#[derive(Default)]
struct Variants {
    /// The bits of a variant that the kernel reads.
    bits: OnceLock<u32>,
    pipelines: [OnceLock<Pipeline>; 1 << VARIANT_BITS.len()],
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.name()).finish()
    }
}

impl Gpu {
    /// Works on the host's device, leaving its error and device-lost callbacks alone.
    ///
    /// # Errors
    /// If the device's limits are too low for the shaders, as WebGL's are.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let overrides = Overrides::for_adapter(is_hardware(&device.adapter_info()));
        Self::with_settings(device, queue, overrides, None)
    }

    /// As [`Self::new`], with a pipeline cache that the host has loaded and can save. Only Vulkan has one,
    /// with [`wgpu::Features::PIPELINE_CACHE`]: the other APIs' drivers keep their own.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn with_pipeline_cache(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        cache: &wgpu::PipelineCache,
    ) -> Result<Self> {
        let overrides = Overrides::for_adapter(is_hardware(&device.adapter_info()));
        Self::with_settings(device, queue, overrides, Some(cache.clone()))
    }

    pub(crate) fn with_settings(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        overrides: Overrides,
        cache: Option<wgpu::PipelineCache>,
    ) -> Result<Self> {
        let limits = device.limits();
        check_limits(&limits)?;
        let pipelines = Kernel::ALL.iter().map(|_| Default::default()).collect();
        Ok(Self(Arc::new(Shared {
            device: device.clone(),
            queue: queue.clone(),
            limits,
            pipelines,
            cache,
            overrides,
            scopes: ErrorScopes::default(),
            timer: OnceLock::new(),
        })))
    }

    /// The most bodies that one search can take: 4,194,304 under WebGPU's default limits.
    pub fn max_bodies(&self) -> usize {
        self.max_per_binding::<PackedBody>().min(MAX_BODIES)
    }

    pub(crate) fn check_bodies(&self, count: usize) -> Result<()> {
        check_count(count, self.max_bodies(), "bodies")
    }

    pub(crate) fn check_agents(&self, count: usize) -> Result<()> {
        self.check_binding::<AgentProxy>(count, "agents")
    }

    /// Checks that one binding holds `count` of `T`. `what` is what an error calls them.
    pub(crate) fn check_binding<T>(&self, count: usize, what: &str) -> Result<()> {
        check_count(count, self.max_per_binding::<T>().min(self.max_bodies()), what)
    }

    pub(crate) fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    pub(crate) fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    pub(crate) fn limits(&self) -> &wgpu::Limits {
        &self.0.limits
    }

    /// How many `T` one binding holds.
    pub(crate) fn max_per_binding<T>(&self) -> usize {
        let limits = self.limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31);
        // Buffers come in multiples of 16 bytes.
        (bytes as usize & !15) / size_of::<T>()
    }

    pub(crate) fn name(&self) -> String {
        let info = self.0.device.adapter_info();
        let parts = [&info.name, info.backend.to_str(), &info.driver_info];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }

    /// Whether this is a real GPU. On a software adapter `Backend::cpu()` is much quicker.
    pub fn is_hardware(&self) -> bool {
        is_hardware(&self.0.device.adapter_info())
    }

    /// The kernel's pipeline, and whether this call had to compile it.
    pub(super) fn pipeline(&self, kernel: Kernel, variant: u32) -> Result<(&Pipeline, bool)> {
        let Variants { bits, pipelines } = &self.0.pipelines[kernel as usize];
        let variant = variant & bits.get_or_init(|| kernel.source().variant_bits());
        let slot = &pipelines[variant as usize];
        if let Some(pipeline) = slot.get() {
            return Ok((pipeline, false));
        }
        let pipeline = self.guard(|device| {
            let Shared { overrides, cache, .. } = &*self.0;
            Pipeline::new(
                device,
                kernel.path(),
                kernel.source(),
                *overrides,
                variant,
                cache.as_ref(),
            )
        })?;
        Ok((slot.get_or_init(|| pipeline), true))
    }

    /// Compiles the searches' pipelines for as long as `goes_on` says. A search reports any that fails.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn compile_while(&self, goes_on: impl Fn() -> bool) {
        for &kernel in Kernel::ALL.iter().filter(|kernel| kernel.is_for_backends()) {
            if !goes_on() || self.pipeline(kernel, 0).is_err() {
                break;
            }
        }
    }

    /// Compiles these kernels in these variants. A software driver puts most of that off until a pipeline is first
    /// dispatched, so there each is dispatched too, with no workgroup.
    pub(crate) fn prepare(&self, wanted: impl Iterator<Item = (Kernel, u32)>) -> Result<()> {
        for (kernel, variant) in wanted {
            let (pipeline, is_new) = self.pipeline(kernel, variant)?;
            if is_new && !self.is_hardware() {
                self.dispatch_nothing(pipeline)?;
            }
        }
        Ok(())
    }

    fn dispatch_nothing(&self, compiled: &Pipeline) -> Result<()> {
        // This is larger than any struct that a kernel binds.
        const BYTES: usize = 1024;
        let zeroes = self.create_storage(Buffer::Dispatches, 0)?;
        let bindings = compiled.buffers.iter().map(|name| self.create_storage(name, BYTES));
        let bindings = bindings.collect::<Result<Vec<_>>>()?;
        let group = self.bind_group("nothing", &compiled.layout, &bindings)?;
        let waited = self.guard(|device| {
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&compiled.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups_indirect(&zeroes.buffer, 0);
            drop(pass);
            let submission_index = Some(self.queue().submit([encoder.finish()]));
            device.poll(wgpu::PollType::Wait { submission_index, timeout: None })
        })?;
        waited.map(drop).map_err(device_failed)
    }

    pub(crate) fn bind_group(
        &self,
        name: &str,
        layout: &wgpu::BindGroupLayout,
        bindings: &[Binding],
    ) -> Result<wgpu::BindGroup> {
        fn entry((binding, to): (u32, &Binding)) -> wgpu::BindGroupEntry<'_> {
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &to.buffer,
                offset: to.offset,
                size: wgpu::BufferSize::new(to.size),
            });
            wgpu::BindGroupEntry { binding, resource }
        }
        let entries = &(0..).zip(bindings).map(entry).collect::<Vec<_>>();
        let label = format!("jostle {name}");
        let descriptor = wgpu::BindGroupDescriptor { label: Some(&label), layout, entries };
        self.guard(|device| device.create_bind_group(&descriptor))
    }

    /// The timestamps of the stages, if the device has them. A pass resolves its own as it ends.
    pub(super) fn timer(&self) -> Result<Option<&wgpu::QuerySet>> {
        let Shared { device, timer, .. } = &*self.0;
        if timer.get().is_none() && device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let descriptor = wgpu::QuerySetDescriptor {
                label: Some("jostle timer"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * TIMED.len() as u32,
            };
            let made = self.guard(|device| device.create_query_set(&descriptor))?;
            timer.get_or_init(|| made);
        }
        Ok(timer.get())
    }

    pub(crate) fn create(&self, name: &str, size: u64, usage: Usage) -> Result<wgpu::Buffer> {
        let label = format!("jostle {name}");
        let descriptor =
            wgpu::BufferDescriptor { label: Some(&label), size, usage, mapped_at_creation: false };
        self.guard(|device| device.create_buffer(&descriptor))
    }

    /// A buffer of at least 128 bytes that kernels, the host's too, can use in any way.
    pub(crate) fn create_storage(
        &self,
        name: impl std::fmt::Debug,
        bytes: usize,
    ) -> Result<Binding> {
        let usage = Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::VERTEX;
        let size = bytes.next_multiple_of(16).max(128) as u64;
        self.create(&format!("{name:?}"), size, usage | Usage::COPY_SRC | Usage::COPY_DST)
            .map(Binding::whole)
    }

    /// A buffer of the smallest size for each of `names`.
    pub(crate) fn create_buffers(&self, names: &[Buffer]) -> Result<Buffers> {
        let mut buffers = Buffers::default();
        for &name in names {
            buffers.insert(name, self.create_storage(name, 0)?);
        }
        Ok(buffers)
    }

    /// Queues a write, which goes before the next submission.
    pub(crate) fn write(&self, to: &wgpu::Buffer, bytes: &[u8]) -> Result<()> {
        self.write_at(to, 0, bytes)
    }

    pub(crate) fn write_at(&self, to: &wgpu::Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        debug_assert!((offset + bytes.len()) as u64 <= to.size(), "the write passes the end");
        self.guard(|_| self.queue().write_buffer(to, offset as u64, bytes))
    }

    /// Runs `call`, and returns whatever wgpu reports or panics with as our error. `call` must do nothing but call wgpu.
    pub(crate) fn guard<R>(&self, call: impl FnOnce(&wgpu::Device) -> R) -> Result<R> {
        self.0.scopes.guard(&self.0.device, || call(&self.0.device))
    }
}

pub(super) fn is_hardware(info: &wgpu::AdapterInfo) -> bool {
    info.device_type != wgpu::DeviceType::Cpu
}

/// Checks that the device can run every kernel.
fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    macro_rules! require {
        ($limit:ident >= $min:literal) => {
            if limits.$limit < $min {
                let remedy = "request the device with `wgpu::Limits::default()` or more";
                return Err(Error::invalid(stringify!($limit), limits.$limit, remedy));
            }
        };
    }
    require!(max_storage_buffers_per_shader_stage >= 8);
    require!(max_compute_invocations_per_workgroup >= 256);
    require!(max_compute_workgroup_size_x >= 256);
    require!(max_compute_workgroup_storage_size >= 8192);
    require!(max_compute_workgroups_per_dimension >= 65_535);
    Ok(())
}

fn check_count(count: usize, limit: usize, what: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let remedy =
        "use a device with a larger `max_storage_buffer_binding_size`, or the CPU back end";
    Err(Error::new(
        ErrorKind::BodyLimit,
        format!("{count} {what} are over this device's limit of {limit}: {remedy}"),
    ))
}
