//! A world of bodies.

use std::sync::Mutex;

use jostle::glam::{Vec2, Vec3};
use jostle::{Body, BodyId, Detail, Pair, Pose, Query};
use pyo3::prelude::*;

use crate::arrays::{self, Array, Column, Object, to_array};
use crate::dimension::{Dimension, Either, either, in_dimension};
use crate::error::{Result, in_row, invalid};
use crate::hits::{Batch, Hits, Row};
use crate::runtime::{self, run_locked};
use crate::shape::placed;

/// Bodies in 2D or 3D whose collisions are found one step at a time.
///
/// Bodies that are at most `margin` apart count as touching. With `period`, space repeats at that length
/// on each axis whose length is not 0. Without `contacts` a step gives only pairs, and is quicker.
/// Static bodies that touch are one surface; without `seamless_statics` each gives its own contact, whatever
/// lies beside it. A call that raises leaves the world as it was.
#[pyclass(frozen, module = "jostle")]
pub struct World(Either<Mutex<Bodies<Vec2>>, Mutex<Bodies<Vec3>>>);

struct Bodies<V: Dimension> {
    world: jostle::World<V>,
    /// By index, which is a body's id in Python.
    handles: Vec<BodyId>,
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (dim=3, backend="auto", *, margin=0.0, period=None, contacts=true, seamless_statics=true, pair_limit=None))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        py: Python,
        dim: i64,
        backend: &str,
        margin: f32,
        period: Option<&Object>,
        contacts: bool,
        seamless_statics: bool,
        pair_limit: Option<i64>,
    ) -> Result<Self> {
        let backend = runtime::backend(backend, pair_limit)?;
        Ok(Self(in_dimension!(dim, V => {
            let mut world = runtime::run(py, || Ok(jostle::World::<V>::new(backend)?))?;
            world.set_margin(margin)?;
            world.set_period(arrays::period(period)?);
            world.set_detail(if contacts { Detail::Contacts } else { Detail::Overlaps });
            world.set_seamless_statics(seamless_statics);
            Mutex::new(Bodies { world, handles: Vec::new() })
        })))
    }

    /// Adds a body for each position, and returns their ids. Ids count up from 0, and those of removed
    /// bodies are used again.
    ///
    /// Each argument is one value for all, or one for each. Rotations are angles in 2D and quaternions
    /// (x, y, z, w) in 3D. Two bodies pair if each one's mask has a bit of the other's layers, they are in
    /// the same space, and they are not both static. A sensor gives pairs but no contacts, and has no margin.
    #[pyo3(signature = (shapes, positions, rotations=None, *, layers=None, masks=None, spaces=None, r#static=None, sensor=None))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn add<'py>(
        &self,
        shapes: &Object<'py>,
        positions: &Object<'py>,
        rotations: Option<&Object<'py>>,
        layers: Option<&Object<'py>>,
        masks: Option<&Object<'py>>,
        spaces: Option<&Object<'py>>,
        r#static: Option<&Object<'py>>,
        sensor: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let ids = either!(&self.0, bodies => {
            let placed = placed(shapes, positions, rotations)?;
            let rows = placed.len();
            let layers = Column::read("layers", layers, 1, Array::integers)?.of(rows)?;
            let masks = Column::read("masks", masks, u32::MAX, Array::integers)?.of(rows)?;
            let spaces = arrays::spaces(spaces)?.of(rows)?;
            let statics = Column::read("static", r#static, false, Array::scalars)?.of(rows)?;
            let sensors = Column::read("sensor", sensor, false, Array::scalars)?.of(rows)?;
            run_locked(shapes.py(), bodies, |bodies| bodies.add(&placed, |row, body| {
                let body = body.with_layers(layers.get(row)).with_mask(masks.get(row));
                body.with_space(spaces.get(row)).with_static(statics.get(row)).with_sensor(sensors.get(row))
            }))?
        });
        to_array(shapes.py(), ids, &[])
    }

    /// Takes bodies out. Their pairs end at the next step.
    fn remove(&self, py: Python, ids: &Object) -> Result<()> {
        let mut ids = Array::new("ids", ids)?.integers()?.values;
        ids.sort_unstable();
        ids.dedup();
        either!(&self.0, bodies => run_locked(py, bodies, |bodies| {
            let handles = bodies.handles(Some(&ids))?;
            Ok(handles.into_iter().try_for_each(|body| bodies.world.remove(body).map(drop))?)
        }))
    }

    /// Moves the bodies of `ids`, or all in order of id. With no `rotations` they keep theirs.
    #[pyo3(signature = (positions, rotations=None, *, ids=None))]
    fn set_poses(
        &self,
        positions: &Object,
        rotations: Option<&Object>,
        ids: Option<&Object>,
    ) -> Result<()> {
        either!(&self.0, bodies => set_poses(bodies, positions, rotations, read_ids(ids)?))
    }

    /// The positions and rotations of the bodies of `ids`, or of all in order of id.
    #[pyo3(signature = (ids=None))]
    fn poses<'py>(
        &self,
        py: Python<'py>,
        ids: Option<&Object>,
    ) -> Result<(Object<'py>, Object<'py>)> {
        either!(&self.0, bodies => poses(py, bodies, read_ids(ids)?))
    }

    /// Keeps (n, 2) pairs of bodies from pairing, as the links of a joint should, or lets them again.
    #[pyo3(signature = (pairs, ignored=true))]
    fn set_ignored(&self, py: Python, pairs: &Object, ignored: bool) -> Result<()> {
        let pairs = Array::new("pairs", pairs)?.integer_rows::<i64, 2>()?;
        if let Some([id, _]) = pairs.iter().find(|[a, b]| a == b) {
            return Err(invalid(format_args!("a pair names body {id} twice")));
        }
        either!(&self.0, bodies => run_locked(py, bodies, |bodies| {
            for &[a, b] in bodies.handles(Some(pairs.as_flattened()))?.as_chunks().0 {
                bodies.world.set_ignored(Pair::new(a, b), ignored)?;
            }
            Ok(())
        }))
    }

    /// Finds what touches now, and what began and ended since the last step.
    fn step<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        either!(&self.0, bodies => step(py, bodies))
    }

    /// Where each ray first meets a body that has a layer of `mask`. It needs no step. One origin or
    /// direction can serve all the rays. They pass through sensors, unless `sensors` is true.
    #[pyo3(signature = (origins, directions, max_distance=None, *, mask=None, spaces=None, sensors=false))]
    fn cast_rays<'py>(
        &self,
        origins: &Object<'py>,
        directions: &Object<'py>,
        max_distance: Option<&Object<'py>>,
        mask: Option<i64>,
        spaces: Option<&Object<'py>>,
        sensors: bool,
    ) -> Result<Object<'py>> {
        let hits = either!(&self.0, bodies => {
            let rays = Batch::read(origins, Some(directions), max_distance, spaces)?;
            run_locked(origins.py(), bodies, |bodies| {
                let query = bodies.query(mask, sensors)?;
                rays.cast_rays(|ray| query.cast_ray(ray).map(|(body, hit)| Row::of_hit(body.index(), hit)))
            })?
        });
        hits.into_object(origins.py())
    }

    /// For each point, the body of least signed distance and the nearest point of its surface.
    /// Sensors are left out, unless `sensors` is true.
    #[pyo3(signature = (points, max_distance=None, *, mask=None, spaces=None, sensors=false))]
    fn signed_distances<'py>(
        &self,
        points: &Object<'py>,
        max_distance: Option<&Object<'py>>,
        mask: Option<i64>,
        spaces: Option<&Object<'py>>,
        sensors: bool,
    ) -> Result<Object<'py>> {
        let hits = either!(&self.0, bodies => {
            let batch = Batch::read(points, None, max_distance, spaces)?;
            run_locked(points.py(), bodies, |bodies| signed_distances(&bodies.query(mask, sensors)?, &batch))?
        });
        hits.into_object(points.py())
    }

    /// The id of every body, in order.
    #[getter]
    fn ids<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let ids = either!(&self.0, bodies => run_locked(py, bodies, |bodies| {
            Ok(Vec::from_iter(bodies.world.ids().map(|body| body.index() as isize)))
        }));
        to_array(py, ids?, &[])
    }

    /// 2 or 3.
    #[getter]
    fn dim(&self) -> usize {
        self.0.dim()
    }

    fn __len__(&self, py: Python) -> Result<usize> {
        either!(&self.0, bodies => run_locked(py, bodies, |bodies| Ok(bodies.world.len())))
    }
}

