//! The trees over a mesh's elements. Candidates are tested a few hundred at a time as the trees give them, so
//! memory follows the results.

use std::ops::ControlFlow;

use glam::Vec3;

use super::elements::{Element, Elements, Group, Simplex};
use crate::bvh::{Bvh, FilteredAabb, PairTraversal};
use crate::error::{Error, ErrorKind, Result};
use crate::math::{DAabb, Period3, Space};
use crate::util::collector::{PairCollector, PairSink};
use crate::util::radix_sort::Sorter;

/// The most pairs that one query gives.
const PAIR_LIMIT: usize = 1 << 25;

/// Candidates wait until there are this many, which fill the lanes and still fit the first-level cache.
pub(super) const BATCH: usize = 256;

/// The straight way of a vertex.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub start: Vec3,
    pub end: Vec3,
}

/// Two elements that share no vertex, the lesser first.
pub(super) type Candidate = [Simplex; 2];

/// What is asked of each candidate.
pub(super) trait Test: Sync {
    type Found: Copy + Send + Sync;

    fn paths(&self) -> &[Path];

    /// Elements whose paths' boxes stay farther apart are no candidates.
    fn reach(&self) -> f64;

    /// Appends what it finds among candidates that are all of one kind.
    fn run(&self, candidates: &[Candidate], found: &mut Vec<Self::Found>);

    fn elements(found: &Self::Found) -> [Element; 2];
}

#[derive(Default)]
struct Tree {
    bvh: Bvh,
    /// By slot.
    simplices: Vec<Simplex>,
}

#[derive(Default)]
pub(super) struct Trees {
    /// By [`Group`].
    trees: [Tree; Group::COUNT],
    sorter: Sorter,
}

impl Trees {
    /// Leaves in `list` what the test finds among these pairings, in order.
    pub fn search<T: Test>(
        &mut self,
        elements: &Elements,
        pairings: &[[Group; 2]],
        test: &T,
        collector: &mut PairCollector<T::Found>,
        list: &mut Vec<T::Found>,
    ) -> Result<()> {
        list.clear();
        let mut is_built = [false; Group::COUNT];
        let mut found = Vec::new();
        for &groups in
            pairings.iter().filter(|it| it.iter().all(|&group| !elements.of(group).is_empty()))
        {
            for group in groups {
                if !std::mem::replace(&mut is_built[group as usize], true) {
                    self.build(elements, group, test.paths(), test.reach());
                }
            }
            let trees = groups.map(|group| &self.trees[group as usize]);
            let search = |slots, sink: &mut PairSink<T::Found>| {
                test_pairs(trees, slots, elements, test, sink)
            };
            collector
                .run(trees[0].simplices.len(), PAIR_LIMIT - list.len(), &mut found, search)
                .map_err(|_| too_many())?;
            list.extend_from_slice(&found);
        }
        list.sort_unstable_by_key(T::elements);
        Ok(())
    }

    fn build(&mut self, elements: &Elements, group: Group, paths: &[Path], reach: f64) {
        let simplices = elements.of(group);
        let Tree { bvh, simplices: by_slot } = &mut self.trees[group as usize];
        let corners = |index: usize| {
            let [p, q, r] = simplices[index].vertices.map(|vertex| paths[vertex as usize]);
            let min = p.start.min(p.end).min(q.start.min(q.end)).min(r.start.min(r.end));
            let max = p.start.max(p.end).max(q.start.max(q.end)).max(r.start.max(r.end));
            [min, max]
        };
        bvh.reorder(&mut self.sorter, simplices.len(), |index| {
            let [min, max] = corners(index);
            Some((min.midpoint(max), Space::EVERY))
        });
        bvh.fill(by_slot, |index| {
            let [min, max] = corners(index).map(Vec3::as_dvec3);
            let aabb = DAabb { min, max }.grown(reach / 2.0).outward();
            let [layers, mask] = elements.filter(&simplices[index]);
            (FilteredAabb { min: aabb.min(), layers, max: aabb.max(), mask }, simplices[index])
        });
    }
}

/// Tests the pairs whose first element is in these `slots` of the first tree.
fn test_pairs<T: Test>(
    [first, second]: [&Tree; 2],
    slots: std::ops::Range<usize>,
    elements: &Elements,
    test: &T,
    sink: &mut PairSink<T::Found>,
) -> ControlFlow<()> {
    let is_one_tree = std::ptr::eq(first, second);
    let mut waiting = [Candidate::default(); BATCH];
    let mut count = 0;
    let mut flush = |candidates: &[Candidate]| {
        let before = sink.found.len();
        test.run(candidates, sink.found);
        sink.count(sink.found.len() - before)
    };
    PairTraversal::new(&first.bvh, &second.bvh, Period3::default()).run(
        slots,
        |ours, theirs| {
            for (&ours, &theirs) in ours.iter().zip(theirs) {
                let (a, b) = (&first.simplices[ours as usize], &second.simplices[theirs as usize]);
                // Elements that share no vertex differ in their first.
                let is_reversed = is_one_tree & (b.vertices[0] < a.vertices[0]);
                let (a, b) = std::hint::select_unpredictable(is_reversed, (b, a), (a, b));
                waiting[count] = [*a, *b];
                count += usize::from(!a.shares_vertex(b) & !elements.ignores(&waiting[count]));
                if count == BATCH {
                    count = 0;
                    flush(&waiting)?;
                }
            }
            ControlFlow::Continue(())
        },
    )?;
    if count > 0 { flush(&waiting[..count]) } else { ControlFlow::Continue(()) }
}

fn too_many() -> Error {
    let remedy = "ask about a smaller distance or motion, or keep elements apart with layers";
    Error::new(
        ErrorKind::PairLimit,
        format!("there are more pairs than the limit of {PAIR_LIMIT}: {remedy}"),
    )
}
