//! Rays, casts, points and overlaps, by entity.

use bevy_ecs::prelude::{Entity, Res};
use bevy_ecs::system::SystemParam;
use jostle::glam::{Vec2, Vec3};
use jostle::{BodyId, Contact, Hit, Posed, Query, Ray, Result, Vector};

use crate::CollisionWorld;

/// Which colliders a [`SpatialQuery`] sees. The default is all of them, but that rays, casts and
/// `nearest` pass through sensors.
#[derive(Clone, Debug, Default)]
pub struct SpatialFilter {
    mask: Option<u32>,
    space: Option<u32>,
    sees_sensors: Option<bool>,
    excluded: Vec<Entity>,
}

impl SpatialFilter {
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

    /// Leaves these entities out, in place of any given before.
    #[must_use]
    pub fn excluding(self, entities: impl IntoIterator<Item = Entity>) -> Self {
        Self { excluded: entities.into_iter().collect(), ..self }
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
    pub fn cast_ray(&self, ray: &Ray<V>, filter: &SpatialFilter) -> Option<(Entity, Hit<V>)> {
        self.world.named(self.ask(filter, |query| query.cast_ray(ray))?)
    }

    /// See [`Query::cast_ray_all`].
    pub fn cast_ray_all(&self, ray: &Ray<V>, filter: &SpatialFilter) -> Vec<(Entity, Hit<V>)> {
        let hits = self.ask(filter, |query| query.cast_ray_all(ray));
        hits.into_iter().filter_map(|hit| self.world.named(hit)).collect()
    }

    /// See [`Query::cast_shape`].
    pub fn cast_shape(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        filter: &SpatialFilter,
    ) -> Result<Option<(Entity, Hit<V>)>> {
        let hit = self.ask(filter, |query| query.cast_shape(shape, motion))?;
        Ok(hit.and_then(|hit| self.world.named(hit)))
    }

    /// See [`Query::containing`].
    pub fn containing(&self, point: V, filter: &SpatialFilter) -> Result<Vec<Entity>> {
        Ok(self.entities(self.ask(filter, |query| query.containing(point))?))
    }

    /// See [`Query::overlapping`].
    pub fn overlapping(&self, shape: &Posed<'_, V>, filter: &SpatialFilter) -> Vec<Entity> {
        self.entities(self.ask(filter, |query| query.overlapping(shape)))
    }

    /// See [`Query::nearest`].
    pub fn nearest(
        &self,
        point: V,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Option<(Entity, Contact<V>)>> {
        let nearest = self.ask(filter, |query| query.nearest(point, max_distance))?;
        Ok(nearest.and_then(|nearest| self.world.named(nearest)))
    }

    fn ask<R>(&self, filter: &SpatialFilter, question: impl FnOnce(Query<'_, V>) -> R) -> R {
        let excluded = filter.excluded.iter().filter_map(|&entity| self.world.body_of(entity));
        let excluded: Vec<_> = excluded.collect();
        let query = self.world.query().with_space(filter.space).excluding(&excluded);
        let query = filter.sees_sensors.map_or(query, |sees| query.with_sensors(sees));
        question(filter.mask.map_or(query, |mask| query.with_mask(mask)))
    }

    fn entities(&self, bodies: Vec<BodyId>) -> Vec<Entity> {
        bodies.into_iter().filter_map(|body| self.world.entity_of(body)).collect()
    }
}
