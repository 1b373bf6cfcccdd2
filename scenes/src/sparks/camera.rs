//! Draws the sparks, with rays from its own shader.

use jostle::embed::BodySource;
use jostle::glam::{Vec3, vec3};
use jostle::wgpu;

use super::Sparks;
use crate::host::{Host, Kernel};

const EYE: Vec3 = vec3(3.2, 4.6, 8.6);
const SUBJECT: Vec3 = vec3(0.8, 1.9, 0.0);

/// A fixed view of the sparks.
pub struct Camera {
    /// Red, green, blue and alpha bytes, row by row from the top.
    pub pixels: wgpu::Buffer,
    count: usize,
    view: wgpu::Buffer,
    film: wgpu::Buffer,
    kernels: [Kernel; 3],
}

impl Camera {
    /// For a picture of this width and height.
    pub fn new(host: &Host, [width, height]: [usize; 2]) -> Self {
        let ahead = (SUBJECT - EYE).normalize();
        let right = ahead.cross(Vec3::Y).normalize() * 1.25 / width as f32;
        let down = ahead.cross(right);
        let corner = ahead - (right * width as f32 + down * height as f32) / 2.0;
        let row = |vector: Vec3| vector.extend(0.0).to_array().map(f32::to_bits);
        let mut view = [EYE, corner, right, down].map(row);
        view[0][3] = width as u32;
        let count = width * height;
        let names = ["draw_scenery", "draw_sparks", "develop"];
        Self {
            pixels: host.storage(&vec![0_u32; count]),
            film: host.storage(&vec![[0_u32; 8]; count]),
            view: host.storage(&view),
            kernels: host.querying_kernels(include_str!("camera.wgsl"), names),
            count,
        }
    }

    /// Records a picture of the last step into [`Self::pixels`].
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &mut Sparks,
    ) -> jostle::Result<()> {
        let Self { pixels, count, view, film, kernels: [draw_scenery, draw_sparks, develop] } =
            self;
        let seen = (&mut scene.world, &BodySource::recorded());
        draw_scenery.query(encoder, seen, *count, &[(0, view), (1, film)])?;
        draw_sparks.run(encoder, scene.count, &[(0, view), (1, film), (2, &scene.sparks)]);
        develop.run(encoder, *count, &[(1, film), (3, pixels)]);
        Ok(())
    }
}
