//! The true contact of a leaf whose own is with a buried edge or face, if it has one.
//!
//! It is found anew, by clipping along a normal that the surface really has there, so its points
//! lie on both shapes.

use glam::DVec3;

use super::Real;
use super::faces::Face;
use super::touches::{PATIENT, Touches};
use crate::math::tolerance::{EDGE_ON, FACE_ON, TOUCH};
use crate::query::convex::pair::ClosestPoints;
use crate::query::leaves::{Leaves, Points};
use crate::query::manifold::ContactPoint;
use crate::query::sub_shapes::SubShape;
use crate::query::triangle::LowestCorner;
use crate::shape::Core;

/// Of a solid's faces, this many are tried: those by which the way out is shortest.
const MOST_FACES: usize = 6;

/// A leaf of a touch, and the surface that it is part of.
pub(super) struct Correction<'t, 'a> {
    pub touches: &'t Touches<'a>,
    pub at: usize,
    pub side: usize,
}

impl Correction<'_, '_> {
    /// `models` are contacts that needed no correction.
    pub fn find(&self, models: &[Real]) -> Option<Real> {
        let (own, other) = self.leaves();
        if self.bears_nothing() {
            return None;
        } else if let Some((face, outward)) = models.iter().find_map(|model| self.carries_on(model))
        {
            return self.exposed(self.patch(Some(&face), outward), Some(&face), outward);
        }
        let nearest = self.touches.list[self.at].nearest.seen_from(self.side);
        let off_ridges = |mut points: Points, face: &Face| {
            if !(points.is_empty() || other.has_face_along(-face.normal)) {
                points.retain(|point| !self.is_on_ridge(face, point));
            }
            self.exposed(points, Some(face), face.normal)
        };
        if own.is_thin() {
            let eye = self.touches.eye(self.at, self.side);
            let face = own.face_toward(eye.map_or(nearest.normal, |eye| eye - nearest.on_a))?;
            return off_ridges(self.patch(Some(&face), face.normal), &face);
        }
        let is_round = own.placed().is_some_and(|own| own.convex.curved || own.convex.radius > 0.0);
        if is_round
            && !own.has_face_along(nearest.normal)
            && let Some(real) = self.exposed(self.patch(None, nearest.normal), None, nearest.normal)
        {
            return Some(real);
        }
        let mut faces = Vec::new();
        own.faces(|face| {
            faces.push((other.top(-face.normal) + face.center.dot(face.normal), face))
        });
        faces.sort_by(|p, q| p.0.total_cmp(&q.0));
        // The first that is exposed is the way out, even if only a ridge of it is.
        let (face, whole) = faces.iter().take(MOST_FACES).find_map(|(_, face)| {
            let points = self.patch(Some(face), face.normal);
            Some((face, self.exposed(points, Some(face), face.normal)?))
        })?;
        if face.is_along(nearest.normal) { Some(whole) } else { off_ridges(whole.points, face) }
    }

    /// Whether this is a triangle beside the one corner with which the other leaf rests on its plane.
    fn bears_nothing(&self) -> bool {
        let ((own, other), touches) = (self.leaves(), self.touches);
        let Some((&[a, b, c], shape)) = own.triangle().zip(other.placed()) else { return false };
        if own.is_one_sided && !own.is_triangle_facing(shape.frame.position - own.frame.point(a)) {
            return false;
        } else if let Core::Point = shape.convex.core {
            return own.is_beside(shape.frame.position);
        }
        let (origin, normal) =
            (own.frame.point(a), own.frame.vector((b - a).cross(c - a).normalize_or_zero()));
        let normal = normal * 1f64.copysign(normal.dot(shape.frame.position - origin));
        LowestCorner::of(shape, normal).is_some_and(|corner| {
            let height = (corner.point - origin).dot(normal);
            // One that hangs far below the plane leaves an edge to lean on a rim.
            height > 2.0 * touches.list[0].nearest.distance.min(0.0) - touches.margin
                && height + corner.rise > touches.margin + 2.0 * touches.weld
                && own.is_beside(corner.point)
        })
    }

    fn leaves(&self) -> (&SubShape<'_>, &SubShape<'_>) {
        let leaves = self.touches.leaves(self.at);
        (leaves[self.side], leaves[1 - self.side])
    }

    /// The face of this leaf that carries on the face of the model's, and the model's normal. Had
    /// they been one face, its manifold would have had that normal.
    fn carries_on(&self, model: &Real) -> Option<(Face, DVec3)> {
        let (touches, side, (own, _)) = (self.touches, self.side, self.leaves());
        if model.ids[1 - side] != touches.list[self.at].ids[1 - side]
            || model.nearest.distance > touches.horizon(self.at)
        {
            return None;
        }
        let (leaf, outward) =
            (touches.leaves(model.at)[side], model.nearest.seen_from(side).normal);
        let theirs = leaf.face_toward(outward).filter(|face| face.normal.dot(outward) > EDGE_ON)?;
        let ours = own.face_toward(theirs.normal).filter(|face| face.is_along(theirs.normal))?;
        let offset = ours.center - theirs.center;
        let weld = own.weld().max(leaf.weld()) * (1.0 + offset.length() / theirs.inradius);
        (offset.dot(theirs.normal).abs() <= weld && own.top(outward) <= leaf.top(outward) + weld)
            .then_some((ours, outward))
    }

