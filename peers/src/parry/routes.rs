//! parry's ways to answer a query on two shapes: its general one, and any that may be quicker.

use std::hint::black_box;

use anyhow::Result;

use super::parry::math::Pose;
use super::parry::query::{
    self, Contact, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher,
    QueryDispatcher, Ray, ShapeCastOptions, details,
};
use super::parry::shape::{Ball, Capsule, SharedShape};
use super::{V, convert};
use crate::MARGIN;
use crate::query::{MISS, Query, Route, Task};

type Manifold = ContactManifold<(), ()>;

pub fn routes(task: &Task<V>) -> Result<Vec<Route>> {
    let (a, b) = (convert::shape(&task.a)?, convert::shape(&task.b)?);
    let mut routes = Vec::new();
    if matches!(task.query, Query::Overlap | Query::Distance | Query::Contact) {
        routes.extend(a.as_ball().zip(b.as_ball()).map(|(a, b)| balls(task, *a, *b)));
        routes.extend(a.as_capsule().zip(b.as_capsule()).map(|(a, b)| capsules(task, *a, *b)));
        if a.as_capsule().is_some() != b.as_capsule().is_some() {
            routes.push(cores(task, &a, &b));
        }
    }
    if task.query == Query::Contact {
        routes.push(manifold("parry manifold", task, a.clone(), b.clone(), 0.0));
    }
    routes.push(general(task, a, b));
    Ok(routes)
}

/// A route whose routine takes b's pose in a's frame. Finding that is part of its time.
fn relative(
    name: &'static str,
    task: &Task<V>,
    mut answer: impl FnMut(&Pose) -> f32 + 'static,
) -> Route {
    let poses = task.samples.iter().map(|sample| [sample.a, sample.b].map(convert::pose));
    Route::each(name, poses.collect(), move |[a, b]| answer(&a.inv_mul(b)))
}

fn general(task: &Task<V>, a: SharedShape, b: SharedShape) -> Route {
    const NAME: &str = "parry";
    let ask = DefaultQueryDispatcher;
    match task.query {
        Query::Overlap => relative(NAME, task, move |b_in_a| {
            ask.intersection_test(b_in_a, &*a, &*b).map_or(f32::NAN, |it| touch(it.intersecting))
        }),
        Query::Distance => relative(NAME, task, move |b_in_a| {
            ask.distance(b_in_a, &*a, &*b).map_or(f32::NAN, |found| found.distance)
        }),
        Query::Contact => relative(NAME, task, move |b_in_a| {
            ask.contact(b_in_a, &*a, &*b, 0.0).map_or(f32::NAN, depth)
        }),
        Query::Manifolds if a.is_convex() => manifold(NAME, task, a, b, MARGIN),
        Query::Manifolds => {
            let mut manifolds = Vec::<Manifold>::new();
            relative(NAME, task, move |b_in_a| {
                manifolds.clear();
                ask.contact_manifolds(b_in_a, &*a, &*b, MARGIN, &mut manifolds, &mut None)
                    .map_or(f32::NAN, |()| manifolds.iter().map(least).fold(MISS, f32::min))
            })
        }
        Query::Cast => {
            let casts = task.samples.iter().map(|sample| (convert::pose(sample.b), sample.motion));
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            Route::each(NAME, casts.collect(), move |(start, motion)| {
                black_box(ask.cast_shapes(start, *motion, &*a, &*b, options))
                    .map_or(f32::NAN, |hit| hit.map_or(MISS, |hit| hit.time_of_impact))
            })
        }
        Query::Ray => {
            let rays = task.samples.iter().map(|s| Ray::new(s.b.position(), s.motion)).collect();
            Route::each(NAME, rays, move |ray| a.cast_local_ray(ray, 1.0, true).unwrap_or(MISS))
        }
    }
}

/// The manifold routine for two convex shapes. It starts afresh, as the samples are unrelated.
fn manifold(
    name: &'static str,
    task: &Task<V>,
    a: SharedShape,
    b: SharedShape,
    margin: f32,
) -> Route {
    let mut manifold = Manifold::new();
    relative(name, task, move |b_in_a| {
        manifold.clear();
        manifold.local_n1 = V::ZERO;
        DefaultQueryDispatcher
            .contact_manifold_convex_convex(b_in_a, &*a, &*b, None, None, margin, &mut manifold)
            .map_or(f32::NAN, |()| within(least(black_box(&manifold)), margin))
    })
}

fn balls(task: &Task<V>, a: Ball, b: Ball) -> Route {
    const NAME: &str = "parry balls";
    // Two of these routines take only the offset, so need no rotation.
    let centres = || task.samples.iter().map(|s| [s.a.position(), s.b.position()]).collect();
    match task.query {
        Query::Overlap => Route::each(NAME, centres(), move |&[from, to]| {
            touch(details::intersection_test_ball_ball(to - from, &a, &b))
        }),
        Query::Distance => Route::each(NAME, centres(), move |&[from, to]| {
            details::distance_ball_ball(&a, to - from, &b)
        }),
        _ => Route::each(NAME, centres(), move |&[from, to]| {
            depth(details::contact_ball_ball(&Pose::from_translation(to - from), &a, &b, 0.0))
        }),
    }
}

/// The closest points of the two segments.
fn capsules(task: &Task<V>, a: Capsule, b: Capsule) -> Route {
    let query = task.query;
    relative("parry segments", task, move |b_in_a| {
        let (on_a, on_b) =
            details::closest_points_segment_segment_with_locations(b_in_a, &a.segment, &b.segment);
        let points = (a.segment.point_at(&on_a), b_in_a * b.segment.point_at(&on_b));
        let distance = black_box(points).0.distance(points.1) - a.radius - b.radius;
        match query {
            Query::Overlap => touch(distance <= 0.0),
            Query::Distance => distance.max(0.0),
            _ => within(distance, 0.0),
        }
    })
}

/// The general route on a capsule's segment, with its radius taken off afterwards. GJK then has no
/// curved surface to converge on, and EPA is needed only if the segment itself is inside.
fn cores(task: &Task<V>, a: &SharedShape, b: &SharedShape) -> Route {
    let [(a, radius_a), (b, radius_b)] = [a, b].map(|shape| match shape.as_capsule() {
        Some(capsule) => (SharedShape::new(capsule.segment), capsule.radius),
        None => (shape.clone(), 0.0),
    });
    let (query, radius, ask) = (task.query, radius_a + radius_b, DefaultQueryDispatcher);
    relative("parry segment", task, move |b_in_a| {
        let gap = || ask.distance(b_in_a, &*a, &*b).map(|found| found.distance - radius);
        let answer: Result<_, query::Unsupported> = match query {
            Query::Overlap => gap().map(|gap| touch(gap <= 0.0)),
            Query::Distance => gap().map(|gap| gap.max(0.0)),
            _ => ask.contact(b_in_a, &*a, &*b, radius).map(|found| depth(found) - radius),
        };
        answer.unwrap_or(f32::NAN)
    })
}

fn touch(touches: bool) -> f32 {
    if touches { 0.0 } else { MISS }
}

fn within(distance: f32, margin: f32) -> f32 {
    if distance <= margin { distance } else { MISS }
}

fn depth(contact: Option<Contact>) -> f32 {
    black_box(contact).map_or(MISS, |contact| contact.dist)
}

fn least(manifold: &Manifold) -> f32 {
    manifold.points.iter().map(|point| point.dist).fold(MISS, f32::min)
}
