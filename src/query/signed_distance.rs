//! The contact of a point with a solid mesh, which needs none of the rule for surfaces.

use glam::DVec3;

use super::convex::closed_form::on_triangle;
use super::convex::pair::ClosestPoints;
use super::interior::WayOut;
use super::{Contact, Posed};
use crate::math::Vector;
use crate::math::tolerance::SIGN_ERROR;
use crate::shape::{Composite, Convex, Core, Geometry, PartGeometry, Probe};

impl<V: Vector> Posed<'_, V> {
    /// `None` for any other pair, and for a point that may just touch.
    #[inline]
    pub(super) fn contact_of_point_and_solid(
        &self,
        other: &Posed<'_, V>,
        margin: f64,
    ) -> Option<Option<Contact<V>>> {
        let is_point = |shape: &Geometry| {
            matches!(shape, Geometry::Convex(Convex { core: Core::Point, radius: 0.0, .. }))
        };
        let (solid, side, point) = match (self.geometry(), other.geometry()) {
            (Geometry::Composite(solid), point) if is_point(point) => (solid, 0, other),
            (point, Geometry::Composite(solid)) if is_point(point) => (solid, 1, self),
            _ => return None,
        };
        if !solid.is_closed() {
            return None;
        }
        let frame = [self, other][side].frame(point.position());
        let found = signed_distance(solid, frame.local_point(DVec3::ZERO), margin)?;
        Some(found.map(|(index, distance, outward)| {
            let normal = frame.vector(outward);
            let nearest = ClosestPoints { distance, normal, on_a: normal * -distance };
            let parts = if side == 0 { [index, 0] } else { [0, index] };
            Contact::new(point.position(), &nearest.seen_from(side), parts)
        }))
    }
}

/// The nearest triangle, the distance and the outward normal.
fn signed_distance(
    solid: &Composite,
    point: DVec3,
    margin: f64,
) -> Option<Option<(u32, f64, DVec3)>> {
    let doubt = SIGN_ERROR * (solid.extent.reach + point.abs().element_sum());
    let (origin, solid) = solid.recentred();
    let point = point - origin;
    if solid.encloses(point) {
        let WayOut { index, depth, outward, .. } = WayOut::of(solid, point)?;
        return (depth > doubt).then_some(Some((index, -depth, outward)));
    }
    let Some((index, foot)) = nearest_on_mesh(solid, point, margin + doubt) else {
        return Some(None);
    };
    let (outward, distance) = (point - foot).normalize_and_length();
    (doubt..margin - doubt).contains(&distance).then_some(Some((index, distance, outward)))
}

/// The triangle of any mesh that is nearest a point, if that is within `limit`, and its nearest point.
pub(crate) fn nearest_on_mesh(mesh: &Composite, point: DVec3, limit: f64) -> Option<(u32, DVec3)> {
    let mut best = (limit, u32::MAX);
    let mut nearest = None;
    mesh.near(&Probe::point(point), limit, &mut |part, index, _| {
        if let PartGeometry::Triangle { corners, .. } = part
            && let foot = on_triangle(&corners, point)
            && let found = (foot.distance(point), index)
            && found < best
        {
            best = found;
            nearest = Some((index, foot));
        }
        best.0
    });
    nearest
}
