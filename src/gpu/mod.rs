//! The GPU back end: the device, its buffers, and the passes that run the shaders.

mod backend;
mod context;
mod index;
mod kernels;
mod open;
mod output;
mod params;
mod readback;
mod recorder;
mod scan;
mod tree;
mod upload;

pub(crate) use backend::{GpuBackend, Submission};
pub use context::Gpu;
pub(crate) use index::{AccelerationStructure, Input};
pub(crate) use open::{open, open_blocking};
pub(crate) use output::{Header, Output};
pub(crate) use params::{ColumnParams, Params};
pub(crate) use readback::{Readback, Staging};
pub(crate) use recorder::{Binding, GrowableBuffer, Recorder};

#[cfg(test)]
mod tests;
