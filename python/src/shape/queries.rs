//! Questions about one shape, in its own coordinates.

use std::sync::Arc;

use jostle::glam::DVec3;
use jostle::{MassProperties, Shape, TriangleMesh};
use pyo3::prelude::*;

use crate::arrays::{Array, Object};
use crate::columns::Column;
use crate::dimension::{Dimension, Either};
use crate::error::{Result, invalid};
use crate::hits::{Batch, Hits, Row};
use crate::model::{AnyModel, Model};
use crate::results::{record, shaped, to_array};
use crate::runtime::run;

/// The sides of a circle, in a shape's triangles.
const SEGMENTS: u32 = 32;

pub fn triangle_mesh<V: Dimension>(py: Python, model: &Arc<Model<V>>) -> Result<TriangleMesh<V>> {
    let model = model.clone();
    run(py, move |_| Ok(model.turned(&model.shape)?.triangle_mesh(SEGMENTS)?))
}

pub fn bounds<'py, V: Dimension>(py: Python<'py>, model: &Model<V>) -> Result<Object<'py>> {
    let corners = match model.shape.at(jostle::Pose::default())?.aabb() {
        Some(aabb) => {
            let corners = [aabb.min(), aabb.max()];
            corners.map(|corner| model.form.axis.swap(corner.widen()) + model.form.origin)
        }
        None => [DVec3::NEG_INFINITY, DVec3::INFINITY],
    };
    to_array(py, corners.into_iter().flat_map(V::components).collect(), &[V::DIM])
}

pub fn mass_properties<'py>(
    py: Python<'py>,
    model: &AnyModel,
    density: f64,
) -> Result<Object<'py>> {
    if !(density.is_finite() && density >= 0.0) {
        return Err(invalid(format_args!("density is {density}; use 0 or more")));
    }
    match model {
        Either::Two(model) => mass_record(py, model, density, |mass| (vec![mass.inertia()], &[])),
        Either::Three(model) => {
            mass_record(py, model, density, |mass| (mass.inertia().to_cols_array().into(), &[3, 3]))
        }
    }
}

/// `inertia` gives the numbers of that, and their shape.
fn mass_record<'py, V: Dimension>(
    py: Python<'py>,
    model: &Arc<Model<V>>,
    density: f64,
    inertia: impl Fn(&MassProperties<V>) -> (Vec<f32>, &'static [usize]),
) -> Result<Object<'py>> {
    let (model, origin) = (model.clone(), model.form.origin);
    let mass = run(py, move |_| Ok(model.turned(model.filled()?)?.mass_properties()))?;
    let mass =
        mass.ok_or_else(|| invalid("the shape has no mass, as it is unbounded or has no inside"))?;
    let (inertia, shape) = inertia(&mass);
    Ok(record!(
        py,
        "MassProperties",
        f64::from(mass.volume()) * density,
        to_array(py, V::components(mass.center().widen() + origin).collect(), &[])?,
        shaped(py, inertia.into_iter().map(|it| f64::from(it) * density).collect(), shape)?,
    ))
}

pub fn contains<'py, V: Dimension>(
    model: &Arc<Model<V>>,
    points: &Object<'py>,
) -> Result<Object<'py>> {
    let (py, model) = (points.py(), model.clone());
    let Column { values: points, shape, .. } = Array::new("points", points)?.vectors::<V>()?;
    let answers = run(py, move |interrupt| {
        let posed = model.filled()?.at(model.rest_pose())?;
        interrupt.each_row(points.len(), |row| match points[row] {
            point if point.is_finite() => Ok(posed.contains(V::narrow(point - model.form.origin))),
            point => Err(invalid(format_args!(
                "row {row}: point is {}: use finite numbers",
                V::narrow(point)
            ))),
        })
    })?;
    shaped(py, answers, &shape)
}

pub fn cast_rays<'py, V: Dimension>(
    model: &Arc<Model<V>>,
    origins: &Object<'py>,
    directions: &Object<'py>,
    max_distance: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let (py, model) = (origins.py(), model.clone());
    let rays = Batch::read(origins, Some(directions), max_distance, None)?;
    let hits = run(py, move |interrupt| {
        let posed = model.shape.at(model.rest_pose())?;
        let cast = |ray: &_| posed.cast_ray_at_surface(ray).map(|hit| Row::of_hit(0, hit));
        rays.cast_rays(model.form.origin, interrupt, cast)
    })?;
    hits.into_object(py)
}

pub fn cast_rays_all<'py, V: Dimension>(
    model: &Arc<Model<V>>,
    origins: &Object<'py>,
    directions: &Object<'py>,
    max_distance: Option<&Object<'py>>,
) -> Result<(Object<'py>, Object<'py>)> {
    let (py, model) = (origins.py(), model.clone());
    let rays = Batch::read(origins, Some(directions), max_distance, None)?;
    let (indices, hits) = run(py, move |interrupt| {
        let origin = model.form.origin;
        let posed = model.shape.at(model.rest_pose())?;
        let lists = rays.each_ray(origin, interrupt, |ray| posed.ray_crossings(ray))?;
        let rows = (0_isize..).zip(lists).flat_map(|(ray, hits)| {
            hits.into_iter().map(move |hit| (ray, Some(Row::of_hit(0, hit))))
        });
        let (indices, rows): (Vec<_>, Vec<_>) = rows.unzip();
        Ok((indices, Hits { shape: vec![rows.len()], rows, origin }))
    })?;
    Ok((to_array(py, indices, &[])?, hits.into_object(py)?))
}

pub fn signed_distances<'py, V: Dimension>(
    model: &Arc<Model<V>>,
    points: &Object<'py>,
    max_distance: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let (py, model) = (points.py(), model.clone());
    let points = Batch::<V>::read(points, None, max_distance, None)?;
    let hits = run(py, move |interrupt| {
        let posed = model.filled()?.at(model.rest_pose())?;
        let dot = Shape::sphere(0.0)?;
        points.project(model.form.origin, interrupt, |probe| {
            let contact = dot.at(probe.point)?.contact(&posed, probe.max_distance.min(f32::MAX));
            Ok(contact.map(|contact| Row::of_contact(0, contact)))
        })
    })?;
    hits.into_object(py)
}
