//! Saving a collision world and rewinding it, and matching it to the entities afterwards.

use bevy_ecs::prelude::*;
use jostle::Vector;

use crate::disabling::is_disabled;
use crate::world::Revision;
use crate::{Collider, CollisionWorld};

/// A clone saves the collisions, and `clone_from` rewinds them, as for a [`World`](jostle::World).
///
/// The next [`Sync`](crate::JostleSystems::Sync) then takes in every collider and transform that differs
/// from what was saved, so rewind those too. An entity that is spawned again is a new body: disable,
/// and do not despawn, one that a rewind may bring back.
impl<V: Vector> Clone for CollisionWorld<V> {
    fn clone(&self) -> Self {
        let mut copy = Self::with_world(self.world.clone(), self.backend.clone());
        copy.copy_links(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.world.clone_from(&source.world);
        self.copy_links(source);
    }
}

impl<V: Vector> CollisionWorld<V> {
    fn copy_links(&mut self, source: &Self) {
        self.links.copy_from(&source.links);
        self.removed.clone_from(&source.removed);
        self.ignored.clone_from(&source.ignored);
        self.motions.clone_from(&source.motions);
        self.has_roots |= source.has_roots;
        self.revision = Revision::new();
        self.needs_review = true;
    }
}

pub(crate) fn needs_review<V: Vector>(state: Res<CollisionWorld<V>>) -> bool {
    state.needs_review
}

/// Removes or suspends the bodies of the entities that a sync can't see.
pub(crate) fn review_unseen<V: Vector>(world: &mut World) {
    let mut gone = Vec::new();
    let mut disabled = Vec::new();
    for link in world.resource::<CollisionWorld<V>>().links.iter() {
        match world.get_entity(link.entity).ok().filter(|it| it.contains::<Collider<V>>()) {
            None => gone.push(link.entity),
            Some(entity) if is_disabled(world, entity) => disabled.push(link.entity),
            Some(_) => {}
        }
    }
    let mut state = world.resource_mut::<CollisionWorld<V>>();
    gone.into_iter().for_each(|entity| state.unlink(entity));
    disabled.into_iter().for_each(|entity| state.suspend(entity));
}
