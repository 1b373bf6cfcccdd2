//! The candidates of half-spaces, which have no bounds and so are in no tree. Each walks the trees
//! for the boxes that reach it.

use glam::Vec3;

use super::body_set::Bodies;
use super::proxies::Proxies;
use super::sweep_starts::Sweeps;
use crate::broad::cpu::ProxyTree;
use crate::bvh::{FilteredAabb, HalfSpace};
use crate::error::{Error, Result};
use crate::math::Vector;
use crate::util::bit_set::BitSet;

/// This many half-spaces test every body sooner than the trees are brought up to date for them.
const FEW: usize = 4;

pub(super) struct HalfSpaceSearch<'a, V: Vector> {
    pub bodies: Bodies<'a, V>,
    pub sweeps: &'a Sweeps<V>,
    pub margin: f32,
    pub limit: usize,
}

impl<V: Vector> HalfSpaceSearch<'_, V> {
    /// Adds the pairs with a half-space in them: all, or those of the `changed` bodies.
    pub(super) fn find(
        &self,
        proxies: &mut Proxies,
        changed: Option<&BitSet>,
        pairs: &mut Vec<[u32; 2]>,
    ) -> Result<()> {
        let Proxies { list, tracked, half_spaces: [moving_planes, static_planes], .. } = proxies;
        let count = moving_planes.len() + static_planes.len();
        if count == 0 {
            return Ok(());
        }
        if count > FEW || changed.is_some() {
            tracked.update(list);
        }
        changed.inspect(|changed| tracked.set_probes(list, changed));
        let is_changed = |body| changed.is_none_or(|changed| changed.contains(body));
        for &plane in moving_planes.iter().chain(&*static_planes) {
            let (Some(half_space), (filter, kin)) =
                (self.half_space(plane), self.bodies.filter(plane))
            else {
                continue;
            };
            let is_static = self.bodies.slots[plane as usize].is_static;
            let space = self.bodies.space(plane);
            let groups = if is_static { 1 } else { 2 };
            let anywhere = FilteredAabb { min: Vec3::MIN, max: Vec3::MAX, ..filter };
            // A tree's box may be larger than the body's own, which decides.
            let offer = |other: u32, pairs: &mut Vec<_>| {
                let proxy = &list[other as usize];
                if half_space.meets(&proxy.aabb)
                    && anywhere.meets(&proxy.aabb)
                    && !kin.related(&proxy.sphere)
                    && space.meets(proxy.space)
                {
                    pairs.push([plane.min(other), plane.max(other)]);
                }
            };
            let walk = |tree: &ProxyTree, pairs: &mut _| {
                tree.bvh.slots_below(&half_space, (&anywhere, space), |slot| {
                    offer(tree.bvh.order()[slot], pairs)
                });
            };
            if is_changed(plane) {
                for forest in &[&tracked.trees.moving, &tracked.trees.statics][..groups] {
                    match forest.is_up_to_date() {
                        true => forest.trees().for_each(|tree| walk(tree, pairs)),
                        false => forest.members().iter().for_each(|other| offer(other, pairs)),
                    }
                }
                let statics = static_planes.iter().take_while(|_| !is_static);
                let others = moving_planes.iter().chain(statics).filter(|&&other| {
                    (plane < other || !is_changed(other)) && self.bodies.may_pair(plane, other)
                });
                pairs.extend(others.map(|&other| [plane.min(other), plane.max(other)]));
            } else {
                tracked.trees.probes[..groups].iter().for_each(|tree| walk(tree, pairs));
            }
            if pairs.len() > self.limit {
                return Err(Error::over_pair_limit(self.limit));
            }
        }
        Ok(())
    }

    fn half_space(&self, plane: u32) -> Option<HalfSpace> {
        let posed = self.bodies.posed(plane)?;
        let normal = match self.sweeps.origin_of(plane) {
            // A plane that turns passes through bodies at any distance.
            Some(_) => Vec3::ZERO,
            None => posed.plane_normal()?.as_vec3(),
        };
        let own = self.bodies.lookahead(plane).unwrap_or_default();
        let margin = self.margin + own.margin + own.motion.to_vec3().length();
        Some(HalfSpace { point: posed.pose().position().to_vec3(), normal, margin })
    }
}
