//! Queries of a world on the device: in batches, and in the host's own shaders.

use std::sync::LazyLock;

use super::column::{RADII, REACHES, Rows};
use super::ray_batch::{Hits, RayBatch};
use super::results::Results;
use super::world::Recorded;
use super::{BodySource, GpuHits, GpuNearest, GpuWorld, PointSource, RaySource};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Columns, HitRow, Kernel, Name, NearestRow, Params, Role, Stamp};
use crate::gpu::{check_tree, query_source, record_answers, record_moving_tree};
use crate::math::Vector;
use crate::protocol::sink::Wait;
use crate::query::Ray;

/// WGSL that lets your own compute or fragment shader query a [`GpuWorld`]: put it before your text, in place of
/// [`WGSL`](super::WGSL), which it includes. It takes three storage buffers and a uniform, all in bind group number
/// `group`, which [`GpuWorld::record_queries`] gives. Every name that it declares starts with `jostle`, in some case.
///
/// ```wgsl
#[doc = include_str!("../../shaders/query/public.wgsl")]
/// ```
pub fn query_wgsl(group: u32) -> String {
    query_source(group).text
}

/// The buffers of the bind group of [`query_wgsl`], in the order of their binding numbers.
static QUERY_BUFFERS: LazyLock<Vec<Buffer>> = LazyLock::new(|| {
    let buffer = |name| match name {
        Name::Buffer(buffer) => buffer,
        Name::Role(Role::Params) => Buffer::QueryParams,
        Name::Role(role) => role.usual(),
    };
    query_source(0).names().into_iter().map(buffer).collect()
});

impl<V: Vector> GpuWorld<V> {
    /// The layout of the bind group of [`query_wgsl`], for compute and fragment shaders. A pipeline that was made with no
    /// layout has its own, from `get_bind_group_layout`.
    ///
    /// # Errors
    /// If the device fails.
    pub fn query_layout(&self) -> Result<wgpu::BindGroupLayout> {
        let stages = wgpu::ShaderStages::COMPUTE | wgpu::ShaderStages::FRAGMENT;
        let source = query_source(0);
        self.recorder.gpu.guard(|device| source.layout(device, Some("jostle queries"), stages))
    }

    /// Records what your shader's queries need, for the level and the bodies as they are at this point of `encoder`.
    /// Returns the bind group of [`query_wgsl`], with that `layout`. It is made anew only if it must be.
    ///
    /// It serves until the world's level, shapes, vertices or bodies are next recorded or set.
    ///
    /// # Errors
    /// As [`Self::record`], if `layout` is not that of the queries, and if `bodies` are
    /// [`recorded`](BodySource::recorded) but none have been since the shapes or the period changed.
    pub fn record_queries(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodySource<'_, V>,
        layout: &wgpu::BindGroupLayout,
    ) -> Result<wgpu::BindGroup> {
        let params = self.record_trees(encoder, bodies)?;
        let recorder = &mut self.recorder;
        recorder.allocate::<u8>(Buffer::QueryParams, Params::BYTES)?;
        recorder.record_carries(encoder);
        recorder.put_params(encoder, &params, Buffer::QueryParams)?;
        let bindings = QUERY_BUFFERS.iter().map(|&name| recorder.buffers[name].clone()).collect();
        recorder.bind_group("queries", layout, bindings).cloned().map_err(|cause| {
            let remedy =
                format!("use `query_layout`, or that of a pipeline that calls a query ({cause})");
            Error::invalid("layout", "refused", &remedy)
        })
    }

    /// Records the first hit of each ray or sphere, on the level or on the bodies as they are at this point of `encoder`.
    ///
    /// # Errors
    /// As [`Self::record_queries`], and if there are too many rays.
    pub fn record_rays(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodySource<'_, V>,
        rays: &RaySource<'_, V>,
        hits: &mut GpuHits,
    ) -> Result<()> {
        hits.results.check_device("hits", &self.recorder)?;
        self.recorder.gpu.check_binding::<HitRow>(rays.rows.count, "rays")?;
        rays.rows.check_length(RADII)?;
        let flags = if rays.stops_at_any { Params::STOPS_AT_ANY } else { 0 };
        let batch = Batch { kernel: Kernel::CastRays, rows: &rays.rows, flags };
        self.record_batch::<HitRow>(encoder, bodies, batch, &mut hits.results)
    }

