//! The first touch of two convex pieces, by conservative advancement (Mirtich, "Impulse-based
//! dynamic simulation of rigid body systems", 1996).
//!
//! Each step takes the axis between the closest points, and moves on for as long as the gap along
//! it is sure to stay open. Mirtich bounds the rate at which the gap closes, which crawls when a
//! spinning body passes close by. Here the gap is measured again at a later time, and only its
//! second derivative is bounded. Without rotation that is exact, and the step is Newton's, as in
//! van den Bergen's "Ray casting against general convex objects" (2004).

use glam::DVec3;

use super::motion::Motion;
use crate::math::Isometry;
use crate::math::tolerance::{
    CAST_FINISH, CAST_GAP, CAST_ITERATIONS, CONVERGED_FLOOR, ROUNDING, TOUCH,
};
use crate::query::convex::pair::{ClosestPoints, ConvexPair};
use crate::shape::{Convex, Geometry, Placed};

/// A shape, or a part of one, that a body carries along.
#[derive(Clone, Copy)]
pub(crate) struct MovingSubShape<'a> {
    pub geometry: &'a Geometry,
    /// Its place within the body.
    pub local: &'a Isometry,
    pub motion: &'a Motion,
}

/// A moment at which two pieces touch or overlap.
#[derive(Clone, Copy)]
pub(crate) struct TimeOfImpact {
    pub time: f64,
    pub nearest: ClosestPoints,
}

impl TimeOfImpact {
    pub fn flipped(self) -> Self {
        Self { nearest: self.nearest.flipped(), ..self }
    }
}

impl<'a> MovingSubShape<'a> {
    pub fn whole(geometry: &'a Geometry, motion: &'a Motion) -> Self {
        Self { geometry, local: &Isometry::IDENTITY, motion }
    }

    pub fn frame(&self, time: f64) -> Isometry {
        self.motion.at(time).outer(self.local)
    }

    pub fn size(&self) -> f64 {
        self.geometry.extent().size
    }

    /// How much single precision can roughen the surface that a user's support function describes.
    fn roughness(&self) -> f64 {
        match self.geometry {
            Geometry::Convex(convex) if convex.is_custom() => CONVERGED_FLOOR * convex.extent.reach,
            _ => 0.0,
        }
    }

    /// How far from the body's origin the points are that turning moves. A radius looks the same
    /// from every side, so it does not count.
    pub fn arm(&self) -> f64 {
        let radius = if let Geometry::Convex(convex) = self.geometry { convex.radius } else { 0.0 };
        self.local.position.length() + self.geometry.extent().reach - radius
    }
}

/// The first moment in `times` at which two pieces with no parts touch. Two half-spaces never do.
pub(crate) fn first_touch(
    a: MovingSubShape,
    b: MovingSubShape,
    times: [f64; 2],
) -> Option<TimeOfImpact> {
    // The axis turns with the larger piece, whose far corners would otherwise swing through it.
    if a.size() > b.size() {
        return first_touch(b, a, times).map(TimeOfImpact::flipped);
    }
    let (convex, wall) = match (a.geometry, b.geometry) {
        (Geometry::Convex(a), Geometry::Convex(b)) => (a, Wall::Convex(b)),
        (Geometry::Convex(a), Geometry::HalfSpace(outward)) => (a, Wall::Plane(*outward)),
        _ => return None,
    };
    Approach { convex, wall }.advance(a, b, times)
}

/// The smaller shape, a, and the larger, b.
struct Approach<'a> {
    convex: &'a Convex,
    wall: Wall<'a>,
}

enum Wall<'a> {
    Convex(&'a Convex),
    Plane(DVec3),
}

/// How the pieces stand at one moment.
struct Reading {
    nearest: ClosestPoints,
    /// The widest gap that counts as touching.
    touch: f64,
    /// How far from the truth the distance may be.
    tolerance: f64,
}

