//! A pinhole camera, for the scenes that draw themselves with rays.

use jostle::glam::Vec3;
use jostle::wgpu;

use crate::host::Host;

/// Declares `view` at binding 0, and `direction_of`.
pub(crate) const WGSL: &str = include_str!("view.wgsl");

/// The `View` of a picture of this width and height.
pub(crate) fn view(
    host: &Host,
    eye: Vec3,
    subject: Vec3,
    [width, height]: [usize; 2],
) -> wgpu::Buffer {
    let ahead = (subject - eye).normalize();
    let right = ahead.cross(Vec3::Y).normalize() * 1.25 / width as f32;
    let down = ahead.cross(right);
    let corner = ahead - (right * width as f32 + down * height as f32) / 2.0;
    let row = |vector: Vec3| vector.extend(0.0).to_array().map(f32::to_bits);
    let mut view = [eye, corner, right, down].map(row);
    view[0][3] = width as u32;
    host.storage(&view)
}
