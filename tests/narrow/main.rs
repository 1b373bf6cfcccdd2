//! Shapes and pair queries, through the public API.

mod concave;
mod construction;
mod convex;
mod decomposition;
mod degenerate;
mod editing;
mod enclosing;
mod floors;
mod holes;
mod inspection;
mod kernels;
mod laws;
mod levels;
mod manifolds;
mod models;
mod parts;
mod resting;
mod rounding;
mod samples;
mod seams;
#[cfg(feature = "serde")]
mod serial;
mod solids;
mod trials;
mod wireframe;
#[path = "../cast/zoo.rs"]
mod zoo;
