//! Errors as Python's exceptions.

use std::fmt::Display;

use jostle::ErrorKind;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pub struct Error(PyErr);

pub type Result<T> = std::result::Result<T, Error>;

pub fn invalid(cause: impl Display) -> Error {
    Error(PyValueError::new_err(cause.to_string()))
}

/// Names the row of an array that an error is about.
pub fn in_row(row: usize) -> impl Fn(jostle::Error) -> Error {
    move |error| invalid(format_args!("row {row}: {error}"))
}

impl From<jostle::Error> for Error {
    fn from(error: jostle::Error) -> Self {
        match error.kind() {
            ErrorKind::PairLimit => invalid(format_args!("{error} (in Python, `pair_limit`)")),
            _ => invalid(error),
        }
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}
