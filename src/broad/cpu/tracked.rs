//! The broad phase for a caller that says which proxies changed, so that no other is looked at.
//!
//! While proxies move steadily, the moving trees hold their enlarged boxes, and the pairs of those
//! are cached. A search then only tests each cached pair on its exact proxies.

use super::enlarged::EnlargedBoxes;
use super::pair_cache::PairCache;
use super::trees::Trees;
use crate::broad::Volumes;
use crate::error::Result;
use crate::math::Period3;
use crate::protocol::proxy::Proxy;
use crate::stats::{Stage, Stats};
use crate::util::bit_set::BitSet;
use crate::util::pair_lists::PairSorter;

/// Adding one proxy's pairs to a cache costs about as much as this many proxies of a new one.
const ESCAPE_COST: usize = 4;
/// Testing cached pairs is slower than a search once they are more than this many for each true pair,
/// plus [`MAX_CACHED_PER_PROXY`] for each moving proxy.
const MAX_CACHED_PER_PAIR: usize = 2;
const MAX_CACHED_PER_PROXY: usize = 3;

#[derive(Default)]
pub(crate) struct TrackedPairs {
    pub trees: Trees,
    enlarged: EnlargedBoxes,
    /// The proxies that left their enlarged boxes in one refresh.
    escaped: BitSet,
    /// The cache for full searches.
    all: Cached,
    /// The cache for searches of a few proxies, which are mostly the same ones each time.
    few: Cached,
    /// The proxies whose pairs `few` is of.
    covered: BitSet,
    /// How many pairs the last full search found.
    last_count: usize,
    /// The caller may sort with it too, and save as much memory again.
    pub sorter: PairSorter,
}

