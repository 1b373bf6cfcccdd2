//! What a search or a step cost.

use std::time::Duration;

/// A part of the work, for [`Stats::time`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// A world's bounds of the bodies that changed.
    Bounds,
    /// The caller's time in the broad phase or a neighbour search, with any wait for the device.
    Broad,
    /// Finding the changed bodies and handing them to the device.
    Upload,
    /// Sorting bodies into the grid or a tree. On a GPU this needs timestamp queries.
    Order,
    /// Finding the pairs. On a GPU this needs timestamp queries.
    Search,
    /// Listing pairs by body or agent. On a GPU this needs timestamp queries.
    Lists,
    /// Sorting the candidates and testing their true shapes. On a GPU this needs timestamp queries.
    Narrow,
    /// Finding the pairs that began and ended.
    Events,
}

impl Stage {
    /// The stage that this one is a part of, if any.
    pub fn parent(self) -> Option<Self> {
        matches!(self, Self::Upload | Self::Order | Self::Search | Self::Lists)
            .then_some(Self::Broad)
    }
}

const STAGES: [Stage; 8] = [
    Stage::Bounds,
    Stage::Broad,
    Stage::Upload,
    Stage::Order,
    Stage::Search,
    Stage::Lists,
    Stage::Narrow,
    Stage::Events,
];

/// The times and device traffic of one search or step. The counts are zero on the CPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    times: [Option<Duration>; STAGES.len()],
    pub(crate) device_bytes: u64,
    pub(crate) uploaded_bytes: u64,
    pub(crate) read_back_bytes: u64,
    pub(crate) submits: u32,
    pub(crate) dispatches: u32,
    pub(crate) objects_created: u32,
}

impl Stats {
    /// How long a stage took, if it ran and could be timed.
    pub fn time(&self, stage: Stage) -> Option<Duration> {
        self.times[stage as usize]
    }

    /// Every stage that has a time.
    pub fn times(&self) -> impl Iterator<Item = (Stage, Duration)> + use<> {
        STAGES.into_iter().zip(self.times).filter_map(|(stage, time)| Some((stage, time?)))
    }

    /// The size of the buffers held on the device, without those that are mapped for readback.
    pub fn device_bytes(&self) -> u64 {
        self.device_bytes
    }

    /// Bytes of bodies and agents sent to the device.
    pub fn uploaded_bytes(&self) -> u64 {
        self.uploaded_bytes
    }

    /// Bytes copied back from the device.
    pub fn read_back_bytes(&self) -> u64 {
        self.read_back_bytes
    }

    /// Submissions to the queue: one, unless the pairs outgrew their buffer.
    pub fn submits(&self) -> u32 {
        self.submits
    }

    /// Compute dispatches.
    pub fn dispatches(&self) -> u32 {
        self.dispatches
    }

    /// Buffers, bind groups and pipelines created: none in steady state.
    pub fn objects_created(&self) -> u32 {
        self.objects_created
    }

    pub(crate) fn add_time(&mut self, stage: Stage, time: Duration) {
        *self.times[stage as usize].get_or_insert_default() += time;
    }

    /// Runs `work` and counts its time towards `stage`.
    pub(crate) fn timed<R>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> R) -> R {
        let start = web_time::Instant::now();
        let result = work(self);
        self.add_time(stage, start.elapsed());
        result
    }
}
