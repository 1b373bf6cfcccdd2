//! Smooth-edged convex polygons, saved as a PNG.

use std::f32::consts::TAU;
use std::path::Path;

use jostle::glam::{UVec2, Vec2, Vec3};

use super::Outcome;

/// A colour from `0xRRGGBB`, with channels from 0 to 255.
pub fn rgb(hex: u32) -> Vec3 {
    let [_, channels @ ..] = hex.to_be_bytes();
    channels.map(f32::from).into()
}

/// Evenly spaced unit vectors, in order of angle.
pub fn circle(count: usize) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |step| Vec2::from_angle(step as f32 * TAU / count as f32))
}

/// A picture of a rectangle of the world, with y running down it.
pub struct Canvas {
    size: UVec2,
    corner: Vec2,
    pixels_per_metre: f32,
    pixels: Vec<Vec3>,
}

impl Canvas {
    /// A plain picture whose longer side has `side` pixels.
    pub fn new(center: Vec2, half_extents: Vec2, side: u32, background: Vec3) -> Self {
        let pixels_per_metre = side as f32 / (2.0 * half_extents.max_element());
        let size = (2.0 * half_extents * pixels_per_metre).round().as_uvec2().max(UVec2::ONE);
        let pixels = vec![background; size.element_product() as usize];
        Self { size, corner: center - half_extents, pixels_per_metre, pixels }
    }

    /// Paints a convex polygon whose corners come in order of angle. They may repeat.
    pub fn fill(&mut self, corners: impl IntoIterator<Item = Vec2>, colour: Vec3) {
        let corners: Vec<_> =
            corners.into_iter().map(|at| (at - self.corner) * self.pixels_per_metre).collect();
        let edges: Vec<_> = (corners.iter().zip(corners.iter().cycle().skip(1)))
            .filter_map(|(&from, &to)| Some((from, (to - from).try_normalize()?.perp())))
            .collect();
        if edges.len() < 3 {
            return;
        }
        let low = corners.iter().copied().fold(Vec2::INFINITY, Vec2::min).floor().as_uvec2();
        let high = corners.iter().copied().fold(Vec2::ZERO, Vec2::max).ceil().as_uvec2();
        for y in low.y..high.y.min(self.size.y) {
            for x in low.x..high.x.min(self.size.x) {
                let at = UVec2::new(x, y).as_vec2() + 0.5;
                let depths = edges.iter().map(|&(from, inwards)| (at - from).dot(inwards));
                let cover = (depths.fold(0.5, f32::min) + 0.5).max(0.0);
                let pixel = &mut self.pixels[(y * self.size.x + x) as usize];
                *pixel = pixel.lerp(colour, cover);
            }
        }
    }

    pub fn save(&self, path: &Path) -> Outcome {
        let channels = self.pixels.iter().flat_map(|pixel| pixel.round().as_u8vec3().to_array());
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size.x, self.size.y);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header()?.write_image_data(&channels.collect::<Vec<_>>())?;
        std::fs::write(path, file)
            .map_err(|error| format!("can't write {}: {error}", path.display()))?;
        println!("wrote {}", path.display());
        Ok(())
    }
}
