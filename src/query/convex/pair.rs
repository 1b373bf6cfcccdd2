//! Two convex shapes, their tolerances, and what the algorithms find out about them.

use glam::DVec3;

use crate::math::Wide3;
use crate::math::tolerance::{CONVERGED_CURVED, CONVERGED_FLAT, CONVERGED_FLOOR, TOUCH};
use crate::shape::Placed;

/// Where two shapes are closest, or overlap most deeply.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClosestPoints {
    /// Negative when they overlap.
    pub distance: f64,
    /// A unit vector from a to b.
    pub normal: DVec3,
    pub on_a: DVec3,
}

impl ClosestPoints {
    /// What a distance query returns for shapes that touch.
    pub const TOUCHING: Self = Self { distance: 0.0, normal: DVec3::ZERO, on_a: DVec3::ZERO };

    #[inline]
    pub fn on_b(&self) -> DVec3 {
        self.on_a + self.normal * self.distance
    }

    /// The same with a and b swapped.
    #[inline]
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, on_a: self.on_b(), ..self }
    }

    /// The points as seen from one shape, where a is side 0 and b is side 1. Doing it twice undoes it.
    #[inline]
    pub fn seen_from(self, side: usize) -> Self {
        if side == 0 { self } else { self.flipped() }
    }

    /// The closest points from a's, and the way from there to b's, which is not zero.
    #[inline]
    pub fn between(on_a: DVec3, a_to_b: DVec3) -> Self {
        let distance = a_to_b.length();
        Self { distance, normal: a_to_b * distance.recip(), on_a }
    }
}

/// The distance and the witness of [`ClosestPoints`], in lanes.
#[derive(Clone, Copy)]
pub(crate) struct WideContact<L> {
    pub distance: L,
    pub on_a: Wide3<L>,
}

impl From<ClosestPoints> for WideContact<f64> {
    #[inline(always)]
    fn from(ClosestPoints { distance, on_a, .. }: ClosestPoints) -> Self {
        Self { distance, on_a: on_a.into() }
    }
}

/// The axis of least overlap.
pub(crate) struct Axis {
    /// The distance between the cores along the normal, which is negative if they overlap.
    pub gap: f64,
    /// A unit vector from a to b.
    pub normal: DVec3,
    /// The witness, if the search found it. It does not when the vertex or edge that sets the gap
    /// passes beside the other shape, or when it is cut short.
    pub on_a: Option<DVec3>,
}

/// Two convex shapes of the same dimension.
#[derive(Clone, Copy)]
pub(crate) struct ConvexPair<'a> {
    pub a: Placed<'a>,
    pub b: Placed<'a>,
    /// A bound on every coordinate.
    pub scale: f64,
    /// The widest gap that counts as touching.
    pub touch: f64,
    /// The sum of both shapes' radii.
    pub radii: f64,
}

impl<'a> ConvexPair<'a> {
    #[inline]
    pub fn new(a: Placed<'a>, b: Placed<'a>) -> Self {
        let scale = a.scale() + b.scale();
        Self { a, b, scale, touch: TOUCH * scale, radii: a.convex.radius + b.convex.radius }
    }

    /// The smaller shape's size.
    #[inline]
    pub fn size(&self) -> f64 {
        let (a, b) = (self.a.convex.extent.size, self.b.convex.extent.size);
        if a < b { a } else { b }
    }

    /// How far from the truth a distance may be.
    #[inline]
    pub fn tolerance(&self) -> f64 {
        if self.a.convex.curved | self.b.convex.curved {
            CONVERGED_CURVED * self.size() + CONVERGED_FLOOR * self.scale
        } else {
            CONVERGED_FLAT * self.size() + self.touch
        }
    }

    /// The distance between the cores at which the shapes are `margin` apart.
    #[inline]
    pub fn limit(&self, margin: f64) -> f64 {
        margin + self.radii + self.touch
    }

    /// The closest points of the shapes, from those of their cores.
    #[inline]
    pub fn grown(&self, cores: ClosestPoints) -> ClosestPoints {
        let on_a = cores.on_a + cores.normal * self.a.convex.radius;
        ClosestPoints { distance: cores.distance - self.radii, on_a, ..cores }
    }
}
