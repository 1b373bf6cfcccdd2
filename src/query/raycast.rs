//! A ray against a shape, in the shape's own coordinates.
//!
//! Spheres, boxes, triangles and half-spaces have closed forms for a ray that starts clear of them.
//! Everything else, degenerate cases included, is cast as a moving point.

use glam::DVec3;

use super::motion::Motion;
use super::time_of_impact::{MovingPart, TimeOfImpact, first_touch};
use crate::math::tolerance::{FACE_INSET, PADDING_RAY, PARALLEL, TOUCH};
use crate::math::{Isometry, signed_square};
use crate::query::interior;
use crate::query::parts::{Part, PartId};
use crate::query::walk::{STOP, any_part_near};
use crate::query::way_out::WayOut;
use crate::shape::{Convex, Core, Geometry, PartGeometry};

/// The points `origin + t * direction` for `t` in `0..=length`. The direction has unit length.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub origin: DVec3,
    pub direction: DVec3,
    pub length: f64,
}

/// Where a line passes through the boundary of a part.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub distance: f64,
    pub outward: DVec3,
    pub id: PartId,
    /// Whether it is so far within a triangle that no neighbour can be there.
    pub is_amid_face: bool,
}

impl Crossing {
    /// Whether it is nearer than `best`. Of two that tie, the lower part comes first.
    #[inline]
    pub fn is_before(&self, best: Option<Self>) -> bool {
        best.is_none_or(|best| (self.distance, self.id) < (best.distance, best.id))
    }
}

/// The answer of a closed form.
enum ClosedForm {
    Misses,
    /// At this distance, where the outward normal is this.
    Enters(f64, DVec3),
    /// The same, well within a triangle.
    EntersFace(f64, DVec3),
    Undecided,
}

impl Line {
    /// The same line in the coordinates of `frame`.
    #[inline]
    pub fn in_frame(self, frame: &Isometry) -> Self {
        Self {
            origin: frame.local_point(self.origin),
            direction: frame.local_vector(self.direction),
            ..self
        }
    }

    /// The first touch of a shape. Of parts that tie, the lowest has it.
    #[inline]
    pub fn enter(self, shape: &Part) -> Option<Crossing> {
        let line = self.in_frame(&shape.frame);
        let verdict = match &*shape.geometry {
            Geometry::Convex(convex) => line.convex(convex, shape.weld()),
            Geometry::HalfSpace(outward) => line.half_space(*outward),
            Geometry::Composite(_) => return self.enter_parts(line, shape),
        };
        let verdict = match verdict {
            ClosedForm::Undecided => {
                let touch = line.as_moving_point(&shape.geometry)?;
                ClosedForm::Enters(touch.time, -touch.nearest.normal)
            }
            verdict => verdict,
        };
        let found = line.crossing(verdict, &shape.frame, shape.id)?;
        let is_frontal =
            |front: DVec3| found.distance == 0.0 || front.dot(self.direction) < PARALLEL;
        shape.front().is_none_or(is_frontal).then_some(found)
    }

    /// The first touch of a composite. `local` is this line in the composite's frame.
    #[inline(always)]
    fn enter_parts(mut self, mut local: Self, shape: &Part) -> Option<Crossing> {
        let whole = shape.composite()?;
        if whole.encloses(local.origin)
            && let Some(WayOut { index, outward, .. }) = WayOut::of(whole, local.origin)
        {
            let start = ClosedForm::Enters(0.0, outward);
            return local.crossing(start, &shape.frame, shape.part_id(index));
        }
        let weld = if whole.is_conforming() { 0.0 } else { shape.weld() };
        let mut best = None::<Crossing>;
        whole.on_ray(local.origin, local.direction, self.length, &mut |part, index, _| {
            let verdict = match part {
                PartGeometry::Triangle { corners, one_sided } => {
                    local.triangle(&corners, one_sided, weld)
                }
                PartGeometry::Segment { ends, .. } if local.passes_beside(ends) => {
                    ClosedForm::Misses
                }
                _ => ClosedForm::Undecided,
            };
            let found = match verdict {
                ClosedForm::Undecided => self.enter(&shape.part(part, index)),
                verdict => local.crossing(verdict, &shape.frame, shape.part_id(index)),
            };
            if let Some(found) = found
                && found.is_before(best)
            {
                best = Some(found);
                self.length = found.distance;
                local.length = found.distance;
            }
            if best.is_none() || self.length > 0.0 { self.length } else { STOP }
        });
        best
    }

