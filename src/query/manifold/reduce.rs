//! The choice of a manifold's few points from the corners of a patch, after Gregorius, "Robust
//! contact creation for physics simulations" (2015).

use glam::DVec3;

use super::ContactPoint;
use crate::math::tolerance::HYSTERESIS;
use crate::query::convex::pair::ClosestPoints;

/// Keeps the deepest spot, and those within the margin that span the most with it.
pub(crate) fn select<'s>(
    spots: &'s mut Vec<ContactPoint>,
    contact: &ClosestPoints,
    margin: f64,
    slack: f64,
    planar: bool,
) -> &'s [ContactPoint] {
    spots.retain(|spot| spot.distance <= margin + slack);
    for spot in spots.iter_mut() {
        spot.distance = spot.distance.min(margin).max(contact.distance);
    }
    match spots.iter().position(|spot| spot.distance <= contact.distance + slack) {
        Some(deepest) => spots.swap(0, deepest),
        None => spots.insert(0, ContactPoint::deepest(contact)),
    }
    let first = spots[0].on_a;
    let spread = |from: DVec3, spot: &ContactPoint| {
        (spot.on_a - from).cross(contact.normal).length_squared()
    };
    let mut kept = 1;
    if promote(spots, kept, slack * slack, |spot| spread(first, spot)) {
        kept += 1;
        let side = (spots[1].on_a - first).cross(contact.normal);
        let least = slack * side.abs().element_sum();
        for sign in if planar { &[][..] } else { &[1.0, -1.0] } {
            kept +=
                usize::from(promote(spots, kept, least, |spot| sign * side.dot(spot.on_a - first)));
        }
        // Seen from one corner of a quadrilateral, the farthest may be a neighbour, with both the
        // others on one side.
        if kept == 3 && !planar {
            let [p, q, r] = [0, 1, 2].map(|k| spots[k].on_a);
            let axis = contact.normal * 1f64.copysign((q - p).cross(r - p).dot(contact.normal));
            let outside = |from: DVec3, to: DVec3, x: DVec3| (to - from).cross(axis).dot(x - from);
            let added =
                |spot: &ContactPoint| outside(q, r, spot.on_a).max(outside(r, p, spot.on_a));
            kept += usize::from(promote(spots, kept, least, added));
        }
    }
    // Within the slack, so that the manifold and the contact state exactly the same depth.
    if let Some(least) = spots[..kept].iter_mut().min_by(|x, y| x.distance.total_cmp(&y.distance)) {
        least.distance = contact.distance;
    }
    &spots[..kept]
}

/// Moves the best of the spots from `place` on to that place, if it scores more than `least`.
#[inline(always)]
fn promote(
    spots: &mut [ContactPoint],
    place: usize,
    mut least: f64,
    score: impl Fn(&ContactPoint) -> f64,
) -> bool {
    let mut best = None;
    for (index, spot) in spots.iter().enumerate().skip(place) {
        let score = score(spot);
        if score > least {
            (best, least) = (Some(index), score * HYSTERESIS);
        }
    }
    best.map(|best| spots.swap(place, best)).is_some()
}
