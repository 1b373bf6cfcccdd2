//! The trees of the moving and the static proxies, and the searches of them.

use super::enlarged::ProxySource;
use super::forest::Forest;
use super::tree::ProxyTree;
use crate::error::Result;
use crate::math::Period3;
use crate::protocol::proxy::Proxy;
use crate::stats::{Stage, Stats};
use crate::util::bit_set::BitSet;
use crate::util::collector::PairCollector;
use crate::util::radix_sort::Sorter;

#[derive(Default)]
pub(crate) struct Trees {
    pub moving: Forest,
    pub statics: Forest,
    /// The proxies whose pairs were last searched for.
    pub moving_probes: ProxyTree,
    pub static_probes: ProxyTree,
    pub period: Period3,
    sorter: Sorter,
    collector: PairCollector,
}

/// Whether a proxy can pair, and is static or not as asked.
#[inline]
pub(super) fn pairs_as(proxy: &Proxy, is_static: bool) -> bool {
    proxy.can_pair() & (proxy.is_static() == is_static)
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
        let Self { moving, statics, moving_probes, static_probes, collector, period, .. } = self;
        // Two sought proxies each find the other, and the lower one reports the pair.
        let is_wanted = |probe: u32, other: u32| (probe < other) | !sought.contains(other);
        let slot_count = moving_probes.len().max(static_probes.len());
        stats.timed(Stage::Search, |_| {
            collector.run(slot_count, limit, pairs, |slots, sink| {
                let mut search = |probes: &ProxyTree, tree: &ProxyTree| {
                    let slots = slots.start..slots.end.min(probes.len());
                    probes.pairs_with_if(tree, *period, slots, sink, is_wanted)
                };
                for tree in moving.trees() {
                    search(moving_probes, tree)?;
                    search(static_probes, tree)?;
                }
                statics.trees().try_for_each(|tree| search(moving_probes, tree))
            })
        })
    }

    /// Makes the two trees of probes hold the `sought` proxies.
    pub(super) fn set_probes(&mut self, source: ProxySource<'_>, sought: &BitSet) {
        let fill = |probes: &mut ProxyTree, source: ProxySource<'_>, is_static: bool| {
            let belongs = |&index: &u32| pairs_as(&source.get(index as usize), is_static);
            probes.bvh.set_order(sought.iter().filter(belongs));
            probes.fill(|index| source.get(index));
        };
        fill(&mut self.moving_probes, source, false);
        fill(&mut self.static_probes, source.without_enlarged(), true);
    }
}
