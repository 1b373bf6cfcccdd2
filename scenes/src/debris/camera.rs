//! Draws the debris with jostle's rays.

use jostle::embed::{Column, GpuHits, RaySource};
use jostle::glam::{Vec3, Vec4, vec2, vec3};
use jostle::wgpu;

use super::{Debris, half_width, layout};
use crate::host::{Host, Kernel};

const TOWARDS_SUN: Vec3 = vec3(-0.55, 0.72, 0.42);
const SIGHT: f32 = 300.0;

/// A fixed view of the debris from its edge.
pub struct Camera {
    /// Red, green, blue and alpha bytes, row by row from the top.
    pub pixels: wgpu::Buffer,
    /// The hits of the rays from the eye.
    pub seen: GpuHits,
    count: usize,
    view: wgpu::Buffer,
    points: wgpu::Buffer,
    shadows: GpuHits,
    kernels: [Kernel; 2],
}

impl Camera {
    /// For a picture of this width and height.
    pub fn new(host: &Host, debris: &Debris, [width, height]: [usize; 2]) -> jostle::Result<Self> {
        let edge = half_width(debris.count) * 0.62;
        let eye = vec3(0.0, layout::height(vec2(0.0, edge)) + 7.0, edge + 5.0);
        let ahead = vec3(0.0, -0.62, -1.0).normalize();
        let up = Vec3::X.cross(ahead);
        let direction = |pixel: usize| {
            let place = vec2((pixel % width) as f32, (pixel / width) as f32) + 0.5;
            let aside = (place - vec2(width as f32, height as f32) / 2.0) / width as f32 * 1.2;
            (ahead + Vec3::X * aside.x - up * aside.y).normalize()
        };
        let count = width * height;
        let view = [eye, TOWARDS_SUN.normalize()].into_iter().chain((0..count).map(direction));
        Ok(Self {
            pixels: host.storage(&vec![0_u32; count]),
            view: host.storage(&view.map(|vector| vector.extend(0.0)).collect::<Vec<_>>()),
            points: host.storage(&vec![Vec4::ZERO; count]),
            seen: GpuHits::new(&host.gpu)?,
            shadows: GpuHits::new(&host.gpu)?,
            kernels: host.kernels(include_str!("camera.wgsl"), ["leave_surface", "shade"]),
            count,
        })
    }

    /// Records a picture into [`Self::pixels`].
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        debris: &mut Debris,
    ) -> jostle::Result<()> {
        let Self { pixels, seen, count, view, points, shadows, kernels: [leave_surface, shade] } =
            self;
        let from_eye =
            RaySource::new(*count, Column::new(view, 0, 0), Column::new(view, 32, 16), SIGHT);
        debris.cast(encoder, &from_eye, seen)?;
        leave_surface.run(encoder, *count, &[(0, view), (1, seen.hits()), (2, points)]);
        let (origins, lengths) = (Column::new(points, 0, 16), Column::new(points, 12, 16));
        debris.cast(
            encoder,
            &RaySource::new(*count, origins, Column::new(view, 16, 0), lengths)
                .stopping_at_any_hit(),
            shadows,
        )?;
        let buffers =
            [(0, &*view), (1, seen.hits()), (3, shadows.hits()), (4, &debris.pieces), (5, pixels)];
        shade.run(encoder, *count, &buffers);
        Ok(())
    }
}