#[derive(Default)]
struct Cached {
    pairs: PairCache,
    /// The proxies whose pairs have to be added.
    missing: BitSet,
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
        self.all.missing.add(&self.escaped);
        self.few.missing.add(&self.escaped);
        self.escaped.clear();
    }

    /// Forgets the cached pairs, which are those of the old period.
    pub(crate) fn set_period(&mut self, period: Period3) {
        self.trees.period = period;
        self.all.pairs.clear();
        self.few.pairs.clear();
    }

    /// Makes the trees hold every proxy, in a box that may be larger than its own.
    pub(crate) fn update(&mut self, proxies: &[Proxy]) {
        self.trees.update(self.enlarged.source(proxies));
    }

    /// Makes the trees' probes hold the `changed` proxies.
    pub(crate) fn set_probes(&mut self, proxies: &[Proxy], changed: &BitSet) {
        self.trees.set_probes(self.enlarged.source(proxies), changed);
    }

    pub(crate) fn find_all(
        &mut self,
        proxies: &[Proxy],
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        if self.enlarged.are_used() && self.cache_all(proxies, pairs, stats).is_err() {
            self.plan(|enlarged, _| enlarged.give_up());
        }
        if self.enlarged.are_used() {
            let period = self.trees.period;
            stats.timed(Stage::Search, |_| {
                self.all.pairs.find(proxies, period, |_| true, limit, pairs)
            })?;
        } else {
            self.trees.find_all(self.enlarged.source(proxies), limit, pairs, stats)?;
        }
        let escaped = self.all.missing.len();
        self.all.missing.clear();
        self.last_count = pairs.len();
        self.plan(|enlarged, moving| enlarged.plan_after_all(proxies, moving, escaped));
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
        if self.enlarged.are_used()
            && self.cache_few(proxies, changed, limit, pairs, stats).is_err()
        {
            self.plan(|enlarged, _| enlarged.give_up());
        }
        if self.enlarged.are_used() {
            let is_changed = |[a, b]: [u32; 2]| changed.contains(a) | changed.contains(b);
            let period = self.trees.period;
            stats.timed(Stage::Search, |_| {
                self.few.pairs.find(proxies, period, is_changed, limit, pairs)
            })?;
        } else {
            self.trees.find_some(self.enlarged.source(proxies), changed, limit, pairs, stats)?;
        }
        self.plan(|enlarged, moving| enlarged.plan_after_few(proxies, moving));
        Ok(())
    }

    /// Brings the cache of all pairs up to date. It fails if the cache would be too long to help.
    /// `found` is only scratch memory.
    fn cache_all(
        &mut self,
        proxies: &[Proxy],
        found: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        let Self { trees, all, sorter, .. } = self;
        let source = self.enlarged.source(proxies);
        let moving = trees.moving.len();
        let limit = MAX_CACHED_PER_PAIR * self.last_count + MAX_CACHED_PER_PROXY * moving;
        if all.missing.len() * ESCAPE_COST > moving || !all.pairs.is_usable() {
            all.pairs.clear();
            trees.find_all(source, limit, found, stats)?;
        } else if all.missing.len() > 0 {
            trees.find_some(source, &all.missing, limit, found, stats)?;
        } else {
            return Ok(());
        }
        stats.timed(Stage::Search, |_| all.pairs.add(sorter.union([found, &[]], proxies.len())));
        Ok(())
    }

    /// As [`Self::cache_all`], for the pairs of the `changed` proxies.
    fn cache_few(
        &mut self,
        proxies: &[Proxy],
        changed: &BitSet,
        limit: usize,
        found: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        let Self { trees, few, covered, sorter, .. } = self;
        // The cache starts again once it is mostly of other proxies than the changed ones.
        if few.missing.len().max(covered.len() / 2) > changed.len() || !few.pairs.is_usable() {
            few.pairs.clear();
            few.missing.clear();
            covered.clear();
        }
        few.missing.add_difference(changed, covered);
        if few.missing.len() > 0 {
            trees.find_some(self.enlarged.source(proxies), &few.missing, limit, found, stats)?;
            stats
                .timed(Stage::Search, |_| few.pairs.add(sorter.union([found, &[]], proxies.len())));
            covered.add(&few.missing);
            few.missing.clear();
        }
        Ok(())
    }

    /// Lets `decide` start or stop the use of enlarged boxes.
    fn plan(&mut self, decide: impl FnOnce(&mut EnlargedBoxes, &BitSet)) {
        let were_used = self.enlarged.are_used();
        decide(&mut self.enlarged, self.trees.moving.members());
        if self.enlarged.are_used() != were_used {
            self.trees.moving.note_all();
            self.all.pairs.clear();
            self.few.pairs.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3A;

    use super::super::pair_cache::meet;
    use super::*;
    use crate::bvh::FilteredAabb;

    fn unplaced(count: usize) -> Vec<Proxy> {
        let aabb = FilteredAabb { layers: 1, mask: 1, ..FilteredAabb::NONE };
        vec![Proxy { aabb, ..Proxy::default() }; count]
    }

    fn ball(center: Vec3A) -> Option<Volumes> {
        Some(Volumes { min: center - 0.5, max: center + 0.5, sphere: center.extend(0.5) })
    }

    /// How many of 100 searches use the cache, and how many proxies the trees take anew, as 500 balls
    /// are moved by `shift`. Every search is checked against brute force.
    fn work_for(mut shift: impl FnMut(usize, Vec3A) -> Vec3A) -> (usize, usize) {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut tracked = TrackedPairs::default();
        let mut vector = || Vec3A::new(rng.f32(), rng.f32(), rng.f32()) - 0.5;
        let mut balls: Vec<_> = (0..500).map(|_| (vector() * 9.0, vector())).collect();
        let mut proxies = unplaced(500);
        let mut all = BitSet::default();
        for index in 0..500 {
            all.insert(index);
            tracked.trees.moving.set_member(index, true);
        }
        let mut cached = 0;
        let mut escapes = 0;
        let mut pairs = Vec::new();
        for frame in 0..100 {
            balls.iter_mut().for_each(|(center, heading)| *center += shift(frame, *heading));
            tracked.refresh(&mut proxies, &all, |index| ball(balls[index as usize].0));
            cached += usize::from(tracked.enlarged.are_used());
            escapes += tracked.all.missing.len();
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
    fn a_few_that_creep_are_not_searched_for_again() {
        let mut tracked = TrackedPairs::default();
        let mut proxies = unplaced(500);
        let mut changed = BitSet::default();
        let mut pairs = Vec::new();
        let mut searches = 0;
        for frame in 0..100 {
            changed.clear();
            (0..500).step_by(if frame == 0 { 1 } else { 50 }).for_each(|it| changed.insert(it));
            changed.iter().for_each(|index| tracked.trees.moving.set_member(index, true));
            let center = |index| Vec3A::new(index as f32 * 0.9, frame as f32 * 1e-4, 0.0);
            tracked.refresh(&mut proxies, &changed, |index| ball(center(index)));
            let mut stats = Stats::default();
            tracked.find_changed(&proxies, &changed, 999, &mut pairs, &mut stats).unwrap();
            assert_eq!(pairs.len(), if frame == 0 { 499 } else { 19 });
            searches += usize::from(stats.time(Stage::Order).is_some());
        }
        assert!(searches <= 4, "{searches}");
    }

    #[test]
    fn a_sudden_jump_loses_no_pair() {
        work_for(|frame, heading| heading * if frame % 37 == 20 { 4.0 } else { 0.02 });
    }
}
