//! One tree of proxies, and the pairs between two.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::bvh::{Bvh, PairTraversal};
use crate::math::{Period3, Space};
use crate::protocol::proxy::{Proxy, ProxySphere};
use crate::util::collector::{PairSink, SLOTS_PER_JOB};
use crate::util::threads;

const FILLED_PER_JOB: usize = 16_384;
const _: () = assert!(SLOTS_PER_JOB.is_multiple_of(PairTraversal::ALIGNMENT));

#[derive(Clone, Default)]
pub(crate) struct ProxyTree {
    pub bvh: Bvh,
    /// By slot.
    pub spheres: Vec<ProxySphere>,
    /// Memory for the space in each slot.
    spaces: Vec<Space>,
}

impl ProxyTree {
    /// The number of slots, empty ones included.
    pub(crate) fn len(&self) -> usize {
        self.spheres.len()
    }

    /// Sets every slot, in the order that `bvh` has.
    pub(super) fn fill(&mut self, proxy: impl Fn(usize) -> Proxy + Sync) {
        let [is_any_owned, has_spaces] = [false; 2].map(AtomicBool::new);
        let note = |flag: &AtomicBool, is_so: bool| {
            if is_so && !flag.load(Ordering::Relaxed) {
                flag.store(true, Ordering::Relaxed);
            }
        };
        self.bvh.fill(&mut self.spheres, |index| {
            let proxy = proxy(index);
            note(&is_any_owned, proxy.sphere.owner().is_some());
            note(&has_spaces, proxy.space != Space::EVERY);
            (proxy.aabb, proxy.sphere)
        });
        if is_any_owned.into_inner() {
            self.bvh.set_owners(self.spheres.iter().map(ProxySphere::owner));
        }
        if has_spaces.into_inner() {
            self.spaces.resize(self.len(), Space::EVERY);
            let jobs = self.spaces.chunks_mut(FILLED_PER_JOB);
            threads::for_each(
                jobs.zip(self.bvh.order().chunks(FILLED_PER_JOB)),
                |(spaces, order)| {
                    spaces
                        .iter_mut()
                        .zip(order)
                        .for_each(|(to, &at)| *to = proxy(at as usize).space);
                },
            );
            self.bvh.set_spaces(&self.spaces);
        }
    }

    /// Finds the pairs of `slots` with `other`, or within the tree if that is the same one.
    #[inline]
    pub(super) fn pairs_with(
        &self,
        other: &Self,
        period: Period3,
        slots: Range<usize>,
        sink: &mut PairSink<'_>,
    ) -> ControlFlow<()> {
        self.pairs_with_if(other, period, slots, sink, |_, _| true)
    }

    /// As [`Self::pairs_with`], for those that are wanted, by our index and theirs.
    #[inline]
    pub(super) fn pairs_with_if(
        &self,
        other: &Self,
        period: Period3,
        slots: Range<usize>,
        sink: &mut PairSink<'_>,
        is_wanted: impl Fn(u32, u32) -> bool,
    ) -> ControlFlow<()> {
        let (ours, theirs) = (self.bvh.order(), other.bvh.order());
        PairTraversal::new(&self.bvh, &other.bvh, period).run(slots, |firsts, seconds| {
            let offers = firsts.iter().zip(seconds).map(|(&first, &second)| {
                let (a, b) = (ours[first as usize], theirs[second as usize]);
                let spheres = [&self.spheres[first as usize], &other.spheres[second as usize]];
                ([a.min(b), a.max(b)], is_wanted(a, b), spheres)
            });
            if period.is_open() {
                sink.extend(offers.map(|(pair, wanted, [a, b])| (pair, wanted & a.meets(b))))
            } else {
                sink.extend(
                    offers.map(|(pair, wanted, [a, b])| (pair, wanted & a.meets_image(b, &period))),
                )
            }
        })
    }
}
