//! A device with the pipelines compiled for it.

use std::sync::{Arc, OnceLock};

use super::errors::ErrorScopes;
use super::kernels::{Kernel, VARIANT_BITS};
use super::pipeline::{Overrides, Pipeline};
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::RayRow;
use crate::gpu::body::PackedBody;
use crate::proxy::AgentProxy;
use crate::stats::Stage;

/// A body's index shares a word with its flags.
const MOST_BODIES: usize = 1 << 25;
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
    pipelines: Vec<[OnceLock<Pipeline>; 1 << VARIANT_BITS.len()]>,
    overrides: Overrides,
    scopes: ErrorScopes,
    /// One for all searches, since Metal loses a device that is asked for more than about 32.
    timer: OnceLock<wgpu::QuerySet>,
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
        Self::with_overrides(device, queue, Overrides::new(is_hardware(&device.adapter_info())))
    }

    pub(crate) fn with_overrides(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        overrides: Overrides,
    ) -> Result<Self> {
        let limits = device.limits();
        for (name, has, needs) in [
            (
                "max_storage_buffers_per_shader_stage",
                limits.max_storage_buffers_per_shader_stage,
                8,
            ),
            (
                "max_compute_invocations_per_workgroup",
                limits.max_compute_invocations_per_workgroup,
                256,
            ),
            ("max_compute_workgroup_size_x", limits.max_compute_workgroup_size_x, 256),
            ("max_compute_workgroup_storage_size", limits.max_compute_workgroup_storage_size, 8192),
            (
                "max_compute_workgroups_per_dimension",
                limits.max_compute_workgroups_per_dimension,
                65_535,
            ),
        ] {
            if has < needs {
                return Err(Error::invalid(
                    name,
                    has,
                    "request the device with `wgpu::Limits::default()` or more",
                ));
            }
        }
        let pipelines = Kernel::ALL.iter().map(|_| Default::default()).collect();
        Ok(Self(Arc::new(Shared {
            device: device.clone(),
            queue: queue.clone(),
            limits,
            pipelines,
            overrides,
            scopes: ErrorScopes::default(),
            timer: OnceLock::new(),
        })))
    }

    /// The most bodies that one search can take: 4,194,304 under WebGPU's default limits.
    pub fn max_bodies(&self) -> usize {
        self.room_for::<PackedBody>().min(MOST_BODIES)
    }

    pub(crate) fn check_bodies(&self, count: usize) -> Result<()> {
        check_count(count, self.max_bodies(), "bodies")
    }

    pub(crate) fn check_agents(&self, count: usize) -> Result<()> {
        check_count(count, self.room_for::<AgentProxy>().min(self.max_bodies()), "agents")
    }

    pub(crate) fn check_rays(&self, count: usize) -> Result<()> {
        check_count(count, self.room_for::<RayRow>().min(self.max_bodies()), "rays")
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
    pub(crate) fn room_for<T>(&self) -> usize {
        let bytes = self
            .0
            .limits
            .max_storage_buffer_binding_size
            .min(self.0.limits.max_buffer_size)
            .min(1 << 31);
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
        let slot = &self.0.pipelines[kernel as usize][variant as usize];
        if let Some(pipeline) = slot.get() {
            return Ok((pipeline, false));
        }
        let pipeline = self.guard(|device| {
            Pipeline::new(device, kernel.path(), kernel.source(), (self.0.overrides, variant))
        })?;
        Ok((slot.get_or_init(|| pipeline), true))
    }

    /// Compiles the searches' pipelines for as long as `goes_on` says. A search reports any that fails.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn compile_while(&self, goes_on: impl Fn() -> bool) {
        let mut kernels = Kernel::ALL.iter().filter(|kernel| !kernel.needs_shapes());
        kernels.all(|&kernel| goes_on() && self.pipeline(kernel, 0).is_ok());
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

    /// Makes calls of wgpu, and no others, so that whatever it reports or panics with is our error.
    pub(crate) fn guard<R>(&self, call: impl FnOnce(&wgpu::Device) -> R) -> Result<R> {
        self.0.scopes.guard(&self.0.device, || call(&self.0.device))
    }
}

pub(super) fn is_hardware(info: &wgpu::AdapterInfo) -> bool {
    info.device_type != wgpu::DeviceType::Cpu
}

fn check_count(count: usize, most: usize, what: &str) -> Result<()> {
    if count <= most {
        return Ok(());
    }
    let remedy =
        "use a device with a larger `max_storage_buffer_binding_size`, or the CPU back end";
    Err(Error::new(
        ErrorKind::BodyLimit,
        format!("{count} {what} are over this device's limit of {most}: {remedy}"),
    ))
}
