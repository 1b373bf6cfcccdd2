//! The dispatches that make up each search. The kernels are in `shaders/`.

pub(super) mod bvh;
pub(super) mod columns;
pub(super) mod contacts;
pub(super) mod grid;
mod history;
pub(super) mod lists;
pub(super) mod neighbours;
pub(super) mod output;
pub(super) mod pairs;
pub(super) mod params;
pub(super) mod queries;
pub(super) mod scan;
pub(super) mod soft;
