//! The manifolds of real contacts: what one surface would give, and with keys that are distinct.

use std::collections::HashSet;

use glam::{DVec2, DVec3};

use super::Real;
use super::touches::Touches;
use crate::math::tolerance::{COPLANAR, REDUCTION_SKEW, SAME_CONTACT, TOUCH};
use crate::math::{DAabb, higher};
use crate::query::convex::pair::ClosestPoints;
use crate::query::leaves::{Leaves, Points};
use crate::query::manifold::reduce::{self, Candidate, Limits, WidePoint};
use crate::query::manifold::{self, ContactPoint};
use crate::query::sub_shapes::PartId;
use crate::query::triangle::LowestCorner;

/// Whether the manifolds of a pair that share a normal become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Merging {
    #[default]
    ByPart,
    ByNormal,
}

/// A unit vector that is square to no direction that is common in a level.
const SKEW: DVec3 = DVec3::new(0.48, 0.6, 0.64);

/// Equal contacts are equally deep, so each is compared with only this many before it.
const RECENT: usize = 8;

impl Touches<'_> {
    /// `all` comes with the deepest first, and is left in order of parts.
    pub fn finish_manifolds(&self, all: &mut Vec<Real>, merging: Merging) {
        let mut kept = 0;
        for place in 0..all.len() {
            let mut real = all[place];
            let Some(leaves) = Leaves::new(self.leaves(real.at)) else { continue };
            if real.points.is_empty() {
                real.points = self
                    .lone_corner(&real)
                    .unwrap_or_else(|| leaves.manifold(&real.nearest, self.margin));
            }
            if real.points.len() > 2 && self.list.len() > 1 {
                (0..2).for_each(|side| self.restore_corners(&mut real, side));
            }
            let roundness = leaves.convex().map_or(0.0, |pair| {
                pair.radii
                    + if pair.a.convex.curved | pair.b.convex.curved { pair.size() } else { 0.0 }
            });
            let apart = 2.0 * self.weld + SAME_CONTACT * roundness;
            if !all[kept.max(RECENT) - RECENT..kept]
                .iter()
                .any(|earlier| repeats(&real, earlier, apart))
            {
                all[kept] = real;
                kept += 1;
            }
        }
        all.truncate(kept);
        let is_nested = all.iter().any(|real| real.ids.iter().any(|id| id.path != 0));
        if merging == Merging::ByNormal {
            all.iter_mut().for_each(|real| {
                real.rename(|id| id.path ^ id.part.wrapping_add(1).wrapping_mul(0x85eb_ca6b))
            });
            merge(all, self.weld);
        } else if is_nested {
            all.iter_mut().for_each(|real| real.rename(|id| id.path));
        }
        all.sort_unstable_by_key(|real| {
            let [a, b] = real.ids;
            ((a.body, b.body, a.part, b.part), real.ids)
        });
        // Voxels that are far apart may have one number.
        let has_repeats = all.windows(2).any(|pair| pair[0].ids == pair[1].ids);
        if is_nested || has_repeats || merging == Merging::ByNormal {
            separate_keys(all);
        }
    }

    /// The manifold of a box or a capsule that touches a triangle with one corner, and has no other
    /// within the margin. Its edges cross seams on their way up, but bear on nothing there.
    fn lone_corner(&self, real: &Real) -> Option<Points> {
        let leaves = self.leaves(real.at);
        let side = usize::from(leaves[0].triangle().is_some());
        leaves[1 - side].triangle()?;
        let seen = real.nearest.seen_from(side);
        let corner = LowestCorner::of(leaves[side].placed()?, -seen.normal)?;
        let is_lone = corner.rise.is_finite()
            && seen.distance + corner.rise > self.margin + 2.0 * self.weld
            && corner.point.distance_squared(seen.on_a) <= self.weld * self.weld;
        let ClosestPoints { on_a, distance, .. } = real.nearest;
        let id = manifold::corner_id(corner.vertex, side == 1);
        is_lone.then(|| Points::new(&[ContactPoint { on_a, distance, id }]))
    }

    /// A patch that seams cut may have more corners than a manifold has points. Those of the other
    /// leaf bear its load, so each of them takes the place of the nearest point.
    fn restore_corners(&self, real: &mut Real, side: usize) {
        let (own, outward) = (self.leaves(real.at)[side], real.nearest.seen_from(side).normal);
        let Some(other) = self.leaves(real.at)[1 - side].placed() else { return };
        let face =
            (own.is_joined && !other.convex.curved).then(|| own.face_toward(outward)).flatten();
        let Some(face) = face.filter(|face| face.normal.dot(outward) > 1.0 - TOUCH.sqrt()) else {
            return;
        };
        let lowest = other.support(-face.normal);
        let distance = (lowest - face.center).dot(face.normal);
        let on_plane =
            ClosestPoints { distance, normal: face.normal, on_a: lowest - face.normal * distance };
        let mut corners = Points::NONE;
        manifold::on_plane(other, false, &on_plane, self.margin.max(distance), |found| {
            corners = Points::new(found)
        });
        corners.retain(|corner| {
            corner.distance <= self.margin && own.touches(corner.on_a, own.weld())
        });
        let (deepest, mut taken) = (real.nearest.distance, [false; 4]);
        for corner in corners.iter() {
            let on_a =
                if side == 0 { corner.on_a } else { corner.on_a + outward * corner.distance };
            let is_as_deep = corner.distance <= deepest + self.weld;
            let free = real
                .points
                .iter()
                .zip(0..)
                .filter(|(point, k)| !taken[*k] && (is_as_deep || point.distance > deepest));
            let nearness = free.map(|(point, k)| (-point.on_a.distance_squared(on_a), Some(k)));
            if let Some(k) = nearness.fold((f64::MIN, None), higher).1 {
                let point = &mut real.points[k];
                let distance =
                    if point.distance > deepest { corner.distance.max(deepest) } else { deepest };
                (point.on_a, point.distance, taken[k]) = (on_a, distance, true);
            }
        }
    }
}

