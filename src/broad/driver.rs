//! The broad phase on either back end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::cpu::UntrackedPairs;
use crate::backend::{Backend, Dispatcher, unique};
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::Submission;
use crate::math::Period3;
use crate::protocol::proxy::{Proxy, invalid_bounds};
use crate::protocol::sink::{Sink, Wait};
use crate::stats::{Stage, Stats};
use crate::util::pair_set::PairSet;
use crate::util::threads;

/// More searches than this in flight cost allocations.
const MAX_SPARE: usize = 4;

pub(crate) struct BroadPhaseDriver {
    pub dispatcher: Dispatcher,
    /// The pairs that searches leave out, from the next to begin on.
    pub ignored: Arc<PairSet>,
    identity: u64,
    cpu: UntrackedPairs,
    /// The result of the search that was finished last.
    pairs: Vec<[u32; 2]>,
    /// The memory of earlier results.
    spare: Vec<Vec<[u32; 2]>>,
    stats: Stats,
}

/// A search of trees that the caller keeps. It is given the pair limit, and fills the list.
pub(crate) type CpuSearch<'a> =
    &'a mut dyn FnMut(usize, &mut Vec<[u32; 2]>, &mut Stats) -> Result<()>;

/// A search for pairs that has begun. It can be dropped at any time.
#[derive(Debug)]
#[must_use = "pass it to `finish`, `try_finish` or `finish_async`"]
pub struct PendingPairs {
    driver: u64,
    period: Period3,
    ignored: Arc<PairSet>,
    state: State,
    pairs: Vec<[u32; 2]>,
    stats: Stats,
}

#[derive(Debug)]
enum State {
    Submitted { submission: Box<Submission>, epoch: u64 },
    Found,
    Collected,
}

/// Only a search on the CPU needs this. An upload to the device checks the changed proxies as it goes.
fn all_valid(proxies: &[Proxy]) -> bool {
    const PER_JOB: usize = 16_384;
    let valid = AtomicBool::new(true);
    threads::for_each(proxies.chunks(PER_JOB), |proxies| {
        valid.fetch_and(proxies.iter().all(Proxy::is_valid), Ordering::Relaxed);
    });
    valid.into_inner()
}

impl BroadPhaseDriver {
    pub(crate) fn new(backend: Backend, dim: usize) -> Result<Self> {
        Dispatcher::new(backend, dim).map(Self::with_dispatcher)
    }

    pub(crate) fn with_dispatcher(dispatcher: Dispatcher) -> Self {
        Self {
            dispatcher,
            ignored: Arc::default(),
            identity: unique(),
            cpu: UntrackedPairs::default(),
            pairs: Vec::new(),
            spare: Vec::new(),
            stats: Stats::default(),
        }
    }

    pub(crate) fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    pub(crate) fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Starts a search, with `on_cpu` in place of the driver's own trees if it starts on the CPU. One
    /// that the device fails later still falls back on the driver's. The proxies are wrapped already.
    pub(crate) fn begin(
        &mut self,
        proxies: &[Proxy],
        period: Period3,
        on_cpu: Option<CpuSearch<'_>>,
    ) -> Result<PendingPairs> {
        let mut stats = Stats::default();
        let mut pairs = self.spare.pop().unwrap_or_else(|| std::mem::take(&mut self.pairs));
        let state = stats
            .timed(Stage::Broad, |stats| self.start(proxies, period, on_cpu, &mut pairs, stats))?;
        let ignored = Arc::clone(&self.ignored);
        Ok(PendingPairs { driver: self.identity, period, ignored, state, pairs, stats })
    }

    fn start(
        &mut self,
        proxies: &[Proxy],
        period: Period3,
        on_cpu: Option<CpuSearch<'_>>,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<State> {
        let launched =
            self.dispatcher.launch(proxies.len(), |gpu| gpu.begin_pairs(proxies, period, stats))?;
        if let Some(submission) = launched {
            let epoch = self.dispatcher.epoch();
            return Ok(State::Submitted { submission: Box::new(submission), epoch });
        }
        let limit = self.dispatcher.pair_limit();
        match on_cpu {
            Some(search) => search(limit, pairs, stats)?,
            None if all_valid(proxies) => self.cpu.find(proxies, period, limit, pairs, stats)?,
            None => return Err(invalid_bounds()),
        }
        Ok(State::Found)
    }

    /// Does all that can be done without waiting. Returns true once [`Self::pairs`] is the result.
    pub(crate) fn advance(&mut self, pending: &mut PendingPairs) -> Result<bool> {
        if pending.driver != self.identity {
            let fault = "this search is of another broad phase: finish it where it began";
            return Err(Error::new(ErrorKind::Stale, fault));
        }
        let PendingPairs { state, pairs, stats, period, ignored, .. } = pending;
        *state = match std::mem::replace(state, State::Collected) {
            State::Submitted { submission, epoch } => stats.timed(Stage::Broad, |stats| {
                self.follow(submission, epoch, *period, pairs, stats)
            })?,
            State::Found => State::Found,
            State::Collected => {
                return Err(Error::new(
                    ErrorKind::Stale,
                    "this search has ended already: begin a new one",
                ));
            }
        };
        let found = matches!(state, State::Found);
        if found {
            ignored.remove_from(pairs);
            let earlier = std::mem::replace(&mut self.pairs, std::mem::take(pairs));
            if earlier.capacity() > 0 && self.spare.len() < MAX_SPARE {
                self.spare.push(earlier);
            }
            self.dispatcher.record(stats);
            self.stats = *stats;
            *state = State::Collected;
        }
        Ok(found)
    }

    /// Collects what the device has found so far. If the device that took the search has failed or been
    /// replaced, the search starts again.
    fn follow(
        &mut self,
        mut submission: Box<Submission>,
        epoch: u64,
        period: Period3,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<State> {
        if epoch == self.dispatcher.epoch() {
            if !submission.is_ready() {
                return Ok(State::Submitted { submission, epoch });
            }
            let collected = self.dispatcher.collect(&mut submission, Sink::Pairs(pairs), stats)?;
            if let Some(is_complete) = collected {
                return Ok(if is_complete {
                    State::Found
                } else {
                    State::Submitted { submission, epoch }
                });
            }
        }
        self.start(&submission.proxies(), period, None, pairs, stats)
    }

    pub(crate) fn finish(&mut self, pending: &mut PendingPairs) -> Result<()> {
        pollster::block_on(self.wait(pending, Wait::Blocking))
    }

    pub(crate) async fn finish_async(&mut self, pending: &mut PendingPairs) -> Result<()> {
        self.wait(pending, Wait::Yielding).await
    }

    async fn wait(&mut self, pending: &mut PendingPairs, how: Wait) -> Result<()> {
        while !self.advance(pending)? {
            if let State::Submitted { submission, .. } = &mut pending.state {
                let started = web_time::Instant::now();
                submission.wait(how).await?;
                pending.stats.add_time(Stage::Broad, started.elapsed());
            }
        }
        Ok(())
    }
}
