//! A search's header, read back on request.

use std::sync::Arc;

use super::capacity::Capacities;
use crate::error::Result;
use crate::gpu::{Header, Readback, Stamp};
use crate::stats::Stats;

/// Whether results on the device hold every pair, contact or hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// They are all there.
    Complete,
    /// There was room for only some of them; see [`Report::needed`].
    OutOfRoom,
    /// The search stopped at the pair limit.
    OverLimit,
    /// The search that was recorded last has not run, the driver cut it short, or the targets or
    /// static bodies that were recorded for it were not submitted before it.
    Unfinished,
}

/// What a search found and cost.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    header: Header,
    stats: Stats,
}

impl Report {
    /// Whether the buffer holds all the results.
    pub fn status(&self) -> Status {
        match self.header.status {
            Header::COMPLETE => Status::Complete,
            Header::OUT_OF_ROOM => Status::OutOfRoom,
            Header::OVER_LIMIT => Status::OverLimit,
            _ => Status::Unfinished,
        }
    }

    /// The pairs, contacts or answers in the buffer.
    pub fn count(&self) -> usize {
        self.header.count as usize
    }

    /// The capacity that would hold them all, if the search ran to its end. For contacts it is a generous
    /// estimate if an earlier stage ran out of room.
    pub fn needed(&self) -> usize {
        self.header.needed as usize
    }

    /// For contacts, the capacity that the pairs of bodies need.
    pub fn needed_pairs(&self) -> usize {
        self.header.needed_pairs as usize
    }

    /// For contacts, the capacity that the pairs of parts need. It is an estimate unless the pairs of bodies had enough.
    pub fn needed_part_pairs(&self) -> usize {
        self.header.needed_part_pairs as usize
    }

    /// For contacts [with a history](super::GpuContacts::with_history), the pairs of bodies that began.
    pub fn began(&self) -> usize {
        self.header.began as usize
    }

    /// For contacts [with a history](super::GpuContacts::with_history), the pairs of bodies that ended.
    pub fn ended(&self) -> usize {
        self.header.ended as usize
    }

    /// The bodies, vertices, agents, rays and points that were left out for a bad value.
    pub fn invalid(&self) -> usize {
        self.header.invalid as usize
    }

    /// Memory, dispatches and, with timestamp queries, the stage times of the searcher's last
    /// recording before the report was requested.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

/// A [`Report`] on its way. It can be dropped at any time.
#[derive(Debug)]
#[must_use = "poll it with `try_get`"]
pub struct PendingReport {
    readback: Readback,
    serial: Stamp,
    stats: Stats,
    capacities: Arc<Capacities>,
    outcome: Option<Result<Report>>,
}

impl PendingReport {
    pub(super) fn new(
        readback: Readback,
        serial: Stamp,
        stats: Stats,
        capacities: Arc<Capacities>,
    ) -> Self {
        Self { readback, serial, stats, capacities, outcome: None }
    }

    /// The report, if the encoder has been submitted and has run. It never waits: to do that, poll
    /// the device first.
    ///
    /// # Errors
    /// If the device failed, or the encoder was dropped.
    pub fn try_get(&mut self) -> Result<Option<Report>> {
        if self.outcome.is_none() && self.readback.is_ready() {
            self.outcome = Some(self.read());
        }
        self.outcome.clone().transpose()
    }

    /// A header that another recording wrote is taken for an empty one, whose status is unfinished.
    fn read(&mut self) -> Result<Report> {
        let stamp = self.serial.value();
        let own_header = |words: &[u32]| Header::split(words, stamp).map(|(header, _)| header);
        let header = self.readback.read(stamp, &mut self.stats, own_header)?.unwrap_or_default();
        if header.status == Header::OUT_OF_ROOM {
            self.capacities.grow_for(&header);
        }
        Ok(Report { header, stats: self.stats })
    }
}
