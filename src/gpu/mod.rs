//! The GPU back end: the device, the passes that run the shaders, and searches of the host's bodies.

mod backend;
mod body;
mod device;
mod field;
mod geometry;
mod hull;
mod level;
pub(crate) mod numbers;
mod params;
mod passes;
mod refit;
mod rows;
mod store;
mod upload;

pub(crate) use backend::{GpuBackend, Submission};
pub(crate) use body::{Filter, PoseRow};
pub(crate) use device::buffers::{Binding, Buffers};
pub use device::context::Gpu;
pub(crate) use device::errors::device_failed;
pub(crate) use device::kernels::Kernel;
pub(crate) use device::names::{Buffer, Name, Role};
pub(crate) use device::namespace::query_source;
pub(crate) use device::open::{open, open_blocking};
pub(crate) use device::readback::{Readback, Staging, Times};
pub(crate) use device::receipt::if_dropped;
pub(crate) use device::recorder::Recorder;
pub(crate) use level::{LevelBody, upload_level};
pub(crate) use params::{COLUMNS, ColumnParams, Params, Stamp};
pub(crate) use passes::columns::Columns;
pub(crate) use passes::contacts::{
    ContactRow, Needs, PartPair, Patch, allocate_contacts, record_contacts,
};
pub(crate) use passes::input::Input;
pub(crate) use passes::lists::{Lists, record_lists};
pub(crate) use passes::neighbours::{record_neighbours, record_targets};
pub(crate) use passes::output::{Header, Output};
pub(crate) use passes::pairs::{record_level, record_pairs, record_static};
pub(crate) use passes::queries::{
    HitRow, NearestRow, check_tree, record_answers, record_moving_tree,
};
pub(crate) use passes::soft::{SoftContactRow, record_elements, upload_elements};
pub(crate) use store::Store;

#[cfg(test)]
mod tests;
