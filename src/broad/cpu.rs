//! The broad phase on the CPU: a tree of the moving bodies, joined with itself and with a tree of
//! the static ones. The first keeps its order until that is worn, and the second is kept whole until
//! one of its bodies changes.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::bvh::{Bvh, PairTraversal, RebuildHeuristic};
use crate::error::Result;
use crate::proxy::{Proxy, ProxySphere};
use crate::stats::{Stage, Stats};
use crate::util::collector::{PairCollector, PairSink, SLOTS_PER_JOB};
use crate::util::radix_sort::Sorter;
use crate::util::threads;

const BODIES_PER_JOB: usize = 8192;
const _: () = assert!(SLOTS_PER_JOB.is_multiple_of(PairTraversal::ALIGNMENT));

#[derive(Default)]
pub(super) struct CpuPairs {
    moving: Group,
    heuristic: RebuildHeuristic,
    fixed: Group,
    /// The static bodies that `fixed` was built from, by range of indices.
    known: Vec<Known>,
    sorter: Sorter,
    collector: PairCollector,
}

#[derive(Default)]
struct Group {
    tree: Bvh,
    /// By slot.
    balls: Vec<ProxySphere>,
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

impl Group {
    fn rebuild(&mut self, sorter: &mut Sorter, proxies: &[Proxy], is_static: bool) {
        self.tree.reorder(sorter, proxies.len(), |index| {
            let proxy = &proxies[index];
            belongs(proxy, is_static).then(|| proxy.item.center())
        });
        self.tree.fill(&mut self.balls, |index| (proxies[index].item, proxies[index].ball));
    }

    /// Fills the tree again in its old order. Returns false if that is not of the `count` bodies
    /// that are moving now.
    fn refill(&mut self, proxies: &[Proxy], count: usize) -> bool {
        if count != self.tree.order().len() {
            return false;
        }
        let all_there = AtomicBool::new(true);
        self.tree.fill(&mut self.balls, |index| match proxies.get(index) {
            Some(proxy) if belongs(proxy, false) => (proxy.item, proxy.ball),
            _ => {
                all_there.store(false, Ordering::Relaxed);
                Default::default()
            }
        });
        all_there.into_inner()
    }

    fn join(
        &self,
        other: &Self,
        slots: std::ops::Range<usize>,
        sink: &mut PairSink<'_>,
    ) -> std::ops::ControlFlow<()> {
        let (ours, theirs) = (self.tree.order(), other.tree.order());
        PairTraversal::new(&self.tree, &other.tree).run(slots, |firsts, seconds| {
            sink.extend(firsts.iter().zip(seconds).map(|(&first, &second)| {
                let (a, b) = (ours[first as usize], theirs[second as usize]);
                (
                    [a.min(b), a.max(b)],
                    self.balls[first as usize].meets(&other.balls[second as usize]),
                )
            }))
        })
    }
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
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        stats.timed(Stage::Order, |_| {
            if self.statics_changed(proxies) {
                self.fixed.rebuild(&mut self.sorter, proxies, true);
            }
            let count = self.known.iter().map(|known| known.moving).sum();
            if self.heuristic.is_sort_due()
                || !self.moving.refill(proxies, count)
                || !self.heuristic.allows(&self.moving.tree)
            {
                self.moving.rebuild(&mut self.sorter, proxies, false);
                self.heuristic.renew(&self.moving.tree);
            }
        });
        let Self { moving, fixed, collector, .. } = self;
        stats.timed(Stage::Search, |_| {
            collector.run(moving.balls.len(), limit, pairs, |slots, sink| {
                moving.join(moving, slots.clone(), sink)?;
                moving.join(fixed, slots, sink)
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
