//! Neighbour searches on the CPU. Agents are taken along the curve, so that eight that stand close
//! together share one walk of the targets' tree, and each then tests eight targets at a time. One that
//! sees much farther than the rest makes its own, as do all if the shared walk would find too much.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use glam::{Vec3, Vec3A};

use super::Lists;
use super::agent::MOST_NEAREST;
use super::shortlist::{Few, Many, Shortlist};
use crate::bvh::{
    Bvh, Cone, FilteredAabb, Sight, SpaceBlock, SpaceRange, WIDTH, along_curve, lanes,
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
const LONGEST_RANKED: usize = 64;
/// A group whose walk finds more leaves than this is of agents that are unlike, far apart or see far.
const MOST_SHARED_LEAVES: usize = 128;
/// An agent walks alone if its radius is more than this many times the median of its group.
const MOST_SHARED_RADIUS: f32 = 2.0;
const LEAVES_PER_JOB: usize = 1024;

#[derive(Default)]
pub(super) struct CpuNeighbours {
    tree: Bvh,
    /// The targets of each of the tree's leaf blocks, in less memory.
    leaves: Vec<Leaf>,
    /// By slot.
    targets: Vec<TargetProxy>,
    spaces: Vec<Space>,
    period: Period3,
    /// The agents along the curve.
    order: Vec<u32>,
    sorter: Sorter,
    collector: PairCollector<u32>,
}

/// Spare lanes are on no layer.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Leaf {
    position: [[f32; WIDTH]; 3],
    layers: [u32; WIDTH],
    index: [u32; WIDTH],
}

thread_local! {
    static SCRATCH: Slot<[Vec<u32>; 3]> = const { Slot::new(None) };
}

impl Leaf {
    /// The squares of the distances, and which targets the agent sees within `horizon`, a square too.
    /// With `spans` it looks at their nearest images.
    #[inline(always)]
    fn sight<S: Simd>(
        &self,
        simd: S,
        (agent, horizon): (&AgentProxy, f32),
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
        let mut seen = squared.simd_le(horizon) & !refused;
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
fn view_of(agent: &AgentProxy) -> Option<Cone> {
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
        let slots = self
            .targets
            .chunks(LEAVES_PER_JOB * WIDTH)
            .zip(self.tree.order().chunks(LEAVES_PER_JOB * WIDTH));
        threads::for_each(
            self.leaves.chunks_mut(LEAVES_PER_JOB).zip(slots),
            |(leaves, (targets, order))| {
                for (leaf, (targets, order)) in
                    leaves.iter_mut().zip(targets.chunks(WIDTH).zip(order.chunks(WIDTH)))
                {
                    leaf.layers = [0; WIDTH];
                    for (lane, (target, &index)) in targets.iter().zip(order).enumerate() {
                        (0..3).for_each(|axis| leaf.position[axis][lane] = target.position[axis]);
                        (leaf.layers[lane], leaf.index[lane]) = (target.layers, index);
                    }
                }
            },
        );
    }

    /// Finds each agent's `nearest` targets, or if that is 0 all that it sees.
    pub(super) fn search(
        &mut self,
        agents: &[AgentProxy],
        nearest: usize,
        limit: usize,
        lists: &mut Lists,
    ) -> Result<()> {
        along_curve(
            &mut self.sorter,
            agents.len(),
            |index| Some((agents[index].position, agents[index].space)),
            &mut self.order,
        );
        let mut collector = std::mem::take(&mut self.collector);
        let search = |slots: Range<usize>, sink: &mut PairSink<'_, u32>| {
            scratch::with(&SCRATCH, |scratch| {
                self.order[slots].chunks(WIDTH).try_for_each(|indices| {
                    let mut group = [AgentProxy::default(); WIDTH];
                    for (agent, &index) in group.iter_mut().zip(indices) {
                        *agent = agents[index as usize];
                    }
                    let (group, out) = (&group[..indices.len()], &mut *sink.found);
                    let before = out.len() + group.len();
                    match nearest {
                        0 => dispatch!(level(), simd => self.within(simd, group, scratch, out)),
                        k @ ..=MOST_NEAREST => group.iter().for_each(|agent| {
                            dispatch!(level(), simd => self.nearest(simd, agent, Few::new(k), out));
                        }),
                        k => group.iter().for_each(|agent| {
                            dispatch!(level(), simd => self.nearest(simd, agent, Many::new(k), out));
                        }),
                    }
                    sink.count(sink.found.len() - before)
                })
            })
        };
        let outcome =
            lists.write(&self.order, |entries| collector.run(agents.len(), limit, entries, search));
        self.collector = collector;
        outcome
    }

