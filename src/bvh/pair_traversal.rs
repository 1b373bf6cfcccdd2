//! All overlapping pairs between two trees, or within one.
//!
//! Pairs of nodes descend together in batches, one side a level at a time. Opening a node is one
//! SIMD test and one unconditional store, so the descent has no branch to mispredict.

use std::ops::{ControlFlow, Range};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

use super::Bvh;
use super::node::WIDTH;
use crate::math::Period3;
use crate::util::scratch::{self, Slot};

/// How many pairs are opened at a time. Their children still fit the first-level cache.
const BATCH: usize = 128;
/// The height of the nodes that a descent starts from, if both trees are that tall.
const SEED_HEIGHT: usize = 2;
/// A node that holds several spaces is as large as they are, and would meet every node of the
/// primitives that are in all spaces. If the second tree has more of those than this, the first
/// tree is opened down to its primitives before the second is.
const MAX_SHARED_FOR_BATCHES: usize = 64;

/// For each set of lanes, their indices packed to the front.
static PACKED: [[u32; WIDTH]; 256] = {
    let mut table = [[0; WIDTH]; 256];
    let mut index = 0;
    while index < 256 * WIDTH {
        let bits = index / WIDTH;
        let lane = index % WIDTH;
        if bits >> lane & 1 == 1 {
            table[bits][(bits & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
        }
        index += 1;
    }
    table
};

/// The pairs that one round of opening leaves: a node that was kept whole, and a child of the
/// opened one.
#[derive(Clone)]
struct Batch {
    kept: [u32; (BATCH + 1) * WIDTH],
    opened: [u32; (BATCH + 1) * WIDTH],
}

/// The nodes of one height in one tree.
#[derive(Clone, Copy)]
struct Row<'a> {
    tree: &'a Bvh,
    height: usize,
}

type Sink<'a> = dyn FnMut(&[u32], &[u32]) -> ControlFlow<()> + 'a;

/// One descent between two trees.
pub(crate) struct PairTraversal<'a> {
    first: &'a Bvh,
    second: &'a Bvh,
    /// Both trees are the same one, so that each pair is wanted once.
    reflexive: bool,
    /// A node of the first tree is about as large as one this much higher in the second.
    skew: isize,
    period: Period3,
    level: Level,
}

thread_local! {
    static BATCHES: Slot<Vec<Batch>> = const { Slot::new(None) };
}

impl<'a> PairTraversal<'a> {
    /// Ranges given to [`Self::run`] start at a multiple of this.
    pub(crate) const ALIGNMENT: usize = WIDTH.pow(SEED_HEIGHT as u32);

    pub(crate) fn new(first: &'a Bvh, second: &'a Bvh, period: Period3) -> Self {
        let [ours, theirs] = [first, second].map(|tree| tree.order.len().max(1).ilog2() as isize);
        let is_stacked =
            !first.spaces.levels().is_empty() && second.spaces.shared > MAX_SHARED_FOR_BATCHES;
        Self {
            first,
            second,
            reflexive: std::ptr::eq(first, second),
            skew: if first.is_unsorted || is_stacked { isize::MAX } else { (theirs - ours) / 3 },
            period,
            level: crate::util::simd::level(),
        }
    }

