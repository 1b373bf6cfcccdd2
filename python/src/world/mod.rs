//! A world of bodies.

mod bodies;
mod queries;
mod step;
mod stored;

use jostle::glam::{Vec2, Vec3};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use self::bodies::Bodies;
use self::queries::Filter;
pub use self::stored::restore_world;
use crate::arrays::{self, Array, Object};
use crate::dimension::{Dimension, Either, either, in_dimension};
use crate::error::{Result, invalid};
use crate::hits::Batch;
use crate::poses::{self, Poses};
use crate::results::to_array;
use crate::runtime::{self, BackendChoice};
use crate::shape::{placed, read_shapes};
use crate::shared::Shared;

/// Bodies in 2D or 3D whose collisions are found one step at a time.
///
/// Bodies that are at most `margin` apart count as touching. With `period`, space repeats at that length
/// on each axis whose length is not 0. Without `contacts` a step gives only pairs.
/// Static bodies that touch are one surface; without `seamless_statics` each gives its own contact, whatever
/// lies beside it. A call that raises leaves the world as it was. It pickles.
#[pyclass(frozen, module = "jostle")]
pub struct World(Either<Shared<Bodies<Vec2>>, Shared<Bodies<Vec3>>>);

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
        let backend = BackendChoice::read(backend, pair_limit)?;
        Ok(Self(in_dimension!(dim, V => {
            let (period, _) = arrays::period::<V>(period)?;
            let bodies = runtime::run(py, move |_| {
                let mut world = jostle::World::new(backend.backend())?;
                world.set_margin(margin)?;
                world.set_period(period);
                world.set_seamless_statics(seamless_statics);
                Ok(Bodies::new(world, backend, contacts))
            })?;
            Shared::new(py, bodies)
        })))
    }

    /// Adds a body for each pose, and returns their ids. Ids count up from 0, and none is used again.
    ///
    /// Each argument is one value for all, or one for each. Poses are as for `Shape.at`. Two bodies pair if
    /// each one's mask has a bit of the other's layers, they are in the same space, and they are not both
    /// static. A sensor gives pairs but no contacts, and has no margin.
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
            let placed = placed(read_shapes("shapes", shapes)?, positions, rotations)?;
            let rows = placed.len();
            let layers = Array::read_or("layers", layers, 1, Array::integers)?.of(rows)?;
            let masks = Array::read_or("masks", masks, u32::MAX, Array::integers)?.of(rows)?;
            let spaces = arrays::spaces(spaces)?.of(rows)?;
            let statics = Array::read_or("static", r#static, false, Array::scalars)?.of(rows)?;
            let sensors = Array::read_or("sensor", sensor, false, Array::scalars)?.of(rows)?;
            bodies.change(shapes.py(), |bodies| bodies.add(placed, |row, body| {
                let body = body.with_layers(layers.get(row)).with_mask(masks.get(row));
                body.with_space(spaces.get(row)).with_static(statics.get(row)).with_sensor(sensors.get(row))
            }))?
        });
        to_array(shapes.py(), ids, &[])
    }

    /// Takes bodies out. Their pairs end at the next step.
    fn remove(&self, py: Python, ids: &Object) -> Result<()> {
        let ids = Array::new("ids", ids)?.integers()?.values;
        either!(&self.0, bodies => bodies.change(py, |bodies| bodies.remove(ids)))
    }

    /// Moves the bodies of `ids`, or all in the order of `World.ids`. Bodies that are given only positions
    /// keep their rotations.
    #[pyo3(signature = (positions, rotations=None, *, ids=None))]
    fn set_poses(
        &self,
        positions: &Object,
        rotations: Option<&Object>,
        ids: Option<&Object>,
    ) -> Result<()> {
        either!(&self.0, bodies => set_poses(bodies, positions, rotations, read_ids(ids)?))
    }

    /// The positions and rotations of the bodies of `ids`, or of all in the order of `World.ids`.
    #[pyo3(signature = (ids=None))]
    fn poses<'py>(
        &self,
        py: Python<'py>,
        ids: Option<&Object>,
    ) -> Result<(Object<'py>, Object<'py>)> {
        either!(&self.0, bodies => get_poses(py, bodies, read_ids(ids)?))
    }

    /// Keeps (n, 2) pairs of bodies from pairing, as the links of a joint should, or lets them again.
    #[pyo3(signature = (pairs, ignored=true))]
    fn set_pairs_ignored(&self, py: Python, pairs: &Object, ignored: bool) -> Result<()> {
        let pairs = Array::new("pairs", pairs)?.integer_rows::<isize, 2>()?;
        if let Some([id, _]) = pairs.iter().find(|[a, b]| a == b) {
            return Err(invalid(format_args!("a pair names body {id} twice")));
        }
        either!(&self.0, bodies => bodies.change(py, |bodies| bodies.set_pairs_ignored(&pairs, ignored)))
    }

    /// Finds what touches now, and what began and ended since the last step.
    fn step<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        match &self.0 {
            Either::Two(bodies) => step::step(py, bodies, Either::Two),
            Either::Three(bodies) => step::step(py, bodies, Either::Three),
        }
    }

    /// Where each ray first meets the surface of a body that has a layer of `mask`, from outside or from
    /// inside. It needs no step. Rays pass through sensors, unless `sensors` is true.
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
        let py = origins.py();
        let filter = Filter::read(mask, sensors)?;
        either!(&self.0, bodies => {
            let rays = Batch::read(origins, Some(directions), max_distance, spaces)?;
            bodies.run(py, move |bodies, interrupt| bodies.cast_rays(rays, filter, interrupt))?.into_object(py)
        })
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
        let py = points.py();
        let filter = Filter::read(mask, sensors)?;
        either!(&self.0, bodies => {
            let points = Batch::read(points, None, max_distance, spaces)?;
            bodies.run(py, move |bodies, interrupt| bodies.signed_distances(points, filter, interrupt))?.into_object(py)
        })
    }

    /// The id of every body, in the order in which they were added.
    #[getter]
    fn ids<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let ids =
            either!(&self.0, bodies => bodies.lease(py)?.in_order().map(|row| row.id).collect());
        to_array(py, ids, &[])
    }

    /// 2 or 3.
    #[getter]
    fn dim(&self) -> usize {
        self.0.dim()
    }

    fn __len__(&self, py: Python) -> Result<usize> {
        either!(&self.0, bodies => Ok(bodies.lease(py)?.world.len()))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Object<'py>, (usize, Bound<'py, PyBytes>))> {
        let bytes = either!(&self.0, bodies => {
            bodies.run(py, |bodies, _| postcard::to_stdvec(&bodies.stored()).map_err(invalid))?
        });
        let restore = py.import("jostle._native")?.getattr("_restore_world")?;
        Ok((restore, (self.dim(), PyBytes::new(py, &bytes))))
    }
}

fn read_ids(ids: Option<&Object>) -> Result<Option<Vec<isize>>> {
    ids.map(|ids| Array::new("ids", ids)?.integers()?.list()).transpose()
}

fn set_poses<V: Dimension>(
    bodies: &Shared<Bodies<V>>,
    positions: &Object,
    rotations: Option<&Object>,
    ids: Option<Vec<isize>>,
) -> Result<()> {
    let poses = Poses::read::<V>(positions, rotations)?;
    bodies.change(positions.py(), |bodies| bodies.set_poses(ids.as_deref(), poses))
}

fn get_poses<'py, V: Dimension>(
    py: Python<'py>,
    bodies: &Shared<Bodies<V>>,
    ids: Option<Vec<isize>>,
) -> Result<(Object<'py>, Object<'py>)> {
    let poses: Vec<_> =
        bodies.lease(py)?.rows_of(ids.as_deref())?.iter().map(|row| row.pose).collect();
    poses::to_arrays::<V>(py, &poses, &[poses.len()])
}
