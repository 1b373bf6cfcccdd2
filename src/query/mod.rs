//! The narrow phase: exact queries on two posed shapes.
//!
//! `posed` takes the call, `sub_shapes` breaks composite shapes into pairs of `leaves`, and `convex`
//! answers for each. `interior` adds what is inside a solid, and `surface` makes the parts' contacts
//! those of one surface. All of it runs in double precision, in coordinates that have the world's
//! axes and their origin at the first shape; 2D is the plane z = 0.

mod cast;
mod convex;
mod faces;
mod flat_floor;
mod interior;
mod joined;
mod manifold;
mod motion;
mod part_pair;
mod parts;
mod posed;
mod proximity;
mod raycast;
mod results;
mod signed_distance;
pub(crate) mod speculative;
#[cfg(feature = "serde")]
mod stored;
mod surface;
mod time_of_impact;
mod triangle;
mod voxel;
mod walk;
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
pub use results::{
    Contact, Contact2, Contact3, Manifold, Manifold2, Manifold3, ManifoldPoint, ManifoldPoint2,
    ManifoldPoint3, Separation, Separation2, Separation3,
};
pub(crate) use signed_distance::nearest_on_mesh;
#[cfg(feature = "serde")]
pub(crate) use stored::{StoredContact, StoredImpact, StoredManifold};
pub(crate) use surface::{Merging, contacts};
pub(crate) use time_of_impact::{MovingPart, first_touch};
