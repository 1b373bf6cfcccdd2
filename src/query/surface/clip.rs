//! The points at which two leaves bear on each other along a given normal.

use glam::DVec3;

use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::Points;
use crate::query::part_pair::PartPair;
use crate::query::parts::Part;

/// A normal along which a bare contact is re-aimed.
pub(crate) struct Aim {
    /// The leaf that it points out of: 0 for a and 1 for b.
    pub side: usize,
    pub outward: DVec3,
    /// No distance along it is less than this, but for rounding.
    pub least: f64,
    /// What rounding and iteration can add to a distance.
    pub slack: f64,
}

impl Aim {
    /// Clips the leaves' features, and gives the deepest point and all that are within `margin`. It
    /// is `None` if the leaves do not bear on each other that way.
    pub fn clip(&self, pair: [&Part; 2], margin: f64) -> Option<(ClosestPoints, Points)> {
        let &Self { side, outward, least, slack } = self;
        let own = pair[side];
        let lowest = pair[1 - side].lowest(outward)?;
        let gap = lowest.dot(outward) - own.top(outward);
        if gap > margin {
            return None;
        }
        let foot = lowest - outward * gap;
        // The deepest point is known only if the other leaf's lowest is right over this one.
        let distance = if own.touches(foot, own.weld()) { gap } else { f64::NEG_INFINITY };
        let (normal, on_a) = if side == 0 { (outward, foot) } else { (-outward, lowest) };
        let mut points =
            PartPair::new(pair)?.manifold(&ClosestPoints { distance, normal, on_a }, margin);
        // A point that is well below `least` is behind the part, and not on it.
        points.retain(|point| point.distance >= least.min(gap.max(0.0)) - slack);
        for point in points.iter_mut() {
            point.distance = point.distance.max(least);
        }
        Some((points.deepest(normal)?, points))
    }
}
