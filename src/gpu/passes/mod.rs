//! The dispatches that make up each search. The kernels are in `shaders/`.
//!
//! A `record_*` function first allocates and clears the buffers that it writes, and then records its compute passes.
//! A function that takes a `Pass` only adds dispatches to it.

pub(super) mod bvh;
pub(super) mod columns;
pub(super) mod contacts;
mod counts;
mod grid;
mod history;
pub(super) mod input;
pub(super) mod lists;
pub(super) mod neighbours;
pub(super) mod output;
pub(super) mod pairs;
pub(super) mod queries;
pub(super) mod scan;
pub(super) mod soft;