impl Approach<'_> {
    fn advance(
        &self,
        a: MovingSubShape,
        b: MovingSubShape,
        [mut time, end]: [f64; 2],
    ) -> Option<TimeOfImpact> {
        let (arm, speed) = (a.arm(), a.motion.velocity.distance(b.motion.velocity));
        let offset = a.motion.start.position.distance(b.motion.start.position);
        let rounding = ROUNDING * offset + a.roughness() + b.roughness();
        let (mut trial, mut last_axis, mut iterations) = (f64::INFINITY, None, 0);
        loop {
            let frames = [a.frame(time), b.frame(time)];
            let Reading { mut nearest, touch, tolerance } = self.read(&frames);
            let axis = frames[1].local_vector(nearest.normal);
            let gap = if nearest.distance > touch { self.gap(&frames, axis) } else { 0.0 };
            // Steps stop just short of contact, where the closest points still give a normal.
            let aim = CAST_GAP * touch + rounding;
            iterations += 1;
            if gap <= 2.0 * aim || iterations == CAST_ITERATIONS {
                if let Some(axis) = last_axis.filter(|_| gap <= 0.0) {
                    nearest.normal = frames[1].vector(axis);
                }
                return Some(TimeOfImpact { time, nearest });
            }

            let until = end.min(time + trial);
            let later = self.gap(&[a.frame(until), b.frame(until)], axis);
            let bend = a.motion.acceleration(arm, b.motion, Some(nearest.normal), [time, until]);
            let step = match first_root(gap - aim, later - aim, bend, until - time) {
                None if until == end => return None,
                root => root.unwrap_or(trial),
            };
            if bend > 0.0 {
                trial = 3.0 * step;
            } else if nearest.distance.max(step * speed) <= CAST_FINISH * tolerance {
                return Some(TimeOfImpact { time, nearest });
            }
            (time, last_axis) = (end.min(time + step), Some(axis));
        }
    }

    fn read(&self, [frame_a, frame_b]: &[Isometry; 2]) -> Reading {
        let a = Placed { convex: self.convex, frame: frame_a };
        match self.wall {
            Wall::Convex(convex) => {
                let pair = ConvexPair::new(a, Placed { convex, frame: frame_b });
                let nearest = pair.clearance().or_else(|| pair.contact(f64::INFINITY));
                let nearest = nearest.unwrap_or(ClosestPoints::TOUCHING);
                Reading { nearest, touch: pair.touch, tolerance: pair.tolerance() }
            }
            Wall::Plane(outward) => {
                let normal = -frame_b.vector(outward);
                let on_a = a.support(normal) + normal * self.convex.radius;
                let distance = (frame_b.position - on_a).dot(normal);
                let touch = TOUCH * (a.scale() + frame_b.position.length());
                Reading {
                    nearest: ClosestPoints { distance, normal, on_a },
                    touch,
                    tolerance: touch,
                }
            }
        }
    }

    /// The gap along `axis`, which is in b's coordinates. The distance is never less.
    fn gap(&self, [frame_a, frame_b]: &[Isometry; 2], axis: DVec3) -> f64 {
        let wall = match self.wall {
            Wall::Convex(convex) => convex.core.support(-axis).dot(axis) - convex.radius,
            Wall::Plane(_) => 0.0,
        };
        let normal = frame_b.vector(axis);
        let tip = Placed { convex: self.convex, frame: frame_a }.support(normal);
        wall - (tip - frame_b.position).dot(normal) - self.convex.radius
    }
}

/// The earliest that a function can reach zero within `aabb`, given its values at both ends and a
/// bound on its second derivative. `start` is positive.
///
/// The bound also holds for the least of several such functions, which is what a gap is.
fn first_root(start: f64, end: f64, bend: f64, aabb: f64) -> Option<f64> {
    let descent = (start - end) / aabb + 0.5 * bend * aabb;
    let root = 2.0 * start / (descent + (descent * descent - 2.0 * bend * start).sqrt());
    if end <= 0.0 { Some(root.min(aabb)) } else { (descent > 0.0 && root <= aabb).then_some(root) }
}
