//! wgpu's descriptors, written once, so that a pass reads as its buffers and its dispatches.

pub(super) mod buffers;
pub(super) mod context;
pub(super) mod errors;
pub(super) mod kernels;
pub(super) mod names;
pub(super) mod namespace;
pub(super) mod open;
pub(super) mod pipeline;
pub(super) mod readback;
pub(super) mod receipt;
pub(super) mod recorder;
