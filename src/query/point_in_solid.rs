//! The contact of a point with a solid mesh, which needs none of the rule for surfaces.

use glam::DVec3;

use super::convex::pair::ClosestPoints;
use super::posed::Posed;
use super::results::Contact;
use super::way_out::{WayOut, nearest_on_mesh};
use crate::math::Vector;
use crate::math::tolerance::SIGN_ERROR;
use crate::shape::{Composite, Convex, Core, Geometry};

/// The answer of this short cut.
pub(super) enum PointContact<T> {
    Touching(T),
    Apart,
    /// The pair is of another kind, or rounding may have put the point on the wrong side of the
    /// surface or of the margin.
    Undecided,
}

/// Where a point stands to the nearest triangle of a solid, in the solid's frame.
struct SignedDistance {
    triangle: u32,
    distance: f64,
    outward: DVec3,
}

impl<V: Vector> Posed<'_, V> {
    #[inline]
    pub(super) fn contact_of_point_and_solid(
        &self,
        other: &Posed<'_, V>,
        margin: f64,
    ) -> PointContact<Contact<V>> {
        let is_point = |shape: &Geometry| {
            matches!(shape, Geometry::Convex(Convex { core: Core::Point, radius: 0.0, .. }))
        };
        let (solid, side) = match (self.geometry(), other.geometry()) {
            (Geometry::Composite(solid), point) if is_point(point) => (solid, 0),
            (point, Geometry::Composite(solid)) if is_point(point) => (solid, 1),
            _ => return PointContact::Undecided,
        };
        if !solid.is_closed() {
            return PointContact::Undecided;
        }
        let pair = [self, other];
        let origin = pair[1 - side].position();
        let frame = pair[side].frame(origin);
        match signed_distance(solid, frame.local_point(DVec3::ZERO), margin) {
            PointContact::Touching(SignedDistance { triangle, distance, outward }) => {
                let normal = frame.vector(outward);
                let nearest = ClosestPoints { distance, normal, on_a: normal * -distance };
                let parts = if side == 0 { [triangle, 0] } else { [0, triangle] };
                PointContact::Touching(Contact::new(origin, &nearest.seen_from(side), parts))
            }
            PointContact::Apart => PointContact::Apart,
            PointContact::Undecided => PointContact::Undecided,
        }
    }
}

fn signed_distance(solid: &Composite, point: DVec3, margin: f64) -> PointContact<SignedDistance> {
    let error = SIGN_ERROR * (solid.extent.reach + point.abs().element_sum());
    let (origin, solid) = solid.recentred();
    let point = point - origin;
    if solid.encloses(point) {
        return match WayOut::of(solid, point) {
            Some(WayOut { index, depth, outward, .. }) if depth > error => {
                PointContact::Touching(SignedDistance {
                    triangle: index,
                    distance: -depth,
                    outward,
                })
            }
            _ => PointContact::Undecided,
        };
    }
    let Some((triangle, foot)) = nearest_on_mesh(solid, point, margin + error) else {
        return PointContact::Apart;
    };
    let (outward, distance) = (point - foot).normalize_and_length();
    if (error..margin - error).contains(&distance) {
        PointContact::Touching(SignedDistance { triangle, distance, outward })
    } else {
        PointContact::Undecided
    }
}
