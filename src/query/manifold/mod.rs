//! One-shot contact manifolds. `feature` finds the face or edge that each shape turns to the other,
//! `clip` and `edges` find the patch that those share, and `reduce` picks the few points that stand
//! for it.
//!
//! No history is kept. So ids and order survive noise only if no choice is a tie in a common pose,
//! such as equal faces that are flush. That is why a point near a corner takes the corner's id
//! whichever edges made it, why reduction leans to one side, and why points come in a fixed order.

pub(super) mod box_face;
mod clip;
pub(super) mod edges;
mod feature;
mod ids;
mod limits;
mod patch;
mod points;
pub(super) mod reduce;
mod rounded;

use glam::DVec3;

pub(super) use self::ids::{CORNER_STRIDE, DEEPEST, EDGE_STRIDE, corner_id};
pub(super) use self::limits::Limits;
use self::patch::{Patch, View, capsule};
pub(super) use self::points::{ABSENT, ContactPoint, Points, WidePoint};
use super::convex::pair::{ClosestPoints, ConvexPair};
use crate::math::tolerance::{TOUCH, WELD};
use crate::shape::{Core, Placed};
use crate::util::scratch;
use crate::util::scratch::Slot;

thread_local! {
    static PATCH: Slot<Patch> = const { Slot::new(None) };
}

/// The id of the contact's own point, if that is all that a sphere or a steep capsule has to offer.
#[inline(always)]
fn lone_id(shape: Placed, second: bool, normal: DVec3) -> Option<u32> {
    if matches!(shape.convex.core, Core::Point) {
        return Some(DEEPEST);
    }
    let capsule = capsule(shape).filter(|capsule| capsule.is_steep(normal.into()))?;
    let is_top = (capsule.axis.dot(normal.into()) > 0.0) != second;
    Some(corner_id(is_top.into(), second))
}

/// Gives `emit` the points around the contact of two convex shapes.
#[inline(always)]
pub(crate) fn between(
    pair: &ConvexPair,
    contact: &ClosestPoints,
    margin: f64,
    emit: impl FnOnce(&[ContactPoint]),
) {
    let lone = lone_id(pair.a, false, contact.normal).max(lone_id(pair.b, true, contact.normal));
    match lone {
        Some(id) => emit(&[ContactPoint::of(contact, id)]),
        None => emit(&of_patch(pair, contact, margin)),
    }
}

/// The manifold of shapes that may meet in more than one point.
#[inline(never)]
fn of_patch(pair: &ConvexPair, contact: &ClosestPoints, margin: f64) -> Points {
    if pair.a.convex.is_rounded() || pair.b.convex.is_rounded() {
        return rounded::between(pair, contact, margin);
    }
    let curved = pair.a.convex.curved | pair.b.convex.curved;
    let limits = Limits::new(margin, pair.size(), pair.tolerance(), curved);
    let view = View::new(contact, limits, pair.a.convex.planar);
    scratch::with(&PATCH, |patch| patch.between(pair, &view))
}

/// Gives `emit` the points around the contact of a half-space and a shape, which is b unless they
/// are `swapped`.
pub(crate) fn on_plane(
    shape: Placed,
    swapped: bool,
    contact: &ClosestPoints,
    margin: f64,
    emit: impl FnOnce(&[ContactPoint]),
) {
    if let Some(id) = lone_id(shape, !swapped, contact.normal) {
        return emit(&[ContactPoint::of(contact, id)]);
    }
    let convex = shape.convex;
    let extent = convex.extent;
    let rounding = WELD * extent.reach + TOUCH * shape.scale();
    let limits = Limits::new(margin, extent.size, rounding, convex.curved);
    let view = View::new(contact, limits, convex.planar);
    emit(&scratch::with(&PATCH, |patch| patch.on_plane(shape, swapped, &view)));
}
