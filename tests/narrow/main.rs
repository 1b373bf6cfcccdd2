//! Shapes and pair queries, through the public API.

mod concave;
mod construction;
mod convex;
mod degenerate;
mod floors;
mod kernels;
mod manifolds;
mod resting;
mod samples;
mod seams;
#[cfg(feature = "serde")]
mod serial;
