//! A cloth that falls over a post and onto itself, with its contacts and its solver on the device.

mod camera;
mod contacts;
mod layout;

use jostle::embed::{Column, GpuSoftContacts, GpuSoftMesh3};
use jostle::glam::{Vec3, Vec4};
use jostle::{Element, Result, SoftMesh3, wgpu};

pub use self::camera::Camera;
pub use self::contacts::{SoftContact, read_soft_contacts};
pub use self::layout::{FLOOR_HALF_WIDTH, Surface};
use crate::host::{Host, Kernel, Outcome};

/// These two are shares of an edge. The search stops short of a flat cloth's own nearest elements, at 0.71.
const THICKNESS: f32 = 0.3;
const SEARCH_DISTANCE: f32 = 0.6;
/// The safe radii allow a vertex 0.27 of an edge in a step. The step is so short that this is 2 m/s.
const SECONDS_PER_METRE_OF_EDGE: f32 = 0.135;
/// Each is two rounds of the solver.
const DOUBLE_ROUNDS: usize = 8;

const CLOTH: u32 = 1;
const OBSTACLE: u32 = 2;

/// The scene, on a device.
pub struct Cloth {
    /// A position and a normal for each vertex of [`Self::surface`].
    pub vertices: wgpu::Buffer,
    /// As it was at the start. The cloth's vertices and triangles come first.
    pub surface: Surface,
    /// Those at the start of the last step.
    pub contacts: GpuSoftContacts,
    side: u32,
    edge: f32,
    on_cpu: SoftMesh3,
    on_device: GpuSoftMesh3,
    velocities: wgpu::Buffer,
    guesses: [wgpu::Buffer; 2],
    kernels: [Kernel; 3],
}

impl Cloth {
    /// With about `count` vertices in the cloth, and at least 256.
    pub fn new(host: &Host, count: usize) -> Result<Self> {
        let side = count.max(256).isqrt() as u32;
        let edge = layout::WIDTH / (side - 1) as f32;
        let surface = layout::surface(side);

        // The post stands on the floor, and need not be told so.
        let mut on_cpu = SoftMesh3::new(surface.vertices.len(), &surface.triangles, &[])?;
        let mut layers = vec![OBSTACLE; surface.vertices.len()];
        let mut masks = vec![CLOTH; surface.vertices.len()];
        layers[..(side * side) as usize].fill(CLOTH);
        masks[..(side * side) as usize].fill(CLOTH | OBSTACLE);
        on_cpu.set_layers(&layers, &masks)?;

        let solver = format!(
            "const SIDE = {side}i; const EDGE = {edge:?}; const THICKNESS = {:?}; const TIME_STEP = {:?};\n{}",
            THICKNESS * edge,
            SECONDS_PER_METRE_OF_EDGE * edge,
            include_str!("solver.wgsl")
        );
        let guesses = Vec::from_iter(surface.positions().iter().map(|at| at.extend(0.0)));
        Ok(Self {
            vertices: host.storage(&surface.vertices),
            contacts: GpuSoftContacts::new(&host.gpu)?,
            on_device: GpuSoftMesh3::new(&host.gpu, &on_cpu)?,
            velocities: host.storage(&vec![Vec4::ZERO; guesses.len()]),
            guesses: [host.storage(&guesses), host.storage(&guesses)],
            kernels: host.kernels(&solver, ["predict", "relax", "finish"]),
            surface,
            side,
            edge,
            on_cpu,
        })
    }

    /// The vertices of the cloth alone.
    pub fn count(&self) -> usize {
        (self.side * self.side) as usize
    }

    /// The seconds that a step takes.
    pub fn time_step(&self) -> f32 {
        SECONDS_PER_METRE_OF_EDGE * self.edge
    }

    /// Records a step.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let count = self.count();
        let Self { vertices, contacts, velocities, guesses: [first, second], .. } = self;
        let positions = Column::new(vertices, 0, 24);
        let distance = SEARCH_DISTANCE * self.edge;
        self.on_device.record_proximity(encoder, positions, distance, contacts)?;

        let [predict, relax, finish] = &mut self.kernels;
        predict.run(encoder, count, &[(0, vertices), (1, velocities), (3, first)]);
        for (from, to) in [(&*first, &*second), (&*second, &*first)].repeat(DOUBLE_ROUNDS) {
            let buffers = [
                (0, &*vertices),
                (2, from),
                (3, to),
                (4, contacts.contacts()),
                (5, contacts.offsets()),
                (6, contacts.lists()),
                (7, contacts.safe_motion()),
            ];
            relax.run(encoder, count, &buffers);
        }
        finish.run(encoder, count, &[(0, vertices), (1, velocities), (2, first)]);
        Ok(())
    }

    /// Checks by the CPU's exact signs that no edge passes through a triangle, and says how the cloth lies.
    pub async fn verify(&mut self, host: &Host) -> Outcome<String> {
        let vertices = host.read::<[Vec3; 2]>(&self.vertices, self.surface.vertices.len()).await?;
        let positions = Vec::from_iter(vertices.iter().map(|&[position, _]| position));
        if let crossings @ [first, ..] = self.on_cpu.crossings(&positions)? {
            return Err(format!("{} edges have crossed, such as {first:?}", crossings.len()).into());
        }
        let count = self.count() as u32;
        let is_cloth = |element: &Element| match *element {
            Element::Vertex(vertex) | Element::Edge([vertex, _]) => vertex < count,
            Element::Triangle(index) => self.surface.triangles[index as usize][0] < count,
            _ => false,
        };
        let touching = self.on_cpu.proximity(&positions, 1.1 * THICKNESS * self.edge)?;
        let with_itself = touching.iter().filter(|it| it.elements().iter().all(is_cloth)).count();
        Ok(format!(
            "nothing has crossed, with {with_itself} contacts of the cloth with itself and {} with the post and the floor",
            touching.len() - with_itself
        ))
    }
}
