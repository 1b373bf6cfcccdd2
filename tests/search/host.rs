//! A renderer's side of things: a device with default limits, on which any wgpu error is a panic.

use std::sync::LazyLock;

use bytemuck::Pod;
use jostle::embed::{Gpu, GpuPairs, Report};
use jostle::wgpu::{self, BufferUsages};

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub gpu: Gpu,
}

pub static HOST: LazyLock<Host> = LazyLock::new(|| Host::new(wgpu::Limits::default()));

/// Each device has its own instance. On OpenGL those of one instance share a context, and dropping
/// one deletes the vertex array that the others draw with.
pub fn device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = wgpu::util::initialize_adapter_from_env_or_default(&instance, None);
    let adapter = pollster::block_on(adapter).unwrap();
    pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }),
    )
    .unwrap()
}

impl Host {
    pub fn new(limits: wgpu::Limits) -> Self {
        let (device, queue) = device(limits);
        Self { gpu: Gpu::new(&device, &queue).unwrap(), device, queue }
    }

    pub fn empty(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn buffer<T: Pod>(&self, values: &[T]) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = self.empty(size_of_val(values) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
        buffer
    }

    pub fn submit<R>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> R) -> R {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer, count: usize) -> Vec<T> {
        let size = count * size_of::<T>();
        let staging =
            self.empty(size.max(16) as u64, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size as u64));
        let (sender, mapped) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap());
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        staging.get_mapped_range(..).unwrap()[..size]
            .chunks(size_of::<T>())
            .map(bytemuck::pod_read_unaligned)
            .collect()
    }

    pub fn report(&self, pairs: &GpuPairs) -> Report {
        let mut pending = self.submit(|encoder| pairs.request_report(encoder).unwrap());
        std::iter::repeat_with(|| pending.try_get().unwrap()).find_map(|report| report).unwrap()
    }

    pub fn pairs(&self, pairs: &GpuPairs) -> Vec<[u32; 2]> {
        self.read(pairs.pairs(), self.report(pairs).count())
    }

    pub fn lists(&self, pairs: &GpuPairs, count: usize) -> Vec<Vec<u32>> {
        let offsets = self.read::<u32>(pairs.offsets(), count + 1);
        let partners = self.read::<u32>(pairs.partners(), offsets[count] as usize);
        offsets
            .windows(2)
            .map(|ends| partners[ends[0] as usize..ends[1] as usize].to_vec())
            .collect()
    }

    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[(u32, &wgpu::Buffer)],
    ) -> wgpu::BindGroup {
        let entry = |&(binding, buffer): &(u32, _)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::Buffer::as_entire_binding(buffer),
        };
        let entries: Vec<_> = buffers.iter().map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}
