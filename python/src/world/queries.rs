//! Rays and signed distances in a world.

use jostle::{Body, BodyId, Hit, Query, Ray, World};

use super::bodies::Bodies;
use crate::dimension::Dimension;
use crate::error::{Result, invalid};
use crate::hits::{Batch, Hits, Row};
use crate::runtime::Interrupt;

/// Which bodies a query asks.
#[derive(Clone, Copy)]
pub struct Filter {
    mask: u32,
    sees_sensors: bool,
}

impl Filter {
    pub fn read(mask: Option<i64>, sees_sensors: bool) -> Result<Self> {
        let mask = mask.map_or(Ok(u32::MAX), u32::try_from);
        Ok(Self {
            mask: mask.map_err(|_| invalid("mask must be from 0 to 2**32 - 1"))?,
            sees_sensors,
        })
    }

    fn query<V: Dimension>(self, world: &World<V>) -> Query<'_, V> {
        world.query().with_mask(self.mask).with_sensors(self.sees_sensors)
    }
}

impl<V: Dimension> Bodies<V> {
    pub fn cast_rays(
        &self,
        rays: Batch<V>,
        filter: Filter,
        interrupt: &Interrupt,
    ) -> Result<Hits<V>> {
        let query = filter.query(&self.world);
        rays.cast_rays(self.frame.origin, interrupt, |ray| {
            let (body, hit) = match query.cast_ray(ray)? {
                (_, hit) if hit.distance() == 0.0 => self.first_surface(&query, ray)?,
                first => first,
            };
            Some(Row::of_hit(self.id_of(body), hit))
        })
    }

    /// For a ray that starts in a body.
    fn first_surface(&self, query: &Query<V>, ray: &Ray<V>) -> Option<(BodyId, Hit<V>)> {
        let mut best = None::<(BodyId, Hit<V>)>;
        for (body, hit) in query.cast_ray_all(ray) {
            let hit = if hit.distance() > 0.0 { Some(hit) } else { self.way_out(body, ray) };
            if let Some(hit) = hit
                && best.is_none_or(|(_, best)| hit.distance() < best.distance())
            {
                best = Some((body, hit));
            }
        }
        best
    }

    /// From the image of the body that holds the ray's origin.
    fn way_out(&self, body: BodyId, ray: &Ray<V>) -> Option<Hit<V>> {
        let posed = self.world.posed(body).ok()?;
        let middle = posed.bounding_sphere().map_or(ray.origin(), |sphere| sphere.center());
        let position =
            posed.pose().position() + self.world.period().image_offset(ray.origin(), middle);
        posed.shape().at(posed.pose().with_position(position)).ok()?.cast_ray_at_surface(ray)
    }

    pub fn signed_distances(
        &self,
        points: Batch<V>,
        filter: Filter,
        interrupt: &Interrupt,
    ) -> Result<Hits<V>> {
        let filled = self.filled_meshes()?;
        let query = filter.query(&self.world);
        let filled_query = filled.as_ref().map(|world| (world, filter.query(world)));
        points.project(self.frame.origin, interrupt, |probe| {
            let nearest = query.with_space(probe.space).nearest(probe.point, probe.max_distance)?;
            let nearest = nearest.map(|(body, contact)| Row::of_contact(self.id_of(body), contact));
            if let Some((world, query)) = filled_query
                && let Some((body, contact)) =
                    query.with_space(probe.space).nearest(probe.point, 0.0)?
                && nearest.is_none_or(|nearest| contact.distance() < nearest.distance)
            {
                return Ok(Some(Row::of_contact(world.user_value(body)? as isize, contact)));
            }
            Ok(nearest)
        })
    }

    /// A world of the bodies that have an inside only for a point, if there are any.
    fn filled_meshes(&self) -> Result<Option<World<V>>> {
        if self.with_holes == 0 {
            return Ok(None);
        }
        let mut filled = World::new(self.backend.cpu())?;
        filled.set_period(self.world.period());
        for row in self.in_order().filter(|row| row.model.form.has_holes) {
            let body = self.world.body(row.handle)?;
            let solid =
                Body::new(row.model.filled()?).at(body.pose()).with_user_value(body.user_value());
            filled.insert(
                solid
                    .with_layers(body.layers())
                    .with_space(body.space())
                    .with_sensor(body.is_sensor()),
            )?;
        }
        Ok(Some(filled))
    }
}