    /// The manifold along `outward`, which may have no points.
    fn patch(&self, face: Option<&Face>, outward: DVec3) -> Points {
        let ((own, other), margin) = (self.leaves(), self.touches.margin + 2.0 * self.touches.weld);
        let Some((leaves, shape)) = Leaves::new(self.touches.leaves(self.at)).zip(other.placed())
        else {
            return Points::NONE;
        };
        let lowest = shape.support(-outward) - outward * shape.convex.radius;
        if let Some(face) = face.filter(|face| face.normal.dot(outward) > 1.0 - TOUCH) {
            let distance = (lowest - face.center).dot(outward);
            let nearest =
                ClosestPoints { distance, normal: outward, on_a: lowest - outward * distance };
            if distance > margin {
                return Points::NONE;
            } else if own.touches(nearest.on_a, own.weld()) {
                return leaves.manifold(&nearest.seen_from(self.side), margin);
            }
        }
        let normal = if self.side == 0 { outward } else { -outward };
        let mut points = leaves.manifold(&ClosestPoints::unknown(normal, lowest), margin);
        points.retain(|point| point.distance.is_finite());
        points
    }

    fn on_own(&self, point: &ContactPoint, outward: DVec3) -> DVec3 {
        if self.side == 0 { point.on_a } else { point.on_a - outward * point.distance }
    }

    /// Whether the surface falls away there under a shape that goes on down. That would slide over
    /// the edge, where the face's normal would stop it.
    fn is_on_ridge(&self, face: &Face, point: &ContactPoint) -> bool {
        let ((own, other), outward) = (self.leaves(), face.normal);
        let (on_own, weld) = (self.on_own(point, outward), own.weld());
        let (beyond, level) = (face.inset(on_own, -weld), on_own.dot(outward));
        let goes_on = |next: &SubShape| {
            let weld = weld.max(next.weld());
            next.buries(on_own, weld, outward, level + weld)
                || (next.touches(beyond, weld) && next.has_face_along(outward))
        };
        level + point.distance + other.top(-outward) > weld
            && !own.touches(beyond, weld)
            && Some(false)
                == self.touches.any_neighbour(
                    (self.at, self.side),
                    [on_own, beyond],
                    (self.touches.weld, PATIENT),
                    goes_on,
                )
    }

    /// Whether nothing covers a point of the leaf on `side`, which is so deep in the other.
    fn is_exposed(
        &self,
        side: usize,
        (point, depth): (DVec3, f64),
        face: Option<&Face>,
        outward: DVec3,
    ) -> bool {
        let (touches, leaf) = (self.touches, (self.at, side));
        let (point, up) =
            face.map_or((point, outward), |face| (face.inset(point, touches.weld), face.normal));
        let buries = |other: &SubShape| {
            let weld = touches.leaves(self.at)[side].weld().max(other.weld());
            other.buries(point, weld, up, point.dot(up) + weld)
        };
        touches.any_neighbour_at(leaf, (point, depth), (touches.weld, PATIENT), buries)
            != Some(true)
            && !touches.is_hidden(leaf, point)
    }

    /// The contact that `points` make, unless the surface covers all of them.
    fn exposed(&self, mut points: Points, face: Option<&Face>, outward: DVec3) -> Option<Real> {
        let (touches, (own, other)) = (self.touches, self.leaves());
        let (normal, touch) =
            (if self.side == 0 { outward } else { -outward }, &touches.list[self.at]);
        let is_apart = touch.nearest.distance > touches.weld;
        // What is clear of a leaf and yet below one of its faces has that face behind it.
        points.retain(|point| !is_apart || point.distance > -touch.tolerance);
        let depth = -points.deepest(normal)?.distance;
        // A face of the smaller surface bears only on an exposed face of the larger.
        let mut theirs = None;
        if other.is_joined && other.root.extent().size > own.root.extent().size {
            theirs = Some(
                other.face_toward(-outward).filter(|face| face.normal.dot(-outward) > FACE_ON)?,
            );
        }
        let is_exposed = |(point, distance): (DVec3, f64)| {
            self.is_exposed(self.side, (point, depth), face, outward)
                && theirs.is_none_or(|theirs| {
                    self.is_exposed(
                        1 - self.side,
                        (point + outward * distance, depth),
                        Some(&theirs),
                        -outward,
                    )
                })
        };
        let corners = points.iter().map(|point| (self.on_own(point, outward), point.distance));
        let share = (points.len() as f64).recip();
        let middle = corners
            .clone()
            .fold((DVec3::ZERO, 0.0), |sum, next| (sum.0 + next.0 * share, sum.1 + next.1 * share));
        if !std::iter::once(middle).chain(corners.filter(|_| points.len() > 1)).any(is_exposed) {
            return None;
        }
        for point in points.iter_mut().filter(|_| is_apart) {
            point.distance = point.distance.max(touch.nearest.distance);
        }
        Some(Real { nearest: points.deepest(normal)?, ids: touch.ids, at: self.at, points })
    }
}

impl ClosestPoints {
    /// Asks for a manifold along `normal`, whose deepest point is not known.
    fn unknown(normal: DVec3, near: DVec3) -> Self {
        Self { distance: f64::NEG_INFINITY, normal, on_a: near }
    }
}
