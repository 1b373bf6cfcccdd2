//! The GPU back end: the device, the passes that run the shaders, and searches of the host's bodies.

mod backend;
mod body;
mod device;
mod passes;
mod upload;

pub(crate) use backend::{GpuBackend, Submission};
pub(crate) use device::buffers::{Binding, Buffers};
pub use device::context::Gpu;
pub(crate) use device::open::{open, open_blocking};
pub(crate) use device::readback::{Readback, Staging, Times};
pub(crate) use device::recorder::Recorder;
pub(crate) use passes::neighbours::{record_neighbours, record_targets};
pub(crate) use passes::output::{Header, Output};
pub(crate) use passes::pairs::{Input, record_lists, record_pairs, record_static};
pub(crate) use passes::params::{ColumnParams, Params, Stamp};

#[cfg(test)]
mod tests;
