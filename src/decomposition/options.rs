//! The limits of a decomposition.

use glam::Vec3;

use crate::error::{Error, Result};
use crate::shape::check_max_corners;

/// Joining parts takes a time that grows with the square of their number.
const MAX_PARTS: usize = 1024;

/// Limits for a [`ConvexDecomposition`](super::ConvexDecomposition). It has as few parts as keep within
/// the error, or else as many as are allowed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DecompositionOptions {
    pub(super) max_error: f32,
    pub(super) max_parts: usize,
    pub(super) max_corners: usize,
}

impl Default for DecompositionOptions {
    fn default() -> Self {
        Self { max_error: 0.03, max_parts: 64, max_corners: 32 }
    }
}

impl DecompositionOptions {
    /// How far the parts may stray from the mesh, as a share of the diagonal of its box. It starts at
    /// 0.03. With 0 the count alone decides, and the parts hold as little volume as they can.
    #[must_use]
    pub fn with_max_error(self, max_error: f32) -> Self {
        Self { max_error, ..self }
    }

    /// From 1 to 1,024. It starts at 64, and holds even if the error is then too large.
    #[must_use]
    pub fn with_max_parts(self, max_parts: usize) -> Self {
        Self { max_parts, ..self }
    }

    /// Of each part. It is at least 8, and starts at 32.
    #[must_use]
    pub fn with_max_corners(self, max_corners: usize) -> Self {
        Self { max_corners, ..self }
    }

    pub(super) fn checked(self) -> Result<Self> {
        check_max_corners::<Vec3>(self.max_corners)?;
        if !(0.0..=1.0).contains(&self.max_error) {
            let remedy = "use a share of the mesh's diagonal, from 0 to 1";
            return Err(Error::invalid("max_error", self.max_error, remedy));
        } else if !(1..=MAX_PARTS).contains(&self.max_parts) {
            return Err(Error::invalid("max_parts", self.max_parts, "use 1 to 1,024"));
        }
        Ok(self)
    }
}
