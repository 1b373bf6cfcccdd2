//! The pairs of leaves that are within a margin, which are also each other's neighbours.

use std::cell::OnceCell;

use glam::{DVec3, Vec3};

use crate::bvh::Bvh;
use crate::math::tolerance::{DEEP, PADDING_CULL, WITNESS};
use crate::math::{Aabb3, DAabb};
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior;
use crate::query::leaves::Leaves;
use crate::query::sub_shapes::{Near, PartId, STOP, Search, SubShape, any_leaf_near};
use crate::shape::Core;

/// A longer list is searched through a tree.
pub(super) const FEW: usize = 24;

/// Where thousands of leaves meet, as in a fan, a tree is no help. So that time stays linear, a
/// search for a neighbour gives up after this many.
pub(super) const PATIENT: usize = 512;

/// Stands for a leaf that is one of the shapes themselves.
const WHOLE: u32 = u32::MAX;

/// The contact of two leaves, as if they stood alone.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub nearest: ClosestPoints,
    pub ids: [PartId; 2],
    /// How far from the truth its points may be.
    pub tolerance: f64,
    /// See [`Leaves::is_behind`]. It is then only a neighbour to others.
    pub is_behind: bool,
    /// Whether it is with the outline of the leaf's polygon, and not with the leaf.
    pub is_on_outline: bool,
    /// Places in `Touches::parts`, or [`WHOLE`].
    leaves: [u32; 2],
}

pub(super) struct Touches<'a> {
    /// The deepest first.
    pub list: Vec<Touch>,
    pub margin: f64,
    /// The most that rounding may have moved a leaf from its neighbours.
    pub weld: f64,
    pub shapes: [&'a [SubShape<'a>]; 2],
    parts: Vec<SubShape<'a>>,
    trees: [OnceCell<Bvh>; 2],
}

impl ClosestPoints {
    /// With a as side 0 and b as side 1, the same from that side; and so also back again.
    #[inline(always)]
    pub fn seen_from(self, side: usize) -> Self {
        if side == 0 { self } else { self.flipped() }
    }
}

