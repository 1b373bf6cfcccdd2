//! The results of the last step, by entity.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use jostle::glam::{Vec2, Vec3};
use jostle::{BodyId, Contact, Impact, Manifold, Pair, Vector};

use crate::CollisionWorld;

/// What touched at the last step. An entity may have been despawned since.
#[derive(SystemParam)]
pub struct Collisions<'w, V: Vector> {
    world: Res<'w, CollisionWorld<V>>,
}

/// [`Collisions`] in 2D.
pub type Collisions2<'w> = Collisions<'w, Vec2>;
/// [`Collisions`] in 3D.
pub type Collisions3<'w> = Collisions<'w, Vec3>;

impl<V: Vector> Collisions<'_, V> {
    /// Every pair that touches, sensors too.
    pub fn pairs(&self) -> impl Iterator<Item = [Entity; 2]> {
        self.world.last_step().overlaps().iter().filter_map(|&pair| self.world.entities_of(pair))
    }

    /// What touches `entity`.
    pub fn touching(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.world.body_of(entity).into_iter().flat_map(move |body| {
            let pairs = self.world.last_step().overlaps_of(body);
            pairs.filter_map(move |pair| self.world.entity_of(pair.other(body)?))
        })
    }

    /// The contact of each pair that has no sensor. Its normal leads from the first entity to the second.
    pub fn contacts(&self) -> impl Iterator<Item = ([Entity; 2], &Contact<V>)> {
        self.named(self.world.last_step().contacts())
    }

    /// The contacts of `entity`, which is their a: each normal leads away from it.
    pub fn contacts_of(&self, entity: Entity) -> impl Iterator<Item = (Entity, Contact<V>)> {
        self.world.body_of(entity).into_iter().flat_map(move |body| {
            self.world.last_step().contacts_of(body).filter_map(move |(pair, contact)| {
                self.world.named((pair.other(body)?, seen_by(body, pair, contact)))
            })
        })
    }

    /// The contact whose normal leads from `a` to `b`.
    pub fn contact_between(&self, a: Entity, b: Entity) -> Option<Contact<V>> {
        let body = self.world.body_of(a)?;
        let pair = Pair::new(body, self.world.body_of(b)?);
        Some(seen_by(body, pair, self.world.last_step().contact_between(pair)?))
    }

    /// The manifolds of those pairs, one for each normal.
    pub fn manifolds(&self) -> impl Iterator<Item = ([Entity; 2], &Manifold<V>)> {
        self.named(self.world.last_step().manifolds())
    }

    /// The manifolds that `entity` is in. Each normal leads from the first entity to the second.
    pub fn manifolds_of(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = ([Entity; 2], &Manifold<V>)> {
        let body = self.world.body_of(entity).into_iter();
        self.named(body.flat_map(|body| self.world.last_step().manifolds_of(body)))
    }

    /// What fast colliders met on their way.
    pub fn impacts(&self) -> impl Iterator<Item = ([Entity; 2], &Impact<V>)> {
        self.named(self.world.last_step().impacts())
    }

    fn named<T>(
        &self,
        results: impl Iterator<Item = (Pair, T)>,
    ) -> impl Iterator<Item = ([Entity; 2], T)> {
        results.filter_map(|(pair, result)| Some((self.world.entities_of(pair)?, result)))
    }
}

fn seen_by<V: Vector>(body: BodyId, pair: Pair, contact: &Contact<V>) -> Contact<V> {
    if pair.a() == body { *contact } else { contact.flipped() }
}