    /// All that the agents can see, on all their layers.
    #[inline(always)]
    fn sight_of<'a, 'c>(
        &self,
        agents: impl IntoIterator<Item = &'a AgentProxy>,
        cone: Option<&'c Cone>,
    ) -> Sight<'c> {
        let mut probe = FilteredAabb { layers: u32::MAX, ..FilteredAabb::NONE };
        let (mut spaces, spans) = (SpaceRange::EMPTY, self.period.spans());
        let mut farthest = Vec3A::ZERO;
        for agent in agents {
            let reach = Vec3::splat(widened(agent.radius));
            (probe.min, probe.max) =
                (probe.min.min(agent.position - reach), probe.max.max(agent.position + reach));
            probe.mask |= agent.mask;
            spaces = spaces.union(agent.space.into());
            farthest = farthest.max((agent.position.abs() + reach).into());
        }
        let padding = self.period.padding(Vec3A::ZERO);
        if (farthest + padding).cmplt(spans * 0.5).all() {
            return Sight { probe, spaces, cone, spans: None };
        }
        (probe.min, probe.max) = (probe.min - Vec3::from(padding), probe.max + Vec3::from(padding));
        Sight { probe, spaces, cone: None, spans: Some(spans) }
    }

    #[inline(always)]
    fn within<S: Simd>(
        &self,
        simd: S,
        group: &[AgentProxy],
        [shared, own, seen]: &mut [Vec<u32>; 3],
        out: &mut Vec<u32>,
    ) {
        let mut radii = [0; WIDTH];
        radii.iter_mut().zip(group).for_each(|(bits, agent)| *bits = agent.radius.abs().to_bits());
        radii[..group.len()].sort_unstable();
        let widest = f32::from_bits(radii[group.len() / 2]) * MOST_SHARED_RADIUS;
        let all = self.sight_of(group.iter().filter(|agent| agent.radius <= widest), None);
        let is_shared = self.tree.leaves_meeting(simd, &all, MOST_SHARED_LEAVES, shared);
        let spaces = self.tree.leaf_spaces();
        for agent in group {
            let (leaves, spans) = if is_shared && agent.radius <= widest {
                (&*shared, all.spans)
            } else {
                let view = view_of(agent);
                let sight = self.sight_of([agent], view.as_ref());
                self.tree.leaves_meeting(simd, &sight, usize::MAX, own);
                (&*own, sight.spans)
            };
            let seen = threads::at_least(seen, (leaves.len() + 1) * WIDTH);
            let mut count = 0;
            for &leaf in leaves.iter() {
                let (leaf, spaces) = (&self.leaves[leaf as usize], spaces.get(leaf as usize));
                let (_, visible) =
                    leaf.sight(simd, (agent, agent.radius * agent.radius), spaces, spans);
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
        let (mut horizon, worst) = (agent.radius * agent.radius, Cell::new(u64::MAX));
        let (view, spaces) = (view_of(agent), self.tree.leaf_spaces());
        let mut sight = self.sight_of([agent], view.as_ref());
        (sight.probe.min, sight.probe.max) = (agent.position, agent.position);
        self.tree.nearest_nodes(
            simd,
            1,
            &sight,
            widened(agent.radius),
            Some(|squared: f32, index| entry(squared.to_bits(), index) > worst.get()),
            #[inline(always)]
            |leaf| {
                let (leaf, spaces) = (&self.leaves[leaf], spaces.get(leaf));
                let (squared, visible) = leaf.sight(simd, (agent, horizon), spaces, sight.spans);
                for lane in lanes(visible.to_bitmask() as u32) {
                    best.offer(entry(squared[lane].to_bits(), leaf.index[lane]));
                }
                if let Some(entry) = best.worst() {
                    worst.set(entry);
                    horizon = f32::from_bits(key(entry));
                }
                widened(horizon.sqrt())
            },
        );
        best.append_to(out);
    }
}

/// Appends the first `count` of `values`, which all differ and are below 2³¹, in order. There is room for eight more.
#[inline(always)]
fn append_sorted<S: Simd>(simd: S, values: &[u32], count: usize, out: &mut Vec<u32>) {
    let start = out.len();
    out.extend_from_slice(&values[..count]);
    let sorted = &mut out[start..];
    if count > LONGEST_RANKED {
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
