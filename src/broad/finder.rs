//! The broad phase on either back end, for bodies that have been checked.

use super::cpu::CpuPairs;
use crate::backend::{Engine, unique};
use crate::gpu::Flight;
use crate::records::Record;
use crate::{Backend, Error, ErrorKind, Result, Stage, Stats};

pub(crate) struct Finder {
    pub engine: Engine,
    identity: u64,
    cpu: CpuPairs,
    /// The result of the search that was finished last, and the memory of earlier ones.
    pairs: Vec<[u32; 2]>,
    spare: Vec<Vec<[u32; 2]>>,
    stats: Stats,
}

/// A search for pairs that has begun. It can be dropped at any time.
#[derive(Debug)]
#[must_use = "pass it to `finish`, `try_finish` or `finish_async`"]
pub struct PendingPairs {
    finder: u64,
    state: State,
    pairs: Vec<[u32; 2]>,
    stats: Stats,
}

#[derive(Debug)]
enum State {
    Flying { flight: Box<Flight>, epoch: u64 },
    Found,
    Collected,
}

impl Finder {
    pub(crate) fn new(backend: Backend, dim: usize) -> Result<Self> {
        let engine = Engine::new(backend, dim)?;
        Ok(Self {
            engine,
            identity: unique(),
            cpu: CpuPairs::default(),
            pairs: Vec::new(),
            spare: Vec::new(),
            stats: Stats::default(),
        })
    }

    pub(crate) fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    pub(crate) fn stats(&self) -> &Stats {
        &self.stats
    }

    pub(crate) fn begin(&mut self, records: &[Record], mut stats: Stats) -> Result<PendingPairs> {
        let mut pairs = self.spare.pop().unwrap_or_else(|| std::mem::take(&mut self.pairs));
        let state = stats.timed(Stage::Broad, |stats| self.start(records, &mut pairs, stats))?;
        Ok(PendingPairs { finder: self.identity, state, pairs, stats })
    }

    pub(crate) fn began(&self, pending: &PendingPairs) -> bool {
        pending.finder == self.identity
    }

    fn start(
        &mut self,
        records: &[Record],
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<State> {
        match self.engine.launch(records.len(), |remote| remote.begin_pairs(records, stats))? {
            Some(flight) => {
                Ok(State::Flying { flight: Box::new(flight), epoch: self.engine.epoch() })
            }
            None => self
                .cpu
                .find(records, self.engine.pair_limit(), pairs, stats)
                .map(|()| State::Found),
        }
    }

    /// Does all that can be done without waiting. Returns true once [`Self::pairs`] is the result.
    pub(crate) fn advance(&mut self, pending: &mut PendingPairs) -> Result<bool> {
        if !self.began(pending) {
            let fault = "this search is of another broad phase: finish it where it began";
            return Err(Error::new(ErrorKind::Stale, fault));
        }
        let PendingPairs { state, pairs, stats, .. } = pending;
        *state = match std::mem::replace(state, State::Collected) {
            State::Flying { flight, epoch } => {
                stats.timed(Stage::Broad, |stats| self.follow(flight, epoch, pairs, stats))?
            }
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
            let earlier = std::mem::replace(&mut self.pairs, std::mem::take(pairs));
            self.spare.extend((earlier.capacity() > 0 && self.spare.len() < 4).then_some(earlier));
            (self.stats, *state) = (*stats, State::Collected);
        }
        Ok(found)
    }

    fn follow(
        &mut self,
        mut flight: Box<Flight>,
        epoch: u64,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<State> {
        let whole = match epoch == self.engine.epoch() {
            true if !flight.has_landed() => Some(false),
            true => self.engine.collect(&mut flight, pairs, stats)?,
            false => None,
        };
        match whole {
            Some(true) => Ok(State::Found),
            Some(false) => Ok(State::Flying { flight, epoch }),
            None => self.start(&flight.records(), pairs, stats),
        }
    }

    pub(crate) fn finish(&mut self, pending: &mut PendingPairs) -> Result<()> {
        while !self.advance(pending)? {
            if let State::Flying { flight, .. } = &pending.state {
                pending.stats.timed(Stage::Broad, |_| flight.wait())?;
            }
        }
        Ok(())
    }

    pub(crate) async fn finish_async(&mut self, pending: &mut PendingPairs) -> Result<()> {
        while !self.advance(pending)? {
            if let State::Flying { flight, .. } = &pending.state {
                flight.landed().await;
            }
        }
        Ok(())
    }
}
