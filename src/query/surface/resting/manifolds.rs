//! From the patches of the triangles to contacts and manifolds. The corners of all the patches that share a
//! manifold are put together first, so that the few that stand for them are chosen once.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use super::{MOST_TRIANGLES, Request, Scene, Undecided};
use crate::math::by_value;
use crate::math::tolerance::{COPLANAR, REDUCTION_SKEW, SAME_CONTACT};
use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::reduce::{self, Candidate, Choice};
use crate::query::manifold::{ABSENT, ContactPoint, Limits, WidePoint};
use crate::query::parts::PartId;
use crate::query::surface::manifolds::{merged_tag, repeats_any};
use crate::query::surface::{Merging, SurfaceContact};
use crate::shape::Primitive;

/// A kernel has a slot for each corner that a patch may have: the bare contact's own point, the four corners
/// of a box's face, and two points on each edge of the triangle.
pub(super) const SLOTS: usize = 11;
pub(super) const BOX_CORNERS: Range<usize> = 1..5;

/// A triangle that is wholly under a box gives three corners, and few give more.
const MOST_CORNERS: usize = 4 * MOST_TRIANGLES;

/// The triangles that have contacts, in the body's frame and with the ground as a.
#[derive(Default)]
pub(super) struct Patches {
    pub list: ArrayVec<Patch, MOST_TRIANGLES>,
    pub corners: ArrayVec<Corner, MOST_CORNERS>,
}

pub(super) struct Patch {
    pub triangle: u32,
    pub nearest: ClosestPoints,
    pub is_re_aimed: bool,
    /// That of the smaller of the triangle and the body.
    pub size: f64,
    /// Its run of [`Patches::corners`], which is not empty.
    pub corners: Range<usize>,
}

pub(super) struct Corner {
    pub point: WidePoint<f64>,
    pub triangle: u32,
    /// The slot of the kernel that it came from.
    pub slot: u32,
}

/// Patches that share a manifold, the deepest first.
type Group<'p> = [&'p Patch];

/// The points of a manifold, each with its triangle.
type Chosen = ArrayVec<(WidePoint<f64>, u32), 4>;

