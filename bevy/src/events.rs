//! The step, and its began and ended collisions as messages and events.

use bevy_ecs::prelude::*;
use jostle::{Pair, Vector};

use crate::CollisionWorld;

/// Two colliders began to touch. It is a message once for the pair, and an event for each entity.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollisionBegan {
    /// One entity: for an observer, the one that it watches.
    pub entity: Entity,
    /// The other.
    pub other: Entity,
}

/// Two colliders ceased to touch. It is a message once for the pair, and an event for each entity that
/// has not been despawned.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollisionEnded {
    /// One entity: for an observer, the one that it watches.
    pub entity: Entity,
    /// The other.
    pub other: Entity,
}

pub(crate) fn step<V: Vector>(
    mut state: ResMut<CollisionWorld<V>>,
    mut is_failing: Local<bool>,
    mut commands: Commands,
) {
    let failure = state.world.step().err();
    let was_failing = std::mem::replace(&mut *is_failing, failure.is_some());
    if let Some(error) = failure {
        if !was_failing {
            log::error!("collisions in {}D stand still: {error}", V::DIM);
        }
        return;
    }
    let named = |pairs: &[Pair]| -> Vec<_> {
        pairs.iter().filter_map(|&pair| state.entities_of(pair)).collect()
    };
    let (ended, began) = (named(state.last_step().ended()), named(state.last_step().began()));
    state.removed.clear();
    if !(ended.is_empty() && began.is_empty()) {
        commands.queue(move |world: &mut World| {
            announce(world, &ended, |[entity, other]| CollisionEnded { entity, other });
            announce(world, &began, |[entity, other]| CollisionBegan { entity, other });
        });
    }
}

fn announce<E>(world: &mut World, pairs: &[[Entity; 2]], event: impl Fn([Entity; 2]) -> E)
where
    E: Message + for<'a> Event<Trigger<'a>: Default>,
{
    world.write_message_batch(pairs.iter().copied().map(&event));
    if world.event_key::<E>().and_then(|key| world.observers().try_get_observers(key)).is_none() {
        return;
    }
    for entities in pairs.iter().flat_map(|&[one, other]| [[one, other], [other, one]]) {
        if world.get_entity(entities[0]).is_ok() {
            world.trigger(event(entities));
        }
    }
}
