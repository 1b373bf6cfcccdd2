//! The CPU's trees over a mesh's elements. Candidates are tested a few hundred at a time as the trees give them, so
//! memory follows the results.

use std::ops::{ControlFlow, Range};

use super::candidates::{Batch, Test, search_box, swept_corners};
use super::elements::{Elements, Group, Simplex};
use crate::bvh::{Bvh, FilteredAabb, PairTraversal};
use crate::error::Result;
use crate::math::{Period3, Space};
use crate::util::collector::{PairCollector, PairSink};
use crate::util::radix_sort::Sorter;

#[derive(Default)]
struct Tree {
    bvh: Bvh,
    /// The element in each slot of the tree.
    simplices: Vec<Simplex>,
}

#[derive(Default)]
pub(super) struct Trees {
    /// A tree for each [`Group`].
    trees: [Tree; Group::COUNT],
    sorter: Sorter,
}

impl Trees {
    /// Appends what the test finds among these pairings to `list`, which may grow to `limit`.
    pub fn search<T: Test>(
        &mut self,
        elements: &Elements,
        pairings: &[[Group; 2]],
        test: &T,
        limit: usize,
        collector: &mut PairCollector<T::Found>,
        list: &mut Vec<T::Found>,
    ) -> Result<()> {
        let mut is_built = [false; Group::COUNT];
        let mut found = Vec::new();
        for &groups in pairings {
            if groups.iter().any(|&group| elements.of(group).is_empty()) {
                continue;
            }
            for group in groups {
                if !is_built[group as usize] {
                    self.build(elements, group, test);
                    is_built[group as usize] = true;
                }
            }
            let trees = groups.map(|group| &self.trees[group as usize]);
            let search = |slots, sink: &mut PairSink<T::Found>| {
                test_pairs(trees, slots, elements, test, sink)
            };
            collector.run(trees[0].simplices.len(), limit - list.len(), &mut found, search)?;
            list.extend_from_slice(&found);
        }
        Ok(())
    }

    fn build(&mut self, elements: &Elements, group: Group, test: &impl Test) {
        let simplices = elements.of(group);
        let Tree { bvh, simplices: by_slot } = &mut self.trees[group as usize];
        bvh.reorder(&mut self.sorter, simplices.len(), |index| {
            let [min, max] = swept_corners(&simplices[index], test.paths());
            Some((min.midpoint(max), Space::EVERY))
        });
        bvh.fill(by_slot, |index| {
            let aabb = search_box(&simplices[index], test);
            let [layers, mask] = elements.filter(&simplices[index]);
            (FilteredAabb { min: aabb.min(), layers, max: aabb.max(), mask }, simplices[index])
        });
    }
}

/// Tests the pairs whose first element is in these `slots` of the first tree.
fn test_pairs<T: Test>(
    [first, second]: [&Tree; 2],
    slots: Range<usize>,
    elements: &Elements,
    test: &T,
    sink: &mut PairSink<T::Found>,
) -> ControlFlow<()> {
    let is_one_tree = std::ptr::eq(first, second);
    let mut batch = Batch::new();
    let traversal = PairTraversal::new(&first.bvh, &second.bvh, Period3::default());
    traversal.run(slots, |ours, theirs| {
        for (&ours, &theirs) in ours.iter().zip(theirs) {
            let a = &first.simplices[ours as usize];
            let b = &second.simplices[theirs as usize];
            // Elements that share no vertex differ in their first.
            let is_reversed = is_one_tree & (b.vertices[0] < a.vertices[0]);
            let (a, b) = std::hint::select_unpredictable(is_reversed, (b, a), (a, b));
            let is_wanted = !a.shares_vertex(b) & !elements.ignores(&[*a, *b]);
            batch.offer([*a, *b], is_wanted, test, sink)?;
        }
        ControlFlow::Continue(())
    })?;
    batch.flush(test, sink)
}
