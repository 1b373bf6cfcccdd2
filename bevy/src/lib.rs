// In Markdown the first definition of a label wins, so these replace the README's paths in rustdoc.
//! [characters]: https://docs.rs/jostle/latest/jostle/guide/characters/index.html
//! [performance#bevy-and-python]: https://docs.rs/jostle/latest/jostle/guide/index.html#in-the-repository
//! [performance#games]: https://docs.rs/jostle/latest/jostle/guide/index.html#in-the-repository
//! [shapes]: https://docs.rs/jostle/latest/jostle/guide/shapes/index.html
//! [world#bodies]: https://docs.rs/jostle/latest/jostle/guide/world/index.html#bodies
//! [world#rollback]: https://docs.rs/jostle/latest/jostle/guide/world/index.html#rollback
//!
#![doc = include_str!("../README.md")]

mod character;
mod collider;
mod collisions;
mod debug;
mod disabling;
mod events;
#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(feature = "mesh")]
mod hierarchy;
#[cfg(feature = "mesh")]
mod mesh;
mod neighbours;
mod placement;
mod plugin;
mod primitives;
mod rollback;
mod roots;
mod spatial_query;
mod sync;
mod world;

pub use character::{
    Character, Character2, Character3, CharacterMover, CharacterMover2, CharacterMover3,
};
pub use collider::{Collider, Collider2, Collider3};
pub use collisions::{Collisions, Collisions2, Collisions3};
pub use debug::{DebugLines, DebugLines2, DebugLines3, LineKind};
pub use events::{CollisionBegan, CollisionEnded};
#[cfg(feature = "gizmos")]
pub use gizmos::{JostleDebugPlugin, JostleGizmos};
#[cfg(feature = "mesh")]
pub use hierarchy::{ColliderHierarchy, MeshCollider};
pub use jostle;
pub use neighbours::{NeighbourQuery, NeighbourQuery2, NeighbourQuery3};
pub use plugin::{JostlePlugin, JostleSystems};
pub use primitives::ToShape;
pub use roots::ColliderRoot;
pub use spatial_query::{SpatialFilter, SpatialQuery, SpatialQuery2, SpatialQuery3};
pub use world::{CollisionWorld, CollisionWorld2, CollisionWorld3};
