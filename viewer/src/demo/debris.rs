//! Debris that is collided, pushed, scanned by a lidar and drawn without leaving the device.

use std::f32::consts::TAU;

use eframe::wgpu;
use jostle::embed::{Column, GpuHits, RaySource};
use jostle::glam::{Quat, Vec3, Vec4, vec3};
use jostle::{Aabb3, Shape3};
use jostle_scenes::debris::{Debris, ground, half_width, shape_of, shapes};
use jostle_scenes::host::Kernel;

use super::reports::Reports;
use super::{Demo, FLOOR, HAZE, Readout};
use crate::Outcome;
use crate::camera::Camera;
use crate::host::Host;
use crate::render::{Count, Instance, Mesh, Model, Stage};
use crate::settings::Overlays;

/// Their contacts fit WebGPU's default limits.
const MOST_PIECES: usize = 100_000;
const RINGS: usize = 16;
const BEAMS: usize = RINGS * 720;
const RANGE: f32 = 60.0;
const GROUND: Vec3 = vec3(0.16, 0.14, 0.11);

pub struct Scanned {
    host: Host,
    debris: Debris,
    count: usize,
    /// The lidar's place, and then the direction of each beam.
    lidar: wgpu::Buffer,
    hits: GpuHits,
    mark_hits: Kernel,
    steps: u32,
    reports: Reports,
    model: Model,
}

impl Scanned {
    pub fn new(host: &Host, count: usize) -> Outcome<Self> {
        let count = count.min(MOST_PIECES);
        let guest = host.for_scenes();
        let mut meshes = Vec::new();
        for (index, shape) in shapes()?.iter().enumerate() {
            let pieces = (0..count).filter(|&piece| shape_of(piece, count) == index).count();
            meshes.push((Mesh::faceted(shape, 12)?, pieces));
        }
        let (vertices, triangles) = ground(count, 1, 1);
        let ground = Mesh::faceted(&Shape3::mesh(&vertices, &triangles)?, 12)?;
        meshes.extend([(ground, 1), (Mesh::sphere(6), 1)]);
        let half = half_width(count);
        let room = Aabb3::new(vec3(-half, -0.1, -half), vec3(half, 12.0, half));
        let camera = Camera::new(Vec3::Y * 2.0, (1.3 * half + 8.0).min(70.0), 0.6);
        let mut model = Model::new(host, Stage { room, floor: FLOOR, haze: HAZE, camera }, meshes);
        model.normals.reserve(host, BEAMS);

        let beam = |k: usize| {
            let dip = Quat::from_rotation_x(0.3 + 0.05 * (k % RINGS) as f32);
            (Quat::from_rotation_y(TAU * k as f32 / BEAMS as f32) * dip * Vec3::Z).extend(0.0)
        };
        let lidar: Vec<_> = [Vec4::ZERO].into_iter().chain((0..BEAMS).map(beam)).collect();
        let [mark_hits] = guest.kernels(include_str!("../../shaders/lidar.wgsl"), ["mark_hits"]);
        Ok(Self {
            host: host.clone(),
            debris: Debris::new(&guest, count)?,
            lidar: guest.storage(&lidar),
            hits: GpuHits::new(&host.gpu)?,
            steps: 0,
            reports: Reports::default(),
            count,
            mark_hits,
            model,
        })
    }

    /// The lidar flies in a circle.
    fn lidar_place(&self) -> Vec3 {
        let radius = (0.3 * half_width(self.count)).min(12.0);
        Quat::from_rotation_y(self.steps as f32 / 200.0) * vec3(0.0, 9.0, radius)
    }
}

impl Demo for Scanned {
    fn step(&mut self, encoder: &mut wgpu::CommandEncoder, overlays: Overlays) -> Outcome<bool> {
        self.steps += 1;
        self.debris.step(encoder)?;
        let request = overlays.report.then(|| self.debris.contacts.request_report(encoder));
        self.reports.update(request.transpose()?)?;

        self.host.write(&self.lidar, &[self.lidar_place()]);
        let (origin, beams) = (Column::new(&self.lidar, 0, 0), Column::new(&self.lidar, 16, 16));
        self.debris.cast(encoder, &RaySource::new(BEAMS, origin, beams, RANGE), &mut self.hits)?;
        let buffers = [(0, &self.lidar), (1, self.hits.hits()), (2, &self.model.normals.buffer)];
        self.mark_hits.run(encoder, BEAMS, &buffers);
        self.model.normals.count = Count::Known(BEAMS as u32);
        Ok(true)
    }

    fn dress(&mut self, encoder: &mut wgpu::CommandEncoder, _: Overlays) {
        let (pieces, instances) = (&self.debris.pieces, &self.model.instances);
        encoder.copy_buffer_to_buffer(pieces, 0, instances, 0, pieces.size());
        let ground = Instance { scale: 1.0, colour: GROUND, ..Instance::default() };
        let position = self.lidar_place();
        let lidar = Instance { position, scale: 0.3, colour: Vec3::splat(4.0), ..ground };
        self.host.queue.write_buffer(
            instances,
            pieces.size(),
            bytemuck::bytes_of(&[ground, lidar]),
        );
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn readout(&self) -> Readout {
        let backend = format!("{} (the host's encoder)", self.host.device.adapter_info().name);
        let mut readout = Readout { backend, ..Readout::default() };
        readout.note("Step", self.steps);
        readout.note("Pieces", self.count);
        readout.note("Lidar beams", BEAMS);
        self.reports.describe("Contacts", &mut readout);
        readout
    }
}
