//! Arguments as arrays. What comes in is copied, since other threads may write to it once the GIL is
//! released.

use jostle::Period;
use jostle::glam::DVec3;
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::columns::{Column, tuple};
use crate::dimension::Dimension;
use crate::error::{Error, Result, invalid, wrong_type};

pub type Object<'py> = Bound<'py, PyAny>;

/// What an array's elements are read as.
pub trait Number: Element + Copy {
    /// numpy's codes for the kinds of type that are taken, and their name.
    const KINDS: (&[u8], &str);
}

impl Number for f64 {
    const KINDS: (&[u8], &str) = (b"fiu", "real numbers");
}

impl Number for i64 {
    const KINDS: (&[u8], &str) = (b"iu", "integers");
}

impl Number for bool {
    const KINDS: (&[u8], &str) = (b"b", "booleans");
}

/// An argument as a numpy array, with its name for errors.
pub struct Array<'py> {
    pub name: &'static str,
    array: Bound<'py, PyUntypedArray>,
}

impl<'py> Array<'py> {
    pub fn new(name: &'static str, value: &Object<'py>) -> Result<Self> {
        static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = value.py();
        if let Ok(array) = value.cast_exact::<PyUntypedArray>() {
            return Ok(Self { name, array: array.clone() });
        }
        if value.is_instance_of::<PyUntypedArray>()
            && py.import("numpy.ma")?.call_method1("is_masked", (value,))?.is_truthy()?
        {
            return Err(invalid(format_args!("{name} has masked values; leave those rows out")));
        }
        let array = AS_ARRAY.import(py, "numpy", "asarray")?.call1((value,))?;
        Ok(Self { name, array: array.cast_into().map_err(PyErr::from)? })
    }

    /// Reads an optional argument.
    pub fn read_or<T>(
        name: &'static str,
        value: Option<&Object<'py>>,
        default: T,
        read: impl FnOnce(&Self) -> Result<Column<T>>,
    ) -> Result<Column<T>> {
        value.map_or_else(|| Ok(Column::shared(default)), |value| read(&Self::new(name, value)?))
    }

    pub fn shape(&self) -> &[usize] {
        self.array.shape()
    }

    /// The dimension of an array of vectors. An empty list counts as 3D.
    pub fn dim(&self) -> Result<usize> {
        match *self.shape() {
            [0] => Ok(3),
            [.., dim @ (2 | 3)] => Ok(dim),
            _ => Err(self.misshapen("(n, 2) or (n, 3)")),
        }
    }

    pub fn misshapen(&self, expected: &str) -> Error {
        let (name, shape) = (self.name, tuple(self.shape()));
        invalid(format_args!("{name} has shape {shape}; expected {expected}"))
    }

    /// Reads one item of the shape `item`, or an array of them.
    pub fn column<N: Number, T>(
        &self,
        item: &[usize],
        read: impl Fn(&[N]) -> Result<T>,
    ) -> Result<Column<T>> {
        let array = self.as_numbers::<N>()?;
        let shape = match self.shape() {
            [0] => vec![0],
            shape => match shape.strip_suffix(item) {
                Some(leading) => leading.to_vec(),
                None => {
                    return Err(
                        self.misshapen(&tuple(item).replace('(', "(n, ").replace(",)", ")"))
                    );
                }
            },
        };
        let array = array.try_readonly().map_err(invalid)?;
        let items = array.as_slice().map_err(invalid)?.chunks_exact(item.iter().product());
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.push(read(item)?);
        }
        Ok(Column { name: self.name, values, shape })
    }

    /// The array itself, or a copy that is aligned, in C order and of this type.
    fn as_numbers<N: Number>(&self) -> Result<Bound<'py, PyArrayDyn<N>>> {
        if let Ok(array) = self.array.cast::<PyArrayDyn<N>>()
            && array.is_c_contiguous()
            && array.is_aligned()
        {
            return Ok(array.clone());
        }
        let (name, dtype) = (self.name, self.array.dtype());
        let (kinds, kind_name) = N::KINDS;
        if !(self.array.is_empty() || kinds.contains(&dtype.kind())) {
            return Err(wrong_type(format_args!("{name} must hold {kind_name}, not {dtype}")));
        }
        let copy = self.array.call_method1("astype", (numpy::dtype::<N>(self.array.py()), "C"))?;
        Ok(copy.cast_into().map_err(PyErr::from)?)
    }

    pub fn scalars<N: Number>(&self) -> Result<Column<N>> {
        self.column(&[], |number| Ok(number[0]))
    }

    /// In 2D their z is 0.
    pub fn vectors<V: Dimension>(&self) -> Result<Column<DVec3>> {
        self.column(&[V::DIM], |numbers| Ok(V::wide_from(numbers)))
    }

    pub fn integers<I: TryFrom<i64>>(&self) -> Result<Column<I>> {
        self.column(&[], |number| self.narrow(number[0]))
    }

    pub fn integer_rows<I: TryFrom<i64> + Copy + Default, const WIDTH: usize>(
        &self,
    ) -> Result<Vec<[I; WIDTH]>> {
        let read = |numbers: &[i64]| {
            let mut row = [I::default(); WIDTH];
            for (place, &number) in row.iter_mut().zip(numbers) {
                *place = self.narrow(number)?;
            }
            Ok(row)
        };
        self.column(&[WIDTH], read)?.list()
    }

    fn narrow<I: TryFrom<i64>>(&self, number: i64) -> Result<I> {
        let (name, range) = (self.name, std::any::type_name::<I>());
        I::try_from(number)
            .map_err(|_| invalid(format_args!("{name} holds {number}, which is no {range}")))
    }

    /// One vector. A number stands for that on every axis.
    pub fn vector<V: Dimension>(&self) -> Result<DVec3> {
        match *self.shape() {
            [] => Ok(V::wide_from(&[self.scalars()?.get(0); 3])),
            [dim] if dim == V::DIM => Ok(self.vectors::<V>()?.get(0)),
            _ => Err(self.misshapen(&format!("({},)", V::DIM))),
        }
    }
}

/// A list of points.
pub fn points<V: Dimension>(name: &'static str, points: &Object) -> Result<Vec<DVec3>> {
    Array::new(name, points)?.vectors::<V>()?.list()
}

/// An optional list of rows of indices.
pub fn index_rows<const WIDTH: usize>(
    name: &'static str,
    rows: Option<&Object>,
) -> Result<Vec<[u32; WIDTH]>> {
    rows.map_or(Ok(Vec::new()), |rows| Array::new(name, rows)?.integer_rows())
}

pub fn spaces(spaces: Option<&Object>) -> Result<Column<Option<u32>>> {
    let read = |array: &Array| {
        array.column(&[], |number| (number[0] != -1).then(|| array.narrow(number[0])).transpose())
    };
    Array::read_or("spaces", spaces, None, read)
}

/// The period, and its lengths as they were given.
pub fn period<V: Dimension>(lengths: Option<&Object>) -> Result<(Period<V>, DVec3)> {
    let Some(lengths) = lengths else { return Ok(Default::default()) };
    let lengths = Array::new("period", lengths)?.vector::<V>()?;
    Ok((Period::new(V::narrow(lengths))?, lengths))
}

pub fn count(name: &str, value: i64) -> Result<usize> {
    usize::try_from(value).map_err(|_| invalid(format_args!("{name} is {value}: use a count")))
}
