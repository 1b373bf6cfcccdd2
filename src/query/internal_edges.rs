//! Normals at the inner edges of meshes and decomposed polygons.
//!
//! A part's own edge gives a sideways normal, which trips a body sliding over it, although the next
//! part carries the surface on. Such a normal leans over that neighbour, and taking the lean out
//! leaves the normal of the whole surface. Neighbours are found through the tree and not by shared
//! indices, so unwelded vertices and T-junctions need no repair. The depth stays the part's own.

use glam::DVec3;

use super::convex::closed_form::{on_segment, on_triangle};
use super::convex::pair::ClosestPoints;
use crate::math::tolerance::{SEAM_LEAN, SEAM_STEP, WELD};
use crate::math::{DAabb, Isometry};
use crate::shape::{Composite, Core, Placed, Surface};

/// The surface that a part belongs to.
#[derive(Clone, Copy)]
pub(crate) struct InternalEdges<'a> {
    surface: &'a Surface,
    frame: &'a Isometry,
    /// Points this close are the same.
    weld: f64,
}

impl<'a> InternalEdges<'a> {
    pub fn new(surface: &'a Surface, whole: &Composite, frame: &'a Isometry) -> Self {
        Self { surface, frame, weld: WELD * whole.extent.reach }
    }

    /// The normal from `part` to `other`, if it should differ from the contact's.
    pub fn normal(&self, part: Placed, other: Placed, contact: &ClosestPoints) -> Option<DVec3> {
        let point = self.frame.local_point(contact.on_a);
        let normal = self.frame.local_vector(contact.normal);
        let corrected = match &part.convex.core {
            Core::Triangle(own) => {
                self.on_mesh(own, point, normal, self.frame.local_point(other.center()))
            }
            _ => {
                let core = point + normal * (contact.distance + other.convex.radius);
                self.on_outline(point, normal, core)
            }
        };
        corrected.map(|normal| self.frame.vector(normal))
    }

    /// Visits each triangle that passes through `point`, with the part of `normal` that leans over it.
    fn leans(&self, point: DVec3, normal: DVec3, mut visit: impl FnMut([DVec3; 3], DVec3)) {
        self.surface.near(DAabb::of([point]), self.weld, |index| {
            let corners @ [a, b, c] = self.surface.triangle(index);
            // A witness a hair from a corner is at it, or that hair would count as a lean.
            let corner = corners.into_iter().find(|corner| corner.distance(point) <= self.weld);
            let foot = corner.unwrap_or_else(|| on_triangle(&corners, point));
            let step = SEAM_STEP * (b - a).length_squared().max((c - a).length_squared()).sqrt();
            if step > 0.0 && foot.distance_squared(point) <= self.weld * self.weld {
                // About the foot, so that the small step is not lost in large coordinates.
                visit(corners, on_triangle(&corners.map(|p| p - foot), normal * step) / step);
            }
            self.weld
        });
    }

    fn on_mesh(
        &self,
        own: &[DVec3; 3],
        point: DVec3,
        normal: DVec3,
        other: DVec3,
    ) -> Option<DVec3> {
        let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
        let mut face = area(*own);
        if face.cross(normal).length_squared() < SEAM_LEAN * SEAM_LEAN * face.length_squared() {
            return None;
        }
        let mut most = (0.0, DVec3::ZERO);
        self.leans(point, normal, |corners, lean| {
            if corners == *own {
                return;
            }
            if lean.length_squared() > most.0 {
                most = (lean.length_squared(), lean);
            }
            if area(corners).length_squared() * WELD > face.length_squared() {
                face = area(corners);
            }
        });
        if most.0 <= SEAM_LEAN * SEAM_LEAN {
            return None;
        }
        // A shape that has sunk in meets the seam side-on, or from below: it leaves by the face.
        let (upright, towards) = (normal - most.1, other - point);
        if upright.length_squared() > SEAM_LEAN && upright.dot(towards) > 0.0 {
            return upright.try_normalize();
        }
        (face * 1f64.copysign(face.dot(towards))).try_normalize()
    }

    /// `core` is the other shape's witness without its radius.
    fn on_outline(&self, point: DVec3, normal: DVec3, core: DVec3) -> Option<DVec3> {
        let outward = |[from, to, _]: [DVec3; 3]| (to - from).cross(DVec3::Z).normalize_or_zero();
        let (mut most, mut faces_out) = ((SEAM_LEAN * SEAM_LEAN, None), false);
        self.leans(point, normal, |edge, lean| {
            faces_out |= outward(edge).dot(normal) > 0.0;
            if lean.length_squared() > most.0 {
                most = (lean.length_squared(), Some(outward(edge)));
            }
        });
        if most.1.is_some() || faces_out {
            return most.1;
        }
        // The contact is inside the solid, and the nearest edge of the outline is the way out.
        let mut nearest = (f64::INFINITY, 0.0, None);
        self.surface.near(DAabb::of([core]), f64::INFINITY, |index| {
            let edge = self.surface.triangle(index);
            let offset = core - on_segment(edge[0], edge[1], core);
            // Two edges tie at their corner, and the one that faces the point more squarely wins.
            let rank = (offset.length(), -offset.dot(outward(edge)).abs());
            if rank < (nearest.0, nearest.1) {
                nearest = (rank.0, rank.1, Some(outward(edge)));
            }
            nearest.0
        });
        nearest.2
    }
}
