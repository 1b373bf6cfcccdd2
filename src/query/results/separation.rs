//! The result of a distance query.

use glam::{DVec3, Vec2, Vec3};

use crate::math::{Vector, round, without_negative_zero};
use crate::query::convex::pair::ClosestPoints;

/// The gap between two shapes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation<V> {
    distance: f32,
    points: Option<(V, V)>,
}

/// A [`Separation`] in 2D.
pub type Separation2 = Separation<Vec2>;
/// A [`Separation`] in 3D.
pub type Separation3 = Separation<Vec3>;

impl<V: Vector> Separation<V> {
    pub(crate) const TOUCHING: Self = Self { distance: 0.0, points: None };
    const INFINITE: Self = Self { distance: f32::INFINITY, points: None };

    /// `nearest` is in coordinates that start at `origin`.
    #[inline]
    pub(crate) fn new(origin: DVec3, nearest: Option<ClosestPoints>) -> Self {
        let Some(gap) = nearest else { return Self::INFINITE };
        Self::across(origin + gap.on_a, gap.normal * gap.distance, gap.distance)
    }

    #[inline(always)]
    pub(crate) fn across(on_a: DVec3, a_to_b: DVec3, distance: f64) -> Self {
        let distance = distance as f32;
        Self { distance, points: (distance > 0.0).then(|| (round(on_a), round(on_a + a_to_b))) }
    }

    /// The distance: 0 if the shapes touch or overlap, and infinite between two half-spaces or
    /// from an empty grid.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance + 0.0
    }

    /// The closest points of the first shape and of the second, if there is a gap between them.
    #[inline]
    pub fn closest_points(&self) -> Option<(V, V)> {
        self.points.map(|(on_a, on_b)| (without_negative_zero(on_a), without_negative_zero(on_b)))
    }
}
