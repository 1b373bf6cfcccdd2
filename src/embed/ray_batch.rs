//! Rays from a slice, with their hits read back.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Column, GpuHits, RaySource};
use crate::error::Result;
use crate::gpu::{Buffer, Buffers, Gpu, Header, Recorder, Staging, device_failed};
use crate::math::{Space, Vector};
use crate::protocol::sink::Wait;
use crate::query::{Hit, Ray};
use crate::stats::Stats;

/// The buffers of [`GpuWorld::cast_rays`](super::GpuWorld::cast_rays).
#[derive(Debug)]
pub(super) struct RayBatch {
    rays: Buffers,
    hits: GpuHits,
    staging: Staging,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uploaded {
    origin: Vec3,
    direction: Vec3,
    length: f32,
    space: Space,
}

/// `JostleHit`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ReadBack {
    normal: Vec3,
    distance: f32,
    body: u32,
    part: u32,
    subpart: u32,
    status: u32,
}

/// For each ray, the body that it hit first and where.
pub(super) type Hits<V> = Vec<Option<(usize, Hit<V>)>>;

impl RayBatch {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { rays: Buffers::default(), hits: GpuHits::new(gpu)?, staging: Staging::default() })
    }

    /// Uploads the rays. Returns their columns, and the results that their hits must be recorded into.
    pub(super) fn upload<V: Vector>(
        &mut self,
        recorder: &mut Recorder,
        rays: &[Ray<V>],
    ) -> Result<(RaySource<'_, V>, &mut GpuHits)> {
        let rows: Vec<_> = rays.iter().map(uploaded).collect();
        recorder.allocate_in::<Uploaded>(&mut self.rays, Buffer::Rays, rows.len())?;
        let buffer = &self.rays[Buffer::Rays].buffer;
        recorder.gpu.write(buffer, bytemuck::cast_slice(&rows))?;

        let origins = column(buffer, offset_of!(Uploaded, origin));
        let directions = column(buffer, offset_of!(Uploaded, direction));
        let lengths = column(buffer, offset_of!(Uploaded, length));
        let mut source = RaySource::new(rays.len(), origins, directions, lengths);
        if rays.iter().any(|ray| ray.space().is_some()) {
            source = source.with_spaces(column(buffer, offset_of!(Uploaded, space)));
        }
        Ok((source, &mut self.hits))
    }

    /// Submits the encoder in which the `rays` have been cast, waits for it, and appends their hits to `found`.
    pub(super) async fn read_hits<V: Vector>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        rays: &[Ray<V>],
        how: Wait,
        found: &mut Hits<V>,
    ) -> Result<()> {
        let results = &self.hits.results;
        let stamp = results.serial.value();
        let stats = &mut Stats::default();
        let words = rays.len() * size_of::<ReadBack>() / 4;
        let sources = [results.output.header(), (&results.output.buffers[Buffer::Answers], words)];
        let mut readback =
            self.staging.record(&results.gpu, &mut encoder, None, &sources, stats)?;
        readback.submit(encoder)?;
        readback.wait(how).await?;
        let read = readback.read(stamp, stats, |words| {
            let (header, hits) = Header::split(words, stamp)?;
            if header.status != Header::COMPLETE {
                return None;
            }
            let hits = bytemuck::cast_slice(hits);
            found.extend(rays.iter().zip(hits).map(|(ray, hit)| hit_of(ray, hit)));
            Some(())
        })?;
        read.ok_or_else(|| device_failed("it cut the rays short, or their level was not submitted"))
    }
}

/// The field at this offset in a buffer of [`Uploaded`].
fn column<T>(buffer: &wgpu::Buffer, offset: usize) -> Column<'_, T> {
    Column::new(buffer, offset as u64, size_of::<Uploaded>() as u64)
}

fn uploaded<V: Vector>(ray: &Ray<V>) -> Uploaded {
    Uploaded {
        origin: ray.origin().to_vec3(),
        direction: ray.direction().to_vec3(),
        length: ray.max_distance(),
        space: Space::new(ray.space()),
    }
}

fn hit_of<V: Vector>(ray: &Ray<V>, hit: &ReadBack) -> Option<(usize, Hit<V>)> {
    let &ReadBack { normal, distance, body, part, subpart, .. } = hit;
    let point = ray.origin() + ray.direction() * distance;
    let normal = V::from_vec3(normal);
    (body != u32::MAX).then_some((body as usize, Hit { distance, point, normal, part, subpart }))
}
