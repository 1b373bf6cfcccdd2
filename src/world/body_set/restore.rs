//! Making one set of bodies equal to another, by copying only what differs.

use super::{BodySet, BodySlot, SLOTS_PER_REVISION};
use crate::math::Vector;
use crate::shape::Shape;
use crate::util::bit_set::BitSet;

impl<V: Vector> BodySet<V> {
    /// A copy that shares the lists which seldom change. Shared poses would cost the next move a copy.
    pub(in crate::world) fn duplicate(&self) -> Self {
        Self {
            slots: self.slots.clone(),
            poses: self.poses.to_vec().into(),
            filter_data: self.filter_data.clone(),
            ignored: self.ignored.clone(),
            lookaheads: self.lookaheads.to_vec().into(),
            revisions: self.revisions.clone(),
            period: self.period,
            free: self.free.clone(),
            len: self.len,
        }
    }

    /// Becomes equal to `source`. It adds the bodies whose pose or lookahead differed to `moved`, and
    /// returns those that differed in anything else, among them the slots that it no longer has.
    pub(in crate::world) fn restore(&mut self, source: &Self, moved: &mut BitSet) -> Vec<u32> {
        let count = source.slots.len();
        let mut edited: Vec<u32> = (count as u32..self.slots.len() as u32).collect();
        self.slots.resize(count);
        self.poses.resize(count);
        self.filter_data.resize(count);
        self.ignored.resize(source.ignored.len());
        self.revisions.resize(source.revisions.len(), 0);
        for (block, &revision) in source.revisions.iter().enumerate() {
            if std::mem::replace(&mut self.revisions[block], revision) == revision {
                continue;
            }
            for index in block * SLOTS_PER_REVISION..count.min((block + 1) * SLOTS_PER_REVISION) {
                if self.restore_slot(source, index) {
                    edited.push(index as u32);
                }
            }
        }
        self.restore_poses(source, moved);
        self.restore_lookaheads(source, moved);
        self.period = source.period;
        self.free.clone_from(&source.free);
        self.len = source.len;
        self.release_shapes();
        edited
    }

    /// Returns whether the body differed in a way that the broad phase must know of.
    fn restore_slot(&mut self, source: &Self, index: usize) -> bool {
        if let Some(partners) = source.ignored.get(index)
            && *partners != self.ignored[index]
        {
            self.ignored.edit_at(index).clone_from(partners);
        }
        let is_same = self.slots[index].is_same_as(&source.slots[index])
            && self.filter_data[index] == source.filter_data[index];
        if !is_same {
            *self.slots.edit_at(index) = source.slots[index].clone();
            *self.filter_data.edit_at(index) = source.filter_data[index];
        }
        !is_same
    }

    fn restore_poses(&mut self, source: &Self, moved: &mut BitSet) {
        let poses = self.poses.edit().iter_mut().zip(source.poses.iter());
        for (index, (ours, theirs)) in poses.enumerate() {
            if !ours.has_same_bits(theirs) {
                *ours = *theirs;
                moved.insert(index as u32);
            }
        }
    }

    fn restore_lookaheads(&mut self, source: &Self, moved: &mut BitSet) {
        for index in 0..self.lookaheads.len().max(source.lookaheads.len()) {
            let theirs = source.lookaheads.get(index).copied().unwrap_or_default();
            if self.lookaheads.get(index) != Some(&theirs)
                && self.set_lookahead(index as u32, theirs)
            {
                moved.insert(index as u32);
            }
        }
        self.lookaheads.resize(source.lookaheads.len());
    }
}

impl<V: Vector> BodySlot<V> {
    fn is_same_as(&self, other: &Self) -> bool {
        let Self { shape, generation, flags } = self;
        shape.as_ref().map(Shape::address) == other.shape.as_ref().map(Shape::address)
            && *generation == other.generation
            && *flags == other.flags
    }
}
