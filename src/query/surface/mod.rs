//! Contacts with the one surface that a composite's parts make, or several static bodies.
//!
//! Each pair of leaves first gives its own contact. That is *real* unless a neighbour goes on past
//! its point along its normal, or stands between that point and the other shape. One that is not
//! real is corrected or dropped. Neighbours are the other leaves within the margin, so nothing is
//! stored, and unwelded vertices, T-junctions and overlapping parts need no repair.
//!
//! The aim is that of Jolt's enhanced internal edge removal and Box2D's chain segments, which both
//! need vertices to be shared.

mod bodies;
mod correction;
mod faces;
mod inside;
mod manifolds;
mod touches;

use std::cell::OnceCell;

use glam::DVec3;

use self::correction::Correction;
pub(crate) use self::faces::Face;
pub(crate) use self::manifolds::Merging;
use self::touches::{FEW, PATIENT, Touches};
use super::convex::pair::ClosestPoints;
use super::leaves::{Leaves, Points, is_backward};
use super::sub_shapes::{PartId, SubShape};
use crate::math::tolerance::{CLEARED_SOONER, COPLANAR, LEAST_LEAN, SAME_CONTACT, TOUCH};

/// How many real contacts are compared with each that is not, so that the work stays linear.
const MOST_MODELS: usize = 16;

/// A contact with the surface.
#[derive(Clone, Copy)]
pub(crate) struct Real {
    pub nearest: ClosestPoints,
    pub ids: [PartId; 2],
    /// Its manifold, or none if that has not been needed.
    pub points: Points,
    /// Its place among the touches.
    at: usize,
}

/// The deepest real contact between two sides, each of one or more shapes. Of equals it is that of
/// the lowest parts. There is one whenever two leaves are within `margin`.
pub(crate) fn deepest(shapes: [&[SubShape]; 2], margin: f64) -> Option<Real> {
    if let Some(pair) = lone_leaves(shapes) {
        let nearest = Leaves::new(pair)?.contact(margin)?;
        return Some(Real { nearest, ids: Default::default(), points: Points::NONE, at: 0 });
    }
    Touches::new(shapes, margin, false)?.real_contacts().first().copied()
}

/// All the real contacts, the deepest first.
pub(crate) fn contacts(shapes: [&[SubShape]; 2], margin: f64) -> Vec<Real> {
    Touches::new(shapes, margin, true).map_or(Vec::new(), |mut all| all.real_contacts())
}

/// Gives `emit` the real contacts with their manifolds, in order of their parts. Returns the
/// [`deepest`].
pub(crate) fn manifolds(
    shapes: [&[SubShape]; 2],
    margin: f64,
    merging: Merging,
    emit: &mut dyn FnMut(&Real),
) -> Option<Real> {
    if let Some(pair) = lone_leaves(shapes) {
        let leaves = Leaves::new(pair)?;
        let nearest = leaves.contact(margin)?;
        let real = Real {
            nearest,
            ids: Default::default(),
            points: leaves.manifold(&nearest, margin),
            at: 0,
        };
        emit(&real);
        return Some(real);
    }
    let mut touches = Touches::new(shapes, margin, true)?;
    let mut all = touches.real_contacts();
    let deepest = all.first().copied();
    touches.finish_manifolds(&mut all, merging);
    all.iter().for_each(emit);
    deepest
}

#[inline]
fn lone_leaves<'s, 'a>(shapes: [&'s [SubShape<'a>]; 2]) -> Option<[&'s SubShape<'a>; 2]> {
    let [[a], [b]] = shapes else { return None };
    (!a.is_joined && !b.is_joined).then_some([a, b])
}

