//! The trees of a tracked broad phase, and the searches of them.

use super::enlarged::ProxySource;
use super::forest::Forest;
use super::tree::ProxyTree;
use crate::error::Result;
use crate::math::Period3;
use crate::stats::{Stage, Stats};
use crate::util::bit_set::BitSet;
use crate::util::collector::PairCollector;
use crate::util::radix_sort::Sorter;

#[derive(Default)]
pub(crate) struct Trees {
    pub moving: Forest,
    pub statics: Forest,
    /// The proxies that were last searched for: the moving, and the static.
    pub probes: [ProxyTree; 2],
    pub period: Period3,
    sorter: Sorter,
    collector: PairCollector,
}

impl Trees {
    /// Every tree, as of the last update or search.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &ProxyTree> {
        self.statics.trees().chain(self.moving.trees())
    }

    pub(super) fn update(&mut self, source: ProxySource<'_>) {
        self.moving.update(source, &mut self.sorter);
        self.statics.update(source.without_enlarged(), &mut self.sorter);
    }

    pub(super) fn find_all(
        &mut self,
        source: ProxySource<'_>,
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        let Self { moving, statics, sorter, collector, period, .. } = self;
        let moving = stats.timed(Stage::Order, |_| {
            statics.update(source.without_enlarged(), sorter);
            moving.merged(source, sorter)
        });
        stats.timed(Stage::Search, |_| {
            collector.run(moving.len(), limit, pairs, |slots, sink| {
                let mut partners = std::iter::once(moving).chain(statics.trees());
                partners.try_for_each(|tree| moving.pairs_with(tree, *period, slots.clone(), sink))
            })
        })
    }

    /// Finds the pairs with a member in `sought`, as [`Self::find_all`] would.
    pub(super) fn find_some(
        &mut self,
        source: ProxySource<'_>,
        sought: &BitSet,
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        stats.timed(Stage::Order, |_| {
            self.update(source);
            self.set_probes(source, sought);
        });
        let Self { moving, statics, probes, collector, period, .. } = self;
        let count = probes[0].len().max(probes[1].len());
        stats.timed(Stage::Search, |_| {
            collector.run(count, limit, pairs, |slots, sink| {
                let searches = moving.trees().flat_map(|tree| [(0, tree), (1, tree)]);
                searches.chain(statics.trees().map(|tree| (0, tree))).try_for_each(
                    |(kind, tree)| {
                        let slots = slots.start..slots.end.min(probes[kind].len());
                        // Two sought proxies each find the other.
                        probes[kind].pairs_with_if(tree, *period, slots, sink, |probe, other| {
                            (probe < other) | !sought.contains(other)
                        })
                    },
                )
            })
        })
    }

    pub(super) fn set_probes(&mut self, source: ProxySource<'_>, sought: &BitSet) {
        for (probes, is_static) in self.probes.iter_mut().zip([false, true]) {
            let source = if is_static { source.without_enlarged() } else { source };
            let belongs = |&index: &u32| super::belongs(&source.get(index as usize), is_static);
            probes.bvh.set_order(sought.iter().filter(belongs));
            probes.fill(|index| source.get(index));
        }
    }
}
