//! Queries on two shapes, over arrays of poses.

use std::sync::Arc;

use jostle::glam::DVec3;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::Object;
use crate::columns::{Column, Stretched, broadcast, tuple};
use crate::dimension::{Dimension, either, in_dimension};
use crate::error::{Result, in_row, invalid, wrong_type};
use crate::model::{AnyModel, Model};
use crate::poses::{self, Placement};
use crate::results::{Gap, Table, record, shaped};
use crate::runtime;
use crate::shape::{Shape, model_in};

/// A call with more rows than this goes to the threads.
const MOST_QUICK_ROWS: usize = 64;

/// So does a query that has more pairs of parts in all than these, and so might hold up Ctrl-C. At these
/// limits the worst case, one shell within another, takes about a tenth of a second.
pub const QUICK_OVERLAP: u64 = 1 << 36;
pub const QUICK_DISTANCE: u64 = 1 << 30;

/// A shape at one pose or at an array of them, from `Shape.at`.
///
/// In each query this is a and `other` is b, which may be a `Shape` that has not been moved. Their arrays
/// broadcast as numpy's do. Touching counts as overlap.
#[pyclass(frozen, module = "jostle")]
#[derive(Clone)]
pub struct Posed {
    pub(crate) model: AnyModel,
    pub(crate) poses: Arc<Column<Placement>>,
}

#[pymethods]
impl Posed {
    /// Whether the shapes touch or overlap.
    fn overlaps<'py>(&self, other: &Object<'py>) -> Result<Object<'py>> {
        let py = other.py();
        either!(&self.model, model => {
            let pairs = Pairs::new(model, self, other)?;
            let (answers, shape) = pairs.ask(py, QUICK_OVERLAP, |a, b, _| a.overlaps(b))?;
            shaped(py, answers, &shape)
        })
    }

    /// The gap between the shapes and their closest points.
    fn distance<'py>(&self, other: &Object<'py>) -> Result<Object<'py>> {
        either!(&self.model, model => distance(other.py(), Pairs::new(model, self, other)?))
    }

    /// The deepest contact, where the signed distance is at most `margin`.
    #[pyo3(signature = (other, margin=0.0))]
    fn contact<'py>(&self, other: &Object<'py>, margin: f32) -> Result<Object<'py>> {
        if margin.is_nan() || margin < 0.0 {
            return Err(invalid(format_args!("margin is {margin}; use 0 or more")));
        }
        let py = other.py();
        either!(&self.model, model => {
            let (rows, shape) = Pairs::new(model, self, other)?
                .ask(py, 0, move |a, b, origin| Some((a.contact(b, margin)?, origin)))?;
            Table { py, rows: &rows, shape: &shape }.contacts(f32::INFINITY)
        })
    }

    /// The first touch as this shape moves to `to`, while `other` stands still or moves to `other_to`.
    ///
    /// Each of those is the same shape at other poses. An origin moves in a straight line, and a shape turns
    /// about its origin by the shortest arc, both at a steady rate. No touch is missed.
    #[pyo3(signature = (to, other, other_to=None))]
    fn sweep<'py>(
        &self,
        to: &Object<'py>,
        other: &Object<'py>,
        other_to: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let py = to.py();
        let other = Self::read("other", other)?;
        let other_to = other_to.map_or(Ok(other.clone()), |it| Self::read("other_to", it))?;
        let ends = [self, &Self::read("to", to)?, &other, &other_to];
        either!(in_dimension!(self.model.dim(), V => sweep::<V>(py, ends)), impacts => impacts)
    }

    fn __repr__(&self) -> String {
        let shape = tuple(&self.poses.shape);
        either!(&self.model, model => format!("<jostle.Posed: {:?} at poses of shape {shape}>", model.shape))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, Bound<'py, PyTuple>)> {
        let Column { values, shape, .. } = &*self.poses;
        let arrays =
            in_dimension!(self.model.dim(), V => poses::to_arrays::<V>(py, values, shape)?);
        let at = Bound::new(py, Shape(self.model.clone()))?.getattr("at")?;
        Ok((at, either!(arrays, arrays => arrays).into_pyobject(py)?))
    }
}

impl Posed {
    pub fn new(model: AnyModel, poses: Column<Placement>) -> Self {
        Self { model, poses: poses.into() }
    }

    /// A `Posed`, or a `Shape` that has not been moved.
    pub fn read(name: &str, value: &Object) -> Result<Self> {
        if let Ok(posed) = value.cast::<Self>() {
            return Ok(posed.get().clone());
        }
        let Ok(shape) = value.cast::<Shape>() else {
            return Err(wrong_type(format_args!(
                "{name} is {value:?}; give a Shape, or `shape.at(poses)`"
            )));
        };
        let model = shape.get().0.clone();
        let unmoved = in_dimension!(model.dim(), V => Placement::at::<V>(DVec3::ZERO));
        Ok(Self::new(model, Column::shared(either!(unmoved, it => it))))
    }
}

/// A model, and its pose in each row.
struct Side<V: Dimension> {
    model: Arc<Model<V>>,
    poses: Stretched<Placement>,
}

impl<V: Dimension> Side<V> {
    #[inline]
    fn place(&self, row: usize) -> Placement {
        self.model.place(self.poses.get(row))
    }

