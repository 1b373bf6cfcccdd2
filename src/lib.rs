//! Collision detection in 2D and 3D.

pub use glam;

mod error;
mod space;
mod threads;
pub use error::{Error, ErrorKind, Result};
pub use space::{Pose, Pose2, Pose3, Vector};

mod bounds;
pub use bounds::{Aabb, Aabb2, Aabb3, Obb, Obb2, Obb3, Sphere, Sphere2, Sphere3};

mod construct;
pub use construct::decompose_polygon;

mod tree;

mod adapter;
mod backend;
mod broad;
#[cfg_attr(not(feature = "gpu"), path = "gpu/absent.rs")]
mod gpu;
mod harvest;
mod neighbours;
mod records;
mod shared;
mod sort;
mod stats;
pub use backend::{Backend, BackendInfo};
pub use broad::{Bounds, Bounds2, Bounds3, BroadPhase, BroadPhase2, BroadPhase3, PendingPairs};
pub use neighbours::{
    Agent, Agent2, Agent3, Lists, Neighbours, Neighbours2, Neighbours3, Target, Target2, Target3,
};
pub use stats::{Stage, Stats};
#[cfg(feature = "gpu")]
pub use wgpu;
#[cfg(feature = "gpu")]
pub mod embed;

mod shape;
mod tolerance;
pub use shape::{Shape, Shape2, Shape3, Support};

mod narrow;
pub use narrow::{
    Contact, Contact2, Contact3, Manifold, Manifold2, Manifold3, ManifoldPoint, ManifoldPoint2,
    ManifoldPoint3, Posed, Posed2, Posed3, Separation, Separation2, Separation3,
};

mod world;
pub use world::{
    Body, Body2, Body3, BodyId, Detail, Pair, PendingStep, PendingStep2, PendingStep3, Query,
    Query2, Query3, Step, Step2, Step3, World, World2, World3,
};

mod cast;
pub use cast::{Hit, Hit2, Hit3, Impact, Impact2, Impact3, Ray, Ray2, Ray3};

#[cfg(all(doctest, feature = "gpu"))]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/world.md")]
struct WorldGuide;
