//! Parting the members of a crowd that overlap: those that were put there, pushed or carried.
//!
//! This is shock propagation (Guendelman, Bridson and Fedkiw, "Nonconvex rigid bodies with stacking",
//! 2003). Members are settled one at a time, outwards from those that the level presses on. Each
//! gets out of the settled ones, and takes no notice of the rest, which must then get out of it.

use std::collections::VecDeque;

use super::{Crowd, View};
use crate::error::Result;
use crate::math::Vector;
use crate::mover::skin::Skin;
use crate::mover::trip::Stage;
use crate::query::{Part, PartPair};
use crate::util::threads;

/// A pass may leave a member caught between settled ones, which the next lets it push aside.
const MAX_PASSES: usize = 8;

impl<V: Vector> Crowd<'_, V> {
    pub(super) fn untangle(&mut self) -> Result<()> {
        let mut tangled = self.tangled_among(self.everyone());
        let is_pressed: Vec<_> = self.members.iter().map(|it| !it.moved.hits.is_empty()).collect();
        // Members that the level has crushed into each other stay where they are.
        let is_crushed =
            |&index: &usize| is_pressed[index] && self.members[index].moved.ground.is_some();
        if !tangled.iter().any(is_crushed) {
            self.spread(&tangled)?;
        }
        for _ in 0..MAX_PASSES {
            if tangled.is_empty() {
                break;
            }
            let (pressed, loose): (Vec<_>, Vec<_>) =
                tangled.iter().partition(|&&index| is_pressed[index]);
            let mut is_settled = vec![false; self.members.len()];
            self.settle_from(pressed.into(), &mut is_settled)?;
            for index in loose {
                self.settle_from([index].into(), &mut is_settled)?;
            }
            let mut settled = self.everyone();
            settled.retain(|&index| is_settled[index]);
            tangled = self.tangled_among(settled);
            // The next pass starts from those that found no room.
            tangled.sort_by_key(|&index| !self.members[index].moved.is_overlapping);
        }
        Ok(())
    }

    /// The `members` that overlap another member.
    fn tangled_among(&self, members: Vec<usize>) -> Vec<usize> {
        let view = self.view();
        let is_tangled = threads::map(&members, |&index| !view.overlapped_by(index).is_empty());
        let tangled = members.into_iter().zip(is_tangled).filter(|&(_, is_tangled)| is_tangled);
        tangled.map(|(index, _)| index).collect()
    }

    /// Settles the members of `queue`, then those that they overlap, and so on.
    fn settle_from(&mut self, mut queue: VecDeque<usize>, is_settled: &mut [bool]) -> Result<()> {
        while let Some(index) = queue.pop_front() {
            if is_settled[index] {
                continue;
            }
            self.commit(index, self.view().trip(index, Stage::Recover, |other| is_settled[other]))?;
            is_settled[index] = true;
            let overlapped = self.view().overlapped_by(index);
            queue.extend(overlapped.into_iter().filter(|&other| !is_settled[other]));
        }
        Ok(())
    }
}

impl<V: Vector> View<'_, V> {
    /// The members that one overlaps by more than rounding.
    fn overlapped_by(&self, index: usize) -> Vec<usize> {
        let posed = self.members[index].posed();
        let origin = posed.position();
        let own = Part::whole(posed.geometry(), &posed.frame(origin));
        let skin = Skin::new(own.size(), origin);
        let mut found = Vec::new();
        self.each_member_near(index, 0.0, |other, image| {
            let other_shape = Part::whole(image.geometry(), &image.frame(origin));
            let contact =
                PartPair::new([&own, &other_shape]).and_then(|pair| pair.rough_contact(0.0));
            if contact.is_some_and(|nearest| nearest.distance < -skin.allowed_depth(nearest.normal))
            {
                found.push(other);
            }
        });
        found
    }
}
