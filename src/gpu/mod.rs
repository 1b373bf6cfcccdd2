//! The GPU back end: the device, the passes that run the shaders, and searches of the host's bodies.

mod backend;
mod body;
mod device;
mod geometry;
mod hull;
mod passes;
mod upload;

pub(crate) use backend::{GpuBackend, Submission};
pub(crate) use body::{Filter, PoseRow};
pub(crate) use device::buffers::{Binding, Buffers};
pub use device::context::Gpu;
pub(crate) use device::errors::device_failed;
pub(crate) use device::open::{open, open_blocking};
pub(crate) use device::readback::{Readback, Staging, Times};
pub(crate) use device::recorder::Recorder;
pub(crate) use geometry::{Row, ShapeRows, check_rows};
pub(crate) use passes::contacts::{
    Composites, ContactRow, Needs, PartPair, Patch, record_contacts,
};
pub(crate) use passes::lists::record_lists;
pub(crate) use passes::neighbours::{record_neighbours, record_targets};
pub(crate) use passes::output::{Header, Output};
pub(crate) use passes::pairs::{Input, record_pairs, record_static};
pub(crate) use passes::params::{ColumnParams, Params, Stamp};
pub(crate) use passes::rays::{RayRow, record_ray_targets, record_rays};

#[cfg(test)]
mod tests;
