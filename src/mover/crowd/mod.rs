//! Moving many characters that stop each other.
//!
//! Characters that all move against where the others stood step into the same place, and push each
//! other back out in the next frame. Here each makes its move against where the others are at that
//! moment, so none ever enters another. There are three phases:
//!
//! 1. All ride their ground and leave the level's overlaps at once, blind to each other, so the
//!    passengers of a deck keep their places.
//! 2. `spread` and `untangle` part those that overlap, which are few.
//! 3. They walk in `waves`, whose members are too far apart to meet and so can share the threads.

mod spread;
mod untangle;
mod view;
mod waves;

use glam::DVec3;

use self::view::View;
use super::params::MoveParams;
use super::trip::Stage;
use super::{Ground, Move, Mover};
use crate::error::{Error, Result};
use crate::math::{DAabb, Vector, compiled_once};
use crate::query::Posed;
use crate::util::threads;
use crate::world::{Body, BodyId, World};

impl<V: Vector> Mover<V> {
    /// Moves bodies of `world` as characters that stop each other, on all threads, and sets their
    /// positions. Each of `members` is a body, its motion, and the ground of its last move, as for
    /// [`Self::move_shape`]. The moves are returned in the same order.
    ///
    /// A member is stopped by the bodies that its layers, mask, owner and space let it pair with, but
    /// for sensors and [ignored](World::set_pair_ignored) ones. The answer depends neither on the number of
    /// threads nor on the order of `members`.
    ///
    /// ```
    /// use jostle::{Backend, Body, Mover2, Shape2, World2, glam::Vec2};
    ///
    /// let (mut world, disc) = (World2::new(Backend::cpu())?, Shape2::sphere(0.5)?);
    /// let left = world.insert(Body::new(&disc).at(Vec2::X * -1.0))?;
    /// let right = world.insert(Body::new(&disc).at(Vec2::X))?;
    /// let mover = Mover2::default().with_up(Vec2::ZERO);
    /// for _ in 0..20 {
    ///     mover.move_crowd(&mut world, [(left, Vec2::X * 0.1, None), (right, Vec2::X * -0.1, None)])?;
    /// }
    /// assert!(world.pose(right)?.position().abs_diff_eq(Vec2::X * 0.5, 0.001));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::move_shape`], and if a handle is stale or is given twice. No body has then moved.
    pub fn move_crowd(
        &self,
        world: &mut World<V>,
        members: impl IntoIterator<Item = (BodyId, V, Option<Ground<V>>)>,
    ) -> Result<Vec<Move<V>>> {
        let members = members.into_iter().collect();
        compiled_once!(
            V,
            fn(&Mover<V>, &mut World<V>, Vec<MemberInput<V>>) -> Result<Vec<Move<V>>>,
            Mover::move_members
        )(self, world, members)
    }

    fn move_members(
        &self,
        world: &mut World<V>,
        members: Vec<MemberInput<V>>,
    ) -> Result<Vec<Move<V>>> {
        let mut crowd = Crowd::new(self, world, members)?;
        crowd.ride()?;
        crowd.untangle()?;
        crowd.walk()?;
        crowd.members.sort_unstable_by_key(|member| member.input_index);
        Ok(crowd.members.into_iter().map(|member| member.moved).collect())
    }
}

/// A member, its motion and its last ground.
type MemberInput<V> = (BodyId, V, Option<Ground<V>>);

struct Member<V: Vector> {
    id: BodyId,
    body: Body<V>,
    params: MoveParams,
    input_index: usize,
    /// Its move so far. The world has it at the end of that.
    moved: Move<V>,
}

impl<V: Vector> Member<V> {
    fn size(&self) -> f64 {
        self.body.shape().geometry().extent().size
    }

    fn posed(&self) -> Posed<'_, V> {
        Posed::trusted(self.body.shape(), self.body.pose().with_position(self.moved.position))
    }
}

struct Crowd<'w, V: Vector> {
    world: &'w mut World<V>,
    /// They are sorted by body. Elsewhere a member is named by its index here.
    members: Vec<Member<V>>,
}

impl<'w, V: Vector> Crowd<'w, V> {
    fn new(mover: &Mover<V>, world: &'w mut World<V>, input: Vec<MemberInput<V>>) -> Result<Self> {
        let mut members = Vec::new();
        for (input_index, (id, motion, ground)) in input.into_iter().enumerate() {
            let body = world.body(id)?;
            let params = MoveParams::new(mover, &world.posed(id)?, motion)
                .map_err(|error| error.of("body", id.index()))?;
            let moved = Move::at(body.pose().position(), ground);
            members.push(Member { id, body, params, input_index, moved });
        }
        members.sort_unstable_by_key(|member| member.id);
        if let Some(pair) = members.windows(2).find(|pair| pair[0].id == pair[1].id) {
            let error =
                Error::invalid("members", "a list with a body twice", "give each body once");
            return Err(error.of("body", pair[0].id.index()));
        }
        Ok(Self { world, members })
    }

    fn view(&self) -> View<'_, V> {
        View { query: self.world.query(), members: &self.members }
    }

    /// Takes each member along with its ground. One that stands on another goes after that one.
    fn ride(&mut self) -> Result<()> {
        let mut has_ridden = vec![false; self.members.len()];
        let mut waiting = self.everyone();
        while !waiting.is_empty() {
            let view = self.view();
            let is_ready = |&index: &usize| {
                let ground = self.members[index].moved.ground;
                let below = ground.and_then(|ground| view.member(ground.body));
                below.is_none_or(|below| has_ridden[below])
            };
            let (mut ready, mut later): (Vec<_>, Vec<_>) = waiting.into_iter().partition(is_ready);
            // Those that are left stand on each other in a ring.
            if ready.is_empty() {
                ready.append(&mut later);
            }
            let moves = threads::map(&ready, |&index| view.trip(index, Stage::Recover, |_| false));
            for (index, moved) in ready.into_iter().zip(moves) {
                self.commit(index, moved)?;
                has_ridden[index] = true;
            }
            waiting = later;
        }
        Ok(())
    }

    /// Adds to a member's move, and puts its body where that ends.
    fn commit(&mut self, index: usize, moved: Move<V>) -> Result<()> {
        let member = &mut self.members[index];
        self.world.set_position(member.id, moved.position)?;
        member.moved.append(moved);
        Ok(())
    }

    fn everyone(&self) -> Vec<usize> {
        (0..self.members.len()).collect()
    }
}

fn bounds<V: Vector>(posed: &Posed<'_, V>) -> DAabb {
    posed.geometry().aabb(&posed.frame(DVec3::ZERO)).unwrap_or(DAabb::EMPTY)
}

/// An order that has nothing to do with where members stand. No two have the same rank.
fn scrambled_rank(member: usize) -> u32 {
    (member as u32).wrapping_mul(0x9e37_79b1)
}
