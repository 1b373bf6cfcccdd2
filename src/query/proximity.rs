//! Whether two shapes with parts touch, which of their parts do, and how far apart they are.

use std::cell::Cell;

use glam::DVec3;

use super::convex::pair::ClosestPoints;
use super::interior;
use super::part_pair::{PartPair, parts_within};
use super::parts::{Part, PartId};
use super::walk::{Near, Nearest, STOP, Search};

/// Whether the shapes are within `margin` of each other, or one is inside a solid of the other.
pub(crate) fn within(a: Part, b: Part, margin: f64) -> bool {
    parts_within([&a, &b], margin) || interior::any_enclosed_whole([&a, &b])
}

/// The pairs of parts that are within `margin`.
pub(crate) fn touching(a: Part, b: Part, margin: f64) -> Vec<[PartId; 2]> {
    let mut found = Vec::new();
    Near.walk([&a, &b], [0.0, margin], &mut |pair, _| {
        if PartPair::new(pair).is_some_and(|parts| parts.within(margin)) {
            found.push(pair.map(|part| part.id));
        }
        margin
    });
    interior::sunk([&a, &b], &mut |pair| found.push(pair.map(|part| part.id)));
    found
}

/// What a search for a distance knows beforehand.
#[derive(Clone, Copy)]
pub(crate) struct DistanceGoal {
    /// A greater distance is of no interest.
    pub cutoff: f64,
    /// The search may stop at parts that are this near.
    pub enough: f64,
    /// Zero, or a guess at the unit normal from a to b.
    pub axis: DVec3,
}

impl DistanceGoal {
    pub const EXACT: Self = Self { cutoff: f64::INFINITY, enough: 0.0, axis: DVec3::ZERO };
}

/// The closest points. `None` beyond the cutoff, for two half-spaces, and for a shape with no
/// parts.
pub(crate) fn distance(a: Part, b: Part, goal: DistanceGoal) -> Option<ClosestPoints> {
    let search = Nearest { axis: Cell::new(goal.axis) };
    let mut best = None::<ClosestPoints>;
    let mut cutoff = goal.cutoff;
    search.walk([&a, &b], [0.0, cutoff], &mut |pair, _| {
        if !is_apart_along(pair, search.axis.get(), cutoff)
            && let Some(found) = PartPair::new(pair).and_then(|parts| parts.distance(cutoff))
        {
            best = Some(found);
            cutoff = found.distance;
            search.axis.set(found.normal);
        }
        if best.is_some() && cutoff <= goal.enough { STOP } else { cutoff }
    });
    let touches = best.is_some_and(|best| best.distance <= 0.0);
    if !touches && interior::any_enclosed_whole([&a, &b]) {
        return Some(ClosestPoints::TOUCHING);
    }
    best
}

/// Whether two convex parts are more than `gap` apart along `axis`, which leads from a to b.
#[inline]
fn is_apart_along([a, b]: [&Part; 2], axis: DVec3, gap: f64) -> bool {
    let are_convex = a.placed().is_some() && b.placed().is_some();
    axis != DVec3::ZERO && are_convex && -b.top(-axis) - a.top(axis) > gap
}
