//! Contact manifolds in one shot: `feature` finds what each shape turns to the other, `clip` and
//! `edges` the patch that those share, and `reduce` the few points that stand for it.
//!
//! With no history, ids and order can survive noise only if no choice is a tie in a pose that is
//! common, such as equal faces that are flush. So a point near a corner takes that corner's id,
//! whichever edges made it; reduction leans to one side; and points come in a fixed order.

mod clip;
pub(super) mod edges;
mod feature;
mod patch;
pub(super) mod reduce;
mod rounded;

use glam::DVec3;

use self::patch::{Patch, View, capsule};
use self::reduce::{Limits, WidePoint};
use super::convex::pair::{ClosestPoints, ConvexPair};
use crate::math::tolerance::{TOUCH, WELD};
use crate::shape::{Core, Placed};
use crate::util::scratch;
use crate::util::scratch::Slot;

/// The id of the deepest point, when it is no corner of the patch.
pub(super) const DEEPEST: u32 = u32::MAX;

/// Ids are this far apart, which leaves room to tell apart the points that are near one vertex.
pub(super) const CORNER_STRIDE: u32 = 4;

/// Marks the id of a point where two edges cross.
pub(super) const CROSSING: u32 = 1 << 31;

/// The id of a vertex of the first shape or the `second`.
pub(super) const fn corner_id(vertex: u32, second: bool) -> u32 {
    vertex.wrapping_mul(CORNER_STRIDE) % (1 << 30) + ((second as u32) << 30)
}

const fn is_corner_of(id: u32, second: bool) -> bool {
    id >> 30 == second as u32
}

/// The id of the point where an edge of a crosses one of b, given the ids of their ends in any order.
#[inline(always)]
fn crossing_id(of_a: [u32; 2], of_b: [u32; 2]) -> u32 {
    let key = |ends: [u32; 2]| {
        let [p, q] = ends.map(|id| id % (1 << 30) / CORNER_STRIDE);
        p.min(q).wrapping_mul(EDGE_STRIDE).wrapping_add(p.max(q))
    };
    let both = key(of_a).wrapping_mul(CROSSING_STRIDE).wrapping_add(key(of_b));
    CROSSING | both.wrapping_mul(CORNER_STRIDE)
}

/// Primes that keep the crossings of small shapes distinct, and scatter those of large ones.
pub(super) const EDGE_STRIDE: u32 = 127;
pub(super) const CROSSING_STRIDE: u32 = 16_411;

/// A point of a manifold.
#[derive(Clone, Copy)]
pub(crate) struct ContactPoint {
    pub on_a: DVec3,
    pub distance: f64,
    pub id: u32,
}

impl ContactPoint {
    #[inline(always)]
    fn of(contact: &ClosestPoints, id: u32) -> Self {
        Self { on_a: contact.on_a, distance: contact.distance, id }
    }
}

impl From<ContactPoint> for WidePoint<f64> {
    #[inline(always)]
    fn from(ContactPoint { on_a, distance, id }: ContactPoint) -> Self {
        Self { on_a: on_a.into(), distance, id: id.into() }
    }
}

/// The points of one manifold.
struct Points {
    points: [ContactPoint; 4],
    len: usize,
}

impl Points {
    /// Those that are present.
    #[inline(always)]
    fn new<const N: usize>(places: [WidePoint<f64>; N]) -> Self {
        let mut points = [ContactPoint { on_a: DVec3::ZERO, distance: 0.0, id: 0 }; 4];
        let mut len = 0;
        for place @ WidePoint { on_a, distance, id } in places {
            points[len % 4] = ContactPoint { on_a: on_a.into(), distance, id: id as u32 };
            len += usize::from(place.is_present());
        }
        Self { points, len }
    }

    #[inline(always)]
    fn as_slice(&self) -> &[ContactPoint] {
        &self.points[..self.len]
    }
}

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
        None => emit(of_patch(pair, contact, margin).as_slice()),
    }
}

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

/// The same for a half-space and a shape, which is b unless they are `swapped`.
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
    let (convex, extent) = (shape.convex, shape.convex.extent);
    let rounding = WELD * extent.reach + TOUCH * shape.scale();
    let limits = Limits::new(margin, extent.size, rounding, convex.curved);
    let view = View::new(contact, limits, convex.planar);
    emit(scratch::with(&PATCH, |patch| patch.on_plane(shape, swapped, &view)).as_slice());
}
