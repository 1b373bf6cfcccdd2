//! Parting the members of a crowd that overlap: those that were put there, pushed or carried.
//!
//! This is shock propagation (Guendelman, Bridson and Fedkiw, "Nonconvex rigid bodies with stacking",
//! 2003). Members are settled one at a time, outwards from those that the level presses on. Each
//! gets out of the settled ones, and takes no notice of the rest, which must then get out of it.

use std::collections::VecDeque;

use glam::DVec3;

use super::{Crowd, Member, rank};
use crate::error::Result;
use crate::math::tolerance::DEEP;
use crate::math::{Vector, widen};
use crate::mover::across;
use crate::mover::gait::Gait;
use crate::mover::skin::Skin;
use crate::mover::trip::Stage;
use crate::query::{Leaves, SubShape};

/// A member wades at most this many strides, each of [`DEEP`] sizes, in one frame.
const MOST_STRIDES: usize = 256;

/// Why members overlap.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// The level presses them together. Those that have no room are crushed.
    Pressure,
    /// They were put there, perhaps many in one place. Those that have no room must go and find it.
    Placement,
}

struct Overlap {
    member: usize,
    depth: f64,
}

impl<V: Vector> Crowd<'_, V> {
    pub(super) fn untangle(&mut self) -> Result<()> {
        let mut tangled = self.everyone();
        let is_tangled = self.map(&tangled, |at| !self.overlaps(at).is_empty());
        tangled.retain(|&at| is_tangled[at]);
        let is_pressed = |at: &usize| !self.members[*at].moved.hits.is_empty();
        let (pressed, loose): (Vec<_>, Vec<_>) = tangled.into_iter().partition(is_pressed);

        let mut is_settled = vec![false; self.members.len()];
        self.settle_from(pressed.into(), &mut is_settled, Cause::Pressure)?;
        for at in loose {
            self.settle_from([at].into(), &mut is_settled, Cause::Placement)?;
        }
        Ok(())
    }

    /// Settles the members of `queue`, then those that they overlap, and so on.
    fn settle_from(
        &mut self,
        mut queue: VecDeque<usize>,
        is_settled: &mut [bool],
        cause: Cause,
    ) -> Result<()> {
        while let Some(at) = queue.pop_front() {
            if is_settled[at] {
                continue;
            }
            self.commit(at, self.trip(at, Stage::Recover, |other| is_settled[other]))?;
            if cause == Cause::Placement && self.is_buried(at, is_settled) {
                self.wade_out(at, is_settled)?;
            }
            is_settled[at] = true;
            let overlapped = self.overlaps(at).into_iter().map(|overlap| overlap.member);
            queue.extend(overlapped.filter(|&other| !is_settled[other]));
        }
        Ok(())
    }

    /// Whether a member is still deep in a settled one.
    fn is_buried(&self, at: usize, is_settled: &[bool]) -> bool {
        let deep = DEEP * self.members[at].size();
        self.overlaps(at).iter().any(|overlap| is_settled[overlap.member] && overlap.depth > deep)
    }

    /// Walks a member through the others, in a direction of its own, until it has room.
    fn wade_out(&mut self, at: usize, is_settled: &[bool]) -> Result<()> {
        let Member { gait, .. } = self.members[at];
        let [x, y, z, _] = rank(at).to_be_bytes().map(|byte| f64::from(byte) - 127.5);
        let way = across(DVec3::new(x, y, if V::DIM == 3 { z } else { 0.0 }), gait.stance.up);
        let stride = way.normalize_or_zero() * (DEEP * self.members[at].size());
        for _ in 0..MOST_STRIDES {
            let start = widen(self.members[at].moved.position);
            self.commit(
                at,
                self.trip_by(at, Gait { motion: stride, ..gait }, Stage::Walk, |_| false),
            )?;
            let is_held = (widen(self.members[at].moved.position) - start).dot(stride)
                <= 0.5 * stride.length_squared();
            let recovered = self.trip(at, Stage::Recover, |other| is_settled[other]);
            if is_held || !recovered.is_overlapping {
                return self.commit(at, recovered);
            }
        }
        Ok(())
    }

    /// The members that one overlaps by more than a graze.
    fn overlaps(&self, at: usize) -> Vec<Overlap> {
        let posed = self.members[at].posed();
        let origin = posed.position();
        let own = SubShape::whole(posed.geometry(), &posed.frame(origin));
        let skin = Skin::new(own.size(), origin);
        let mut found = Vec::new();
        self.each_member_near(at, 0.0, |member, image| {
            let leaf = SubShape::whole(image.geometry(), &image.frame(origin));
            let contact = Leaves::new([&own, &leaf]).and_then(|pair| pair.rough_contact(0.0));
            if let Some(nearest) = contact.filter(|nearest| skin.is_overlap(nearest)) {
                found.push(Overlap { member, depth: -nearest.distance });
            }
        });
        found
    }
}
