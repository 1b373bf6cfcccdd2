//! The resource that holds a [`World`], and which entity is which body.

use std::collections::HashMap;
use std::ops::Deref;

use bevy_ecs::prelude::{Entity, Resource};
use jostle::glam::{Vec2, Vec3};
use jostle::{Backend, BodyId, Detail, Pair, Period, Result, Vector, World};

/// The settings of one dimension's collisions. It dereferences to the [`World`], for reading.
#[derive(Resource, Debug)]
pub struct CollisionWorld<V: Vector> {
    /// A body's user value is its entity.
    pub(crate) world: World<V>,
    pub(crate) links: Links<V>,
    /// Bodies that were removed since the last step, which still names them.
    pub(crate) removed: HashMap<BodyId, Entity>,
    /// Calls of `set_ignored` that wait for their entities to have bodies.
    pub(crate) ignored: Vec<([Entity; 2], bool)>,
    /// The backend, and how many came before it.
    pub(crate) backend: (Backend, u64),
    /// Goes up when a body changes.
    pub(crate) revision: u64,
}

/// A [`CollisionWorld`] in 2D.
pub type CollisionWorld2 = CollisionWorld<Vec2>;
/// A [`CollisionWorld`] in 3D.
pub type CollisionWorld3 = CollisionWorld<Vec3>;

/// An entity's body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link<V> {
    pub entity: Entity,
    pub body: BodyId,
    /// That of the body's shape.
    pub scale: V,
    /// The next move is a teleport, and applies the collider afresh.
    pub is_stale: bool,
    pub has_logged_fault: bool,
    pub has_logged_shear: bool,
}

impl<V: Vector> Link<V> {
    pub fn new(entity: Entity, body: BodyId) -> Self {
        Self {
            entity,
            body,
            scale: V::default(),
            is_stale: true,
            has_logged_fault: false,
            has_logged_shear: false,
        }
    }
}

/// By the index of the entity.
#[derive(Debug, Default)]
pub(crate) struct Links<V>(Vec<Option<Link<V>>>);

impl<V> Links<V> {
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&Link<V>> {
        self.0.get(entity.index_u32() as usize)?.as_ref().filter(|link| link.entity == entity)
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut Link<V>> {
        self.0.get_mut(entity.index_u32() as usize)?.as_mut().filter(|link| link.entity == entity)
    }

    pub fn set(&mut self, entity: Entity, link: Option<Link<V>>) {
        let index = entity.index_u32() as usize;
        self.0.resize_with(self.0.len().max(index + 1), || None);
        self.0[index] = link;
    }
}

impl<V: Vector> CollisionWorld<V> {
    pub(crate) fn new(backend: Backend) -> Result<Self> {
        let world = World::new(backend.clone())?;
        let (links, removed, ignored) = Default::default();
        Ok(Self { world, links, removed, ignored, backend: (backend, 0), revision: 0 })
    }

    /// The body of an entity, from the first [`Sync`](crate::JostleSystems::Sync) of its collider.
    pub fn body_of(&self, entity: Entity) -> Option<BodyId> {
        self.links.get(entity).map(|link| link.body)
    }

    /// The entity of a body that exists, or that did at the last step.
    pub fn entity_of(&self, body: BodyId) -> Option<Entity> {
        match self.world.contains(body) {
            true => self.world.user_value(body).ok().map(Entity::from_bits),
            false => self.removed.get(&body).copied(),
        }
    }

    pub(crate) fn entities_of(&self, pair: Pair) -> Option<[Entity; 2]> {
        Some([self.entity_of(pair.a())?, self.entity_of(pair.b())?])
    }

    /// Names an answer by its entity.
    pub(crate) fn named<T>(&self, (body, answer): (BodyId, T)) -> Option<(Entity, T)> {
        Some((self.entity_of(body)?, answer))
    }

    /// See [`World::set_backend`]. Neighbour searches follow it.
    ///
    /// # Errors
    /// If a demanded adapter is missing.
    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        self.world.set_backend(backend.clone())?;
        self.backend = (backend, self.backend.1 + 1);
        self.revision += 1;
        Ok(())
    }

    /// See [`World::set_margin`].
    ///
    /// # Errors
    /// Unless it is from 0 to 1e17.
    pub fn set_margin(&mut self, margin: f32) -> Result<()> {
        self.world.set_margin(margin)
    }

    /// See [`World::set_detail`].
    pub fn set_detail(&mut self, detail: Detail) {
        self.world.set_detail(detail);
    }

    /// See [`World::set_period`]. Neighbour searches follow it.
    pub fn set_period(&mut self, period: Period<V>) {
        self.world.set_period(period);
        self.revision += 1;
    }

    /// See [`World::set_seamless_statics`].
    pub fn set_seamless_statics(&mut self, is_seamless: bool) {
        self.world.set_seamless_statics(is_seamless);
    }

    /// See [`World::set_merged_manifolds`].
    pub fn set_merged_manifolds(&mut self, is_merged: bool) {
        self.world.set_merged_manifolds(is_merged);
    }

    /// See [`World::set_sliding_sweeps`].
    pub fn set_sliding_sweeps(&mut self, is_sliding: bool) {
        self.world.set_sliding_sweeps(is_sliding);
    }

    /// See [`World::set_ignored`]. It takes effect at the next [`Sync`](crate::JostleSystems::Sync), by
    /// when both entities must have colliders.
    pub fn set_ignored(&mut self, entities: [Entity; 2], is_ignored: bool) {
        self.ignored.push((entities, is_ignored));
    }

    /// Makes the next move of a collider a jump: with no sweep, and without the characters on it.
    pub fn teleport(&mut self, entity: Entity) {
        if let Some(link) = self.links.get_mut(entity) {
            link.is_stale = true;
        }
    }
}

impl<V: Vector> Deref for CollisionWorld<V> {
    type Target = World<V>;

    fn deref(&self) -> &World<V> {
        &self.world
    }
}
