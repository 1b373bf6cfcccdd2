//! Trees over a set of proxies that come, go and move, at a cost in proportion to the changes.
//!
//! A packed tree takes no insertion, and one far move would spoil every node above it. So a proxy
//! is changed in place only while it stays near its leaf. Otherwise it goes to the smallest of a few
//! trees, and a tree that outgrows its share is merged into the next larger: Bentley and Saxe's
//! logarithmic method for decomposable searching problems.

use std::ops::Range;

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
const MAX_STRAY: f32 = 0.25;
/// A rebuild scans all the proxies, on all threads, if at least one in this many is a member. Otherwise
/// it lists the members first.
const DENSE_RATIO: usize = 2;

#[derive(Default)]
pub(crate) struct Forest {
    /// The largest tree comes first.
    trees: [ProxyTree; TIERS],
    /// For each tree, the box that each leaf's proxies may move in. A tree that has been filled
    /// since it was last changed in place has none, and its `locations` may be out of date.
    leaf_limits: [Vec<Aabb3>; TIERS],
    /// Where each proxy was put. An entry counts only if that slot still holds the proxy.
    locations: Vec<Location>,
    members: BitSet,
    /// The proxies that have joined, left or changed since the last update.
    changed: BitSet,
    /// Whether the first tree's order is of other proxies than the members.
    is_regrouped: bool,
    heuristic: RebuildHeuristic,
    /// The proxies of the next tree to be built.
    unplaced: Vec<u32>,
}

/// A slot of one of the trees, in one word.
#[derive(Clone, Copy, Default)]
struct Location(u32);

impl Location {
    #[inline]
    fn new(tier: usize, slot: usize) -> Self {
        Self((slot * TIERS + tier) as u32)
    }

    #[inline]
    fn tier(self) -> usize {
        self.0 as usize % TIERS
    }

    #[inline]
    fn slot(self) -> usize {
        self.0 as usize / TIERS
    }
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

    /// Adds or removes a proxy. A member must be on some layer.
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