    /// The crossing that a verdict in `frame` stands for, if the line is long enough to reach it.
    #[inline(always)]
    fn crossing(self, verdict: ClosedForm, frame: &Isometry, id: PartId) -> Option<Crossing> {
        let (ClosedForm::Enters(distance, outward) | ClosedForm::EntersFace(distance, outward)) =
            verdict
        else {
            return None;
        };
        let is_amid_face = matches!(verdict, ClosedForm::EntersFace(..));
        (distance * (1.0 - TOUCH) <= self.length).then(|| Crossing {
            distance: distance.min(self.length),
            outward: frame.vector(outward),
            id,
            is_amid_face,
        })
    }

    /// Where it passes through a triangle of `whole` from either side, with the normal of its
    /// front. The line is in the frame of `whole`.
    #[inline]
    pub fn through_triangle(
        self,
        whole: &Part,
        corners @ [a, b, c]: [DVec3; 3],
        index: u32,
    ) -> Option<Crossing> {
        let verdict = match self.triangle(&corners, false, 0.0) {
            ClosedForm::Undecided => {
                let touch = self.as_moving_point(&Geometry::Convex(Convex::triangle(corners)))?;
                ClosedForm::Enters(touch.time, DVec3::ZERO)
            }
            verdict => verdict,
        };
        let found = self.crossing(verdict, &whole.frame, whole.part_id(index))?;
        let front = (b - a).cross(c - a).try_normalize()?;
        Some(Crossing { outward: whole.frame.vector(front) + 0.0, ..found })
    }

    /// Where the whole line, of any length, last touches a part. It is infinitely far if it stays
    /// in.
    pub fn leave(self, part: &Part) -> Option<Crossing> {
        if let Geometry::HalfSpace(outward) = *part.geometry {
            let outward = part.frame.vector(outward);
            let depth = (part.frame.position - self.origin).dot(outward);
            let rise = self.direction.dot(outward);
            let distance = if rise > 0.0 { depth / rise } else { f64::INFINITY };
            return Some(Crossing { distance, outward, id: part.id, is_amid_face: false });
        }
        // The exit is where a line that comes back from beyond the part enters it.
        let extent = part.geometry.extent();
        let middle = (part.frame.point(extent.center) - self.origin).dot(self.direction);
        let beyond = middle + 2.0 * extent.size;
        let back = Self {
            origin: self.origin + self.direction * beyond,
            direction: -self.direction,
            length: 4.0 * extent.size,
        };
        let mut part = part.clone();
        part.is_one_sided = false;
        back.enter(&part).map(|found| Crossing { distance: beyond - found.distance, ..found })
    }

    /// Where the line next comes out of a solid, which it is in at the distance `from`.
    fn leave_solid(self, solid: &Part, from: f64) -> Option<Crossing> {
        let origin = self.origin + self.direction * from;
        let mut rest = Self { origin, length: f64::INFINITY, ..self };
        let local = rest.in_frame(&solid.frame);
        let mut best = None::<Crossing>;
        solid.composite()?.on_ray(
            local.origin,
            local.direction,
            rest.length,
            &mut |part, index, _| {
                if let PartGeometry::Triangle { corners: [a, b, c], .. }
                | PartGeometry::Wall { corners: [a, b, c], .. } = part
                {
                    let back = PartGeometry::Triangle { corners: [a, c, b], one_sided: true };
                    if let Some(found) = rest.enter(&solid.part(back, index))
                        && found.is_before(best)
                    {
                        let outward =
                            solid.frame.vector((b - a).cross(c - a).normalize_or(local.direction));
                        best = Some(Crossing { outward, ..found });
                        rest.length = found.distance;
                    }
                }
                rest.length
            },
        );
        best.map(|exit| Crossing { distance: from + exit.distance, ..exit })
    }

    /// Where a line that starts in `shapes` first comes out of them all.
    pub fn exit(self, shapes: &[Part]) -> Option<Crossing> {
        let weld = shapes.iter().map(Part::weld).fold(0.0, f64::max);
        let mut last = None::<Crossing>;
        loop {
            let reached = last.map_or(0.0, |last| last.distance);
            let next = self.farthest_exit(shapes, last, weld)?;
            if !(next.distance <= self.length && next.distance.is_finite()) {
                return None;
            }
            if next.distance <= reached {
                return Some(next);
            }
            last = Some(next);
        }
    }

    /// The farthest exit from any part or solid that holds the line at the `last` exit, or at its
    /// origin if there is none. It is `last` if no exit is farther.
    fn farthest_exit(self, shapes: &[Part], last: Option<Crossing>, weld: f64) -> Option<Crossing> {
        let reached = last.map_or(0.0, |last| last.distance);
        let point = self.origin + self.direction * reached;
        let mut farthest = last;
        let mut offer = |exit: Option<Crossing>| {
            if let Some(exit) = exit
                && farthest.is_none_or(|farthest| exit.distance > farthest.distance)
            {
                farthest = Some(Crossing { distance: exit.distance.max(0.0), ..exit });
            }
        };
        any_part_near(shapes, point, weld, &mut |part| {
            if part.touches(point, part.weld()) {
                offer(self.leave(part));
            }
            false
        });
        // On the surface of a solid, the line may be about to go into it.
        for from in [reached, reached + weld] {
            let start = self.origin + self.direction * from;
            interior::solids_around(shapes, start, &mut |solid| {
                offer(self.leave_solid(solid, from))
            });
        }
        farthest
    }

