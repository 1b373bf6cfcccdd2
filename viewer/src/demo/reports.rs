//! The headers of a scene that stays on the device, read back without waiting.

use std::collections::VecDeque;

use jostle::embed::{PendingReport, Report};

use super::Readout;

#[derive(Default)]
pub struct Reports {
    awaited: VecDeque<PendingReport>,
    latest: Option<Report>,
}

impl Reports {
    /// Takes this step's request if there is one, and collects those that have arrived.
    pub fn update(&mut self, request: Option<PendingReport>) -> jostle::Result<()> {
        while let Some(oldest) = self.awaited.front_mut()
            && let Some(report) = oldest.try_get()?
        {
            self.latest = Some(report);
            self.awaited.pop_front();
        }
        match request {
            Some(request) => self.awaited.push_back(request),
            None => self.latest = None,
        }
        Ok(())
    }

    /// `counted` is what the header counts.
    pub fn describe(&self, counted: &str, readout: &mut Readout) {
        let Some(report) = self.latest else { return readout.note("Read back", "nothing") };
        readout.note(counted, report.count());
        readout.note("Status", format!("{:?}", report.status()));
        readout.note_memory(report.stats().device_bytes());
        readout.times = report.stats().times().collect();
    }
}
