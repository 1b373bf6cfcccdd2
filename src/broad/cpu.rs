//! The broad phase on the CPU: a tree of the moving bodies, joined with itself and with a tree of
//! the static ones. The first keeps its order until that is worn, and the second is kept whole until
//! one of its bodies changes.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::harvest::{Basket, Harvest};
use crate::records::{Ball, Record};
use crate::sort::Sorter;
use crate::tree::{Joiner, Tree, Wear};
use crate::{Result, Stage, Stats, threads};

const BODIES_PER_JOB: usize = 8192;

#[derive(Default)]
pub(super) struct CpuPairs {
    moving: Group,
    wear: Wear,
    fixed: Group,
    /// The static bodies that `fixed` was built from, by range of indices.
    known: Vec<Known>,
    sorter: Sorter,
    harvest: Harvest,
}

#[derive(Default)]
struct Group {
    tree: Tree,
    /// By slot.
    balls: Vec<Ball>,
}

#[derive(Default)]
struct Known {
    bodies: Vec<(u32, Record)>,
    changed: bool,
    /// How many of the range's other bodies can pair.
    moving: usize,
}

#[inline(always)]
fn belongs(record: &Record, is_static: bool) -> bool {
    record.can_pair() & (record.is_static() == is_static)
}

impl Group {
    fn rebuild(&mut self, sorter: &mut Sorter, records: &[Record], is_static: bool) {
        self.tree.reorder(sorter, records.len(), |index| {
            let record = &records[index];
            belongs(record, is_static).then(|| record.item.center())
        });
        self.tree.fill(&mut self.balls, |index| (records[index].item, records[index].ball));
    }

    /// Fills the tree again in its old order. Returns false if that is not of the `count` bodies
    /// that are moving now.
    fn refill(&mut self, records: &[Record], count: usize) -> bool {
        if count != self.tree.order().len() {
            return false;
        }
        let all_there = AtomicBool::new(true);
        self.tree.fill(&mut self.balls, |index| match records.get(index) {
            Some(record) if belongs(record, false) => (record.item, record.ball),
            _ => {
                all_there.store(false, Ordering::Relaxed);
                Default::default()
            }
        });
        all_there.into_inner()
    }

    fn join(
        &self,
        other: &Self,
        slots: std::ops::Range<usize>,
        basket: &mut Basket<'_>,
    ) -> std::ops::ControlFlow<()> {
        let (ours, theirs) = (self.tree.order(), other.tree.order());
        Joiner::new(&self.tree, &other.tree).run(slots, |firsts, seconds| {
            basket.extend(firsts.iter().zip(seconds).map(|(&first, &second)| {
                let (a, b) = (ours[first as usize], theirs[second as usize]);
                (
                    [a.min(b), a.max(b)],
                    self.balls[first as usize].meets(&other.balls[second as usize]),
                )
            }))
        })
    }
}

impl Known {
    fn update(&mut self, first: usize, records: &[Record]) {
        let (mut known, mut same, mut moving) = (self.bodies.iter(), true, 0);
        let bodies = (first as u32..).zip(records);
        for (index, record) in bodies.clone() {
            moving += usize::from(belongs(record, false));
            if belongs(record, true) {
                same &= known.next().is_some_and(|old| old.0 == index && old.1.same(record));
            }
        }
        (self.changed, self.moving) = (!same || known.next().is_some(), moving);
        if self.changed {
            let bodies = bodies.filter(|(_, record)| belongs(record, true));
            self.bodies.clear();
            self.bodies.extend(bodies.map(|(index, record)| (index, *record)));
        }
    }
}

impl CpuPairs {
    pub(super) fn find(
        &mut self,
        records: &[Record],
        limit: usize,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<()> {
        stats.timed(Stage::Order, |_| {
            if self.statics_changed(records) {
                self.fixed.rebuild(&mut self.sorter, records, true);
            }
            let count = self.known.iter().map(|known| known.moving).sum();
            if self.wear.is_sort_due()
                || !self.moving.refill(records, count)
                || !self.wear.allows(&self.moving.tree)
            {
                self.moving.rebuild(&mut self.sorter, records, false);
                self.wear.renew(&self.moving.tree);
            }
        });
        let Self { moving, fixed, harvest, .. } = self;
        stats.timed(Stage::Search, |_| {
            harvest.run(moving.balls.len(), limit, pairs, |slots, basket| {
                moving.join(moving, slots.clone(), basket)?;
                moving.join(fixed, slots, basket)
            })
        })
    }

    fn statics_changed(&mut self, records: &[Record]) -> bool {
        let jobs = records.chunks(BODIES_PER_JOB);
        let shrank = self.known.len() > jobs.len();
        self.known.resize_with(jobs.len(), Known::default);
        threads::for_each(
            self.known.iter_mut().zip(jobs).enumerate(),
            |(job, (known, records))| {
                known.update(job * BODIES_PER_JOB, records);
            },
        );
        shrank || self.known.iter().any(|known| known.changed)
    }
}
