//! Trees over a set of proxies that come, go and move, at a cost in proportion to the changes.
//!
//! A packed tree takes no insertion, and one far move would spoil every node above it. So a proxy
//! is changed in place only while it stays near its leaf. Otherwise it goes to the smallest of a few
//! trees, and a tree that outgrows its share is merged into the next larger: Bentley and Saxe's
//! logarithmic method for decomposable searching problems.

use std::sync::Arc;

use glam::Vec3;

use super::enlarged::ProxySource;
use super::tree::ProxyTree;
use crate::bvh::{FilteredAabb, RebuildHeuristic, WIDTH};
use crate::math::Aabb3;
use crate::util::bit_set::BitSet;
use crate::util::radix_sort::Sorter;

const TIERS: usize = 4;
/// Each tree holds at most this many times fewer proxies than the one before.
const TIER_RATIO: usize = 16;
/// A tree of this many is built about as soon as one of fewer.
const SMALLEST_TIER: usize = 32;
/// A change in place costs about as much as this many slots of a refill.
const UPDATE_COST: usize = 8;
/// How far a proxy may stray from its leaf, as a share of the leaf's longest side.
const STRAY: f32 = 0.25;

#[derive(Default)]
pub(crate) struct Forest {
    /// Largest first. A clone of this keeps the trees as they are, for a step in flight.
    trees: Arc<[ProxyTree; TIERS]>,
    /// For each tree, the room that each leaf's proxies may move in. A tree that has been filled
    /// since it was last changed in place has none, and its `places` may be out of date.
    rooms: [Vec<Aabb3>; TIERS],
    /// By proxy, its slot times [`TIERS`] plus its tree. It counts only if that slot holds the proxy.
    places: Vec<u32>,
    members: BitSet,
    /// Those that have joined, left or changed since the last update.
    changed: BitSet,
    /// Whether the first tree's order is of other proxies than the members.
    is_regrouped: bool,
    heuristic: RebuildHeuristic,
    /// The proxies of the next tree to be built.
    unplaced: Vec<u32>,
}

impl Forest {
    pub(crate) fn len(&self) -> usize {
        self.members.len()
    }

    pub(crate) fn members(&self) -> &BitSet {
        &self.members
    }

    /// The trees that have a slot.
    #[inline]
    pub(crate) fn trees(&self) -> impl Iterator<Item = &ProxyTree> {
        self.trees.iter().filter(|tree| tree.len() > 0)
    }

    /// A member must be on some layer.
    pub(crate) fn set_member(&mut self, index: u32, is_member: bool) {
        if is_member != self.members.contains(index) {
            if is_member {
                self.members.insert(index)
            } else {
                self.members.remove(index)
            }
            self.changed.insert(index);
            self.is_regrouped = true;
        }
    }

    /// Notes proxies that have changed, members or not.
    pub(super) fn note(&mut self, changed: &BitSet) {
        self.changed.add_intersection(changed, &self.members);
    }

    pub(super) fn note_all(&mut self) {
        self.changed.add(&self.members);
    }

    pub(crate) fn is_up_to_date(&self) -> bool {
        self.changed.len() == 0
    }

    /// Makes the trees hold the members as they are in `proxies`.
    pub(super) fn update(&mut self, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        match self.changed.len() {
            0 => return,
            few if few * UPDATE_COST <= self.len() => self.update_in_place(proxies, sorter),
            _ if self.refill(proxies) => {}
            _ => self.rebuild(proxies, sorter),
        }
        self.changed.clear();
    }

    /// As [`Self::update`], and returns the one tree that then holds them all.
    pub(super) fn merged(&mut self, proxies: ProxySource<'_>, sorter: &mut Sorter) -> &ProxyTree {
        self.update(proxies, sorter);
        if self.trees[1..].iter().any(|tree| tree.len() > 0) {
            self.rebuild(proxies, sorter);
        }
        &self.trees[0]
    }