    /// Makes these the members, and counts them all as changed.
    pub(super) fn replace_members(&mut self, members: &BitSet) {
        self.note_all();
        if !self.members.has_same_members(members) {
            self.members.clear();
            self.members.add(members);
            self.is_regrouped = true;
            self.note_all();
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
        let changed_count = self.changed.len();
        if changed_count == 0 {
            return;
        }
        if changed_count * UPDATE_COST <= self.len() {
            self.update_in_place(proxies, sorter);
        } else if !self.refill(proxies) {
            self.rebuild(proxies, sorter);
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

    /// Fills the first tree again in its old order. Returns false if it has to be rebuilt instead.
    fn refill(&mut self, proxies: ProxySource<'_>) -> bool {
        if self.is_regrouped || self.heuristic.is_sort_due() {
            return false;
        }
        self.fill(0, proxies);
        self.heuristic.allows(&self.trees[0].bvh)
    }

    /// Sorts all the members into the first tree.
    fn rebuild(&mut self, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        self.is_regrouped = false;
        if self.len() * DENSE_RATIO >= proxies.len() {
            self.trees[0].bvh.reorder(sorter, proxies.len(), |index| {
                self.members.contains(index as u32).then(|| proxies.place(index))
            });
            self.fill_and_clear_smaller(0, proxies);
        } else {
            self.unplaced.clear();
            self.members.iter().for_each(|index| self.unplaced.push(index));
            self.build(0, proxies, sorter);
        }
        self.heuristic.renew(&self.trees[0].bvh);
    }

    /// Makes one tree of `unplaced`, and empties those after it.
    fn build(&mut self, tier: usize, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        self.trees[tier].bvh.reorder_listed(sorter, &self.unplaced, |index| proxies.place(index));
        self.fill_and_clear_smaller(tier, proxies);
    }

    fn fill_and_clear_smaller(&mut self, tier: usize, proxies: ProxySource<'_>) {
        for smaller in tier + 1..TIERS {
            self.trees[smaller].clear();
            self.leaf_limits[smaller].clear();
        }
        self.fill(tier, proxies);
    }

    /// Sets every slot of one tree, in the order that it has.
    fn fill(&mut self, tier: usize, proxies: ProxySource<'_>) {
        self.trees[tier].fill(|index| proxies.get(index));
        self.leaf_limits[tier].clear();
        if cfg!(debug_assertions) {
            self.check(tier, 0..self.trees[tier].len(), proxies);
        }
    }

    fn update_in_place(&mut self, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        self.prepare_locations(proxies.len());
        self.unplaced.clear();
        let changed = std::mem::take(&mut self.changed);
        changed.iter().for_each(|index| {
            if !self.update_slot(index, proxies) && self.members.contains(index) {
                self.unplaced.push(index);
            }
        });
        self.changed = changed;
        if !self.unplaced.is_empty() {
            self.is_regrouped = true;
            self.place(proxies, sorter);
        } else if self.trees[0].len() > 2 * self.len() {
            // Most of the first tree's slots are empty.
            self.rebuild(proxies, sorter);
        }
    }

    /// Changes a proxy in its slot, or empties that if the proxy no longer belongs there. Returns
    /// whether the proxy has a slot afterwards.
    #[inline]
    fn update_slot(&mut self, index: u32, proxies: ProxySource<'_>) -> bool {
        let location = self.locations[index as usize];
        let (tier, slot) = (location.tier(), location.slot());
        let tree = &mut self.trees[tier];
        if tree.bvh.order().get(slot) != Some(&index) || !tree.bvh.is_occupied(slot) {
            return false;
        }
        let proxy = proxies.get(index as usize);
        let limit = self.leaf_limits[tier][slot / WIDTH];
        let is_near = (limit.min().cmple(proxy.aabb.min) & proxy.aabb.max.cmple(limit.max())).all();
        // The nodes above know their owners and spaces, and an update does not change those.
        let is_alike = proxy.sphere.owner() == tree.spheres[slot].owner()
            && tree.bvh.is_in_space(slot, proxy.space);
        if !(self.members.contains(index) && is_near && is_alike) {
            tree.bvh.update(slot, FilteredAabb::NONE);
            return false;
        }
        tree.spheres[slot] = proxy.sphere;
        tree.bvh.update(slot, proxy.aabb);
        if cfg!(debug_assertions) {
            self.check(tier, slot..slot + 1, proxies);
        }
        true
    }

    /// Puts `unplaced` into the smallest tree that can hold it together with the trees after it.
    fn place(&mut self, proxies: ProxySource<'_>, sorter: &mut Sorter) {
        for tier in (1..TIERS).rev() {
            let bvh = &self.trees[tier].bvh;
            let held = (0..).zip(bvh.order()).filter(|&(slot, _)| bvh.is_occupied(slot));
            self.unplaced.extend(held.map(|(_, &index)| index));
            let share = self.len() / TIER_RATIO.pow(tier as u32);
            // A tier is not worth having if the one before it is of the smallest size already.
            let is_used = share >= SMALLEST_TIER / TIER_RATIO;
            if is_used && self.unplaced.len() <= share.max(SMALLEST_TIER) {
                return self.build(tier, proxies, sorter);
            }
        }
        self.rebuild(proxies, sorter);
    }

    /// Works out `locations` and `leaf_limits` for the trees that lack them.
    fn prepare_locations(&mut self, proxy_count: usize) {
        self.locations.resize(proxy_count, Location::default());
        for (tier, (tree, limits)) in self.trees.iter().zip(&mut self.leaf_limits).enumerate() {
            if !limits.is_empty() {
                continue;
            }
            for (slot, &index) in tree.bvh.order().iter().enumerate() {
                self.locations[index as usize] = Location::new(tier, slot);
            }
            limits.extend(tree.bvh.leaf_boxes().map(|leaf| {
                let stray = Vec3::splat((leaf.max - leaf.min).max_element() * MAX_STRAY);
                Aabb3::new(leaf.min - stray, leaf.max + stray)
            }));
        }
    }

    /// Asserts the forest's invariants, and those of the `slots` that have just been written in one
    /// tree.
    ///
    /// Each of those slots holds a member as it now is. The trees have a slot for every member, and
    /// until the members are regrouped the first tree has exactly those and the others have none.
    fn check(&self, tier: usize, slots: Range<usize>, proxies: ProxySource<'_>) {
        let tree = &self.trees[tier];
        assert_eq!(tree.len(), tree.bvh.order().len());
        // An update of one slot may come before other members have been placed.
        if slots.len() > 1 {
            let slot_count: usize = self.trees.iter().map(ProxyTree::len).sum();
            assert!(slot_count >= self.len(), "a member has no slot");
            assert!(self.is_regrouped || (tree.len() == slot_count && slot_count == self.len()));
        }
        for slot in slots {
            let index = tree.bvh.order()[slot];
            let proxy = proxies.get(index as usize);
            assert!(self.members.contains(index), "proxy {index} is in a tree but is no member");
            assert!(tree.bvh.is_occupied(slot), "member {index} is on no layer");
            assert!(tree.bvh.primitive(slot).is_same(&proxy.aabb), "the box of {index} is stale");
            assert!(tree.bvh.is_in_space(slot, proxy.space), "the space of {index} is stale");
        }
    }
}
