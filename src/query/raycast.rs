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

/// Where a line passes through the boundary of a leaf.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub distance: f64,
    pub outward: DVec3,
    pub id: PartId,
    /// Whether it is so far within a triangle that no neighbour can be there.
    pub is_amid_face: bool,
}

/// What a closed form says.
enum ClosedForm {
    Misses,
    /// At this distance, where the outward normal is this.
    Enters(f64, DVec3),
    /// The same, well within a triangle.
    EntersFace(f64, DVec3),
    Undecided,
}

impl Line {
    /// The first touch of a shape. Of parts that tie, the lowest has it.
    #[inline]
    pub fn enter(self, shape: &Part) -> Option<Crossing> {
        let frame = &shape.frame;
        let (origin, direction) =
            (frame.local_point(self.origin), frame.local_vector(self.direction));
        let line = Self { origin, direction, ..self };
        let verdict = match &*shape.geometry {
            Geometry::Convex(convex) => line.convex(convex, shape.weld()),
            Geometry::HalfSpace(outward) => line.half_space(*outward),
            Geometry::Composite(_) => return self.enter_parts(line, shape),
        };
        let found = match verdict {
            ClosedForm::Undecided => {
                let touch = line.as_moving_point(&shape.geometry)?;
                line.crossing(
                    ClosedForm::Enters(touch.time, -touch.nearest.normal),
                    frame,
                    shape.id,
                )
            }
            verdict => line.crossing(verdict, frame, shape.id),
        };
        let is_frontal = |found: &Crossing| {
            shape
                .front()
                .is_none_or(|front| found.distance == 0.0 || front.dot(self.direction) < PARALLEL)
        };
        found.filter(is_frontal)
    }

