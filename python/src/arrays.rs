//! Arrays in and out. What comes in is copied, since other threads may write to it once the GIL is
//! released.

use jostle::Period;
use numpy::{Element, IntoPyArray, PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::dimension::Dimension;
use crate::error::{Result, invalid};

pub type Object<'py> = Bound<'py, PyAny>;

/// What an array's elements are read as.
pub trait Number: Element + Copy {
    /// numpy's codes for the kinds of type that are taken, and their name.
    const KINDS: (&str, &str);
}

impl Number for f32 {
    const KINDS: (&str, &str) = ("fiu", "real numbers");
}

impl Number for i64 {
    const KINDS: (&str, &str) = ("iu", "integers");
}

impl Number for bool {
    const KINDS: (&str, &str) = ("b", "booleans");
}

/// An argument as a numpy array, with its name for errors.
pub struct Array<'py> {
    name: &'static str,
    array: Object<'py>,
    pub shape: Vec<usize>,
}

/// A value for each row, or one for them all.
pub struct Column<T> {
    name: &'static str,
    pub values: Vec<T>,
    is_shared: bool,
}

impl<'py> Array<'py> {
    pub fn new(name: &'static str, value: &Object<'py>) -> Result<Self> {
        let py = value.py();
        if py.import("numpy.ma")?.call_method1("is_masked", (value,))?.is_truthy()? {
            return Err(invalid(format_args!("{name} has masked values; leave those rows out")));
        }
        let array = py.import("numpy")?.call_method1("asarray", (value,))?;
        Ok(Self { name, shape: array.getattr("shape")?.extract()?, array })
    }

    /// Of an array of vectors. An empty list counts as 3D.
    pub fn dim(&self) -> Result<usize> {
        match self.shape[..] {
            [0] => Ok(3),
            [.., dim @ (2 | 3)] => Ok(dim),
            _ => Err(self.misshapen("(n, 2) or (n, 3)")?),
        }
    }

    pub fn misshapen(&self, expected: &str) -> Result<crate::error::Error> {
        let (name, shape) = (self.name, self.array.getattr("shape")?);
        Ok(invalid(format_args!("{name} has shape {shape}; expected {expected}")))
    }

    /// Reads one item of the shape `item`, or an array of them.
    pub fn column<N: Number, T>(
        &self,
        item: &[usize],
        read: impl Fn(&[N]) -> Result<T>,
    ) -> Result<Column<T>> {
        let (name, py, (kinds, kind_name)) = (self.name, self.array.py(), N::KINDS);
        let dtype = self.array.getattr("dtype")?;
        if !(self.shape.contains(&0) || kinds.contains(dtype.getattr("kind")?.extract::<char>()?)) {
            return Err(
                PyTypeError::new_err(format!("{name} must hold {kind_name}, not {dtype}")).into()
            );
        }
        let is_shared = self.shape == item;
        if !(is_shared || self.shape == [0] || self.shape.get(1..) == Some(item)) {
            let many = item.first().map_or("(n,)".into(), |width| format!("(n, {width})"));
            return Err(self.misshapen(&many)?);
        }
        let arguments = (&self.array, numpy::dtype::<N>(py), "CA");
        let array = py.import("numpy")?.call_method1("require", arguments)?;
        let array = array.cast_into::<PyArrayDyn<N>>().map_err(PyErr::from)?;
        let array = array.try_readonly().map_err(invalid)?;
        let items = array.as_slice().map_err(invalid)?.chunks_exact(item.iter().product());
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.push(read(item)?);
        }
        Ok(Column { name, values, is_shared })
    }

    pub fn scalars<N: Number>(&self) -> Result<Column<N>> {
        self.column(&[], |number| Ok(number[0]))
    }

    pub fn vectors<V: Dimension>(&self) -> Result<Column<V>> {
        self.column(&[V::DIM], |numbers| Ok(V::from_numbers(numbers)))
    }

    pub fn rotations<V: Dimension>(&self) -> Result<Column<V::Rotation>> {
        self.column(V::ROTATION, |numbers| Ok(V::rotation(numbers)))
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
        Ok(self.column(&[WIDTH], read)?.values)
    }

    fn narrow<I: TryFrom<i64>>(&self, number: i64) -> Result<I> {
        let (name, range) = (self.name, std::any::type_name::<I>());
        I::try_from(number)
            .map_err(|_| invalid(format_args!("{name} holds {number}, which is no {range}")))
    }

    /// One vector. A number stands for that on every axis.
    pub fn vector<V: Dimension>(&self) -> Result<V> {
        match self.shape[..] {
            [] => Ok(V::from_numbers(&[self.scalars()?.get(0); 3])),
            [dim] if dim == V::DIM => Ok(self.vectors()?.get(0)),
            _ => Err(self.misshapen(&format!("({},)", V::DIM))?),
        }
    }
}

impl<T> Column<T> {
    pub fn shared(value: T) -> Self {
        Self { name: "", values: vec![value], is_shared: true }
    }

    /// An optional argument.
    pub fn read<'py>(
        name: &'static str,
        value: Option<&Object<'py>>,
        default: T,
        read: impl FnOnce(&Array<'py>) -> Result<Self>,
    ) -> Result<Self> {
        value.map_or(Ok(Self::shared(default)), |value| read(&Array::new(name, value)?))
    }

    pub fn each(name: &'static str, values: Vec<T>) -> Self {
        Self { name, values, is_shared: false }
    }

    /// The number of rows, unless it fits any.
    pub fn rows(&self) -> Option<usize> {
        (!self.is_shared).then_some(self.values.len())
    }

    /// Checks that it fits `rows`.
    pub fn of(self, rows: usize) -> Result<Self> {
        match self.rows().filter(|&ours| ours != rows) {
            Some(ours) => {
                Err(invalid(format_args!("{} has {ours} rows; expected {rows}", self.name)))
            }
            None => Ok(self),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> T
    where
        T: Clone,
    {
        self.values[if self.is_shared { 0 } else { row }].clone()
    }
}

pub fn spaces(spaces: Option<&Object>) -> Result<Column<Option<u32>>> {
    let read = |array: &Array| {
        array.column(&[], |number| (number[0] != -1).then(|| array.narrow(number[0])).transpose())
    };
    Column::read("spaces", spaces, None, read)
}

pub fn period<V: Dimension>(lengths: Option<&Object>) -> Result<Period<V>> {
    let Some(lengths) = lengths else { return Ok(Period::default()) };
    Ok(Period::new(Array::new("period", lengths)?.vector()?)?)
}

/// An array of items of the shape `item`, with no copy.
pub fn to_array<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    item: &[usize],
) -> Result<Object<'py>> {
    let shape = [&[values.len() / item.iter().product::<usize>()], item].concat();
    Ok(values.into_pyarray(py).reshape(shape)?.into_any())
}
