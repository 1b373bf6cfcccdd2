//! The pairs of triangles of two meshes that are near each other, by descending both trees at once.
//!
//! Each step opens the larger of two boxes and culls its children by the other, as in Gottschalk, Lin
//! and Manocha, "OBBTree" (1996). So the work follows the line along which the meshes cross, and not
//! the triangles that lie within the other's bounds.
//!
//! Boxes bound a distance poorly. So a search for the nearest pair also culls along the normal of the
//! best pair so far, which leaves only what sticks out past that pair.

use std::cell::Cell;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

use super::Mesh;
use super::pair_culling::{LeafPair, LocalBox, View};
use crate::bvh::lanes;
use crate::math::Isometry;
use crate::math::tolerance::PADDING_CULL;
use crate::shape::composite::node::{in_order, rounded_limit};
use crate::shape::composite::tree::Subtree;
use crate::shape::composite::{Composite, Kind, PartGeometry};
use crate::util::simd::level;

/// Takes a part of each mesh, with its index. Returns the search's new limit, and a negative one ends it.
pub(crate) type VisitPair<'v, 'a> = dyn FnMut([(PartGeometry<'a>, u32); 2]) -> f64 + 'v;

/// A subtree, and its box in its own mesh's frame.
#[derive(Clone, Copy)]
struct Branch {
    subtree: Subtree,
    bounds: LocalBox,
}

/// Its lengths are in a unit that brings every coordinate within ±1, so that no product overflows.
struct Descent<'s, 'v, 'a> {
    meshes: [&'s Mesh; 2],
    frames: [&'s Isometry; 2],
    views: [View; 2],
    per_unit: f64,
    /// It is padded for rounding, and is negative once the search has ended.
    limit: f32,
    axis: &'s Cell<DVec3>,
    visit: &'s mut VisitPair<'v, 'a>,
}

impl Composite {
    /// Visits the pairs of parts that are within `limit`, and perhaps a few more, if both shapes are
    /// meshes. Returns whether they are.
    ///
    /// `axis` is zero, or a unit vector from this mesh to the other along which they are likely to be
    /// apart. It only speeds the search, and `visit` may change it.
    pub fn near_mesh(
        &self,
        other: &Self,
        frames: [&Isometry; 2],
        limit: f64,
        axis: &Cell<DVec3>,
        visit: &mut VisitPair,
    ) -> bool {
        let (Kind::Mesh(first), Kind::Mesh(second)) = (&self.kind, &other.kind) else {
            return false;
        };
        let offset = frames[0].position.distance(frames[1].position);
        let per_unit = (self.extent.reach + other.extent.reach + offset).recip();
        let views = [
            View::new(first.scale(), &frames[0].local(frames[1]), per_unit),
            View::new(second.scale(), &frames[1].local(frames[0]), per_unit),
        ];
        if !views.iter().all(|view| view.scale.is_finite()) {
            return false;
        }
        let root = |whole: &Self| Branch {
            subtree: Subtree::ROOT,
            bounds: LocalBox {
                center: (whole.local_aabb.center() * per_unit).as_vec3(),
                half: (whole.local_aabb.half() * per_unit).as_vec3(),
            },
        };
        let meshes = [first, second];
        let mut descent =
            Descent { meshes, frames, views, per_unit, limit: f32::INFINITY, axis, visit };
        descent.narrow(limit);
        descent.descend(&[root(self), root(other)]);
        true
    }
}

impl Descent<'_, '_, '_> {
    /// Takes a new limit, and the axis as it now stands.
    fn narrow(&mut self, limit: f64) {
        let padding = if limit < 0.0 { 0.0 } else { PADDING_CULL as f32 };
        self.limit = self.limit.min(rounded_limit(limit * self.per_unit) + padding);
        let axis = self.axis.get();
        self.views[0].axis = self.frames[0].local_vector(axis).as_vec3();
        self.views[1].axis = self.frames[1].local_vector(-axis).as_vec3();
    }

    fn descend(&mut self, branches: &[Branch; 2]) {
        let [first, second] = branches;
        let side = match [first.subtree.leaf(), second.subtree.leaf()] {
            [Some(ours), Some(theirs)] => {
                return dispatch!(level(), simd => self.pair_leaves(simd, [ours, theirs], first.bounds));
            }
            [Some(_), None] => 1,
            [None, Some(_)] => 0,
            [None, None] => usize::from(
                second.bounds.half.length_squared() > first.bounds.half.length_squared(),
            ),
        };
        dispatch!(level(), simd => self.open(simd, branches, side));
    }

    #[inline(always)]
    fn open<S: Simd>(&mut self, simd: S, branches: &[Branch; 2], side: usize) {
        let node = self.meshes[side].tree().node(branches[side].subtree);
        let other = &branches[1 - side];
        let other_view = &self.views[1 - side];
        let other_top = match other.subtree.leaf() {
            Some(leaf) if other_view.axis != Vec3::ZERO => {
                other_view.top_of_leaf(simd, self.meshes[1 - side].leaf(leaf))
            }
            _ => other.bounds.top(other_view.axis),
        };
        let children = self.views[side].children(simd, node, other.bounds, other_top);

        let mut waiting = children.within(simd, self.limit) & node.used;
        let cheaper =
            |j: usize, k: usize| if children.costs[k] < children.costs[j] { k } else { j };
        let mut pair = *branches;
        while let Some(lane) = lanes(waiting).reduce(cheaper) {
            waiting ^= 1 << lane;
            if children.gaps[lane] <= self.limit {
                let subtree = Subtree::child(node, lane);
                pair[side] = Branch { subtree, bounds: children.bounds(lane) };
                self.descend(&pair);
            }
        }
    }

    #[inline(always)]
    fn pair_leaves<S: Simd>(&mut self, simd: S, leaves: [u32; 2], first_bounds: LocalBox) {
        let [first, second] = self.meshes;
        let (ours, theirs) = (first.leaf(leaves[0]), second.leaf(leaves[1]));
        let pair = LeafPair::new(simd, [ours, theirs], &self.views);
        for their_lane in lanes(pair.seconds_near(first_bounds, self.limit) & theirs.used(simd)) {
            let (hits, gaps) = pair.firsts_near(their_lane, self.limit);
            in_order((hits & ours.used(simd), gaps), self.limit, |our_lane, _, _| {
                if let Some(our_part) = first.part(ours, our_lane)
                    && let Some(their_part) = second.part(theirs, their_lane)
                {
                    let limit = (self.visit)([
                        (our_part, ours.indices[our_lane]),
                        (their_part, theirs.indices[their_lane]),
                    ]);
                    self.narrow(limit);
                }
                self.limit
            });
        }
    }
}
