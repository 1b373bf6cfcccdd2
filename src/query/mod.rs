//! The narrow phase: exact queries on two posed shapes.
//!
//! `posed` takes the call, `sub_shapes` breaks composite shapes into pairs of `leaves`, `convex`
//! answers for each, `interior` adds what is inside a solid, and `surface` keeps the contacts that
//! are real. All of it runs in double precision, in coordinates that have the
//! world's axes and their origin at the first shape; 2D is the plane z = 0.

mod cast;
mod convex;
mod interior;
mod leaves;
mod manifold;
mod posed;
mod results;
mod sub_shapes;
mod surface;
mod triangle;
mod voxel;
pub(crate) mod wide;

pub(crate) use cast::raycast::{Crossing, Line, point};
pub use cast::{CastOptions, Hit, Hit2, Hit3, Impact, Impact2, Impact3, Ray, Ray2, Ray3};
pub(crate) use cast::{Joined, Motion, MovingSubShape, first_touch};
pub(crate) use convex::pair::ClosestPoints;
pub(crate) use interior::any_enclosed;
pub(crate) use leaves::Leaves;
pub use posed::{Posed, Posed2, Posed3};
pub use results::{
    Contact, Contact2, Contact3, Manifold, Manifold2, Manifold3, ManifoldPoint, ManifoldPoint2,
    ManifoldPoint3, Separation, Separation2, Separation3,
};
#[cfg(feature = "gpu")]
pub(crate) use sub_shapes::any_leaf_near;
pub(crate) use sub_shapes::{PartId, SubShape, within};
pub(crate) use surface::{Merging, contacts};
