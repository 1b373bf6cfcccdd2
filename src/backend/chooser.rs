//! Decides between the CPU and a GPU by timing both on the user's own searches.
//!
//! The side in use is compared with a short trial of the other. The time that a trial loses is earned
//! back many times over before the next, and more so each time that the verdict is the same.

use std::time::Duration;

/// How many searches have their times compared. A frame often has two or three of different kinds.
const WINDOW: usize = 6;
/// How many searches of a trial are not compared, as they allocate, upload and build what later
/// ones reuse.
const WARM_UP: usize = 3;
/// A program that searches for less than this in all never opens a device.
const FIRST_TRIAL_AFTER: Duration = Duration::from_millis(250);
/// The time before the next trial, as a multiple of what the last one lost.
const BACKOFF: std::ops::RangeInclusive<u32> = 100..=3200;
/// The share of the time that the other side must save.
const MIN_GAIN: f64 = 0.1;
/// A trial ends at once if one search, not its first, takes as long as this many usually do.
const ABORT_RATIO: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Cpu,
    Gpu,
}

#[derive(Debug)]
pub(super) struct Chooser {
    in_use: Side,
    /// The latest times of the side in use. Their sum is the *baseline* for a trial.
    window: [Duration; WINDOW],
    /// How many searches that side has had.
    searches: usize,
    /// The time that its searches must still take before the next trial.
    wait: Duration,
    backoff: u32,

    baseline_at_last_trial: Duration,
    /// The other side's times in the current trial.
    trial: Vec<Duration>,
}

impl Chooser {
    pub(super) fn new() -> Self {
        Self {
            in_use: Side::Cpu,
            window: Default::default(),
            searches: 0,
            wait: FIRST_TRIAL_AFTER,
            backoff: *BACKOFF.start(),
            baseline_at_last_trial: Duration::ZERO,
            trial: Vec::new(),
        }
    }

    fn is_trying(&self) -> bool {
        self.wait.is_zero() && self.searches >= WINDOW
    }

    /// The side for the next search.
    pub(super) fn side(&self) -> Side {
        match (self.in_use, self.is_trying()) {
            (Side::Cpu, false) | (Side::Gpu, true) => Side::Cpu,
            _ => Side::Gpu,
        }
    }

    /// Notes a search, which need not have run where [`Self::side`] said.
    pub(super) fn record(&mut self, side: Side, time: Duration) {
        let baseline = self.window.iter().sum();
        if side == self.in_use {
            self.record_in_use(time, baseline);
        } else if self.is_trying() {
            self.record_trial(side, time, baseline);
        }
    }

    fn record_in_use(&mut self, time: Duration, baseline: Duration) {
        self.window[self.searches % WINDOW] = time;
        self.searches += 1;
        // Earlier verdicts say little about work that has doubled, so the back-off starts again.
        if self.backoff > *BACKOFF.start() && baseline > 2 * self.baseline_at_last_trial {
            self.wait = self.wait / self.backoff * *BACKOFF.start();
            self.backoff = *BACKOFF.start();
        }
        self.wait = self.wait.saturating_sub(time);
    }

    fn record_trial(&mut self, side: Side, time: Duration, baseline: Duration) {
        self.trial.push(time);
        let compared: Duration = self.trial.iter().skip(WARM_UP).sum();
        let is_far_slower = self.trial.len() > 1 && time > baseline * ABORT_RATIO / WINDOW as u32;
        if is_far_slower || compared > baseline.mul_f64(1.0 - MIN_GAIN) {
            let taken: Duration = self.trial.iter().sum();
            let lost = taken.saturating_sub(baseline * self.trial.len() as u32 / WINDOW as u32);
            self.end_trial(lost.max(baseline / WINDOW as u32), baseline);
            self.backoff = (2 * self.backoff).min(*BACKOFF.end());
        } else if self.trial.len() == WARM_UP + WINDOW {
            self.in_use = side;
            self.searches = 0;
            self.backoff = *BACKOFF.start();
            let expected_loss_of_next_trial = (baseline - compared) / 2;
            self.end_trial(expected_loss_of_next_trial, compared);
        }
    }

    fn end_trial(&mut self, lost: Duration, baseline: Duration) {
        self.wait = lost * self.backoff;
        self.baseline_at_last_trial = baseline;
        self.trial.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs searches against a clock that gives each its milliseconds on the CPU and on the GPU. A
    /// search on the other side than the last takes three times as long. Returns the sides, and the
    /// time as a multiple of the best possible.
    fn run(searches: usize, clock: impl Fn(usize) -> [f64; 2]) -> (Vec<Side>, f64) {
        let mut chooser = Chooser::new();
        let mut sides = vec![];
        let mut total = 0.0;
        let mut best = 0.0;
        for search in 0..searches {
            let side = chooser.side();
            let times = clock(search);
            let is_cold = sides.last().is_some_and(|&last| last != side);
            let time = times[side as usize] * if is_cold { 3.0 } else { 1.0 };
            chooser.record(side, Duration::from_secs_f64(time / 1000.0));
            total += time;
            best += times[0].min(times[1]);
            sides.push(side);
        }
        (sides, total / best)
    }

    #[test]
    fn a_short_program_never_tries_the_gpu() {
        assert!(!run(200, |_| [1.0, 0.1]).0.contains(&Side::Gpu));
    }

    #[test]
    fn the_faster_side_is_kept_at_a_cost_of_under_two_percent() {
        for gpu in [0.05, 0.5, 0.85, 1.0, 1.2, 2.0, 5.0, 50.0] {
            let (sides, slowdown) = run(500_000, |_| [1.0, gpu]);
            assert!(slowdown < 1.02, "{gpu} ms: {slowdown}");
            assert!(sides[250_000..].contains(&Side::Cpu), "{gpu} ms");
        }
    }

    #[test]
    fn unlike_searches_in_turn_are_compared_as_a_whole() {
        for (gpu, winner) in [([0.5, 0.5, 14.0], Side::Cpu), ([2.0, 2.0, 2.0], Side::Gpu)] {
            let (sides, _) = run(30_000, |search| [[1.0, 1.0, 7.0][search % 3], gpu[search % 3]]);
            assert!(sides.iter().filter(|&&side| side == winner).count() > 29_000, "{gpu:?}");
        }
    }

    #[test]
    fn a_gpu_that_becomes_busy_is_left_and_later_taken_up_again() {
        let clock = |search| [4.0, if (20_000..25_000).contains(&search) { 16.0 } else { 1.0 }];
        let (sides, _) = run(60_000, clock);
        for (searches, side) in
            [(1000..20_000, Side::Gpu), (21_000..25_000, Side::Cpu), (45_000..60_000, Side::Gpu)]
        {
            let there = sides[searches.clone()].iter().filter(|&&own| own == side).count();
            assert!(there * 100 > searches.len() * 98, "{searches:?}: {there}");
        }
    }
}
