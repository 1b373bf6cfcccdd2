//! Contacts of shapes that are so far into a surface that what they touch shows no way out.

use std::collections::BTreeSet;

use glam::DVec3;

use super::contact::SurfaceContact;
use super::touches::{Site, Touches};
use crate::math::by_value;
use crate::math::tolerance::DEPTH_BOUND;
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior::solids_around;
use crate::query::manifold::{ContactPoint, DEEPEST, Points};
use crate::query::parts::PartId;
use crate::query::raycast::Line;
use crate::query::way_out::WayOut;

/// The most directions in which a way out of a solid is sought.
const MAX_DIRECTIONS: usize = 12;

/// A part and a solid that it may have sunk into.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PartInSolid {
    part: PartId,
    solid_side: usize,
    solid_body: u32,
    /// The solid's index, if it is in a compound.
    solid_part: Option<u32>,
}

impl Touches<'_> {
    /// A part that has sunk into a solid touches a tangent plane of that. This drops its other touches
    /// with the same solid.
    pub fn keep_only_tangents(&mut self) {
        let touches = 0..self.list.len();
        let tangent_sites = touches.clone().filter_map(|touch| self.tangent_site(touch));
        let sunk: BTreeSet<_> = tangent_sites.map(|site| self.part_in_solid(site)).collect();
        let is_kept = |&touch: &usize| {
            let has_sunk = |side| sunk.contains(&self.part_in_solid(Site { touch, side }));
            self.tangent_site(touch).is_some() || !(has_sunk(0) || has_sunk(1))
        };
        self.list = touches.filter(is_kept).map(|touch| self.list[touch]).collect();
    }

    fn tangent_site(&self, touch: usize) -> Option<Site> {
        (0..2).map(|side| Site { touch, side }).find(|&site| self.own(site).is_tangent())
    }

    /// Takes the own part of a site to belong to a solid.
    fn part_in_solid(&self, site: Site) -> PartInSolid {
        let solid = self.own(site);
        PartInSolid {
            part: self.other(site).id,
            solid_side: site.side,
            solid_body: solid.id.body,
            solid_part: solid.is_nested.then_some(solid.id.part),
        }
    }

    /// The contact of a body whose middle is among solid parts that are all buried: the shortest way
    /// to where the solid ends, along the normals of one part's faces.
    pub fn way_out_of_solid(&self, site: Site) -> Option<SurfaceContact> {
        let own = self.own(site);
        let other = self.other(site);
        let surface = &self.surfaces[site.side];
        if own.is_thin() || !surface.comes_near(other.body_middle()?, 0.0) {
            return None;
        }
        let mut normals = Vec::new();
        own.faces(|face| normals.push(face.normal));
        let way_out = |&normal: &DVec3| {
            let origin = other.lowest(normal)?;
            let line = Line { origin, direction: normal, length: f64::INFINITY };
            let exit = line.exit(surface.shapes)?;
            let on_a = origin + normal * exit.distance;
            Some(ClosestPoints { distance: -exit.distance, normal, on_a })
        };
        let stride = normals.len().div_ceil(MAX_DIRECTIONS).max(1);
        let ways = normals.iter().step_by(stride).filter_map(way_out);
        // A line that leaves sooner than the part alone would let it has passed beside the solid.
        let ways = ways.filter(|way| way.distance <= self.distance(site.touch) + self.weld);
        let shortest = ways.max_by(|p, q| by_value(p.distance, q.distance))?;
        Some(self.contact_at_one_point(site, shortest))
    }

    /// The contact to give when the rule has left none as near as the `first` touch, so that no pair is
    /// lost. It is the deepest bare contact that is not backward, if one is as near.
    pub fn fallback_contact(&self, first: usize) -> SurfaceContact {
        let range = self.neighbour_range(first);
        let mut as_near =
            (first..self.list.len()).take_while(|&touch| self.distance(touch) <= range);
        let is_forward =
            |&touch: &usize| !self.list[touch].is_behind && self.backward_site(touch).is_none();
        if let Some(touch) = as_near.find(is_forward) {
            return self.unchanged_contact(touch);
        }
        let through_front = self.backward_site(first).and_then(|site| self.through_front(site));
        through_front.unwrap_or_else(|| self.unchanged_contact(first))
    }

    /// Lifts the other part off the point at which it touches a triangle from the wrong side. If its far
    /// end is deeper than that in a solid, it lifts that end out instead.
    fn through_front(&self, site: Site) -> Option<SurfaceContact> {
        let bare = self.bare(site);
        let own = self.own(site);
        let other = self.other(site);
        // Two sheets that cross have no far end to lift, and either side will do.
        if other.is_thin() && !own.is_one_sided {
            return None;
        }
        let normal = own.face_toward(-bare.normal)?.normal;
        let line = Line { origin: bare.on_a, direction: -normal, length: f64::INFINITY };
        let thickness = line.leave(other).map_or(0.0, |exit| exit.distance);
        let proven_depth = (-bare.distance).max(0.0);
        let depth = thickness.clamp(proven_depth, DEPTH_BOUND * proven_depth);
        let mut deepest = ClosestPoints { distance: -depth, normal, ..bare };
        let lowest = other.lowest(normal)?;
        solids_around(self.surfaces[site.side].shapes, lowest, &mut |solid| {
            let frame = &solid.frame;
            if let Some(whole) = solid.composite()
                && let Some(WayOut { foot, outward, depth, .. }) =
                    WayOut::if_bounded(whole, frame.local_point(lowest))
                && -depth < deepest.distance
                && frame.vector(outward).dot(normal) > 0.0
            {
                deepest = ClosestPoints {
                    distance: -depth,
                    normal: frame.vector(outward),
                    on_a: frame.point(foot),
                };
            }
        });
        Some(self.contact_at_one_point(site, deepest))
    }

    /// `nearest` is as seen from the own part.
    fn contact_at_one_point(&self, site: Site, nearest: ClosestPoints) -> SurfaceContact {
        let nearest = nearest.seen_from(site.side);
        let point = ContactPoint { on_a: nearest.on_a, distance: nearest.distance, id: DEEPEST };
        self.contact(site.touch, nearest, Points::new(&[point]))
    }
}
