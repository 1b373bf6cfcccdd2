//! Particles that are moved, collided, pushed apart and drawn without leaving the device.

use std::mem::offset_of;

use eframe::wgpu::{self, BufferUsages};
use jostle::Aabb3;
use jostle::embed::{self, Column, GpuBroadPhase, GpuPairs, Source};
use jostle::glam::{Vec3, Vec4, uvec3, vec3};

use super::reports::Reports;
use super::{Demo, FLOOR, HAZE, Readout};
use crate::Outcome;
use crate::camera::Camera;
use crate::host::Host;
use crate::render::{Count, Instance, Mesh, Model, Stage};
use crate::settings::Overlays;

/// The first few spheres are large, and driven round the tank through the rest.
const PLOUGHS: usize = 3;
/// Particles over each square metre of the floor: a bed about four deep.
const DENSITY: f32 = 22.0;
/// Twice what a packed bed has, so that no readback is needed to learn the size.
const PAIRS_PER_PARTICLE: usize = 6;
const RELAXATIONS: usize = 4;
const WORKGROUP: u32 = 64;

/// Laid out as `Tank` in `particles.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tank {
    count: u32,
    ploughs: u32,
    radius: f32,
    steps: f32,
}

/// The entry points of `particles.wgsl`.
#[derive(Clone, Copy)]
enum Kernel {
    Fly,
    Push,
    GiveWay,
    Bounds,
    Normals,
}

/// Each kernel's name and the bindings that it uses.
const KERNELS: [(&str, &[u32]); 5] = [
    ("fly", &[0, 1, 2]),
    ("push", &[0, 1, 2, 3, 5, 6]),
    ("give_way", &[0, 1, 2]),
    ("trace_bounds", &[0, 1, 7]),
    ("trace_normals", &[1, 3, 4, 8]),
];

pub struct Particles {
    host: Host,
    tank: Tank,
    tank_buffer: wgpu::Buffer,
    motions: wgpu::Buffer,
    broad_phase: GpuBroadPhase,
    pairs: GpuPairs,
    pipelines: [wgpu::ComputePipeline; KERNELS.len()],
    groups: Vec<wgpu::BindGroup>,
    /// The generation of `pairs` that `groups` were made for.
    bound: Option<u64>,
    reports: Reports,
    model: Model,
}

