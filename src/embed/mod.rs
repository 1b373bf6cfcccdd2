//! Working on a renderer's own device. This is the only module whose signatures hold wgpu's types.
//!
//! Make a [`Gpu`] from the host's device. `Backend::from(&gpu)` then puts a world, a broad phase or
//! a neighbour search on it. For bodies that live in the host's buffers, [`GpuBroadPhase`] and
//! [`GpuNeighbours`] record into the host's encoder and leave their results in [`GpuPairs`], for
//! the host's shaders. A [`GpuWorld`] goes on to the contacts of true shapes, and casts rays. They
//! submit nothing, and read nothing back unless asked.

mod column;
mod contacts;
mod hits;
mod pairs;
mod ray_batch;
mod report;
mod results;
mod search;
mod shapes;
mod source;
mod topology;
mod world;
mod world_source;

pub use column::Column;
pub use contacts::GpuContacts;
pub use hits::GpuHits;
pub use pairs::GpuPairs;
pub use report::{PendingReport, Report, Status};
pub use search::{GpuBroadPhase, GpuNeighbours};
pub use source::{AgentSource, Source};
pub use world::{GpuWorld, GpuWorld2, GpuWorld3};
pub use world_source::{BodySource, RaySource};

pub use crate::gpu::Gpu;

/// WGSL declarations for shaders that read [`GpuPairs`], [`GpuContacts`] or [`GpuHits`]:
/// put this text before your own.
///
/// ```wgsl
#[doc = include_str!("../../shaders/shared/host.wgsl")]
/// ```
pub const WGSL: &str = include_str!("../../shaders/shared/host.wgsl");
