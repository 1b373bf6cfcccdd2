//! Contact manifolds in one shot: `feature` finds what each shape turns to the other, `clip` the
//! patch that those share, and `reduce` the few points that stand for it.

mod clip;
mod feature;
pub(super) mod reduce;

use glam::DVec3;

use self::clip::{Clipper, skin};
use self::reduce::select;
use super::convex::pair::{ClosestPoints, ConvexPair};
use crate::math::tolerance::{CAPSULE_SLOPE, MANIFOLD_SLACK, WELD};
use crate::shape::{Core, Placed};
use crate::util::scratch;
use crate::util::scratch::Slot;

/// The id of the deepest point, when it is no corner of the clipped features.
const DEEPEST: u32 = u32::MAX;
/// The bit that marks an edge as the second shape's.
const OF_B: u16 = 0x8000;

/// A point of a manifold.
#[derive(Clone, Copy)]
pub(crate) struct ContactPoint {
    pub on_a: DVec3,
    pub distance: f64,
    pub id: u32,
}

impl ContactPoint {
    fn deepest(contact: &ClosestPoints) -> Self {
        Self { on_a: contact.on_a, distance: contact.distance, id: DEEPEST }
    }
}

thread_local! {
    static CLIPPER: Slot<Clipper> = const { Slot::new(None) };
}

/// Gives `emit` the points around the contact of two convex shapes.
#[inline]
pub(crate) fn between(
    pair: &ConvexPair,
    contact: &ClosestPoints,
    margin: f64,
    emit: impl FnOnce(&[ContactPoint]),
) {
    if matches!(pair.a.convex.core, Core::Point) || matches!(pair.b.convex.core, Core::Point) {
        return emit(&[ContactPoint::deepest(contact)]);
    }
    for (shape, side, outward) in [(pair.a, 0, contact.normal), (pair.b, OF_B, -contact.normal)] {
        let slope = shape.frame.rotation.y_axis.dot(outward);
        let steep = 1.0 - slope * slope < CAPSULE_SLOPE * CAPSULE_SLOPE;
        if matches!(shape.convex.core, Core::Segment { .. }) && steep {
            let end = side | u16::from(slope > 0.0);
            return emit(&[ContactPoint { id: end.into(), ..ContactPoint::deepest(contact) }]);
        }
    }
    scratch::with(&CLIPPER, |clipper| emit(clipper.between(pair, contact, margin)));
}

/// The same for a half-space and a shape, which is b unless they are `swapped`.
pub(crate) fn on_plane(
    shape: Placed,
    swapped: bool,
    contact: &ClosestPoints,
    margin: f64,
    emit: impl FnOnce(&[ContactPoint]),
) {
    let ClosestPoints { normal: up, on_a: on_plane, .. } =
        if swapped { contact.flipped() } else { *contact };
    scratch::with(&CLIPPER, |Clipper { a: feature, spots, .. }| {
        feature.find(shape, -up, 0);
        spots.clear();
        spots.extend(feature.corners.iter().filter_map(|corner| {
            let on_shape = corner.point - up * skin(shape, corner.point, -up)?;
            let distance = up.dot(on_shape - on_plane);
            let on_a = if swapped { on_shape } else { on_shape - up * distance };
            Some(ContactPoint { on_a, distance, id: corner.after.into() })
        }));
        let slack = MANIFOLD_SLACK * shape.convex.extent.size + WELD * shape.convex.extent.reach;
        emit(select(spots, contact, margin, slack, shape.convex.planar));
    });
}
