//! The narrow phase: exact queries on two posed shapes.
//!
//! `posed` takes the call, `sub_shapes` breaks composite shapes into pairs of convex ones, and
//! `convex` answers for each. All of it runs in double precision, in coordinates that have the
//! world's axes and their origin at the first shape; 2D is the plane z = 0.

mod cast;
mod convex;
mod internal_edges;
mod manifold;
mod posed;
mod results;
mod sub_shapes;
pub(crate) mod wide;

pub use cast::{Hit, Hit2, Hit3, Impact, Impact2, Impact3, Ray, Ray2, Ray3};
pub use posed::{Posed, Posed2, Posed3};
pub use results::{
    Contact, Contact2, Contact3, Manifold, Manifold2, Manifold3, ManifoldPoint, ManifoldPoint2,
    ManifoldPoint3, Separation, Separation2, Separation3,
};
