//! Gets a query's candidates from the CPU's trees or from the shaders, and has the CPU decide them.

use std::ops::ControlFlow;

use super::candidates::{Batch, Test, search_box};
use super::elements::{Elements, Group};
use super::table::{simplex_at, table_of};
use super::trees::Trees;
use crate::backend::{Backend, Dispatcher};
use crate::error::{Error, ErrorKind, Result};
use crate::protocol::proxy::ElementTable;
use crate::protocol::sink::{Sink, Wait};
use crate::stats::{Stage, Stats};
use crate::util::collector::{PairCollector, PairSink};

/// The results of a query, and the memory that collects them.
pub(super) struct Found<T> {
    pub list: Vec<T>,
    collector: PairCollector<T>,
}

impl<T> Default for Found<T> {
    fn default() -> Self {
        Self { list: Vec::new(), collector: PairCollector::default() }
    }
}

pub(super) struct Search {
    pub dispatcher: Dispatcher,
    /// Made when the shaders first need it. It must be dropped when the elements' rules change.
    pub table: Option<ElementTable>,
    dimension: usize,
    trees: Trees,
    /// The pairs that the shaders could not prove apart, by their places in the table.
    survivors: Vec<[u32; 2]>,
}

impl Search {
    pub fn new(dimension: usize) -> Result<Self> {
        Ok(Self {
            dispatcher: Dispatcher::new(Backend::cpu(), dimension)?,
            table: None,
            dimension,
            trees: Trees::default(),
            survivors: Vec::new(),
        })
    }

    /// Leaves what the test finds among these pairings in `found`, in order.
    pub fn run<T: Test>(
        &mut self,
        elements: &Elements,
        pairings: &[[Group; 2]],
        test: &T,
        found: &mut Found<T::Found>,
    ) -> Result<()> {
        let started = web_time::Instant::now();
        let limit = self.dispatcher.pair_limit();
        let mut stats = Stats::default();
        found.list.clear();
        self.find(elements, pairings, test, found, &mut stats).map_err(|error| {
            if error.kind() == ErrorKind::PairLimit { too_many(limit) } else { error }
        })?;
        stats.add_time(Stage::Broad, started.elapsed());
        self.dispatcher.record(&stats);
        found.list.sort_unstable_by_key(T::elements);
        Ok(())
    }

    /// Tests the candidates that the shaders leave, or with no device, those of the CPU's trees.
    fn find<T: Test>(
        &mut self,
        elements: &Elements,
        pairings: &[[Group; 2]],
        test: &T,
        Found { list, collector }: &mut Found<T::Found>,
        stats: &mut Stats,
    ) -> Result<()> {
        let limit = self.dispatcher.pair_limit();
        if self.cull_on_device(elements, test, stats)?
            && let Some(table) = &self.table
        {
            collector.run(self.survivors.len(), limit, list, |range, sink| {
                test_survivors(&self.survivors[range], table, elements, test, sink)
            })
        } else {
            self.trees.search(elements, pairings, test, limit, collector, list)
        }
    }

    /// Fills `survivors`. Returns false if there is no device, or it failed, so that the CPU is to do the search.
    fn cull_on_device(
        &mut self,
        elements: &Elements,
        test: &impl Test,
        stats: &mut Stats,
    ) -> Result<bool> {
        let launched = self.dispatcher.launch(elements.count(), |gpu| {
            let table = match &mut self.table {
                Some(table) => table,
                absent => absent.insert(table_of(elements, self.dimension)?),
            };
            gpu.begin_elements(table, test.paths(), test.query(), stats)
        })?;
        let Some(mut submission) = launched else { return Ok(false) };
        loop {
            pollster::block_on(submission.wait(Wait::Blocking))?;
            let sink = Sink::Pairs(&mut self.survivors);
            match self.dispatcher.collect(&mut submission, sink, stats)? {
                Some(true) => return Ok(true),
                Some(false) => {}
                None => return Ok(false),
            }
        }
    }
}

/// The shaders' boxes are a little larger than the trees', so the trees' are tested again. The candidates are then
/// among those of the trees, and the results are the same.
fn test_survivors<T: Test>(
    survivors: &[[u32; 2]],
    table: &ElementTable,
    elements: &Elements,
    test: &T,
    sink: &mut PairSink<T::Found>,
) -> ControlFlow<()> {
    let mut with_triangles = Batch::new();
    let mut others = Batch::new();
    for pair in survivors {
        let mut candidate = pair.map(|element| simplex_at(table, element));
        candidate.sort_unstable_by_key(|simplex| simplex.element());
        let [first, second] = &candidate;
        let boxes_overlap = search_box(first, test).overlaps(&search_box(second, test));
        let batch = if second.is_triangle() { &mut with_triangles } else { &mut others };
        batch.offer(candidate, boxes_overlap && !elements.ignores(&candidate), test, sink)?;
    }
    with_triangles.flush(test, sink)?;
    others.flush(test, sink)
}

fn too_many(limit: usize) -> Error {
    let remedy = "ask about a smaller distance or motion, keep elements apart with layers, or raise the limit with `with_pair_limit`";
    Error::new(
        ErrorKind::PairLimit,
        format!("there are more pairs than the limit of {limit}: {remedy}"),
    )
}
