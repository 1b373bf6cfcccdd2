//! The order in which the members of a crowd walk.
//!
//! Two that are near enough to meet walk in different waves, and the one ahead goes first, so that a
//! queue starts as one. The waves are the levels of a topological sort (Kahn's), which breaks cycles.

use super::{Crowd, Member, View, bounds, scrambled_rank};
use crate::error::Result;
use crate::math::{Vector, widen};
use crate::mover::trip::Stage;
use crate::util::threads;

/// In lengths of its motion. A member goes no farther along any axis, but up a step or a steep slope.
const REACH: f64 = 1.5;

/// In sizes of its shape. What is added to that for the skin.
const REACH_PADDING: f64 = 0.01;

/// Two members that may meet.
#[derive(Clone, Copy)]
struct Link {
    leader: usize,
    follower: usize,
}

impl<V: Vector> Member<V> {
    /// How far it may go in a wave, along each axis.
    fn reach(&self) -> f64 {
        REACH * self.params.motion.length() + REACH_PADDING * self.size()
    }
}

impl<V: Vector> Crowd<'_, V> {
    pub(super) fn walk(&mut self) -> Result<()> {
        let view = self.view();
        let links = threads::map(&self.everyone(), |&index| view.links_of(index)).concat();
        for wave in waves(self.members.len(), &links) {
            let view = self.view();
            let moves = threads::map(&wave, |&index| view.trip(index, Stage::Walk, |_| true));
            let mut strays = Vec::new();
            for (index, moved) in wave.into_iter().zip(moves) {
                let member = &self.members[index];
                let shift = widen(moved.position) - widen(member.moved.position);
                if shift.abs().max_element() <= member.reach() {
                    self.commit(index, moved)?;
                } else {
                    strays.push(index);
                }
            }
            // One that goes beyond its reach might meet another of its wave, so it walks again by itself.
            for index in strays {
                self.commit(index, self.view().trip(index, Stage::Walk, |_| true))?;
            }
        }
        Ok(())
    }
}

impl<V: Vector> View<'_, V> {
    /// A link is found by the member with the longer reach, which need look only twice that far.
    fn links_of(&self, index: usize) -> Vec<Link> {
        let member = &self.members[index];
        let reach = member.reach();
        let own = bounds(&member.posed());
        let mut links = Vec::new();
        self.each_member_near(index, 2.0 * reach, |other, image| {
            let neighbour = &self.members[other];
            let theirs = bounds(image);
            let may_meet = own.grown(reach + neighbour.reach()).meets(theirs);
            if may_meet && (neighbour.reach(), other) < (reach, index) {
                let heading = member.params.motion + neighbour.params.motion;
                let lead = (own.center() - theirs.center()).dot(heading);
                let leads = if lead == 0.0 {
                    scrambled_rank(index) < scrambled_rank(other)
                } else {
                    lead > 0.0
                };
                let (leader, follower) = if leads { (index, other) } else { (other, index) };
                links.push(Link { leader, follower });
            }
        });
        links
    }
}

/// Groups `count` members so that no link is within a group, and leaders come first but in a cycle.
fn waves(count: usize, links: &[Link]) -> Vec<Vec<usize>> {
    let mut followers = vec![Vec::new(); count];
    let mut leaders_left = vec![0usize; count];
    for link in links {
        debug_assert_ne!(link.leader, link.follower);
        followers[link.leader].push(link.follower);
        leaders_left[link.follower] += 1;
    }
    let mut has_walked = vec![false; count];
    let mut unplaced = count;
    let mut waves = Vec::new();
    let mut wave: Vec<_> = (0..count).filter(|&index| leaders_left[index] == 0).collect();
    while unplaced > 0 {
        if wave.is_empty() {
            wave = cycle_breakers(links, &leaders_left, &has_walked);
        }
        debug_assert!(!wave.is_empty());
        for &index in &wave {
            has_walked[index] = true;
        }
        let mut next = Vec::new();
        for &follower in wave.iter().flat_map(|&index| &followers[index]) {
            leaders_left[follower] -= 1;
            if leaders_left[follower] == 0 && !has_walked[follower] {
                next.push(follower);
            }
        }
        unplaced -= wave.len();
        waves.push(std::mem::replace(&mut wave, next));
    }
    waves
}

/// When all that are left wait for another, those go that wait for fewer than their neighbours do.
fn cycle_breakers(links: &[Link], leaders_left: &[usize], has_walked: &[bool]) -> Vec<usize> {
    let key = |index: usize| (leaders_left[index], scrambled_rank(index));
    let mut stays = has_walked.to_vec();
    for &Link { leader, follower } in links {
        if !has_walked[leader] && !has_walked[follower] {
            let later = if key(leader) < key(follower) { follower } else { leader };
            stays[later] = true;
        }
    }
    (0..stays.len()).filter(|&index| !stays[index]).collect()
}
