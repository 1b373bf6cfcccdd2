//! Seeded scenes for tests, examples, the viewer and benchmarks.
//!
//! A scene is plain data, so that a renderer or another library can build its own shapes from it.
//! Its density is the same for any body count, and its bodies are in no spatial order. Lengths are
//! in metres, y is up, and speeds are per frame. A scene is the same, bit for bit, on every platform.

pub mod answers;
#[cfg(feature = "gpu")]
pub mod cloth;
#[cfg(feature = "gpu")]
pub mod debris;
mod form;
mod framing;
#[cfg(feature = "gpu")]
pub mod host;
mod kind;
mod layouts;
#[cfg(feature = "gpu")]
pub mod resident;
mod scene;
pub mod shoal;
pub mod solver;
mod space;
#[cfg(feature = "gpu")]
pub mod sparks;
#[cfg(feature = "gpu")]
mod view;

pub use form::Form;
pub use kind::{AnyScene, Kind};
pub use layouts::{
    clusters, crowd, gas, grains, grid_triangles, mixed, pile, plaza, resting, town2, town3,
};
pub use scene::{Body, Scene};
pub use space::Space;
