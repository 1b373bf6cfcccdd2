//! The queries on two convex shapes, and the choice of algorithm for each pairing.
//!
//! Every algorithm works on the cores, and the radii come off at the end. `within` and `contact`
//! decide by the same arithmetic, so they always agree.

use glam::DVec3;

use super::gjk::Goal;
use super::pair::{Axis, ClosestPoints, ConvexPair};
use super::sat_boxes::Boxes;
use super::sat_hull::HullAndBox;
use super::sat_polygons::WidestSide;
use super::sat_rectangles::Rectangles;
use super::simplex::Simplex;
use super::{closed_form, sat_polygons};
use crate::math::Isometry;
use crate::math::tolerance::{CAST_AXIS, GJK_ITERATIONS};
use crate::shape::{Core, Placed};

/// The quickest way to answer for a pair. What it leaves open goes to GJK.
enum Method {
    /// The closest points of the cores, which have a closed form.
    Formula(DVec3, DVec3),
    /// Separating axes, for boxes of these half extents.
    Boxes(DVec3, DVec3),
    /// Separating axes, for polygons of a few sides.
    Polygons,
    Search,
}

impl ConvexPair<'_> {
    #[inline(always)]
    fn method(&self) -> Method {
        if let Some((on_a, on_b)) = closed_form::closest(self.a, self.b) {
            return Method::Formula(on_a, on_b);
        }
        match (&self.a.convex.core, &self.b.convex.core) {
            _ if self.radii > 0.0 => Method::Search,
            (Core::Cuboid { half: a }, Core::Cuboid { half: b }) => Method::Boxes(*a, *b),
            (a, b) if self.a.convex.planar && sat_polygons::suits(a) && sat_polygons::suits(b) => {
                Method::Polygons
            }
            _ => Method::Search,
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

    /// Whether the signed distance is at most `margin`.
    #[inline]
    pub fn within(&self, margin: f64) -> bool {
        let limit = self.limit(margin);
        match self.method() {
            Method::Formula(on_a, on_b) => return on_a.distance_squared(on_b) <= limit * limit,
            Method::Boxes(a, b) => {
                let clearance = self.box_clearance((a, b), margin);
                if clearance > margin || clearance <= 0.0 {
                    return clearance <= 0.0;
                }
            }
            Method::Polygons => {
                let Some(side) = WidestSide::find(self, limit) else { return false };
                if side.gap <= self.touch || side.axis().on_a.is_some() {
                    return true;
                }
            }
            Method::Search => {}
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
        match self.method() {
            Method::Formula(on_a, on_b) => return Some(between((on_a, on_b))),
            Method::Boxes(a, b) if self.a.convex.planar => {
                let gap = Rectangles::new(self, a.truncate(), b.truncate()).closest();
                return Some(gap.map_or(ClosestPoints::TOUCHING, |(on_a, to_b)| {
                    ClosestPoints::between(on_a, to_b)
                }));
            }
            Method::Boxes(a, b) => {
                let boxes = Boxes::new(self, a, b);
                if boxes.clearance(0.0) <= 0.0 {
                    return Some(ClosestPoints::TOUCHING);
                } else if let Some(gap) = boxes.gap() {
                    return Some(gap);
                }
            }
            Method::Polygons => {
                let side = WidestSide::find(self, beyond)?;
                if side.gap <= self.touch {
                    return Some(ClosestPoints::TOUCHING);
                } else if let Some(cores) = side.closest() {
                    return Some(self.grown(cores));
                }
            }
            Method::Search => {}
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

    /// The closest points of shapes that are apart, to within a share of their distance beyond
    /// `skin` however small that is, so that the normal is an axis that separates them.
    pub fn clearance(&self, skin: f64) -> Option<ClosestPoints> {
        let touching = self.limit(0.0);
        let (on_a, a_to_b) = if let Method::Formula(on_a, on_b) = self.method() {
            (on_a, on_b - on_a)
        } else {
            let goal = Goal { beyond: f64::INFINITY, enough: touching, decide: touching };
            let mut simplex = self.gjk(goal)?;
            for _ in 0..GJK_ITERATIONS {
                let (distance, vertex) = (simplex.squared.sqrt(), self.support(-simplex.nearest));
                let shortfall = simplex.squared - vertex.point.dot(simplex.nearest);
                let sharp =
                    shortfall <= CAST_AXIS * (distance - self.radii - skin).abs() * distance;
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
    fn between_cores(&self, margin: f64) -> Option<ClosestPoints> {
        let limit = self.limit(margin);
        match self.method() {
            Method::Formula(on_a, on_b) => {
                let squared = on_a.distance_squared(on_b);
                if squared > limit * limit {
                    return None;
                } else if squared > self.touch * self.touch {
                    return Some(ClosestPoints::between(on_a, on_b - on_a));
                }
                return self.gjk(self.exact(f64::INFINITY)).map(|simplex| self.finish(&simplex));
            }
            Method::Boxes(a, b) => {
                let clearance = self.box_clearance((a, b), margin);
                if clearance > margin {
                    return None;
                } else if clearance <= 0.0 {
                    return Some(self.along(Boxes::new(self, a, b).best_axis()));
                }
            }
            Method::Polygons => {
                let axis = WidestSide::find(self, limit)?.axis();
                if axis.gap <= self.touch || axis.on_a.is_some() {
                    return Some(self.along(axis));
                }
            }
            // Most capsules that touch a hull have their cores outside it, where GJK is the quicker.
            Method::Search if self.radii == 0.0 => {
                if let Some(Ok(axis)) = HullAndBox::new(self).map(|test| test.contact(limit)) {
                    return axis.map(|axis| self.along(axis));
                }
            }
            Method::Search => {}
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
            _ => {
                let axis = HullAndBox::new(self).and_then(|test| test.best_axis());
                self.along(axis.unwrap_or_else(|| self.epa(simplex)))
            }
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