impl<V: Dimension> Bodies<V> {
    fn handles(&self, ids: Option<&[i64]>) -> Result<Vec<BodyId>> {
        let Some(ids) = ids else { return Ok(self.world.ids().collect()) };
        let handle = |&id: &i64| {
            let handle =
                usize::try_from(id).ok().and_then(|index| self.handles.get(index).copied());
            handle
                .filter(|&body| self.world.contains(body))
                .ok_or_else(|| invalid(format_args!("no body has the id {id}")))
        };
        ids.iter().map(handle).collect()
    }

    fn add(
        &mut self,
        placed: &[(jostle::Shape<V>, Pose<V>)],
        set_up: impl Fn(usize, Body<V>) -> Body<V>,
    ) -> Result<Vec<isize>> {
        for (row, (shape, pose)) in placed.iter().enumerate() {
            shape.at(*pose).map_err(in_row(row))?;
        }
        let insert = |(row, (shape, pose)): (usize, &(_, Pose<V>))| {
            let body = self.world.insert(set_up(row, Body::new(shape).at(*pose)))?;
            self.handles.resize(self.handles.len().max(body.index() + 1), BodyId::default());
            self.handles[body.index()] = body;
            Ok(body.index() as isize)
        };
        placed.iter().enumerate().map(insert).collect()
    }

