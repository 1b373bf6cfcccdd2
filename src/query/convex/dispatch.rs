//! The queries on two convex shapes, and the choice of algorithm for each pairing.
//!
//! Every algorithm works on the cores, and the radii come off at the end. `within` and `contact`
//! decide by the same arithmetic, so they always agree.

use glam::DVec3;

use super::gjk::Goal;
use super::sat_boxes::Boxes;
use super::sat_polygons::Widest;
use super::sat_rectangles::Rectangles;
use super::simplex::Simplex;
use super::{closed_form, sat_polygons};
use crate::math::Isometry;
use crate::math::tolerance::{
    CAST_AXIS, CONVERGED_CURVED, CONVERGED_FLAT, CONVERGED_FLOOR, GJK_ITERATIONS, TOUCH,
};
use crate::shape::{Core, Placed};

/// Where two shapes are closest, or overlap most deeply.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClosestPoints {
    /// Negative when they overlap.
    pub distance: f64,
    /// A unit vector from a to b.
    pub normal: DVec3,
    pub on_a: DVec3,
}

impl ClosestPoints {
    /// What a distance query returns for shapes that touch.
    pub const TOUCHING: Self = Self { distance: 0.0, normal: DVec3::ZERO, on_a: DVec3::ZERO };

    #[inline]
    pub fn on_b(&self) -> DVec3 {
        self.on_a + self.normal * self.distance
    }

    /// The same with a and b swapped.
    #[inline]
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, on_a: self.on_b(), ..self }
    }

    /// The points are distinct.
    #[inline(always)]
    pub fn between(on_a: DVec3, a_to_b: DVec3) -> Self {
        let distance = a_to_b.length();
        Self { distance, normal: a_to_b * distance.recip(), on_a }
    }
}

/// The axis of least overlap.
pub(crate) struct Axis {
    pub gap: f64,
    pub normal: DVec3,
    /// The witness, if the search found it. It does not when the vertex or edge that sets the gap
    /// passes beside the other shape, or when it is cut short.
    pub on_a: Option<DVec3>,
}

/// Two convex shapes of the same dimension.
#[derive(Clone, Copy)]
pub(crate) struct ConvexPair<'a> {
    pub a: Placed<'a>,
    pub b: Placed<'a>,
    /// A bound on every coordinate.
    pub scale: f64,
    /// The widest gap that counts as touching.
    pub touch: f64,
    radii: f64,
}

impl<'a> ConvexPair<'a> {
    #[inline(always)]
    pub fn new(a: Placed<'a>, b: Placed<'a>) -> Self {
        let scale = a.scale() + b.scale();
        Self { a, b, scale, touch: TOUCH * scale, radii: a.convex.radius + b.convex.radius }
    }

    /// The smaller shape's size.
    #[inline(always)]
    pub fn size(&self) -> f64 {
        let (a, b) = (self.a.convex.extent.size, self.b.convex.extent.size);
        if a < b { a } else { b }
    }

    /// How far from the truth a distance may be.
    #[inline(always)]
    pub fn tolerance(&self) -> f64 {
        if self.a.convex.curved | self.b.convex.curved {
            CONVERGED_CURVED * self.size() + CONVERGED_FLOOR * self.scale
        } else {
            CONVERGED_FLAT * self.size() + self.touch
        }
    }

    /// The distance between the cores at which the shapes are `margin` apart.
    #[inline(always)]
    fn limit(&self, margin: f64) -> f64 {
        margin + self.radii + self.touch
    }

    /// The half extents, if both shapes are boxes.
    #[inline(always)]
    fn boxes(&self) -> Option<(DVec3, DVec3)> {
        match (&self.a.convex.core, &self.b.convex.core) {
            (Core::Cuboid { half: a }, Core::Cuboid { half: b }) => Some((*a, *b)),
            _ => None,
        }
    }

