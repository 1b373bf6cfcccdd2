//! A device with the pipelines compiled for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};

use super::kernels::Kernel;
use crate::bvh::FilteredAabb;
use crate::error::{Error, ErrorKind, Result};
use crate::stats::Stage;

/// Keeps a bucket with its rank, and the pair counter's overshoot, within 32 bits.
const MOST_BODIES: usize = 1 << 25;
/// The stages that have timestamps, in the order of their places in the query set.
pub(super) const TIMED: [Stage; 3] = [Stage::Order, Stage::Search, Stage::Lists];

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
    pipelines: [OnceLock<wgpu::ComputePipeline>; Kernel::ALL.len()],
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
        let pipelines = std::array::from_fn(|_| OnceLock::new());
        Ok(Self(Arc::new(Shared {
            device: device.clone(),
            queue: queue.clone(),
            limits,
            pipelines,
            timer: OnceLock::new(),
        })))
    }

    /// The most bodies that one search can take: 4,194,304 under WebGPU's default limits.
    pub fn max_bodies(&self) -> usize {
        self.room_for::<FilteredAabb>().min(MOST_BODIES)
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
        super::open::is_hardware(&self.0.device.adapter_info())
    }

    /// The kernel's pipeline, and whether this call had to compile it.
    pub(super) fn pipeline(&self, kernel: Kernel) -> Result<(&wgpu::ComputePipeline, bool)> {
        let slot = &self.0.pipelines[kernel as usize];
        if let Some(pipeline) = slot.get() {
            return Ok((pipeline, false));
        }
        let pipeline = self.guard(|device| kernel.compile(device))?;
        Ok((slot.get_or_init(|| pipeline), true))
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

    /// Runs `work` so that whatever wgpu reports, or panics with, becomes our error and never
    /// reaches the host's handler. A browser reports too late for this; there the readback fails.
    pub(crate) fn guard<R>(&self, work: impl FnOnce(&wgpu::Device) -> R) -> Result<R> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory]
            .map(|filter| self.0.device.push_error_scope(filter));
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&self.0.device)));
        let mut reported = None;
        for scope in scopes.into_iter().rev() {
            if let Poll::Ready(error) =
                std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()))
            {
                reported = reported.or(error);
            }
        }
        match (reported, outcome) {
            (None, Ok(result)) => Ok(result),
            (Some(error), _) => Err(device_failed(error)),
            (None, Err(panic)) => Err(device_failed(
                panic.downcast_ref::<String>().map_or("it was lost", |text| text),
            )),
        }
    }
}

pub(super) fn device_failed(cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let remedy = "go on with a new device or `Backend::cpu()`, through `set_backend`";
    Error::new(ErrorKind::Device, format!("the device failed ({cause}): {remedy}"))
}
