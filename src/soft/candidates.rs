//! Pairs of elements that may meet, and the tests that decide them.

use std::ops::ControlFlow;

use glam::Vec3;

use super::elements::{Element, Simplex};
use crate::math::{Aabb3, DAabb};
use crate::protocol::proxy::{ElementQuery, Path};
use crate::util::collector::PairSink;

/// Candidates wait until there are this many, which fill the lanes and still fit the first-level cache.
pub(super) const BATCH: usize = 256;

/// Two elements that share no vertex, the lesser first.
pub(super) type Candidate = [Simplex; 2];

/// What is asked of each candidate.
pub(super) trait Test: Sync {
    type Found: Copy + Send + Sync;

    fn paths(&self) -> &[Path];

    /// Elements whose paths' boxes stay farther apart are no candidates.
    fn reach(&self) -> f64;

    /// What the shaders are asked, so that they keep every pair that this test would find.
    fn query(&self) -> ElementQuery;

    /// Appends what it finds among candidates that are all of one kind.
    fn run(&self, candidates: &[Candidate], found: &mut Vec<Self::Found>);

    fn elements(found: &Self::Found) -> [Element; 2];
}

/// The least and the greatest corner of the box that holds an element's whole path.
#[inline]
pub(super) fn swept_corners(simplex: &Simplex, paths: &[Path]) -> [Vec3; 2] {
    let [p, q, r] = simplex.vertices.map(|vertex| paths[vertex as usize]);
    let min = p.start.min(p.end).min(q.start.min(q.end)).min(r.start.min(r.end));
    let max = p.start.max(p.end).max(q.start.max(q.end)).max(r.start.max(r.end));
    [min, max]
}

/// Two elements are a candidate only if these boxes overlap.
#[inline]
pub(super) fn search_box(simplex: &Simplex, test: &impl Test) -> Aabb3 {
    let [min, max] = swept_corners(simplex, test.paths()).map(Vec3::as_dvec3);
    DAabb { min, max }.grown(test.reach() / 2.0).outward()
}

/// Candidates of one kind that wait for their test.
pub(super) struct Batch {
    waiting: [Candidate; BATCH],
    count: usize,
}

impl Batch {
    pub fn new() -> Self {
        Self { waiting: [Candidate::default(); BATCH], count: 0 }
    }

    /// Adds the candidate if it is wanted, with no branch on that. Breaks past the limit on results.
    #[inline(always)]
    pub fn offer<T: Test>(
        &mut self,
        candidate: Candidate,
        is_wanted: bool,
        test: &T,
        sink: &mut PairSink<T::Found>,
    ) -> ControlFlow<()> {
        self.waiting[self.count] = candidate;
        self.count += usize::from(is_wanted);
        if self.count == BATCH { self.flush(test, sink) } else { ControlFlow::Continue(()) }
    }

    pub fn flush<T: Test>(&mut self, test: &T, sink: &mut PairSink<T::Found>) -> ControlFlow<()> {
        let before = sink.found.len();
        if self.count > 0 {
            test.run(&self.waiting[..std::mem::take(&mut self.count)], sink.found);
        }
        sink.count(sink.found.len() - before)
    }
}
