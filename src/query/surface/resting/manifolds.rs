//! From the patches of the triangles to contacts and manifolds. The corners of all the patches that share a
//! manifold are put together first, so that the few that stand for them are chosen once.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use super::Request;
use super::clip::BOX_CORNERS;
use super::patch::{Corner, MAX_CORNERS, Patch, Patches};
use super::scene::{MAX_TRIANGLES, Scene, Undecided};
use crate::math::by_value;
use crate::math::tolerance::{COPLANAR, REDUCTION_SKEW, SAME_CONTACT};
use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::reduce::{self, Candidate, Choice};
use crate::query::manifold::{ABSENT, ContactPoint, Limits, WidePoint};
use crate::query::parts::PartId;
use crate::query::surface::contact::SurfaceContact;
use crate::query::surface::manifolds::{Merging, merged_tag, repeats_any};
use crate::shape::Primitive;

/// Patches that share a manifold, the deepest first.
type Group<'p> = [&'p Patch];

/// The points of a manifold, each with its triangle.
type Chosen = ArrayVec<(WidePoint<f64>, u32), 4>;

impl Patches {
    /// `min_distance` is that of the deepest bare contact.
    #[inline(always)]
    pub fn emit(
        &self,
        scene: &Scene,
        min_distance: f64,
        request: Request,
    ) -> Result<(), Undecided> {
        let range = min_distance.max(0.0) + scene.slack();
        let max_distance = scene.margin.max(range);
        let mut patches = ArrayVec::<_, MAX_TRIANGLES>::new();
        patches.extend(self.list.iter().filter(|patch| patch.nearest.distance <= max_distance));
        // Of equally deep contacts, an exposed one comes first.
        patches.sort_unstable_by(|p, q| {
            let by_depth = by_value(p.nearest.distance, q.nearest.distance);
            by_depth.then((p.is_re_aimed, p.triangle).cmp(&(q.is_re_aimed, q.triangle)))
        });
        // The general code has a fallback for a body that the rule would leave with no contact.
        let deepest = patches.first().filter(|it| it.nearest.distance <= range).ok_or(Undecided)?;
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
        // Each group is named after the lowest of its triangles.
        let mut groups = ArrayVec::<(u32, &Group), MAX_TRIANGLES>::new();
        while let Some(&first) = patches.first() {
            let mut count = 1;
            let mut lowest = first.triangle;
            for index in 1..patches.len() {
                if patches[index].nearest.normal.dot(first.nearest.normal) > COPLANAR {
                    lowest = lowest.min(patches[index].triangle);
                    // The patch moves up to its group, and the others keep their order.
                    for place in (count..index).rev() {
                        patches.swap(place, place + 1);
                    }
                    count += 1;
                }
            }
            let (group, rest) = patches.split_at_mut(count);
            groups.push((lowest, group));
            patches = rest;
        }
        groups.sort_unstable_by_key(|&(lowest, _)| lowest);
        for &(lowest, group) in &groups {
            let nearest = &group[0].nearest;
            let mut manifold = scene.contact(lowest, nearest);
            let mut point_parts = [[0; 2]; 4];
            let chosen = self.reduce(scene, group);
            for (&(point, triangle), parts) in chosen.iter().zip(&mut point_parts) {
                let ids = scene.ids(triangle);
                *parts = ids.map(|id| id.part);
                manifold.points.push(scene.point(point, nearest.normal, merged_tag(ids)));
            }
            manifold.point_parts = Some(point_parts);
            emit(&manifold);
        }
    }

    #[inline(never)]
    fn emit_by_part(&self, scene: &Scene, patches: &Group, emit: &mut dyn FnMut(&SurfaceContact)) {
        let same_point_radius = 2.0 * scene.weld + SAME_CONTACT * scene.radius;
        let mut manifolds = ArrayVec::<SurfaceContact, MAX_TRIANGLES>::new();
        let mut by_part = ArrayVec::<(u32, usize), MAX_TRIANGLES>::new();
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
        for &(_, index) in &by_part {
            emit(&manifolds[index]);
        }
    }

