//! The first half of a step: choosing how much to search and where, and searching.

use super::World;
use super::half_spaces::HalfSpaceSearch;
use super::proxies::Proxies;
use super::sweep_starts::Sweeps;
use crate::broad::{BroadPhaseDriver, PendingPairs};
use crate::error::{ErrorKind, Result};
use crate::math::Vector;
use crate::protocol::proxy::Proxy;
use crate::stats::{Stage, Stats};
use crate::util::bit_set::BitSet;
use crate::util::threads;

/// A changed body costs an incremental step about as much as this many cost a full one.
const INCREMENTAL_COST: usize = 4;
/// Part of an incremental step runs on one thread, so its cost grows with their number, up to this.
const MAX_COSTED_THREADS: usize = 24;
/// So many changed bodies cost an incremental step little, however small the world is.
const ALWAYS_INCREMENTAL: usize = 16;
/// The CPU's trees answer for this many changed bodies in about one round trip to a device.
const MAX_CHANGED_ON_CPU: usize = 4096;

/// An incremental step gives way to a full one if its pairs are more than this plus half of the
/// last step's.
const TOLERATED_PAIRS: usize = 4096;

/// The broad phase's part of a step. Its memory is used again by later ones.
#[derive(Default)]
pub(super) struct Candidates {
    /// Whether they are only the candidates of the bodies in `changed`.
    pub is_incremental: bool,
    pub changed: BitSet,
    /// The search that the back end was given, if any.
    pub search: Option<PendingPairs>,
    /// The body of each proxy of `search`, if free slots were left out of it.
    pub packed: Vec<u32>,
    /// The candidates that were found without the back end.
    pub pairs: Vec<[u32; 2]>,
    /// The candidates with a half-space in them.
    pub unbounded: Vec<[u32; 2]>,
    pub stats: Stats,
}

impl Candidates {
    fn clear(&mut self) {
        self.search = None;
        self.packed.clear();
        self.pairs.clear();
        self.unbounded.clear();
        self.stats = Stats::default();
    }
}

impl<V: Vector> World<V> {
    /// Finds the candidates of the changed bodies if that is cheaper, and else starts a search for all.
    pub(super) fn find_candidates(
        &mut self,
        sweeps: &Sweeps<V>,
        out: &mut Candidates,
    ) -> Result<()> {
        out.clear();
        let bodies = self.bodies.view();
        let proxies = self.proxies.edit();
        out.stats
            .timed(Stage::Bounds, |_| proxies.refresh(bodies, &self.sweep_starts, self.margin));
        proxies.check_period(bodies)?;

        let are_changes_known = self.list_changes(&mut out.changed);
        let changed_count = out.changed.len();
        out.is_incremental = are_changes_known && self.favours_incremental(changed_count);
        if out.is_incremental {
            if changed_count == 0 {
                return Ok(());
            }
            self.search_changed(sweeps, out)?;
            // One body, such as the ground, may be in most of the pairs.
            let max_pairs = TOLERATED_PAIRS + self.step.candidate_count() / 2;
            if out.pairs.len() + out.unbounded.len() <= max_pairs {
                return Ok(());
            }
            out.is_incremental = false;
            out.pairs.clear();
            out.unbounded.clear();
        }
        let stays_on_cpu = are_changes_known && changed_count <= MAX_CHANGED_ON_CPU;
        self.search_all(sweeps, stays_on_cpu, out)
    }

    /// Lists the bodies that have changed since the last finished step. Returns false if they are not
    /// known, or if that step's results can't be brought up to date.
    fn list_changes(&mut self, changed: &mut BitSet) -> bool {
        let body_count = self.bodies.len();
        let max_logged =
            (body_count / INCREMENTAL_COST).max(ALWAYS_INCREMENTAL.min(body_count / 2));
        let refreshed = &mut self.proxies.edit().changed;
        self.changes.record(self.begun + 1, refreshed, max_logged);
        refreshed.clear();
        self.changes.since(self.step.number, changed) && !self.full.is_torn()
    }

    /// Whether an incremental step for this many changed bodies is likely to beat a full one.
    fn favours_incremental(&mut self, changed_count: usize) -> bool {
        let moving_count = self.proxies.edit().tracked.trees.moving.len();
        let incremental_cost =
            changed_count * (INCREMENTAL_COST + threads::count().min(MAX_COSTED_THREADS));
        // A few moving bodies may be in many pairs, or in costly ones.
        let full_cost = moving_count.max(self.step.candidate_count() / INCREMENTAL_COST);
        incremental_cost <= full_cost || changed_count <= ALWAYS_INCREMENTAL.min(moving_count / 2)
    }

    fn search_changed(&mut self, sweeps: &Sweeps<V>, out: &mut Candidates) -> Result<()> {
        let Candidates { changed, pairs, unbounded, stats, .. } = out;
        let proxies = self.proxies.edit();
        let limit = self.driver.dispatcher.pair_limit();
        let half_spaces =
            HalfSpaceSearch { bodies: self.bodies.view(), sweeps, margin: self.margin, limit };
        stats.timed(Stage::Broad, |stats| {
            proxies.tracked.find_changed(&proxies.list, changed, limit, pairs, stats)?;
            half_spaces.find(proxies, Some(changed), unbounded)
        })
    }

    fn search_all(
        &mut self,
        sweeps: &Sweeps<V>,
        stays_on_cpu: bool,
        out: &mut Candidates,
    ) -> Result<()> {
        let Candidates { search, packed, pairs, unbounded, stats, .. } = out;
        let proxies = self.proxies.edit();
        let limit = self.driver.dispatcher.pair_limit();
        if stays_on_cpu {
            stats.timed(Stage::Broad, |stats| {
                proxies.tracked.find_all(&proxies.list, limit, pairs, stats)
            })?;
        } else {
            // Free slots must not count towards a device's limit, or the back end's threshold.
            let is_sparse = proxies.list.len() > 2 * self.bodies.len();
            let mut begun =
                begin_search(&mut self.driver, proxies, is_sparse.then_some(&mut *packed));
            if !is_sparse && begun.as_ref().is_err_and(|error| error.kind() == ErrorKind::BodyLimit)
            {
                begun = begin_search(&mut self.driver, proxies, Some(packed));
            }
            *search = Some(begun?);
        }
        if proxies.half_spaces.len() == 0 {
            return Ok(());
        }
        let half_spaces =
            HalfSpaceSearch { bodies: self.bodies.view(), sweeps, margin: self.margin, limit };
        stats.timed(Stage::Broad, |_| half_spaces.find(proxies, None, unbounded))
    }
}

/// Hands the back end every proxy, or only those that can pair and lists their bodies in `packed`.
fn begin_search(
    driver: &mut BroadPhaseDriver,
    Proxies { list, tracked, packed_list, .. }: &mut Proxies,
    mut packed: Option<&mut Vec<u32>>,
) -> Result<PendingPairs> {
    let mut given: &[Proxy] = list;
    if let Some(packed) = &mut packed {
        packed.extend((0..list.len() as u32).filter(|&body| list[body as usize].can_pair()));
        packed_list.clear();
        packed_list.extend(packed.iter().map(|&body| list[body as usize]));
        given = packed_list;
    }
    let period = tracked.trees.period;
    let mut on_cpu = |limit, pairs: &mut _, stats: &mut _| {
        // The trees name bodies, not packed proxies.
        if let Some(packed) = &mut packed {
            packed.clear();
        }
        tracked.find_all(list, limit, pairs, stats)
    };
    driver.begin(given, period, Some(&mut on_cpu))
}