    /// For boxes, a lower bound on the distance that is positive exactly when they are apart.
    #[inline(always)]
    fn box_clearance(&self, (a, b): (DVec3, DVec3), enough: f64) -> f64 {
        match self.a.convex.planar {
            true => Rectangles::new(self, a.truncate(), b.truncate()).clearance(),
            false => Boxes::new(self, a, b).clearance(enough),
        }
    }

    #[inline(always)]
    fn are_polygons(&self) -> bool {
        let (a, b) = (self.a.convex, self.b.convex);
        a.planar && sat_polygons::suits(&a.core) && sat_polygons::suits(&b.core)
    }

    /// Whether the signed distance is at most `margin`.
    #[inline]
    pub fn within(&self, margin: f64) -> bool {
        let limit = self.limit(margin);
        if let Some((on_a, on_b)) = closed_form::closest(self.a, self.b) {
            return on_a.distance_squared(on_b) <= limit * limit;
        }
        if let Some(halves) = self.boxes() {
            let clearance = self.box_clearance(halves, margin);
            if clearance > margin || clearance <= 0.0 {
                return clearance <= 0.0;
            }
        } else if self.are_polygons() {
            match Widest::find(self, limit) {
                None => return false,
                Some(side) if side.gap <= self.touch || side.axis(self).on_a.is_some() => {
                    return true;
                }
                Some(_) => {}
            }
        }
        self.gjk(Goal { beyond: limit, enough: limit, decide: limit }).is_some()
    }

    /// The closest points, [`ClosestPoints::TOUCHING`], or `None` if the gap is wider than `cutoff`.
    #[inline]
    pub fn distance(&self, cutoff: f64) -> Option<ClosestPoints> {
        self.gap(self.limit(cutoff)).filter(|gap| gap.distance <= cutoff)
    }

    #[inline(always)]
    fn gap(&self, beyond: f64) -> Option<ClosestPoints> {
        let touching = self.limit(0.0);
        let between = |(on_a, on_b): (DVec3, DVec3)| match on_a.distance_squared(on_b)
            <= touching * touching
        {
            true => ClosestPoints::TOUCHING,
            false => self.grown(ClosestPoints::between(on_a, on_b - on_a)),
        };
        if let Some(points) = closed_form::closest(self.a, self.b) {
            return Some(between(points));
        }
        if let Some((a, b)) = self.boxes() {
            if self.a.convex.planar {
                let gap = Rectangles::new(self, a.truncate(), b.truncate()).closest();
                return Some(gap.map_or(ClosestPoints::TOUCHING, |(on_a, to_b)| {
                    ClosestPoints::between(on_a, to_b)
                }));
            }
            let boxes = Boxes::new(self, a, b);
            if boxes.clearance(0.0) <= 0.0 {
                return Some(ClosestPoints::TOUCHING);
            } else if let Some(gap) = boxes.gap() {
                return Some(gap);
            }
        } else if self.are_polygons() {
            let side = Widest::find(self, beyond)?;
            if side.gap <= self.touch {
                return Some(ClosestPoints::TOUCHING);
            } else if let Some(gap) = side.closest(self) {
                return Some(gap);
            }
        }
        let a_to_b = match self.project() {
            // Nearer than the tolerance, only GJK can tell a gap from an overlap.
            Ok((on_a, on_b))
                if !(touching..touching + self.tolerance()).contains(&on_a.distance(on_b)) =>
            {
                return Some(between((on_a, on_b)));
            }
            Ok((on_a, on_b)) => on_b - on_a,
            Err(a_to_b) => a_to_b,
        };
        let simplex = self.gjk_from(a_to_b, Goal { beyond, enough: touching, decide: touching })?;
        Some(match simplex.squared <= touching * touching {
            true => ClosestPoints::TOUCHING,
            false => self.grown(ClosestPoints::between(simplex.on_a(), -simplex.nearest)),
        })
    }

