//! The kernels against the CPU, and what a search does inside. Its results are tested in `tests/`.

mod kernels;
mod searches;
mod steps;
mod translation;

use std::sync::LazyLock;

use bytemuck::Pod;
use glam::Vec3;

use super::device::pipeline::Overrides;
use super::device::recorder::Pass;
use super::{Binding, Buffer, Gpu, Params, Recorder};
use crate::bvh::FilteredAabb;
use crate::protocol::adapter::Adapter;
use crate::protocol::proxy::{NO_RADIUS, Proxy, ProxySphere};
use crate::stats::Stage;

/// With the setting for hardware, which the other tests use only there.
static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    let gpu = super::open_blocking(Adapter::Any).unwrap();
    let overrides = Overrides { gathers: true, counts_work: true };
    Gpu::with_settings(gpu.device(), gpu.queue(), overrides, None).unwrap()
});

fn cuboid(min: Vec3, size: Vec3) -> Proxy {
    let aabb = FilteredAabb { min, layers: 1, max: min + size, mask: u32::MAX };
    Proxy {
        aabb,
        sphere: ProxySphere { radius: NO_RADIUS, ..ProxySphere::default() },
        ..Proxy::default()
    }
}

fn unit(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

fn submit(record: impl FnOnce(&mut wgpu::CommandEncoder)) {
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    record(&mut encoder);
    GPU.guard(|_| GPU.queue().submit([encoder.finish()])).unwrap();
}

fn run(
    recorder: &mut Recorder,
    params: Params,
    record: impl FnOnce(&mut Pass<'_>) -> crate::Result<()>,
) {
    recorder.start_on_queue(&params).unwrap();
    submit(|encoder| recorder.pass(encoder, Stage::Order, None, record).unwrap());
}

fn fill<T: Pod>(recorder: &mut Recorder, name: Buffer, values: &[T]) {
    recorder.allocate::<T>(name, values.len()).unwrap();
    GPU.write(&recorder.buffers[name].buffer, bytemuck::cast_slice(values)).unwrap();
}

fn read<T: Pod>(from: &Binding, count: usize) -> Vec<T> {
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    let (sources, stats) = ([(from, count * size_of::<T>() / 4)], &mut Default::default());
    let mut readback =
        super::Staging::default().record(&GPU, &mut encoder, None, &sources, stats).unwrap();
    readback.submit(encoder).unwrap();
    readback.block().unwrap();
    readback.read(0, stats, |words| Some(bytemuck::pod_collect_to_vec(words))).unwrap().unwrap()
}
