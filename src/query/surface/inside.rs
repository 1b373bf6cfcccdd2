//! Contacts of shapes that are so far inside a surface that what they touch shows no way out.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::Real;
use super::touches::Touches;
use crate::query::cast::raycast::Line;
use crate::query::convex::closed_form::on_segment;
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior::{WayOut, solids_around};
use crate::query::leaves::{Points, is_backward};
use crate::query::manifold::ContactPoint;
use crate::query::sub_shapes::SubShape;
use crate::shape::{Core, Part, Probe};

/// The most directions in which a way out is sought.
const MOST_DIRECTIONS: usize = 12;

impl Touches<'_> {
    /// Leaves a leaf that has sunk into a solid one touch with it: that with its tangent.
    pub fn keep_only_tangents(&mut self) {
        let pairing = |at: usize, side: usize| {
            let ids = self.list[at].ids;
            (side, ids[1 - side], ids[side].body, (ids[side].path != 0).then_some(ids[side].part))
        };
        let tangent = |at: usize| (0..2).find(|&side| self.leaves(at)[side].is_tangent());
        let all = 0..self.list.len();
        let sunk: BTreeSet<_> =
            all.clone().filter_map(|at| Some(pairing(at, tangent(at)?))).collect();
        let kept = all.filter(|&at| {
            tangent(at).is_some() || (0..2).all(|side| !sunk.contains(&pairing(at, side)))
        });
        self.list = kept.map(|at| self.list[at]).collect();
    }

    /// Leaves a disc whose middle is in a polygon one touch with it: at the nearest point of the
    /// outline.
    pub fn measure_to_outlines(&mut self) {
        let overlaps = self.list.iter().take_while(|touch| touch.nearest.distance <= 0.0).count();
        let inside = (0..overlaps)
            .filter_map(|at| (0..2).find_map(|side| Some((at, side, self.to_outline(at, side)?))));
        let inside: Vec<_> = inside.collect();
        if inside.is_empty() {
            return;
        }
        let pairing = |at: usize, side: usize| {
            (side, self.list[at].ids[1 - side], self.leaves(at)[side].polygon())
        };
        let mut measured = BTreeMap::new();
        for (at, side, nearest) in inside {
            let mut touch = self.list[at];
            (touch.nearest, touch.is_on_outline) = (nearest, true);
            measured.entry(pairing(at, side)).or_insert(touch);
        }
        let others = (0..self.list.len())
            .filter(|&at| (0..2).all(|side| !measured.contains_key(&pairing(at, side))));
        self.list = others.map(|at| self.list[at]).chain(measured.values().copied()).collect();
        self.sort();
    }

    fn to_outline(&self, at: usize, side: usize) -> Option<ClosestPoints> {
        let (part, disc) = (self.leaves(at)[side], self.leaves(at)[1 - side]);
        let (outline, disc) = (part.outline?, disc.placed()?);
        if !(matches!(disc.convex.core, Core::Point) && part.touches(disc.frame.position, 0.0)) {
            return None;
        }
        let center = part.frame.local_point(disc.frame.position);
        let (mut depth, mut foot) = (f64::INFINITY, center);
        outline.near(&Probe::point(center), depth, &mut |edge, _, _| {
            if let Part::Segment { ends: [from, to], .. } = edge {
                let nearest = on_segment(from, to, center);
                if nearest.distance(center) < depth {
                    (depth, foot) = (nearest.distance(center), nearest);
                }
            }
            depth
        });
        let (normal, on_a) = (part.frame.vector((foot - center) / depth), part.frame.point(foot));
        let nearest = ClosestPoints { distance: -depth - disc.convex.radius, normal, on_a };
        (depth > part.weld()).then(|| nearest.seen_from(side))
    }

    /// The contact to give when no touch has a real one: the deepest, or a true way out from there.
    pub fn last_resort(&self, at: usize) -> Real {
        let (touch, leaves) = (&self.list[at], self.leaves(at));
        let sizes = leaves.map(|leaf| if leaf.is_joined { leaf.root.extent().size } else { -1.0 });
        let side = usize::from(sizes[1] > sizes[0]);
        let nearest = match is_backward(leaves, touch.nearest.normal) {
            true => (0..2).find_map(|side| self.through_front(at, side)),
            false if touch.nearest.distance < -self.weld => self.through_solid(at, side),
            false => None,
        };
        let point =
            |ClosestPoints { on_a, distance, .. }| ContactPoint { on_a, distance, id: u32::MAX };
        let points = nearest.map_or(Points::NONE, |nearest| Points::new(&[point(nearest)]));
        Real { nearest: nearest.unwrap_or(touch.nearest), ids: touch.ids, at, points }
    }

    /// Lifts the other leaf off the point at which it touches a one-sided triangle.
    fn through_front(&self, at: usize, side: usize) -> Option<ClosestPoints> {
        let (normal, other) = (self.leaves(at)[side].front()?, self.leaves(at)[1 - side]);
        let on_a = self.list[at].nearest.seen_from(side).on_a;
        let line = Line { origin: on_a, direction: -normal, length: f64::INFINITY };
        let distance = -line.leave(other).map_or(0.0, |exit| exit.distance.max(0.0));
        let mut deepest = ClosestPoints { distance, normal, on_a };
        // That is no way at all for a thin leaf, whose far end a solid can push out instead.
        if let Some(other) = other.placed() {
            let lowest = other.support(-normal) - normal * other.convex.radius;
            solids_around(self.shapes[side], lowest, &mut |solid @ SubShape { frame, .. }| {
                let way =
                    solid.composite().and_then(|it| WayOut::of(it, frame.local_point(lowest)));
                if let Some(WayOut { foot, outward, depth, .. }) = way
                    && -depth < deepest.distance
                    && frame.vector(outward).dot(normal) > 0.0
                {
                    let (normal, on_a) = (frame.vector(outward), frame.point(foot));
                    deepest = ClosestPoints { distance: -depth, normal, on_a };
                }
            });
        }
        Some(deepest.seen_from(side))
    }

    /// Follows the normals of the deepest leaf's faces to where the solid ends.
    fn through_solid(&self, at: usize, side: usize) -> Option<ClosestPoints> {
        let (own, other) = (self.leaves(at)[side], self.leaves(at)[1 - side].placed()?);
        let mut directions = Vec::new();
        own.faces(|face| directions.push(face.normal));
        let way_out = |normal: DVec3| {
            let origin = other.support(-normal) - normal * other.convex.radius;
            let exit = Line { origin, direction: normal, length: f64::INFINITY }
                .exit(self.shapes[side])?;
            Some(ClosestPoints {
                distance: -exit.distance,
                normal,
                on_a: origin + normal * exit.distance,
            })
        };
        let ways =
            directions.iter().copied().step_by(directions.len().div_ceil(MOST_DIRECTIONS).max(1));
        let ways = ways.filter(|_| !own.is_thin()).filter_map(way_out);
        // A line that leaves sooner than the leaf alone would let it has passed beside the solid.
        let ways = ways.filter(|way| way.distance <= self.list[at].nearest.distance + self.weld);
        Some(ways.max_by(|p, q| p.distance.total_cmp(&q.distance))?.seen_from(side))
    }
}
