//! The manifold of a rounded box, cylinder or hull: that of its core, moved out along the normal.

use super::{Points, of_patch};
use crate::query::convex::pair::{ClosestPoints, ConvexPair};
use crate::shape::{Convex, Placed};

#[cold]
pub(super) fn between(pair: &ConvexPair, contact: &ClosestPoints, margin: f64) -> Points {
    let [(core_a, radius_a), (core_b, radius_b)] = [pair.a, pair.b].map(|shape| {
        let rounding = if shape.convex.is_rounded() { shape.convex.radius } else { 0.0 };
        (Convex { radius: shape.convex.radius - rounding, ..shape.convex.clone() }, rounding)
    });
    let cores =
        ConvexPair::new(Placed { convex: &core_a, ..pair.a }, Placed { convex: &core_b, ..pair.b });
    let outward = contact.normal * radius_a;
    let radii = radius_a + radius_b;
    let of_cores = ClosestPoints {
        distance: contact.distance + radii,
        on_a: contact.on_a - outward,
        ..*contact
    };
    let mut points = of_patch(&cores, &of_cores, margin + radii);
    for point in points.iter_mut() {
        point.on_a += outward;
        point.distance = (point.distance - radii).min(margin);
    }
    points
}
