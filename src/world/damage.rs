//! The error that the readers of a stored world share.

use crate::error::{Error, ErrorKind};

/// The error for stored data that no world could have written.
pub(super) fn damaged(fault: &str) -> Error {
    Error::new(ErrorKind::InvalidInput, format!("the stored world is damaged: {fault}"))
}
