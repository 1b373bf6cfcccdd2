//! The candidates of half-spaces, which have no bounds and so are in no tree. Each walks the trees
//! for the boxes that reach it.

use glam::Vec3;

use super::body_set::Bodies;
use super::flags::Flag;
use super::proxies::{HalfSpaces, Proxies};
use super::sweep_starts::Sweeps;
use crate::broad::cpu::{Forest, ProxyTree};
use crate::bvh::{FilteredAabb, HalfSpace};
use crate::error::{Error, Result};
use crate::math::Vector;
use crate::protocol::proxy::Proxy;
use crate::util::bit_set::BitSet;

/// This many half-spaces test every body sooner than the trees are brought up to date for them.
const MAX_BRUTE_FORCE: usize = 4;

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
        let Proxies { list, tracked, half_spaces, .. } = proxies;
        if half_spaces.len() == 0 {
            return Ok(());
        }
        if half_spaces.len() > MAX_BRUTE_FORCE || changed.is_some() {
            tracked.update(list);
        }
        if let Some(changed) = changed {
            tracked.set_probes(list, changed);
        }
        let trees = &tracked.trees;
        let is_changed = |body| changed.is_none_or(|changed| changed.contains(body));
        for body in half_spaces.iter() {
            let Some(half_space) = self.half_space(body) else { continue };
            let plane = Plane::new(body, half_space, self.bodies.filter(body), list);
            let pairs_with_statics = !self.bodies.is(body, Flag::Static);
            if is_changed(body) {
                plane.search_forest(&trees.moving, pairs);
                if pairs_with_statics {
                    plane.search_forest(&trees.statics, pairs);
                }
                self.pair_with_half_spaces(body, half_spaces, is_changed, pairs);
            } else {
                plane.search_tree(&trees.moving_probes, pairs);
                if pairs_with_statics {
                    plane.search_tree(&trees.static_probes, pairs);
                }
            }
            if pairs.len() > self.limit {
                return Err(Error::over_pair_limit(self.limit));
            }
        }
        Ok(())
    }

    /// Adds the pairs of a changed half-space with the others. If both have changed, the lower adds
    /// the pair.
    fn pair_with_half_spaces(
        &self,
        body: u32,
        half_spaces: &HalfSpaces,
        is_changed: impl Fn(u32) -> bool,
        pairs: &mut Vec<[u32; 2]>,
    ) {
        let is_static = self.bodies.is(body, Flag::Static);
        let count = if is_static { half_spaces.moving.len() } else { half_spaces.len() };
        for other in half_spaces.iter().take(count) {
            if (body < other || !is_changed(other)) && self.bodies.may_pair(body, other) {
                pairs.push([body.min(other), body.max(other)]);
            }
        }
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

/// One half-space, as it searches for the bounded bodies that reach it.
struct Plane<'a> {
    body: u32,
    half_space: HalfSpace,
    /// The half-space's filter, with a box that meets every other.
    filter: Proxy,
    proxies: &'a [Proxy],
}

impl<'a> Plane<'a> {
    fn new(body: u32, half_space: HalfSpace, filter: Proxy, proxies: &'a [Proxy]) -> Self {
        let aabb = FilteredAabb { min: Vec3::MIN, max: Vec3::MAX, ..filter.aabb };
        Self { body, half_space, filter: Proxy { aabb, ..filter }, proxies }
    }

    fn search_forest(&self, forest: &Forest, pairs: &mut Vec<[u32; 2]>) {
        if forest.is_up_to_date() {
            forest.trees().for_each(|tree| self.search_tree(tree, pairs));
        } else {
            forest.members().iter().for_each(|other| self.test(other, pairs));
        }
    }

    fn search_tree(&self, tree: &ProxyTree, pairs: &mut Vec<[u32; 2]>) {
        tree.bvh.slots_below(&self.half_space, &self.filter.aabb, self.filter.space, |slot| {
            self.test(tree.bvh.order()[slot], pairs);
        });
    }

    /// Adds the pair if the other body's own box reaches the half-space. Its box in a tree may be
    /// larger.
    #[inline]
    fn test(&self, other: u32, pairs: &mut Vec<[u32; 2]>) {
        let proxy = &self.proxies[other as usize];
        if self.half_space.meets(&proxy.aabb)
            && self.filter.aabb.meets(&proxy.aabb)
            && !self.filter.sphere.related(&proxy.sphere)
            && self.filter.space.meets(proxy.space)
        {
            pairs.push([self.body.min(other), self.body.max(other)]);
        }
    }
}
