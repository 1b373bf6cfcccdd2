//! The points at which two parts bear on each other along a given normal.

use glam::DVec3;

use super::contact::SurfaceContact;
use super::touches::{Site, Touches};
use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::Points;
use crate::query::part_pair::PartPair;
use crate::query::parts::Part;

/// A normal along which a bare contact is re-aimed.
pub(crate) struct Aim {
    /// The part that it points out of: 0 for a and 1 for b.
    pub side: usize,
    pub outward: DVec3,
    /// No distance along it is less than this, but for rounding.
    pub min_distance: f64,
    /// What rounding and iteration can add to a distance.
    pub slack: f64,
}

impl Aim {
    /// Clips the parts' features, and gives the deepest point and all that are within `margin`. It
    /// is `None` if the parts do not bear on each other that way.
    pub fn clip(&self, pair: [&Part; 2], margin: f64) -> Option<(ClosestPoints, Points)> {
        let &Self { side, outward, min_distance, slack } = self;
        debug_assert!(side < 2);
        let own = pair[side];
        let lowest = pair[1 - side].lowest(outward)?;
        let gap = lowest.dot(outward) - own.top(outward);
        if gap > margin {
            return None;
        }
        let foot = lowest - outward * gap;
        // The deepest point is known only if the other part's lowest is right over this one.
        let distance = if own.touches(foot, own.weld()) { gap } else { f64::NEG_INFINITY };
        let (normal, on_a) = if side == 0 { (outward, foot) } else { (-outward, lowest) };
        let mut points =
            PartPair::new(pair)?.manifold(&ClosestPoints { distance, normal, on_a }, margin);
        // A point that is well below the least distance is behind the part, and not on it.
        let cutoff = min_distance.min(gap.max(0.0)) - slack;
        points.retain(|point| point.distance >= cutoff);
        for point in points.iter_mut() {
            point.distance = point.distance.max(min_distance);
        }
        Some((points.deepest(normal)?, points))
    }
}

impl Touches<'_> {
    /// The contact of a touch along `outward`, if it has one. No point of it is under `min_distance`.
    pub fn clip(&self, site: Site, outward: DVec3, min_distance: f64) -> Option<SurfaceContact> {
        let aim = Aim { side: site.side, outward, min_distance, slack: self.slack(site.touch) };
        let (nearest, points) = aim.clip(self.pair(site.touch), self.margin + 2.0 * self.weld)?;
        Some(self.contact(site.touch, nearest, points))
    }
}
