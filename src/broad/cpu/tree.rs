//! One tree of proxies, and the pairs between two.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::bvh::{Bvh, PairTraversal};
use crate::proxy::{Proxy, ProxySphere};
use crate::util::collector::{PairSink, SLOTS_PER_JOB};

const _: () = assert!(SLOTS_PER_JOB.is_multiple_of(PairTraversal::ALIGNMENT));

#[derive(Clone, Default)]
pub(crate) struct ProxyTree {
    pub bvh: Bvh,
    /// By slot.
    pub spheres: Vec<ProxySphere>,
}

impl ProxyTree {
    /// The number of slots, empty ones included.
    pub(crate) fn len(&self) -> usize {
        self.spheres.len()
    }

    /// Sets every slot, in the order that `bvh` has.
    pub(super) fn fill(&mut self, proxy: impl Fn(usize) -> Proxy + Sync) {
        let is_any_owned = AtomicBool::new(false);
        self.bvh.fill(&mut self.spheres, |index| {
            let proxy = proxy(index);
            if proxy.sphere.owner().is_some() && !is_any_owned.load(Ordering::Relaxed) {
                is_any_owned.store(true, Ordering::Relaxed);
            }
            (proxy.aabb, proxy.sphere)
        });
        if is_any_owned.into_inner() {
            self.bvh.set_owners(self.spheres.iter().map(ProxySphere::owner));
        }
    }

    /// Finds the pairs of `slots` with `other`, or within the tree if that is the same one.
    #[inline]
    pub(super) fn pairs_with(
        &self,
        other: &Self,
        slots: Range<usize>,
        sink: &mut PairSink<'_>,
    ) -> ControlFlow<()> {
        self.pairs_with_if(other, slots, sink, |_, _| true)
    }

    /// As [`Self::pairs_with`], for those that are wanted, by our index and theirs.
    #[inline]
    pub(super) fn pairs_with_if(
        &self,
        other: &Self,
        slots: Range<usize>,
        sink: &mut PairSink<'_>,
        is_wanted: impl Fn(u32, u32) -> bool,
    ) -> ControlFlow<()> {
        let (ours, theirs) = (self.bvh.order(), other.bvh.order());
        PairTraversal::new(&self.bvh, &other.bvh).run(slots, |firsts, seconds| {
            sink.extend(firsts.iter().zip(seconds).map(|(&first, &second)| {
                let (a, b) = (ours[first as usize], theirs[second as usize]);
                let meet = self.spheres[first as usize].meets(&other.spheres[second as usize]);
                ([a.min(b), a.max(b)], meet & is_wanted(a, b))
            }))
        })
    }
}
