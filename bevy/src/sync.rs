//! Keeps the bodies in step with their entities.

use std::mem::{replace, take};

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, QueryFilter};
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::{GlobalTransform, Transform};
use jostle::{Body, Pair, Vector};

use crate::placement::{Dimension, Placement};
use crate::roots::{Roots, owner_of};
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
    /// The transform of an entity with no parent is exact, and needs no decomposing.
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
    all: Query<Source<V>>,
    roots: Roots,
) {
    let regrouped = take(&mut state.regrouped);
    if take(&mut state.needs_review) {
        state.take_in(&all, &roots);
        if state.has_roots {
            all.iter().for_each(|source| state.regroup(&source, &roots));
        }
    } else {
        state.take_in(&changed, &roots);
        for entity in regrouped.into_iter().flat_map(|entity| roots.subtree(entity)) {
            if let Ok(source) = all.get(entity) {
                state.regroup(&source, &roots);
            }
        }
    }
    state.apply_ignored();
    state.apply_motions();
}

#[expect(private_bounds, reason = "all of these methods are private")]
impl<V: Dimension> CollisionWorld<V> {
    fn take_in(&mut self, sources: &Query<Source<V>, impl QueryFilter>, roots: &Roots) {
        let Self { world, links, revision, .. } = self;
        let mut not_just_moved = Vec::new();
        let moved = world.set_poses(sources.iter().filter_map(|source| {
            revision.advance();
            let placement = source.placement();
            let link = links.get(source.entity).filter(|link| {
                let is_newly_sheared = placement.is_sheared && !link.has_logged_shear;
                !is_newly_sheared && link.is_made_from(&source.collider, &placement)
            });
            if link.is_none() {
                not_just_moved.push(source);
            }
            Some((link?.body, placement.pose))
        }));
        match moved {
            Ok(()) => not_just_moved.iter().for_each(|source| self.update(source, roots)),
            // One bad pose has held up them all.
            Err(_) => sources.iter().for_each(|source| self.update(&source, roots)),
        }
    }

    fn update(&mut self, source: &SourceItem<V>, roots: &Roots) {
        let (entity, placement) = (source.entity, source.placement());
        let mut link = match self.links.get(entity) {
            Some(&link) => link,
            None => {
                let body = Body::new(source.collider.body().shape());
                match self.world.insert(body.with_user_value(entity.to_bits())) {
                    Ok(body) => Link::new(entity, body),
                    Err(error) => return log::error!("{entity} has no collisions: {error}"),
                }
            }
        };
        if !link.is_made_from(&source.collider, &placement) {
            link.root = roots.of(entity);
            self.has_roots |= link.root.is_some();
        }
        let placed = self.place(&mut link, &source.collider, &placement);
        link.is_stale = false;
        if let Err(error) = &placed {
            if !replace(&mut link.has_logged_fault, true) {
                log::error!("{entity} has no collisions until it is mended: {error}");
            }
        } else if placement.is_sheared && !replace(&mut link.has_logged_shear, true) {
            log::warn!("{entity} collides as if it were not sheared; scale its ancestors evenly");
        }
        self.links.set(link);
        if placed.is_err() {
            self.suspend(entity);
        }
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
        if !link.is_made_from(collider, placement) {
            let old = self.world.body(link.body)?;
            let body = collider.body().clone().with_owner(link.owner(collider));
            let body = body.at(old.pose()).with_expected_motion(old.expected_motion());
            link.scale = placement.scale();
            link.collider_changed = collider.last_changed();
            let is_scaled = link.scale != V::from_vec3(jostle::glam::Vec3::ONE);
            let scaled = is_scaled.then(|| body.shape().scaled(link.scale)).transpose()?;
            self.world.replace(link.body, body.with_user_value(link.entity.to_bits()))?;
            scaled.map_or(Ok(()), |shape| self.world.set_shape(link.body, &shape))?;
        }
        self.world.set_pose(link.body, placement.pose)
    }

    fn regroup(&mut self, source: &SourceItem<V>, roots: &Roots) {
        let root = roots.of(source.entity);
        if let Some(&old) = self.links.get(source.entity).filter(|link| link.root != root) {
            let link = Link { root, ..old };
            self.links.set(link);
            let owner = link.owner(&source.collider);
            self.world.set_owner(link.body, owner).expect("a link names a body");
        }
    }

    fn apply_ignored(&mut self) {
        for ([one, other], is_ignored) in take(&mut self.ignored) {
            let bodies = self.body_of(one).zip(self.body_of(other));
            let pair = bodies.map(|(one, other)| Pair::new(one, other));
            if pair.is_none_or(|pair| self.world.set_pair_ignored(pair, is_ignored).is_err()) {
                log::warn!(
                    "set_pair_ignored needs two entities with colliders, not {one} and {other}"
                );
            }
        }
    }

    fn apply_motions(&mut self) {
        for (entity, motion) in self.motions.drain(..) {
            let Some(link) = self.links.get(entity) else { continue };
            if let Err(error) = self.world.set_expected_motion(link.body, motion) {
                log::warn!("{entity} keeps its old expected motion: {error}");
            }
        }
    }
}

impl<V: Vector> Link<V> {
    /// Whether the body needs no more than a new pose.
    #[inline]
    fn is_made_from(&self, collider: &Ref<Collider<V>>, placement: &Placement<V>) -> bool {
        !self.is_stale
            && self.collider_changed == collider.last_changed()
            && placement.has_scale(self.scale)
    }

    fn owner(&self, collider: &Collider<V>) -> Option<u32> {
        collider.body().owner().or(self.root.map(owner_of))
    }
}

impl<V: Vector> CollisionWorld<V> {
    /// Switches an entity's body off until a sync next takes the entity in.
    pub(crate) fn suspend(&mut self, entity: Entity) {
        if let Some(body) = self.links.mark_stale(entity) {
            self.world.set_enabled(body, false).expect("a link names a body");
            self.revision.advance();
        }
    }

    /// Removes an entity's body.
    pub(crate) fn unlink(&mut self, entity: Entity) {
        if let Some(link) = self.links.remove(entity) {
            self.world.remove(link.body).expect("a link names a body");
            self.removed.insert(link.body, link.names());
            self.revision.advance();
        }
    }
}

pub(crate) fn remove<V: Vector>(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut state) = world.get_resource_mut::<CollisionWorld<V>>() {
        state.unlink(entity);
    }
}
