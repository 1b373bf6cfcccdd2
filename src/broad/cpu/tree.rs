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
    /// The sphere in each slot.
    pub spheres: Vec<ProxySphere>,
    /// Memory for the space in each slot.
    spaces: Vec<Space>,
}

impl ProxyTree {
    /// The number of slots, empty ones included.
    pub(crate) fn len(&self) -> usize {
        self.spheres.len()
    }

    /// Leaves the tree with no slot.
    pub(super) fn clear(&mut self) {
        self.bvh.set_order(std::iter::empty());
        self.fill(|_| Proxy::default());
    }

    /// Sets every slot, in the order that `bvh` has.
    pub(super) fn fill(&mut self, proxy: impl Fn(usize) -> Proxy + Sync) {
        let has_owners = AtomicBool::new(false);
        let has_spaces = AtomicBool::new(false);
        self.bvh.fill(&mut self.spheres, |index| {
            let proxy = proxy(index);
            raise_if(&has_owners, proxy.sphere.owner().is_some());
            raise_if(&has_spaces, proxy.space != Space::EVERY);
            (proxy.aabb, proxy.sphere)
        });
        if has_owners.into_inner() {
            self.bvh.set_owners(self.spheres.iter().map(ProxySphere::owner));
        }
        if has_spaces.into_inner() {
            self.fill_spaces(|index| proxy(index).space);
        }
    }

    fn fill_spaces(&mut self, space_of: impl Fn(usize) -> Space + Sync) {
        self.spaces.resize(self.len(), Space::EVERY);
        let order = self.bvh.order().chunks(FILLED_PER_JOB);
        threads::for_each(self.spaces.chunks_mut(FILLED_PER_JOB).zip(order), |(spaces, order)| {
            for (space, &index) in spaces.iter_mut().zip(order) {
                *space = space_of(index as usize);
            }
        });
        self.bvh.set_spaces(&self.spaces);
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

    /// As [`Self::pairs_with`], for the pairs that pass `is_wanted`. That gets the index of this tree's
    /// proxy, and then that of the other's.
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

/// Sets a flag that threads share. It is read first, so that they seldom write to its cache line.
#[inline]
fn raise_if(flag: &AtomicBool, condition: bool) {
    if condition && !flag.load(Ordering::Relaxed) {
        flag.store(true, Ordering::Relaxed);
    }
}