impl Patches {
    /// `least` is the distance of the deepest bare contact.
    #[inline(always)]
    pub fn emit(&self, scene: &Scene, least: f64, request: Request) -> Result<(), Undecided> {
        let horizon = least.max(0.0) + scene.slack();
        let mut patches = ArrayVec::<_, MOST_TRIANGLES>::new();
        let reach = scene.margin.max(horizon);
        patches.extend(self.list.iter().filter(|patch| patch.nearest.distance <= reach));
        patches.sort_unstable_by(|p, q| {
            let by_depth = by_value(p.nearest.distance, q.nearest.distance);
            by_depth.then((p.is_re_aimed, p.triangle).cmp(&(q.is_re_aimed, q.triangle)))
        });
        // The general code has a last resort for a body that the rule would leave with no contact.
        let deepest =
            patches.first().filter(|it| it.nearest.distance <= horizon).ok_or(Undecided)?;
        (request.emit_deepest)(&scene.contact(deepest.triangle, &deepest.nearest));
        match request.manifolds {
            Some((Merging::ByNormal, emit)) => self.emit_by_normal(scene, &mut patches, emit),
            Some((Merging::ByPart, emit)) => self.emit_by_part(scene, &patches, emit),
            None => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn emit_by_normal(
        &self,
        scene: &Scene,
        mut patches: &mut Group,
        emit: &mut dyn FnMut(&SurfaceContact),
    ) {
        let mut groups = ArrayVec::<(u32, &Group), MOST_TRIANGLES>::new();
        while let Some(&first) = patches.first() {
            let mut count = 1;
            let mut lowest = first.triangle;
            for index in 1..patches.len() {
                if patches[index].nearest.normal.dot(first.nearest.normal) > COPLANAR {
                    lowest = lowest.min(patches[index].triangle);
                    (count..index).rev().for_each(|place| patches.swap(place, place + 1));
                    count += 1;
                }
            }
            let (group, rest) = patches.split_at_mut(count);
            groups.push((lowest, group));
            patches = rest;
        }
        groups.sort_unstable_by_key(|&(lowest, _)| lowest);
        for &(lowest, group) in &groups {
            let mut manifold = scene.contact(lowest, &group[0].nearest);
            let mut point_parts = [[0; 2]; 4];
            for (&(point, triangle), parts) in
                self.reduce(scene, group).iter().zip(&mut point_parts)
            {
                let ids = scene.ids(triangle);
                *parts = ids.map(|id| id.part);
                manifold.points.push(scene.point(point, group[0].nearest.normal, merged_tag(ids)));
            }
            manifold.point_parts = Some(point_parts);
            emit(&manifold);
        }
    }

    #[inline(never)]
    fn emit_by_part(&self, scene: &Scene, patches: &Group, emit: &mut dyn FnMut(&SurfaceContact)) {
        let same_point_radius = 2.0 * scene.weld + SAME_CONTACT * scene.radius;
        let mut manifolds = ArrayVec::<SurfaceContact, MOST_TRIANGLES>::new();
        let mut by_part = ArrayVec::<(u32, usize), MOST_TRIANGLES>::new();
        for &patch in patches {
            let mut manifold = scene.contact(patch.triangle, &patch.nearest);
            for &(point, _) in &self.reduce(scene, &[patch]) {
                manifold.points.push(scene.point(point, patch.nearest.normal, 0));
            }
            if !repeats_any(&manifold, &manifolds, same_point_radius) {
                by_part.push((patch.triangle, manifolds.len()));
                manifolds.push(manifold);
            }
        }
        by_part.sort_unstable();
        by_part.iter().for_each(|&(_, index)| emit(&manifolds[index]));
    }

    /// The points that stand for a group's patches, in the order in which a solver should take them.
    #[inline(always)]
    fn reduce(&self, scene: &Scene, group: &Group) -> Chosen {
        let deepest = group[0];
        let mut chosen = Chosen::new();
        if scene.kind == Primitive::Sphere || (group.len() == 1 && deepest.corners.len() == 1) {
            let point = self.corners[deepest.corners.start].point;
            chosen.push((
                WidePoint { distance: deepest.nearest.distance, ..point },
                deepest.triangle,
            ));
            return chosen;
        }
        let breadth = 2.0 * scene.half.max(DVec3::splat(scene.radius)).min_element();
        let limits = scene.limits(deepest.size).for_breadth(breadth);
        let choices = match scene.kind {
            Primitive::Capsule => self.ends(group, &limits),
            _ => self.spanning(group, &limits),
        };
        let corners = choices.map(|choice| &self.corners[choice.tag as u32 as usize]);
        let mut points = corners.map(|corner| corner.point);
        for (point, choice) in points.iter_mut().zip(&choices) {
            *point = WidePoint { id: choice.id, ..*point }.only_if(choice.is_present());
        }
        let points = reduce::with_deepest(points, &deepest.nearest.into(), &limits);
        for (point, corner) in points.into_iter().zip(corners).filter(|it| it.0.is_present()) {
            let is_replaced = DVec3::from(point.on_a) != corner.point.on_a.into();
            chosen.push((point, if is_replaced { deepest.triangle } else { corner.triangle }));
        }
        chosen
    }

    /// The two corners that are farthest apart along a capsule.
    #[inline(always)]
    fn ends(&self, group: &Group, limits: &Limits<f64>) -> [Choice<f64>; 4] {
        let along = |corner: usize| self.corners[corner].point.on_a.y;
        let mut ends = [group[0].corners.start; 2];
        for corner in group.iter().flat_map(|patch| patch.corners.clone()) {
            ends[0] = if along(corner) < along(ends[0]) { corner } else { ends[0] };
            ends[1] = if along(corner) > along(ends[1]) { corner } else { ends[1] };
        }
        let [first, second] = ends.map(|end| {
            let WidePoint { on_a, id, .. } = self.corners[end].point;
            Choice { at: on_a.xy(), tag: f64::from(end as u32), id }
        });
        let none = Choice { id: ABSENT, ..first };
        if along(ends[1]) - along(ends[0]) <= limits.spacing {
            return [first, none, none, none];
        }
        let [first, second] = if second.id < first.id { [second, first] } else { [first, second] };
        [first, Choice { id: second.id.max(first.id + 1.0), ..second }, none, none]
    }

    /// Up to four corners that span the patches under a box.
    #[inline(always)]
    fn spanning(&self, group: &Group, limits: &Limits<f64>) -> [Choice<f64>; 4] {
        // Seen along the body's nearest axis, the corners keep their places while the normal wavers.
        let axis = group[0].nearest.normal.abs().max_position();
        let mut candidates = ArrayVec::<Candidate<f64>, MOST_CORNERS>::new();
        for corner in group.iter().flat_map(|patch| patch.corners.clone()) {
            let on_a = self.corners[corner].point.on_a.to_array();
            let at = DVec2::new(on_a[(axis + 1) % 3], on_a[(axis + 2) % 3]);
            candidates.push(Candidate {
                at: at.into(),
                tag: f64::from(corner as u32),
                weight: 1.0,
            });
        }
        let skew = DVec2::from(REDUCTION_SKEW).into();
        let mut choices = reduce::span(&mut candidates, skew, limits.spacing);
        if candidates.len() > choices.len() {
            self.restore_box_corners(&mut choices, &candidates);
        }
        for choice in choices.iter_mut().filter(|choice| choice.is_present()) {
            choice.id = self.corners[choice.tag as u32 as usize].point.id;
        }
        reduce::sort(&mut choices);
        choices
    }

    /// A patch that seams cut may have more corners than a manifold has points. Those of the box bear its
    /// load, so each of them takes the place of the nearest choice that is not one.
    fn restore_box_corners(&self, choices: &mut [Choice<f64>; 4], candidates: &[Candidate<f64>]) {
        let slot = |tag: f64| self.corners[tag as u32 as usize].slot as usize;
        for corner in candidates.iter().filter(|it| BOX_CORNERS.contains(&slot(it.tag))) {
            // A corner on a seam is a candidate of both triangles.
            if choices.iter().any(|it| it.is_present() && slot(it.tag) == slot(corner.tag)) {
                continue;
            }
            let away = |choice: &Choice<f64>| (choice.at - corner.at).length_squared();
            let others = choices
                .iter_mut()
                .filter(|it| it.is_present() && !BOX_CORNERS.contains(&slot(it.tag)));
            if let Some(nearest) = others.min_by(|p, q| away(p).total_cmp(&away(q))) {
                (nearest.at, nearest.tag) = (corner.at, corner.tag);
            }
        }
    }
}

/// From the body's frame to the query's, and into the query's order.
impl Scene<'_, '_> {
    #[inline(always)]
    fn ids(&self, triangle: u32) -> [PartId; 2] {
        let ground = self.ground.part_id(triangle);
        if self.is_ground_first { [ground, self.body.id] } else { [self.body.id, ground] }
    }

    /// With no points yet.
    #[inline(always)]
    fn contact(&self, triangle: u32, nearest: &ClosestPoints) -> SurfaceContact {
        let frame = &self.body.frame;
        let nearest = ClosestPoints {
            distance: nearest.distance.min(self.margin),
            normal: frame.vector(nearest.normal),
            on_a: frame.point(nearest.on_a),
        };
        let nearest = nearest.seen_from(usize::from(!self.is_ground_first));
        SurfaceContact { ids: self.ids(triangle), ..SurfaceContact::of_whole_shapes(nearest) }
    }

    #[inline(always)]
    fn point(&self, point: WidePoint<f64>, normal: DVec3, tag: u32) -> ContactPoint {
        let distance = point.distance.min(self.margin);
        let on_a =
            DVec3::from(point.on_a) + normal * if self.is_ground_first { 0.0 } else { distance };
        ContactPoint { on_a: self.body.frame.point(on_a), distance, id: point.id as u32 ^ tag }
    }
}
