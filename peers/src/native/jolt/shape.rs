//! Jolt's shapes.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Once;

use anyhow::{Context, Result};
use jostle::glam::Vec3;
use jostle_scenes::Form;

use crate::geometry::{Extra3, Geometry, HeightField, Mesh};

pub type Handle = NonNull<c_void>;

/// Jolt rounds the corners of boxes, cylinders and hulls with a radius of 0.05, which saves it EPA
/// in shallow contact. A corner moves in by at most this.
pub const ROUNDING: f32 = 0.05;

unsafe extern "C" {
    fn jolt_start();
    fn jolt_sphere(radius: f32) -> Option<Handle>;
    fn jolt_box(x: f32, y: f32, z: f32) -> Option<Handle>;
    fn jolt_capsule(radius: f32, half_height: f32) -> Option<Handle>;
    fn jolt_cylinder(radius: f32, half_height: f32) -> Option<Handle>;
    fn jolt_hull(points: *const Vec3, count: usize) -> Option<Handle>;
    fn jolt_mesh(
        vertices: *const Vec3,
        vertex_count: usize,
        triangles: *const [u32; 3],
        triangle_count: usize,
    ) -> Option<Handle>;
    fn jolt_height_field(heights: *const f32, count: u32, spacing: f32) -> Option<Handle>;
    fn jolt_shape_free(shape: Handle);
}

/// A counted reference. If one exists, Jolt has been started.
pub struct Shape(Handle);

impl Shape {
    pub fn new(geometry: &Geometry<Vec3>) -> Result<Self> {
        static START: Once = Once::new();
        // SAFETY: it runs once, and everything else in Jolt needs a shape first.
        START.call_once(|| unsafe { jolt_start() });
        // SAFETY: each pointer comes with its length, and a mesh's triangles name its own vertices.
        let handle = unsafe {
            match geometry {
                Geometry::Form(Form::Sphere { radius }) => jolt_sphere(*radius),
                Geometry::Form(Form::Box { half_extents: half }) => {
                    jolt_box(half.x, half.y, half.z)
                }
                Geometry::Form(Form::Capsule { radius, half_height }) => {
                    jolt_capsule(*radius, *half_height)
                }
                Geometry::Form(Form::Convex { points }) => jolt_hull(points.as_ptr(), points.len()),
                Geometry::Extra(Extra3::Cylinder { radius, half_height }) => {
                    jolt_cylinder(*radius, *half_height)
                }
                Geometry::Extra(Extra3::Mesh(Mesh { vertices, triangles })) => jolt_mesh(
                    vertices.as_ptr(),
                    vertices.len(),
                    triangles.as_ptr(),
                    triangles.len(),
                ),
                Geometry::Extra(Extra3::HeightField(HeightField { rows, spacing })) => {
                    jolt_height_field(rows.concat().as_ptr(), rows.len().try_into()?, *spacing)
                }
            }
        };
        handle.map(Self).context("Jolt refuses a shape")
    }

    pub fn handle(&self) -> Handle {
        self.0
    }
}

impl Drop for Shape {
    fn drop(&mut self) {
        // SAFETY: this gives up the one reference that `new` took.
        unsafe { jolt_shape_free(self.0) }
    }
}

/// How far Jolt's surface may lie inside the true one.
pub fn rounding(geometry: &Geometry<Vec3>) -> f32 {
    match geometry {
        Geometry::Form(Form::Box { .. } | Form::Convex { .. })
        | Geometry::Extra(Extra3::Cylinder { .. }) => ROUNDING,
        _ => 0.0,
    }
}
