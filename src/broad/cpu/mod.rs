//! The broad phase on the CPU: a tree of the moving bodies, traversed against itself and against the
//! static ones. [`CpuPairs`] is given a bare slice and looks for what changed in it; a world tells
//! [`TrackedPairs`].

mod enlarged;
mod forest;
mod pair_cache;
mod tracked;
mod tree;
mod trees;

use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use tracked::TrackedPairs;
pub(crate) use tree::ProxyTree;

use crate::bvh::RebuildHeuristic;
use crate::error::Result;
use crate::math::Period3;
use crate::protocol::proxy::Proxy;
use crate::stats::{Stage, Stats};
use crate::util::collector::PairCollector;
use crate::util::radix_sort::Sorter;
use crate::util::threads;

const BODIES_PER_JOB: usize = 8192;

#[derive(Default)]
pub(super) struct CpuPairs {
    /// It keeps its order for as long as the heuristic allows.
    moving: ProxyTree,
    heuristic: RebuildHeuristic,
    /// It is kept whole until one of its bodies changes.
    statics: ProxyTree,
    /// The static bodies that it was built from, by range of indices.
    known: Vec<Known>,
    sorter: Sorter,
    collector: PairCollector,
}

#[derive(Default)]
struct Known {
    bodies: Vec<(u32, Proxy)>,
    changed: bool,
    /// How many of the range's other bodies can pair.
    moving: usize,
}

#[inline(always)]
fn belongs(proxy: &Proxy, is_static: bool) -> bool {
    proxy.can_pair() & (proxy.is_static() == is_static)
}

fn rebuild(tree: &mut ProxyTree, sorter: &mut Sorter, proxies: &[Proxy], is_static: bool) {
    tree.bvh.reorder(sorter, proxies.len(), |index| {
        let proxy = &proxies[index];
        belongs(proxy, is_static).then(|| (proxy.aabb.center(), proxy.space))
    });
    tree.fill(|index| proxies[index]);
}

/// Fills the tree again in its old order. Returns false if that is not of the `count` bodies that
/// are moving now.
fn refill(tree: &mut ProxyTree, proxies: &[Proxy], count: usize) -> bool {
    if count != tree.len() {
        return false;
    }
    let all_there = AtomicBool::new(true);
    tree.fill(|index| match proxies.get(index) {
        Some(proxy) if belongs(proxy, false) => *proxy,
        _ => {
            all_there.store(false, Ordering::Relaxed);
            Proxy::default()
        }
    });
    all_there.into_inner()
}

impl Known {
    fn update(&mut self, first: usize, proxies: &[Proxy]) {
        let (mut known, mut same, mut moving) = (self.bodies.iter(), true, 0);
        let bodies = (first as u32..).zip(proxies);
        for (index, proxy) in bodies.clone() {
            moving += usize::from(belongs(proxy, false));
            if belongs(proxy, true) {
                same &= known.next().is_some_and(|old| old.0 == index && old.1.same(proxy));
            }
        }
        (self.changed, self.moving) = (!same || known.next().is_some(), moving);
        if self.changed {
            let bodies = bodies.filter(|(_, proxy)| belongs(proxy, true));
            self.bodies.clear();
            self.bodies.extend(bodies.map(|(index, proxy)| (index, *proxy)));
        }
    }
}

impl CpuPairs {
    pub(super) fn find(
        &mut self,
        proxies: &[Proxy],
        period: Period3,
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        stats.timed(Stage::Order, |_| {
            if self.statics_changed(proxies) {
                rebuild(&mut self.statics, &mut self.sorter, proxies, true);
            }
            let count = self.known.iter().map(|known| known.moving).sum();
            if self.heuristic.is_sort_due()
                || !refill(&mut self.moving, proxies, count)
                || !self.heuristic.allows(&self.moving.bvh)
            {
                rebuild(&mut self.moving, &mut self.sorter, proxies, false);
                self.heuristic.renew(&self.moving.bvh);
            }
        });
        let Self { moving, statics, collector, .. } = self;
        stats.timed(Stage::Search, |_| {
            collector.run(moving.len(), limit, pairs, |slots, sink| {
                moving.pairs_with(moving, period, slots.clone(), sink)?;
                moving.pairs_with(statics, period, slots, sink)
            })
        })
    }

    fn statics_changed(&mut self, proxies: &[Proxy]) -> bool {
        let jobs = proxies.chunks(BODIES_PER_JOB);
        let shrank = self.known.len() > jobs.len();
        self.known.resize_with(jobs.len(), Known::default);
        threads::for_each(
            self.known.iter_mut().zip(jobs).enumerate(),
            |(job, (known, proxies))| {
                known.update(job * BODIES_PER_JOB, proxies);
            },
        );
        shrank || self.known.iter().any(|known| known.changed)
    }
}
