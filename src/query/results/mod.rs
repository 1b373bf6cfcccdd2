//! What the queries return, in world space and in single precision.
//!
//! Every contact and manifold that a query makes keeps these invariants, which a debug build
//! checks:
//!
//! - Its normal has unit length.
//! - Its distances and points are finite.
//! - A manifold has at least one point, and at most 2 in 2D or 4 in 3D.
//!
//! A manifold's ids need not be distinct, because some of them are hashes.
//!
//! Every number is read with 0 added, which turns -0 into 0: see
//! [`without_negative_zero`](crate::math::without_negative_zero).

mod contact;
mod manifold;
mod separation;
#[cfg(feature = "serde")]
pub(super) mod stored;

pub use contact::{Contact, Contact2, Contact3};
pub use manifold::{Manifold, Manifold2, Manifold3, ManifoldPoint, ManifoldPoint2, ManifoldPoint3};
pub use separation::{Separation, Separation2, Separation3};

use crate::math::Vector;

/// Whether a contact, or one point of a manifold, keeps the invariants.
fn is_valid_contact<V: Vector>(normal: V, distance: f32, points: [V; 2]) -> bool {
    normal.to_vec3().is_normalized()
        && distance.is_finite()
        && points.iter().all(|point| point.to_vec3().is_finite())
}
