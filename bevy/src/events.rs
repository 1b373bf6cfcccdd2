//! The step, and its began and ended collisions as messages and events.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use jostle::{Pair, Vector};

use crate::CollisionWorld;
use crate::world::Names;

macro_rules! collision_event {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            /// One collider. For an observer it is the entity that is watched: the collider, or its root.
            pub entity: Entity,
            /// That collider, also when its root is watched.
            pub collider: Entity,
            /// The [`ColliderRoot`](crate::ColliderRoot) of that collider, or else the collider itself.
            pub root: Entity,
            /// The other collider.
            pub other: Entity,
            /// The root of the other, or else the other itself.
            pub other_root: Entity,
        }

        impl $name {
            fn new(entity: Entity, [ours, theirs]: [Names; 2]) -> Self {
                let (collider, other) = (ours.collider, theirs.collider);
                Self { entity, collider, root: ours.root, other, other_root: theirs.root }
            }
        }
    };
}

collision_event! {
    /// Two colliders began to touch. It is a message once for the pair, and an event for each of them
    /// and their roots.
    CollisionBegan
}

collision_event! {
    /// Two colliders ceased to touch. It is a message once for the pair, and an event for each of them
    /// and their roots that has not been despawned.
    CollisionEnded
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
        let names = |pair: &Pair| Some([state.names_of(pair.a())?, state.names_of(pair.b())?]);
        let mut all = Vec::with_capacity(pairs.len());
        all.extend(pairs.iter().filter_map(names));
        all
    };
    let (ended, began) = (named(state.last_step().ended()), named(state.last_step().began()));
    state.removed.clear();
    if !(ended.is_empty() && began.is_empty()) {
        commands.queue(move |world: &mut World| {
            announce(world, &ended, CollisionEnded::new);
            announce(world, &began, CollisionBegan::new);
        });
    }
}

fn announce<E>(world: &mut World, pairs: &[[Names; 2]], event: impl Fn(Entity, [Names; 2]) -> E)
where
    E: Message + for<'a> Event<Trigger<'a>: Default>,
{
    world.write_message_batch(pairs.iter().map(|&names| event(names[0].collider, names)));
    if world.event_key::<E>().and_then(|key| world.observers().try_get_observers(key)).is_none() {
        return;
    }
    for names @ [ours, _] in pairs.iter().flat_map(|&[one, other]| [[one, other], [other, one]]) {
        let root = Some(ours.root).filter(|&root| root != ours.collider);
        for watched in std::iter::once(ours.collider).chain(root) {
            if world.get_entity(watched).is_ok() {
                world.trigger(event(watched, names));
            }
        }
    }
}