impl Particles {
    pub fn new(host: &Host, particles: usize) -> Outcome<Self> {
        let count = PLOUGHS + particles;
        let radius = (particles as f32 / DENSITY / std::f32::consts::PI).sqrt().max(3.0);
        let stage = Stage {
            room: Aabb3::new(vec3(-20.0, 0.0, -20.0) * radius, Vec3::splat(20.0 * radius)),
            floor: FLOOR,
            haze: HAZE,
            camera: Camera::new(Vec3::Y * (2.0 - 0.08 * radius), 2.3 * radius + 9.0, 0.46),
        };
        let meshes =
            [(Mesh::sphere(10), PLOUGHS), (Mesh::sphere(Mesh::rings_for(particles)), particles)];
        let mut model = Model::new(host, stage, meshes);
        host.write(&model.instances, &cloud(particles, radius));
        model.bounds.reserve(host, count);

        let mut pairs = GpuPairs::new(&host.gpu)?.with_lists().with_workgroup_size(WORKGROUP);
        pairs.reserve(PAIRS_PER_PARTICLE * count);
        let module =
            host.shader("particles", &[embed::WGSL, include_str!("../../shaders/particles.wgsl")]);
        let pipelines = KERNELS.map(|(name, _)| {
            host.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        Ok(Self {
            host: host.clone(),
            tank: Tank { count: count as u32, ploughs: PLOUGHS as u32, radius, steps: 0.0 },
            tank_buffer: host.buffer::<Tank>("tank", 1, BufferUsages::UNIFORM),
            motions: host.buffer::<[Vec4; 2]>("motions", count, BufferUsages::STORAGE),
            broad_phase: GpuBroadPhase::new(&host.gpu)?,
            groups: Vec::new(),
            bound: None,
            reports: Reports::default(),
            pairs,
            pipelines,
            model,
        })
    }

    /// Makes the bind groups again if jostle has replaced a buffer.
    fn rebind(&mut self) {
        if self.bound.replace(self.pairs.generation()) == Some(self.pairs.generation()) {
            return;
        }
        self.model.normals.reserve(&self.host, self.pairs.capacity());
        let buffers = [
            &self.tank_buffer,
            &self.model.instances,
            &self.motions,
            self.pairs.header(),
            self.pairs.pairs(),
            self.pairs.offsets(),
            self.pairs.partners(),
            &self.model.bounds.buffer,
            &self.model.normals.buffer,
        ];
        let group = |(pipeline, (_, used)): (&wgpu::ComputePipeline, (_, &[u32]))| {
            let used = used.iter().map(|&slot| (slot, buffers[slot as usize].as_entire_binding()));
            self.host.bind(&pipeline.get_bind_group_layout(0), used)
        };
        self.groups = self.pipelines.iter().zip(KERNELS).map(group).collect();
    }

    fn dispatch(&mut self, encoder: &mut wgpu::CommandEncoder, kernels: &[Kernel]) {
        self.rebind();
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some("particles"), ..Default::default() };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        for &kernel in kernels {
            pass.set_pipeline(&self.pipelines[kernel as usize]);
            pass.set_bind_group(0, &self.groups[kernel as usize], &[]);
            match kernel {
                Kernel::Normals => pass
                    .dispatch_workgroups_indirect(self.pairs.header(), GpuPairs::DISPATCH_OFFSET),
                _ => pass.dispatch_workgroups(self.tank.count.div_ceil(WORKGROUP), 1, 1),
            }
        }
    }
}

impl Demo for Particles {
    fn step(&mut self, encoder: &mut wgpu::CommandEncoder, overlays: Overlays) -> Outcome<bool> {
        self.tank.steps += 1.0;
        self.host.write(&self.tank_buffer, &[self.tank]);
        self.dispatch(encoder, &[Kernel::Fly]);

        // jostle reads the very buffer that is drawn.
        let (instances, stride) = (&self.model.instances, size_of::<Instance>() as u64);
        let centers = Column::<Vec3>::new(instances, offset_of!(Instance, position) as u64, stride);
        let radii = Column::new(instances, offset_of!(Instance, scale) as u64, stride);
        let spheres = Source::spheres(self.tank.count as usize, centers, radii);
        self.broad_phase.record(encoder, &spheres, &mut self.pairs)?;
        self.dispatch(encoder, [[Kernel::Push, Kernel::GiveWay]; RELAXATIONS].as_flattened());

        self.reports
            .update(overlays.report.then(|| self.pairs.request_report(encoder)).transpose()?)?;
        Ok(true)
    }

    fn dress(&mut self, encoder: &mut wgpu::CommandEncoder, overlays: Overlays) {
        (self.model.bounds.count, self.model.normals.count) = (Count::Known(0), Count::Known(0));
        if overlays.bounds {
            self.dispatch(encoder, &[Kernel::Bounds]);
            self.model.bounds.count = Count::Known(self.tank.count);
        }
        if overlays.normals {
            self.dispatch(encoder, &[Kernel::Normals]);
            self.model.normals.count =
                Count::OnDevice(self.pairs.header().clone(), GpuPairs::DRAW_OFFSET);
        }
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn readout(&self) -> Readout {
        let backend = format!("{} (the host's encoder)", self.host.device.adapter_info().name);
        let mut readout = Readout { backend, ..Readout::default() };
        readout.note("Step", self.tank.steps);
        readout.note("Room for pairs", self.pairs.capacity());
        self.reports.describe("Pairs", &mut readout);
        readout
    }
}

/// The ploughs, then a loose lattice of particles that falls into the tank.
fn cloud(particles: usize, tank_radius: f32) -> Vec<Instance> {
    const SPACING: f32 = 0.5;
    let mut rng = fastrand::Rng::with_seed(9);
    let plough =
        Instance { scale: (0.14 * tank_radius).min(2.2), gloss: 1.0, ..Instance::default() };
    let side = (2.0 * tank_radius / SPACING) as u32;
    let places = (0..)
        .map(|cell| uvec3(cell % side, cell / (side * side), cell / side % side).as_vec3())
        .map(|cell| cell * SPACING + vec3(-tank_radius, SPACING, -tank_radius))
        .filter(|place| place.with_y(0.0).length() < tank_radius - SPACING);
    let particles = places.take(particles).map(|place| Instance {
        position: place + 0.1 * vec3(rng.f32(), rng.f32(), rng.f32()),
        scale: 0.17 + 0.06 * rng.f32(),
        ..plough
    });
    std::iter::repeat_n(plough, PLOUGHS).chain(particles).collect()
}
