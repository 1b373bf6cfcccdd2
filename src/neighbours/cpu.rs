//! Neighbour searches on the CPU. Agents are taken along the curve, so that eight that stand close
//! together share one walk of the targets' tree, and each then tests eight targets at a time. An
//! agent that sees much farther than the rest makes its own walk, as do all if the shared walk
//! would find too much.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use glam::{Vec3, Vec3A};

use super::agent::MAX_NEAREST;
use super::shortlist::{Heap, Shortlist, SortedArray};
use super::{ALL_IN_SIGHT, Lists};
use crate::bvh::{
    Bvh, Cone, FilteredAabb, SearchVolume, SpaceBlock, SpaceRange, WIDTH, along_curve, lanes,
};
use crate::error::Result;
use crate::math::tolerance::{VANISHING, WIDEN_RADIUS};
use crate::math::{Period3, Space};
use crate::protocol::proxy::{ALL_ROUND, AgentProxy, TargetProxy};
use crate::util::collector::{PairCollector, PairSink};
use crate::util::radix_sort::{Sorter, entry, key};
use crate::util::scratch::{self, Slot};
use crate::util::simd::level;
use crate::util::threads;

/// The longest list that is sorted by counting, for each entry, those below it.
const MAX_RANKED_LEN: usize = 64;
/// A group whose walk finds more leaves than this is of agents that are unlike, far apart or see far.
const MAX_SHARED_LEAVES: usize = 128;
/// An agent walks alone if its radius is more than this many times the median of its group.
const MAX_SHARED_RADIUS: f32 = 2.0;
const LEAVES_PER_JOB: usize = 1024;

#[derive(Default)]
pub(super) struct CpuNeighbours {
    tree: Bvh,
    /// The targets of each of the tree's leaf blocks, in less memory.
    leaves: Vec<Leaf>,
    /// The target in each slot.
    targets: Vec<TargetProxy>,
    spaces: Vec<Space>,
    period: Period3,
    /// The agents along the curve.
    order: Vec<u32>,
    sorter: Sorter,
    collector: PairCollector<u32>,
}

/// Eight targets side by side. Spare lanes are on no layer.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Leaf {
    position: [[f32; WIDTH]; 3],
    layers: [u32; WIDTH],
    index: [u32; WIDTH],
}

#[derive(Default)]
struct Scratch {
    /// The leaves that a group's shared walk has found.
    shared_leaves: Vec<u32>,
    /// The leaves that one agent's own walk has found.
    own_leaves: Vec<u32>,
    /// The targets that one agent sees, in no order.
    seen: Vec<u32>,
}

thread_local! {
    static SCRATCH: Slot<Scratch> = const { Slot::new(None) };
}

impl Leaf {
    #[inline]
    fn set(&mut self, targets: &[TargetProxy], indices: &[u32]) {
        self.layers = [0; WIDTH];
        for (lane, (target, &index)) in targets.iter().zip(indices).enumerate() {
            for axis in 0..3 {
                self.position[axis][lane] = target.position[axis];
            }
            self.layers[lane] = target.layers;
            self.index[lane] = index;
        }
    }

    /// The squared distances of the targets, and which of them the agent sees up to `max_squared`.
    /// With the `spans` of a period it looks at their nearest images.
    #[inline(always)]
    fn visible_to<S: Simd>(
        &self,
        simd: S,
        agent: &AgentProxy,
        max_squared: f32,
        spaces: Option<&SpaceBlock>,
        spans: Option<Vec3A>,
    ) -> (f32x8<S>, mask32x8<S>) {
        let mut offsets = [f32x8::splat(simd, 0.0); 3];
        for (axis, offset) in offsets.iter_mut().enumerate() {
            *offset = f32x8::load_array(simd, self.position[axis]) - agent.position[axis];
            if let Some(spans) = spans {
                let across = *offset - f32x8::splat(simd, spans[axis]).copysign(*offset);
                *offset = offset.abs().simd_gt(spans[axis] * 0.5).select(across, *offset);
            }
        }
        let [x, y, z] = offsets;
        let squared = x * x + y * y + z * z;
        let refused = (u32x8::load_array(simd, self.layers) & agent.mask).simd_eq(0)
            | u32x8::load_array(simd, self.index).simd_eq(agent.excluded);
        let mut seen = squared.simd_le(max_squared) & !refused;
        if let Some(spaces) = spaces {
            seen &= spaces.meets(simd, agent.space.into());
        }
        if agent.cone != ALL_ROUND {
            let ahead = x * agent.heading.x + y * agent.heading.y + z * agent.heading.z;
            seen &= (ahead * ahead.abs())
                .simd_ge(squared * agent.cone * agent.heading.length_squared());
        }
        (squared, seen)
    }
}

