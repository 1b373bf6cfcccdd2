//! Neighbours among points.

mod search;
mod sight;

use jostle::glam::{DVec3, Vec2, Vec3};
use pyo3::prelude::*;

use self::search::Search;
use self::sight::{Arguments, Question};
use crate::arrays::{self, Array, Object};
use crate::dimension::{Dimension, Either, either, in_dimension};
use crate::error::{Result, invalid};
use crate::results::{shaped, to_array};
use crate::runtime::{self, BackendChoice};
use crate::shared::Shared;

/// A search for the neighbours of many queries at once, among (n, 2) or (n, 3) points.
///
/// With `period`, space repeats at that length on each axis whose length is not 0.
#[pyclass(frozen, module = "jostle")]
pub struct Neighbours(Either<Shared<Search<Vec2>>, Shared<Search<Vec3>>>);

#[pymethods]
impl Neighbours {
    #[new]
    #[pyo3(signature = (points, backend="auto", *, period=None, pair_limit=None))]
    fn new(
        points: &Object,
        backend: &str,
        period: Option<&Object>,
        pair_limit: Option<i64>,
    ) -> Result<Self> {
        let py = points.py();
        let backend = BackendChoice::read(backend, pair_limit)?;
        let points = Array::new("points", points)?;
        Ok(Self(in_dimension!(points.dim()?, V => {
            let (_, period) = arrays::period::<V>(period)?;
            let points = points.vectors::<V>()?.list()?;
            Shared::new(py, runtime::run(py, move |_| Search::<V>::new(backend, period, points))?)
        })))
    }

    /// Replaces the points. It is quicker than a new search, which opens its back end again.
    fn set_points(&self, points: &Object) -> Result<()> {
        either!(&self.0, search => {
            let new = read_points(search, points)?;
            search.change(points.py(), |search| search.set_points(new))
        })
    }

    /// The sorted (m, 2) array of each query's index with that of each point within `radius` of it. With
    /// `return_distances`, also the (m,) distances.
    ///
    /// With no `queries` the points ask, and none is its own neighbour. A grid of queries is numbered in C
    /// order. `field_of_view` is the whole angle, in radians, that a query sees around its heading.
    #[pyo3(signature = (radius, queries=None, *, headings=None, field_of_view=None, return_distances=false))]
    fn within<'py>(
        &self,
        radius: &Object<'py>,
        queries: Option<&Object<'py>>,
        headings: Option<&Object<'py>>,
        field_of_view: Option<&Object<'py>>,
        return_distances: bool,
    ) -> Result<Object<'py>> {
        let arguments = Arguments { queries, radius: Some(radius), headings, field_of_view };
        either!(&self.0, search => within(radius.py(), search, arguments, return_distances))
    }

    /// The distances and the indices of each query's `k` nearest points, nearest first, on a last axis.
    ///
    /// A missing neighbour has an infinite distance and the number of points as its index, as in scipy. The
    /// other arguments are those of `within`.
    #[pyo3(signature = (k, queries=None, *, radius=None, headings=None, field_of_view=None))]
    fn nearest<'py>(
        &self,
        py: Python<'py>,
        k: i64,
        queries: Option<&Object<'py>>,
        radius: Option<&Object<'py>>,
        headings: Option<&Object<'py>>,
        field_of_view: Option<&Object<'py>>,
    ) -> Result<(Object<'py>, Object<'py>)> {
        if k < 1 {
            return Err(invalid(format_args!("k is {k}; use 1 or more")));
        }
        let arguments = Arguments { queries, radius, headings, field_of_view };
        either!(&self.0, search => nearest(py, search, arguments, k as usize))
    }
}

fn read_points<V: Dimension>(_: &Shared<Search<V>>, points: &Object) -> Result<Vec<DVec3>> {
    arrays::points::<V>("points", points)
}

fn within<'py, V: Dimension>(
    py: Python<'py>,
    search: &Shared<Search<V>>,
    arguments: Arguments,
    wants_distances: bool,
) -> Result<Object<'py>> {
    let question = Question::read::<V>(arguments)?;
    let (pairs, distances) = search
        .run(py, move |search, interrupt| search.within(question, wants_distances, interrupt))?;
    let pairs = to_array(py, pairs.into_flattened(), &[2])?;
    if !wants_distances {
        return Ok(pairs);
    }
    Ok((pairs, to_array(py, distances, &[])?).into_pyobject(py)?.into_any())
}

fn nearest<'py, V: Dimension>(
    py: Python<'py>,
    search: &Shared<Search<V>>,
    arguments: Arguments,
    k: usize,
) -> Result<(Object<'py>, Object<'py>)> {
    let question = Question::read::<V>(arguments)?;
    let found = search.run(py, move |search, interrupt| search.nearest(question, k, interrupt))?;
    Ok((shaped(py, found.distances, &found.shape)?, shaped(py, found.indices, &found.shape)?))
}
