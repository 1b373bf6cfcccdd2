//! The broad phase for a caller that says which proxies changed, so that no other is looked at.
//!
//! While proxies move steadily, the moving trees hold their enlarged boxes, and the pairs of those
//! are cached. A full search then only tests each cached pair on its exact proxies.

use super::enlarged::{EnlargedBoxes, ProxySource, Volumes};
use super::forest::Forest;
use super::pair_cache::{PairCache, meet};
use super::tree::ProxyTree;
use crate::error::Result;
use crate::proxy::Proxy;
use crate::stats::{Stage, Stats};
use crate::util::bit_set::BitSet;
use crate::util::collector::PairCollector;
use crate::util::pair_lists::PairSorter;
use crate::util::radix_sort::Sorter;

/// Adding one proxy's pairs to the cache costs about as much as this many proxies of a new cache.
const ESCAPE_COST: usize = 4;
/// The cache is given up if it holds more than this many times the true pairs and moving proxies.
const MOST_CACHED: usize = 4;

#[derive(Default)]
pub(crate) struct TrackedPairs {
    pub trees: Trees,
    enlarged: EnlargedBoxes,
    /// Those that left their enlarged boxes in one refresh, and since the last full search.
    escaped: BitSet,
    uncached: BitSet,
    cache: PairCache,
    /// How many pairs the last full search found.
    found_len: usize,
    sorter: PairSorter,
}

#[derive(Default)]
pub(crate) struct Trees {
    pub moving: Forest,
    pub statics: Forest,
    /// The proxies that were last searched for: the moving, and the static.
    pub probes: [ProxyTree; 2],
    sorter: Sorter,
    collector: PairCollector,
}

impl TrackedPairs {
    /// Gives the `stale` proxies new volumes, on all threads. A proxy whose filter is new must have
    /// an empty box until then.
    pub(crate) fn refresh(
        &mut self,
        proxies: &mut [Proxy],
        stale: &BitSet,
        volumes_of: impl Fn(u32) -> Option<Volumes> + Sync,
    ) {
        self.enlarged.refresh(proxies, stale, &mut self.escaped, volumes_of);
        self.trees.moving.note(&self.escaped);
        self.trees.statics.note(&self.escaped);
        self.uncached.add(&self.escaped);
        self.escaped.clear();
    }

    /// Makes the trees hold every proxy, in a box that may be larger than its own.
    pub(crate) fn update(&mut self, proxies: &[Proxy]) {
        self.trees.update(self.enlarged.source(proxies), proxies);
    }

    pub(crate) fn find_all(
        &mut self,
        proxies: &[Proxy],
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        if self.enlarged.are_used() && self.update_cache(proxies, pairs, stats).is_err() {
            self.enlarged.give_up();
            self.trees.moving.note_all();
        }
        let is_cached = self.enlarged.are_used();
        if is_cached {
            stats.timed(Stage::Search, |_| self.cache.find(proxies, limit, pairs))?;
        } else {
            self.cache.clear();
            self.trees.find_all(ProxySource::exact(proxies), proxies, limit, pairs, stats)?;
        }
        self.found_len = pairs.len();
        self.enlarged.plan(proxies, self.trees.moving.members(), self.uncached.len());
        self.uncached.clear();
        if self.enlarged.are_used() != is_cached {
            self.trees.moving.note_all();
        }
        Ok(())
    }

    /// Fails if the cache would be too long to help. `scratch` is only memory.
    fn update_cache(
        &mut self,
        proxies: &[Proxy],
        scratch: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        let Self { trees, uncached, cache, sorter, .. } = self;
        let (source, moving) = (self.enlarged.source(proxies), trees.moving.len());
        let limit = MOST_CACHED * (self.found_len + moving);
        if uncached.len() * ESCAPE_COST > moving || !cache.is_fit() {
            trees.find_all(source, proxies, limit, scratch, stats)?;
            stats
                .timed(Stage::Search, |_| cache.reset(sorter.union([scratch, &[]], proxies.len())));
        } else if uncached.len() > 0 {
            stats.timed(Stage::Order, |_| {
                trees.update(source, proxies);
                trees.set_probes(source, proxies, uncached);
            });
            stats.timed(Stage::Search, |_| {
                trees.search_probes(uncached, |_, _| true, limit, scratch)?;
                cache.add(sorter.union([scratch, &[]], proxies.len()));
                Ok(())
            })?;
        }
        Ok(())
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
            self.trees.set_probes(ProxySource::exact(proxies), proxies, changed);
        });
        let are_exact = !self.enlarged.are_used();
        let meet = |a: u32, b: u32| are_exact || meet(&proxies[a as usize], &proxies[b as usize]);
        stats.timed(Stage::Search, |_| self.trees.search_probes(changed, meet, limit, pairs))
    }
}