    #[inline(always)]
    fn enter_parts(mut self, mut local: Self, shape: &Part) -> Option<Crossing> {
        let whole = shape.composite()?;
        if whole.encloses(local.origin)
            && let Some(WayOut { index, outward, .. }) = WayOut::of(whole, local.origin)
        {
            let start = ClosedForm::Enters(0.0, outward);
            return local.crossing(start, &shape.frame, shape.part_id(index));
        }
        let (mut best, weld) =
            (None::<Crossing>, if whole.is_conforming() { 0.0 } else { shape.weld() });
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
                && best.is_none_or(|best| (found.distance, found.id) < (best.distance, best.id))
            {
                (best, self.length, local.length) = (Some(found), found.distance, found.distance);
            }
            if best.is_none() || self.length > 0.0 { self.length } else { STOP }
        });
        best
    }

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

    /// Where it passes through a triangle of `whole` from either side, with the normal of its front.
    /// The line is in the frame of `whole`.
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

    /// Where the whole line, of any length, last touches a leaf. It is infinitely far if it stays in.
    pub fn leave(self, leaf: &Part) -> Option<Crossing> {
        if let Geometry::HalfSpace(outward) = *leaf.geometry {
            let outward = leaf.frame.vector(outward);
            let (depth, rise) =
                ((leaf.frame.position - self.origin).dot(outward), self.direction.dot(outward));
            let distance = if rise > 0.0 { depth / rise } else { f64::INFINITY };
            return Some(Crossing { distance, outward, id: leaf.id, is_amid_face: false });
        }
        let extent = leaf.geometry.extent();
        let middle = (leaf.frame.point(extent.center) - self.origin).dot(self.direction);
        let beyond = middle + 2.0 * extent.size;
        let back = Self {
            origin: self.origin + self.direction * beyond,
            direction: -self.direction,
            length: 4.0 * extent.size,
        };
        let mut leaf = leaf.clone();
        leaf.is_one_sided = false;
        back.enter(&leaf).map(|found| Crossing { distance: beyond - found.distance, ..found })
    }

    /// Where the line next comes out of a solid, which it is in at the distance `from`.
    fn leave_solid(self, solid: &Part, from: f64) -> Option<Crossing> {
        let origin = self.origin + self.direction * from;
        let (mut rest, mut best) =
            (Self { origin, length: f64::INFINITY, ..self }, None::<Crossing>);
        let (origin, along) =
            (solid.frame.local_point(origin), solid.frame.local_vector(self.direction));
        solid.composite()?.on_ray(origin, along, rest.length, &mut |part, index, _| {
            if let PartGeometry::Triangle { corners: [a, b, c], .. }
            | PartGeometry::Wall { corners: [a, b, c], .. } = part
                && let back = solid
                    .part(PartGeometry::Triangle { corners: [a, c, b], one_sided: true }, index)
                && let Some(found) = rest.enter(&back)
                && best.is_none_or(|best| (found.distance, found.id) < (best.distance, best.id))
            {
                let outward = solid.frame.vector((b - a).cross(c - a).normalize_or(along));
                (best, rest.length) = (Some(Crossing { outward, ..found }), found.distance);
            }
            rest.length
        });
        best.map(|exit| Crossing { distance: from + exit.distance, ..exit })
    }

    /// Where a line that starts in `shapes` first comes out of them all.
    pub fn exit(self, shapes: &[Part]) -> Option<Crossing> {
        let weld = shapes.iter().map(Part::weld).fold(0.0, f64::max);
        let mut last = None::<Crossing>;
        loop {
            let reached = last.map_or(0.0, |last| last.distance);
            let point = self.origin + self.direction * reached;
            let mut next = last;
            let mut offer = |exit: Option<Crossing>| {
                if let Some(exit) =
                    exit.filter(|exit| next.is_none_or(|next| exit.distance > next.distance))
                {
                    next = Some(Crossing { distance: exit.distance.max(0.0), ..exit });
                }
            };
            any_part_near(shapes, point, weld, &mut |leaf| {
                offer(leaf.touches(point, leaf.weld()).then(|| self.leave(leaf)).flatten());
                false
            });
            // On the surface of a solid, the line may be about to go into it.
            for from in [reached, reached + weld] {
                let start = self.origin + self.direction * from;
                interior::solids_around(shapes, start, &mut |solid| {
                    offer(self.leave_solid(solid, from))
                });
            }
            let next =
                next.filter(|next| next.distance <= self.length && next.distance.is_finite())?;
            if next.distance <= reached {
                return Some(next);
            }
            last = Some(next);
        }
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
    #[inline(always)]
    fn triangle(self, &[a, b, c]: &[DVec3; 3], one_sided: bool, weld: f64) -> ClosedForm {
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let (area, longest) =
            (ab.cross(bc), ab.length_squared().max(bc.length_squared()).max(ca.length_squared()));
        let facing = area.dot(self.direction);
        let (side, from_a) = (-1f64.copysign(facing), self.origin - a);
        let height = from_a.dot(area) * side;
        let touch = TOUCH * (self.origin.abs() + a.abs() + ab.abs() + ca.abs()).element_sum();
        let squared = area.length_squared();
        if facing.abs() <= PARALLEL * longest || height * height <= touch * touch * squared {
            return ClosedForm::Undecided;
        }
        let edges = [(ab, from_a), (bc, self.origin - b), (ca, self.origin - c)];
        // How far within an edge the ray passes times its length, as a square with a sign.
        let within =
            |k: usize| signed_square(edges[k].1.dot(self.direction.cross(edges[k].0)) * -side);
        let is_amid = DVec3::new(within(0), within(1), within(2)).min_element()
            > (FACE_INSET * weld).powi(2) * longest;
        let passes = |k: usize| {
            within(k) >= -touch * touch * self.direction.cross(edges[k].0).length_squared()
        };
        if height < 0.0 || (one_sided && facing > 0.0) || !(is_amid || (0..3).all(passes)) {
            return ClosedForm::Misses;
        }
        let (distance, outward) = (height / facing.abs(), area * (side / squared.sqrt()) + 0.0);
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

pub(crate) fn point(planar: bool) -> Geometry {
    Geometry::Convex(Convex::new(Core::Point, 0.0, planar))
}
