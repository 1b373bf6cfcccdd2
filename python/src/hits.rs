//! Batches of rays and of signed distances, for a shape or a world.

use jostle::{Contact, Hit, Ray};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrays::{self, Array, Column, Object, to_array};
use crate::dimension::Dimension;
use crate::error::{Result, in_row};

/// A row of the package's `Hits`.
#[derive(Clone, Copy)]
pub struct Row<V> {
    distance: f32,
    point: V,
    normal: V,
    body: isize,
    part: isize,
}

impl<V: Dimension> Row<V> {
    fn miss() -> Self {
        let nan = V::from_numbers(&[f32::NAN; 3]);
        Self { distance: f32::INFINITY, point: nan, normal: nan, body: -1, part: -1 }
    }

    pub fn of_hit(body: usize, hit: Hit<V>) -> Self {
        let (distance, point, normal) = (hit.distance(), hit.point(), hit.normal());
        Self { distance, point, normal, body: body as isize, part: hit.part() as isize }
    }

    /// Of a contact that leads from a point to the body.
    pub fn of_contact(body: usize, contact: Contact<V>) -> Self {
        let (distance, point, normal) = (contact.distance(), contact.point_b(), -contact.normal());
        Self { distance, point, normal, body: body as isize, part: contact.part_b() as isize }
    }
}

/// Rays, or with no directions points.
pub struct Batch<V> {
    rows: usize,
    origins: Column<V>,
    directions: Column<V>,
    limits: Column<f32>,
    spaces: Column<Option<u32>>,
}

impl<V: Dimension> Batch<V> {
    pub fn read(
        origins: &Object,
        directions: Option<&Object>,
        max_distance: Option<&Object>,
        spaces: Option<&Object>,
    ) -> Result<Self> {
        let origins = Array::new(if directions.is_some() { "origins" } else { "points" }, origins)?
            .vectors()?;
        let directions = Column::read("directions", directions, V::default(), Array::vectors)?;
        let limits = Column::read("max_distance", max_distance, f32::INFINITY, Array::scalars)?;
        let spaces = arrays::spaces(spaces)?;
        let rows =
            origins.rows().or(directions.rows()).or(limits.rows()).or(spaces.rows()).unwrap_or(1);
        let (directions, limits, spaces) =
            (directions.of(rows)?, limits.of(rows)?, spaces.of(rows)?);
        Ok(Self { rows, origins, directions, limits, spaces })
    }

    pub fn cast_rays(&self, cast: impl Fn(&Ray<V>) -> Option<Row<V>> + Sync) -> Result<Hits> {
        self.answer(|row| {
            let ray =
                Ray::new(self.origins.get(row), self.directions.get(row), self.limits.get(row))?;
            Ok(cast(&ray.with_space(self.spaces.get(row))))
        })
    }

    /// `nearest` takes a point, its greatest distance and its space.
    pub fn project(
        &self,
        nearest: impl Fn(V, f32, Option<u32>) -> jostle::Result<Option<Row<V>>> + Sync,
    ) -> Result<Hits> {
        self.answer(|row| {
            nearest(self.origins.get(row), self.limits.get(row), self.spaces.get(row))
        })
    }

    fn answer(&self, ask: impl Fn(usize) -> jostle::Result<Option<Row<V>>> + Sync) -> Result<Hits> {
        let (mut distances, mut bodies, mut parts) =
            (vec![0.0; self.rows], vec![0; self.rows], vec![0; self.rows]);
        let [mut points, mut normals] = [(); 2].map(|()| vec![0.0; self.rows * V::DIM]);
        let vectors = (points.par_chunks_exact_mut(V::DIM), normals.par_chunks_exact_mut(V::DIM));
        let places = (&mut distances, vectors, &mut bodies, &mut parts).into_par_iter().enumerate();
        places.try_for_each(|(row, (distance, (point, normal), body, part))| -> Result<()> {
            let found = ask(row).map_err(in_row(row))?.unwrap_or_else(Row::miss);
            (*distance, *body, *part) = (found.distance, found.body, found.part);
            point.copy_from_slice(&found.point.to_vec3().as_ref()[..V::DIM]);
            normal.copy_from_slice(&found.normal.to_vec3().as_ref()[..V::DIM]);
            Ok(())
        })?;
        Ok(Hits { dim: V::DIM, distances, points, normals, bodies, parts })
    }
}

pub struct Hits {
    dim: usize,
    distances: Vec<f32>,
    points: Vec<f32>,
    normals: Vec<f32>,
    bodies: Vec<isize>,
    parts: Vec<isize>,
}

impl Hits {
    pub fn into_object(self, py: Python<'_>) -> Result<Object<'_>> {
        let fields = (
            to_array(py, self.distances, &[])?,
            to_array(py, self.points, &[self.dim])?,
            to_array(py, self.normals, &[self.dim])?,
            to_array(py, self.bodies, &[])?,
            to_array(py, self.parts, &[])?,
        );
        Ok(py.import("jostle")?.call_method1("Hits", fields)?)
    }
}
