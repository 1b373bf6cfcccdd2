//! Moving bodies.

use std::ops::Range;

use super::{BodyId, World};
use crate::error::Result;
use crate::math::{Pose, Vector, compiled_once};
use crate::util::bit_set::BitBlock;
use crate::util::threads;

/// Fewer poses than this are put in place sooner than a thread wakes.
const POSES_PER_JOB: usize = 16_384;
/// Poses are checked this many at a time.
const POSES_PER_CHUNK: usize = 64;

/// A call that moves at most one body in this many moves them one by one. A step in flight then
/// costs no copy of all the poses.
const SPARSE_MOVES: usize = 64;

/// Poses that wait until all have been checked.
#[derive(Default)]
pub(super) struct StagedPoses<V: Vector> {
    all: Vec<(u32, Pose<V>)>,
    /// The poses of the bodies that are swept.
    fast: Vec<(u32, Pose<V>)>,
    /// Whether `all` is in order of body.
    is_sorted: bool,
}

impl<V: Vector> StagedPoses<V> {
    /// A stretch of the poses that holds all those of `bodies`. Unless they are sorted, it holds
    /// others too.
    fn covering(&self, bodies: Range<usize>) -> &[(u32, Pose<V>)] {
        if !self.is_sorted {
            return &self.all;
        }
        let count_below =
            |bound: usize| self.all.partition_point(|&(body, _)| (body as usize) < bound);
        &self.all[count_below(bodies.start)..count_below(bodies.end)]
    }
}

impl<V: Vector> World<V> {
    /// Moves a body and keeps its rotation.
    pub fn set_position(&mut self, body: BodyId, position: V) -> Result<()> {
        self.set_pose(body, self.pose(body)?.with_position(position))
    }

    /// Moves a body to a pose. A bare position is a pose with no rotation.
    #[doc(alias = "set_transform")]
    pub fn set_pose(&mut self, body: BodyId, pose: impl Into<Pose<V>>) -> Result<()> {
        compiled_once!(V, fn(&mut World<V>, BodyId, Pose<V>) -> Result<()>, |world, body, pose| {
            if world.check_move(body, &pose)? {
                world.start_sweep(body.index, pose);
            }
            world.place(body.index, pose);
            world.last_poses.note(body.index, pose);
            Ok(())
        })(self, body, pose.into())
    }

    /// Moves many bodies on all threads, or on an error none. It is quickest in order of body.
    ///
    /// A body that is given the pose that it has counts as not moved, and costs the step nothing.
    pub fn set_poses<P: Into<Pose<V>>>(
        &mut self,
        poses: impl IntoIterator<Item = (BodyId, P)>,
    ) -> Result<()> {
        let stage =
            compiled_once!(V, fn(&mut World<V>, &[(BodyId, Pose<V>)]) -> Result<()>, World::stage);
        self.staged.all.clear();
        self.staged.fast.clear();
        // The caller's iterator is compiled in its own crate, so this loop does as little as it can.
        let mut poses = poses.into_iter();
        let Some((body, pose)) = poses.next() else { return Ok(()) };
        let mut chunk = [(body, pose.into()); POSES_PER_CHUNK];
        let mut count = 1;
        for (body, pose) in poses {
            if count == POSES_PER_CHUNK {
                stage(self, &chunk)?;
                count = 0;
            }
            chunk[count] = (body, pose.into());
            count += 1;
        }
        stage(self, &chunk[..count])?;
        compiled_once!(V, fn(&mut World<V>), |world| {
            let staged = std::mem::take(&mut world.staged);
            world.commit(&staged);
            world.last_poses.note_all(world.bodies.view().poses);
            world.staged = staged;
        })(self);
        Ok(())
    }

    /// Moves a body with no sweep, even if it is fast, and without the characters that stand on it.
    pub fn teleport(&mut self, body: BodyId, pose: impl Into<Pose<V>>) -> Result<()> {
        self.set_pose(body, pose)?;
        self.bodies.count_teleport(body.index);
        self.last_poses.note(body.index, self.pose(body)?);
        if self.sweep_starts.forget(body.index) {
            self.proxies.edit().stale.insert(body.index);
        }
        Ok(())
    }

    /// Returns whether the move is swept.
    #[inline]
    fn check_move(&self, body: BodyId, pose: &Pose<V>) -> Result<bool> {
        let (_, slot) = self.bodies.get(body)?;
        pose.check().map_err(|error| error.of("body", body.index()))?;
        Ok(slot.is_swept())
    }

    /// Checks some moves, and keeps them until all have been checked.
    fn stage(&mut self, moves: &[(BodyId, Pose<V>)]) -> Result<()> {
        let mut last = self.staged.all.last().map(|&(body, _)| body);
        let mut is_sorted = self.staged.is_sorted || last.is_none();
        for &(body, pose) in moves {
            if self.check_move(body, &pose)? {
                self.staged.fast.push((body.index, pose));
            }
            is_sorted &= last <= Some(body.index);
            last = Some(body.index);
        }
        self.staged.all.extend(moves.iter().map(|&(body, pose)| (body.index, pose)));
        self.staged.is_sorted = is_sorted;
        Ok(())
    }

    fn start_sweep(&mut self, body: u32, to: Pose<V>) {
        let from = self.bodies.view().poses[body as usize];
        if from != to {
            self.sweep_starts.leave(body, from);
        }
    }

    #[inline]
    fn place(&mut self, body: u32, pose: Pose<V>) {
        if !self.bodies.view().poses[body as usize].has_same_bits(&pose) {
            *self.bodies.pose_mut(body) = pose;
            self.proxies.edit().stale.insert(body);
        }
    }

    /// Each thread takes a range of bodies, so the last of two poses for one body wins.
    fn commit(&mut self, staged: &StagedPoses<V>) {
        for &(body, pose) in &staged.fast {
            self.start_sweep(body, pose);
        }
        if staged.all.len() <= self.bodies.len() / SPARSE_MOVES {
            for &(body, pose) in &staged.all {
                self.place(body, pose);
            }
            return;
        }
        let poses = self.bodies.poses_mut();
        let stale = self.proxies.edit().stale.blocks_mut(poses.len());
        let job_count = threads::count().min(staged.all.len() / POSES_PER_JOB + 1);
        let blocks_per_job = stale.len().div_ceil(job_count);
        let bodies_per_job = blocks_per_job * BitBlock::SPAN;
        let jobs = poses.chunks_mut(bodies_per_job).zip(stale.chunks_mut(blocks_per_job));
        threads::for_each(jobs.enumerate(), |(job, (poses, stale))| {
            let first = job * bodies_per_job;
            for &(body, pose) in staged.covering(first..first + bodies_per_job) {
                // The place of another job's body is out of range.
                let place = (body as usize).wrapping_sub(first);
                if let Some(old) = poses.get_mut(place)
                    && !old.has_same_bits(&pose)
                {
                    *old = pose;
                    stale[place / BitBlock::SPAN].insert(body);
                }
            }
        });
    }
}
