//! Draws the cloth, with rays at a mesh that takes the same vertices.

use jostle::embed::{BodySource, Column, GpuWorld3};
use jostle::glam::{Vec3, vec3};
use jostle::{Result, Shape3, wgpu};

use super::Cloth;
use crate::host::{Host, Kernel};
use crate::view;

const EYE: Vec3 = vec3(1.55, 1.65, 2.45);
const SUBJECT: Vec3 = vec3(0.0, 0.15, 0.0);

/// A fixed view of the cloth.
pub struct Camera {
    /// Red, green, blue and alpha bytes, row by row from the top.
    pub pixels: wgpu::Buffer,
    count: usize,
    view: wgpu::Buffer,
    triangles: wgpu::Buffer,
    origin: wgpu::Buffer,
    world: GpuWorld3,
    draw: Kernel,
}

impl Camera {
    /// For a picture of this width and height.
    pub fn new(host: &Host, cloth: &Cloth, size @ [width, height]: [usize; 2]) -> Result<Self> {
        let mesh = Shape3::mesh(&cloth.surface.positions(), &cloth.surface.triangles)?;
        let wgsl =
            format!("const SIDE = {}u;\n{}{}", cloth.side, view::WGSL, include_str!("camera.wgsl"));
        let [draw] = host.querying_kernels(&wgsl, ["draw"]);
        Ok(Self {
            pixels: host.storage(&vec![0_u32; width * height]),
            count: width * height,
            view: view::view(host, EYE, SUBJECT, size),
            triangles: host.storage(&cloth.surface.triangles),
            origin: host.storage(&[Vec3::ZERO]),
            world: GpuWorld3::new(&host.gpu, &[mesh])?,
            draw,
        })
    }

    /// Records a picture of the last step into [`Self::pixels`].
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, cloth: &Cloth) -> Result<()> {
        self.world.record_vertices(encoder, 0, Column::new(&cloth.vertices, 0, 24))?;
        let body = BodySource::new(1, Column::new(&self.origin, 0, 12), 0);
        let buffers =
            [(0, &self.view), (1, &self.pixels), (2, &cloth.vertices), (3, &self.triangles)];
        self.draw.query(encoder, (&mut self.world, &body), self.count, &buffers)
    }
}
