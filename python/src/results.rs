//! Answers as arrays, and as the package's dataclasses.

use jostle::Contact;
use jostle::glam::DVec3;
use numpy::ndarray::ArrayD;
use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;

use crate::arrays::Object;
use crate::dimension::Dimension;
use crate::error::{Result, invalid};

/// An instance of a dataclass of the package, from its fields in order.
macro_rules! record {
    ($py:expr, $class:literal, $($field:expr),+ $(,)?) => {{
        static CLASS: pyo3::sync::PyOnceLock<pyo3::Py<pyo3::PyAny>> = pyo3::sync::PyOnceLock::new();
        let class = CLASS.import($py, "jostle", $class)?;
        pyo3::types::PyAnyMethods::call1(class, ($($field,)+))?
    }};
}

pub(crate) use record;

/// With no copy.
pub fn shaped<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    shape: &[usize],
) -> Result<Object<'py>> {
    Ok(ArrayD::from_shape_vec(shape, values).map_err(invalid)?.into_pyarray(py).into_any())
}

/// A list of items of the shape `item`.
pub fn to_array<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    item: &[usize],
) -> Result<Object<'py>> {
    let shape = [&[values.len() / item.iter().product::<usize>()], item].concat();
    shaped(py, values, &shape)
}

pub fn point_list<'py, V: Dimension>(
    py: Python<'py>,
    points: &[V],
    origin: DVec3,
) -> Result<Object<'py>> {
    let numbers = points.iter().flat_map(|point| V::components(point.widen() + origin));
    to_array(py, numbers.collect(), &[V::DIM])
}

/// Answers in C order, of which each may be missing.
pub struct Table<'a, 'py, T> {
    pub py: Python<'py>,
    pub rows: &'a [Option<T>],
    pub shape: &'a [usize],
}

impl<'py, T> Table<'_, 'py, T> {
    pub fn scalars<N: Element + Copy>(
        &self,
        missing: N,
        get: impl Fn(&T) -> N,
    ) -> Result<Object<'py>> {
        let values = self.rows.iter().map(|row| row.as_ref().map_or(missing, &get));
        shaped(self.py, values.collect(), self.shape)
    }

    /// Missing ones are -1.
    pub fn pairs(&self, get: impl Fn(&T) -> [u32; 2]) -> Result<Object<'py>> {
        self.items(2, -1, |row| get(row).map(|index| index as isize))
    }

    /// Missing ones are NaN.
    pub fn directions<V: Dimension>(&self, get: impl Fn(&T) -> V) -> Result<Object<'py>> {
        self.items(V::DIM, f32::NAN, |row| get(row).to_vec3().to_array())
    }

    /// Missing ones are NaN.
    pub fn points<V: Dimension>(&self, get: impl Fn(&T) -> DVec3) -> Result<Object<'py>> {
        self.items(V::DIM, f64::NAN, |row| get(row).to_array())
    }

    /// The first `width` numbers of each.
    fn items<N: Element + Copy, const MOST: usize>(
        &self,
        width: usize,
        missing: N,
        get: impl Fn(&T) -> [N; MOST],
    ) -> Result<Object<'py>> {
        let mut values = Vec::with_capacity(self.rows.len() * width);
        for row in self.rows {
            values.extend_from_slice(&row.as_ref().map_or([missing; MOST], &get)[..width]);
        }
        shaped(self.py, values, &[self.shape, &[width]].concat())
    }
}

/// An answer, and the origin that its points are measured from.
pub type Located<T> = (T, DVec3);

impl<'py, V: Dimension> Table<'_, 'py, Located<Contact<V>>> {
    /// The package's `Contacts`.
    pub fn contacts(&self, missing_distance: f32) -> Result<Object<'py>> {
        Ok(record!(
            self.py,
            "Contacts",
            self.scalars(missing_distance, |(it, _)| it.distance())?,
            self.directions(|(it, _)| it.normal())?,
            self.points::<V>(|(it, origin)| it.point_a().widen() + origin)?,
            self.points::<V>(|(it, origin)| it.point_b().widen() + origin)?,
            self.pairs(|(it, _)| [it.part_a(), it.part_b()])?,
            self.pairs(|(it, _)| [it.subpart_a(), it.subpart_b()])?,
        ))
    }
}

/// A [`jostle::Separation`] with its origin added. Its points are NaN if there is no gap.
pub struct Gap {
    pub distance: f32,
    pub points: [DVec3; 2],
}

impl Gap {
    pub fn new<V: Dimension>(separation: jostle::Separation<V>, origin: DVec3) -> Self {
        let points =
            separation.closest_points().map(|(a, b)| [a.widen() + origin, b.widen() + origin]);
        Self { distance: separation.distance(), points: points.unwrap_or([DVec3::NAN; 2]) }
    }
}
