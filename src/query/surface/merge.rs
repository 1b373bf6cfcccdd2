//! One manifold for each normal of each pair of bodies.

use std::collections::HashSet;

use glam::{DVec2, DVec3};

use super::contact::SurfaceContact;
use crate::math::tolerance::{COPLANAR, REDUCTION_SKEW};
use crate::math::{DAabb, by_value};
use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::reduce::{self, Candidate};
use crate::query::manifold::{ContactPoint, Limits, Points, WidePoint};

/// Normals are sorted along this unit vector, which is perpendicular to no common direction.
const SKEW: DVec3 = DVec3::new(0.48, 0.6, 0.64);

/// `contacts` come with the deepest first. A merged manifold has the normal of its deepest member,
/// and the lowest of their parts.
pub(super) fn merge_by_normal(contacts: &mut Vec<SurfaceContact>, weld: f64, is_planar: bool) {
    if contacts.len() < 2 {
        return;
    }
    let bodies = |contact: &SurfaceContact| contact.ids.map(|id| id.body);
    let key = |contact: &SurfaceContact| contact.nearest.normal.dot(SKEW);
    // Normals that are nearly equal have keys this near each other.
    let window = (2.0 - 2.0 * COPLANAR).sqrt();
    contacts.sort_by(|p, q| bodies(p).cmp(&bodies(q)).then(by_value(key(p), key(q))));
    let mut merged = 0;
    let mut start = 0;
    while let Some(&first) = contacts.get(start) {
        // The members of the first one's group are brought together behind it.
        let mut end = start + 1;
        for index in start + 1..contacts.len() {
            let contact = &contacts[index];
            if bodies(contact) != bodies(&first) || key(contact) > key(&first) + window {
                break;
            }
            if contact.nearest.normal.dot(first.nearest.normal) > COPLANAR {
                contacts[end..=index].rotate_right(1);
                end += 1;
            }
        }
        contacts[merged] = merge(&mut contacts[start..end], weld, is_planar);
        merged += 1;
        start = end;
    }
    contacts.truncate(merged);
}

fn merge(members: &mut [SurfaceContact], weld: f64, is_planar: bool) -> SurfaceContact {
    debug_assert!(!members.is_empty());
    if let [only] = members {
        return *only;
    }
    members.sort_unstable_by_key(|member| member.ids);
    let deepest = members.iter().min_by(|p, q| by_value(p.nearest.distance, q.nearest.distance));
    let deepest = deepest.unwrap_or(&members[0]);
    let all: Vec<_> = members.iter().flat_map(|member| member.points.iter().copied()).collect();
    let points = reduce_points(&all, &deepest.nearest, weld, is_planar);
    let mut point_parts = [[0; 2]; 4];
    for (parts, point) in point_parts.iter_mut().zip(points.iter()) {
        let has_point =
            |member: &&SurfaceContact| member.points.iter().any(|it| it.on_a == point.on_a);
        *parts = members.iter().find(has_point).unwrap_or(deepest).ids.map(|id| id.part);
    }
    SurfaceContact {
        nearest: deepest.nearest,
        points,
        point_parts: Some(point_parts),
        ..members[0]
    }
}

/// The deepest of the points and those that span the most.
fn reduce_points(
    points: &[ContactPoint],
    nearest: &ClosestPoints,
    weld: f64,
    is_planar: bool,
) -> Points {
    let (x, y) = nearest.normal.any_orthonormal_pair();
    let candidate = |(point, index): (&ContactPoint, u32)| {
        let at = DVec2::new(point.on_a.dot(x), point.on_a.dot(y));
        Candidate { at: at.into(), tag: f64::from(index), weight: 1.0 }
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
    let chosen =
        choices.map(|it| WidePoint::from(points[it.tag as usize]).only_if(it.is_present()));
    let contact = (*nearest).into();
    // A manifold in 2D has room for only two points.
    let kept: &[_] = if is_planar {
        &reduce::with_deepest([chosen[0], chosen[1]], &contact, &limits)
    } else {
        &reduce::with_deepest(chosen, &contact, &limits)
    };
    let mut found = Points::NONE;
    for point in kept {
        if point.is_present() {
            found.push(ContactPoint {
                on_a: point.on_a.into(),
                distance: point.distance,
                id: point.id as u32,
            });
        }
    }
    found
}

/// Mends the rare clash of two hashed ids among manifolds that name the same parts. `contacts` are in
/// order of parts.
pub(super) fn separate_keys(contacts: &mut [SurfaceContact]) {
    let parts = |contact: &SurfaceContact| contact.ids.map(|id| (id.body, id.part));
    debug_assert!(
        contacts.is_sorted_by_key(|SurfaceContact { ids: [a, b], .. }| (
            a.body, b.body, a.part, b.part
        ))
    );
    for run in contacts.chunk_by_mut(|p, q| parts(p) == parts(q)) {
        // The usual case needs no set.
        if let [only] = run
            && has_distinct_ids(&only.points)
        {
            continue;
        }
        let mut ids = HashSet::new();
        for point in run.iter_mut().flat_map(|contact| contact.points.iter_mut()) {
            while !ids.insert(point.id) {
                point.id = point.id.wrapping_add(1);
            }
        }
    }
}

fn has_distinct_ids(points: &[ContactPoint]) -> bool {
    (1..points.len()).all(|k| points[..k].iter().all(|earlier| earlier.id != points[k].id))
}
