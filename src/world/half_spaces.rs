//! The candidates of half-spaces, which have no bounds and so are in no tree. Each walks the trees
//! for the boxes that reach it.

use glam::Vec3;

use super::body_set::Bodies;
use super::proxies::Proxies;
use super::sweep_starts::Sweeps;
use crate::broad::cpu::ProxyTree;
use crate::error::{Error, Result};
use crate::math::Vector;
use crate::shape::Geometry;
use crate::util::bit_set::BitSet;

pub(super) struct HalfSpaceSearch<'a, V: Vector> {
    pub bodies: Bodies<'a, V>,
    pub sweeps: &'a Sweeps<V>,
    pub margin: f32,
    pub limit: usize,
}

impl<V: Vector> HalfSpaceSearch<'_, V> {
    /// Adds the pairs with a half-space in them: all, or those of the bodies that the trees were
    /// last searched for, which are `changed`.
    pub(super) fn find(
        &self,
        proxies: &Proxies,
        changed: Option<&BitSet>,
        pairs: &mut Vec<[u32; 2]>,
    ) -> Result<()> {
        let is_changed = |body| changed.is_none_or(|changed| changed.contains(body));
        let (trees, [moving_planes, static_planes]) = (&proxies.trees, &proxies.half_spaces);
        for &plane in moving_planes.iter().chain(static_planes) {
            let meets_statics = !self.bodies.slots[plane as usize].is_static;
            if is_changed(plane) {
                let statics = trees.statics.trees().filter(|_| meets_statics);
                trees.moving.trees().chain(statics).for_each(|tree| self.walk(plane, tree, pairs));
                let statics = static_planes.iter().take_while(|_| meets_statics);
                let others = moving_planes.iter().chain(statics).filter(|&&other| {
                    (plane < other || !is_changed(other)) && self.bodies.may_pair(plane, other)
                });
                pairs.extend(others.map(|&other| [plane.min(other), plane.max(other)]));
            } else {
                let probes = &trees.probes()[..1 + usize::from(meets_statics)];
                probes.iter().for_each(|tree| self.walk(plane, tree, pairs));
            }
            if pairs.len() > self.limit {
                return Err(Error::over_pair_limit(self.limit));
            }
        }
        Ok(())
    }

    fn walk(&self, plane: u32, tree: &ProxyTree, pairs: &mut Vec<[u32; 2]>) {
        let Some(posed) = self.bodies.posed(plane) else { return };
        let &Geometry::HalfSpace(normal) = posed.geometry() else { return };
        let normal = match self.sweeps.origin_of(plane) {
            // A plane that turns passes through bodies at any distance.
            Some(_) => Vec3::ZERO,
            None => posed.frame(posed.position()).vector(normal).as_vec3(),
        };
        let (filter, sphere) = self.bodies.filter(plane);
        let half_space = (posed.pose().position().to_vec3(), normal, self.margin);
        tree.bvh.slots_below(half_space, filter, |slot| {
            let other = tree.bvh.order()[slot];
            if !sphere.related(&tree.spheres[slot]) {
                pairs.push([plane.min(other), plane.max(other)]);
            }
        });
    }
}
