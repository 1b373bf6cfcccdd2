//! Keeping a body on one side of a thin surface.
//!
//! A bare contact pushes each part of a body to the side that is nearer for that part. So the foot of
//! a stool that is half through a floor would be pushed down while its leg is pushed up. Such a
//! contact is *backward*: it leaves the body's middle behind the surface, and no room for the surface
//! between its part and one that is pushed the other way. The jaws of a hook do leave room, and so
//! each keeps its own side.

use super::contact::SurfaceContact;
use super::exposure::ExposedFace;
use super::touches::{Push, Site, Touches, Wanted};
use crate::math::tolerance::{BLUNT_EDGE, COPLANAR, OPPOSED};
use crate::query::convex::pair::ClosestPoints;
use crate::query::part_pair::is_backward;
use crate::query::parts::Part;

/// Only the deepest pushes in different directions are kept, so that the work stays linear.
const MAX_PUSHES: usize = 8;

impl<'a> Touches<'a> {
    /// Whether a search to this depth may find a part that has passed through a thin surface.
    pub fn may_have_passed_through(&self, depth: f64) -> bool {
        // A triangle that has passed into a solid mesh has met its tangent already.
        let is_sought = |&site: &Site| {
            let other = self.other(site);
            !(other.is_tangent() || (self.own(site).is_closed && other.is_thin()))
        };
        let mut sites =
            (0..self.list.len()).filter_map(|touch| self.thin_site(touch)).filter(is_sought);
        // The list already reaches that deep, so a part that has passed through is in it.
        if self.wanted == Wanted::All && depth <= self.margin {
            return sites.any(|site| self.leaves_middle_behind(site, self.bare(site)));
        }
        sites.any(|site| self.distance(site.touch) < 0.0)
    }

    /// Takes on the pushes among the `contacts` of a narrower search, which come deepest first.
    pub fn remember_pushes(&mut self, narrower: &Self, contacts: &[SurfaceContact]) {
        for contact in contacts.iter().take_while(|contact| contact.nearest.distance < 0.0) {
            if let Some(site) = narrower.thin_site(contact.touch) {
                let seen = contact.nearest.seen_from(site.side);
                keep_push(&mut self.pushes, narrower.other(site), seen);
            }
        }
    }

    /// Adds the pushes among the bare contacts.
    pub fn find_pushes(&mut self) {
        let mut pushes = std::mem::take(&mut self.pushes);
        for site in (0..self.list.len()).filter_map(|touch| self.thin_site(touch)) {
            let is_in_reach = self.distance(site.touch) <= self.search_depth;
            if is_in_reach && !self.leaves_middle_behind(site, self.bare(site)) {
                keep_push(&mut pushes, self.other(site), self.bare(site));
            }
        }
        self.pushes = pushes;
    }

    /// The site of a touch that pushes a body to the wrong side of a thin surface, if it does.
    pub fn backward_site(&self, touch: usize) -> Option<Site> {
        if let Some(site) = self.thin_site(touch)
            && self.splits_body(site, self.bare(site))
        {
            return Some(site);
        }
        // Otherwise a contact is backward only if it leaves a one-sided part by its back.
        let bare = &self.list[touch];
        if bare.is_behind || !is_backward(self.pair(touch), bare.nearest.normal) {
            return None;
        }
        self.joined_sites(touch).find(|&site| {
            self.own(site).front().is_some_and(|front| front.dot(self.bare(site).normal) < 0.0)
        })
    }

    /// Whether re-aiming a buried touch along a face would push the body to the wrong side of that.
    pub fn is_wrong_side(&self, face: &ExposedFace) -> bool {
        let &ExposedFace { site, outward, gap } = face;
        if self.thin_site(site.touch).is_none_or(|thin| thin.side != site.side) {
            return false;
        }
        let Some(lowest) = self.other(site).lowest(outward) else { return false };
        let contact =
            ClosestPoints { distance: gap, normal: outward, on_a: lowest - outward * gap };
        self.splits_body(site, contact)
    }

    /// Whether a touch that seems to split the body may be that of a part that hooks over a sharp edge.
    pub fn may_hook_over(&self, site: Site) -> bool {
        let own = self.own(site);
        let normal = self.bare(site).normal;
        let is_on_sharp_edge =
            own.face_toward(normal).is_some_and(|face| face.normal.dot(normal) < BLUNT_EDGE);
        !own.is_one_sided && is_on_sharp_edge && self.is_exposed(site)
    }

    /// The site at which a triangle or a segment meets a part of a smaller shape.
    #[inline]
    fn thin_site(&self, touch: usize) -> Option<Site> {
        let [a, b] = self.pair(touch);
        if !(a.is_part && b.is_part) {
            return None;
        }
        self.joined_sites(touch).next().filter(|&site| self.own(site).is_thin())
    }

    /// Whether following a contact, as seen from the own part, would leave the body's middle behind it.
    fn leaves_middle_behind(&self, site: Site, contact: ClosestPoints) -> bool {
        let middle = self.other(site).body_middle();
        middle.is_some_and(|middle| (middle - contact.on_b()).dot(contact.normal) < 0.0)
    }

    /// Whether it would also leave no room for the surface within the body.
    fn splits_body(&self, site: Site, contact: ClosestPoints) -> bool {
        let touch = &self.list[site.touch];
        // A one-sided surface knows its own side, and needs this only for parts that are wholly through.
        let is_decided = self.own(site).is_one_sided && !touch.is_behind;
        let is_in_reach = touch.nearest.distance <= self.search_depth;
        if is_decided || !is_in_reach || !self.leaves_middle_behind(site, contact) {
            return false;
        }
        // The surface would have to lie here, at the end of the other part.
        let level = contact.on_b().dot(contact.normal) - 2.0 * self.weld;
        let leaves_no_room = |push: &Push| {
            if push.part.id == self.other(site).id {
                // One thin part that lies through a bump is pushed both ways by itself.
                contact.distance + push.distance < 0.0
            } else {
                push.part.top(contact.normal) >= level
            }
        };
        self.pushes
            .iter()
            .any(|push| push.outward.dot(contact.normal) < OPPOSED && leaves_no_room(push))
    }
}

/// Adds a push, unless one like it is known.
fn keep_push<'a>(pushes: &mut Vec<Push<'a>>, part: &Part<'a>, contact: ClosestPoints) {
    let outward = contact.normal;
    let is_known = |push: &Push| push.part.id == part.id && push.outward.dot(outward) > COPLANAR;
    if pushes.len() < MAX_PUSHES && !pushes.iter().any(is_known) {
        pushes.push(Push { part: part.clone(), outward, distance: contact.distance });
    }
}
