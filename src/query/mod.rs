//! The narrow phase: exact queries on two posed shapes.
//!
//! `pair_queries` and `cast` take the calls. `walk` breaks composite shapes into pairs of convex
//! parts, and `convex` and `manifold` answer for each pair, unless `wide` has a SIMD kernel for it.
//! `interior` adds what is inside a solid, and `surface` turns the parts' contacts into those of
//! one surface.
//!
//! All of it runs in double precision, in coordinates that have the world's axes and their origin
//! at the first shape. 2D is the plane z = 0.

mod cast;
mod convex;
mod faces;
mod flat_floor;
mod interior;
mod joined;
mod manifold;
mod motion;
mod pair_queries;
mod part_pair;
mod parts;
mod point_in_solid;
mod posed;
mod proximity;
mod raycast;
mod results;
pub(crate) mod speculative;
mod surface;
mod time_of_impact;
mod triangle;
mod voxel;
mod walk;
mod way_out;
pub(crate) mod wide;

pub(crate) use cast::Joined;
pub use cast::{CastOptions, Hit, Hit2, Hit3, Impact, Impact2, Impact3, Ray, Ray2, Ray3};
pub(crate) use convex::closed_form::on_triangle;
pub(crate) use convex::pair::ClosestPoints;
pub(crate) use flat_floor::FlatFloor;
pub(crate) use interior::any_enclosed;
pub(crate) use motion::Motion;
pub(crate) use part_pair::PartPair;
pub use parts::PartIndex;
pub(crate) use parts::{Part, PartId};
pub use posed::{Posed, Posed2, Posed3};
pub(crate) use proximity::{DistanceGoal, distance, within};
pub(crate) use raycast::{Crossing, Line, point};
#[cfg(feature = "serde")]
pub(crate) use results::stored::{StoredContact, StoredImpact, StoredManifold};
pub use results::{
    Contact, Contact2, Contact3, Manifold, Manifold2, Manifold3, ManifoldPoint, ManifoldPoint2,
    ManifoldPoint3, Separation, Separation2, Separation3,
};
pub(crate) use surface::{Merging, contacts};
pub(crate) use time_of_impact::{MovingPart, first_touch};
pub(crate) use way_out::nearest_on_mesh;
