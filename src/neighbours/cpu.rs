//! Neighbour searches on the CPU. The agents get a tree of their own, so that those close together
//! descend the targets' tree together.

use std::ops::{ControlFlow, Range};

use glam::Vec3;

use super::agent::MOST_NEAREST;
use crate::harvest::{Basket, Harvest};
use crate::records::AgentRecord;
use crate::sort::Sorter;
use crate::tree::{Item, Joiner, Tree};
use crate::{Aabb3, Result};

/// Widens a radius by more than the rounding of the distance test.
const WIDEN: f32 = 1.0 + 8.0 * f32::EPSILON;
/// A distance whose square rounds to zero.
const VANISHING: f32 = 1e-18;

#[derive(Default)]
pub(super) struct CpuNeighbours {
    targets: Tree,
    /// By slot, as `agents` is.
    positions: Vec<Vec3>,
    lookers: Tree,
    agents: Vec<AgentRecord>,
    sorter: Sorter,
    harvest: Harvest,
}

impl CpuNeighbours {
    pub(super) fn build(&mut self, count: usize, target: impl Fn(usize) -> Item + Sync) {
        self.targets.reorder(&mut self.sorter, count, |index| Some(target(index).min));
        self.targets.fill(&mut self.positions, |index| (target(index), target(index).min));
    }

    /// Leaves (agent, target) in `pairs`; an agent's `nearest`, if that is not 0, come in order.
    pub(super) fn search(
        &mut self,
        agents: &[AgentRecord],
        nearest: usize,
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
    ) -> Result<()> {
        self.lookers.reorder(&mut self.sorter, agents.len(), |index| Some(agents[index].position));
        self.lookers.fill(&mut self.agents, |index| {
            let (agent, reach) = (agents[index], agents[index].radius * WIDEN + VANISHING);
            (
                Item {
                    min: agent.position - reach,
                    layers: u32::MAX,
                    max: agent.position + reach,
                    mask: agent.mask,
                },
                agent,
            )
        });
        let mut harvest = std::mem::take(&mut self.harvest);
        let outcome = harvest.run(agents.len(), limit, pairs, |slots, basket| match nearest {
            0 => self.within(slots, basket),
            _ => slots.into_iter().try_for_each(|slot| self.nearest(slot, nearest, basket)),
        });
        self.harvest = harvest;
        outcome
    }

    fn within(&self, slots: Range<usize>, basket: &mut Basket<'_>) -> ControlFlow<()> {
        let (agents, targets) = (self.lookers.order(), self.targets.order());
        Joiner::new(&self.lookers, &self.targets).run(slots, |lookers, seen| {
            basket.extend(lookers.iter().zip(seen).map(|(&looker, &seen)| {
                let (looker, seen) = (looker as usize, seen as usize);
                (
                    [agents[looker], targets[seen]],
                    self.agents[looker].sight(self.positions[seen], targets[seen]).1,
                )
            }))
        })
    }

    fn nearest(&self, slot: usize, k: usize, basket: &mut Basket<'_>) -> ControlFlow<()> {
        let agent = &self.agents[slot];
        // The bits of the squared distance, then the index: in order of both.
        let (mut best, mut held) = ([0_u64; MOST_NEAREST + 1], 0);
        let mut horizon = agent.radius * WIDEN + VANISHING;
        self.targets.nearest_slots(
            Aabb3::new(agent.position, agent.position),
            agent.mask,
            horizon,
            |slot| {
                let index = self.targets.order()[slot];
                if let (squared, true) = agent.sight(self.positions[slot], index) {
                    let (entry, mut place) =
                        (u64::from(squared.to_bits()) << 32 | u64::from(index), held);
                    while place > 0 && entry < best[place - 1] {
                        best[place] = best[place - 1];
                        place -= 1;
                    }
                    (best[place], held) = (entry, k.min(held + 1));
                    if held == k {
                        horizon =
                            f32::from_bits((best[k - 1] >> 32) as u32).sqrt() * WIDEN + VANISHING;
                    }
                }
                horizon
            },
        );
        basket.extend(
            best[..held].iter().map(|&entry| ([self.lookers.order()[slot], entry as u32], true)),
        )
    }
}
