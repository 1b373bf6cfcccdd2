//! The pairs of triangles of two meshes that are near each other, by descending both trees at once.
//!
//! Each step opens the larger of two boxes and culls its children by the other, as in Gottschalk, Lin
//! and Manocha, "OBBTree" (1996). So the work follows the line along which the meshes cross, and not
//! the triangles that lie within the other's bounds.

use fearless_simd::dispatch;
use glam::{DVec3, Vec3};

use super::mesh::Mesh;
use super::node::rounded_limit;
use super::tree::Subtree;
use super::{Composite, Kind, Part, Probe};
use crate::bvh::{WIDTH, lanes};
use crate::math::tolerance::PADDING_CULL;
use crate::math::{DAabb, Isometry};
use crate::util::simd::level;

/// Takes a part of each mesh, with its index. Returns the search's new limit, and a negative one ends it.
pub(crate) type VisitPair<'v, 'a> = dyn FnMut([(Part<'a>, u32); 2]) -> f64 + 'v;

/// A subtree, and its box in its own mesh's frame.
#[derive(Clone, Copy)]
struct Branch {
    subtree: Subtree,
    aabb: DAabb,
}

struct Descent<'s, 'v, 'a> {
    meshes: [&'s Mesh; 2],
    reaches: [f64; 2],
    /// The frame of the other mesh within each.
    others: [Isometry; 2],
    limit: f64,
    visit: &'s mut VisitPair<'v, 'a>,
}

impl Composite {
    /// Visits the pairs of parts that are within `limit`, and perhaps a few more, if both shapes are
    /// meshes. Returns whether they are.
    pub fn near_mesh(
        &self,
        other: &Self,
        frames: [&Isometry; 2],
        limit: f64,
        visit: &mut VisitPair,
    ) -> bool {
        let (Kind::Mesh(first), Kind::Mesh(second)) = (&self.kind, &other.kind) else {
            return false;
        };
        if !(first.can_cull() && second.can_cull()) {
            return false;
        }
        let root = |whole: &Self| Branch { subtree: Subtree::ROOT, aabb: whole.local_aabb };
        let mut descent = Descent {
            meshes: [first, second],
            reaches: [self.extent.reach, other.extent.reach],
            others: [frames[0].local(frames[1]), frames[1].local(frames[0])],
            limit,
            visit,
        };
        descent.descend([root(self), root(other)]);
        true
    }
}

impl Descent<'_, '_, '_> {
    fn descend(&mut self, branches: [Branch; 2]) {
        let side = match branches.map(|branch| branch.subtree.leaf()) {
            [Some(first), Some(second)] => {
                return self.pair_leaves([first, second], branches[0].aabb);
            }
            [Some(_), None] => 1,
            [None, Some(_)] => 0,
            [None, None] => {
                let [first, second] = branches.map(|branch| branch.aabb.half().length_squared());
                usize::from(second > first)
            }
        };
        let mesh = self.meshes[side];
        let probe = self.probe(side, branches[1 - side].aabb);
        let middle = probe.frame.position;
        let mut probe = probe.rounded(self.reaches[side], DVec3::ZERO);
        probe.is_slanted = true;
        let node = mesh.tree().node(branches[side].subtree);
        let limit = rounded_limit(self.limit);
        let scale = mesh.scale().as_vec3();
        let (hits, gaps) = dispatch!(level(), simd => node.near(simd, scale, &probe, limit));

        // Of boxes that overlap, those whose middles are nearest are likeliest to hold a touch.
        let mut children = [(0.0, 0.0, branches[side]); WIDTH];
        let mut count = 0;
        for lane in lanes(hits & node.used) {
            let aabb =
                DAabb::of(node.get(lane).map(|corner: Vec3| corner.as_dvec3() * mesh.scale()));
            let branch = Branch { subtree: Subtree::child(node, lane), aabb };
            children[count] = (gaps[lane].max(0.0), aabb.center().distance_squared(middle), branch);
            count += 1;
        }
        let children = &mut children[..count];
        children.sort_by(|p, q| p.0.total_cmp(&q.0).then(p.1.total_cmp(&q.1)));
        for &mut (gap, _, child) in children {
            if gap <= rounded_limit(self.limit) {
                let mut branches = branches;
                branches[side] = child;
                self.descend(branches);
            }
        }
    }

    /// `first_aabb` is that of the first leaf.
    fn pair_leaves(&mut self, leaves: [u32; 2], first_aabb: DAabb) {
        let [first, second] = self.meshes;
        let around_first = self.probe(1, first_aabb).rounded(self.reaches[1], DVec3::ZERO);
        second.near_in_leaf(leaves[1], &around_first, self.limit, &mut |theirs, their_index, _| {
            let corners = match theirs {
                Part::Triangle { corners, .. } => corners,
                Part::Segment { ends: [from, to], .. } => [from, to, to],
                _ => return self.limit,
            };
            let aabb = DAabb::of(corners.map(|corner| self.others[0].point(corner)));
            let probe =
                Probe::oriented(aabb, &Isometry::IDENTITY).rounded(self.reaches[0], DVec3::ZERO);
            first.near_in_leaf(leaves[0], &probe, self.limit, &mut |ours, our_index, _| {
                self.limit =
                    self.limit.min((self.visit)([(ours, our_index), (theirs, their_index)]));
                self.limit
            });
            self.limit
        });
    }

    /// Around a box of the other mesh, in the frame of the one on `side`.
    fn probe(&self, side: usize, aabb: DAabb) -> Probe {
        Probe::oriented(aabb, &self.others[side]).grown(PADDING_CULL * self.reaches[1 - side])
    }
}
