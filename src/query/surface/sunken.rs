//! Contacts of shapes that are so far into a surface that what they touch shows no way out.

use std::collections::BTreeSet;

use glam::DVec3;

use super::touches::{Site, SurfaceContact, Touches};
use crate::math::by_value;
use crate::math::tolerance::DEPTH_BOUND;
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior::solids_around;
use crate::query::manifold::{ContactPoint, DEEPEST, Points};
use crate::query::parts::PartId;
use crate::query::raycast::Line;
use crate::query::way_out::WayOut;

/// The most directions in which a way out of a solid is sought.
const MOST_DIRECTIONS: usize = 12;

/// A leaf and a solid that it may have sunk into.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LeafInSolid {
    leaf: PartId,
    solid_side: usize,
    solid_body: u32,
    /// The solid's index, if it is in a compound.
    solid_part: Option<u32>,
}

impl Touches<'_> {
    /// Leaves a leaf that has sunk into a solid one touch with it: that with its tangent.
    pub fn keep_only_tangents(&mut self) {
        let pairing = |site: Site| {
            let solid = self.own(site);
            LeafInSolid {
                leaf: self.other(site).id,
                solid_side: site.side,
                solid_body: solid.id.body,
                solid_part: solid.is_nested.then_some(solid.id.part),
            }
        };
        let sites = |touch: usize| [0, 1].map(|side| Site { touch, side });
        let tangent = |touch: usize| sites(touch).into_iter().find(|&it| self.own(it).is_tangent());
        let sunk: BTreeSet<_> = (0..self.list.len()).filter_map(tangent).map(pairing).collect();
        let is_kept = |&touch: &usize| {
            tangent(touch).is_some() || !sites(touch).iter().any(|&it| sunk.contains(&pairing(it)))
        };
        self.list = (0..self.list.len()).filter(is_kept).map(|touch| self.list[touch]).collect();
    }

    /// The contact of a body whose middle is among solid parts that are all buried: the shortest way
    /// to where the solid ends, along the normals of one part's faces.
    pub fn way_out_of_solid(&self, site: Site) -> Option<SurfaceContact> {
        let own = self.own(site);
        let other = self.other(site);
        let surface = &self.surfaces[site.side];
        let middle = other.body_middle().filter(|_| !own.is_thin())?;
        if !surface.any_part([middle; 2], 0.0, &mut |leaf| leaf.touches(middle, 0.0)) {
            return None;
        }
        let mut normals = Vec::new();
        own.faces(|face| normals.push(face.normal));
        let way_out = |&normal: &DVec3| {
            let origin = other.lowest(normal)?;
            let exit =
                Line { origin, direction: normal, length: f64::INFINITY }.exit(surface.shapes)?;
            let on_a = origin + normal * exit.distance;
            Some(ClosestPoints { distance: -exit.distance, normal, on_a })
        };
        let stride = normals.len().div_ceil(MOST_DIRECTIONS).max(1);
        let ways = normals.iter().step_by(stride).filter_map(way_out);
        // A line that leaves sooner than the part alone would let it has passed beside the solid.
        let ways = ways.filter(|way| way.distance <= self.bare(site).distance + self.weld);
        let shortest = ways.max_by(|p, q| by_value(p.distance, q.distance))?;
        Some(self.contact_at_one_point(site, shortest))
    }

    /// The contact to give when the rule has left none as near as the `first` touch, so that no pair is
    /// lost. It is the deepest bare contact that is not backward, if one is as near.
    pub fn last_resort(&self, first: usize) -> SurfaceContact {
        let bare = |touch: usize| self.contact(touch, self.list[touch].nearest, Points::NONE);
        let is_near = |&touch: &usize| self.list[touch].nearest.distance <= self.horizon(first);
        let is_forward =
            |&touch: &usize| !self.list[touch].is_behind && self.backward_site(touch).is_none();
        match (first..self.list.len()).take_while(is_near).find(is_forward) {
            Some(touch) => bare(touch),
            None => self
                .backward_site(first)
                .and_then(|site| self.through_front(site))
                .unwrap_or(bare(first)),
        }
    }

    /// Lifts the other leaf off the point at which it touches a triangle from the wrong side. If its far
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
            let way = solid
                .composite()
                .and_then(|whole| WayOut::if_bounded(whole, frame.local_point(lowest)));
            if let Some(WayOut { foot, outward, depth, .. }) = way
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

    /// `nearest` is as seen from the own leaf.
    fn contact_at_one_point(&self, site: Site, nearest: ClosestPoints) -> SurfaceContact {
        let nearest = nearest.seen_from(site.side);
        let point = ContactPoint { on_a: nearest.on_a, distance: nearest.distance, id: DEEPEST };
        self.contact(site.touch, nearest, Points::new(&[point]))
    }
}
