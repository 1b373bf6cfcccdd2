//! What becomes of a buried contact: it gets a new normal, is dropped, or is kept after all.
//!
//! A new normal can make a contact far deeper, as when a box that clips the end of a ramp is measured
//! to the ramp's plane. So each is held to a bound, which comes from a depth that is proven.

use glam::DVec3;

use super::axes::{Axes, Axis, add_axis};
use super::contact::SurfaceContact;
use super::exposure::ExposedFace;
use super::touches::{Site, Touches};
use crate::math::tolerance::{DEPTH_BOUND, EDGE_ON, FACE_ON, PROVEN_SHARE};
use crate::shape::Core;

/// A touch whose bare contact is buried or backward.
pub(super) struct Buried {
    site: Site,
    is_backward: bool,
    /// Whether it needs no contact, as another touch is sure to have a deeper one.
    is_redundant: bool,
    face: Option<ExposedFace>,
}

/// A normal that points out of the own part, and the separation of the two parts along it.
#[derive(Clone, Copy)]
struct NewNormal {
    outward: DVec3,
    gap: f64,
}

impl Touches<'_> {
    pub fn buried_touch(&self, site: Site) -> Buried {
        let other = self.other(site);
        // A sphere whose middle is outside a part is nearer to whatever buries its contact with that.
        let is_sphere = matches!(other.core(), Some(Core::Point));
        if is_sphere && self.distance(site.touch) > -other.size() {
            return Buried { site, is_backward: false, is_redundant: true, face: None };
        }
        let face = self.exposed_face(site, self.interior_point(site));
        if face.is_some_and(|face| self.is_wrong_side(&face)) {
            return self.backward_touch(site);
        }
        Buried { site, is_backward: false, is_redundant: false, face }
    }

    /// The face of a backward touch is the one on the side of the whole body's middle.
    pub fn backward_touch(&self, site: Site) -> Buried {
        let other = self.other(site);
        let face = self.exposed_face(site, other.body_middle());
        let buried = Buried { site, is_backward: true, is_redundant: false, face };
        // Of two triangles that cross, either may be the one whose corner has pierced the other.
        if other.is_one_sided && self.own(site).is_thin() {
            let opposite = site.opposite();
            if let Some(theirs) = self.exposed_face(opposite, self.interior_point(opposite))
                && face.is_none_or(|ours| theirs.gap > ours.gap)
            {
                return Buried { site: opposite, face: Some(theirs), ..buried };
            }
        }
        buried
    }

    /// Adds to `contacts` what becomes of the buried touches. `min_distance` is that of the deepest bare
    /// contact, and `axes` are the normals of the exposed ones.
    pub fn re_aim(
        &self,
        buried: &[Buried],
        min_distance: f64,
        mut axes: Axes,
        contacts: &mut Vec<SurfaceContact>,
    ) {
        debug_assert!(!buried.is_empty());
        let max_depth = DEPTH_BOUND * self.proven_depth(buried, min_distance);
        for face in buried.iter().filter_map(|touch| touch.face) {
            let ExposedFace { site, outward, gap } = face;
            if self.is_within_depth(site, gap, max_depth) {
                let axis = Axis { normal: site.orient(outward), distance: gap, touch: site.touch };
                add_axis(&mut axes, axis);
            }
        }
        let exposed_count = contacts.len();
        let mut may_have_sunk = axes.is_empty();
        for touch in buried.iter().filter(|touch| !touch.is_redundant) {
            if let Some(normal) = self.best_normal(touch, &axes, max_depth) {
                if let Some(contact) = self.re_aimed_contact(touch, normal) {
                    contacts.push(contact);
                }
            } else if !touch.is_backward || self.may_hook_over(touch.site) {
                // No normal meets the bound, so the bare contact is kept, unless it leads to the wrong side.
                contacts.push(self.unchanged_contact(touch.site.touch));
                may_have_sunk |= !touch.is_backward;
            }
        }
        // A body that is deep among solid parts has bare contacts that only lead from one into another.
        if may_have_sunk && let Some(way_out) = self.way_out_of_solid(buried[0].site) {
            contacts.truncate(exposed_count);
            contacts.push(way_out);
        }
    }

    #[inline]
    fn re_aimed_contact(&self, touch: &Buried, normal: NewNormal) -> Option<SurfaceContact> {
        let NewNormal { outward, gap } = normal;
        let site = touch.site;
        // Following the contact that gave this normal clears the part, which can bear no load itself.
        if !self.faces_along(touch, outward) {
            return None;
        }
        // Parts that are apart stay apart when re-aimed, unless one has passed through the surface.
        let bare_distance = self.distance(site.touch);
        let stays_apart = bare_distance > self.weld && !touch.is_backward;
        self.clip(site, outward, if stays_apart { bare_distance } else { gap })
    }

    /// A lower bound of the penetration depth: no motion that clears the shapes is shorter.
    fn proven_depth(&self, buried: &[Buried], min_distance: f64) -> f64 {
        let mut proven = (-min_distance).max(0.0);
        for touch in buried {
            let Some(face) = &touch.face else { continue };
            let depth = -face.gap;
            let is_past_bound = depth > DEPTH_BOUND * proven + self.slack(touch.site.touch);
            let is_apart = self.distance(touch.site.touch) > self.weld;
            // The proof takes several searches, so it is tried only for a face that needs it.
            if is_past_bound
                && (touch.is_backward || !is_apart)
                && self.is_trapped_behind(face, touch.is_backward)
            {
                proven = proven.max(depth * PROVEN_SHARE);
            }
        }
        proven
    }

    /// Of the part's own face and the `axes`, the normal within the bound that parts the pair soonest.
    fn best_normal(&self, touch: &Buried, axes: &[Axis], max_depth: f64) -> Option<NewNormal> {
        let site = touch.site;
        let own_face = touch.face.filter(|face| self.is_within_depth(site, face.gap, max_depth));
        let mut best = own_face.map(|face| NewNormal { outward: face.outward, gap: face.gap });
        for axis in axes {
            if self.distance(axis.touch) > self.neighbour_range(site.touch) {
                continue;
            }
            let outward = site.orient(axis.normal);
            let gap = self.gap_along(site, outward);
            let max_depth = if self.faces_along(touch, outward) {
                max_depth
            } else {
                // The part would give no contact, so following the axis's own contact must clear it.
                max_depth.min(DEPTH_BOUND * (-axis.distance).max(0.0))
            };
            if self.is_within_depth(site, gap, max_depth)
                && best.is_none_or(|best| gap > best.gap + self.weld)
            {
                best = Some(NewNormal { outward, gap });
            }
        }
        best.or_else(|| self.facing_normal(touch, max_depth))
    }

    /// The normal of the other part's face that looks most nearly at the own part's exposed one, if it
    /// meets the bound. That lifts a thin plate off the top of a bump, where the slope's own normal would
    /// measure to the plate's far corner.
    fn facing_normal(&self, touch: &Buried, max_depth: f64) -> Option<NewNormal> {
        let site = touch.site;
        let outward = -self.other(site).face_toward(-touch.face?.outward)?.normal;
        let gap = self.gap_along(site, outward);
        (self.is_within_depth(site, gap, max_depth) && self.faces_along(touch, outward))
            .then_some(NewNormal { outward, gap })
    }

    #[inline]
    fn is_within_depth(&self, site: Site, gap: f64, max_depth: f64) -> bool {
        gap >= -max_depth - self.slack(site.touch)
    }

    /// Whether the part has some exposed surface that can bear a load along `outward`.
    fn faces_along(&self, touch: &Buried, outward: DVec3) -> bool {
        let own = self.own(touch.site).placed();
        let is_round = own.is_some_and(|own| own.convex.curved || own.convex.radius > 0.0);
        touch.face.is_some_and(|face| face.outward.dot(outward) > EDGE_ON)
            || (is_round && self.bare(touch.site).normal.dot(outward) > FACE_ON)
    }
}
