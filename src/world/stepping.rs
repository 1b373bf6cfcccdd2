//! Beginning and finishing steps.

use glam::{Vec2, Vec3};

use super::candidates::Candidates;
use super::narrow_phase::StepInput;
use super::{Step, World};
use crate::error::{Error, ErrorKind, Result};
use crate::math::{Vector, compiled_once};
use crate::stats::{Stage, Stats};

/// More steps than this in flight cost allocations.
const MAX_SPARE: usize = 4;

/// A step that has begun. Its results will be those of the bodies as they were at that moment.
///
/// It can be dropped at any time. Its events then come with the next step that is finished. Its sweeps
/// go with it, and so do their impacts and their crossings of sensors.
#[must_use = "pass it to `finish_step`, `try_finish_step` or `finish_step_async`"]
pub struct PendingStep<V: Vector> {
    world: u64,
    number: u64,
    candidates: Candidates,
    /// It is dropped when the step ends, so that the world need not copy its bodies to change them.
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
        let mut pending = self.begin_with_sweeps_kept()?;
        if let Err(error) = self.wait(&mut pending).and_then(|()| self.conclude(&mut pending)) {
            self.begun -= 1;
            return Err(error);
        }
        // This comes last, so that after an error or a panic the next step makes the same sweeps.
        self.end_sweeps();
        Ok(&self.step)
    }

    /// Starts a step without waiting for the device. Bodies can be changed, and more steps begun,
    /// while it is in flight. Finish steps in the order in which they began.
    ///
    /// # Errors
    /// As [`Self::step`]. Some show only when the step is finished.
    pub fn begin_step(&mut self) -> Result<PendingStep<V>> {
        let pending = self.begin_with_sweeps_kept()?;
        self.end_sweeps();
        Ok(pending)
    }

    fn begin_with_sweeps_kept(&mut self) -> Result<PendingStep<V>> {
        compiled_once!(V, fn(&mut World<V>) -> Result<PendingStep<V>>, World::first_half)(self)
    }

    /// Starts the broad phase, and fixes what the narrow phase will read.
    fn first_half(&mut self) -> Result<PendingStep<V>> {
        let sweeps = self.sweep_starts.sweeps(self.bodies.view());
        let mut candidates = self.spare.pop().unwrap_or_default();
        self.find_candidates(&sweeps, &mut candidates)?;
        self.begun += 1;
        let input = StepInput {
            bodies: self.bodies.snapshot(),
            sweeps,
            margin: self.margin,
            detail: self.detail,
            filter: self.filter.clone(),
            surfaces: self.surfaces,
            has_seams: self.surfaces.is_seamless && self.proxies.edit().static_count() > 1,
        };
        Ok(PendingStep { world: self.identity, number: self.begun, candidates, input: Some(input) })
    }

    /// Swept bounds and impacts hold for one step only.
    fn end_sweeps(&mut self) {
        compiled_once!(V, fn(&mut World<V>), |world| {
            let stale = &mut world.proxies.edit().stale;
            for body in world.sweep_starts.drain() {
                stale.insert(body);
            }
        })(self)
    }

    /// The step's results if the device has done its part. It never waits for that, but runs the
    /// narrow phase.
    ///
    /// # Errors
    /// As [`Self::step`], and if this step or a later one has been finished already. A step that
    /// fails here counts as dropped.
    pub fn try_finish_step(&mut self, pending: &mut PendingStep<V>) -> Result<Option<&Step<V>>> {
        self.check_turn(pending)?;
        if let Some(search) = &mut pending.candidates.search
            && !self.driver.advance(search)?
        {
            return Ok(None);
        }
        let concluded = self.conclude(pending);
        pending.input = None;
        concluded.map(|()| Some(&self.step))
    }

    /// Waits for the step's results.
    ///
    /// # Errors
    /// As [`Self::try_finish_step`].
    pub fn finish_step(&mut self, mut pending: PendingStep<V>) -> Result<&Step<V>> {
        self.check_turn(&pending)?;
        self.wait(&mut pending)?;
        self.conclude(&mut pending).map(|()| &self.step)
    }

    /// Awaits the step's results, on any executor.
    ///
    /// # Errors
    /// As [`Self::try_finish_step`].
    pub async fn finish_step_async(&mut self, mut pending: PendingStep<V>) -> Result<&Step<V>> {
        self.check_turn(&pending)?;
        if let Some(search) = &mut pending.candidates.search {
            self.driver.finish_async(search).await?;
        }
        self.conclude(&mut pending).map(|()| &self.step)
    }

    /// The step that was finished last. Before the first it is empty, and its number is 0.
    pub fn last_step(&self) -> &Step<V> {
        &self.step
    }

    fn check_turn(&self, pending: &PendingStep<V>) -> Result<()> {
        let number = pending.number;
        let last = self.step.number;
        let fault = if pending.world != self.identity {
            format!(
                "step {number} is of another world, or of this one before `clone_from`: \
                 finish steps where they began"
            )
        } else if number <= last {
            format!("step {number} is out of turn, as step {last} has been finished: drop it")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Stale, fault))
    }

    fn wait(&mut self, pending: &mut PendingStep<V>) -> Result<()> {
        pending.candidates.search.as_mut().map_or(Ok(()), |search| self.driver.finish(search))
    }

    fn conclude(&mut self, pending: &mut PendingStep<V>) -> Result<()> {
        compiled_once!(V, fn(&mut World<V>, &mut PendingStep<V>) -> Result<()>, World::second_half)(
            self, pending,
        )
    }

    /// Runs the narrow phase of a step whose search has ended, and makes its results the world's.
    fn second_half(&mut self, pending: &mut PendingStep<V>) -> Result<()> {
        let PendingStep { number, candidates, .. } = pending;
        let builds_on_torn_step = candidates.is_incremental && self.full.is_torn();
        let Some(input) = pending.input.as_ref().filter(|_| !builds_on_torn_step) else {
            let fault = format!("step {number} has failed, or follows one that panicked: drop it");
            return Err(Error::new(ErrorKind::Stale, fault));
        };
        self.step.stats = self.test_candidates(input, candidates)?;
        self.step.number = *number;
        self.step.is_filtered = input.filter.is_some();

        pending.input = None;
        self.changes.forget_up_to(*number);
        if self.spare.len() < MAX_SPARE {
            self.spare.push(std::mem::take(candidates));
        }
        self.bodies.release_shapes();
        Ok(())
    }

    /// Sorts the candidates, hands them to the full or the incremental pass, and returns the step's
    /// cost.
    fn test_candidates(
        &mut self,
        input: &StepInput<V>,
        candidates: &mut Candidates,
    ) -> Result<Stats> {
        let Candidates { is_incremental, changed, search, packed, pairs, unbounded, .. } =
            candidates;
        let mut stats = candidates.stats;
        let mut bounded: &[[u32; 2]] = &[];
        if search.is_some() {
            stats = *self.driver.stats();
            candidates.stats.times().for_each(|(stage, time)| stats.add_time(stage, time));
            bounded = self.driver.pairs();
        }
        if !packed.is_empty() {
            pairs.extend(bounded.iter().map(|pair| pair.map(|proxy| packed[proxy as usize])));
        }
        if !pairs.is_empty() {
            bounded = pairs;
        }
        let limit = self.driver.dispatcher.pair_limit();
        if bounded.len() + unbounded.len() > limit {
            return Err(Error::over_pair_limit(limit));
        }

        let slot_count = input.bodies.view().slots.len();
        let sorter = &mut self.proxies.edit().tracked.sorter;
        let sorted =
            stats.timed(Stage::Narrow, move |_| sorter.union([bounded, unbounded], slot_count));
        if *is_incremental {
            self.incremental.run(input, changed, sorted, limit, &mut self.step, &mut stats)?;
        } else {
            self.full.run(input, sorted, &mut self.step, &mut stats);
        }
        Ok(stats)
    }
}
