//! Jolt's manifolds, shape casts and rays.

use anyhow::Result;
use jostle::glam::Vec3;

use super::Pose;
use super::shape::{Handle, Shape, rounding};
use crate::MARGIN;
use crate::query::{Query, Route, Task};

#[repr(C)]
struct Sample {
    a: Pose,
    b: Pose,
    motion: Vec3,
}

unsafe extern "C" {
    fn jolt_manifolds(
        a: Handle,
        b: Handle,
        margin: f32,
        samples: *const Sample,
        answers: *mut f32,
        count: usize,
    );
    fn jolt_cast_shapes(
        a: Handle,
        b: Handle,
        casts: *const Sample,
        answers: *mut f32,
        count: usize,
    );
    fn jolt_cast_rays(a: Handle, rays: *const Sample, answers: *mut f32, count: usize);
}

pub fn routes(task: &Task<Vec3>) -> Result<Vec<Route>> {
    let query = task.query;
    if !matches!(query, Query::Manifolds | Query::Cast | Query::Ray) {
        return Ok(Vec::new());
    }
    let shapes = [Shape::new(&task.a)?, Shape::new(&task.b)?];
    let samples = (task.samples.iter()).map(|sample| Sample {
        a: sample.a.into(),
        b: sample.b.into(),
        motion: sample.motion,
    });
    let mut route = Route::batched("Jolt", samples.collect(), move |samples, answers| {
        let [a, b] = shapes.each_ref().map(Shape::handle);
        let count = samples.len().min(answers.len());
        let (samples, answers) = (samples.as_ptr(), answers.as_mut_ptr());
        // SAFETY: the closure owns both shapes, and both slices hold `count` items.
        unsafe {
            match query {
                Query::Manifolds => jolt_manifolds(a, b, MARGIN, samples, answers, count),
                Query::Cast => jolt_cast_shapes(a, b, samples, answers, count),
                _ => jolt_cast_rays(a, samples, answers, count),
            }
        }
    });
    route.rounding = rounding(&task.a) + rounding(&task.b);
    Ok(vec![route])
}