    fn query(&self, mask: Option<i64>, sensors: bool) -> Result<Query<'_, V>> {
        let mask = mask
            .map_or(Ok(u32::MAX), u32::try_from)
            .map_err(|_| invalid("mask must be from 0 to 2**32 - 1"))?;
        Ok(self.world.query().with_mask(mask).with_sensors(sensors))
    }
}

fn read_ids(ids: Option<&Object>) -> Result<Option<Vec<i64>>> {
    ids.map(|ids| Ok(Array::new("ids", ids)?.scalars()?.values)).transpose()
}

pub fn signed_distances<V: Dimension>(query: &Query<'_, V>, points: &Batch<V>) -> Result<Hits> {
    points.project(|point, max_distance, space| {
        let nearest = query.with_space(space).nearest(point, max_distance)?;
        Ok(nearest.map(|(body, contact)| Row::of_contact(body.index(), contact)))
    })
}

fn set_poses<V: Dimension>(
    bodies: &Mutex<Bodies<V>>,
    positions: &Object,
    rotations: Option<&Object>,
    ids: Option<Vec<i64>>,
) -> Result<()> {
    let (py, positions) = (positions.py(), Array::new("positions", positions)?.vectors::<V>()?);
    let rotations = rotations
        .map(|rotations| Array::new("rotations", rotations)?.rotations::<V>())
        .transpose()?;
    run_locked(py, bodies, |bodies| {
        let handles = bodies.handles(ids.as_deref())?;
        let (rows, positions) = (0..handles.len(), positions.of(handles.len())?);
        let poses: Vec<_> = match rotations
            .map(|rotations| rotations.of(handles.len()))
            .transpose()?
        {
            Some(rotations) => {
                rows.map(|row| Pose::new(positions.get(row), rotations.get(row))).collect()
            }
            None => rows
                .map(|row| Ok(bodies.world.pose(handles[row])?.with_position(positions.get(row))))
                .collect::<Result<_>>()?,
        };
        Ok(bodies.world.set_poses(handles.into_iter().zip(poses))?)
    })
}

fn poses<'py, V: Dimension>(
    py: Python<'py>,
    bodies: &Mutex<Bodies<V>>,
    ids: Option<Vec<i64>>,
) -> Result<(Object<'py>, Object<'py>)> {
    let (mut positions, mut rotations) = (Vec::new(), Vec::new());
    run_locked(py, bodies, |bodies| {
        for body in bodies.handles(ids.as_deref())? {
            let pose = bodies.world.pose(body)?;
            positions.extend(pose.position().numbers());
            rotations.extend(V::rotation_numbers(pose.rotation()));
        }
        Ok(())
    })?;
    Ok((to_array(py, positions, &[V::DIM])?, to_array(py, rotations, V::ROTATION)?))
}

fn step<'py, V: Dimension>(py: Python<'py>, bodies: &Mutex<Bodies<V>>) -> Result<Object<'py>> {
    let (mut distances, mut vectors) = (Vec::new(), [const { Vec::new() }; 3]);
    let [pairs, began, ended] = run_locked(py, bodies, |Bodies { world, .. }| {
        let has_contacts = world.detail() != Detail::Overlaps;
        let step = world.step()?;
        let (mut contacts, nan) = (step.contacts().peekable(), V::from_numbers(&[f32::NAN; 3]));
        for &pair in step.overlaps().iter().filter(|_| has_contacts) {
            let contact = contacts.next_if(|contact| contact.0 == pair).map(|contact| contact.1);
            distances.push(contact.map_or(f32::NAN, |it| it.distance()));
            let row = contact.map_or([nan; 3], |it| [it.normal(), it.point_a(), it.point_b()]);
            vectors
                .iter_mut()
                .zip(row)
                .for_each(|(column, vector)| column.extend(vector.numbers()));
        }
        let ids = |pair: &Pair| [pair.a(), pair.b()].map(|body| body.index() as isize);
        Ok([step.overlaps(), step.began(), step.ended()]
            .map(|pairs| Vec::from_iter(pairs.iter().flat_map(ids))))
    })?
    .map(|pairs| to_array(py, pairs, &[2]));
    let [normals, points_a, points_b] = vectors.map(|column| to_array(py, column, &[V::DIM]));
    let fields =
        (pairs?, began?, ended?, to_array(py, distances, &[])?, normals?, points_a?, points_b?);
    Ok(py.import("jostle")?.call_method1("Step", fields)?)
}