impl<'a> Touches<'a> {
    /// `None` if nothing is within `margin`. Otherwise it also holds what rounding may have put just
    /// beyond. Unless `all` are wanted, it may leave out those that can't be the deepest.
    pub fn new(shapes: [&'a [SubShape<'a>]; 2], margin: f64, all: bool) -> Option<Self> {
        let joined = shapes.iter().flat_map(|side| side.iter()).filter(|shape| shape.is_joined);
        let weld = joined.map(SubShape::weld).fold(0.0, f64::max);
        let (mut list, mut parts) = (Vec::new(), Vec::new());
        let (reach, mut is_within) = (margin + 4.0 * weld, false);
        let (mut limit, mut is_sunk) = (reach, false);
        let mut add = |pair: [&SubShape<'a>; 2]| {
            if let Some(both) = Leaves::new(pair)
                && let Some(nearest) = both.rough_contact(reach)
            {
                let tolerance = both.convex().map_or(0.0, |pair| WITNESS * pair.tolerance());
                let is_behind = both.is_behind(&nearest);
                is_within = is_within
                    || (!is_behind
                        && (nearest.distance < margin - weld - tolerance || both.within(margin)));
                if nearest.distance <= limit {
                    let ids = [pair[0].id, pair[1].id];
                    if list.is_empty() {
                        list.reserve(8);
                        parts.reserve(6);
                    }
                    let mut keep = |leaf: &SubShape<'a>| {
                        if !leaf.is_part {
                            return WHOLE;
                        }
                        parts.push(leaf.clone());
                        parts.len() as u32 - 1
                    };
                    let (leaves, is_on_outline) = ([keep(pair[0]), keep(pair[1])], false);
                    list.push(Touch { nearest, ids, tolerance, is_behind, is_on_outline, leaves });
                }
                if is_within && !all && !is_behind {
                    limit = limit.min(nearest.distance.max(0.0) + 4.0 * weld + 2.0 * tolerance);
                }
            }
            limit
        };
        let mut within = reach;
        for pair in shapes[0].iter().flat_map(|a| shapes[1].iter().map(move |b| [a, b])) {
            interior::sunk(pair, &mut |pair| (within, is_sunk) = (add(pair), true));
            within = within.min(Near.walk(pair, [0.0, within], &mut |pair, _| add(pair)));
        }
        list.retain(|touch| touch.nearest.distance <= limit);
        if !is_within {
            return None;
        }
        let mut all = Self { list, margin, weld, shapes, parts, trees: Default::default() };
        if is_sunk {
            all.keep_only_tangents();
        }
        all.sort();
        Some(all)
    }

    pub fn sort(&mut self) {
        self.list.sort_unstable_by(|p, q| {
            p.nearest.distance.total_cmp(&q.nearest.distance).then_with(|| p.ids.cmp(&q.ids))
        });
    }

    #[inline(always)]
    pub fn leaves(&self, at: usize) -> [&SubShape<'a>; 2] {
        let touch = &self.list[at];
        let leaf = |side: usize| match self.parts.get(touch.leaves[side] as usize) {
            Some(part) => part,
            None => &self.shapes[side][touch.ids[side].body as usize],
        };
        [leaf(0), leaf(1)]
    }

    /// Only touches up to this distance have a say in that one's fate, so the margin has none.
    #[inline(always)]
    pub fn horizon(&self, at: usize) -> f64 {
        self.list[at].nearest.distance.max(0.0) + 2.0 * self.weld + self.list[at].tolerance
    }

    /// A point well inside what the leaf on `side` touches, if there is one.
    pub fn eye(&self, at: usize, side: usize) -> Option<DVec3> {
        let (own, other) = (self.leaves(at)[side], self.leaves(at)[1 - side]);
        match other.is_thin() {
            false => Some(other.placed()?.center()),
            true => {
                let root = &self.shapes[1 - side][other.id.body as usize];
                (root.size() < own.root.extent().size)
                    .then(|| root.frame.point(other.root.extent().center))
            }
        }
    }

    /// As [`Self::any_neighbour`], about a point of the leaf that lies `depth` into the other. If
    /// that is deep or the other is thin, the point may be beyond it, among leaves it does not touch.
    #[inline]
    pub fn any_neighbour_at(
        &self,
        (at, side): (usize, usize),
        (point, depth): (DVec3, f64),
        (distance, most): (f64, usize),
        mut test: impl FnMut(&SubShape) -> bool,
    ) -> Option<bool> {
        let (own, other) = (self.leaves(at)[side], self.leaves(at)[1 - side]);
        let is_beyond = depth > other.geometry.extent().inner.max(self.weld)
            || (!own.is_thin() && depth > DEEP * other.size());
        if !is_beyond {
            return self.any_neighbour((at, side), [point; 2], (distance, most), test);
        }
        let mut left = most.max(PATIENT);
        let found = any_leaf_near(self.shapes[side], point, distance, &mut |leaf| {
            left -= 1;
            left == 0 || (leaf.id != own.id && test(leaf))
        });
        (left > 0).then_some(found)
    }

    /// Whether `test` holds for another leaf on that side. It is asked about all that come within
    /// `distance` of the segment between `ends`, and perhaps more. `None` if those are over the `most`.
    #[inline]
    pub fn any_neighbour(
        &self,
        (at, side): (usize, usize),
        ends: [DVec3; 2],
        (distance, most): (f64, usize),
        mut test: impl FnMut(&SubShape) -> bool,
    ) -> Option<bool> {
        let mut ask = |other: usize| self.neighbour((at, side), other).is_some_and(&mut test);
        if self.list.len() <= FEW {
            return Some((0..self.list.len()).any(ask));
        }
        let tree = self.trees[side].get_or_init(|| {
            let everything = Aabb3::new(Vec3::splat(-1e30), Vec3::splat(1e30));
            let aabb = |leaf: &SubShape| {
                leaf.geometry.aabb(&leaf.frame).map_or(everything, DAabb::outward)
            };
            Bvh::from_boxes(
                &(0..self.list.len()).map(|k| aabb(self.leaves(k)[side])).collect::<Vec<_>>(),
            )
        });
        let padding = distance + PADDING_CULL * (ends[0].length() + ends[1].length());
        let (start, mut found) = (DAabb::of([ends[0]]).grown(padding).outward(), Some(false));
        let (limit, mut left) = (f32::from(ends[0] != ends[1]), most);
        let visit = |other: u32| {
            if found == Some(false) {
                left -= 1;
                found = Some(ask(other as usize)).filter(|&found| found || left > 0);
            }
            if found == Some(false) { limit } else { STOP as f32 }
        };
        match ends[0] == ends[1] {
            true => tree.nearest(start, limit, visit),
            false => tree.along(start, (ends[1] - ends[0]).as_vec3(), limit, visit),
        }
        found
    }

    #[inline(always)]
    fn neighbour(&self, (at, side): (usize, usize), other: usize) -> Option<&SubShape<'a>> {
        let touch = &self.list[other];
        (touch.nearest.distance <= self.horizon(at) && touch.ids[side] != self.list[at].ids[side])
            .then(|| self.leaves(other)[side])
            .filter(|leaf| !leaf.is_tangent())
    }

    /// Whether a triangle on that side stands between `point` and what the leaf touches.
    pub fn is_hidden(&self, (at, side): (usize, usize), point: DVec3) -> bool {
        let Some(eye) = self.eye(at, side) else { return false };
        let weld = self.leaves(at)[side].weld();
        let hides = |other: &SubShape| other.hides(point, eye, weld.max(other.weld()));
        let is_sphere = matches!(self.leaves(at)[1 - side].core(), Some(Core::Point));
        let search = || self.any_neighbour((at, side), [point, eye], (self.weld, PATIENT), hides);
        // What hides a point is deeper than it, and from a sphere it is among the deepest of all.
        (!is_sphere).then(search).flatten().unwrap_or_else(|| {
            (0..at.min(FEW)).any(|other| self.neighbour((at, side), other).is_some_and(hides))
        })
    }
}