    /// Fills the first tree again in its old order, and returns whether that will do.
    fn refill(&mut self, proxies: ProxySource<'_>) -> bool {
        if self.is_regrouped || self.heuristic.is_sort_due() {
            return false;
        }
        let tree = &mut Arc::make_mut(&mut self.trees)[0];
        tree.fill(|index| proxies.get(index));
        self.rooms[0].clear();
        self.heuristic.allows(&tree.bvh)
    }

    fn rebuild(&mut self, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        self.unplaced.clear();
        self.members.iter().for_each(|index| self.unplaced.push(index));
        self.build(0, proxies, sorter);
        self.heuristic.renew(&self.trees[0].bvh);
        self.is_regrouped = false;
    }

    /// Makes one tree of `unplaced`, and empties those after it.
    fn build(&mut self, tier: usize, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        let mut indices = &self.unplaced[..];
        for (tree, rooms) in
            Arc::make_mut(&mut self.trees).iter_mut().zip(&mut self.rooms).skip(tier)
        {
            tree.bvh.reorder_listed(sorter, indices, |index| {
                let proxy = proxies.get(index);
                (proxy.aabb.center(), proxy.space)
            });
            tree.fill(|index| proxies.get(index));
            rooms.clear();
            indices = &[];
        }
    }

    fn update_in_place(&mut self, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        self.index(proxies.len());
        self.unplaced.clear();
        let trees = Arc::make_mut(&mut self.trees);
        self.changed.iter().for_each(|index| {
            let (proxy, is_member) = (proxies.get(index as usize), self.members.contains(index));
            let place = self.places[index as usize] as usize;
            let (tree, slot) = (&mut trees[place % TIERS], place / TIERS);
            if tree.bvh.order().get(slot) == Some(&index) && tree.bvh.is_occupied(slot) {
                let room = self.rooms[place % TIERS][slot / WIDTH];
                let stays = room.min().cmple(proxy.aabb.min) & proxy.aabb.max.cmple(room.max());
                let is_alike = proxy.sphere.owner() == tree.spheres[slot].owner()
                    && tree.bvh.is_in_space(slot, proxy.space);
                if is_member && stays.all() && is_alike {
                    tree.spheres[slot] = proxy.sphere;
                    return tree.bvh.update(slot, proxy.aabb);
                }
                tree.bvh.update(slot, FilteredAabb::NONE);
            }
            self.unplaced.extend(is_member.then_some(index));
        });
        if !self.unplaced.is_empty() {
            self.is_regrouped = true;
            self.place(proxies, sorter);
        } else if self.trees[0].len() > 2 * self.len() {
            self.rebuild(proxies, sorter);
        }
    }

    /// Puts `unplaced` into the smallest tree that has room for it and for the trees after it.
    fn place(&mut self, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        for tier in (1..TIERS).rev() {
            let bvh = &self.trees[tier].bvh;
            let held = (0..).zip(bvh.order()).filter(|&(slot, _)| bvh.is_occupied(slot));
            self.unplaced.extend(held.map(|(_, &index)| index));
            let share = self.len() / TIER_RATIO.pow(tier as u32);
            if share >= SMALLEST_TIER / TIER_RATIO
                && self.unplaced.len() <= share.max(SMALLEST_TIER)
            {
                return self.build(tier, proxies, sorter);
            }
        }
        self.rebuild(proxies, sorter);
    }

    /// Works out `places` and `rooms` for the trees that lack them.
    fn index(&mut self, count: usize) {
        self.places.resize(count, 0);
        for (tier, (tree, rooms)) in self.trees.iter().zip(&mut self.rooms).enumerate() {
            if rooms.is_empty() {
                for (slot, &index) in tree.bvh.order().iter().enumerate() {
                    self.places[index as usize] = (slot * TIERS + tier) as u32;
                }
                rooms.extend(tree.bvh.leaf_boxes().map(|leaf| {
                    let stray = Vec3::splat((leaf.max - leaf.min).max_element() * STRAY);
                    Aabb3::new(leaf.min - stray, leaf.max + stray)
                }));
            }
        }
    }
}
