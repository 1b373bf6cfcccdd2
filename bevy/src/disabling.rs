//! Entities that are disabled, by `Disabled` or by a component that the app has registered.

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use jostle::Vector;
use jostle::glam::{Vec2, Vec3};

use crate::{Collider, CollisionWorld};

/// The disabling components that have observers.
#[derive(Resource, Default)]
pub(crate) struct Watched(Vec<ComponentId>);

/// An app may register one after it has added the plugin.
pub(crate) fn is_any_unwatched(filters: Res<DefaultQueryFilters>, watched: Res<Watched>) -> bool {
    filters.disabling_ids().any(|id| !watched.0.contains(&id))
}

pub(crate) fn watch(world: &mut World) {
    let ids: Vec<_> = world.resource::<DefaultQueryFilters>().disabling_ids().collect();
    for id in ids {
        if !world.resource::<Watched>().0.contains(&id) {
            world.resource_mut::<Watched>().0.push(id);
            add_observers::<Vec2>(world, id);
            add_observers::<Vec3>(world, id);
        }
    }
}

fn add_observers<V: Vector>(world: &mut World, id: ComponentId) {
    world.spawn(Observer::new(disable::<V>).with_component(id));
    world.spawn(Observer::new(enable::<V>).with_component(id));
    // Some entities may have the component already.
    world.resource_mut::<CollisionWorld<V>>().needs_review = true;
}

pub(crate) fn is_disabled(world: &World, entity: EntityRef) -> bool {
    world.resource::<DefaultQueryFilters>().disabling_ids().any(|id| entity.contains_id(id))
}

fn disable<V: Vector>(event: On<Add<()>>, mut state: ResMut<CollisionWorld<V>>) {
    state.suspend(event.entity);
}

/// No query can see the entity yet, and none will see it as changed unless it is marked.
fn enable<V: Vector>(event: On<Remove<()>>, mut commands: Commands) {
    let entity = event.entity;
    commands.queue(move |world: &mut World| {
        if let Some(mut collider) = world.get_mut::<Collider<V>>(entity) {
            collider.set_changed();
        }
    });
}