    #[inline]
    fn at(&self, placed: &Placement, origin: DVec3, row: usize) -> Result<jostle::Posed<'_, V>> {
        self.model.shape.at(placed.pose(origin)).map_err(in_row(row))
    }
}

struct Pairs<V: Dimension> {
    sides: [Side<V>; 2],
    shape: Vec<usize>,
}

impl<V: Dimension> Pairs<V> {
    fn new(model: &Arc<Model<V>>, own: &Posed, other: &Object) -> Result<Self> {
        let other = Posed::read("other", other)?;
        let shape = broadcast(&[("self", &own.poses.shape), ("other", &other.poses.shape)])?;
        let sides = [
            Side { model: model.clone(), poses: Stretched::new(own.poses.clone(), &shape) },
            Side { model: model_in(&other.model)?, poses: Stretched::new(other.poses, &shape) },
        ];
        Ok(Self { sides, shape })
    }

    /// Returns the answers and their shape. `ask` is also given the origin of its coordinates.
    fn ask<T: Default + Send + 'static>(
        self,
        py: Python,
        most_quick_part_pairs: u64,
        ask: impl Fn(&jostle::Posed<V>, &jostle::Posed<V>, DVec3) -> T + Send + Sync + 'static,
    ) -> Result<(Vec<T>, Vec<usize>)> {
        let Self { sides: [a, b], shape } = self;
        let rows = shape.iter().product();
        let part_pairs = a.model.parts.saturating_mul(b.model.parts);
        let is_quick = rows <= MOST_QUICK_ROWS
            && (part_pairs == 1 || part_pairs.saturating_mul(rows as u64) <= most_quick_part_pairs);
        let answers = runtime::each_row(py, rows, is_quick, move |row| {
            let (ours, theirs) = (a.place(row), b.place(row));
            let origin = if a.model.size <= b.model.size { ours.position } else { theirs.position };
            Ok(ask(&a.at(&ours, origin, row)?, &b.at(&theirs, origin, row)?, origin))
        })?;
        Ok((answers, shape))
    }
}

fn distance<V: Dimension>(py: Python<'_>, pairs: Pairs<V>) -> Result<Object<'_>> {
    let (rows, shape) =
        pairs.ask(py, QUICK_DISTANCE, |a, b, origin| Some(Gap::new(a.distance(b), origin)))?;
    let table = Table { py, rows: &rows, shape: &shape };
    Ok(record!(
        py,
        "Separations",
        table.scalars(f32::INFINITY, |gap| gap.distance)?,
        table.points::<V>(|gap| gap.points[0])?,
        table.points::<V>(|gap| gap.points[1])?,
    ))
}

/// A shape at the start and at the end of its moves.
fn moving<V: Dimension>(
    name: &str,
    from: &Posed,
    to: &Posed,
    shape: &[usize],
) -> Result<[Side<V>; 2]> {
    let mut model = model_in::<V>(&from.model)?;
    let [starts, ends] = [from, to].map(|posed| Stretched::new(posed.poses.clone(), shape));
    let end_model = model_in::<V>(&to.model)?;
    if !Arc::ptr_eq(&model, &end_model) {
        return Err(invalid(format_args!(
            "{name} is of another Shape; give the same one at its new poses"
        )));
    }
    let turns = |row| starts.get(row).rotation != ends.get(row).rotation;
    if model.form.origin != DVec3::ZERO && (0..shape.iter().product()).any(turns) {
        model = model.about_users_origin()?;
    }
    Ok([Side { model: model.clone(), poses: starts }, Side { model, poses: ends }])
}

/// `ends` are the first shape's start and end, and then the second's.
fn sweep<'py, V: Dimension>(py: Python<'py>, ends: [&Posed; 4]) -> Result<Object<'py>> {
    let names = ["self", "to", "other", "other_to"];
    let shape = broadcast(&[0, 1, 2, 3].map(|end| (names[end], &ends[end].poses.shape[..])))?;
    let [a, a_to] = moving::<V>("to", ends[0], ends[1], &shape)?;
    let [b, b_to] = moving::<V>("other_to", ends[2], ends[3], &shape)?;
    let rows = shape.iter().product();
    let is_quick = rows <= MOST_QUICK_ROWS && a.model.parts == 1 && b.model.parts == 1;
    let rows = runtime::each_row(py, rows, is_quick, move |row| {
        let (ours, theirs) = (a.place(row), b.place(row));
        let origin = if a.model.size <= b.model.size { ours.position } else { theirs.position };
        let (our_end, their_end) = (a_to.place(row).pose(origin), b_to.place(row).pose(origin));
        let impact =
            a.at(&ours, origin, row)?.sweep(our_end, &b.at(&theirs, origin, row)?, their_end);
        Ok(impact.map_err(in_row(row))?.map(|impact| (impact, origin)))
    })?;
    let table = Table { py, rows: &rows, shape: &shape };
    Ok(record!(
        py,
        "Impacts",
        table.scalars(f32::INFINITY, |(impact, _)| impact.time())?,
        table.points::<V>(|(impact, origin)| impact.point().widen() + origin)?,
        table.directions(|(impact, _)| impact.normal())?,
    ))
}