    /// The points that stand for a group's patches, in the order in which a solver should take them.
    #[inline(always)]
    fn reduce(&self, scene: &Scene, group: &Group) -> Chosen {
        let deepest = group[0];
        let mut chosen = Chosen::new();
        if scene.kind == Primitive::Sphere || (group.len() == 1 && deepest.corners.len() == 1) {
            let point = self.corners[deepest.corners.start].point;
            let point = WidePoint { distance: deepest.nearest.distance, ..point };
            chosen.push((point, deepest.triangle));
            return chosen;
        }
        let breadth = 2.0 * scene.half.max(DVec3::splat(scene.radius)).min_element();
        let limits = scene.limits(deepest.size).for_breadth(breadth);
        let choices = match scene.kind {
            Primitive::Capsule => self.capsule_ends(group, &limits),
            _ => self.spanning_corners(group, &limits),
        };
        let corners = choices.map(|choice| self.tagged(choice.tag));
        let mut points = corners.map(|corner| corner.point);
        for (point, choice) in points.iter_mut().zip(&choices) {
            *point = WidePoint { id: choice.id, ..*point }.only_if(choice.is_present());
        }
        let points = reduce::with_deepest(points, &deepest.nearest.into(), &limits);
        for (point, corner) in points.into_iter().zip(corners).filter(|it| it.0.is_present()) {
            // A point that has given way to the deepest belongs to that one's triangle.
            let is_replaced = DVec3::from(point.on_a) != corner.point.on_a.into();
            chosen.push((point, if is_replaced { deepest.triangle } else { corner.triangle }));
        }
        chosen
    }

    /// A candidate's tag is the index of its corner.
    #[inline(always)]
    fn tagged(&self, tag: f64) -> &Corner {
        &self.corners[tag as u32 as usize]
    }

    /// The two corners that are farthest apart along a capsule.
    #[inline(always)]
    fn capsule_ends(&self, group: &Group, limits: &Limits<f64>) -> [Choice<f64>; 4] {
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
        // The ends come in order of id, and never share one.
        let [first, second] = if second.id < first.id { [second, first] } else { [first, second] };
        [first, Choice { id: second.id.max(first.id + 1.0), ..second }, none, none]
    }

    /// Up to four corners that span the patches under a box.
    #[inline(always)]
    fn spanning_corners(&self, group: &Group, limits: &Limits<f64>) -> [Choice<f64>; 4] {
        // Seen along the body's nearest axis, the corners keep their places while the normal wavers.
        let axis = group[0].nearest.normal.abs().max_position();
        let mut candidates = ArrayVec::<Candidate<f64>, MAX_CORNERS>::new();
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
            choice.id = self.tagged(choice.tag).point.id;
        }
        reduce::sort(&mut choices);
        choices
    }

    /// A patch that seams cut may have more corners than a manifold has points. Those of the box bear its
    /// load, so each of them takes the place of the nearest choice that is not one.
    fn restore_box_corners(&self, choices: &mut [Choice<f64>; 4], candidates: &[Candidate<f64>]) {
        let slot = |tag: f64| self.tagged(tag).slot as usize;
        for corner in candidates.iter().filter(|it| BOX_CORNERS.contains(&slot(it.tag))) {
            // A corner on a seam is a candidate of both triangles.
            if choices.iter().any(|it| it.is_present() && slot(it.tag) == slot(corner.tag)) {
                continue;
            }
            let squared_distance = |choice: &Choice<f64>| (choice.at - corner.at).length_squared();
            let others = choices
                .iter_mut()
                .filter(|it| it.is_present() && !BOX_CORNERS.contains(&slot(it.tag)));
            if let Some(nearest) =
                others.min_by(|p, q| squared_distance(p).total_cmp(&squared_distance(q)))
            {
                nearest.at = corner.at;
                nearest.tag = corner.tag;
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

    /// The contact has no points yet.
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
        let to_a = if self.is_ground_first { 0.0 } else { distance };
        let on_a = DVec3::from(point.on_a) + normal * to_a;
        ContactPoint { on_a: self.body.frame.point(on_a), distance, id: point.id as u32 ^ tag }
    }
}