/// Whether `real` adds no point to `earlier`.
fn repeats(real: &Real, earlier: &Real, apart: f64) -> bool {
    let is_known = |point: &ContactPoint| {
        earlier.points.iter().any(|known| known.on_a.distance_squared(point.on_a) <= apart * apart)
    };
    real.nearest.normal.dot(earlier.nearest.normal) > COPLANAR && real.points.iter().all(is_known)
}

impl Real {
    /// Makes the ids of the points depend on something of each part.
    fn rename(&mut self, tag: impl Fn(PartId) -> u32) {
        let tag = tag(self.ids[0]) ^ tag(self.ids[1]).rotate_left(16);
        self.points.iter_mut().for_each(|point| point.id ^= tag);
    }
}

/// Mends the rare clash of two hashed ids.
fn separate_keys(all: &mut [Real]) {
    if all.len() == 1 && all[0].points.len() == 1 {
        return;
    }
    let mut keys = HashSet::new();
    for Real { ids, points, .. } in all {
        for point in points.iter_mut() {
            while !keys.insert((ids.map(|id| (id.body, id.part)), point.id)) {
                point.id = point.id.wrapping_add(1);
            }
        }
    }
}

/// Leaves one manifold for each normal of each pair of bodies. It has the lowest of their parts.
fn merge(all: &mut Vec<Real>, weld: f64) {
    // Normals that are nearly equal are this near in the order.
    let window = (2.0 - 2.0 * COPLANAR).sqrt();
    let key = |real: &Real| (real.ids.map(|id| id.body), real.nearest.normal.dot(SKEW));
    all.sort_by(|p, q| key(p).0.cmp(&key(q).0).then(key(p).1.total_cmp(&key(q).1)));
    let mut groups: Vec<(Real, Vec<Real>)> = Vec::new();
    for real in all.drain(..) {
        let (bodies, place) = key(&real);
        let near = groups
            .iter_mut()
            .rev()
            .take_while(|(first, _)| key(first).0 == bodies && key(first).1 >= place - window);
        match near
            .into_iter()
            .find(|(first, _)| first.nearest.normal.dot(real.nearest.normal) > COPLANAR)
        {
            Some((_, rest)) => rest.push(real),
            None => groups.push((real, Vec::new())),
        }
    }
    all.extend(groups.into_iter().map(|(first, mut members)| {
        if members.is_empty() {
            return first;
        }
        members.push(first);
        members.sort_unstable_by_key(|real| real.ids);
        let deepest = members
            .iter()
            .map(|real| real.nearest)
            .min_by(|p, q| p.distance.total_cmp(&q.distance));
        let nearest = deepest.unwrap_or(first.nearest);
        let points: Vec<_> = members.iter().flat_map(|real| real.points.iter().copied()).collect();
        Real { nearest, points: spanning(&points, &nearest, weld), ..members[0] }
    }));
}

/// The deepest of the points and those that span the most.
fn spanning(points: &[ContactPoint], nearest: &ClosestPoints, weld: f64) -> Points {
    let (x, y) = nearest.normal.any_orthonormal_pair();
    let candidate = |(point, tag): (&ContactPoint, u32)| {
        let at = DVec2::new(point.on_a.dot(x), point.on_a.dot(y));
        Candidate { at: at.into(), tag: f64::from(tag), weight: 1.0 }
    };
    let mut candidates: Vec<_> = points.iter().zip(0..).map(candidate).collect();
    let size = DAabb::of(points.iter().map(|point| point.on_a)).half().length();
    let limits = Limits::new(f64::MAX, size, weld, false);
    let mut choices =
        reduce::span(&mut candidates, DVec2::from(REDUCTION_SKEW).into(), limits.spacing);
    for choice in choices.iter_mut().filter(|choice| choice.is_present()) {
        choice.id = points[choice.tag as usize].id.into();
    }
    reduce::sort(&mut choices);
    let chosen = choices
        .map(|choice| WidePoint::from(points[choice.tag as usize]).only_if(choice.is_present()));
    let mut found = Points::NONE;
    for point in reduce::with_deepest(chosen, &(*nearest).into(), &limits)
        .iter()
        .filter(|point| point.is_present())
    {
        found.push(ContactPoint {
            on_a: point.on_a.into(),
            distance: point.distance,
            id: point.id as u32,
        });
    }
    found
}