    /// The closest points of shapes that are apart, to within a share of their distance however
    /// small that is, so that the normal is an axis that separates them.
    pub fn clearance(&self) -> Option<ClosestPoints> {
        let touching = self.limit(0.0);
        let (on_a, a_to_b) = if let Some((on_a, on_b)) = closed_form::closest(self.a, self.b) {
            (on_a, on_b - on_a)
        } else {
            let goal = Goal { beyond: f64::INFINITY, enough: touching, decide: touching };
            let mut simplex = self.gjk(goal)?;
            for _ in 0..GJK_ITERATIONS {
                let (distance, vertex) = (simplex.squared.sqrt(), self.support(-simplex.nearest));
                let shortfall = simplex.squared - vertex.point.dot(simplex.nearest);
                let sharp = shortfall <= CAST_AXIS * (distance - self.radii) * distance;
                if distance <= touching || sharp || !simplex.advance(vertex, |_| false) {
                    break;
                }
            }
            (simplex.on_a(), -simplex.nearest)
        };
        (a_to_b.length() > touching).then(|| self.grown(ClosestPoints::between(on_a, a_to_b)))
    }

    /// The signed distance, if it is at most `margin`.
    #[inline]
    pub fn contact(&self, margin: f64) -> Option<ClosestPoints> {
        let mut nearest = self.grown(self.between_cores(margin)?);
        if nearest.distance > margin {
            nearest.distance = margin;
        }
        Some(nearest)
    }

    #[inline(always)]
    fn grown(&self, cores: ClosestPoints) -> ClosestPoints {
        let on_a = cores.on_a + cores.normal * self.a.convex.radius;
        ClosestPoints { distance: cores.distance - self.radii, on_a, ..cores }
    }

    #[inline(always)]
    fn between_cores(&self, margin: f64) -> Option<ClosestPoints> {
        let limit = self.limit(margin);
        if let Some((on_a, on_b)) = closed_form::closest(self.a, self.b) {
            let squared = on_a.distance_squared(on_b);
            if squared > limit * limit {
                return None;
            } else if squared > self.touch * self.touch {
                return Some(ClosestPoints::between(on_a, on_b - on_a));
            }
            return self
                .gjk(self.exact(f64::INFINITY))
                .as_ref()
                .map(|simplex| self.finish(simplex));
        }
        if let Some((a, b)) = self.boxes() {
            let clearance = self.box_clearance((a, b), margin);
            if clearance > margin {
                return None;
            } else if clearance <= 0.0 {
                return Some(self.along(Boxes::new(self, a, b).best_axis()));
            }
        } else if self.are_polygons() {
            let axis = Widest::find(self, limit)?.axis(self);
            if axis.gap <= self.touch || axis.on_a.is_some() {
                return Some(self.along(axis));
            }
        }
        self.gjk(self.exact(limit)).as_ref().map(|simplex| self.finish(simplex))
    }

    #[inline(always)]
    fn exact(&self, limit: f64) -> Goal {
        Goal { beyond: limit, enough: self.touch, decide: limit }
    }

    /// The signed distance between the cores, from where GJK stopped.
    fn finish(&self, simplex: &Simplex) -> ClosestPoints {
        if simplex.squared > self.touch * self.touch {
            return ClosestPoints::between(simplex.on_a(), -simplex.nearest);
        }
        match (self.a.convex.core.as_box(), self.b.convex.core.as_box()) {
            (Some(a), Some(b)) => self.along(Boxes::new(self, a, b).best_axis()),
            _ => self.along(self.epa(simplex)),
        }
    }

    #[inline(always)]
    fn along(&self, Axis { gap, normal, on_a }: Axis) -> ClosestPoints {
        let on_a = on_a.unwrap_or_else(|| self.meeting_point(normal * -gap));
        ClosestPoints { distance: gap, normal, on_a }
    }

    /// A point of the first core that the second touches once it has moved by `shift`.
    fn meeting_point(&self, shift: DVec3) -> DVec3 {
        let frame = &Isometry { position: self.b.frame.position + shift, ..*self.b.frame };
        let touching = ConvexPair { b: Placed { convex: self.b.convex, frame }, ..*self };
        touching.gjk(self.exact(f64::INFINITY)).map_or(self.a.center(), |simplex| simplex.on_a())
    }
}
