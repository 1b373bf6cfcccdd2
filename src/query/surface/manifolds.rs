//! The manifolds of a surface's contacts: the points that one surface would give, with distinct keys.

use glam::DVec3;

use super::contact::SurfaceContact;
use super::merge::{merge_by_normal, separate_keys};
use super::touches::{Site, Touches};
use crate::math::higher;
use crate::math::tolerance::{COPLANAR, SAME_CONTACT};
use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::{self, ContactPoint, Points};
use crate::query::part_pair::PartPair;
use crate::query::parts::PartId;
use crate::query::triangle::LowestCorner;

/// Whether the manifolds of a pair that share a normal become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Merging {
    #[default]
    ByPart,
    ByNormal,
}

/// Equal contacts are equally deep, so each is compared with only this many before it.
const MAX_COMPARISONS: usize = 8;

/// An odd number that scatters the numbers of parts over all bits.
const PART_HASH: u32 = 0x85eb_ca6b;

impl Touches<'_> {
    /// `contacts` come with the deepest first, and are left in order of parts.
    pub fn finish_manifolds(
        &self,
        contacts: &mut Vec<SurfaceContact>,
        margin: f64,
        merging: Merging,
    ) {
        self.add_distinct_points(contacts, margin);

        // Manifolds name only outermost parts, so the points of nested ones differ by their paths.

        let has_paths = contacts.iter().any(|contact| contact.ids.iter().any(|id| id.path != 0));
        if merging == Merging::ByNormal {
            rename_points(contacts, merged_tag);
            let is_planar = self.pair(0).iter().any(|part| part.is_planar());
            merge_by_normal(contacts, self.weld, is_planar);
        } else if has_paths {
            rename_points(contacts, |[a, b]| a.path ^ b.path.rotate_left(16));
        }
        contacts.sort_unstable_by_key(|SurfaceContact { ids: ids @ [a, b], .. }| {
            (a.body, b.body, a.part, b.part, *ids)
        });
        // Voxels that are far apart may have one number.
        let has_repeats = contacts.windows(2).any(|pair| pair[0].ids == pair[1].ids);
        if has_paths || has_repeats || merging == Merging::ByNormal {
            separate_keys(contacts);
        }
    }

    /// Gives each contact its manifold, and drops those that only repeat a deeper one, as the two triangles
    /// under a sphere on their seam do.
    #[inline]
    fn add_distinct_points(&self, contacts: &mut Vec<SurfaceContact>, margin: f64) {
        let mut kept = 0;
        for index in 0..contacts.len() {
            let contact = self.with_points(contacts[index], margin);
            let radius = self.same_point_radius(contact.touch);
            if !repeats_any(&contact, &contacts[..kept], radius) {
                contacts[kept] = contact;
                kept += 1;
            }
        }
        contacts.truncate(kept);
    }

    fn with_points(&self, mut contact: SurfaceContact, margin: f64) -> SurfaceContact {
        if contact.points.is_empty()
            && let Some(pair) = PartPair::new(self.pair(contact.touch))
        {
            let lone_corner = self.lone_corner(&contact);
            contact.points = lone_corner.unwrap_or_else(|| pair.manifold(&contact.nearest, margin));
        }
        if contact.points.len() > 2 && self.list.len() > 1 {
            for site in self.joined_sites(contact.touch) {
                self.restore_corners(&mut contact, site, margin);
            }
        }
        contact
    }

    /// Points of different parts that are this near each other stand for the same one.
    fn same_point_radius(&self, touch: usize) -> f64 {
        let roundness = PartPair::new(self.pair(touch)).and_then(|pair| {
            let convex = pair.convex()?;
            Some(convex.radii + if pair.is_curved() { convex.size() } else { 0.0 })
        });
        2.0 * self.weld + SAME_CONTACT * roundness.unwrap_or(0.0)
    }

    /// The manifold of a box or a capsule that touches a triangle with one corner, and has no other
    /// within the margin. Its edges cross seams on their way up, but bear on nothing there.
    pub fn lone_corner(&self, contact: &SurfaceContact) -> Option<Points> {
        let pair = self.pair(contact.touch);
        // The body is on this side, and a triangle must be on the other.
        let side = usize::from(pair[0].triangle().is_some());
        pair[1 - side].triangle()?;
        let seen = contact.nearest.seen_from(side);
        let corner = LowestCorner::of(pair[side].placed()?, -seen.normal)?;
        let is_lone = corner.rise.is_finite()
            && seen.distance + corner.rise > self.margin + 2.0 * self.weld
            && corner.point.distance_squared(seen.on_a) <= self.weld * self.weld;
        let ClosestPoints { on_a, distance, .. } = contact.nearest;
        let id = manifold::corner_id(corner.vertex, side == 1);
        is_lone.then(|| Points::new(&[ContactPoint { on_a, distance, id }]))
    }

    /// A patch that seams cut may have more corners than a manifold has points. Those of the other
    /// part bear its load, so each of them takes the place of the nearest point.
    fn restore_corners(&self, contact: &mut SurfaceContact, site: Site, margin: f64) {
        let outward = contact.nearest.seen_from(site.side).normal;
        let deepest = contact.nearest.distance;
        let mut is_taken = [false; 4];
        for corner in self.corners_over_face(site, outward, margin).iter() {
            let on_a = corner.on_a + outward * if site.side == 0 { 0.0 } else { corner.distance };
            // The manifold must keep a point that is as deep as its contact.
            let is_as_deep = corner.distance <= deepest + self.weld;
            let mut nearest = (f64::MIN, None);
            for (index, point) in contact.points.iter().enumerate() {
                if !is_taken[index] && (is_as_deep || point.distance > deepest) {
                    nearest = higher(nearest, (-point.on_a.distance_squared(on_a), Some(index)));
                }
            }
            if let (_, Some(index)) = nearest {
                let point = &mut contact.points[index];
                if point.distance > deepest {
                    point.distance = corner.distance.max(deepest);
                }
                point.on_a = on_a;
                is_taken[index] = true;
            }
        }
    }

    /// The feet of the other part's corners on the own part's face along `outward`, if it has one.
    fn corners_over_face(&self, site: Site, outward: DVec3, margin: f64) -> Points {
        let own = self.own(site);
        let other = self.other(site).placed().filter(|other| !other.convex.curved);
        let face = own.face_toward(outward).filter(|face| face.is_along(outward));
        let Some((other, face)) = other.zip(face) else { return Points::NONE };
        let lowest = other.support(-face.normal);
        let distance = (lowest - face.center).dot(face.normal);
        let on_plane =
            ClosestPoints { distance, normal: face.normal, on_a: lowest - face.normal * distance };
        let mut corners = Points::NONE;
        manifold::on_plane(other, false, &on_plane, margin.max(distance), |found| {
            corners = Points::new(found);
        });
        corners.retain(|corner| corner.distance <= margin && own.touches(corner.on_a, own.weld()));
        corners
    }
}

