//! The rule that turns bare contacts into those of the surface. `mod.rs` states it.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::clip::Aim;
use super::exposure::ExposedFace;
use super::touches::{Site, SurfaceContact, Touches};
use crate::math::by_value;
use crate::math::tolerance::{COPLANAR, DEPTH_BOUND, EDGE_ON, FACE_ON, PROVEN_SHARE, RING_SLACK};
use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::Points;
use crate::query::parts::Part;
use crate::shape::Core;

/// Only the deepest contacts in different directions lend their normals, so that the work stays linear.
pub(super) const MOST_AXES: usize = 16;

/// A normal of the surface, from a to b, along which a buried contact can be re-aimed.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub normal: DVec3,
    /// The distance of the contact that lends it.
    pub distance: f64,
    /// The touch that the contact came from.
    pub touch: usize,
}

/// A touch whose bare contact is buried or backward.
struct Buried {
    site: Site,
    is_backward: bool,
    /// A sphere whose middle is outside a part is nearer to whatever buries its contact with that.
    is_needless: bool,
    face: Option<ExposedFace>,
}

impl Touches<'_> {
    /// The contacts of the surface, the deepest first. There is at least one.
    pub fn apply_rule(&mut self) -> Vec<SurfaceContact> {
        self.find_pushes();
        let mut contacts = Vec::with_capacity(self.list.len());
        let mut axes = ArrayVec::new();
        let mut buried = Vec::new();
        let mut floor = None;
        for touch in 0..self.list.len() {
            if let Some(site) = self.backward_site(touch) {
                buried.push(self.buried(site, true));
            } else if self.list[touch].is_behind {
                continue;
            } else if let Some(floor) = floor.as_ref().filter(|floor| self.is_flush(touch, floor)) {
                contacts.extend(self.share_normal(touch, floor));
            } else if let Some(site) = self.buried_site(touch) {
                buried.push(self.buried(site, false));
            } else {
                let contact = self.contact(touch, self.list[touch].nearest, Points::NONE);
                let ClosestPoints { normal, distance, .. } = contact.nearest;
                if contacts.is_empty() {
                    floor = self.floor(&contact);
                }
                contacts.push(contact);
                lend(&mut axes, Axis { normal, distance, touch });
            }
        }
        if !buried.is_empty() {
            self.settle(&buried, axes, &mut contacts);
        }
        // The sort is stable, so of equally deep contacts an exposed one comes first.
        contacts.sort_by(|p, q| by_value(p.nearest.distance, q.nearest.distance));
        let first = self.first_touch();
        if contacts.first().is_none_or(|deepest| deepest.nearest.distance > self.horizon(first)) {
            let last_resort = self.last_resort(first);
            contacts.retain(|contact| contact.touch != last_resort.touch);
            contacts.insert(0, last_resort);
        }
        let reach = self.margin.max(self.horizon(first));
        contacts.retain(|contact| contact.nearest.distance <= reach);
        contacts
    }

    /// The deepest touch that can give a contact.
    fn first_touch(&self) -> usize {
        let first = self.list.iter().position(|touch| !touch.is_behind);
        debug_assert!(first.is_some(), "touches are gathered only if one is within the margin");
        first.unwrap_or(0)
    }

    /// Where the bare contact is buried: on the larger shape, if it is on both.
    fn buried_site(&self, touch: usize) -> Option<Site> {
        // A half-space's normal is the only one that it can push along.
        if self.leaves(touch).iter().any(|leaf| leaf.placed().is_none()) {
            return None;
        }
        self.joined_sites(touch).find(|&site| !self.is_exposed(site))
    }

    fn buried(&self, site: Site, is_backward: bool) -> Buried {
        let other = self.other(site);
        let is_sphere = matches!(other.core(), Some(Core::Point));
        let is_needless = is_sphere && !is_backward && self.bare(site).distance > -other.size();
        let eye = if is_backward { other.body_middle() } else { self.eye(site) };
        let face = if is_needless { None } else { self.exposed_face(site, eye) };
        if !is_backward && face.is_some_and(|face| self.is_wrong_side(&face)) {
            return self.buried(site, true);
        }
        // Of two triangles that cross, either may be the one whose corner has pierced the other.
        if is_backward && other.is_one_sided && self.own(site).is_thin() {
            let facing = Site { side: 1 - site.side, ..site };
            let theirs = self.exposed_face(facing, self.eye(facing));
            if theirs.is_some_and(|theirs| face.is_none_or(|ours| theirs.gap > ours.gap)) {
                return Buried { site: facing, is_backward, is_needless, face: theirs };
            }
        }
        Buried { site, is_backward, is_needless, face }
    }

    /// Adds to `contacts` what becomes of the buried touches.
    fn settle(
        &self,
        buried: &[Buried],
        mut axes: ArrayVec<Axis, MOST_AXES>,
        contacts: &mut Vec<SurfaceContact>,
    ) {
        let greatest_depth = DEPTH_BOUND * self.proven_depth(buried);
        for touch in buried {
            let slack = self.slack(touch.site.touch);
            if let Some(face) = touch.face.filter(|face| face.gap >= -greatest_depth - slack) {
                let normal = from_a_to_b(face.site, face.outward);
                lend(&mut axes, Axis { normal, distance: face.gap, touch: face.site.touch });
            }
        }
        if axes.is_empty()
            && let Some(way_out) = self.way_out_of_solid(buried[0].site)
        {
            return contacts.push(way_out);
        }
        for touch in buried.iter().filter(|touch| !touch.is_needless) {
            match self.best_axis(touch, &axes, greatest_depth) {
                Some((outward, gap)) if self.faces_along(touch, outward) => {
                    contacts.extend(self.clip(
                        touch.site,
                        outward,
                        self.least_distance(touch, gap),
                    ));
                }
                Some(_) => {}
                None if touch.is_backward && !self.may_hook_over(touch.site) => {}
                None => {
                    let index = touch.site.touch;
                    contacts.push(self.contact(index, self.list[index].nearest, Points::NONE));
                }
            }
        }
    }

    /// No motion that clears the shapes is shorter than this.
    fn proven_depth(&self, buried: &[Buried]) -> f64 {
        let mut proven = (-self.list[self.first_touch()].nearest.distance).max(0.0);
        for touch in buried {
            let is_apart = self.list[touch.site.touch].nearest.distance > self.weld;
            if let Some(face) = &touch.face
                && -face.gap > DEPTH_BOUND * proven + self.slack(touch.site.touch)
                && (touch.is_backward || !is_apart)
                && self.is_trapped_behind(face, touch.is_backward)
            {
                proven = proven.max(-face.gap * PROVEN_SHARE);
            }
        }
        proven
    }

    /// Whether the other leaf has no short way out from behind a face. A sharp corner that has
    /// pierced a seam can leave each part sideways, so that no bare contact shows how deep it is.
    /// But it can't leave the surface so, if that goes on all round it for as far as it is deep.
    fn is_trapped_behind(&self, face: &ExposedFace, is_backward: bool) -> bool {
        let own = self.own(face.site);
        let other = self.other(face.site);
        let Some((lowest, eye)) = other.lowest(face.outward).zip(other.body_middle()) else {
            return false;
        };
        let surface = &self.surfaces[face.site.side];
        let depth = -face.gap;
        // A point may be on the far side of a thin ridge, and so behind the face but not trapped by it.
        let is_right_behind = |point: DVec3, foot: DVec3| {
            !surface
                .any_part([foot, point], self.weld, &mut |leaf| leaf.hides(foot, point, self.weld))
        };
        if is_backward && own.is_one_sided {
            let height = eye.dot(face.outward) - own.top(face.outward);
            let foot = eye - face.outward * height;
            if height <= self.weld && own.touches(foot, self.weld) && is_right_behind(eye, foot) {
                return true;
            }
        }
        let reaches = |point: DVec3, radius: f64| {
            surface.any_part([point; 2], radius, &mut |leaf| leaf.touches(point, radius))
        };
        let foot = lowest + face.outward * depth;
        let mut is_over = |leaf: &Part| match leaf.is_thin() {
            true => leaf.hides(lowest, eye, self.weld),
            false => leaf.touches(lowest, self.weld),
        };
        ring(other, face.outward).all(|way| reaches(foot + way * depth, RING_SLACK * depth))
            && surface.any_part([lowest, eye], self.weld, &mut is_over)
            && is_right_behind(lowest, foot)
    }

    /// The outward normal that clears a buried touch's leaves soonest, and their gap along it.
    fn best_axis(
        &self,
        touch: &Buried,
        axes: &[Axis],
        greatest_depth: f64,
    ) -> Option<(DVec3, f64)> {
        let site = touch.site;
        let slack = self.slack(site.touch);
        let mut best = touch.face.map(|face| (face.outward, face.gap));
        best = best.filter(|&(_, gap)| gap >= -greatest_depth - slack);
        for axis in axes {
            if self.list[axis.touch].nearest.distance > self.horizon(site.touch) {
                continue;
            }
            let outward = from_a_to_b(site, axis.normal);
            let gap = -self.other(site).top(-outward) - self.own(site).top(outward);
            // A part that gives no contact must be cleared by following the one that lends the normal.
            let bound = match self.faces_along(touch, outward) {
                true => greatest_depth,
                false => greatest_depth.min(DEPTH_BOUND * (-axis.distance).max(0.0)),
            };
            if gap >= -bound - slack && best.is_none_or(|(_, best)| gap > best + self.weld) {
                best = Some((outward, gap));
            }
        }
        best.or_else(|| self.facing_axis(touch, greatest_depth))
    }

    /// The normal of the other leaf's face that looks most nearly at the part's exposed one, if it meets
    /// the bound. That lifts a thin plate off the top of a bump, where the slope's own normal would
    /// measure to the plate's far corner.
    fn facing_axis(&self, touch: &Buried, greatest_depth: f64) -> Option<(DVec3, f64)> {
        let other = self.other(touch.site);
        let outward = -other.face_toward(-touch.face?.outward)?.normal;
        let gap = -other.top(-outward) - self.own(touch.site).top(outward);
        let is_bounded = gap >= -greatest_depth - self.slack(touch.site.touch);
        (is_bounded && self.faces_along(touch, outward)).then_some((outward, gap))
    }

    /// Whether the part has some exposed surface that can bear along `outward`.
    fn faces_along(&self, touch: &Buried, outward: DVec3) -> bool {
        let own = self.own(touch.site).placed();
        let is_round = own.is_some_and(|own| own.convex.curved || own.convex.radius > 0.0);
        touch.face.is_some_and(|face| face.outward.dot(outward) > EDGE_ON)
            || (is_round && self.bare(touch.site).normal.dot(outward) > FACE_ON)
    }

    /// Leaves that are apart stay apart when re-aimed, unless one has passed through the surface.
    fn least_distance(&self, touch: &Buried, gap: f64) -> f64 {
        let bare = self.list[touch.site.touch].nearest.distance;
        if bare > self.weld && !touch.is_backward { bare } else { gap }
    }

    /// The contact of a touch along `outward`, if it has one. No distance in it is less than `least`.
    pub fn clip(&self, site: Site, outward: DVec3, least: f64) -> Option<SurfaceContact> {
        let aim = Aim { side: site.side, outward, least, slack: self.slack(site.touch) };
        let (nearest, points) = aim.clip(self.leaves(site.touch), self.margin + 2.0 * self.weld)?;
        Some(self.contact(site.touch, nearest, points))
    }
}

/// Turns an own leaf's outward normal into one from a to b, or back again.
fn from_a_to_b(site: Site, normal: DVec3) -> DVec3 {
    if site.side == 0 { normal } else { -normal }
}

#[inline]
pub(super) fn lend(axes: &mut ArrayVec<Axis, MOST_AXES>, axis: Axis) {
    let is_known = axes
        .iter()
        .any(|known| known.normal.dot(axis.normal) > COPLANAR && known.distance <= axis.distance);
    if !is_known && !axes.is_full() {
        axes.push(axis);
    }
}

/// Unit vectors all round `normal`: four, or two if the leaf is 2D.
fn ring(leaf: &Part, normal: DVec3) -> impl Iterator<Item = DVec3> {
    let is_planar = leaf.is_planar();
    let (u, v) = if is_planar {
        (DVec3::Z.cross(normal), DVec3::ZERO)
    } else {
        normal.any_orthonormal_pair()
    };
    [u, -u, v, -v].into_iter().take(if is_planar { 2 } else { 4 })
}
