//! Embree's `rtcIntersect1`, through `native/embree.cpp`.

use std::ffi::c_void;
use std::ptr::NonNull;

use anyhow::{Context, Result};
use jostle::glam::Vec3;

use crate::geometry::{Extra3, Geometry, Mesh};
use crate::query::{Query, Route, Task};

/// An origin and a motion.
type Ray = [Vec3; 2];

/// `RTCBuildQuality`: the quickest build, or the tree that is quickest to search.
#[repr(C)]
pub enum Quality {
    Low = 0,
    High = 2,
}

unsafe extern "C" {
    fn embree_scene_new(
        vertices: *const Vec3,
        vertex_count: usize,
        triangles: *const [u32; 3],
        triangle_count: usize,
        quality: Quality,
    ) -> Option<NonNull<c_void>>;
    fn embree_scene_free(scene: NonNull<c_void>);
    fn embree_cast_rays(scene: NonNull<c_void>, rays: *const Ray, answers: *mut f32, count: usize);
}

pub fn routes(task: &Task<Vec3>) -> Result<Vec<Route>> {
    let (Query::Ray, Geometry::Extra(Extra3::Mesh(mesh))) = (task.query, &task.a) else {
        return Ok(Vec::new());
    };
    let scene = Scene::new(mesh, Quality::High)?;
    let rays = task.samples.iter().map(|sample| [sample.b.position(), sample.motion]).collect();
    Ok(vec![Route::batched("Embree", rays, move |rays, answers| scene.cast(rays, answers))])
}

pub struct Scene(NonNull<c_void>);

impl Scene {
    pub fn new(Mesh { vertices, triangles }: &Mesh, quality: Quality) -> Result<Self> {
        // SAFETY: each pointer comes with its length, and a mesh's triangles name its own vertices.
        let scene = unsafe {
            embree_scene_new(
                vertices.as_ptr(),
                vertices.len(),
                triangles.as_ptr(),
                triangles.len(),
                quality,
            )
        };
        scene.map(Self).context("Embree refuses the mesh")
    }

    fn cast(&self, rays: &[Ray], answers: &mut [f32]) {
        let count = rays.len().min(answers.len());
        // SAFETY: the scene is alive, and both slices hold `count` items.
        unsafe { embree_cast_rays(self.0, rays.as_ptr(), answers.as_mut_ptr(), count) }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: this is the only reference to the scene.
        unsafe { embree_scene_free(self.0) }
    }
}