impl Trees {
    /// Every tree, as of the last update or search.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &ProxyTree> {
        self.statics.trees().chain(self.moving.trees())
    }

    fn update(&mut self, moving: ProxySource<'_>, proxies: &[Proxy]) {
        self.moving.update(moving, &mut self.sorter);
        self.statics.update(ProxySource::exact(proxies), &mut self.sorter);
    }

    fn find_all(
        &mut self,
        source: ProxySource<'_>,
        proxies: &[Proxy],
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        let Self { moving, statics, sorter, collector, .. } = self;
        let moving = stats.timed(Stage::Order, |_| {
            statics.update(ProxySource::exact(proxies), sorter);
            moving.merged(source, sorter)
        });
        stats.timed(Stage::Search, |_| {
            collector.run(moving.len(), limit, pairs, |slots, sink| {
                let mut partners = std::iter::once(moving).chain(statics.trees());
                partners
                    .try_for_each(|tree| moving.pairs_with(tree, slots.clone(), sink, |_, _| true))
            })
        })
    }

    fn set_probes(&mut self, source: ProxySource<'_>, proxies: &[Proxy], changed: &BitSet) {
        for (probes, is_static) in self.probes.iter_mut().zip([false, true]) {
            let belongs = |&index: &u32| super::belongs(&proxies[index as usize], is_static);
            probes.bvh.set_order(changed.iter().filter(belongs));
            let source = if is_static { ProxySource::exact(proxies) } else { source };
            probes.fill(|index| source.get(index));
        }
    }

    /// Finds the pairs of the probes, which are the `changed` proxies, that `keeps` allows.
    fn search_probes(
        &mut self,
        changed: &BitSet,
        keeps: impl Fn(u32, u32) -> bool + Sync,
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
    ) -> Result<()> {
        let Self { moving, statics, probes, collector, .. } = self;
        // Two changed proxies each find the other.
        let is_wanted = |probe: u32, other: u32| {
            ((probe < other) | !changed.contains(other)) & keeps(probe, other)
        };
        collector.run(probes[0].len().max(probes[1].len()), limit, pairs, |slots, sink| {
            let searches = moving.trees().flat_map(|tree| [(0, tree), (1, tree)]);
            searches.chain(statics.trees().map(|tree| (0, tree))).try_for_each(|(kind, tree)| {
                let slots = slots.start..slots.end.min(probes[kind].len());
                probes[kind].pairs_with(tree, slots, sink, is_wanted)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3A;

    use super::*;
    use crate::bvh::FilteredAabb;

    /// How many of 100 searches use the cache, and how many proxies the trees take anew, as 500 balls
    /// are moved by `shift`. Every search is checked against brute force.
    fn work_for(mut shift: impl FnMut(usize, Vec3A) -> Vec3A) -> (usize, usize) {
        let (mut rng, mut tracked) = (fastrand::Rng::with_seed(1), TrackedPairs::default());
        let mut vector = || Vec3A::new(rng.f32(), rng.f32(), rng.f32()) - 0.5;
        let mut balls: Vec<_> = (0..500).map(|_| (vector() * 9.0, vector())).collect();
        let item = FilteredAabb { layers: 1, mask: 1, ..FilteredAabb::NONE };
        let (mut proxies, mut all) =
            (vec![Proxy { item, ..Proxy::default() }; 500], BitSet::default());
        for index in 0..500 {
            all.insert(index);
            tracked.trees.moving.set_member(index, true);
        }
        let (mut cached, mut escapes, mut pairs) = (0, 0, Vec::new());
        for frame in 0..100 {
            balls.iter_mut().for_each(|(center, heading)| *center += shift(frame, *heading));
            tracked.refresh(&mut proxies, &all, |index| {
                let (center, half) = (balls[index as usize].0, 0.5);
                Some(Volumes { min: center - half, max: center + half, sphere: center.extend(0.5) })
            });
            cached += usize::from(tracked.enlarged.are_used());
            escapes += tracked.uncached.len();
            tracked.find_all(&proxies, usize::MAX, &mut pairs, &mut Stats::default()).unwrap();
            pairs.sort_unstable();
            let every = (0..500).flat_map(|a| (a + 1..500).map(move |b| [a, b]));
            let meeting = every.filter(|&[a, b]| meet(&proxies[a as usize], &proxies[b as usize]));
            assert!(pairs.iter().copied().eq(meeting), "frame {frame}");
        }
        (cached, escapes)
    }

    #[test]
    fn steady_motion_seldom_touches_the_trees() {
        for (speed, most) in [(0.002, 7 * 500), (0.06, 10 * 500), (0.2, 30 * 500)] {
            let (cached, escapes) = work_for(|_, heading| heading * speed);
            assert!(cached >= 98 && escapes <= most, "at {speed}: {cached}, {escapes}");
        }
    }

    #[test]
    fn quick_or_erratic_motion_goes_without_the_cache() {
        let to_and_fro = |frame: usize| if frame.is_multiple_of(2) { 1.0 } else { -1.0 };
        assert_eq!(work_for(|frame, heading| heading * to_and_fro(frame) * 3.0).0, 0);
        assert!(work_for(|frame, heading| heading * to_and_fro(frame) * 0.2).0 <= 6);
    }

    #[test]
    fn a_sudden_jump_loses_no_pair() {
        work_for(|frame, heading| heading * if frame % 37 == 20 { 4.0 } else { 0.02 });
    }
}
