//! The narrow phase: exact queries on two posed shapes.
//!
//! `posed` takes the call, `parts` breaks composite shapes into pairs of convex ones, and `pair`
//! picks the algorithm for each. All of it runs in double precision, in coordinates that have the
//! world's axes and their origin at the first shape; 2D is the plane z = 0.

mod boxes;
pub(crate) mod closed;
mod contact;
mod epa;
mod feature;
mod gjk;
mod manifold;
pub(crate) mod pair;
pub(crate) mod parts;
mod polygons;
mod posed;
mod rectangles;
mod scratch;
pub(crate) mod seams;
mod simplex;

pub use contact::{
    Contact, Contact2, Contact3, Manifold, Manifold2, Manifold3, ManifoldPoint, ManifoldPoint2,
    ManifoldPoint3, Separation, Separation2, Separation3,
};
pub use posed::{Posed, Posed2, Posed3};
