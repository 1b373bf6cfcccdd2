//! The first touch of two convex parts, by conservative advancement (Mirtich, "Impulse-based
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
use crate::query::triangle;
use crate::shape::{Convex, Core, Geometry, Placed};

/// Each step under rotation looks this many times as far ahead as the last one went.
const STEP_GROWTH: f64 = 3.0;

/// A shape, or a part of one, that a body carries along.
#[derive(Clone, Copy)]
pub(crate) struct MovingPart<'a> {
    pub geometry: &'a Geometry,
    /// Its place within the body.
    pub local: &'a Isometry,
    pub motion: &'a Motion,
}

/// A moment at which two parts touch or overlap.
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

impl<'a> MovingPart<'a> {
    pub fn whole(geometry: &'a Geometry, motion: &'a Motion) -> Self {
        Self { geometry, local: &Isometry::IDENTITY, motion }
    }

    #[inline(always)]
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
    fn arm(&self) -> f64 {
        let radius = if let Geometry::Convex(convex) = self.geometry { convex.radius } else { 0.0 };
        self.local.position.length() + self.geometry.extent().reach - radius
    }

    /// See [`Motion::acceleration`]. A shape of revolution looks the same however it turns about
    /// its own axis, so a wheel's spin costs nothing.
    pub fn acceleration(&self, carrier: &Motion, axis: Option<DVec3>, times: [f64; 2]) -> f64 {
        if self.motion.spin == DVec3::ZERO && carrier.spin == DVec3::ZERO {
            return 0.0;
        }
        let arm = self.arm();
        let swept_arm = match self.geometry {
            Geometry::Convex(Convex {
                core: Core::Cylinder { .. } | Core::Cone { .. },
                extent,
                radius,
                ..
            }) => {
                let own_axis = self.motion.start.vector(self.local.rotation.y_axis);
                let wobble = self.motion.spin.normalize_or_zero().cross(own_axis).length();
                arm - (extent.reach - radius) * (1.0 - 2.0 * wobble).max(0.0)
            }
            _ => arm,
        };
        self.motion.acceleration(arm, swept_arm, carrier, axis, times)
    }
}

/// The first moment in `times` at which two parts are within `skin`. Two half-spaces never are.
pub(crate) fn first_touch(
    a: MovingPart,
    b: MovingPart,
    skin: f64,
    times: [f64; 2],
) -> Option<TimeOfImpact> {
    // The axis turns with the larger part, whose far corners would otherwise swing through it.
    if a.size() > b.size() {
        return first_touch(b, a, skin, times).map(TimeOfImpact::flipped);
    }
    Approach::new(a, b, skin)?.advance(times)
}

/// A time before which the gap along an axis stays above `min_gap`, or infinity if it does
/// throughout `times`. The axis is `normal` at first, from a to b, and turns with b.
pub(crate) fn time_to_sink(
    a: MovingPart,
    b: MovingPart,
    normal: DVec3,
    min_gap: f64,
    [mut time, end]: [f64; 2],
) -> f64 {
    let Some(approach) = Approach::new(a, b, min_gap) else { return time };
    let axis = b.frame(time).local_vector(normal);
    let gap_at = |time: f64| approach.gap(&approach.frames(time), axis);
    let first_gap = gap_at(time);
    let mut trial_step = f64::INFINITY;
    for _ in 0..CAST_ITERATIONS {
        let gap = gap_at(time);
        if gap <= CAST_FINISH * first_gap {
            break;
        }
        let until = end.min(time + trial_step);
        let acceleration =
            a.acceleration(b.motion, Some(b.frame(time).vector(axis)), [time, until]);
        let step = match first_root(gap, gap_at(until), acceleration, until - time) {
            None if until == end => return f64::INFINITY,
            root => root.unwrap_or(trial_step),
        };
        time = end.min(time + step);
        trial_step = STEP_GROWTH * step;
    }
    time
}

/// A convex part, a, as it approaches another or a half-space, b.
struct Approach<'a> {
    a: MovingPart<'a>,
    b: MovingPart<'a>,
    /// The shape of a.
    convex: &'a Convex,
    /// The shape of b.
    target: Target<'a>,
    /// Gaps are measured from this.
    skin: f64,
}

enum Target<'a> {
    Convex(&'a Convex),
    /// A half-space with this outward normal.
    Plane(DVec3),
}

/// How the parts stand at one moment.
struct Reading {
    nearest: ClosestPoints,
    /// The widest gap that counts as touching.
    touch: f64,
    /// How far from the truth the distance may be.
    tolerance: f64,
}

impl<'a> Approach<'a> {
    #[inline]
    fn new(a: MovingPart<'a>, b: MovingPart<'a>, skin: f64) -> Option<Self> {
        let Geometry::Convex(convex) = a.geometry else { return None };
        let target = match b.geometry {
            Geometry::Convex(convex) => Target::Convex(convex),
            Geometry::HalfSpace(outward) => Target::Plane(*outward),
            Geometry::Composite(_) => return None,
        };
        Some(Self { a, b, convex, target, skin })
    }

    #[inline(always)]
    fn frames(&self, time: f64) -> [Isometry; 2] {
        [self.a.frame(time), self.b.frame(time)]
    }

