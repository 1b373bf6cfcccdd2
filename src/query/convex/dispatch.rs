//! The queries on two convex shapes, and the choice of algorithm for each pairing.
//!
//! Every algorithm works on the cores, and the radii come off at the end. `within` and `contact`
//! decide by the same arithmetic, so they always agree.

use glam::DVec3;

use super::gjk::{Goal, Projection};
use super::pair::{Axis, ClosestPoints, ConvexPair};
use super::sat_boxes::Boxes;
use super::sat_hull::{HullAndBox, Outcome};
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
    /// GJK, and EPA if the cores overlap.
    Gjk,
}

impl ConvexPair<'_> {
    #[inline(always)]
    fn method(&self) -> Method {
        if let Some((on_a, on_b)) = closed_form::closest(self.a, self.b) {
            return Method::Formula(on_a, on_b);
        }
        if self.radii > 0.0 {
            return Method::Gjk;
        }
        match (&self.a.convex.core, &self.b.convex.core) {
            (Core::Cuboid { half: a }, Core::Cuboid { half: b }) => Method::Boxes(*a, *b),
            (a, b) if self.a.convex.planar && sat_polygons::suits(a) && sat_polygons::suits(b) => {
                Method::Polygons
            }
            _ => Method::Gjk,
        }
    }

    /// For boxes, a lower bound on the distance that is positive exactly when they are apart.
    #[inline(always)]
    fn box_clearance(&self, half_a: DVec3, half_b: DVec3, enough: f64) -> f64 {
        if self.a.convex.planar {
            Rectangles::new(self, half_a.truncate(), half_b.truncate()).clearance()
        } else {
            Boxes::new(self, half_a, half_b).clearance(enough)
        }
    }

    /// Whether the signed distance is at most `margin`.
    pub fn within(&self, margin: f64) -> bool {
        let limit = self.limit(margin);
        match self.method() {
            Method::Formula(on_a, on_b) => return on_a.distance_squared(on_b) <= limit * limit,
            Method::Boxes(a, b) => {
                let clearance = self.box_clearance(a, b, margin);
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
            Method::Gjk => {}
        }
        self.gjk(Goal { max_distance: limit, near_enough: limit, threshold: limit }).is_some()
    }

    /// The closest points, [`ClosestPoints::TOUCHING`], or `None` if the gap is wider than `cutoff`.
    pub fn distance(&self, cutoff: f64) -> Option<ClosestPoints> {
        self.closest_points(self.limit(cutoff)).filter(|points| points.distance <= cutoff)
    }

    /// The closest points, or [`ClosestPoints::TOUCHING`]. It may be `None` if the cores are
    /// farther apart than `limit`.
    #[inline(always)]
    fn closest_points(&self, limit: f64) -> Option<ClosestPoints> {
        match self.method() {
            Method::Formula(on_a, on_b) => return Some(self.grown_or_touching(on_a, on_b)),
            Method::Boxes(a, b) if self.a.convex.planar => {
                return Some(match Rectangles::new(self, a.truncate(), b.truncate()).closest() {
                    Some((on_a, a_to_b)) => ClosestPoints::between(on_a, a_to_b),
                    None => ClosestPoints::TOUCHING,
                });
            }
            Method::Boxes(a, b) => {
                let boxes = Boxes::new(self, a, b);
                if boxes.clearance(0.0) <= 0.0 {
                    return Some(ClosestPoints::TOUCHING);
                } else if let Some(points) = boxes.closest() {
                    return Some(points);
                }
            }
            Method::Polygons => {
                let side = WidestSide::find(self, limit)?;
                if side.gap <= self.touch {
                    return Some(ClosestPoints::TOUCHING);
                } else if let Some(cores) = side.closest() {
                    return Some(self.grown(cores));
                }
            }
            Method::Gjk => {}
        }
        let touching = self.limit(0.0);
        let a_to_b = match self.project() {
            Projection::Closest { on_a, on_b } => {
                // Nearer than the tolerance, only GJK can tell a gap from an overlap.
                let uncertain = touching..touching + self.tolerance();
                if !uncertain.contains(&on_a.distance(on_b)) {
                    return Some(self.grown_or_touching(on_a, on_b));
                }
                on_b - on_a
            }
            Projection::Guess { a_to_b } => a_to_b,
        };
        let goal = Goal { max_distance: limit, near_enough: touching, threshold: touching };
        let simplex = self.gjk_from(a_to_b, goal)?;
        if simplex.squared <= touching * touching {
            return Some(ClosestPoints::TOUCHING);
        }
        Some(self.grown(ClosestPoints::between(simplex.on_a(), -simplex.nearest)))
    }

    /// The closest points of the shapes from those of their cores, or [`ClosestPoints::TOUCHING`].
    #[inline(always)]
    fn grown_or_touching(&self, on_a: DVec3, on_b: DVec3) -> ClosestPoints {
        let touching = self.limit(0.0);
        if on_a.distance_squared(on_b) <= touching * touching {
            ClosestPoints::TOUCHING
        } else {
            self.grown(ClosestPoints::between(on_a, on_b - on_a))
        }
    }

    /// The closest points of shapes that are apart, to within a share of their distance beyond
    /// `skin` however small that is, so that the normal is an axis that separates them.
    pub fn clearance(&self, skin: f64) -> Option<ClosestPoints> {
        let touching = self.limit(0.0);
        let (on_a, a_to_b) = if let Method::Formula(on_a, on_b) = self.method() {
            (on_a, on_b - on_a)
        } else {
            let simplex = self.refined_simplex(skin)?;
            (simplex.on_a(), -simplex.nearest)
        };
        (a_to_b.length() > touching).then(|| self.grown(ClosestPoints::between(on_a, a_to_b)))
    }

    /// Runs GJK past its own tolerance, until the error is a small share of the distance beyond `skin`.
    #[inline]
    fn refined_simplex(&self, skin: f64) -> Option<Simplex> {
        let touching = self.limit(0.0);
        let goal = Goal { max_distance: f64::INFINITY, near_enough: touching, threshold: touching };
        let mut simplex = self.gjk(goal)?;
        for _ in 0..GJK_ITERATIONS {
            let distance = simplex.squared.sqrt();
            let vertex = self.support(-simplex.nearest);
            // The difference between the upper and the lower bound of the distance, times the distance.
            let error = simplex.squared - vertex.point.dot(simplex.nearest);
            let is_precise = error <= CAST_AXIS * (distance - self.radii - skin).abs() * distance;
            if distance <= touching || is_precise || !simplex.advance(vertex, |_| false) {
                break;
            }
        }
        Some(simplex)
    }

    /// The signed distance, if it is at most `margin`.
    pub fn contact(&self, margin: f64) -> Option<ClosestPoints> {
        let mut nearest = self.grown(self.between_cores(margin)?);
        if nearest.distance > margin {
            nearest.distance = margin;
        }
        Some(nearest)
    }

    /// The signed distance between the cores, if the shapes are within `margin`.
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
                return self
                    .gjk(self.exact_goal(f64::INFINITY))
                    .map(|simplex| self.signed_distance_from(&simplex));
            }
            Method::Boxes(a, b) => {
                let clearance = self.box_clearance(a, b, margin);
                if clearance > margin {
                    return None;
                } else if clearance <= 0.0 {
                    return Some(self.points_along(Boxes::new(self, a, b).best_axis()));
                }
            }
            Method::Polygons => {
                let axis = WidestSide::find(self, limit)?.axis();
                if axis.gap <= self.touch || axis.on_a.is_some() {
                    return Some(self.points_along(axis));
                }
            }
            // Most capsules that touch a hull have their cores outside it, where GJK is the quicker.
            Method::Gjk if self.radii == 0.0 => {
                match HullAndBox::new(self).map(|test| test.contact(limit)) {
                    Some(Outcome::Beyond) => return None,
                    Some(Outcome::Within(axis)) => return Some(self.points_along(axis)),
                    Some(Outcome::Undecided) | None => {}
                }
            }
            Method::Gjk => {}
        }
        self.gjk(self.exact_goal(limit)).as_ref().map(|simplex| self.signed_distance_from(simplex))
    }

    /// The goal of a search that converges, unless the cores touch or are farther apart than `limit`.
    #[inline]
    fn exact_goal(&self, limit: f64) -> Goal {
        Goal { max_distance: limit, near_enough: self.touch, threshold: limit }
    }

    /// The signed distance between the cores, from where GJK stopped.
    fn signed_distance_from(&self, simplex: &Simplex) -> ClosestPoints {
        if simplex.squared > self.touch * self.touch {
            return ClosestPoints::between(simplex.on_a(), -simplex.nearest);
        }
        match (self.a.convex.core.as_box(), self.b.convex.core.as_box()) {
            (Some(a), Some(b)) => self.points_along(Boxes::new(self, a, b).best_axis()),
            _ => {
                let axis = HullAndBox::new(self).and_then(|test| test.best_axis());
                self.points_along(axis.unwrap_or_else(|| self.epa(simplex)))
            }
        }
    }

    /// The deepest points along an axis. A witness is sought if the axis came with none.
    #[inline(always)]
    fn points_along(&self, Axis { gap, normal, on_a }: Axis) -> ClosestPoints {
        let on_a = on_a.unwrap_or_else(|| self.meeting_point(normal * -gap));
        ClosestPoints { distance: gap, normal, on_a }
    }

    /// A point of the first core that the second touches once it has moved by `shift`.
    fn meeting_point(&self, shift: DVec3) -> DVec3 {
        let frame = &Isometry { position: self.b.frame.position + shift, ..*self.b.frame };
        let touching = ConvexPair { b: Placed { convex: self.b.convex, frame }, ..*self };
        touching
            .gjk(self.exact_goal(f64::INFINITY))
            .map_or(self.a.center(), |simplex| simplex.on_a())
    }
}
