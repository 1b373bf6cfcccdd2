//! Working on a renderer's own device. This is the only module whose signatures hold wgpu's types.
//!
//! Make a [`Gpu`] from the host's device. `Backend::from(&gpu)` then puts a world, a broad phase or
//! a neighbour search on it. For bodies that live in the host's buffers, [`GpuBroadPhase`] and
//! [`GpuNeighbours`] record into the host's encoder and leave their results in [`GpuPairs`], for
//! the host's shaders. A [`GpuWorld`] goes on to the contacts of true shapes, and answers queries, in
//! batches or in the host's own shaders. A [`GpuSoftMesh`] finds the collisions within cloth.
//! They submit nothing, and read nothing back unless asked.

mod answers;
mod capacity;
mod column;
mod contacts;
mod pairs;
mod queries;
mod query_source;
mod ray_batch;
mod report;
mod results;
mod search;
mod soft;
mod soft_contacts;
mod source;
mod topology;
mod world;
mod world_source;

pub use answers::{GpuHits, GpuNearest};
pub use column::Column;
pub use contacts::GpuContacts;
pub use pairs::GpuPairs;
pub use queries::query_wgsl;
pub use query_source::{PointSource, RaySource};
pub use report::{PendingReport, Report, Status};
pub use search::{GpuBroadPhase, GpuNeighbours};
pub use soft::{GpuSoftMesh, GpuSoftMesh2, GpuSoftMesh3};
pub use soft_contacts::GpuSoftContacts;
pub use source::{AgentSource, Source};
pub use world::{GpuWorld, GpuWorld2, GpuWorld3};
pub use world_source::BodySource;

pub use crate::gpu::Gpu;

crate::gpu::numbers::wgsl_constants!("shared/host", u32: JOSTLE_LEVEL);

/// Body `i` of a [`GpuWorld`]'s level has the number `LEVEL + i`, however many bodies move. WGSL calls it `JOSTLE_LEVEL`.
pub const LEVEL: u32 = JOSTLE_LEVEL;

/// WGSL declarations for shaders that read [`GpuPairs`], [`GpuContacts`], [`GpuSoftContacts`], [`GpuHits`] or
/// [`GpuNearest`]: put this text before your own.
///
/// ```wgsl
#[doc = include_str!("../../shaders/shared/host.wgsl")]
/// ```
pub const WGSL: &str = include_str!("../../shaders/shared/host.wgsl");
