//! Keeps the bodies in step with their entities.

use std::mem::replace;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{Allow, QueryData};
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::{GlobalTransform, Transform};
use jostle::{Pair, Vector};

use crate::placement::{Dimension, Placement};
use crate::world::Link;
use crate::{Collider, CollisionWorld};

#[derive(QueryData)]
pub(crate) struct Source<V: Dimension> {
    entity: Entity,
    collider: Ref<'static, Collider<V>>,
    transform: &'static Transform,
    global: &'static GlobalTransform,
    is_child: Has<ChildOf>,
}

impl<V: Dimension> SourceItem<'_, '_, V> {
    /// A root's own transform is exact, and needs no decomposing.
    #[inline]
    fn placement(&self) -> Placement<V> {
        match self.is_child {
            true => V::from_affine(self.global.affine()),
            false => V::from_transform(self.transform),
        }
    }
}

type AnyChange<V> = Or<(Changed<Transform>, Changed<GlobalTransform>, Changed<Collider<V>>)>;

pub(crate) fn sync<V: Dimension>(
    mut state: ResMut<CollisionWorld<V>>,
    changed: Query<Source<V>, AnyChange<V>>,
) {
    let CollisionWorld { world, links, revision, .. } = &mut *state;
    let mut not_just_moved = Vec::new();
    let moved = world.set_poses(changed.iter().filter_map(|source| {
        *revision += 1;
        let placement = source.placement();
        let link = links.get(source.entity).filter(|link| {
            let is_new =
                source.collider.is_changed() || (placement.is_sheared && !link.has_logged_shear);
            !is_new && !link.is_stale && placement.has_scale(link.scale)
        });
        if link.is_none() {
            not_just_moved.push(source);
        }
        Some((link?.body, placement.pose))
    }));
    match moved {
        Ok(()) => not_just_moved.iter().for_each(|source| state.update(source)),
        // One bad pose has held up them all.
        Err(_) => changed.iter().for_each(|source| state.update(&source)),
    }
    state.apply_ignored();
}

impl<V: Vector> CollisionWorld<V> {
    fn update(&mut self, source: &SourceItem<V>)
    where
        V: Dimension,
    {
        let (entity, placement) = (source.entity, source.placement());
        let mut link = match self.links.get(entity) {
            Some(&link) => link,
            None => {
                let body = source.collider.body().clone().with_user_value(entity.to_bits());
                match self.world.insert(body) {
                    Ok(body) => Link::new(entity, body),
                    Err(error) => return log::error!("{entity} has no collisions: {error}"),
                }
            }
        };
        let placed = self.place(&mut link, &source.collider, &placement);
        link.is_stale = placed.is_err();
        if let Err(error) = placed {
            self.suspend(link.body);
            if !replace(&mut link.has_logged_fault, true) {
                log::error!("{entity} has no collisions until its transform is mended: {error}");
            }
        } else if placement.is_sheared && !replace(&mut link.has_logged_shear, true) {
            log::warn!("{entity} collides as if it were not sheared; scale its ancestors evenly");
        }
        self.links.set(entity, Some(link));
    }

    fn place(
        &mut self,
        link: &mut Link<V>,
        collider: &Ref<Collider<V>>,
        placement: &Placement<V>,
    ) -> jostle::Result<()> {
        if link.is_stale {
            self.world.teleport(link.body, placement.pose)?;
        }
        if link.is_stale || collider.is_changed() || !placement.has_scale(link.scale) {
            let body = collider.body().clone().with_user_value(link.entity.to_bits());
            link.scale = placement.scale();
            let is_scaled = link.scale != V::from_vec3(jostle::glam::Vec3::ONE);
            let scaled = is_scaled.then(|| body.shape().scaled(link.scale)).transpose()?;
            self.world.replace(link.body, body.at(self.world.pose(link.body)?))?;
            scaled.map_or(Ok(()), |shape| self.world.set_shape(link.body, &shape))?;
        }
        self.world.set_pose(link.body, placement.pose)
    }

    fn suspend(&mut self, body: jostle::BodyId) {
        self.world.set_enabled(body, false).expect("a link names a body");
        self.revision += 1;
    }

    fn apply_ignored(&mut self) {
        for ([one, other], is_ignored) in std::mem::take(&mut self.ignored) {
            let bodies = self.body_of(one).zip(self.body_of(other));
            let pair = bodies.map(|(one, other)| Pair::new(one, other));
            if pair.is_none_or(|pair| self.world.set_ignored(pair, is_ignored).is_err()) {
                log::warn!("set_ignored needs two entities with colliders, not {one} and {other}");
            }
        }
    }
}

pub(crate) fn remove<V: Vector>(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(mut state) = world.get_resource_mut::<CollisionWorld<V>>() else { return };
    if let Some(body) = state.body_of(entity) {
        state.world.remove(body).expect("a link names a body");
        state.links.set(entity, None);
        state.removed.insert(body, entity);
        state.revision += 1;
    }
}

pub(crate) fn disable<V: Dimension>(
    event: On<Add<Disabled>>,
    mut state: ResMut<CollisionWorld<V>>,
) {
    if let Some(body) = state.body_of(event.entity) {
        state.suspend(body);
        state.teleport(event.entity);
    }
}

pub(crate) fn enable<V: Dimension>(
    event: On<Remove<Disabled>>,
    mut colliders: Query<&mut Collider<V>, Allow<Disabled>>,
) {
    if let Ok(mut collider) = colliders.get_mut(event.entity) {
        collider.set_changed();
    }
}