    /// Passes `sink` the pairs whose first primitive is in `slots`, as two lists of slots.
    pub(crate) fn run(
        &self,
        slots: Range<usize>,
        mut sink: impl FnMut(&[u32], &[u32]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if slots.is_empty() || self.second.levels.is_empty() {
            return ControlFlow::Continue(());
        }
        let shorter = self.first.levels.len().min(self.second.levels.len());
        // Each seed of the first tree starts paired with the second tree's root.
        let heights = [SEED_HEIGHT.min(shorter - 1), self.second.levels.len()];
        let span = WIDTH.pow(heights[0] as u32);
        scratch::with(&BATCHES, |batches| {
            if batches.len() < heights[0] + heights[1] {
                batches.resize(heights[0] + heights[1], Batch { kept: [0; _], opened: [0; _] });
            }
            let end = slots.end.div_ceil(span);
            (slots.start / span..end).step_by(BATCH).try_for_each(|start| {
                let seeds: [u32; BATCH] = std::array::from_fn(|offset| (start + offset) as u32);
                let count = BATCH.min(end - start);
                self.descend(heights, [&seeds[..count], &[0; BATCH][..count]], batches, &mut sink)
            })
        })
    }

    /// Takes pairs of nodes of these `heights`, one of each tree, down to pairs of slots. Each
    /// level of the recursion uses one of the `batches`.
    fn descend(
        &self,
        heights: [usize; 2],
        [firsts, seconds]: [&[u32]; 2],
        batches: &mut [Batch],
        sink: &mut Sink<'_>,
    ) -> ControlFlow<()> {
        let [a, b] = heights;
        let [batch, deeper @ ..] = &mut batches[..a + b] else { return sink(firsts, seconds) };
        // The larger node is opened. The second tree's root has no box, so it goes first.
        let opens_second = a == 0
            || b == self.second.levels.len()
            || (b > 0 && b as isize - a as isize > self.skew);
        let lower = if opens_second { [a, b - 1] } else { [a - 1, b] };
        for (firsts, seconds) in firsts.chunks(BATCH).zip(seconds.chunks(BATCH)) {
            let mut nodes = if opens_second {
                let count = self.open_second(lower, [firsts, seconds], batch);
                [&mut batch.kept[..count], &mut batch.opened[..count]]
            } else {
                let count = self.open_first(lower, [firsts, seconds], batch);
                [&mut batch.opened[..count], &mut batch.kept[..count]]
            };
            let count = self.drop_same_owner(lower, &mut nodes);
            self.descend(lower, [&nodes[0][..count], &nodes[1][..count]], deeper, sink)?;
        }
        ControlFlow::Continue(())
    }

    /// Opens the first node of each pair, which leaves pairs of the heights `[a, b]`, and counts those.
    #[inline(always)]
    fn open_first(
        &self,
        [a, b]: [usize; 2],
        [firsts, seconds]: [&[u32]; 2],
        out: &mut Batch,
    ) -> usize {
        let kept = Row { tree: self.second, height: b };
        let children = Row { tree: self.first, height: a };
        self.open(kept, children, [seconds, firsts], |_| 0, out)
    }

    /// As [`Self::open_first`], for the second node of each pair.
    #[inline(always)]
    fn open_second(&self, [a, b]: [usize; 2], nodes: [&[u32]; 2], out: &mut Batch) -> usize {
        let kept = Row { tree: self.first, height: a };
        let children = Row { tree: self.second, height: b };
        if !self.reflexive {
            return self.open(kept, children, nodes, |_| 0, out);
        }
        // Only nodes that hold a slot after the probe's first one can pair with it.
        let shift = WIDTH.ilog2() as usize * (b - a);
        let past_itself = u32::from(b == 0);
        self.open(kept, children, nodes, |probe| (probe >> shift) + past_itself, out)
    }

    /// Tests each kept node against the children of its partner, from the child `first_wanted` on.
    /// Open space with no spaces in it has a loop of its own.
    #[inline(always)]
    fn open(
        &self,
        kept: Row<'_>,
        children: Row<'_>,
        nodes: [&[u32]; 2],
        first_wanted: impl Fn(u32) -> u32,
        out: &mut Batch,
    ) -> usize {
        let probes = &kept.tree.levels[kept.height][..];
        let blocks = &children.tree.levels[children.height][..];
        let probe_spaces = kept.tree.spaces.levels().get(kept.height);
        let spaces = probe_spaces.zip(children.tree.spaces.levels().get(children.height));
        let spans = (!self.period.is_open()).then(|| self.period.spans());
        if spaces.is_none() && spans.is_none() {
            return dispatch!(self.level, simd => pack_hits(
                simd,
                nodes,
                first_wanted,
                out,
                #[inline(always)]
                |probe, parent| blocks[parent].meets(simd, &probes[probe / WIDTH].get(probe % WIDTH)),
            ));
        }
        dispatch!(self.level, simd => pack_hits(
            simd,
            nodes,
            first_wanted,
            out,
            #[inline(always)]
            |probe, parent| {
                let aabb = probes[probe / WIDTH].get(probe % WIDTH);
                let hits = match spans {
                    Some(spans) => blocks[parent].meets_images(simd, &aabb, spans),
                    None => blocks[parent].meets(simd, &aabb),
                };
                let Some((ours, theirs)) = spaces else { return hits };
                let range = ours[probe / WIDTH].get(probe % WIDTH);
                hits & theirs[parent].meets(simd, range).to_bitmask() as u32
            },
        ))
    }

    /// Packs the pairs of nodes that are not all of one owner to the front, and counts them.
    fn drop_same_owner(
        &self,
        [a, b]: [usize; 2],
        [firsts, seconds]: &mut [&mut [u32]; 2],
    ) -> usize {
        let owners = self.first.owners.at_height(a).zip(self.second.owners.at_height(b));
        let Some((ours, theirs)) = owners.filter(|_| a + b > 0) else { return firsts.len() };
        let mut count = 0;
        for place in 0..firsts.len() {
            (firsts[count], seconds[count]) = (firsts[place], seconds[place]);
            let owner = ours[firsts[place] as usize];
            count += usize::from(owner.is_none() | (owner != theirs[seconds[place] as usize]));
        }
        count
    }
}

/// Pairs each node of `kept` with the children of its partner in `opened` that pass `test`. Children
/// before `first_wanted` are skipped.
#[inline(always)]
fn pack_hits<S: Simd>(
    simd: S,
    [kept, opened]: [&[u32]; 2],
    first_wanted: impl Fn(u32) -> u32,
    out: &mut Batch,
    test: impl Fn(usize, usize) -> u32,
) -> usize {
    let mut count = 0;
    for (&probe, &parent) in kept.iter().zip(opened) {
        let first_child = parent * WIDTH as u32;
        let skipped = first_wanted(probe).saturating_sub(first_child).min(WIDTH as u32);
        let hits = (test(probe as usize, parent as usize) & u32::MAX << skipped) as u8;
        // The remainder never wraps. It only shows the compiler that the stores are in range.
        let at = count % (BATCH * WIDTH);
        u32x8::splat(simd, probe).store_slice(&mut out.kept[at..at + WIDTH]);
        (u32x8::load_array(simd, PACKED[usize::from(hits)]) + first_child)
            .store_slice(&mut out.opened[at..at + WIDTH]);
        count += hits.count_ones() as usize;
    }
    count
}
