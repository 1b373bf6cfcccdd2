//! Errors as Python's exceptions.

use std::fmt::Display;
use std::io;

use jostle::ErrorKind;
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};

pub struct Error(Box<PyErr>);

pub type Result<T> = std::result::Result<T, Error>;

pub fn invalid(cause: impl Display) -> Error {
    PyValueError::new_err(cause.to_string()).into()
}

pub fn wrong_type(cause: impl Display) -> Error {
    PyTypeError::new_err(cause.to_string()).into()
}

pub fn failed(cause: impl Display) -> Error {
    PyRuntimeError::new_err(cause.to_string()).into()
}

/// Names the row of an array that an error is about.
pub fn in_row(row: usize) -> impl Fn(jostle::Error) -> Error {
    move |error| invalid(format_args!("row {row}: {error}"))
}

/// An empty list with room for `count`. A few short arguments can ask for more than there is.
pub fn with_room<T>(count: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    match list.try_reserve_exact(count) {
        Ok(()) => Ok(list),
        Err(_) => Err(PyMemoryError::new_err(format!("no room for {count} answers")).into()),
    }
}

impl From<jostle::Error> for Error {
    fn from(error: jostle::Error) -> Self {
        if let Some(cause) = error.io_kind() {
            return PyErr::from(io::Error::new(cause, error.to_string())).into();
        }
        match error.kind() {
            ErrorKind::PairLimit => invalid(format_args!("{error} (in Python, `pair_limit`)")),
            ErrorKind::NoAdapter | ErrorKind::Device => failed(error),
            _ => invalid(error),
        }
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(Box::new(error))
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        *error.0
    }
}