fn widened(radius: f32) -> f32 {
    radius * WIDEN_RADIUS + VANISHING
}

#[inline(always)]
fn cone_of_view(agent: &AgentProxy) -> Option<Cone> {
    Cone::new(agent.position, agent.heading, agent.cone.abs().sqrt().copysign(agent.cone))
}

impl CpuNeighbours {
    pub(super) fn build(
        &mut self,
        count: usize,
        period: Period3,
        target: impl Fn(usize) -> TargetProxy + Sync,
    ) {
        self.period = period;
        self.tree.reorder(&mut self.sorter, count, |index| {
            let target = target(index);
            Some((target.position, target.space))
        });
        self.tree.fill(&mut self.targets, |index| {
            let target @ TargetProxy { position, layers, .. } = target(index);
            (FilteredAabb { min: position, layers, max: position, mask: u32::MAX }, target)
        });
        // Those in every space come last.
        if self.targets.first().is_some_and(|first| first.space != Space::EVERY) {
            self.spaces.clear();
            self.spaces.extend(self.targets.iter().map(|target| target.space));
            self.tree.set_spaces(&self.spaces);
        }
        self.leaves.resize(count.div_ceil(WIDTH), Leaf::default());
        let slots_per_job = LEAVES_PER_JOB * WIDTH;
        let slots = self.targets.chunks(slots_per_job).zip(self.tree.order().chunks(slots_per_job));
        let jobs = self.leaves.chunks_mut(LEAVES_PER_JOB).zip(slots);
        threads::for_each(jobs, |(leaves, (targets, order))| {
            let by_leaf = targets.chunks(WIDTH).zip(order.chunks(WIDTH));
            for (leaf, (targets, indices)) in leaves.iter_mut().zip(by_leaf) {
                leaf.set(targets, indices);
            }
        });
    }

