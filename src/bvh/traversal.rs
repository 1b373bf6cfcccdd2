//! One probe's walk through the tree. Every test errs on the side of a visit.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::{Vec3, Vec3A};

use super::node::{Block, FilteredAabb, WIDTH, lanes};
use super::{Bvh, Cone, HalfSpace, SpaceRange};
use crate::math::tolerance::SHORTEN;
use crate::math::{Aabb3, Space};

/// The stack holds seven waiting siblings on each of the eleven levels that 2³² primitives need.
const STACK_LEN: usize = 80;

/// Admits the primitives in `space` that have a layer in `mask`.
#[derive(Clone, Copy)]
pub(crate) struct TreeFilter {
    pub mask: u32,
    pub space: Space,
}

impl TreeFilter {
    pub(crate) const ALL: Self = Self { mask: u32::MAX, space: Space::EVERY };
}

/// The part of space, and the spaces and layers, that a search looks at.
#[derive(Clone, Copy)]
pub(crate) struct SearchVolume<'a> {
    pub probe: FilteredAabb,
    pub spaces: SpaceRange,
    pub cone: Option<&'a Cone>,
    /// The lengths of the period, if the search is to look across a seam. It then has no cone.
    pub spans: Option<Vec3A>,
}

impl SearchVolume<'_> {
    /// The lanes among `hits` that may meet the cone.
    #[inline(always)]
    fn in_cone<S: Simd>(&self, simd: S, block: &Block, hits: u32) -> u32 {
        match self.cone {
            Some(cone) if hits != 0 => hits & cone.may_meet(simd, block),
            _ => hits,
        }
    }
}

/// A node, by its height and its index among the nodes of that height.
#[derive(Clone, Copy)]
struct Node {
    height: u32,
    index: u32,
}

/// A node on the stack of a walk.
#[derive(Clone, Copy)]
struct Waiting {
    /// A lower bound on the distance or time of all that is below the node.
    cost: f32,
    node: Node,
}

/// The children of a node that pass a test.
struct Hits {
    /// A bit for each of them.
    lanes: u32,
    costs: [f32; WIDTH],
}

impl Hits {
    /// The hits of a walk that takes children in their order.
    #[inline(always)]
    fn unranked(lanes: u32) -> Self {
        Self { lanes, costs: [0.0; WIDTH] }
    }
}

/// The square of the distance from the search's probe to each lane's box, or to its nearest image.
#[inline(always)]
fn squared_distances<S: Simd>(simd: S, block: &Block, volume: &SearchVolume<'_>) -> f32x8<S> {
    let mut squared = f32x8::splat(simd, 0.0);
    for axis in 0..3 {
        let (low, high) = block.shifts(simd, &volume.probe, axis);
        let mut gap = low.max(-high);
        if let Some(spans) = volume.spans {
            gap = gap.min(low.min(-high) + spans[axis]);
        }
        gap = gap.max(0.0);
        squared += gap * gap;
    }
    squared
}

/// The slab test of a moving box: the lanes that `probe` touches by the time `limit`, each with the
/// time at which it enters. `inverse` holds the reciprocals of its motion.
#[inline(always)]
fn slab_test<S: Simd>(
    simd: S,
    block: &Block,
    probe: &FilteredAabb,
    inverse: Vec3,
    limit: f32,
) -> Hits {
    let mut entry = f32x8::splat(simd, 0.0);
    let mut exit = f32x8::splat(simd, limit);
    let mut lanes = u32::MAX;
    for axis in 0..3 {
        let (low, high) = block.shifts(simd, probe, axis);
        if inverse[axis].is_finite() {
            let (low, high) = (low * inverse[axis], high * inverse[axis]);
            entry = entry.max(low.min(high));
            exit = exit.min(low.max(high));
        } else {
            // The probe does not move along this axis, so it must overlap there from the start.
            lanes &= (low.simd_le(0.0) & high.simd_ge(0.0)).to_bitmask() as u32;
        }
    }
    entry *= SHORTEN;
    Hits { lanes: lanes & entry.simd_le(exit).to_bitmask() as u32, costs: entry.to_array() }
}

