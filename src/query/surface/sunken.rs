//! Contacts of shapes that are so far into a surface that what they touch shows no way out.

use std::collections::BTreeSet;

use glam::DVec3;

use super::contact::SurfaceContact;
use super::neighbours::Surface;
use super::touches::{Site, Touches};
use crate::math::by_value;
use crate::math::tolerance::{COPLANAR, DEPTH_BOUND};
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior::solids_around;
use crate::query::manifold::{ContactPoint, DEEPEST, Points};
use crate::query::parts::{Part, PartId};
use crate::query::raycast::{Crossing, Line};
use crate::query::way_out::WayOut;

/// A way out of a solid is sought along at most this many normals, and between each two of them.
const MAX_NORMALS: usize = 6;

/// A body that follows its bare contacts takes this many steps. Three clear a corner of a room.
const BARE_STEPS: usize = 4;

/// A part and a solid that it may have sunk into.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PartInSolid {
    part: PartId,
    solid_side: usize,
    solid_body: u32,
    /// The solid's index, if it is in a compound.
    solid_part: Option<u32>,
}

/// A face by which a sunken body can leave a solid.
struct Exit {
    normal: DVec3,
    /// How far the body's middle moves to the face, and then on until the part behind it is out too.
    length: f64,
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

    /// The contact of a body whose middle is among solid parts, and stays so if it follows its bare
    /// contacts. It has the normal of the face by which the middle leaves soonest.
    pub fn way_out_of_solid(&self, site: Site) -> Option<SurfaceContact> {
        if self.own(site).is_thin() {
            return None;
        }
        let other = self.other(site);
        let surface = &self.surfaces[site.side];
        let middle = other.body_middle()?;
        let stays_inside = surface.comes_near(middle, 0.0)
            && surface.comes_near(middle + self.bare_motion(site.side), 0.0);
        if !stays_inside {
            return None;
        }
        let directions = directions_out_of(self.own(site));
        let exits =
            directions.into_iter().filter_map(|along| self.exit_of_middle(site, middle, along));
        let Exit { normal, length } = exits.min_by(|p, q| by_value(p.length, q.length))?;

        // The lowest point has a shorter way to go if it is beside the solid, or the face does not reach it.
        let lowest = other.lowest(normal)?;
        let lowest_depth = surface.exit(lowest, normal).map_or(0.0, |crossing| crossing.distance);
        let depth = lowest_depth.min(length).max(-self.distance(site.touch));
        let nearest = ClosestPoints { distance: -depth, normal, on_a: lowest + normal * depth };
        Some(self.contact_at_one_point(site, nearest))
    }

    /// The face by which a body's `middle` leaves the solid if it moves along `direction`.
    fn exit_of_middle(&self, site: Site, middle: DVec3, direction: DVec3) -> Option<Exit> {
        let Crossing { distance, outward, .. } =
            self.surfaces[site.side].exit(middle, direction)?;
        let reach_behind = middle.dot(outward) + self.other(site).top(-outward);
        Some(Exit { normal: outward, length: distance + reach_behind })
    }

    /// How the shape that is opposite to `side` moves if at each step it follows the deepest bare contact.
    fn bare_motion(&self, side: usize) -> DVec3 {
        let mut motion = DVec3::ZERO;
        for _ in 0..BARE_STEPS {
            let mut deepest = 0.0;
            let mut push = DVec3::ZERO;
            for touch in (0..self.list.len()).take_while(|&touch| self.distance(touch) < 0.0) {
                let bare = self.bare(Site { touch, side });
                let depth = -(bare.distance + bare.normal.dot(motion));
                if depth > deepest {
                    deepest = depth;
                    push = bare.normal * depth;
                }
            }
            motion += push;
        }
        motion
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

impl Surface<'_> {
    /// Where a ray that starts in the solid first comes out of it.
    fn exit(&self, origin: DVec3, direction: DVec3) -> Option<Crossing> {
        Line { origin, direction, length: f64::INFINITY }.exit(self.shapes)
    }
}

/// Normals of a part's faces, and the directions between each two, which lead out by a concave edge.
fn directions_out_of(part: &Part) -> Vec<DVec3> {
    let mut normals = Vec::new();
    part.faces(|face| normals.push(face.normal));
    let stride = normals.len().div_ceil(MAX_NORMALS).max(1);
    let normals: Vec<_> = normals.into_iter().step_by(stride).collect();
    let mut directions = normals.clone();
    for (index, &normal) in normals.iter().enumerate() {
        let inclined = normals[..index].iter().filter(|earlier| earlier.dot(normal) > -COPLANAR);
        directions.extend(inclined.map(|&earlier| (earlier + normal).normalize()));
    }
    directions
}
