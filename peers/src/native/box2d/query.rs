//! Box2D's manifold routines.

use anyhow::Result;
use boxdd_sys::ffi::{self, b2LocalManifold, b2Rot, b2Transform};
use jostle::glam::{Vec2, vec2};

use super::{Shape, transform, vector};
use crate::query::{MISS, Query, Route, Task};

pub fn routes(task: &Task<Vec2>) -> Result<Vec<Route>> {
    if task.query != Query::Manifolds {
        return Ok(Vec::new());
    }
    let poses = || task.samples.iter().map(|sample| [sample.a, sample.b].map(transform));
    Ok(vec![match (Shape::new(&task.a)?, Shape::new(&task.b)?) {
        (Shape::Circle(a), Shape::Circle(b)) => {
            // SAFETY: it only reads the two shapes.
            route(poses(), move |b_in_a| unsafe { ffi::b2CollideCircles(&a, &b, b_in_a) })
        }
        (Shape::Polygon(a), Shape::Polygon(b)) => {
            // SAFETY: it only reads the two shapes, which Box2D has made.
            route(poses(), move |b_in_a| unsafe { ffi::b2CollidePolygons(&a, &b, b_in_a) })
        }
        (first @ Shape::Circle(b), Shape::Polygon(a))
        | (first @ Shape::Polygon(a), Shape::Circle(b)) => {
            let polygon_first = |[a, b]: [b2Transform; 2]| match first {
                Shape::Polygon(_) => [a, b],
                Shape::Circle(_) => [b, a],
            };
            // SAFETY: it only reads the two shapes, and Box2D has made the polygon.
            let collide = move |b_in_a| unsafe { ffi::b2CollidePolygonAndCircle(&a, &b, b_in_a) };
            route(poses().map(polygon_first), collide)
        }
    }])
}

fn route(
    poses: impl Iterator<Item = [b2Transform; 2]>,
    collide: impl Fn(b2Transform) -> b2LocalManifold + 'static,
) -> Route {
    Route::each("Box2D", poses.collect(), move |[a, b]| {
        let manifold = collide(relative(a, b));
        let points = manifold.points.iter().take(manifold.pointCount as usize);
        points.map(|point| point.separation).fold(MISS, f32::min)
    })
}

/// b in a's frame. Box2D's own function for this is inline, so it has no symbol to call.
fn relative(a: &b2Transform, b: &b2Transform) -> b2Transform {
    let inverse = vec2(a.q.c, -a.q.s);
    let turn = inverse.rotate(vec2(b.q.c, b.q.s));
    let offset = inverse.rotate(vec2(b.p.x - a.p.x, b.p.y - a.p.y));
    b2Transform { p: vector(offset), q: b2Rot { c: turn.x, s: turn.y } }
}
