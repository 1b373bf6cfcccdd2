//! One probe's walk through the tree. Every test errs on the side of a visit.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::{Vec3, Vec3A};

use super::node::{Block, FilteredAabb, WIDTH, lanes};
use super::{Bvh, Cone, HalfSpace, SpaceRange};
use crate::math::tolerance::SHORTEN;
use crate::math::{Aabb3, Space};

/// Seven waiting siblings on each of the eleven levels that 2³² primitives need.
const STACK: usize = 80;

/// Admits the primitives in `space` that have a layer in `mask`.
#[derive(Clone, Copy)]
pub(crate) struct TreeFilter {
    pub mask: u32,
    pub space: Space,
}

impl TreeFilter {
    pub(crate) const ALL: Self = Self { mask: u32::MAX, space: Space::EVERY };
}

/// What a search looks at.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub probe: FilteredAabb,
    pub spaces: SpaceRange,
    pub cone: Option<&'a Cone>,
    /// The period, if it is to see across a seam. It then has no cone.
    pub spans: Option<Vec3A>,
}

impl Sight<'_> {
    /// Those of `hits` that may meet the cone.
    #[inline(always)]
    fn in_cone<S: Simd>(&self, simd: S, block: &Block, hits: u32) -> u32 {
        match self.cone {
            Some(cone) if hits != 0 => hits & cone.may_meet(simd, block),
            _ => hits,
        }
    }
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

    /// Lists the leaf blocks that hold a primitive that may be in `sight`. It gives up, and
    /// returns false, if they are more than `most`.
    #[inline(always)]
    pub(crate) fn leaves_meeting<S: Simd>(
        &self,
        simd: S,
        sight: &Sight<'_>,
        most: usize,
        leaves: &mut Vec<u32>,
    ) -> bool {
        leaves.clear();
        let visit = |leaf| {
            leaves.push(leaf as u32);
            if leaves.len() > most { -1.0 } else { 0.0 }
        };
        let limit = self.best_first(
            (simd, sight.spaces),
            1,
            0.0,
            #[inline(always)]
            |block, _, _| {
                let hits = match sight.spans {
                    Some(spans) => block.meets_images(simd, &sight.probe, spans),
                    None => sight.in_cone(simd, block, block.meets(simd, &sight.probe)),
                };
                (hits, [0.0; WIDTH])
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
        let sight = Sight { probe, spaces: space.into(), cone: None, spans: None };
        dispatch!(crate::util::simd::level(), simd => self.nearest_nodes(simd, 0, &sight, max_distance, None::<fn(_, _) -> _>, visit));
    }

    /// As [`Self::nearest_slots`], for the nodes of a height: slots at 0, and leaf blocks at 1.
    ///
    /// A node whose primitives are all one point is left out if `loses` says so of the square of its
    /// distance and its lowest index.
    #[inline(always)]
    pub(crate) fn nearest_nodes<S: Simd>(
        &self,
        simd: S,
        height: u32,
        sight: &Sight<'_>,
        max_distance: f32,
        loses: Option<impl Fn(f32, u32) -> bool>,
        visit: impl FnMut(usize) -> f32,
    ) {
        let probe = &sight.probe;
        self.best_first(
            (simd, sight.spaces),
            height,
            max_distance,
            #[inline(always)]
            |block, (height, node), limit| {
                let mut squared = f32x8::splat(simd, 0.0);
                for axis in 0..3 {
                    let (low, high) = block.shifts(simd, probe, axis);
                    let mut gap = low.max(-high);
                    if let Some(spans) = sight.spans {
                        gap = gap.min(low.min(-high) + spans[axis]);
                    }
                    gap = gap.max(0.0);
                    squared += gap * gap;
                }
                let distance = squared.min(f32::MAX).sqrt() * SHORTEN;
                let near = distance.simd_le(limit).to_bitmask() as u32;
                let mut hits = sight.in_cone(simd, block, near & block.on_layers(simd, probe.mask));
                if let Some(loses) = &loses {
                    for lane in lanes(hits & block.points(simd)) {
                        // The sort is stable, so those in one place and space are in order of index.
                        let spaces = self.spaces.levels().get(height as usize - 1);
                        if spaces.is_some_and(|spaces| !spaces[node].get(lane).is_one()) {
                            continue;
                        }
                        let first = (node * WIDTH + lane) * WIDTH.pow(height - 1);
                        hits ^= u32::from(loses(squared[lane], self.order[first])) << lane;
                    }
                }
                (hits, distance.to_array())
            },
            visit,
        );
    }

    /// Visits the slots of primitives in `space` with a layer in `mask` that `start + t * motion` touches
    /// for a `t` in `0..=max_t`, earlier ones early. `visit` returns the new `max_t`, and a negative one
    /// ends the walk.
    pub(crate) fn slots_along(
        &self,
        start: Aabb3,
        motion: Vec3,
        TreeFilter { mask, space }: TreeFilter,
        max_t: f32,
        visit: impl FnMut(usize) -> f32,
    ) {
        let (probe, inverse) = (FilteredAabb::new(start), motion.recip());
        dispatch!(crate::util::simd::level(), simd => self.best_first(
            (simd, space.into()),
            0,
            max_t,
            #[inline(always)]
            |block, _, limit| {
                let (mut enters, mut leaves) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, limit));
                let mut hits = block.on_layers(simd, mask);
                for axis in 0..3 {
                    let (low, high) = block.shifts(simd, &probe, axis);
                    if inverse[axis].is_finite() {
                        let (low, high) = (low * inverse[axis], high * inverse[axis]);
                        (enters, leaves) = (enters.max(low.min(high)), leaves.min(low.max(high)));
                    } else {
                        hits &= (low.simd_le(0.0) & high.simd_ge(0.0)).to_bitmask() as u32;
                    }
                }
                enters *= SHORTEN;
                (hits & enters.simd_le(leaves).to_bitmask() as u32, enters.to_array())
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
            (simd, space.into()),
            0,
            0.0,
            #[inline(always)]
            |block, _, _| (test(block), [0.0; WIDTH]),
            |slot| {
                visit(slot);
                0.0
            },
        );
    }

    /// Depth first, the child of least cost first, past every node that costs more than the limit.
    /// Visits the nodes of height `floor`, and returns the last limit. `test` gets the children of
    /// a node, its height and index, and the limit. Of children that tie, the first goes first.
    #[inline(always)]
    fn best_first<S: Simd>(
        &self,
        (simd, range): (S, SpaceRange),
        floor: u32,
        mut limit: f32,
        test: impl Fn(&Block, (u32, usize), f32) -> (u32, [f32; WIDTH]),
        mut visit: impl FnMut(usize) -> f32,
    ) -> f32 {
        let spaces = if range == SpaceRange::ALL { &[] } else { self.spaces.levels() };
        let mut stack = [(0.0, 0, 0); STACK];
        stack[0] = (0.0, self.levels.len() as u32, 0);
        let mut waiting = usize::from(!self.levels.is_empty());
        while waiting > 0 && limit >= 0.0 {
            waiting -= 1;
            let (cost, height, node) = stack[waiting];
            if cost > limit {
                continue;
            }
            if height == floor {
                limit = visit(node as usize);
                continue;
            }
            let children = &self.levels[height as usize - 1][node as usize];
            let (mut hits, costs) = test(children, (height, node as usize), limit);
            if let Some(spaces) = spaces.get(height as usize - 1) {
                hits &= spaces[node as usize].meets(simd, range).to_bitmask() as u32;
            }
            let siblings = waiting;
            while let Some(lane) = hits.checked_ilog2() {
                hits ^= 1 << lane;
                let lane = lane as usize % WIDTH;
                let mut place = waiting;
                while place > siblings && stack[place - 1].0 < costs[lane] {
                    stack[place] = stack[place - 1];
                    place -= 1;
                }
                stack[place] = (costs[lane], height - 1, node * WIDTH as u32 + lane as u32);
                waiting += 1;
            }
        }
        limit
    }
}
