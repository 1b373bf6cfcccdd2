//! A list, in order, that holds at least every pair of enlarged boxes that meet, or those of some
//! boxes.

use crate::error::{Error, Result};
use crate::math::Period3;
use crate::protocol::proxy::Proxy;
use crate::util::pair_lists::{SHORT, key, merge};
use crate::util::prefetch::hint;
use crate::util::threads;

const PAGE: usize = 2048;
/// How many pairs ahead the second proxy is asked for. The first ones come in order.
const AHEAD: usize = 24;

#[derive(Default)]
pub(super) struct PairCache {
    /// The least key that belongs in each page. It is empty while the pairs are not known.
    starts: Vec<u64>,
    pages: Vec<Page>,
    fresh_len: usize,
}

#[derive(Default)]
struct Page {
    pairs: Vec<[u32; 2]>,
    scratch: Vec<[u32; 2]>,
}

/// What a search of trees of the exact proxies decides.
#[inline(always)]
pub(super) fn meet(one: &Proxy, other: &Proxy) -> bool {
    one.aabb.meets(&other.aabb) & one.sphere.meets(&other.sphere) & one.space.meets(other.space)
}

/// Few pairs meet across a seam, and those are half a period apart or more.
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
    fn sift(
        &mut self,
        proxies: &[Proxy],
        meet: impl Fn(&Proxy, &Proxy) -> bool,
        is_wanted: impl Fn([u32; 2]) -> bool,
    ) {
        self.scratch.resize(self.pairs.len(), [0; 2]);
        let (pairs, room, mut kept) = (&self.pairs[..], &mut self.scratch[..], 0);
        for (at, &[a, b]) in pairs.iter().enumerate() {
            pairs.get(at + AHEAD).inspect(|later| hint(proxies, later[1] as usize));
            room[kept] = [a, b];
            kept +=
                usize::from(meet(&proxies[a as usize], &proxies[b as usize]) & is_wanted([a, b]));
        }
        self.scratch.truncate(kept);
    }
}

impl PairCache {
    pub(super) fn clear(&mut self) {
        self.starts.clear();
    }

    /// Whether it is known, and not long with pairs that have parted: none is ever taken out.
    pub(super) fn is_fit(&self) -> bool {
        let len: usize = self.pages[..self.starts.len()].iter().map(|page| page.pairs.len()).sum();
        !self.starts.is_empty() && len <= self.fresh_len * 3 / 2 + 64
    }

    pub(super) fn add(&mut self, sorted: &[[u32; 2]]) {
        if self.starts.is_empty() {
            self.starts.push(0);
            self.starts.extend(sorted.iter().step_by(PAGE).skip(1).map(|&pair| key(pair)));
            self.fresh_len = sorted.len();
            return self.each_page(sorted, |Page { pairs, scratch }, given| {
                // With room for the pairs that are usually added, which would else double both lists.
                for list in [&mut *pairs, scratch] {
                    list.clear();
                    list.reserve_exact(given.len() + given.len() / 8);
                }
                pairs.extend_from_slice(given);
            });
        }
        self.each_page(sorted, |Page { pairs, scratch }, added| {
            if !added.is_empty() {
                scratch.clear();
                merge(pairs, added, scratch);
                std::mem::swap(pairs, scratch);
            }
        });
    }

    /// Leaves in `out` the wanted pairs whose exact proxies meet, in order.
    pub(super) fn find(
        &mut self,
        (proxies, period): (&[Proxy], Period3),
        is_wanted: impl Fn([u32; 2]) -> bool + Sync,
        limit: usize,
        out: &mut Vec<[u32; 2]>,
    ) -> Result<()> {
        self.each_page(&[], |page, _| match period.is_open() {
            true => page.sift(proxies, meet, &is_wanted),
            false => page.sift(proxies, |a, b| images_meet(a, b, &period), &is_wanted),
        });
        threads::concatenate(
            self.pages[..self.starts.len()].iter().map(|page| &page.scratch[..]),
            out,
        );
        if out.len() > limit { Err(Error::over_pair_limit(limit)) } else { Ok(()) }
    }

    /// Gives `work` each page with those of the `sorted` pairs that belong in it, on all threads.
    fn each_page(&mut self, mut sorted: &[[u32; 2]], work: impl Fn(&mut Page, &[[u32; 2]]) + Sync) {
        let pages = threads::at_least(&mut self.pages, self.starts.len());
        let jobs = pages.iter_mut().enumerate().map(|(at, page)| {
            let end = self.starts.get(at + 1).copied().unwrap_or(u64::MAX);
            let count = sorted.partition_point(|&pair| key(pair) < end);
            (page, sorted.split_off(..count).unwrap_or_default())
        });
        threads::alone_if(self.fresh_len < SHORT, || {
            threads::for_each(jobs, |(page, pairs)| work(page, pairs));
        });
    }
}
