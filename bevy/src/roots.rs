//! Colliders that act as one body.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;
use jostle::Vector;

use crate::CollisionWorld;

/// Makes one body of the colliders on this entity and below it, down to the next root. They never pair
/// with each other, their events name the root too, and its observers hear them.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform)]
#[doc(alias = "RigidBody", alias = "ColliderOf")]
pub struct ColliderRoot;

/// The owner of the bodies under a root. A user's own owners are likely to count up from 0.
pub(crate) fn owner_of(root: Entity) -> u32 {
    !root.index_u32()
}

#[derive(SystemParam)]
pub(crate) struct Roots<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
    roots: Query<'w, 's, (), (With<ColliderRoot>, Allow<Disabled>)>,
}

impl Roots<'_, '_> {
    /// The nearest root at or above an entity.
    pub fn of(&self, entity: Entity) -> Option<Entity> {
        let mut line = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        line.find(|&entity| self.roots.contains(entity))
    }

    /// An entity and all below it.
    pub fn subtree(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::once(entity).chain(self.children.iter_descendants(entity))
    }
}

/// Notes an entity that has become a root or ceased to be one.
fn note_root<V: Vector>(entity: Entity, state: &mut CollisionWorld<V>) {
    state.has_roots = true;
    note_parent(entity, state);
}

/// Notes an entity below which colliders may have another root. An app with no roots pays nothing.
fn note_parent<V: Vector>(entity: Entity, state: &mut CollisionWorld<V>) {
    if state.has_roots && !state.is_empty() {
        state.regrouped.push(entity);
    }
}

pub(crate) fn add_observers<V: Vector>(world: &mut World) {
    type State<'w, V> = ResMut<'w, CollisionWorld<V>>;
    world.add_observer(|it: On<Add<ColliderRoot>>, mut state: State<V>| {
        note_root(it.entity, &mut state);
    });
    world.add_observer(|it: On<Remove<ColliderRoot>>, mut state: State<V>| {
        note_root(it.entity, &mut state);
    });
    world.add_observer(|it: On<Insert<ChildOf>>, mut state: State<V>| {
        note_parent(it.entity, &mut state);
    });
    world.add_observer(|it: On<Remove<ChildOf>>, mut state: State<V>| {
        note_parent(it.entity, &mut state);
    });
}
