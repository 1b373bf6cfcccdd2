//! Collision detection for thousands to millions of bodies, in 2D and 3D.
//!
//! The broad phase runs in compute shaders through wgpu, or with SIMD on the CPU, and the results are the same
//! bit for bit. jostle detects collisions, and leaves the physics to you. The [`guide`] explains each feature.
//!
//! ```
//! use jostle::{Backend, Body, Shape3, World3, glam::Vec3};
//!
//! let mut world = World3::new(Backend::auto())?;
//! let ball = Shape3::sphere(0.5)?;
//! world.insert(Body::new(&ball).at(Vec3::ZERO))?;
//! world.insert(Body::new(&ball).at(Vec3::X * 0.8))?;
//! assert_eq!(world.step()?.overlaps().len(), 1);
//! # Ok::<(), jostle::Error>(())
//! ```
//!
//! | To | Start from |
//! |---|---|
//! | Find the overlaps, contacts and events of many bodies, and cast rays at them | [`World`] |
//! | Move a character along walls, up steps and over the ground | [`Mover`] |
//! | Test two shapes, without a world or a GPU | [`Shape::at`] |
//! | Check a robot's configurations and moves, and find their clearance | [`CollisionChecker`] |
//! | Load a mesh from an OBJ, STL, PLY, OFF, COLLADA or glTF file | `MeshFile`, with the `files` feature |
//! | Turn any mesh into convex parts for a moving body | [`Shape::convex_decomposition`] |
//! | Find the pairs of your own boxes and spheres | [`BroadPhase`] |
//! | Find the neighbours of every agent in a crowd | [`Neighbours`] |
//! | Find the collisions within cloth, rods and soft bodies | [`SoftMesh`] |
//! | Step many separate worlds at once, or make space wrap around | [`Body::with_space`], [`Period`] |
//! | Choose between the GPU and the CPU | [`Backend`] |
//! | Work on a renderer's device, or in its buffers | The `embed` module, with the `gpu` feature |
//!
//! The type parameter `V` is a [`Vector`], which makes a type 2D or 3D. Most types have aliases such as
//! [`World2`] and [`World3`].

pub use glam;
#[cfg(feature = "gpu")]
pub use wgpu;

// Foundations.
mod error;
#[cfg_attr(
    not(feature = "gpu"),
    allow(dead_code, reason = "only `gpu` uses one of the tolerances")
)]
mod math;
mod stats;
mod util;
pub use error::{Error, ErrorKind, Result};
pub use math::{
    Aabb, Aabb2, Aabb3, Obb, Obb2, Obb3, Period, Period2, Period3, Pose, Pose2, Pose3, Sphere,
    Sphere2, Sphere3, Vector,
};
pub use stats::{Stage, Stats};

// Geometry, which knows no GPU.
mod bvh;
mod query;
#[cfg_attr(
    not(feature = "gpu"),
    allow(dead_code, unused_imports, reason = "only `gpu` reads the views of nodes and tiles")
)]
mod shape;
pub use query::{
    CastOptions, Contact, Contact2, Contact3, Hit, Hit2, Hit3, Impact, Impact2, Impact3, Manifold,
    Manifold2, Manifold3, ManifoldPoint, ManifoldPoint2, ManifoldPoint3, PartIndex, Posed, Posed2,
    Posed3, Ray, Ray2, Ray3, Separation, Separation2, Separation3,
};
pub use shape::{
    MassProperties, MassProperties2, MassProperties3, Shape, Shape2, Shape3, ShapeKind, Support,
    TriangleMesh, TriangleMesh2, TriangleMesh3, decompose_polygon,
};

// Convex parts of meshes.
mod decomposition;
pub use decomposition::{ConvexDecomposition, DecompositionOptions};

// Bodies in many configurations.
mod checker;
pub use checker::{CollisionChecker, CollisionChecker2, CollisionChecker3};

// Meshes from files.
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
pub use files::{MeshFile, MeshGroup};

// Searches, which know no shapes.
mod backend;
mod broad;
#[cfg(feature = "gpu")]
pub mod embed;
#[cfg_attr(not(feature = "gpu"), path = "gpu/absent.rs")]
mod gpu;
mod neighbours;
mod protocol;
pub use backend::{Backend, BackendInfo};
pub use broad::{Bounds, Bounds2, Bounds3, BroadPhase, BroadPhase2, BroadPhase3, PendingPairs};
pub use neighbours::{
    Agent, Agent2, Agent3, Lists, Neighbours, Neighbours2, Neighbours3, Target, Target2, Target3,
};

// Meshes that deform.
mod soft;
pub use soft::{
    Collision, Element, Proximity, Proximity2, Proximity3, SafeStep, SoftMesh, SoftMesh2, SoftMesh3,
};

// The world, which joins the two.
mod world;
pub use world::{
    Body, Body2, Body3, BodyId, Detail, Pair, PendingStep, PendingStep2, PendingStep3, Query,
    Query2, Query3, Step, Step2, Step3, World, World2, World3,
};

// Characters, which move through a world.
mod mover;
pub use mover::{Ground, Ground2, Ground3, Move, Move2, Move3, Mover, Mover2, Mover3};

// The manual, which exists only for rustdoc.
#[cfg(any(doc, doctest))]
pub mod guide;
