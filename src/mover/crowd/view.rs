//! What the members of a crowd see of the world and of each other between two moves.

use super::{Member, bounds};
use crate::math::Vector;
use crate::mover::Move;
use crate::mover::params::MoveParams;
use crate::mover::ride::Ride;
use crate::mover::trip::{Stage, Trip};
use crate::query::Posed;
use crate::world::{BodyId, Query};

/// Threads can share this on every platform, which they can't a world with a browser's device.
pub(super) struct View<'a, V: Vector> {
    pub query: Query<'a, V>,
    pub members: &'a [Member<V>],
}

impl<V: Vector> View<'_, V> {
    /// The member that a body is, if it is one.
    pub fn member(&self, body: BodyId) -> Option<usize> {
        self.members.binary_search_by_key(&body, |member| member.id).ok()
    }

    /// Where a member would go from where it is, if it met only the other members that it `sees`.
    pub fn trip(&self, index: usize, last: Stage, sees: impl Fn(usize) -> bool + Sync) -> Move<V> {
        self.trip_with(index, self.members[index].params, last, sees)
    }

    /// The same with other `params` than the member's own.
    pub fn trip_with(
        &self,
        index: usize,
        params: MoveParams,
        last: Stage,
        sees: impl Fn(usize) -> bool + Sync,
    ) -> Move<V> {
        let member = &self.members[index];
        let shape = &member.posed();
        let ride = member.moved.ground.and_then(|ground| {
            self.with_query(
                index,
                |_| true,
                |query| Ride::new(ground, query, shape, params.stance.up),
            )
        });
        let is_seen = |body| self.member(body).is_none_or(&sees);
        self.with_query(index, is_seen, |query| Trip { query, shape, params, ride }.run(last))
    }

    /// Lends `ask` a query of those bodies that stop a member and that `accepts` takes.
    fn with_query<R>(
        &self,
        index: usize,
        accepts: impl Fn(BodyId) -> bool + Sync,
        ask: impl FnOnce(&Query<'_, V>) -> R,
    ) -> R {
        let Member { id, body, .. } = &self.members[index];
        let stops = |other| other != *id && accepts(other) && self.query.is_open_to(other, *id);
        let query = self.query.with_mask(body.mask()).with_space(body.space());
        ask(&query.with_predicate(&stops))
    }

    /// Visits the members that stop one, and whose bounds may be within `range` of its own.
    pub fn each_member_near(
        &self,
        index: usize,
        range: f64,
        mut visit: impl FnMut(usize, &Posed<'_, V>),
    ) {
        let region = bounds(&self.members[index].posed()).grown(range).outward();
        let is_member = |body| self.member(body).is_some();
        self.with_query(index, is_member, |query| {
            for (body, image, _) in query.solids(region) {
                if let Some(other) = self.member(body) {
                    visit(other, &image);
                }
            }
        });
    }
}
