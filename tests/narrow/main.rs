//! Shapes and pair queries, through the public API.

mod concave;
mod construction;
mod convex;
mod degenerate;
mod editing;
mod floors;
mod inspection;
mod kernels;
mod laws;
mod levels;
mod manifolds;
mod parts;
mod resting;
mod samples;
mod seams;
#[cfg(feature = "serde")]
mod serial;
mod solids;
mod trials;
#[path = "../cast/zoo.rs"]
mod zoo;
