//! The values of an argument, and numpy's rule for broadcasting several.

use std::sync::Arc;

use crate::error::{Result, invalid};

/// An array of values in C order, or one value for all rows.
pub struct Column<T> {
    pub name: &'static str,
    pub values: Vec<T>,
    /// The array's shape without the axes of one value. It is empty for one value.
    pub shape: Vec<usize>,
}

impl<T> Column<T> {
    pub fn shared(value: T) -> Self {
        Self { name: "", values: vec![value], shape: Vec::new() }
    }

    pub fn each(name: &'static str, values: Vec<T>) -> Self {
        Self { name, shape: vec![values.len()], values }
    }

    /// The number of rows, unless it fits any.
    pub fn rows(&self) -> Option<usize> {
        self.shape.first().copied()
    }

    /// Its values, if it has no more than one axis.
    pub fn list(self) -> Result<Vec<T>> {
        self.check_flat()?;
        Ok(self.values)
    }

    /// Checks that it has `rows` rows, or one value for all.
    pub fn of(self, rows: usize) -> Result<Self> {
        self.check_flat()?;
        match self.rows().filter(|&ours| ours != rows) {
            Some(ours) => {
                Err(invalid(format_args!("{} has {ours} rows; expected {rows}", self.name)))
            }
            None => Ok(self),
        }
    }

    fn check_flat(&self) -> Result<()> {
        if self.shape.len() <= 1 {
            return Ok(());
        }
        let (name, shape) = (self.name, tuple(&self.shape));
        Err(invalid(format_args!("{name} has shape {shape} in rows; expected one list of rows")))
    }

    #[inline]
    pub fn get(&self, row: usize) -> T
    where
        T: Clone,
    {
        self.values[if self.shape.is_empty() { 0 } else { row }].clone()
    }

    /// What [`broadcast`] takes.
    pub fn outline(&self) -> (&'static str, &[usize]) {
        (self.name, &self.shape)
    }
}

/// A shape as Python prints it.
pub fn tuple(shape: &[usize]) -> String {
    let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

/// The shape that these named shapes all stretch to.
pub fn broadcast(outlines: &[(&str, &[usize])]) -> Result<Vec<usize>> {
    let axes = outlines.iter().map(|(_, shape)| shape.len()).max().unwrap_or(0);
    let mut common = vec![1; axes];
    for (place, (name, shape)) in outlines.iter().enumerate() {
        for (length, &own) in common.iter_mut().rev().zip(shape.iter().rev()) {
            if *length == 1 {
                *length = own;
            } else if own != 1 && own != *length {
                let (own, others) = (tuple(shape), tuple(&broadcast(&outlines[..place])?));
                return Err(invalid(format_args!(
                    "{name} has shape {own} in rows, which does not fit the {others} of the rest"
                )));
            }
        }
    }
    match common.iter().try_fold(1_usize, |rows, &length| rows.checked_mul(length)) {
        Some(_) => Ok(common),
        None => Err(invalid(format_args!("the shape {} has too many rows", tuple(&common)))),
    }
}

/// A column that is stretched to a shape from [`broadcast`], with no copy.
pub struct Stretched<T> {
    column: Arc<Column<T>>,
    layout: Layout,
}

enum Layout {
    Shared,
    Same,
    /// From the last axis to the first, its length and the column's stride along it.
    Strided(Vec<(usize, usize)>),
}

impl<T> Stretched<T> {
    pub fn new(column: impl Into<Arc<Column<T>>>, shape: &[usize]) -> Self {
        let column = column.into();
        let layout = if column.values.len() == 1 {
            Layout::Shared
        } else if column.shape == shape {
            Layout::Same
        } else {
            let mut stride = 1;
            let mut axes = Vec::new();
            for (&length, &own) in shape.iter().rev().zip(column.shape.iter().rev()) {
                axes.push((length, if own == 1 { 0 } else { stride }));
                stride *= own;
            }
            Layout::Strided(axes)
        };
        Self { column, layout }
    }

    #[inline]
    pub fn get(&self, mut row: usize) -> &T {
        let index = match &self.layout {
            Layout::Shared => 0,
            Layout::Same => row,
            Layout::Strided(axes) => axes.iter().fold(0, |index, &(length, stride)| {
                let place = row % length;
                row /= length;
                index + place * stride
            }),
        };
        &self.column.values[index]
    }
}
