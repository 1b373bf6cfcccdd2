//! A sorted list of the pairs whose enlarged boxes meet, either among all boxes or for a chosen few.
//! It may also hold pairs that have parted since.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::math::Period3;
use crate::protocol::proxy::Proxy;
use crate::util::pair_lists::{SHORT, key, merge};
use crate::util::prefetch::hint;
use crate::util::threads;

const PAGE: usize = 2048;
/// How many pairs ahead the second proxy is asked for. The first ones come in order.
const PREFETCH_DISTANCE: usize = 24;

#[derive(Default)]
pub(super) struct PairCache {
    /// The least key that belongs in each page. It is empty while the pairs are not known.
    starts: Vec<u64>,
    pages: Vec<Page>,
    /// How many pairs the cache had when it was made.
    fresh_len: usize,
}

#[derive(Default)]
struct Page {
    pairs: Vec<[u32; 2]>,
    scratch: Vec<[u32; 2]>,
}

/// Whether two exact proxies are a candidate pair. A search of their trees decides the same.
#[inline(always)]
pub(super) fn meet(one: &Proxy, other: &Proxy) -> bool {
    one.aabb.meets(&other.aabb) & one.sphere.meets(&other.sphere) & one.space.meets(other.space)
}

/// As [`meet`], in space that repeats. Few pairs meet across a seam, and those are
/// half a period apart or more.
#[inline(always)]
fn images_meet(one: &Proxy, other: &Proxy, period: &Period3) -> bool {
    if one.aabb.starts_within(&other.aabb, period.spans() * 0.25) {
        return meet(one, other);
    }
    one.aabb.meets_images(&other.aabb, period.spans())
        & one.sphere.meets_image(&other.sphere, period)
        & one.space.meets(other.space)
}

impl Page {
    /// Leaves in `scratch` the wanted pairs that meet.
    #[inline(always)]
    fn filter_into_scratch(
        &mut self,
        proxies: &[Proxy],
        meet: impl Fn(&Proxy, &Proxy) -> bool,
        is_wanted: impl Fn([u32; 2]) -> bool,
    ) {
        self.scratch.resize(self.pairs.len(), [0; 2]);
        let pairs = &self.pairs[..];
        let out = &mut self.scratch[..];
        let mut kept = 0;
        for (at, &[a, b]) in pairs.iter().enumerate() {
            if let Some(&[_, later]) = pairs.get(at + PREFETCH_DISTANCE) {
                hint(proxies, later as usize);
            }
            out[kept] = [a, b];
            kept +=
                usize::from(meet(&proxies[a as usize], &proxies[b as usize]) & is_wanted([a, b]));
        }
        self.scratch.truncate(kept);
    }

    /// Replaces the pairs. It leaves capacity for those that are usually added, which would
    /// otherwise double both lists.
    fn assign(&mut self, sorted: &[[u32; 2]]) {
        for list in [&mut self.pairs, &mut self.scratch] {
            list.clear();
            list.reserve_exact(sorted.len() + sorted.len() / 8);
        }
        self.pairs.extend_from_slice(sorted);
    }

    fn merge_in(&mut self, sorted: &[[u32; 2]]) {
        self.scratch.clear();
        merge(&self.pairs, sorted, &mut self.scratch);
        std::mem::swap(&mut self.pairs, &mut self.scratch);
    }

    /// Asserts the cache's invariants for a page that has just been written: its pairs are in
    /// order, each once and with the lower index first, and all have their keys in the page's
    /// range.
    fn check(&self, keys: Range<u64>) {
        let mut min_key = keys.start;
        for &pair in &self.pairs {
            assert!(pair[0] < pair[1], "{pair:?} does not have its lower index first");
            assert!((min_key..keys.end).contains(&key(pair)), "{pair:?} is out of order");
            min_key = key(pair) + 1;
        }
    }
}

impl PairCache {
    pub(super) fn clear(&mut self) {
        self.starts.clear();
    }

    /// Whether the pairs are known, and have not grown by much. No pair is ever taken out, so a
    /// cache that has grown holds many that have parted.
    pub(super) fn is_usable(&self) -> bool {
        let len: usize = self.pages[..self.starts.len()].iter().map(|page| page.pairs.len()).sum();
        !self.starts.is_empty() && len <= self.fresh_len * 3 / 2 + 64
    }

    /// Adds pairs. The first ones after a [`Self::clear`] decide where the pages start.
    pub(super) fn add(&mut self, sorted: &[[u32; 2]]) {
        let is_fresh = self.starts.is_empty();
        if is_fresh {
            self.starts.push(0);
            self.starts.extend(sorted.iter().step_by(PAGE).skip(1).map(|&pair| key(pair)));
            self.fresh_len = sorted.len();
        }
        self.each_page(sorted, |page, keys, added| {
            if is_fresh {
                page.assign(added);
            } else if added.is_empty() {
                return;
            } else {
                page.merge_in(added);
            }
            if cfg!(debug_assertions) {
                page.check(keys);
            }
        });
    }

    /// Leaves in `out` the wanted pairs whose exact proxies meet, in order.
    pub(super) fn find(
        &mut self,
        proxies: &[Proxy],
        period: Period3,
        is_wanted: impl Fn([u32; 2]) -> bool + Sync,
        limit: usize,
        out: &mut Vec<[u32; 2]>,
    ) -> Result<()> {
        self.each_page(&[], |page, _, _| {
            if period.is_open() {
                page.filter_into_scratch(proxies, meet, &is_wanted);
            } else {
                page.filter_into_scratch(proxies, |a, b| images_meet(a, b, &period), &is_wanted);
            }
        });
        threads::concatenate(
            self.pages[..self.starts.len()].iter().map(|page| &page.scratch[..]),
            out,
        );
        if out.len() > limit { Err(Error::over_pair_limit(limit)) } else { Ok(()) }
    }

    /// Gives `work` each page, its range of keys, and the `sorted` pairs in that range, on all threads.
    fn each_page(
        &mut self,
        mut sorted: &[[u32; 2]],
        work: impl Fn(&mut Page, Range<u64>, &[[u32; 2]]) + Sync,
    ) {
        let pages = threads::at_least(&mut self.pages, self.starts.len());
        let jobs = pages.iter_mut().enumerate().map(|(at, page)| {
            let end = self.starts.get(at + 1).copied().unwrap_or(u64::MAX);
            let count = sorted.partition_point(|&pair| key(pair) < end);
            (page, self.starts[at]..end, sorted.split_off(..count).unwrap_or_default())
        });
        threads::alone_if(self.fresh_len < SHORT, || {
            threads::for_each(jobs, |(page, keys, pairs)| work(page, keys, pairs));
        });
    }
}