    /// Records the body with the least signed distance from each point, and its nearest point and normal.
    ///
    /// # Errors
    /// As [`Self::record_queries`], and if there are too many points.
    #[doc(alias("signed_distance", "sdf", "project_point"))]
    pub fn record_nearest(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodySource<'_, V>,
        points: &PointSource<'_, V>,
        nearest: &mut GpuNearest,
    ) -> Result<()> {
        nearest.results.check_device("nearest", &self.recorder)?;
        self.recorder.gpu.check_binding::<NearestRow>(points.rows.count, "points")?;
        let batch = Batch { kernel: Kernel::FindNearest, rows: &points.rows, flags: 0 };
        self.record_batch::<NearestRow>(encoder, bodies, batch, &mut nearest.results)
    }

    /// As [`Self::record_rays`] for any number of rays in a slice. It returns the body that each ray hit first, and where.
    /// The level's bodies are numbered from [`LEVEL`](super::LEVEL).
    ///
    /// It submits to the queue and waits, so submit the level and the bodies first.
    ///
    /// # Errors
    /// As [`Self::record`], and if the level has not been submitted.
    pub fn cast_rays(&mut self, bodies: &BodySource<'_, V>, rays: &[Ray<V>]) -> Result<Hits<V>> {
        pollster::block_on(self.cast(bodies, rays, Wait::Blocking))
    }

    /// As [`Self::cast_rays`] without blocking, which a browser needs.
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
        let mut batch = match self.ray_batch.take() {
            Some(batch) => batch,
            None => RayBatch::new(&gpu)?,
        };
        let mut found = Vec::with_capacity(rays.len());
        for rays in rays.chunks(gpu.max_per_binding::<HitRow>().min(gpu.max_bodies())) {
            let (source, hits) = batch.upload(&mut self.recorder, rays)?;
            let mut encoder =
                gpu.guard(|device| device.create_command_encoder(&Default::default()))?;
            self.record_rays(&mut encoder, bodies, &source, hits)?;
            batch.read_hits(encoder, rays, how, &mut found).await?;
        }
        self.ray_batch = Some(batch);
        Ok(found)
    }

    /// Records the trees and then the answers, each of which is a `T`.
    fn record_batch<T>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodySource<'_, V>,
        Batch { kernel, rows, flags }: Batch<'_>,
        results: &mut Results,
    ) -> Result<()> {
        rows.check_reach(REACHES)?;
        // The columns are checked before the trees are recorded, so that an error leaves nothing in the encoder.
        rows.bind(&self.recorder.gpu, Params::default())?;
        let params = self.record_trees(encoder, bodies)?;
        let params =
            Params { flags: flags | Params::ANSWERS_QUERIES, agents: rows.count as u32, ..params };
        let (columns, params) = rows.bind(&self.recorder.gpu, params)?;
        results.record(&mut self.recorder, encoder, params, |recorder, encoder, params, output| {
            record_answers::<T>(recorder, encoder, params, kernel, &columns, output)
        })
    }

    /// Records the tree of the bodies unless they have it, and returns the parameters of a search of it and the level's.
    fn record_trees(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodySource<'_, V>,
    ) -> Result<Params> {
        let tree = if bodies.is_recorded {
            self.tree_of_recorded(encoder)?
        } else {
            check_tree(&self.recorder, bodies.rows.count)?;
            let (columns, params) = self.bind(bodies)?;
            self.record_tree(encoder, params, Some(&columns))?
        };
        self.in_scene(Params { earlier: tree, ..Params::new(V::DIM, 0) })
    }

    /// The stamp of the tree of the bodies that were last taken in. It is recorded now if they have none.
    fn tree_of_recorded(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<Stamp> {
        match self.recorded {
            Some(Recorded::Tree(stamp)) => Ok(stamp),
            Some(Recorded::Step(step)) => {
                check_tree(&self.recorder, step.rows as usize)?;
                let params = Params { serial: Stamp::next(), earlier: step.serial, ..step };
                self.record_tree(encoder, self.in_scene(params)?, None)
            }
            None => {
                let remedy =
                    "none have been since the shapes or the period changed, so give their columns";
                Err(Error::invalid("bodies", "`recorded`", remedy))
            }
        }
    }

    /// Records the tree of the bodies in `columns`, or else of those that a step has gathered. Returns the tree's stamp.
    fn record_tree(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: Params,
        columns: Option<&Columns>,
    ) -> Result<Stamp> {
        let params = Params {
            flags: (params.flags & Params::FOLLOWS_LIVE) | Params::ANSWERS_QUERIES,
            ..params
        };
        self.recorder.start_in_encoder(encoder, &params)?;
        record_moving_tree(&mut self.recorder, encoder, &params, columns)?;
        self.recorded = Some(Recorded::Tree(params.serial));
        Ok(params.serial)
    }
}

/// Queries of one kind.
struct Batch<'a> {
    kernel: Kernel,
    rows: &'a Rows<'a>,
    flags: u32,
}
