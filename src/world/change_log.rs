//! Which bodies have changed since the last step that was finished.
//!
//! Any step in flight may yet be finished or dropped. So a step takes the changes of all of those
//! as its own, and can then be applied to the results of whichever was finished last.

use crate::util::bit_set::BitSet;

#[derive(Clone)]
pub(super) struct ChangeLog {
    entries: Vec<Change>,
    /// No results older than this step's can be brought up to date.
    start: u64,
}

#[derive(Clone)]
struct Change {
    /// The number of the first step to see it.
    step: u64,
    body: u32,
}

impl Default for ChangeLog {
    fn default() -> Self {
        Self { entries: Vec::new(), start: 1 }
    }
}

impl ChangeLog {
    /// Notes that anything may be different at `step`.
    pub(super) fn restart(&mut self, step: u64) {
        self.entries.clear();
        self.start = step;
    }

    /// Notes the changes that `step` is the first to see, or restarts if that makes over `max_len`.
    pub(super) fn record(&mut self, step: u64, changed: &BitSet, max_len: usize) {
        if self.entries.len() + changed.len() > max_len {
            return self.restart(step);
        }
        changed.iter().for_each(|body| self.entries.push(Change { step, body }));
    }

    /// Sets `changed` to the bodies that changed after `finished`, and returns whether they are known.
    pub(super) fn since(&self, finished: u64, changed: &mut BitSet) -> bool {
        changed.clear();
        self.entries.iter().for_each(|change| changed.insert(change.body));
        finished >= self.start
    }

    pub(super) fn forget_up_to(&mut self, finished: u64) {
        self.entries.retain(|change| change.step > finished);
    }
}
