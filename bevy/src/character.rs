//! The character mover, by entity.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use jostle::glam::{Vec2, Vec3};
use jostle::{Ground, Hit, Mover, Pair, Result, Vector};

use crate::CollisionWorld;

/// How an entity walks, and what it met on its last move.
#[derive(Component, Clone, Debug, Default)]
pub struct Character<V: Vector> {
    mover: Mover<V>,
    ground: Option<(Entity, Ground<V>)>,
    hits: Vec<(Entity, Hit<V>)>,
    carried: V,
    turned: V::Rotation,
}

/// A [`Character`] in 2D.
pub type Character2 = Character<Vec2>;
/// A [`Character`] in 3D.
pub type Character3 = Character<Vec3>;

impl<V: Vector> Character<V> {
    /// A character with these slopes and steps.
    pub fn new(mover: Mover<V>) -> Self {
        Self { mover, ..Self::default() }
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<(Entity, Ground<V>)> {
        self.ground
    }

    /// What pushed it, and what it ran into.
    pub fn hits(&self) -> &[(Entity, Hit<V>)] {
        &self.hits
    }

    /// See [`Move::carried`](jostle::Move::carried).
    pub fn carried(&self) -> V {
        self.carried
    }

    /// See [`Move::turned`](jostle::Move::turned).
    pub fn turned(&self) -> V::Rotation {
        self.turned
    }
}

/// Moves characters among the colliders as they stood at the last [`Sync`](crate::JostleSystems::Sync).
#[derive(SystemParam)]
pub struct CharacterMover<'w, V: Vector> {
    world: Res<'w, CollisionWorld<V>>,
}

/// A [`CharacterMover`] in 2D.
pub type CharacterMover2<'w> = CharacterMover<'w, Vec2>;
/// A [`CharacterMover`] in 3D.
pub type CharacterMover3<'w> = CharacterMover<'w, Vec3>;

impl<V: Vector> CharacterMover<'_, V> {
    /// Where the entity's collider ends if it walks by `motion` from the world position `from`. What it
    /// would pair with stops it, sensors aside. Before its collider's first sync it stays where it is.
    ///
    /// # Errors
    /// As [`Mover::move_shape`].
    pub fn move_entity(
        &self,
        entity: Entity,
        character: &mut Character<V>,
        from: V,
        motion: V,
    ) -> Result<V> {
        let Some(id) = self.world.body_of(entity) else { return Ok(from) };
        let body = self.world.body(id)?;
        let blocks = |other| {
            other != id
                && !self.world.is_ignored(Pair::new(id, other))
                && self.world.body(other).is_ok_and(|other| {
                    other.mask() & body.layers() != 0
                        && (body.owner().is_none() || body.owner() != other.owner())
                })
        };
        let query = self.world.query().with_mask(body.mask()).with_space(body.space());
        let shape = body.shape().at(body.pose().with_position(from))?;
        let ground = character.ground.map(|(_, ground)| ground);
        let moved =
            character.mover.move_shape(&query.with_predicate(&blocks), &shape, motion, ground)?;
        character.ground =
            moved.ground().and_then(|ground| self.world.named((ground.body(), ground)));
        character.carried = moved.carried();
        character.turned = moved.turned();
        character.hits.clear();
        character.hits.extend(moved.hits().iter().filter_map(|&hit| self.world.named(hit)));
        Ok(moved.position())
    }
}
