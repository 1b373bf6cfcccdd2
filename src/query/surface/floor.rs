//! A short cut for the commonest case, a body on a floor that is cut into parts.
//!
//! If no touched part rises above the plane of the deepest exposed contact, then nothing can bury a
//! part that ends in that plane, and the rule would give it the same normal. So no neighbours need be
//! searched for it.

use super::contact::SurfaceContact;
use super::touches::{Site, Touches, Wanted};
use crate::math::tolerance::EDGE_ON;
use crate::query::convex::pair::ClosestPoints;
use crate::query::parts::Part;

/// The plane of a contact that no touched part rises above.
pub(super) struct Floor {
    site: Site,
    /// The contact, as seen from its part of the floor.
    plane: ClosestPoints,
    /// Whether that part has a face in the plane, and not just an edge or a corner.
    has_face: bool,
    /// Whether the body stands on one corner.
    is_on_corner: bool,
}

impl Touches<'_> {
    /// The floor that the deepest exposed `contact` is on, if it is flat.
    pub fn floor(&self, contact: &SurfaceContact) -> Option<Floor> {
        if self.list.len() < 2 {
            return None;
        }
        let site = self.joined_sites(contact.touch).next()?;
        let plane = contact.nearest.seen_from(site.side);
        let level = plane.on_a.dot(plane.normal) + self.weld;
        let is_flat = self.touched_neighbours(site).all(|part| part.top(plane.normal) <= level);
        is_flat.then(|| Floor {
            site,
            plane,
            has_face: self.own(site).has_face_along(plane.normal),
            is_on_corner: self.lone_corner(contact).is_some(),
        })
    }

    /// Whether a touch is with the same part of the body as the floor's, and its own part ends in that
    /// plane. A slope that falls away from a face of the floor does not count, as it may bear a load itself.
    pub fn is_flush(&self, touch: usize, floor: &Floor) -> bool {
        let site = Site { touch, ..floor.site };
        let own = self.own(site);
        let rise = own.top(floor.plane.normal) - floor.plane.on_a.dot(floor.plane.normal);
        rise.abs() <= self.weld
            && (!floor.has_face || own.has_face_along(floor.plane.normal) || is_wall(own, floor))
            && self.pair(touch).iter().all(|part| part.placed().is_some())
            && self.other(site).id == self.other(floor.site).id
    }

    /// The contact of a part that is flush with the floor, if it bears any of the load.
    pub fn contact_on_floor(&self, touch: usize, floor: &Floor) -> Option<SurfaceContact> {
        // The contact would be no deeper than the floor's own.
        if self.wanted == Wanted::Deepest {
            return None;
        }
        let site = Site { touch, ..floor.site };
        // A body on one corner bears on one part. Each body of a surface still gets its own contact.
        if floor.is_on_corner && self.own(site).id.body == self.own(floor.site).id.body {
            return None;
        }
        // A wall that ends in a floor from below adds nothing to that floor.
        if floor.has_face && !self.own(site).has_face_along(floor.plane.normal) {
            return None;
        }
        self.clip(site, floor.plane.normal, floor.plane.distance)
    }
}

/// Whether a part has no face that looks the way that the floor does.
fn is_wall(part: &Part, floor: &Floor) -> bool {
    let up = floor.plane.normal;
    part.face_toward(up).is_none_or(|face| face.normal.dot(up) <= EDGE_ON)
}