    /// Finds each agent's `nearest` targets, or with [`ALL_IN_SIGHT`] all that it sees.
    pub(super) fn search(
        &mut self,
        agents: &[AgentProxy],
        nearest: usize,
        limit: usize,
        lists: &mut Lists,
    ) -> Result<()> {
        let place = |index: usize| Some((agents[index].position, agents[index].space));
        along_curve(&mut self.sorter, agents.len(), place, &mut self.order);
        let mut collector = std::mem::take(&mut self.collector);
        let search = |slots: Range<usize>, sink: &mut PairSink<'_, u32>| {
            scratch::with(&SCRATCH, |scratch| {
                self.order[slots].chunks(WIDTH).try_for_each(|indices| {
                    let before = sink.found.len();
                    self.search_group(agents, indices, nearest, scratch, sink.found);
                    // Each list is preceded by its length, which does not count towards the limit.
                    sink.count(sink.found.len() - before - indices.len())
                })
            })
        };
        let outcome =
            lists.write(&self.order, |entries| collector.run(agents.len(), limit, entries, search));
        self.collector = collector;
        outcome
    }

    /// Appends the length and then the list of each of up to eight agents.
    #[inline]
    fn search_group(
        &self,
        agents: &[AgentProxy],
        indices: &[u32],
        nearest: usize,
        scratch: &mut Scratch,
        out: &mut Vec<u32>,
    ) {
        let mut group = [AgentProxy::default(); WIDTH];
        for (agent, &index) in group.iter_mut().zip(indices) {
            *agent = agents[index as usize];
        }
        let group = &group[..indices.len()];
        if nearest == ALL_IN_SIGHT {
            return dispatch!(level(), simd => self.within(simd, group, scratch, out));
        }
        for agent in group {
            if nearest <= MAX_NEAREST {
                dispatch!(level(), simd => self.nearest(simd, agent, SortedArray::new(nearest), out));
            } else {
                dispatch!(level(), simd => self.nearest(simd, agent, Heap::new(nearest), out));
            }
        }
    }

    /// A volume about all that the agents can see, on all their layers. It looks across the seams
    /// of a period only if it reaches one.
    #[inline(always)]
    fn volume_of<'a, 'c>(
        &self,
        agents: impl IntoIterator<Item = &'a AgentProxy>,
        cone: Option<&'c Cone>,
    ) -> SearchVolume<'c> {
        let mut probe = FilteredAabb { layers: u32::MAX, ..FilteredAabb::NONE };
        let mut spaces = SpaceRange::EMPTY;
        let spans = self.period.spans();
        let mut farthest = Vec3A::ZERO;
        for agent in agents {
            let reach = Vec3::splat(widened(agent.radius));
            probe.min = probe.min.min(agent.position - reach);
            probe.max = probe.max.max(agent.position + reach);
            probe.mask |= agent.mask;
            spaces = spaces.union(agent.space.into());
            farthest = farthest.max((agent.position.abs() + reach).into());
        }
        let padding = self.period.padding(Vec3A::ZERO);
        if (farthest + padding).cmplt(spans * 0.5).all() {
            return SearchVolume { probe, spaces, cone, spans: None };
        }
        probe.min -= Vec3::from(padding);
        probe.max += Vec3::from(padding);
        SearchVolume { probe, spaces, cone: None, spans: Some(spans) }
    }

    #[inline(always)]
    fn within<S: Simd>(
        &self,
        simd: S,
        group: &[AgentProxy],
        Scratch { shared_leaves, own_leaves, seen }: &mut Scratch,
        out: &mut Vec<u32>,
    ) {
        let widest = median_radius(group) * MAX_SHARED_RADIUS;
        let all = self.volume_of(group.iter().filter(|agent| agent.radius <= widest), None);
        let is_shared = self.tree.leaves_meeting(simd, &all, MAX_SHARED_LEAVES, shared_leaves);
        let spaces = self.tree.leaf_spaces();
        for agent in group {
            let (leaves, spans) = if is_shared && agent.radius <= widest {
                (&*shared_leaves, all.spans)
            } else {
                let view = cone_of_view(agent);
                let volume = self.volume_of([agent], view.as_ref());
                self.tree.leaves_meeting(simd, &volume, usize::MAX, own_leaves);
                (&*own_leaves, volume.spans)
            };
            let seen = threads::at_least(seen, (leaves.len() + 1) * WIDTH);
            let mut count = 0;
            for &leaf in leaves.iter() {
                let spaces = spaces.get(leaf as usize);
                let leaf = &self.leaves[leaf as usize];
                let (_, visible) =
                    leaf.visible_to(simd, agent, agent.radius * agent.radius, spaces, spans);
                u32x8::load_array(simd, leaf.index)
                    .compress(visible)
                    .store_slice(&mut seen[count..count + WIDTH]);
                count += visible.to_bitmask().count_ones() as usize;
            }
            out.push(count as u32);
            append_sorted(simd, seen, count, out);
        }
    }

    #[inline(always)]
    fn nearest<S: Simd>(
        &self,
        simd: S,
        agent: &AgentProxy,
        mut best: impl Shortlist,
        out: &mut Vec<u32>,
    ) {
        // Both bounds tighten once the shortlist is full.
        let mut max_squared = agent.radius * agent.radius;
        let worst = Cell::new(u64::MAX);
        let view = cone_of_view(agent);
        let spaces = self.tree.leaf_spaces();
        let mut volume = self.volume_of([agent], view.as_ref());
        (volume.probe.min, volume.probe.max) = (agent.position, agent.position);
        self.tree.nearest_nodes(
            simd,
            1,
            &volume,
            widened(agent.radius),
            Some(|squared: f32, index| entry(squared.to_bits(), index) > worst.get()),
            #[inline(always)]
            |leaf| {
                let spaces = spaces.get(leaf);
                let leaf = &self.leaves[leaf];
                let (squared, visible) =
                    leaf.visible_to(simd, agent, max_squared, spaces, volume.spans);
                for lane in lanes(visible.to_bitmask() as u32) {
                    best.offer(entry(squared[lane].to_bits(), leaf.index[lane]));
                }
                if let Some(entry) = best.worst() {
                    worst.set(entry);
                    max_squared = f32::from_bits(key(entry));
                }
                widened(max_squared.sqrt())
            },
        );
        best.append_to(out);
    }
}

#[inline(always)]
fn median_radius(group: &[AgentProxy]) -> f32 {
    // Floats that are not negative sort as their bits do.
    let mut radii = [0; WIDTH];
    for (bits, agent) in radii.iter_mut().zip(group) {
        *bits = agent.radius.abs().to_bits();
    }
    radii[..group.len()].sort_unstable();
    f32::from_bits(radii[group.len() / 2])
}

/// Appends the first `count` of `values` in order. They must all differ and be below 2³¹.
#[inline(always)]
fn append_sorted<S: Simd>(simd: S, values: &[u32], count: usize, out: &mut Vec<u32>) {
    debug_assert!(values.len() >= count + WIDTH, "the last load may pass the end of the list");
    let start = out.len();
    out.extend_from_slice(&values[..count]);
    let sorted = &mut out[start..];
    if count > MAX_RANKED_LEN {
        return sorted.sort_unstable();
    }
    for first in (0..count).step_by(WIDTH) {
        let eight = u32x8::from_slice(simd, &values[first..first + WIDTH]);
        let mut ranks = u32x8::splat(simd, 0);
        for &value in &values[..count] {
            ranks -= eight.cast_signed().simd_gt(value.cast_signed()).to_vector().cast_unsigned();
        }
        (0..WIDTH.min(count - first)).for_each(|lane| sorted[ranks[lane] as usize] = eight[lane]);
    }
}
