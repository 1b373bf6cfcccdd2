//! Where each fast body that has moved stood at the last step.

use super::body_set::Bodies;
use crate::math::{Pose, Vector};

/// The fast bodies that moved before a step, in order, each with the pose that it left.
pub(super) struct Sweeps<V: Vector>(Vec<(u32, Pose<V>)>);

impl<V: Vector> Sweeps<V> {
    #[inline]
    pub(super) fn origin_of(&self, body: u32) -> Option<Pose<V>> {
        self.0.binary_search_by_key(&body, |&(body, _)| body).ok().map(|place| self.0[place].1)
    }
}

/// A sparse set, which keeps its memory from step to step and costs nothing without fast bodies.
#[derive(Default)]
pub(super) struct SweepStarts<V: Vector> {
    moved: Vec<(u32, Pose<V>)>,
    /// Each body's place in `moved`. An entry counts only if that place in `moved` names the body.
    place_of: Vec<u32>,
}

impl<V: Vector> SweepStarts<V> {
    #[inline]
    fn place(&self, body: u32) -> Option<usize> {
        let place = *self.place_of.get(body as usize)? as usize;
        (self.moved.get(place)?.0 == body).then_some(place)
    }

    /// Notes the pose that a body leaves, unless it has left one since the last step.
    pub(super) fn leave(&mut self, body: u32, pose: Pose<V>) {
        if self.place(body).is_none() {
            self.place_of.resize(self.place_of.len().max(body as usize + 1), 0);
            self.place_of[body as usize] = self.moved.len() as u32;
            self.moved.push((body, pose));
        }
    }

    #[inline]
    pub(super) fn origin_of(&self, body: u32) -> Option<&Pose<V>> {
        self.place(body).map(|place| &self.moved[place].1)
    }

    /// Returns whether the body had left a pose.
    pub(super) fn forget(&mut self, body: u32) -> bool {
        let Some(place) = self.place(body) else { return false };
        self.moved.swap_remove(place);
        if let Some(&(shifted, _)) = self.moved.get(place) {
            self.place_of[shifted as usize] = place as u32;
        }
        true
    }

    pub(super) fn shift(&mut self, offset: V) {
        self.moved.iter_mut().for_each(|(_, start)| *start = start.shifted(offset));
    }

    /// Each body with the pose that it left, in no fixed order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, Pose<V>)> {
        self.moved.iter().copied()
    }

    /// Forgets every body, and lists them.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = u32> {
        self.moved.drain(..).map(|(body, _)| body)
    }

    pub(super) fn sweeps(&self, bodies: Bodies<'_, V>) -> Sweeps<V> {
        let moved = self.moved.iter().map(|&(body, start)| (body, bodies.sweep_start(body, start)));
        let mut sweeps: Vec<_> = moved.collect();
        sweeps.sort_unstable_by_key(|&(body, _)| body);
        Sweeps(sweeps)
    }
}