    fn advance(&self, [start, end]: [f64; 2]) -> Option<TimeOfImpact> {
        let Self { a, b, .. } = *self;
        let is_straight = a.motion.spin == DVec3::ZERO && b.motion.spin == DVec3::ZERO;
        let velocity = a.motion.velocity - b.motion.velocity;
        let speed = velocity.length();
        let offset = a.motion.start.position.distance(b.motion.start.position);
        let rounding = ROUNDING * offset + a.roughness() + b.roughness();

        let mut time = start;
        let mut frames = self.frames(start);
        let origins = [frames[0].position, frames[1].position];
        let translate = |frames: &mut [Isometry; 2], time: f64| {
            frames[0].position = origins[0] + a.motion.velocity * (time - start);
            frames[1].position = origins[1] + b.motion.velocity * (time - start);
        };
        if is_straight && let Target::Convex(target) = self.target {
            // Against a triangle, a closed form gives the touch, or at least a head start.
            let pair = ConvexPair::new(
                Placed { convex: self.convex, frame: &frames[0] },
                Placed { convex: target, frame: &frames[1] },
            );
            let gap = self.skin + CAST_GAP * pair.touch + rounding;
            let arrival = triangle::time_to_reach(&pair, velocity, gap);
            time += arrival.time;
            if time > end {
                return None;
            }
            if let Some(nearest) = arrival.nearest {
                let on_a = nearest.on_a + b.motion.velocity * arrival.time;
                return Some(TimeOfImpact { time, nearest: ClosestPoints { on_a, ..nearest } });
            }
            translate(&mut frames, time);
        }

        let mut trial_step = f64::INFINITY;
        let mut last_axis = None;
        let mut iterations = 0;
        loop {
            let Reading { mut nearest, touch, tolerance } = self.read(&frames);
            let axis = frames[1].local_vector(nearest.normal);
            let distance = nearest.distance - self.skin;
            let gap = if distance > touch { self.gap(&frames, axis) } else { 0.0 };
            // Steps stop just short of contact, where the closest points still give a normal.
            let final_gap = CAST_GAP * touch + rounding;
            iterations += 1;
            if gap <= 2.0 * final_gap || iterations == CAST_ITERATIONS {
                if gap <= 0.0
                    && let Some(axis) = last_axis
                {
                    nearest.normal = frames[1].vector(axis);
                }
                return Some(TimeOfImpact { time, nearest });
            }

            let until = end.min(time + trial_step);
            let later_gap = if is_straight {
                gap - velocity.dot(nearest.normal) * (until - time)
            } else {
                self.gap(&self.frames(until), axis)
            };
            let acceleration = a.acceleration(b.motion, Some(nearest.normal), [time, until]);
            let root =
                first_root(gap - final_gap, later_gap - final_gap, acceleration, until - time);
            if root.is_none() && until == end {
                return None;
            }
            let step = root.unwrap_or(trial_step);
            if acceleration == 0.0 && distance.max(step * speed) <= CAST_FINISH * tolerance {
                return Some(TimeOfImpact { time, nearest });
            }

            trial_step = if acceleration > 0.0 { STEP_GROWTH * step } else { f64::INFINITY };
            time = end.min(time + step);
            last_axis = Some(axis);
            if is_straight {
                translate(&mut frames, time);
            } else {
                frames = self.frames(time);
            }
        }
    }

    fn read(&self, [frame_a, frame_b]: &[Isometry; 2]) -> Reading {
        let a = Placed { convex: self.convex, frame: frame_a };
        match self.target {
            Target::Convex(convex) => {
                let pair = ConvexPair::new(a, Placed { convex, frame: frame_b });
                // The quickest method that has an answer gives it.
                let nearest = triangle::signed_distance(&pair)
                    .ok()
                    .filter(|nearest| nearest.distance > pair.touch)
                    .or_else(|| pair.clearance(self.skin))
                    .or_else(|| pair.contact(f64::INFINITY))
                    .unwrap_or(ClosestPoints::TOUCHING);
                Reading { nearest, touch: pair.touch, tolerance: pair.tolerance() }
            }
            Target::Plane(outward) => {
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
        let near_side_of_b = match self.target {
            Target::Convex(convex) => convex.core.support(-axis).dot(axis) - convex.radius,
            Target::Plane(_) => 0.0,
        };
        let normal = frame_b.vector(axis);
        let tip = Placed { convex: self.convex, frame: frame_a }.support(normal);
        near_side_of_b - (tip - frame_b.position).dot(normal) - self.convex.radius - self.skin
    }
}

/// The earliest that a function can reach zero within `span`, given its values at both ends and a
/// bound on its second derivative. `start` is positive.
///
/// The bound also holds for the least of several such functions, which is what a gap is.
fn first_root(start: f64, end: f64, acceleration: f64, span: f64) -> Option<f64> {
    let descent = (start - end) / span + 0.5 * acceleration * span;
    let root = 2.0 * start / (descent + (descent * descent - 2.0 * acceleration * start).sqrt());
    if end <= 0.0 { Some(root.min(span)) } else { (descent > 0.0 && root <= span).then_some(root) }
}
