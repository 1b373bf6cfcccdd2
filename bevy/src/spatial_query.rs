//! Rays, casts, points and overlaps, by entity.

use bevy_ecs::prelude::{Entity, Res};
use bevy_ecs::system::SystemParam;
use jostle::glam::{Vec2, Vec3};
use jostle::{BodyId, CastOptions, Contact, Hit, Posed, Query, Ray, Result, Vector};

use crate::CollisionWorld;
use crate::world::Names;

/// Which colliders a [`SpatialQuery`] sees. The default is all of them, but that rays, casts and
/// `nearest` pass through sensors.
#[derive(Clone, Debug)]
pub struct SpatialFilter<P = fn(Entity) -> bool> {
    mask: Option<u32>,
    space: Option<u32>,
    sees_sensors: Option<bool>,
    excluded: Vec<Entity>,
    predicate: Option<P>,
}

impl Default for SpatialFilter {
    fn default() -> Self {
        Self { mask: None, space: None, sees_sensors: None, excluded: Vec::new(), predicate: None }
    }
}

impl<P> SpatialFilter<P> {
    /// See [`Query::with_mask`].
    #[must_use]
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// See [`Query::with_space`].
    #[must_use]
    pub fn with_space(self, space: impl Into<Option<u32>>) -> Self {
        Self { space: space.into(), ..self }
    }

    /// See [`Query::with_sensors`].
    #[must_use]
    pub fn with_sensors(self, sees_sensors: bool) -> Self {
        Self { sees_sensors: Some(sees_sensors), ..self }
    }

    /// Leaves these entities out, in place of any given before. A
    /// [`ColliderRoot`](crate::ColliderRoot) stands for all of its colliders.
    #[must_use]
    pub fn excluding(self, entities: impl IntoIterator<Item = Entity>) -> Self {
        Self { excluded: entities.into_iter().collect(), ..self }
    }

    /// See [`Query::with_predicate`]. `predicate` may borrow the system's own queries.
    #[must_use]
    pub fn with_predicate<Q: Fn(Entity) -> bool + Sync>(self, predicate: Q) -> SpatialFilter<Q> {
        let Self { mask, space, sees_sensors, excluded, .. } = self;
        SpatialFilter { mask, space, sees_sensors, excluded, predicate: Some(predicate) }
    }
}

/// Asks about the colliders as they stood at the last [`Sync`](crate::JostleSystems::Sync).
///
/// # Errors
/// Each method fails as its namesake on [`Query`] does.
#[derive(SystemParam)]
pub struct SpatialQuery<'w, V: Vector> {
    world: Res<'w, CollisionWorld<V>>,
}

/// A [`SpatialQuery`] in 2D.
pub type SpatialQuery2<'w> = SpatialQuery<'w, Vec2>;
/// A [`SpatialQuery`] in 3D.
pub type SpatialQuery3<'w> = SpatialQuery<'w, Vec3>;

impl<V: Vector> SpatialQuery<'_, V> {
    /// See [`Query::cast_ray`].
    pub fn cast_ray(
        &self,
        ray: &Ray<V>,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Option<(Entity, Hit<V>)> {
        self.world.named(self.ask(filter, |query| query.cast_ray(ray))?)
    }

    /// See [`Query::cast_ray_any`].
    pub fn cast_ray_any(
        &self,
        ray: &Ray<V>,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Option<(Entity, Hit<V>)> {
        self.world.named(self.ask(filter, |query| query.cast_ray_any(ray))?)
    }

    /// See [`Query::cast_ray_all`].
    pub fn cast_ray_all(
        &self,
        ray: &Ray<V>,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Vec<(Entity, Hit<V>)> {
        let hits = self.ask(filter, |query| query.cast_ray_all(ray));
        hits.into_iter().filter_map(|hit| self.world.named(hit)).collect()
    }

    /// See [`Query::cast_shape`].
    pub fn cast_shape(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Result<Option<(Entity, Hit<V>)>> {
        self.cast_shape_with(shape, motion, CastOptions::default(), filter)
    }

    /// See [`Query::cast_shape_with`].
    pub fn cast_shape_with(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Result<Option<(Entity, Hit<V>)>> {
        let hit = self.ask(filter, |query| query.cast_shape_with(shape, motion, options))?;
        Ok(hit.and_then(|hit| self.world.named(hit)))
    }

    /// See [`Query::cast_shape_all`].
    pub fn cast_shape_all(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Result<Vec<(Entity, Hit<V>)>> {
        let hits = self.ask(filter, |query| query.cast_shape_all(shape, motion, options))?;
        Ok(hits.into_iter().filter_map(|hit| self.world.named(hit)).collect())
    }

    /// See [`Query::containing`].
    pub fn containing(
        &self,
        point: V,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Result<Vec<Entity>> {
        Ok(self.entities(self.ask(filter, |query| query.containing(point))?))
    }

    /// See [`Query::overlapping`].
    pub fn overlapping(
        &self,
        shape: &Posed<'_, V>,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Vec<Entity> {
        self.entities(self.ask(filter, |query| query.overlapping(shape)))
    }

    /// See [`Query::nearest`].
    pub fn nearest(
        &self,
        point: V,
        max_distance: f32,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
    ) -> Result<Option<(Entity, Contact<V>)>> {
        let nearest = self.ask(filter, |query| query.nearest(point, max_distance))?;
        Ok(nearest.and_then(|nearest| self.world.named(nearest)))
    }

    fn ask<R>(
        &self,
        filter: &SpatialFilter<impl Fn(Entity) -> bool + Sync>,
        question: impl FnOnce(Query<'_, V>) -> R,
    ) -> R {
        let world: &CollisionWorld<V> = &self.world;
        let accepts = |body: BodyId| {
            world.names_of(body).is_some_and(|Names { collider, root }| {
                !filter.excluded.iter().any(|&entity| entity == collider || entity == root)
                    && filter.predicate.as_ref().is_none_or(|predicate| predicate(collider))
            })
        };
        let mut query = world.query().with_space(filter.space);
        if filter.predicate.is_some() || !filter.excluded.is_empty() {
            query = query.with_predicate(&accepts);
        }
        let query = filter.sees_sensors.map_or(query, |sees| query.with_sensors(sees));
        question(filter.mask.map_or(query, |mask| query.with_mask(mask)))
    }

    fn entities(&self, bodies: Vec<BodyId>) -> Vec<Entity> {
        bodies.into_iter().filter_map(|body| self.world.entity_of(body)).collect()
    }
}
