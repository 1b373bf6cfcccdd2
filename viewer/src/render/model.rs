//! What a scene gives the renderer: meshes, their instances and lines, all on the device.

use std::ops::Range;

use eframe::wgpu::{self, BufferUsages};
use jostle::Aabb3;
use jostle::glam::{Quat, Vec3, Vec4};

use super::Mesh;
use super::mesh::Vertex;
use crate::camera::Camera;
use crate::host::Host;

/// One copy of a mesh, laid out as `Instance` in `particles.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Instance {
    pub position: Vec3,
    pub scale: f32,
    pub rotation: Quat,
    /// Linear, like every colour here.
    pub colour: Vec3,
    /// From 0 for matt to 1.
    pub gloss: f32,
}

/// A segment's ends or a box's corners, laid out as `Span` in `particles.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Span([Vec4; 2]);

impl Span {
    pub fn new(from: Vec3, to: Vec3) -> Self {
        Self([from.extend(0.0), to.extend(0.0)])
    }
}

/// How many spans to draw.
pub enum Count {
    Known(u32),
    /// The arguments of an indirect draw, at an offset into a buffer.
    OnDevice(wgpu::Buffer, u64),
}

pub struct Spans {
    pub buffer: wgpu::Buffer,
    pub count: Count,
}

impl Spans {
    /// Makes room for `count` spans, losing those that were there if it has to grow.
    pub fn reserve(&mut self, host: &Host, count: usize) {
        if self.buffer.size() < (count * size_of::<Span>()) as u64 {
            *self = Self::new(host, count + count / 4);
        }
    }

    pub fn upload(&mut self, host: &Host, spans: &[Span]) {
        let most = host.device.limits().max_buffer_size as usize / size_of::<Span>() * 4 / 5;
        let spans = &spans[..spans.len().min(most)];
        self.reserve(host, spans.len());
        host.write(&self.buffer, spans);
        self.count = Count::Known(spans.len() as u32);
    }

    fn new(host: &Host, capacity: usize) -> Self {
        let usage = BufferUsages::VERTEX | BufferUsages::STORAGE;
        Self { buffer: host.buffer::<Span>("spans", capacity, usage), count: Count::Known(0) }
    }
}

/// Where a scene is set, and how it is first seen.
#[derive(Clone, Copy)]
pub struct Stage {
    /// A floor is drawn under this box.
    pub room: Aabb3,
    pub floor: Vec3,
    /// The colour of the distance.
    pub haze: Vec3,
    pub camera: Camera,
}

pub(super) struct Batch {
    pub indices: Range<u32>,
    pub base_vertex: i32,
    pub instances: Range<u32>,
}

pub struct Model {
    pub stage: Stage,
    /// Those of each mesh in turn, and last the floor's.
    pub instances: wgpu::Buffer,
    pub bounds: Spans,
    pub normals: Spans,
    pub(super) vertices: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
    pub(super) batches: Vec<Batch>,
}

impl Model {
    /// Takes each mesh with its number of instances.
    pub fn new(host: &Host, stage: Stage, meshes: impl IntoIterator<Item = (Mesh, usize)>) -> Self {
        let slab = stage.room.half_extents().with_y(0.25);
        let (mut all, mut batches, mut total) = (Mesh::default(), Vec::new(), 0);
        for (mesh, count) in meshes.into_iter().chain([(Mesh::cuboid(slab), 1)]) {
            let (first, base_vertex) = (all.indices.len() as u32, all.vertices.len() as i32);
            all.vertices.extend(mesh.vertices);
            all.indices.extend(mesh.indices);
            let (indices, instances) =
                (first..all.indices.len() as u32, total..total + count as u32);
            total = instances.end;
            batches.push(Batch { indices, base_vertex, instances });
        }
        let usage = BufferUsages::VERTEX | BufferUsages::STORAGE;
        let instances = host.buffer::<Instance>("instances", total as usize, usage);
        let position = stage.room.center().with_y(stage.room.min().y - slab.y);
        let floor = Instance { position, scale: 1.0, colour: stage.floor, ..Instance::default() };
        let last = instances.size() - size_of::<Instance>() as u64;
        host.queue.write_buffer(&instances, last, bytemuck::bytes_of(&floor));
        Self {
            stage,
            instances,
            bounds: Spans::new(host, 0),
            normals: Spans::new(host, 0),
            vertices: host.buffer_of(
                "vertices",
                &all.vertices,
                BufferUsages::VERTEX | BufferUsages::COPY_DST,
            ),
            indices: host.buffer_of("indices", &all.indices, BufferUsages::INDEX),
            batches,
        }
    }

    /// Gives one of the meshes the vertices that a buffer holds.
    pub fn copy_vertices(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        mesh: usize,
        source: &wgpu::Buffer,
    ) {
        let start = self.batches[mesh].base_vertex as usize * size_of::<Vertex>();
        encoder.copy_buffer_to_buffer(source, 0, &self.vertices, start as u64, source.size());
    }
}
