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
const MOST_PASSES: usize = 8;

impl<V: Vector> Crowd<'_, V> {
    pub(super) fn untangle(&mut self) -> Result<()> {
        let mut tangled = self.tangled_among(self.everyone());
        let is_pressed: Vec<_> = self.members.iter().map(|it| !it.moved.hits.is_empty()).collect();
        // Members that the level has crushed into each other stay where they are.
        let is_crushed = |&at: &usize| is_pressed[at] && self.members[at].moved.ground.is_some();
        if !tangled.iter().any(is_crushed) {
            self.spread(&tangled)?;
        }
        for _ in 0..MOST_PASSES {
            if tangled.is_empty() {
                break;
            }
            let (pressed, loose): (Vec<_>, Vec<_>) =
                tangled.iter().partition(|&&at| is_pressed[at]);
            let mut is_settled = vec![false; self.members.len()];
            self.settle_from(pressed.into(), &mut is_settled)?;
            for at in loose {
                self.settle_from([at].into(), &mut is_settled)?;
            }
            let mut settled = self.everyone();
            settled.retain(|&at| is_settled[at]);
            tangled = self.tangled_among(settled);
            // The next pass starts from those that found no room.
            tangled.sort_by_key(|&at| !self.members[at].moved.is_overlapping);
        }
        Ok(())
    }

    fn tangled_among(&self, members: Vec<usize>) -> Vec<usize> {
        let view = self.view();
        let tangled =
            threads::map(&members, |&at| (!view.overlapped_by(at).is_empty()).then_some(at));
        tangled.into_iter().flatten().collect()
    }

    /// Settles the members of `queue`, then those that they overlap, and so on.
    fn settle_from(&mut self, mut queue: VecDeque<usize>, is_settled: &mut [bool]) -> Result<()> {
        while let Some(at) = queue.pop_front() {
            if is_settled[at] {
                continue;
            }
            self.commit(at, self.view().trip(at, Stage::Recover, |other| is_settled[other]))?;
            is_settled[at] = true;
            let overlapped = self.view().overlapped_by(at);
            queue.extend(overlapped.into_iter().filter(|&other| !is_settled[other]));
        }
        Ok(())
    }
}

impl<V: Vector> View<'_, V> {
    /// The members that one overlaps by more than rounding.
    fn overlapped_by(&self, at: usize) -> Vec<usize> {
        let posed = self.members[at].posed();
        let origin = posed.position();
        let own = Part::whole(posed.geometry(), &posed.frame(origin));
        let skin = Skin::new(own.size(), origin);
        let mut found = Vec::new();
        self.each_member_near(at, 0.0, |other, image| {
            let leaf = Part::whole(image.geometry(), &image.frame(origin));
            let contact = PartPair::new([&own, &leaf]).and_then(|pair| pair.rough_contact(0.0));
            if contact.is_some_and(|nearest| nearest.distance < -skin.allowance(nearest.normal)) {
                found.push(other);
            }
        });
        found
    }
}
