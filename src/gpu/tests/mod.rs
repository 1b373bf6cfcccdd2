//! Each kernel against the CPU. The whole pipeline is tested in `tests/`.

mod kernels;
mod translation;

use std::sync::LazyLock;

use bytemuck::Pod;

use super::recorder::{Pass, create};
use super::{Binding, Gpu, GrowableBuffer, Params, Recorder};
use crate::adapter::Adapter;
use crate::error::Result;
use crate::stats::Stage;

static GPU: LazyLock<Gpu> = LazyLock::new(|| super::open_blocking(Adapter::Any).unwrap());

fn submit(
    recorder: &mut Recorder,
    params: Params,
    record: impl FnOnce(&mut Recorder, &mut wgpu::CommandEncoder) -> Result<()>,
) {
    recorder.start_on_queue(params);
    let run = |device: &wgpu::Device| {
        let mut encoder = device.create_command_encoder(&Default::default());
        record(recorder, &mut encoder).unwrap();
        GPU.queue().submit([encoder.finish()]);
    };
    GPU.guard(run).unwrap();
}

fn run(recorder: &mut Recorder, params: Params, record: impl FnOnce(&mut Pass<'_>) -> Result<()>) {
    submit(recorder, params, |recorder, encoder| recorder.pass(encoder, Stage::Order, record));
}

fn write<T: Pod>(to: &Binding, values: &[T]) {
    GPU.queue().write_buffer(&to.buffer, 0, bytemuck::cast_slice(values));
}

fn filled<T: Pod>(recorder: &mut Recorder, values: &[T]) -> Binding {
    let binding = recorder.fit::<T>(&mut GrowableBuffer::default(), "test", values.len()).unwrap();
    write(&binding, values);
    binding
}

fn read<T: Pod>(from: &Binding, count: usize) -> Vec<T> {
    let size = (count * size_of::<T>()) as u64;
    let staging = create(
        &GPU,
        "test",
        size.max(16),
        wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
    )
    .unwrap();
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&from.buffer, 0, &staging, 0, size);
    GPU.queue().submit([encoder.finish()]);
    let (sender, mapped) = std::sync::mpsc::channel();
    staging.map_async(wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap());
    GPU.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    let view = staging.get_mapped_range(..).unwrap();
    view[..size as usize].chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}
