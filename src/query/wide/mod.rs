//! Contacts and manifolds of spheres, capsules, boxes and small polygons, one pair in each SIMD
//! lane.
//!
//! As in Nordby's bepuphysics 2, pairs are sorted by kind and each kind has a kernel with no branch
//! on a lane's own data. A kernel is written once over [`Lanes`](crate::math::Lanes), so a step and
//! a single query get the same bits from it.
//!
//! A kernel bounds the distance from both sides. It leaves a pair *undecided*, for the general
//! algorithms of `convex`, when those bounds are not clear of the margin's edge or it finds no
//! witness. So it agrees with their overlap test, and needs no code for rare poses.

mod batch;
mod box_capsule;
mod boxes;
mod dispatch;
mod input;
mod kernel;
mod output;
mod pair;
mod polygons;
mod round;

pub(crate) use batch::{Batches, single};
