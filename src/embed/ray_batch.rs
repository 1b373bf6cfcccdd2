//! Rays from a slice, with their hits read back.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{BodySource, Column, GpuHits, GpuWorld, RaySource};
use crate::error::Result;
use crate::gpu::{Buffer, Buffers, Header, HitRow, Staging, device_failed};
use crate::math::{Space, Vector};
use crate::protocol::sink::Wait;
use crate::query::{Hit, Ray};
use crate::stats::Stats;

/// The buffers of [`GpuWorld::cast_rays`].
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
type Hits<V> = Vec<Option<(usize, Hit<V>)>>;

impl<V: Vector> GpuWorld<V> {
    /// As [`Self::record_rays`] for any number of rays, giving each one's body, with the level's from
    /// [`LEVEL`](super::LEVEL) on, and hit. It submits to the
    /// queue and waits, so submit the level and the bodies first.
    ///
    /// # Errors
    /// As [`Self::record`], and if the level has not been submitted.
    pub fn cast_rays(&mut self, bodies: &BodySource<'_, V>, rays: &[Ray<V>]) -> Result<Hits<V>> {
        pollster::block_on(self.cast(bodies, rays, Wait::Blocking))
    }

    /// The same without blocking, as a browser needs.
    ///
    /// # Errors
    /// As [`Self::cast_rays`].
    pub async fn cast_rays_async(
        &mut self,
        bodies: &BodySource<'_, V>,
        rays: &[Ray<V>],
    ) -> Result<Hits<V>> {
        self.cast(bodies, rays, Wait::Yielding).await
    }

    async fn cast(
        &mut self,
        bodies: &BodySource<'_, V>,
        rays: &[Ray<V>],
        how: Wait,
    ) -> Result<Hits<V>> {
        let gpu = self.recorder.gpu.clone();
        let mut batch = match self.batch.take() {
            Some(batch) => batch,
            None => RayBatch {
                rays: Buffers::default(),
                hits: GpuHits::new(&gpu)?,
                staging: Staging::default(),
            },
        };
        let (mut found, stats) = (Vec::with_capacity(rays.len()), &mut Stats::default());
        for rays in rays.chunks(gpu.room_for::<HitRow>().min(gpu.max_bodies())) {
            self.recorder.fit_in::<Uploaded>(&mut batch.rays, Buffer::Rays, rays.len())?;
            let buffer = &batch.rays[Buffer::Rays].buffer;
            gpu.write(
                buffer,
                bytemuck::cast_slice(&rays.iter().map(uploaded).collect::<Vec<_>>()),
            )?;
            let stride = size_of::<Uploaded>() as u64;
            let [origins, directions] = [0, 12].map(|offset| Column::new(buffer, offset, stride));
            let mut source =
                RaySource::new(rays.len(), origins, directions, Column::new(buffer, 24, stride));
            if rays.iter().any(|ray| ray.space().is_some()) {
                source = source.with_spaces(Column::new(buffer, 28, stride));
            }

            let mut encoder =
                gpu.guard(|device| device.create_command_encoder(&Default::default()))?;
            self.record_rays(&mut encoder, bodies, &source, &mut batch.hits)?;
            let (output, stamp) = (&batch.hits.results.output, batch.hits.results.serial.value());
            let sources = [
                output.header(),
                (&output.buffers[Buffer::Answers], rays.len() * size_of::<ReadBack>() / 4),
            ];
            let mut readback = batch.staging.record(&gpu, &mut encoder, &None, &sources, stats)?;
            readback.submit(encoder)?;
            readback.wait(how).await?;
            let read = |words: &[u32]| {
                let (header, hits) = Header::split(words, stamp)?;
                let hits = rays.iter().zip(bytemuck::cast_slice(hits)).map(hit_of);
                (header.status == Header::COMPLETE).then(|| found.extend(hits))
            };
            let cause = "it cut the rays short, or their level was not submitted";
            readback.read(stamp, stats, read)?.ok_or_else(|| device_failed(cause))?;
        }
        self.batch = Some(batch);
        Ok(found)
    }
}

fn uploaded<V: Vector>(ray: &Ray<V>) -> Uploaded {
    let (origin, direction) = (ray.origin().to_vec3(), ray.direction().to_vec3());
    Uploaded { origin, direction, length: ray.max_distance(), space: Space::new(ray.space()) }
}

fn hit_of<V: Vector>((ray, hit): (&Ray<V>, &ReadBack)) -> Option<(usize, Hit<V>)> {
    let &ReadBack { normal, distance, body, part, subpart, .. } = hit;
    let (point, normal) = (ray.origin() + ray.direction() * distance, V::from_vec3(normal));
    (body != u32::MAX).then_some((body as usize, Hit { distance, point, normal, part, subpart }))
}
