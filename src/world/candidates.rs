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
const MOST_THREADS: usize = 24;
/// So many changed bodies cost an incremental step little, however small the world is.
const HANDFUL: usize = 16;
/// The CPU's trees answer for this many changed bodies in about one round trip to a device.
const FEW: usize = 4096;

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
    /// Those that were found without the back end.
    pub pairs: Vec<[u32; 2]>,
    /// Those with a half-space.
    pub unbounded: Vec<[u32; 2]>,
    pub stats: Stats,
}

impl<V: Vector> World<V> {
    pub(super) fn find_candidates(
        &mut self,
        sweeps: &Sweeps<V>,
        out: &mut Candidates,
    ) -> Result<()> {
        let Candidates { is_incremental, changed, search, packed, pairs, unbounded, stats } = out;
        let (bodies, proxies) = (self.bodies.view(), self.proxies.edit());
        let limit = self.driver.dispatcher.pair_limit();
        (*stats, *search) = (Stats::default(), None);
        packed.clear();
        pairs.clear();
        unbounded.clear();

        stats.timed(Stage::Bounds, |_| proxies.refresh(bodies, &self.sweep_starts, self.margin));
        proxies.check_period(bodies)?;
        let most = (self.bodies.len() / INCREMENTAL_COST).max(HANDFUL.min(self.bodies.len() / 2));
        self.changes.record(self.begun + 1, &proxies.changed, most);
        proxies.changed.clear();
        let is_known = self.changes.since(self.step.number, changed) && !self.full.is_torn();
        let (count, moving) = (changed.len(), proxies.tracked.trees.moving.len());
        let cost = count * (INCREMENTAL_COST + threads::count().min(MOST_THREADS));
        // A few moving bodies may be in many pairs, or in costly ones.
        let is_cheaper = cost <= moving.max(self.step.candidate_count() / INCREMENTAL_COST);
        *is_incremental = is_known && (is_cheaper || count <= HANDFUL.min(moving / 2));
        if *is_incremental && count == 0 {
            return Ok(());
        }

        let half_spaces = HalfSpaceSearch { bodies, sweeps, margin: self.margin, limit };
        if *is_incremental {
            stats.timed(Stage::Broad, |stats| {
                proxies.tracked.find_changed(&proxies.list, changed, limit, pairs, stats)?;
                half_spaces.find(proxies, Some(changed), unbounded)
            })?;
            // One body, such as the ground, may be in most of the pairs.
            *is_incremental =
                pairs.len() + unbounded.len() <= FEW + self.step.candidate_count() / 2;
            if *is_incremental {
                return Ok(());
            }
            pairs.clear();
            unbounded.clear();
        }
        if is_known && count <= FEW {
            stats.timed(Stage::Broad, |stats| {
                proxies.tracked.find_all(&proxies.list, limit, pairs, stats)
            })?;
        } else {
            // Free slots must not count towards a device's limit, or the back end's threshold.
            let is_sparse = proxies.list.len() > 2 * self.bodies.len();
            let begun =
                match begin_search(&mut self.driver, proxies, is_sparse.then_some(&mut *packed)) {
                    Err(error) if error.kind() == ErrorKind::BodyLimit && !is_sparse => {
                        begin_search(&mut self.driver, proxies, Some(packed))
                    }
                    begun => begun,
                };
            *search = Some(begun?);
        }
        if proxies.half_spaces.iter().all(|planes| planes.is_empty()) {
            return Ok(());
        }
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
        packed.iter_mut().for_each(|packed| packed.clear());
        tracked.find_all(list, limit, pairs, stats)
    };
    driver.begin((given, period), Some(&mut on_cpu))
}
