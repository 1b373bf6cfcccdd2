//! The one error type.

use std::fmt::{self, Debug, Display};
use std::io;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Its message names the body, the value and the remedy.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    /// What it is of, such as a body, and that one's index.
    subject: Option<(&'static str, usize)>,
    field: Option<&'static str>,
    io_kind: Option<io::ErrorKind>,
    message: String,
}

/// The class of an [`Error`], for programs that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value that describes nothing, such as a NaN, a negative size or a zero quaternion.
    InvalidInput,
    /// A handle to a removed body, or a pending step that can't be collected any more.
    Stale,
    /// The adapter that was demanded is missing.
    NoAdapter,
    /// There are more candidates or neighbours than the limit allows. A candidate is a pair whose
    /// bounds meet, even if its shapes do not touch or a world's filter drops it.
    PairLimit,
    /// There are more bodies than the back end can hold.
    BodyLimit,
    /// The device was lost, ran out of memory or did not finish its work.
    Device,
    /// A file could not be read.
    Io,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { kind, subject: None, field: None, io_kind: None, message }))
    }

    #[cfg(feature = "files")]
    pub(crate) fn io(cause: io::ErrorKind, message: String) -> Self {
        let mut error = Self::new(ErrorKind::Io, message);
        error.0.io_kind = Some(cause);
        error
    }

    /// Reads "`field` is `value`: `remedy`".
    #[cold]
    pub(crate) fn invalid(field: &'static str, value: impl Display, remedy: &str) -> Self {
        let mut error = Self::new(ErrorKind::InvalidInput, format!("{field} is {value}: {remedy}"));
        error.0.field = Some(field);
        error
    }

    #[cold]
    pub(crate) fn over_pair_limit(limit: usize) -> Self {
        let remedy = "spread the bodies out, keep them apart with layers, or raise the limit with `with_pair_limit`";
        let counted = "it counts candidates, which are all pairs whose bounds meet, touching or not, or in a neighbour search the neighbours";
        Self::new(
            ErrorKind::PairLimit,
            format!("there are more pairs than the limit of {limit} ({counted}): {remedy}"),
        )
    }

    #[cold]
    pub(crate) fn of(mut self, noun: &'static str, index: usize) -> Self {
        self.0.subject = Some((noun, index));
        self
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The index of the body, target or agent at fault, if there is one. For a body that was
    /// refused by `insert`, it is the index that it would have had.
    pub fn index(&self) -> Option<usize> {
        self.0.subject.map(|(_, index)| index)
    }

    /// Why a file could not be read, if that is the fault.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io_kind
    }

    /// The name of the field or argument at fault, if there is one.
    pub fn field(&self) -> Option<&str> {
        self.0.field
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((noun, index)) = self.0.subject {
            write!(f, "{noun} {index}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

// `main` and `unwrap` print this form, so it reads as a sentence too.
impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}
