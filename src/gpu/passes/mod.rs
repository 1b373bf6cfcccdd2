//! The dispatches that make up each search. The kernels are in `shaders/`.

pub(super) mod bvh;
pub(super) mod contacts;
pub(super) mod grid;
pub(super) mod lists;
pub(super) mod neighbours;
pub(super) mod output;
pub(super) mod pairs;
pub(super) mod params;
pub(super) mod rays;
pub(super) mod scan;
mod spaces;
