//! The resource that holds a [`World`], and which entity is which body.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy_ecs::change_detection::Tick;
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
    pub(crate) removed: HashMap<BodyId, Names>,
    /// Calls of `set_pair_ignored` that wait for their entities to have bodies.
    pub(crate) ignored: Vec<([Entity; 2], bool)>,
    /// The same for `set_expected_motion`.
    pub(crate) motions: Vec<(Entity, V)>,
    /// Whether there has ever been a [`ColliderRoot`](crate::ColliderRoot).
    pub(crate) has_roots: bool,
    /// The entities at and below which colliders may have another root.
    pub(crate) regrouped: Vec<Entity>,
    /// Whether entities may differ from their bodies with no sign of a change, as after a rewind.
    pub(crate) needs_review: bool,
    /// The backend, and how many came before it.
    pub(crate) backend: (Backend, u64),
    pub(crate) revision: Revision,
}

/// Changes whenever a body does, and never comes back, even if the world is rewound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    history: u64,
    changes: u64,
}

impl Revision {
    pub fn new() -> Self {
        static HISTORIES: AtomicU64 = AtomicU64::new(0);
        Self { history: HISTORIES.fetch_add(1, Ordering::Relaxed), changes: 0 }
    }

    #[inline]
    pub fn advance(&mut self) {
        self.changes += 1;
    }
}

/// What events call a body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Names {
    pub collider: Entity,
    pub root: Entity,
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
    pub root: Option<Entity>,
    /// When the collider that the body is made from was changed.
    pub collider_changed: Tick,
    /// The scale of the body's shape.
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
            root: None,
            collider_changed: Tick::default(),
            scale: V::default(),
            is_stale: true,
            has_logged_fault: false,
            has_logged_shear: false,
        }
    }

    pub fn names(&self) -> Names {
        Names { collider: self.entity, root: self.root.unwrap_or(self.entity) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Links<V> {
    /// By the index of the entity.
    by_entity: Vec<Option<Link<V>>>,
    /// By the index of the body. A step's events name many, and each costs only this one look-up.
    names: Vec<Option<(BodyId, Names)>>,
}

impl<V: Vector> Links<V> {
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&Link<V>> {
        let link = self.by_entity.get(entity.index_u32() as usize)?.as_ref();
        link.filter(|link| link.entity == entity)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Link<V>> {
        self.by_entity.iter().flatten()
    }

    #[inline]
    fn names_of(&self, body: BodyId) -> Option<Names> {
        let (named, names) = (*self.names.get(body.index())?)?;
        (named == body).then_some(names)
    }

    pub fn set(&mut self, link: Link<V>) {
        *grown_to(&mut self.by_entity, link.entity.index_u32() as usize) = Some(link);
        *grown_to(&mut self.names, link.body.index()) = Some((link.body, link.names()));
    }

    pub fn remove(&mut self, entity: Entity) -> Option<Link<V>> {
        let link = *self.get(entity)?;
        self.by_entity[entity.index_u32() as usize] = None;
        self.names[link.body.index()] = None;
        Some(link)
    }

    /// Makes the next sync apply an entity's collider afresh, and returns its body.
    pub fn mark_stale(&mut self, entity: Entity) -> Option<BodyId> {
        let link = *self.get(entity)?;
        self.set(Link { is_stale: true, ..link });
        Some(link.body)
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.by_entity.clone_from(&source.by_entity);
        self.names.clone_from(&source.names);
    }
}

/// The entry at `index`, after the list has grown to have one.
fn grown_to<T>(list: &mut Vec<Option<T>>, index: usize) -> &mut Option<T> {
    list.resize_with(list.len().max(index + 1), || None);
    &mut list[index]
}

impl<V: Vector> CollisionWorld<V> {
    pub(crate) fn new(backend: Backend) -> Result<Self> {
        Ok(Self::with_world(World::new(backend.clone())?, (backend, 0)))
    }

    pub(crate) fn with_world(world: World<V>, backend: (Backend, u64)) -> Self {
        Self {
            world,
            links: Links::default(),
            removed: HashMap::new(),
            ignored: Vec::new(),
            motions: Vec::new(),
            has_roots: false,
            regrouped: Vec::new(),
            needs_review: false,
            backend,
            revision: Revision::new(),
        }
    }

    /// The body of an entity, from the first [`Sync`](crate::JostleSystems::Sync) of its collider.
    pub fn body_of(&self, entity: Entity) -> Option<BodyId> {
        self.links.get(entity).map(|link| link.body)
    }

    /// The entity of a body that exists, or that did at the last step.
    pub fn entity_of(&self, body: BodyId) -> Option<Entity> {
        self.names_of(body).map(|names| names.collider)
    }

    /// The [`ColliderRoot`](crate::ColliderRoot) of a collider, or else the entity itself.
    pub fn root_of(&self, entity: Entity) -> Entity {
        self.links.get(entity).and_then(|link| link.root).unwrap_or(entity)
    }

    #[inline]
    pub(crate) fn names_of(&self, body: BodyId) -> Option<Names> {
        self.links.names_of(body).or_else(|| self.removed.get(&body).copied())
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
        self.revision.advance();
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
        self.revision.advance();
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

    /// See [`World::set_pair_ignored`]. It takes effect at the next [`Sync`](crate::JostleSystems::Sync), by
    /// when both entities must have colliders.
    pub fn set_pair_ignored(&mut self, entities: [Entity; 2], is_ignored: bool) {
        self.ignored.push((entities, is_ignored));
    }

    /// See [`World::set_filter`]. `keep` gets the entities of the two colliders.
    pub fn set_filter(&mut self, keep: impl Fn([Entity; 2]) -> bool + Send + Sync + 'static) {
        self.world.set_filter(move |_, user_values| keep(user_values.map(Entity::from_bits)));
    }

    /// See [`World::clear_filter`].
    pub fn clear_filter(&mut self) {
        self.world.clear_filter();
    }

    /// See [`World::set_expected_motion`]. It takes effect at the next
    /// [`Sync`](crate::JostleSystems::Sync), if the entity has a collider by then.
    pub fn set_expected_motion(&mut self, entity: Entity, motion: V) {
        self.motions.push((entity, motion));
    }

    /// See [`World::shift_origin`]. Subtract `offset` from the transform of each entity that has no
    /// parent too, before the next [`Sync`](crate::JostleSystems::Sync).
    ///
    /// # Errors
    /// If `offset` is not finite, or it or a new position is beyond 1e17.
    pub fn shift_origin(&mut self, offset: V) -> Result<()> {
        self.revision.advance();
        self.world.shift_origin(offset)
    }

    /// Makes the next move of a collider a jump: with no sweep, and without the characters on it.
    pub fn teleport(&mut self, entity: Entity) {
        self.links.mark_stale(entity);
    }
}

impl<V: Vector> Deref for CollisionWorld<V> {
    type Target = World<V>;

    fn deref(&self) -> &World<V> {
        &self.world
    }
}
