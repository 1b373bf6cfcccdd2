//! Beginning and finishing steps.

use glam::{Vec2, Vec3};

use super::narrow_phase::StepInput;
use super::{Step, World};
use crate::broad::PendingPairs;
use crate::error::{Error, ErrorKind, Result};
use crate::math::Vector;
use crate::stats::{Stage, Stats};
use crate::util::threads;

/// A step that has begun. Its results will be those of the bodies as they were at that moment.
///
/// It can be dropped at any time. Its events then come with the next step that is finished, and
/// its impacts are lost.
#[must_use = "pass it to `finish_step`, `try_finish_step` or `finish_step_async`"]
pub struct PendingStep<V: Vector> {
    number: u64,
    search: PendingPairs,
    /// Let go at the end, so that the world need not copy its bodies to change them.
    input: Option<StepInput<V>>,
}

/// A [`PendingStep`] in 2D.
pub type PendingStep2 = PendingStep<Vec2>;
/// A [`PendingStep`] in 3D.
pub type PendingStep3 = PendingStep<Vec3>;

impl<V: Vector> PendingStep<V> {
    /// The [`Step::number`] that its results will have.
    pub fn number(&self) -> u64 {
        self.number
    }
}

impl<V: Vector> std::fmt::Debug for PendingStep<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PendingStep").field("number", &self.number).finish_non_exhaustive()
    }
}

impl<V: Vector> World<V> {
    /// Finds the overlaps of the bodies as they stand, and waits for them.
    ///
    /// # Errors
    /// If a limit is passed or the device fails. The world is then as it was, and can step again.
    pub fn step(&mut self) -> Result<&Step<V>> {
        let mut pending = self.begin_step()?;
        if let Err(error) =
            self.driver.finish(&mut pending.search).and_then(|()| self.conclude(&mut pending))
        {
            if let Some(input) = pending.input {
                self.sweep_starts.restore(input.sweeps);
            }
            self.begun -= 1;
            return Err(error);
        }
        Ok(&self.step)
    }

    /// Starts a step without waiting for the device. Bodies can be changed, and more steps begun,
    /// while it is in flight. Finish steps in the order in which they began.
    ///
    /// # Errors
    /// As [`Self::step`]. Some show only when the step is finished.
    pub fn begin_step(&mut self) -> Result<PendingStep<V>> {
        let mut stats = Stats::default();
        let sweeps = self.sweep_starts.sweeps();
        let (bodies, proxies) = (self.bodies.view(), &mut self.proxies);
        let proxies = stats.timed(Stage::Bounds, |_| proxies.refresh(bodies, &sweeps, self.margin));
        let search = self.driver.begin(proxies, stats)?;
        self.sweep_starts.clear();
        self.begun += 1;
        let input = StepInput {
            bodies: self.bodies.snapshot(),
            sweeps,
            unbounded: self.proxies.unbounded().collect(),
            margin: self.margin,
            detail: self.detail,
            filter: self.filter.clone(),
        };
        Ok(PendingStep { number: self.begun, search, input: Some(input) })
    }

    /// The step's results if the device has done its part. It never waits for that, but runs the
    /// narrow phase.
    ///
    /// # Errors
    /// As [`Self::step`], and if this step or a later one has been finished already. A step that
    /// fails here counts as dropped.
    pub fn try_finish_step(&mut self, pending: &mut PendingStep<V>) -> Result<Option<&Step<V>>> {
        self.check_turn(pending)?;
        if !self.driver.advance(&mut pending.search)? {
            return Ok(None);
        }
        self.conclude(pending).map(|()| Some(&self.step))
    }

    /// Waits for the step's results.
    ///
    /// # Errors
    /// As [`Self::try_finish_step`].
    pub fn finish_step(&mut self, mut pending: PendingStep<V>) -> Result<&Step<V>> {
        self.check_turn(&pending)?;
        self.driver.finish(&mut pending.search)?;
        self.conclude(&mut pending).map(|()| &self.step)
    }

    /// Awaits the step's results, on any executor.
    ///
    /// # Errors
    /// As [`Self::try_finish_step`].
    pub async fn finish_step_async(&mut self, mut pending: PendingStep<V>) -> Result<&Step<V>> {
        self.check_turn(&pending)?;
        self.driver.finish_async(&mut pending.search).await?;
        self.conclude(&mut pending).map(|()| &self.step)
    }

    /// The step that was finished last. Before the first it is empty, and its number is 0.
    pub fn last_step(&self) -> &Step<V> {
        &self.step
    }

    fn check_turn(&self, pending: &PendingStep<V>) -> Result<()> {
        let (number, last) = (pending.number, self.step.number);
        let fault = match self.driver.began(&pending.search) {
            true if number > last => return Ok(()),
            true => {
                format!("step {number} is out of turn, as step {last} has been finished: drop it")
            }
            false => format!("step {number} is of another world: finish steps where they began"),
        };
        Err(Error::new(ErrorKind::Stale, fault))
    }

    fn conclude(&mut self, pending: &mut PendingStep<V>) -> Result<()> {
        let (Some(input), step) = (&pending.input, &mut self.step) else { return Ok(()) };
        let mut stats = *self.driver.stats();
        stats.timed(Stage::Narrow, |_| {
            step.candidates = self.narrow_phase.gather(
                input,
                self.driver.pairs(),
                self.driver.dispatcher.pair_limit(),
            )?;
            self.narrow_phase.decide(input, &mut step.batches);
            std::mem::swap(&mut step.overlaps, &mut self.earlier);
            threads::concatenate(
                step.batches.iter().map(|batches| &batches.overlaps[..]),
                &mut step.overlaps,
            );
            Ok::<_, Error>(())
        })?;
        stats.timed(Stage::Events, |_| step.compare_with(&self.earlier));
        step.as_second.take();
        (step.number, step.stats, pending.input) = (pending.number, stats, None);
        self.bodies.release_shapes();
        Ok(())
    }
}
