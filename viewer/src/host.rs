//! egui's device, and the descriptor boilerplate for it.

use eframe::wgpu::{self, BufferUsages, util::DeviceExt};
use jostle::Backend;
use jostle::embed::Gpu;

use crate::settings::BackendName;

/// The device and queue that egui opened, and jostle's pipelines on them.
#[derive(Clone)]
pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub gpu: Gpu,
}

impl Host {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> jostle::Result<Self> {
        Ok(Self { gpu: Gpu::new(device, queue)?, device: device.clone(), queue: queue.clone() })
    }

    /// The same device, as the shared scenes take it.
    pub fn for_scenes(&self) -> jostle_scenes::host::Host {
        let Self { device, queue, gpu } = self.clone();
        jostle_scenes::host::Host { device, queue, gpu }
    }

    /// A back end that never opens a device of its own.
    pub fn backend(&self, name: BackendName) -> Backend {
        match name {
            BackendName::Gpu => Backend::from(&self.gpu),
            BackendName::Auto if self.gpu.is_hardware() => {
                Backend::from(&self.gpu).with_cpu_fallback()
            }
            BackendName::Auto | BackendName::Cpu => Backend::cpu(),
        }
    }

    /// A zeroed buffer of `count` values, which can be written to.
    pub fn buffer<T>(&self, label: &str, count: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: (count.max(1) * size_of::<T>()) as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_of<T: bytemuck::Pod>(
        &self,
        label: &str,
        values: &[T],
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        let (label, contents) = (Some(label), bytemuck::cast_slice(values));
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label, contents, usage })
    }

    pub fn write<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, values: &[T]) {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values));
    }

    pub fn shader(&self, label: &str, parts: &[&str]) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(parts.concat().into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (resources.into_iter())
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some("viewer"), layout, entries: &entries };
        self.device.create_bind_group(&descriptor)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") })
    }
}