impl Bvh {
    /// Visits the slot of every primitive in `space` that touches `aabb` and has a layer in `mask`.
    pub(crate) fn slots_touching(
        &self,
        aabb: Aabb3,
        TreeFilter { mask, space }: TreeFilter,
        visit: impl FnMut(usize),
    ) {
        let probe = FilteredAabb::new(aabb);
        dispatch!(crate::util::simd::level(), simd => self.each_passing(
            simd,
            space,
            #[inline(always)]
            |block| block.touches(simd, &probe).to_bitmask() as u32 & block.on_layers(simd, mask),
            visit,
        ));
    }

    /// Visits the slot of every primitive that meets both `half_space` and `probe`.
    pub(crate) fn slots_below(
        &self,
        half_space: &HalfSpace,
        probe: &FilteredAabb,
        space: Space,
        visit: impl FnMut(usize),
    ) {
        dispatch!(crate::util::simd::level(), simd => self.each_passing(
            simd,
            space,
            #[inline(always)]
            |block| half_space.meets_lanes(simd, block) & block.meets(simd, probe),
            visit,
        ));
    }

    /// Lists the leaf blocks that hold a primitive that may be in `volume`. It gives up, and
    /// returns false, if they are more than `max_leaves`.
    #[inline(always)]
    pub(crate) fn leaves_meeting<S: Simd>(
        &self,
        simd: S,
        volume: &SearchVolume<'_>,
        max_leaves: usize,
        leaves: &mut Vec<u32>,
    ) -> bool {
        leaves.clear();
        let visit = |leaf| {
            leaves.push(leaf as u32);
            if leaves.len() > max_leaves { -1.0 } else { 0.0 }
        };
        let limit = self.best_first(
            simd,
            volume.spaces,
            1,
            0.0,
            #[inline(always)]
            |block, _, _| {
                let hits = match volume.spans {
                    Some(spans) => block.meets_images(simd, &volume.probe, spans),
                    None => volume.in_cone(simd, block, block.meets(simd, &volume.probe)),
                };
                Hits::unranked(hits)
            },
            visit,
        );
        limit >= 0.0
    }

    /// Visits primitives within `max_distance` of `aabb`, nearer ones early. `visit` returns the new
    /// limit, and a negative one ends the walk.
    pub(crate) fn nearest(
        &self,
        aabb: Aabb3,
        max_distance: f32,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        self.nearest_slots(aabb, TreeFilter::ALL, max_distance, |slot| visit(self.order[slot]));
    }

    /// As [`Self::nearest`], for the slots of primitives in `space` with a layer in `mask`.
    pub(crate) fn nearest_slots(
        &self,
        aabb: Aabb3,
        TreeFilter { mask, space }: TreeFilter,
        max_distance: f32,
        visit: impl FnMut(usize) -> f32,
    ) {
        let probe = FilteredAabb { mask, ..FilteredAabb::new(aabb) };
        let volume = SearchVolume { probe, spaces: space.into(), cone: None, spans: None };
        let keeps_ties = None::<fn(f32, u32) -> bool>;
        dispatch!(crate::util::simd::level(), simd => {
            self.nearest_nodes(simd, 0, &volume, max_distance, keeps_ties, visit)
        });
    }

    /// As [`Self::nearest_slots`], for the nodes of a height: slots at 0, and leaf blocks at 1.
    ///
    /// No distance can cull a heap of primitives at one point. So `is_outranked` is asked about
    /// each node that is a point, with its squared distance and its lowest index, and the node is
    /// left out if that says so.
    #[inline(always)]
    pub(crate) fn nearest_nodes<S: Simd>(
        &self,
        simd: S,
        height: u32,
        volume: &SearchVolume<'_>,
        max_distance: f32,
        is_outranked: Option<impl Fn(f32, u32) -> bool>,
        visit: impl FnMut(usize) -> f32,
    ) {
        self.best_first(
            simd,
            volume.spaces,
            height,
            max_distance,
            #[inline(always)]
            |block, parent, limit| {
                let squared = squared_distances(simd, block, volume);
                let distance = squared.min(f32::MAX).sqrt() * SHORTEN;
                let near = distance.simd_le(limit).to_bitmask() as u32;
                let mut hits =
                    volume.in_cone(simd, block, near & block.on_layers(simd, volume.probe.mask));
                if let Some(is_outranked) = &is_outranked {
                    for lane in lanes(hits & block.points(simd)) {
                        if let Some(index) = self.lowest_index_of_point(parent, lane) {
                            hits ^= u32::from(is_outranked(squared[lane], index)) << lane;
                        }
                    }
                }
                Hits { lanes: hits, costs: distance.to_array() }
            },
            visit,
        );
    }

