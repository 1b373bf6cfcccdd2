//! The broad phase for a caller that says which proxies changed, so that no other is looked at.

use super::forest::Forest;
use super::tree::ProxyTree;
use crate::error::Result;
use crate::proxy::Proxy;
use crate::stats::{Stage, Stats};
use crate::util::bit_set::BitSet;
use crate::util::collector::PairCollector;
use crate::util::radix_sort::Sorter;

#[derive(Default)]
pub(crate) struct TrackedPairs {
    pub moving: Forest,
    pub statics: Forest,
    /// The proxies that [`Self::find_changed`] was last given: the moving, and the static.
    probes: [ProxyTree; 2],
    sorter: Sorter,
    collector: PairCollector,
}

impl TrackedPairs {
    pub(crate) fn update(&mut self, proxies: &[Proxy]) {
        self.moving.update(proxies, &mut self.sorter);
        self.statics.update(proxies, &mut self.sorter);
    }

    /// Every tree, as of the last update or search.
    #[inline]
    pub(crate) fn trees(&self) -> impl Iterator<Item = &ProxyTree> {
        self.statics.trees().chain(self.moving.trees())
    }

    pub(crate) fn probes(&self) -> &[ProxyTree; 2] {
        &self.probes
    }

    pub(crate) fn find_all(
        &mut self,
        proxies: &[Proxy],
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        let Self { moving, statics, sorter, collector, .. } = self;
        let moving = stats.timed(Stage::Order, |_| {
            statics.update(proxies, sorter);
            moving.merged(proxies, sorter)
        });
        stats.timed(Stage::Search, |_| {
            collector.run(moving.len(), limit, pairs, |slots, sink| {
                let mut partners = std::iter::once(moving).chain(statics.trees());
                partners
                    .try_for_each(|tree| moving.pairs_with(tree, slots.clone(), sink, |_, _| true))
            })
        })
    }

    /// Finds the pairs with a member in `changed`.
    pub(crate) fn find_changed(
        &mut self,
        proxies: &[Proxy],
        changed: &BitSet,
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        stats.timed(Stage::Order, |_| {
            self.update(proxies);
            for (probes, is_static) in self.probes.iter_mut().zip([false, true]) {
                let belongs = |&index: &u32| super::belongs(&proxies[index as usize], is_static);
                probes.bvh.set_order(changed.iter().filter(belongs));
                probes.fill(|index| &proxies[index]);
            }
        });
        let Self { moving, statics, probes, collector, .. } = self;
        // Two changed proxies each find the other.
        let is_wanted = |probe: u32, other: u32| (probe < other) | !changed.contains(other);
        stats.timed(Stage::Search, |_| {
            collector.run(probes[0].len().max(probes[1].len()), limit, pairs, |slots, sink| {
                let searches = moving.trees().flat_map(|tree| [(0, tree), (1, tree)]);
                searches.chain(statics.trees().map(|tree| (0, tree))).try_for_each(
                    |(kind, tree)| {
                        let slots = slots.start..slots.end.min(probes[kind].len());
                        probes[kind].pairs_with(tree, slots, sink, is_wanted)
                    },
                )
            })
        })
    }
}
