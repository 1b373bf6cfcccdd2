//! Batches of rays and of signed distances, for a shape or a world.

use jostle::glam::DVec3;
use jostle::{Contact, Hit, Ray};
use pyo3::prelude::*;

use crate::arrays::{self, Array, Object};
use crate::columns::{Stretched, broadcast};
use crate::dimension::Dimension;
use crate::error::{Result, in_row, invalid};
use crate::results::{Table, record};
use crate::runtime::Interrupt;

/// A row of the package's `Hits`.
#[derive(Clone, Copy)]
pub struct Row<V> {
    pub distance: f32,
    point: V,
    normal: V,
    part: u32,
    body: isize,
}

impl<V: Dimension> Row<V> {
    pub fn of_hit(body: isize, hit: Hit<V>) -> Self {
        Self {
            distance: hit.distance(),
            point: hit.point(),
            normal: hit.normal(),
            part: hit.part(),
            body,
        }
    }

    /// The hit for a contact that leads from a point to the body.
    pub fn of_contact(body: isize, contact: Contact<V>) -> Self {
        let (point, normal) = (contact.point_b(), -contact.normal());
        Self { distance: contact.distance(), point, normal, part: contact.part_b(), body }
    }
}

/// Rays, or with no directions points. Each is given to the library as its offset from an origin.
pub struct Batch<V> {
    shape: Vec<usize>,
    origins: Stretched<DVec3>,
    directions: Stretched<V>,
    limits: Stretched<f64>,
    spaces: Stretched<Option<u32>>,
}

/// A point whose nearest surface is sought.
pub struct Probe<V> {
    pub point: V,
    pub max_distance: f32,
    pub space: Option<u32>,
}

impl<V: Dimension> Batch<V> {
    pub fn read(
        origins: &Object,
        directions: Option<&Object>,
        max_distance: Option<&Object>,
        spaces: Option<&Object>,
    ) -> Result<Self> {
        let name = if directions.is_some() { "origins" } else { "points" };
        let origins = Array::new(name, origins)?.vectors::<V>()?;
        let directions = Array::read_or("directions", directions, V::default(), |array| {
            array.column(&[V::DIM], |numbers| Ok(V::narrow(V::wide_from(numbers))))
        })?;
        let limits = Array::read_or("max_distance", max_distance, f64::INFINITY, Array::scalars)?;
        if let Some(limit) = limits.values.iter().find(|limit| limit.is_nan() || **limit < 0.0) {
            return Err(invalid(format_args!("max_distance holds {limit}: use 0 or more")));
        }
        let spaces = arrays::spaces(spaces)?;
        let mut shape = broadcast(&[
            origins.outline(),
            directions.outline(),
            limits.outline(),
            spaces.outline(),
        ])?;
        if shape.is_empty() {
            shape.push(1);
        }
        Ok(Self {
            origins: Stretched::new(origins, &shape),
            directions: Stretched::new(directions, &shape),
            limits: Stretched::new(limits, &shape),
            spaces: Stretched::new(spaces, &shape),
            shape,
        })
    }

    pub fn each_ray<T: Default + Send>(
        &self,
        origin: DVec3,
        interrupt: &Interrupt,
        cast: impl Fn(&Ray<V>) -> T + Sync,
    ) -> Result<Vec<T>> {
        interrupt.each_row(self.shape.iter().product(), |row| {
            let Probe { point, max_distance, space } = self.probe(row, origin);
            let ray =
                Ray::new(point, *self.directions.get(row), max_distance).map_err(in_row(row))?;
            Ok(cast(&ray.with_space(space)))
        })
    }

    pub fn cast_rays(
        self,
        origin: DVec3,
        interrupt: &Interrupt,
        cast: impl Fn(&Ray<V>) -> Option<Row<V>> + Sync,
    ) -> Result<Hits<V>> {
        Ok(Hits { rows: self.each_ray(origin, interrupt, cast)?, shape: self.shape, origin })
    }

    pub fn project(
        self,
        origin: DVec3,
        interrupt: &Interrupt,
        nearest: impl Fn(Probe<V>) -> jostle::Result<Option<Row<V>>> + Sync,
    ) -> Result<Hits<V>> {
        let ask = |row| nearest(self.probe(row, origin)).map_err(in_row(row));
        Ok(Hits {
            rows: interrupt.each_row(self.shape.iter().product(), ask)?,
            shape: self.shape,
            origin,
        })
    }

    #[inline]
    fn probe(&self, row: usize, origin: DVec3) -> Probe<V> {
        Probe {
            point: V::narrow(self.origins.get(row) - origin),
            max_distance: *self.limits.get(row) as f32,
            space: *self.spaces.get(row),
        }
    }
}

pub struct Hits<V> {
    pub rows: Vec<Option<Row<V>>>,
    pub shape: Vec<usize>,
    pub origin: DVec3,
}

impl<V: Dimension> Hits<V> {
    pub fn into_object(self, py: Python<'_>) -> Result<Object<'_>> {
        let table = Table { py, rows: &self.rows, shape: &self.shape };
        Ok(record!(
            py,
            "Hits",
            table.scalars(f32::INFINITY, |row| row.distance)?,
            table.points::<V>(|row| row.point.widen() + self.origin)?,
            table.directions(|row| row.normal)?,
            table.scalars(-1, |row| row.body)?,
            table.scalars(-1, |row| row.part as isize)?,
        ))
    }
}
