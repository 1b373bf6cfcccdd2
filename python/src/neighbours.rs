//! Neighbours among points.

use std::f32::consts::TAU;
use std::sync::Mutex;

use jostle::glam::{Vec2, Vec3};
use jostle::{Agent, Backend, Target};
use pyo3::prelude::*;

use crate::arrays::{self, Array, Column, Object, to_array};
use crate::dimension::{Dimension, Either, either, in_dimension};
use crate::error::{Result, invalid};
use crate::runtime;

/// A search for the neighbours of many queries at once, among (n, 2) or (n, 3) points.
///
/// With `period`, space repeats at that length on each axis whose length is not 0.
#[pyclass(frozen, module = "jostle")]
pub struct Neighbours(Either<Search<Vec2>, Search<Vec3>>);

struct Search<V: Dimension>(Mutex<(jostle::Neighbours<V>, Vec<V>)>);

struct Question<'a, 'py> {
    queries: Option<&'a Object<'py>>,
    radius: Option<&'a Object<'py>>,
    headings: Option<&'a Object<'py>>,
    field_of_view: Option<&'a Object<'py>>,
}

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
        let (dim, backend) =
            (Array::new("points", points)?.dim()?, runtime::backend(backend, pair_limit)?);
        let search = Self(in_dimension!(dim, V => Search::<V>::new(points.py(), backend, period)?));
        search.set_points(points)?;
        Ok(search)
    }

    /// Replaces the points. It is quicker than a new search, which opens its back end again.
    fn set_points(&self, points: &Object) -> Result<()> {
        either!(&self.0, search => search.set_points(points))
    }

    /// The sorted (m, 2) array of each query's index with that of each point within `radius` of it.
    ///
    /// With no `queries` the points ask, and none is its own neighbour. `field_of_view` is the whole angle,
    /// in radians, that a query sees around its heading.
    #[pyo3(signature = (radius, queries=None, *, headings=None, field_of_view=None))]
    fn within<'py>(
        &self,
        radius: &Object<'py>,
        queries: Option<&Object<'py>>,
        headings: Option<&Object<'py>>,
        field_of_view: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let question = Question { queries, radius: Some(radius), headings, field_of_view };
        either!(&self.0, search => search.within(radius.py(), question))
    }

    /// The distances and the indices, each (m, k), of each query's nearest points, nearest first.
    ///
    /// `k` is at most 32. A missing neighbour has an infinite distance and the number of points as its
    /// index, as in scipy. The other arguments are those of `within`.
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
        let question = Question { queries, radius, headings, field_of_view };
        either!(&self.0, search => search.nearest(py, k as usize, question))
    }
}

impl<V: Dimension> Search<V> {
    fn new(py: Python, backend: Backend, period: Option<&Object>) -> Result<Self> {
        let mut search = runtime::run(py, || Ok(jostle::Neighbours::new(backend)?))?;
        search.set_period(arrays::period(period)?);
        Ok(Self(Mutex::new((search, Vec::new()))))
    }

    fn set_points(&self, points: &Object) -> Result<()> {
        let (py, new) = (points.py(), Array::new("points", points)?.vectors::<V>()?.values);
        runtime::run_locked(py, &self.0, |state| {
            state.0.build(&new.iter().copied().map(Target::new).collect::<Vec<_>>())?;
            state.1 = new;
            Ok(())
        })
    }

    fn ask<R: Send>(
        &self,
        py: Python,
        question: Question,
        answer: impl FnOnce(&mut jostle::Neighbours<V>, &[V], &[Agent<V>]) -> Result<R> + Send,
    ) -> Result<R> {
        if question.headings.is_some() != question.field_of_view.is_some() {
            return Err(invalid("give both headings and field_of_view, or neither"));
        }
        let queries = Column::read("queries", question.queries, V::default(), Array::vectors)?;
        let radii = Column::read("radius", question.radius, f32::INFINITY, Array::scalars)?;
        let headings = Column::read("headings", question.headings, V::default(), Array::vectors)?;
        let angles = Column::read("field_of_view", question.field_of_view, TAU, Array::scalars)?;
        let (has_queries, has_headings) = (question.queries.is_some(), question.headings.is_some());
        runtime::run_locked(py, &self.0, |(search, points)| {
            let queries = if has_queries { &queries.values } else { &*points };
            let rows = queries.len();
            let (radii, headings, angles) = (radii.of(rows)?, headings.of(rows)?, angles.of(rows)?);
            let agent = |row: usize| {
                let agent = Agent::new(queries[row], radii.get(row));
                let agent = if has_queries { agent } else { agent.excluding(row as u32) };
                if has_headings { agent.facing(headings.get(row), angles.get(row)) } else { agent }
            };
            answer(search, points, &(0..rows).map(agent).collect::<Vec<_>>())
        })
    }

    fn within<'py>(&self, py: Python<'py>, question: Question) -> Result<Object<'py>> {
        let pairs = self.ask(py, question, |search, _, agents| {
            let lists = search.within(agents)?;
            let mut pairs = Vec::with_capacity(lists.total());
            for (query, list) in (0..).zip(lists.iter()) {
                pairs.extend(list.iter().map(|&point| [query, point as isize]));
            }
            Ok(pairs)
        })?;
        to_array(py, pairs.into_flattened(), &[2])
    }

    fn nearest<'py>(
        &self,
        py: Python<'py>,
        k: usize,
        question: Question,
    ) -> Result<(Object<'py>, Object<'py>)> {
        let (distances, indices) = self.ask(py, question, |search, points, agents| {
            let period = search.period();
            let rows = agents.iter().zip(search.nearest(agents, k)?.iter());
            let entries = rows.flat_map(|(agent, list)| {
                let found = list.iter().map(|&point| {
                    let apart = period.displacement(agent.position(), points[point as usize]);
                    (apart.to_vec3().as_dvec3().length() as f32, point as isize)
                });
                found.chain(std::iter::repeat((f32::INFINITY, points.len() as isize))).take(k)
            });
            Ok(entries.unzip())
        })?;
        Ok((to_array(py, distances, &[k])?, to_array(py, indices, &[k])?))
    }
}
