//! Box2D, through `boxdd-sys`.

mod query;
mod world;

use anyhow::{Result, bail, ensure};
use boxdd_sys::ffi::{self, b2Circle, b2Polygon, b2Rot, b2Transform, b2Vec2};
use jostle::Pose2;
use jostle::glam::Vec2;
use jostle_scenes::Form;
pub use query::routes;
pub use world::start;

use crate::geometry::Geometry;

#[derive(Clone, Copy)]
enum Shape {
    Circle(b2Circle),
    Polygon(b2Polygon),
}

impl Shape {
    fn new(geometry: &Geometry<Vec2>) -> Result<Self> {
        let form = match geometry {
            Geometry::Form(form) => form,
            Geometry::Extra(extra) => match *extra {},
        };
        Ok(match form {
            &Form::Sphere { radius } => {
                Self::Circle(b2Circle { center: vector(Vec2::ZERO), radius })
            }
            Form::Box { half_extents: half } => {
                // SAFETY: it takes and gives plain values.
                Self::Polygon(unsafe { ffi::b2MakeBox(half.x, half.y) })
            }
            Form::Convex { points } => {
                let points: Vec<_> = points.iter().copied().map(vector).collect();
                // SAFETY: the pointer comes with its length.
                let hull = unsafe { ffi::b2ComputeHull(points.as_ptr(), points.len().try_into()?) };
                ensure!(hull.count > 0, "Box2D refuses a polygon");
                // SAFETY: Box2D has made this hull, and it is not empty.
                Self::Polygon(unsafe { ffi::b2MakePolygon(&hull, 0.0) })
            }
            Form::Capsule { .. } => bail!("no case gives Box2D a capsule"),
        })
    }
}

fn vector(Vec2 { x, y }: Vec2) -> b2Vec2 {
    b2Vec2 { x, y }
}

fn transform(pose: Pose2) -> b2Transform {
    let (s, c) = pose.rotation().sin_cos();
    b2Transform { p: vector(pose.position()), q: b2Rot { c, s } }
}
