//! Draws the sparks, with rays from its own shader.

use jostle::embed::BodySource;
use jostle::glam::{Vec3, vec3};
use jostle::wgpu;

use super::Sparks;
use crate::host::{Host, Kernel};
use crate::view;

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
    pub fn new(host: &Host, size @ [width, height]: [usize; 2]) -> Self {
        let count = width * height;
        let names = ["draw_scenery", "draw_sparks", "develop"];
        Self {
            pixels: host.storage(&vec![0_u32; count]),
            film: host.storage(&vec![[0_u32; 8]; count]),
            view: view::view(host, EYE, SUBJECT, size),
            kernels: host
                .querying_kernels(&[view::WGSL, include_str!("camera.wgsl")].concat(), names),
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
