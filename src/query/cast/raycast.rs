//! A ray against a shape, in the shape's own coordinates.
//!
//! Spheres, boxes, triangles and half-spaces have closed forms for a ray that starts clear of them.
//! Everything else, degenerate cases included, is cast as a moving point.

use glam::DVec3;

use super::composite::along;
use super::motion::Motion;
use super::time_of_impact::{MovingSubShape, TimeOfImpact, first_touch};
use crate::math::tolerance::{PADDING, PARALLEL, TOUCH};
use crate::math::{DAabb, Isometry};
use crate::query::convex::pair::ClosestPoints;
use crate::shape::{Convex, Core, Geometry};

/// The points `origin + t * direction` for `t` in `0..=length`. The direction has unit length.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub origin: DVec3,
    pub direction: DVec3,
    pub length: f64,
}

/// What a closed form says.
enum ClosedForm {
    Misses,
    /// At this distance, where the outward normal is this.
    Enters(f64, DVec3),
    Undecided,
}

impl Line {
    /// The first touch of a shape in `frame` and its part. The ray is a, and time is distance.
    pub fn pierce(self, geometry: &Geometry, frame: &Isometry) -> Option<(TimeOfImpact, u32)> {
        let (origin, direction) =
            (frame.local_point(self.origin), frame.local_vector(self.direction));
        let line = Self { origin, direction, ..self };
        let verdict = match geometry {
            Geometry::Convex(convex) => line.convex(convex),
            Geometry::HalfSpace(outward) => line.half_space(*outward),
            Geometry::Composite(whole) => {
                let start = DAabb::of([origin]).grown(PADDING * whole.extent.reach);
                let (mut best, mut line) = (None, self);
                along(whole, start, direction, self.length, |index| {
                    let found =
                        whole.with_part(index, frame, |part, frame| line.pierce(part, frame));
                    if let Some((touch, _)) = found {
                        (best, line.length) = (Some((touch, index)), touch.time);
                    }
                    (best.is_none() || line.length > 0.0).then_some(line.length)
                });
                return best;
            }
        };
        let (time, outward) = match verdict {
            ClosedForm::Misses => return None,
            ClosedForm::Enters(time, outward) => (time, outward),
            ClosedForm::Undecided => {
                line.as_moving_point(geometry).map(|touch| (touch.time, -touch.nearest.normal))?
            }
        };
        let on_a = self.origin + self.direction * time;
        let nearest = ClosestPoints { distance: 0.0, normal: -frame.vector(outward), on_a };
        let reached = time * (1.0 - TOUCH) <= self.length;
        reached.then_some((TimeOfImpact { time: time.min(self.length), nearest }, 0))
    }

    fn convex(self, convex: &Convex) -> ClosedForm {
        let touch = TOUCH * (self.origin.abs().element_sum() + convex.extent.reach);
        match convex.core {
            Core::Point if convex.radius > touch => self.sphere(convex.radius, touch),
            Core::Cuboid { half } if convex.radius == 0.0 => self.cuboid(half, touch),
            Core::Triangle(corners) if convex.radius == 0.0 => self.triangle(corners, touch),
            _ => ClosedForm::Undecided,
        }
    }

    fn half_space(self, outward: DVec3) -> ClosedForm {
        let (height, descent) = (self.origin.dot(outward), -self.direction.dot(outward));
        if height <= TOUCH * self.origin.length() {
            ClosedForm::Undecided
        } else if descent > TOUCH {
            ClosedForm::Enters(height / descent, outward)
        } else {
            ClosedForm::Misses
        }
    }

    fn sphere(self, radius: f64, touch: f64) -> ClosedForm {
        if self.origin.length() <= radius + touch {
            return ClosedForm::Undecided;
        }
        // Measured from the point nearest the centre, so that nothing large is subtracted.
        let ahead = -self.origin.dot(self.direction);
        let aside = self.origin + self.direction * ahead;
        if ahead <= 0.0 || aside.length() > radius + touch {
            return ClosedForm::Misses;
        }
        let half_chord = (radius * radius - aside.length_squared()).max(0.0).sqrt();
        ClosedForm::Enters(ahead - half_chord, (aside - self.direction * half_chord).normalize())
    }

    /// Kay and Kajiya's slabs (1986), each widened by `touch`.
    fn cuboid(self, half: DVec3, touch: f64) -> ClosedForm {
        let (mut enters, mut leaves, mut face) = (0.0, f64::INFINITY, None);
        for axis in 0..3 {
            let (side, speed) = (1f64.copysign(self.direction[axis]), self.direction[axis].abs());
            let (near, far) =
                (-half[axis] - self.origin[axis] * side, half[axis] - self.origin[axis] * side);
            if far < -touch || (near > touch && speed == 0.0) {
                return ClosedForm::Misses;
            }
            if speed > 0.0 {
                leaves = leaves.min((far + touch) / speed);
            }
            if near > touch && (near - touch) / speed > enters {
                enters = (near - touch) / speed;
                face = Some(ClosedForm::Enters(near / speed, DVec3::AXES[axis] * -side));
            }
        }
        if enters > leaves { ClosedForm::Misses } else { face.unwrap_or(ClosedForm::Undecided) }
    }

    /// Each edge is tested on its own, and a ray within `touch` of it passes on both sides. That is
    /// far more than rounding, so no ray slips between the two triangles of an edge.
    fn triangle(self, corners: [DVec3; 3], touch: f64) -> ClosedForm {
        let edges = [0, 1, 2].map(|k| corners[(k + 1) % 3] - corners[k]);
        let normal = edges[0].cross(edges[1]);
        let facing = normal.dot(self.direction);
        let longest = edges.map(DVec3::length_squared).into_iter().fold(0.0, f64::max);
        if facing.abs() <= PARALLEL * longest {
            return ClosedForm::Undecided;
        }
        let outward = normal.normalize() * -facing.signum();
        let height = (self.origin - corners[0]).dot(outward);
        if height.abs() <= touch {
            return ClosedForm::Undecided;
        }
        let passes = |k: usize| {
            let across = self.direction.cross(edges[k]);
            (self.origin - corners[k]).dot(across) * facing.signum() >= -touch * across.length()
        };
        match height > 0.0 && (0..3).all(passes) {
            true => ClosedForm::Enters(height / -self.direction.dot(outward), outward),
            false => ClosedForm::Misses,
        }
    }

    fn as_moving_point(self, target: &Geometry) -> Option<TimeOfImpact> {
        let (planar, farthest) = match target {
            Geometry::Convex(convex) => (convex.planar, self.origin.length() + convex.extent.reach),
            // Only a ray that starts in a half-space comes here.
            _ => (false, 0.0),
        };
        let moving = Motion::straight(Isometry::at(self.origin), self.direction);
        let still = Motion::straight(Isometry::IDENTITY, DVec3::ZERO);
        let times = [0.0, self.length.min(farthest)];
        first_touch(
            MovingSubShape::whole(&point(planar), &moving),
            MovingSubShape::whole(target, &still),
            times,
        )
    }
}

pub(crate) fn point(planar: bool) -> Geometry {
    Geometry::Convex(Convex::new(Core::Point, 0.0, planar))
}
