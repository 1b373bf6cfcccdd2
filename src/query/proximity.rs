//! Whether two shapes with parts touch, which of their parts do, and how far apart they are.

use super::convex::pair::ClosestPoints;
use super::interior;
use super::leaves::{Leaves, leaves_within};
use super::sub_shapes::{Near, PartId, STOP, Search, SubShape};

pub(crate) fn within(a: SubShape, b: SubShape, margin: f64) -> bool {
    leaves_within([&a, &b], margin) || interior::any_enclosed([&a, &b])
}

/// The pairs of leaves that are within `margin`.
pub(crate) fn touching(a: SubShape, b: SubShape, margin: f64) -> Vec<[PartId; 2]> {
    let mut found = Vec::new();
    Near.walk([&a, &b], [0.0, margin], &mut |pair, _| {
        if Leaves::new(pair).is_some_and(|leaves| leaves.within(margin)) {
            found.push(pair.map(|leaf| leaf.id));
        }
        margin
    });
    interior::sunk([&a, &b], &mut |pair| found.push(pair.map(|leaf| leaf.id)));
    found
}

/// `None` for two half-spaces, or a shape with no parts.
pub(crate) fn distance(a: SubShape, b: SubShape) -> Option<ClosestPoints> {
    if interior::any_enclosed([&a, &b]) {
        return Some(ClosestPoints::TOUCHING);
    }
    let mut best = None;
    let mut cutoff = f64::INFINITY;
    Near.walk([&a, &b], [0.0, cutoff], &mut |pair, _| {
        if let Some(found) = Leaves::new(pair).and_then(|leaves| leaves.distance(cutoff)) {
            best = Some(found);
            cutoff = found.distance;
        }
        if cutoff > 0.0 { cutoff } else { STOP }
    });
    best
}
