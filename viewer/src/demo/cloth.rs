//! A cloth that falls over a post, whose vertices and contacts never leave the device.

use eframe::wgpu;
use jostle::Aabb3;
use jostle::glam::{Vec3, vec3};
use jostle_scenes::cloth::{Cloth, FLOOR_HALF_WIDTH};

use super::{Demo, FLOOR, HAZE, Readout};
use crate::Outcome;
use crate::camera::Camera;
use crate::host::Host;
use crate::render::{Instance, Mesh, Model, Stage};
use crate::settings::Overlays;

const RED: Vec3 = vec3(0.5, 0.07, 0.03);
/// A finer cloth needs steps that are too short to watch.
const MOST_VERTICES: usize = 250_000;

pub struct Drape {
    host: Host,
    cloth: Cloth,
    steps: u32,
    model: Model,
}

impl Drape {
    pub fn new(host: &Host, count: usize) -> Outcome<Self> {
        let cloth = Cloth::new(&host.for_scenes(), count.min(MOST_VERTICES))?;
        // The last two triangles are the floor, which the stage has already.
        let triangles = &cloth.surface.triangles[..cloth.surface.triangles.len() - 2];
        let meshes = vec![(Mesh::two_sided(&cloth.surface.positions(), triangles), 1)];
        let corner = Vec3::splat(FLOOR_HALF_WIDTH);
        let room = Aabb3::new((-corner).with_y(0.0), corner);
        let camera = Camera::new(Vec3::Y * 0.4, 3.2, 0.45);
        let model = Model::new(host, Stage { room, floor: FLOOR, haze: HAZE, camera }, meshes);
        let instance = Instance { scale: 1.0, colour: RED, ..Instance::default() };
        host.queue.write_buffer(&model.instances, 0, bytemuck::bytes_of(&instance));
        Ok(Self { host: host.clone(), cloth, steps: 0, model })
    }
}

impl Demo for Drape {
    fn step(&mut self, encoder: &mut wgpu::CommandEncoder, _: Overlays) -> Outcome<bool> {
        self.steps += 1;
        self.cloth.step(encoder)?;
        Ok(true)
    }

    fn dress(&mut self, encoder: &mut wgpu::CommandEncoder, _: Overlays) {
        self.model.copy_vertices(encoder, 0, &self.cloth.vertices);
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn readout(&self) -> Readout {
        let backend = format!("{} (the host's encoder)", self.host.device.adapter_info().name);
        let mut readout = Readout { backend, ..Readout::default() };
        readout.note("Step", self.steps);
        readout.note("Vertices", self.cloth.count());
        readout
    }
}
