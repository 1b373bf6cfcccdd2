//! What the queries of this module return.

use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::Points;
use crate::query::parts::PartId;

/// A contact with the surface.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceContact {
    pub nearest: ClosestPoints,
    pub ids: [PartId; 2],
    /// Its manifold, or no points if that has not been needed.
    pub points: Points,
    /// The parts of each point, which differ from `ids` only in a merged manifold.
    pub point_parts: Option<[[u32; 2]; 4]>,
    /// The index of the touch that it came from.
    pub(super) touch: usize,
}

impl SurfaceContact {
    pub(super) fn of_whole_shapes(nearest: ClosestPoints) -> Self {
        Self { nearest, ids: Default::default(), points: Points::NONE, point_parts: None, touch: 0 }
    }

    /// The same with a and b exchanged.
    pub fn flipped(mut self) -> Self {
        for point in self.points.iter_mut() {
            point.on_a += self.nearest.normal * point.distance;
        }
        self.point_parts = self.point_parts.map(|parts| parts.map(|[a, b]| [b, a]));
        self.ids.reverse();
        Self { nearest: self.nearest.flipped(), ..self }
    }

    /// Rounding may have put a distance just past the margin.
    pub(super) fn keep_within(&mut self, margin: f64) {
        self.nearest.distance = self.nearest.distance.min(margin);
        for point in self.points.iter_mut() {
            point.distance = point.distance.min(margin);
        }
    }
}
