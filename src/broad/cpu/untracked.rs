//! The broad phase for a caller that does not say which proxies have changed.
//!
//! Every moving proxy counts as changed. The static ones are compared with a copy, so that their
//! tree is kept for as long as they stay as they are.

use super::enlarged::ProxySource;
use super::trees::{Trees, pairs_as};
use crate::error::Result;
use crate::math::Period3;
use crate::protocol::proxy::Proxy;
use crate::stats::{Stage, Stats};
use crate::util::bit_set::{BitBlock, BitSet, WORD};
use crate::util::threads;

#[derive(Default)]
pub(crate) struct UntrackedPairs {
    trees: Trees,
    /// The proxies that can pair, as of the last search.
    moving: BitSet,
    statics: BitSet,
    /// There is one for each block of those sets.
    copies: Vec<StaticCopy>,
}

/// The static proxies in one range of indices, as the last search saw them.
#[derive(Default)]
struct StaticCopy {
    proxies: Vec<(u32, Proxy)>,
    has_changed: bool,
}

impl UntrackedPairs {
    pub(crate) fn find(
        &mut self,
        proxies: &[Proxy],
        period: Period3,
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        stats.timed(Stage::Order, |_| {
            if self.classify(proxies) {
                self.trees.statics.replace_members(&self.statics);
            }
            self.trees.moving.replace_members(&self.moving);
        });
        self.trees.period = period;
        self.trees.find_all(ProxySource::exact(proxies), limit, pairs, stats)
    }

    /// Sorts the proxies into the two sets, on all threads. Returns whether a static one has changed.
    fn classify(&mut self, proxies: &[Proxy]) -> bool {
        let ranges = proxies.chunks(BitBlock::SPAN);
        let has_shrunk = self.copies.len() > ranges.len();
        self.copies.resize_with(ranges.len(), StaticCopy::default);
        self.moving.clear();
        self.statics.clear();
        let moving = self.moving.blocks_mut(proxies.len());
        let statics = self.statics.blocks_mut(proxies.len());
        let jobs = self.copies.iter_mut().zip(ranges).zip(moving.iter_mut().zip(statics));
        threads::for_each(jobs.enumerate(), |(job, ((copy, proxies), (moving, statics)))| {
            copy.classify(job * BitBlock::SPAN, proxies, moving, statics);
        });
        has_shrunk || self.copies.iter().any(|copy| copy.has_changed)
    }
}

impl StaticCopy {
    /// Sorts `proxies`, whose indices start at `first`, into the two blocks, and renews the copy if the
    /// static ones differ from it. One pass does both, as the time goes on reading the proxies.
    fn classify(
        &mut self,
        first: usize,
        proxies: &[Proxy],
        moving: &mut BitBlock,
        statics: &mut BitBlock,
    ) {
        let mut copied = self.proxies.iter();
        let mut are_all_copied = true;
        for (word, proxies) in proxies.chunks(WORD).enumerate() {
            let mut moving_bits = 0;
            let mut static_bits = 0;
            for (bit, proxy) in proxies.iter().enumerate() {
                if pairs_as(proxy, true) {
                    let index = (first + word * WORD + bit) as u32;
                    static_bits |= 1 << bit;
                    are_all_copied &= copied
                        .next()
                        .is_some_and(|(old_index, old)| *old_index == index && old.same(proxy));
                } else {
                    moving_bits |= u64::from(pairs_as(proxy, false)) << bit;
                }
            }
            moving.add_word(word, moving_bits);
            statics.add_word(word, static_bits);
        }
        self.has_changed = !are_all_copied || copied.next().is_some();
        if self.has_changed {
            self.proxies.clear();
            let current = statics.iter().map(|place| ((first + place) as u32, proxies[place]));
            self.proxies.extend(current);
        }
    }
}