impl Touches<'_> {
    /// The deepest first.
    fn real_contacts(&mut self) -> Vec<Real> {
        self.measure_to_outlines();
        let (mut all, mut buried) = (Vec::<Real>::with_capacity(self.list.len()), Vec::new());
        for (at, touch) in self.list.iter().enumerate().filter(|(_, touch)| !touch.is_behind) {
            match self.buried_side(at, all.last()) {
                Some(side) => buried.push((at, side)),
                None => all.push(Real {
                    nearest: touch.nearest,
                    ids: touch.ids,
                    at,
                    points: Points::NONE,
                }),
            }
        }
        if !buried.is_empty() {
            self.correct(&buried, &mut all);
        }
        all.sort_unstable_by(|p, q| {
            p.nearest.distance.total_cmp(&q.nearest.distance).then_with(|| p.ids.cmp(&q.ids))
        });
        let first = self.list.iter().position(|touch| !touch.is_behind).unwrap_or(0);
        if all.first().is_none_or(|deepest| deepest.nearest.distance > self.horizon(first)) {
            all.retain(|real| real.at != first);
            all.insert(0, self.last_resort(first));
        }
        let reach = self.margin.max(self.horizon(first));
        all.retain(|real| real.nearest.distance <= reach);
        for real in &mut all {
            real.nearest.distance = real.nearest.distance.min(self.margin);
            real.points
                .iter_mut()
                .for_each(|point| point.distance = point.distance.min(self.margin));
        }
        all
    }

    /// The side on which a touch is not real; the larger shape's if on both.
    fn buried_side(&self, at: usize, last_real: Option<&Real>) -> Option<usize> {
        let (leaves, nearest) = (self.leaves(at), self.list[at].nearest);
        // A half-space's normal is the only one that it can push along.
        if leaves.iter().any(|leaf| leaf.placed().is_none()) {
            return None;
        } else if is_backward(leaves, nearest.normal) {
            let backward =
                |side: usize| Some(leaves[side].front()?.dot(nearest.seen_from(side).normal));
            return Some(usize::from(backward(1).unwrap_or(1.0) < backward(0).unwrap_or(1.0)));
        }
        // Many triangles may share the one vertex that is touched.
        let is_twin = |real: &Real| {
            real.nearest.on_a.distance_squared(nearest.on_a) <= self.weld * self.weld
                && nearest.distance - real.nearest.distance <= self.weld
                && real.nearest.normal.dot(nearest.normal) > 1.0 - TOUCH
                && (0..2).all(|side| {
                    let has_face =
                        |at| self.leaves(at)[side].has_face_along(nearest.seen_from(side).normal);
                    has_face(at) == has_face(real.at)
                })
        };
        if last_real.is_some_and(is_twin) {
            return None;
        }
        let first = usize::from(leaves[1].root.extent().size > leaves[0].root.extent().size);
        [first, 1 - first]
            .into_iter()
            .find(|&side| leaves[side].is_joined && self.is_buried(at, side))
    }

    fn is_buried(&self, at: usize, side: usize) -> bool {
        let (own, touch) = (self.leaves(at)[side], &self.list[at]);
        let ClosestPoints { normal: outward, on_a: point, .. } = touch.nearest.seen_from(side);
        if own.id.path == 0 && self.shapes[side].len() == 1 && own.is_amid_triangle(point, outward)
        {
            return self.is_hidden((at, side), point);
        }
        let level = if touch.is_on_outline { point.dot(outward) } else { own.top(outward) };
        let has_face = OnceCell::new();
        let distance = self.weld + touch.tolerance + self.doubt(at, side, outward);
        let covers = |other: &SubShape| {
            if touch.is_on_outline && other.polygon() == own.polygon() {
                return false;
            }
            let (weld, rise) = (own.weld().max(other.weld()), other.top(outward) - level);
            // An edge that is flush with another leaf's face is no part of the surface either.
            let is_flush = || {
                !has_face.get_or_init(|| own.has_face_along(outward))
                    && other.has_face_along(outward)
            };
            let is_near = rise > weld || (rise >= -weld && is_flush());
            // Between the two there may be slivers that are too narrow to rise measurably.
            let is_level =
                |face: Face| (point - face.center).dot(face.normal).abs() <= weld + touch.tolerance;
            is_near
                && other.touches(point, distance)
                && (other.touches(point, weld + touch.tolerance)
                    || (rise > weld && other.face_toward(outward).is_some_and(is_level)))
        };
        // In a crowd the deepest are judged in full, and the rest must show a face to be real.
        let most =
            if at < FEW { usize::MAX } else { FEW.max(PATIENT * PATIENT / 8 / self.list.len()) };
        self.any_neighbour_at(
            (at, side),
            (point, -touch.nearest.distance),
            (distance, most),
            covers,
        )
        .unwrap_or(true)
            || self.is_hidden((at, side), point)
    }

    /// How far along a nearly level surface a touch's point may be from where that shows a rise.
    fn doubt(&self, at: usize, side: usize, outward: DVec3) -> f64 {
        let (own, other) = (self.leaves(at)[side], self.leaves(at)[1 - side]);
        let sliver = (own.weld() / LEAST_LEAN).min(SAME_CONTACT * other.size());
        // An iteration leaves the point short of the edge at which its normal says that it is.
        let face = other
            .placed()
            .filter(|other| other.convex.curved)
            .and_then(|_| own.face_toward(outward));
        let lean =
            face.map(|face| face.normal.cross(outward).length()).filter(|&lean| lean > LEAST_LEAN);
        sliver + lean.map_or(0.0, |lean| self.list[at].tolerance / lean)
    }

    /// Adds to `all` what becomes of the `buried` touches.
    fn correct(&self, buried: &[(usize, usize)], all: &mut Vec<Real>) {
        let is_repeat = |p: &Real, q: &Real| p.nearest.normal.dot(q.nearest.normal) > COPLANAR;
        let sound = all.len();
        for &(at, side) in buried {
            let found = Correction { touches: self, at, side }.find(&all[..sound.min(MOST_MODELS)]);
            all.extend(found);
        }
        if all[sound..].iter().all(|real| real.nearest.distance >= -self.weld) {
            return;
        }
        // A face may be exposed and yet be the long way out, as a floor's underside is.
        all[sound..].sort_unstable_by(|p, q| {
            q.nearest.distance.total_cmp(&p.nearest.distance).then_with(|| p.ids.cmp(&q.ids))
        });
        let (mut ways_out, mut place) = (Vec::<Real>::new(), 0);
        all.retain(|real| {
            place += 1;
            let [a, b] = self.leaves(real.at);
            let gap = |normal: DVec3| -b.top(-normal) - a.top(normal);
            let least = CLEARED_SOONER * real.nearest.distance + self.weld;
            if place > sound
                && least < 0.0
                && ways_out.iter().any(|way| gap(way.nearest.normal) > least)
            {
                return false;
            }
            if ways_out.len() < MOST_MODELS
                && self.list[real.at].nearest.distance <= 2.0 * self.weld
                && !ways_out.iter().any(|way| is_repeat(way, real))
            {
                ways_out.push(*real);
            }
            true
        });
    }
}
