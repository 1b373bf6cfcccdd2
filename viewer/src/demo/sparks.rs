//! Sparks that bounce by queries in their own shader, off a sheet whose vertices never leave the device.

use eframe::wgpu;
use jostle::Aabb3;
use jostle::glam::{Vec3, vec3};
use jostle_scenes::host::Kernel;
use jostle_scenes::sparks::{HALF_WIDTH, SHEET_PLACE, Sparks, level, sheet};

use super::{Demo, FLOOR, HAZE, Readout};
use crate::Outcome;
use crate::camera::Camera;
use crate::host::Host;
use crate::render::{Instance, Mesh, Model, Stage};
use crate::settings::Overlays;

const STONE: Vec3 = vec3(0.1, 0.11, 0.13);
const CLOTH: Vec3 = vec3(0.04, 0.16, 0.34);

pub struct Shower {
    host: Host,
    sparks: Sparks,
    count: usize,
    dress: Kernel,
    steps: u32,
    model: Model,
}

impl Shower {
    pub fn new(host: &Host, count: usize) -> Outcome<Self> {
        let count = count.max(1);
        let guest = host.for_scenes();
        let (vertices, triangles) = sheet();
        let mut meshes =
            vec![(Mesh::sphere(2), count), (Mesh::two_sided(&vertices, &triangles), 1)];
        let cloth =
            Instance { position: SHEET_PLACE, scale: 1.0, colour: CLOTH, ..Instance::default() };
        let mut scenery = vec![cloth];
        for body in level()? {
            let (position, rotation) = (body.pose().position(), body.pose().rotation());
            meshes.push((Mesh::faceted(body.shape(), 32)?, 1));
            scenery.push(Instance { position, rotation, colour: STONE, ..cloth });
        }
        let room = Aabb3::new(vec3(-HALF_WIDTH, 0.0, -HALF_WIDTH), Vec3::splat(HALF_WIDTH));
        let camera = Camera::new(Vec3::Y * 2.0, 10.0, 0.4);
        let model = Model::new(host, Stage { room, floor: FLOOR, haze: HAZE, camera }, meshes);
        let after_sparks = (count * size_of::<Instance>()) as u64;
        host.queue.write_buffer(&model.instances, after_sparks, bytemuck::cast_slice(&scenery));

        let [dress] = guest.kernels(include_str!("../../shaders/sparks.wgsl"), ["dress"]);
        let sparks = Sparks::new(&guest, count)?;
        Ok(Self { host: host.clone(), sparks, count, dress, steps: 0, model })
    }
}

impl Demo for Shower {
    fn step(&mut self, encoder: &mut wgpu::CommandEncoder, _: Overlays) -> Outcome<bool> {
        self.steps += 1;
        self.sparks.step(encoder)?;
        Ok(true)
    }

    fn dress(&mut self, encoder: &mut wgpu::CommandEncoder, _: Overlays) {
        let buffers = [(0, &self.sparks.sparks), (1, &self.model.instances)];
        self.dress.run(encoder, self.count, &buffers);
        self.model.copy_vertices(encoder, 1, &self.sparks.vertices);
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn readout(&self) -> Readout {
        let backend = format!("{} (the host's encoder)", self.host.device.adapter_info().name);
        let mut readout = Readout { backend, ..Readout::default() };
        readout.note("Step", self.steps);
        readout.note("Sparks", self.count);
        readout
    }
}