    fn convex(self, convex: &Convex, weld: f64) -> ClosedForm {
        let touch = TOUCH * (self.origin.abs().element_sum() + convex.extent.reach);
        match &convex.core {
            Core::Point if convex.radius > touch => self.sphere(convex.radius, touch),
            Core::Cuboid { half } if convex.radius == 0.0 => self.cuboid(*half, touch),
            Core::Triangle(corners) if convex.radius == 0.0 => self.triangle(corners, false, weld),
            _ => ClosedForm::Undecided,
        }
    }

    fn half_space(self, outward: DVec3) -> ClosedForm {
        let height = self.origin.dot(outward);
        let descent = -self.direction.dot(outward);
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
        let mut entry = 0.0;
        let mut exit = f64::INFINITY;
        let mut verdict = ClosedForm::Undecided;
        for axis in 0..3 {
            let side = 1f64.copysign(self.direction[axis]);
            let speed = self.direction[axis].abs();
            let near = -half[axis] - self.origin[axis] * side;
            let far = half[axis] - self.origin[axis] * side;
            if far < -touch || (near > touch && speed == 0.0) {
                return ClosedForm::Misses;
            }
            if speed > 0.0 {
                exit = exit.min((far + touch) / speed);
            }
            if near > touch && (near - touch) / speed > entry {
                entry = (near - touch) / speed;
                verdict = ClosedForm::Enters(near / speed, DVec3::AXES[axis] * -side);
            }
        }
        if entry > exit { ClosedForm::Misses } else { verdict }
    }

    /// Each edge is tested on its own, and a ray within `touch` of it passes on both sides. That is
    /// far more than rounding, so no ray slips between the two triangles of an edge.
    #[inline(always)]
    fn triangle(self, &[a, b, c]: &[DVec3; 3], one_sided: bool, weld: f64) -> ClosedForm {
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let area = ab.cross(bc);
        let area_squared = area.length_squared();
        let longest_squared = ab.length_squared().max(bc.length_squared()).max(ca.length_squared());
        let facing = area.dot(self.direction);
        let side = -1f64.copysign(facing);
        let from_a = self.origin - a;
        let height = from_a.dot(area) * side;
        let touch = TOUCH * (self.origin.abs() + a.abs() + ab.abs() + ca.abs()).element_sum();
        if facing.abs() <= PARALLEL * longest_squared
            || height * height <= touch * touch * area_squared
        {
            return ClosedForm::Undecided;
        }
        let edges = [ab, bc, ca];
        let from_corners = [from_a, self.origin - b, self.origin - c];
        // The signed square of how far within an edge the ray passes, times the edge's length.
        let within =
            |k: usize| signed_square(from_corners[k].dot(self.direction.cross(edges[k])) * -side);
        let passes = |k: usize| {
            within(k) >= -touch * touch * self.direction.cross(edges[k]).length_squared()
        };
        let is_amid = DVec3::new(within(0), within(1), within(2)).min_element()
            > (FACE_INSET * weld).powi(2) * longest_squared;
        if height < 0.0 || (one_sided && facing > 0.0) || !(is_amid || (0..3).all(passes)) {
            return ClosedForm::Misses;
        }
        let distance = height / facing.abs();
        let outward = area * (side / area_squared.sqrt()) + 0.0;
        if is_amid {
            ClosedForm::EntersFace(distance, outward)
        } else {
            ClosedForm::Enters(distance, outward)
        }
    }

    /// Whether a segment in 2D is clearly to one side of the line.
    #[inline(always)]
    fn passes_beside(self, [from, to]: [DVec3; 2]) -> bool {
        let aside = |end: DVec3| self.direction.truncate().perp_dot((end - self.origin).truncate());
        let clear = PADDING_RAY * (self.origin.abs() + from.abs() + to.abs()).element_sum();
        aside(from).min(aside(to)) > clear || aside(from).max(aside(to)) < -clear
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
            MovingPart::whole(&point(planar), &moving),
            MovingPart::whole(target, &still),
            0.0,
            times,
        )
    }
}

/// A point as a shape, in 2D if it is `planar`.
pub(crate) fn point(planar: bool) -> Geometry {
    Geometry::Convex(Convex::new(Core::Point, 0.0, planar))
}
