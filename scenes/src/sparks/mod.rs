//! Sparks that bounce off a level and a waving sheet, by queries in their own shader.

mod camera;
mod verify;

use bytemuck::{Pod, Zeroable};
use jostle::embed::{BodySource, Column, GpuWorld3};
use jostle::glam::{Quat, Vec2, Vec3, vec3};
use jostle::{Body3, Pose3, Result, Shape3, wgpu};

pub use self::camera::Camera;
use crate::host::{Host, Kernel};

/// The steps that a spark lasts, as in `sparks.wgsl`.
pub const LIFE: usize = 150;
/// The ground reaches this far from the origin along x and z.
pub const HALF_WIDTH: f32 = 12.0;
/// The middle of the sheet.
pub const SHEET_PLACE: Vec3 = vec3(-0.6, 2.6, 0.0);
const SHEET_CELLS: u32 = 32;

/// Laid out as `Spark` in `sparks.wgsl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Spark {
    position: Vec3,
    age: f32,
    velocity: Vec3,
    lives: u32,
}

/// A height field with a few things on it.
pub fn level() -> Result<Vec<Body3>> {
    const SAMPLES: usize = 49;
    let spacing = 2.0 * HALF_WIDTH / (SAMPLES - 1) as f32;
    let height =
        |x: usize, z: usize| 0.25 + 0.2 * libm::sinf(x as f32 * 0.45) * libm::cosf(z as f32 * 0.35);
    let heights: [[f32; SAMPLES]; SAMPLES] =
        std::array::from_fn(|z| std::array::from_fn(|x| height(x, z)));
    let ground = Shape3::height_field(&heights, Vec2::splat(spacing))?;
    let turned = Pose3::new(vec3(3.4, 0.6, -1.4), Quat::from_rotation_y(0.6));
    Ok(vec![
        Body3::new(&ground).at(vec3(-HALF_WIDTH, 0.0, -HALF_WIDTH)),
        Body3::new(&Shape3::sphere(0.8)?).at(vec3(2.4, 0.8, 0.9)),
        Body3::new(&Shape3::cuboid(vec3(0.5, 0.7, 0.9))?).at(turned),
        Body3::new(&Shape3::cone(0.6, 0.7)?).at(vec3(0.6, 0.7, 2.3)),
    ])
}

/// The vertices and triangles of the sheet as it lies flat.
pub fn sheet() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let along = |step: u32| (step as f32 / SHEET_CELLS as f32 - 0.5) * 3.2;
    let row = |z| (0..=SHEET_CELLS).map(move |x| vec3(along(x), 0.0, along(z)));
    ((0..=SHEET_CELLS).flat_map(row).collect(), crate::grid_triangles(SHEET_CELLS))
}

/// The scene, on a device.
pub struct Sparks {
    /// For each: its position, its age in steps, its velocity and a count. It is alight while its age is positive.
    pub sparks: wgpu::Buffer,
    /// A position and a normal for each vertex of the sheet.
    pub vertices: wgpu::Buffer,
    count: usize,
    vertex_count: usize,
    clocks: wgpu::Buffer,
    sheet_place: wgpu::Buffer,
    world: GpuWorld3,
    wave: Kernel,
    fly: Kernel,
}

impl Sparks {
    /// At least one spark. They are struck one after another over the first [`LIFE`] steps.
    pub fn new(host: &Host, count: usize) -> Result<Self> {
        let (vertices, triangles) = sheet();
        let mut world = GpuWorld3::new(&host.gpu, &[Shape3::mesh(&vertices, &triangles)?])?;
        let level = level()?;
        host.submit(|encoder| world.record_level(encoder, &level))?;

        let spark =
            |index: usize| Spark { age: 0.0 - (index * LIFE / count) as f32, ..Spark::default() };
        let [wave] = host.kernels(include_str!("sheet.wgsl"), ["wave"]);
        let [fly] = host.querying_kernels(include_str!("sparks.wgsl"), ["fly"]);
        Ok(Self {
            sparks: host.storage(&Vec::from_iter((0..count).map(spark))),
            vertices: host.storage(&Vec::from_iter(vertices.iter().map(|&at| [at, Vec3::Y]))),
            clocks: host.storage(&vec![0.0_f32; vertices.len()]),
            sheet_place: host.storage(&[SHEET_PLACE]),
            vertex_count: vertices.len(),
            count,
            world,
            wave,
            fly,
        })
    }

    /// Records a sixtieth of a second: the sheet waves, and the sparks fly.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.wave.run(encoder, self.vertex_count, &[(0, &self.vertices), (1, &self.clocks)]);
        self.world.record_vertices(encoder, 0, Column::new(&self.vertices, 0, 24))?;
        let sheet = BodySource::new(1, Column::new(&self.sheet_place, 0, 12), 0);
        self.fly.query(encoder, (&mut self.world, &sheet), self.count, &[(0, &self.sparks)])
    }
}
