//! The character mover, by entity.

use std::ops::DerefMut;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use jostle::glam::{Vec2, Vec3};
use jostle::{Ground, Hit, Move, Mover, Pair, Result, Vector};
use serde::{Deserialize, Serialize};

use crate::CollisionWorld;

/// How an entity walks, and what it met on its last move. A scene stores only how it walks.
#[derive(Component, Reflect, Serialize, Deserialize, Clone, Debug, Default)]
#[reflect(opaque, Component, Default, Clone, Debug)]
#[serde(bound(serialize = "V: Serialize", deserialize = "V: Deserialize<'de>"))]
pub struct Character<V: Vector> {
    mover: Mover<V>,
    #[serde(skip)]
    ground: Option<(Entity, Ground<V>)>,
    #[serde(skip)]
    hits: Vec<(Entity, Hit<V>)>,
    #[serde(skip)]
    carried: V,
    #[serde(skip)]
    turned: V::Rotation,
    #[serde(skip)]
    is_overlapping: bool,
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

    /// Its slopes and steps.
    pub fn mover(&self) -> Mover<V> {
        self.mover
    }

    /// Gives it other slopes and steps, and keeps its ground.
    pub fn set_mover(&mut self, mover: Mover<V>) {
        self.mover = mover;
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<(Entity, Ground<V>)> {
        self.ground
    }

    /// What pushed it, and what it ran into.
    pub fn hits(&self) -> &[(Entity, Hit<V>)] {
        &self.hits
    }

    /// See [`Move::carried`].
    pub fn carried(&self) -> V {
        self.carried
    }

    /// See [`Move::turned`].
    pub fn turned(&self) -> V::Rotation {
        self.turned
    }

    /// See [`Move::is_overlapping`].
    pub fn is_overlapping(&self) -> bool {
        self.is_overlapping
    }

    fn record(&mut self, moved: &Move<V>, world: &CollisionWorld<V>) {
        self.ground = moved.ground().and_then(|ground| world.named((ground.body(), ground)));
        self.hits.clear();
        self.hits.extend(moved.hits().iter().filter_map(|&hit| world.named(hit)));
        self.carried = moved.carried();
        self.turned = moved.turned();
        self.is_overlapping = moved.is_overlapping();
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
        self.move_entity_with(entity, character, from, motion, |_| true)
    }

    /// As [`Self::move_entity`], but it passes through the colliders for which `stops` is false, such as
    /// a platform that it is to drop through.
    ///
    /// # Errors
    /// As [`Mover::move_shape`].
    pub fn move_entity_with(
        &self,
        entity: Entity,
        character: &mut Character<V>,
        from: V,
        motion: V,
        stops: impl Fn(Entity) -> bool + Sync,
    ) -> Result<V> {
        let world: &CollisionWorld<V> = &self.world;
        let Some(id) = world.body_of(entity) else { return Ok(from) };
        let body = world.body(id)?;
        let blocks = |other| {
            other != id
                && !world.is_pair_ignored(Pair::new(id, other))
                && world.body(other).is_ok_and(|other| {
                    other.mask() & body.layers() != 0
                        && (body.owner().is_none() || body.owner() != other.owner())
                })
                && world.entity_of(other).is_some_and(&stops)
        };
        let query = world.query().with_mask(body.mask()).with_space(body.space());
        let shape = body.shape().at(body.pose().with_position(from))?;
        let ground = character.ground.map(|(_, ground)| ground);
        let moved =
            character.mover.move_shape(&query.with_predicate(&blocks), &shape, motion, ground)?;
        character.record(&moved, world);
        Ok(moved.position())
    }
}

impl<V: Vector> CollisionWorld<V> {
    /// Moves characters that stop each other; see [`Mover::move_crowd`]. Each of `members` is an entity, its
    /// character and its motion. They start where they stood at the last
    /// [`Sync`](crate::JostleSystems::Sync), and all walk by the settings of `mover`.
    ///
    /// It returns the new world position of each that has been synced, to be written to its transform.
    ///
    /// # Errors
    /// As [`Mover::move_crowd`].
    pub fn move_crowd<C: DerefMut<Target = Character<V>>>(
        &mut self,
        mover: &Mover<V>,
        members: impl IntoIterator<Item = (Entity, C, V)>,
    ) -> Result<Vec<(Entity, V)>> {
        let mut intents = Vec::new();
        let mut characters = Vec::new();
        for (entity, character, motion) in members {
            if let Some(body) = self.body_of(entity) {
                intents.push((body, motion, character.ground.map(|(_, ground)| ground)));
                characters.push((entity, character));
            }
        }
        let moves = mover.move_crowd(&mut self.world, intents)?;
        self.revision.advance();
        let mut positions = Vec::with_capacity(moves.len());
        for ((entity, mut character), moved) in characters.into_iter().zip(moves) {
            character.record(&moved, self);
            positions.push((entity, moved.position()));
        }
        Ok(positions)
    }
}
