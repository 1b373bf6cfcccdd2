//! Mixed bodies that fall on a mesh, and are collided and pushed without leaving the device.

mod camera;
mod layout;
mod verify;

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use jostle::embed::{BodySource, Column, GpuContacts, GpuHits, GpuWorld3, RaySource};
use jostle::glam::Vec3;
use jostle::{Body3, Shape3, wgpu};

pub use self::camera::Camera;
pub use self::layout::{Piece, ground, half_width, shape_of, shapes};
use crate::host::{Host, Kernel};

/// More than any point moves in a step.
const MARGIN: f32 = 0.12;
/// Each is two rounds of the solver.
const RELAXATIONS: usize = 3;

/// Laid out as `Motion` in `solver.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Motion {
    velocity: Vec3,
    shape: u32,
    spin: Vec3,
    range: f32,
}

/// The scene, on a device.
pub struct Debris {
    /// A [`Piece`] for each body.
    pub pieces: wgpu::Buffer,
    /// Those of the last step.
    pub contacts: GpuContacts,
    /// How many the ground has.
    pub triangles: usize,
    count: usize,
    ground: Shape3,
    world: GpuWorld3,
    motions: [wgpu::Buffer; 2],
    kernels: [Kernel; 2],
}

fn source<'a>(
    count: usize,
    pieces: &'a wgpu::Buffer,
    motions: &'a wgpu::Buffer,
) -> BodySource<'a, Vec3> {
    let stride = size_of::<Piece>() as u64;
    let shapes = Column::new(motions, offset_of!(Motion, shape) as u64, size_of::<Motion>() as u64);
    BodySource::new(count, Column::new(pieces, offset_of!(Piece, position) as u64, stride), shapes)
        .with_rotations(Column::new(pieces, offset_of!(Piece, rotation) as u64, stride))
}

impl Debris {
    /// At least one piece, above ground with a square to about each metre.
    pub fn new(host: &Host, count: usize) -> jostle::Result<Self> {
        Self::with_ground(host, count, 1, 1)
    }

    /// The same with ground that is so many times as fine, and as wide.
    pub fn with_ground(host: &Host, count: usize, finer: u32, wider: u32) -> jostle::Result<Self> {
        let mut world = GpuWorld3::new(&host.gpu, &shapes()?)?;
        world.set_margin(MARGIN)?;
        let (vertices, triangles) = ground(count, finer, wider);
        let ground = Shape3::one_sided_mesh(&vertices, &triangles)?;
        host.submit(|encoder| world.record_level(encoder, &[Body3::new(&ground)]))?;

        // With no readback there is no second try, so there is room for a packed heap.
        let mut contacts = GpuContacts::new(&host.gpu)?.with_manifolds().with_sorted_lists();
        let triangles_under = 4 * finer.pow(2) as usize;
        contacts.reserve((12 + triangles_under) * count);
        contacts.reserve_pairs(10 * count, (14 + triangles_under) * count);

        let range = half_width(count) - 1.0;
        let motion =
            |piece| Motion { shape: shape_of(piece, count) as u32, range, ..Motion::default() };
        let motions: Vec<_> = (0..count).map(motion).collect();
        Ok(Self {
            pieces: host.storage(&layout::pieces(count)),
            motions: [(); 2].map(|()| host.storage(&motions)),
            kernels: host.kernels(include_str!("solver.wgsl"), ["advance", "solve"]),
            triangles: triangles.len(),
            contacts,
            count,
            ground,
            world,
        })
    }

    /// Records a sixtieth of a second: the pieces move, and their new contacts set their next move.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder) -> jostle::Result<()> {
        let Self { pieces, contacts, count, motions, kernels: [advance, solve], .. } = self;
        advance.run(encoder, *count, &[(0, pieces), (1, &motions[0])]);
        self.world.record(encoder, &source(*count, pieces, &motions[0]), contacts)?;
        for round in 0..2 * RELAXATIONS {
            let (from, to) = (&motions[round % 2], &motions[1 - round % 2]);
            let found = [(3, contacts.contacts()), (4, contacts.offsets()), (5, contacts.lists())];
            solve.run(encoder, *count, &[[(0, &*pieces), (1, from), (2, to)], found].concat());
        }
        Ok(())
    }

    /// Records rays at the pieces, as the last step had them, and at the ground.
    pub fn cast(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        rays: &RaySource<'_, Vec3>,
        hits: &mut GpuHits,
    ) -> jostle::Result<()> {
        self.world.record_rays(encoder, &BodySource::recorded(), rays, hits)
    }
}
