//! Neighbour searches on the CPU. Agents are taken along the curve, so that eight that stand close
//! together share one walk of the targets' tree, and each then tests eight targets at a time. One that
//! sees much farther than the rest makes its own, as do all if the shared walk would find too much.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use glam::Vec3;

use super::Lists;
use super::agent::MOST_NEAREST;
use crate::bvh::{Bvh, Cone, FilteredAabb, WIDTH, along_curve, lanes};
use crate::error::Result;
use crate::proxy::{ALL_ROUND, AgentProxy};
use crate::util::collector::{PairCollector, PairSink};
use crate::util::radix_sort::{Sorter, entry, key};
use crate::util::scratch::{self, Slot};
use crate::util::simd::level;
use crate::util::threads;

/// Widens a radius by more than the rounding of the distance test.
const WIDEN: f32 = 1.0 + 8.0 * f32::EPSILON;
/// A distance whose square rounds to zero.
const VANISHING: f32 = 1e-18;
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
    targets: Vec<FilteredAabb>,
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
    #[inline(always)]
    fn sight<S: Simd>(&self, simd: S, agent: &AgentProxy, horizon: f32) -> (f32x8<S>, mask32x8<S>) {
        let x = f32x8::load_array(simd, self.position[0]) - agent.position.x;
        let y = f32x8::load_array(simd, self.position[1]) - agent.position.y;
        let z = f32x8::load_array(simd, self.position[2]) - agent.position.z;
        let squared = x * x + y * y + z * z;
        let refused = (u32x8::load_array(simd, self.layers) & agent.mask).simd_eq(0)
            | u32x8::load_array(simd, self.index).simd_eq(agent.excluded);
        let mut seen = squared.simd_le(horizon) & !refused;
        if agent.cone != ALL_ROUND {
            let ahead = x * agent.heading.x + y * agent.heading.y + z * agent.heading.z;
            seen &= (ahead * ahead.abs())
                .simd_ge(squared * agent.cone * agent.heading.length_squared());
        }
        (squared, seen)
    }
}

fn widened(radius: f32) -> f32 {
    radius * WIDEN + VANISHING
}

/// The box about all that the agents can see, on all their layers.
#[inline(always)]
fn probe_of<'a>(agents: impl IntoIterator<Item = &'a AgentProxy>) -> FilteredAabb {
    let mut probe = FilteredAabb { layers: u32::MAX, ..FilteredAabb::NONE };
    for agent in agents {
        let reach = Vec3::splat(widened(agent.radius));
        (probe.min, probe.max) =
            (probe.min.min(agent.position - reach), probe.max.max(agent.position + reach));
        probe.mask |= agent.mask;
    }
    probe
}

#[inline(always)]
fn view_of(agent: &AgentProxy) -> Option<Cone> {
    Cone::new(agent.position, agent.heading, agent.cone.abs().sqrt().copysign(agent.cone))
}

impl CpuNeighbours {
    pub(super) fn build(&mut self, count: usize, target: impl Fn(usize) -> FilteredAabb + Sync) {
        self.tree.reorder(&mut self.sorter, count, |index| Some(target(index).min));
        self.tree.fill(&mut self.targets, |index| (target(index), target(index)));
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
                        (0..3).for_each(|axis| leaf.position[axis][lane] = target.min[axis]);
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
            |index| Some(agents[index].position),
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
                        k => group.iter().for_each(
                            |agent| dispatch!(level(), simd => self.nearest(simd, agent, k, out)),
                        ),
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
        let probe = probe_of(group.iter().filter(|agent| agent.radius <= widest));
        let is_shared = self.tree.leaves_meeting(simd, (&probe, None), MOST_SHARED_LEAVES, shared);
        for agent in group {
            let leaves = if is_shared && agent.radius <= widest {
                &*shared
            } else {
                let (probe, view) = (probe_of([agent]), view_of(agent));
                self.tree.leaves_meeting(simd, (&probe, view.as_ref()), usize::MAX, own);
                &*own
            };
            let seen = threads::at_least(seen, (leaves.len() + 1) * WIDTH);
            let mut count = 0;
            for &leaf in leaves.iter() {
                let leaf = &self.leaves[leaf as usize];
                let (_, visible) = leaf.sight(simd, agent, agent.radius * agent.radius);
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
    fn nearest<S: Simd>(&self, simd: S, agent: &AgentProxy, k: usize, out: &mut Vec<u32>) {
        // The bits of the squared distance, then the index: in order of both.
        let (mut best, mut held) = ([0_u64; MOST_NEAREST + 1], 0);
        let (mut horizon, worst) = (agent.radius * agent.radius, Cell::new(u64::MAX));
        let probe = FilteredAabb {
            min: agent.position,
            layers: u32::MAX,
            max: agent.position,
            mask: agent.mask,
        };
        self.tree.nearest_nodes(
            simd,
            1,
            (&probe, view_of(agent).as_ref()),
            widened(agent.radius),
            Some(|squared: f32, index| entry(squared.to_bits(), index) > worst.get()),
            #[inline(always)]
            |leaf| {
                let leaf = &self.leaves[leaf];
                let (squared, visible) = leaf.sight(simd, agent, horizon);
                for lane in lanes(visible.to_bitmask() as u32) {
                    let (entry, mut place) =
                        (entry(squared[lane].to_bits(), leaf.index[lane]), held);
                    while place > 0 && entry < best[place - 1] {
                        best[place] = best[place - 1];
                        place -= 1;
                    }
                    (best[place], held) = (entry, k.min(held + 1));
                }
                if held == k {
                    worst.set(best[k - 1]);
                    horizon = f32::from_bits(key(best[k - 1]));
                }
                widened(horizon.sqrt())
            },
        );
        out.push(held as u32);
        out.extend(best[..held].iter().map(|&entry| entry as u32));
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