/// Whether `contact` adds no point to one of the `earlier`, which are in order of depth.
pub(super) fn repeats_any(
    contact: &SurfaceContact,
    earlier: &[SurfaceContact],
    radius: f64,
) -> bool {
    earlier.iter().rev().take(MAX_COMPARISONS).any(|earlier| repeats(contact, earlier, radius))
}

/// What tells the points of these parts from others in a merged manifold.
#[inline]
pub(super) fn merged_tag(ids: [PartId; 2]) -> u32 {
    let [a, b] = ids.map(|id| id.path ^ id.part.wrapping_add(1).wrapping_mul(PART_HASH));
    a ^ b.rotate_left(16)
}

/// Whether `contact` has the normal of an `earlier` one, and no point farther than `radius` from its points.
fn repeats(contact: &SurfaceContact, earlier: &SurfaceContact, radius: f64) -> bool {
    let is_known = |point: &ContactPoint| {
        earlier
            .points
            .iter()
            .any(|known| known.on_a.distance_squared(point.on_a) <= radius * radius)
    };
    contact.nearest.normal.dot(earlier.nearest.normal) > COPLANAR
        && contact.points.iter().all(is_known)
}

/// Makes the id of each point depend on something of its two parts.
fn rename_points(contacts: &mut [SurfaceContact], tag: impl Fn([PartId; 2]) -> u32) {
    for contact in contacts {
        let tag = tag(contact.ids);
        contact.points.iter_mut().for_each(|point| point.id ^= tag);
    }
}