    /// The lowest index below a child whose box is a point, unless it holds several spaces. The sort is
    /// stable, so primitives in one place and one space are in order of index.
    #[inline(always)]
    fn lowest_index_of_point(&self, parent: Node, lane: usize) -> Option<u32> {
        let block = parent.index as usize;
        let height = parent.height - 1;
        if let Some(spaces) = self.spaces.levels().get(height as usize)
            && !spaces[block].get(lane).is_one()
        {
            return None;
        }
        Some(self.order[(block * WIDTH + lane) * WIDTH.pow(height)])
    }

    /// Visits the slots of primitives in `space` with a layer in `mask` that `start + t * motion`
    /// touches for a `t` in `0..=max_t`, earlier ones early. `visit` returns the new `max_t`, and a
    /// negative one ends the walk.
    pub(crate) fn slots_along(
        &self,
        start: Aabb3,
        motion: Vec3,
        TreeFilter { mask, space }: TreeFilter,
        max_t: f32,
        visit: impl FnMut(usize) -> f32,
    ) {
        let probe = FilteredAabb::new(start);
        let inverse = motion.recip();
        dispatch!(crate::util::simd::level(), simd => self.best_first(
            simd,
            space.into(),
            0,
            max_t,
            #[inline(always)]
            |block, _, limit| {
                let hits = slab_test(simd, block, &probe, inverse, limit);
                Hits { lanes: hits.lanes & block.on_layers(simd, mask), ..hits }
            },
            visit,
        ));
    }

    /// Visits the slots that pass `test`, as do all the nodes above them.
    #[inline(always)]
    fn each_passing<S: Simd>(
        &self,
        simd: S,
        space: Space,
        test: impl Fn(&Block) -> u32,
        mut visit: impl FnMut(usize),
    ) {
        self.best_first(
            simd,
            space.into(),
            0,
            0.0,
            #[inline(always)]
            |block, _, _| Hits::unranked(test(block)),
            |slot| {
                visit(slot);
                0.0
            },
        );
    }

    /// Walks depth first, to the cheapest child first, and skips every node that costs more than
    /// the limit. Of children that tie, the lowest lane goes first.
    ///
    /// `test` gets the children of a node, the node and the limit. `visit` gets each node of height
    /// `floor` and returns the new limit, and a negative one ends the walk. The last limit is
    /// returned.
    #[inline(always)]
    fn best_first<S: Simd>(
        &self,
        simd: S,
        range: SpaceRange,
        floor: u32,
        mut limit: f32,
        test: impl Fn(&Block, Node, f32) -> Hits,
        mut visit: impl FnMut(usize) -> f32,
    ) -> f32 {
        let spaces = if range == SpaceRange::ALL { &[] } else { self.spaces.levels() };
        let mut stack = [Waiting { cost: 0.0, node: Node { height: 0, index: 0 } }; STACK_LEN];
        stack[0].node.height = self.levels.len() as u32;
        let mut len = usize::from(!self.levels.is_empty());
        while len > 0 && limit >= 0.0 {
            len -= 1;
            let Waiting { cost, node } = stack[len];
            if cost > limit {
                continue;
            }
            if node.height == floor {
                limit = visit(node.index as usize);
                continue;
            }
            let height = node.height - 1;
            let children = &self.levels[height as usize][node.index as usize];
            let Hits { lanes: mut hits, costs } = test(children, node, limit);
            if let Some(spaces) = spaces.get(height as usize) {
                hits &= spaces[node.index as usize].meets(simd, range).to_bitmask() as u32;
            }
            // An insertion sort leaves the cheapest child on top.
            let first_sibling = len;
            while let Some(lane) = hits.checked_ilog2() {
                hits ^= 1 << lane;
                let lane = lane as usize % WIDTH;
                let mut place = len;
                while place > first_sibling && stack[place - 1].cost < costs[lane] {
                    stack[place] = stack[place - 1];
                    place -= 1;
                }
                let child = Node { height, index: node.index * WIDTH as u32 + lane as u32 };
                stack[place] = Waiting { cost: costs[lane], node: child };
                len += 1;
            }
        }
        limit
    }
}
