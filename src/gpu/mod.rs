//! The GPU back end: the device, its buffers, and the passes that run the shaders.

mod context;
mod index;
mod kernels;
mod open;
mod output;
mod params;
mod readback;
mod recorder;
mod remote;
mod scan;
mod tree;
mod upload;

pub use context::Gpu;
pub(crate) use index::{Feed, Index};
pub(crate) use open::{open, open_blocking};
pub(crate) use output::{Header, Output};
pub(crate) use params::{ColumnParams, Params};
pub(crate) use readback::{Readback, Staging};
pub(crate) use recorder::{Binding, Recorder, Store};
pub(crate) use remote::{Flight, Remote};

#[cfg(test)]
mod tests;
