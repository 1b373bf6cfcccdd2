//! The face that a box turns along a normal, and segments clipped to it as seen along that normal.

use super::ids::{CORNER_STRIDE, CROSSING, CROSSING_STRIDE, EDGE_STRIDE};
use crate::math::AxisChoice;
use crate::math::{Lanes, Wide2, Wide3};

/// Its coordinates are the box's own, in their cyclic order, with the one across the face last.
pub(crate) struct BoxFace<L: Lanes> {
    pub axis: AxisChoice<L>,
    pub half: Wide2<L>,
    /// The last coordinate of the face.
    pub level: L,
    pub normal: Wide3<L>,
    /// What each axis adds to the number of a vertex on its positive side.
    bits: Wide3<L>,
    /// What is this far outside an edge is on it.
    rounding: L,
}

/// Where a line is over a face, as lengths along it.
pub(crate) struct Stretch<L: Lanes> {
    pub enter: L,
    pub leave: L,
    /// Whether it is an edge at some x, and not one at some y, that each of those crosses.
    pub at_x: [L::Mask; 2],
}

impl<L: Lanes> BoxFace<L> {
    #[inline(always)]
    pub fn new(half: Wide3<L>, normal: Wide3<L>, rounding: L) -> Self {
        let axis = AxisChoice::of_greatest(normal.abs());
        let half = axis.last(half);
        let normal = axis.last(normal);
        let bits = axis.last(Wide3::new(half.x.splat(1.0), half.x.splat(2.0), half.x.splat(4.0)));
        Self { axis, half: half.xy(), level: half.z.copysign(normal.z), normal, bits, rounding }
    }

    /// Projects a vector in the box's coordinates onto the face, along the normal. Its length along
    /// the normal becomes z.
    #[inline(always)]
    pub fn project_vector(&self, vector: Wide3<L>) -> Wide3<L> {
        self.sheared(self.axis.last(vector))
    }

    /// The same for a point, whose z is then its distance from the face.
    #[inline(always)]
    pub fn project_point(&self, point: Wide3<L>) -> Wide3<L> {
        let point = self.axis.last(point);
        self.sheared(point.xy().extend(point.z - self.level))
    }

    #[inline(always)]
    fn sheared(&self, vector: Wide3<L>) -> Wide3<L> {
        let height = vector.z * self.normal.z.recip();
        (vector.xy() - self.normal.xy() * height).extend(height)
    }

    /// The reciprocals of a direction's elements, for [`Self::clip`].
    #[inline(always)]
    pub fn inverse(direction: Wide2<L>) -> Wide2<L> {
        let size = direction.abs().max(Wide2::splat(direction.x.splat(1e-30)));
        Wide2::new(size.x.recip(), size.y.recip()).copysign(direction)
    }

    /// Where the line through `middle` is over the face. If it never is, it leaves before it
    /// enters.
    #[inline(always)]
    pub fn clip(&self, middle: Wide2<L>, inverse: Wide2<L>) -> Stretch<L> {
        let ahead = (self.half + Wide2::splat(self.rounding)).copysign(inverse);
        let enter = (-ahead - middle).times(inverse);
        let leave = (ahead - middle).times(inverse);
        let at_x = [enter.x.above(enter.y), leave.x.below(leave.y)];
        Stretch { enter: enter.max_element(), leave: leave.x.min(leave.y), at_x }
    }

    /// The vertex and the edge that are nearest a point of the face.
    #[inline(always)]
    pub fn nearest(&self, at: Wide2<L>) -> Nearest<L> {
        let zero = at.x.splat(0.0);
        // A face of no width has one side, whatever the rounding.
        let middle_band = self.rounding * 4.0;
        let x = L::select(at.x.above(middle_band), self.bits.x, zero);
        let y = L::select(at.y.above(middle_band), self.bits.y, zero);
        let z = L::select(self.level.above(zero), self.bits.z, zero);
        let inset = self.half - at.abs();
        let at_x = inset.x.below(inset.y);
        // The edge joins the vertices `start` and `start + step`.
        let start = L::select(at_x, x, y) + z;
        let step = L::select(at_x, self.bits.y, self.bits.x);
        let edge = start * f64::from(EDGE_STRIDE + 1) + step;
        Nearest { vertex: x + y + z, squared: inset.length_squared(), edge }
    }
}

pub(crate) struct Nearest<L> {
    /// The number of a vertex.
    pub vertex: L,
    /// The square of the distance to it.
    pub squared: L,
    /// An edge, for [`crossing_id`].
    pub edge: L,
}

/// The id of the point where two edges cross, as [`super::ids::crossing_id`] makes it.
#[inline(always)]
pub(crate) fn crossing_id<L: Lanes>(of_a: L, of_b: L) -> L {
    (of_a * f64::from(CROSSING_STRIDE) + of_b) * f64::from(CORNER_STRIDE) + f64::from(CROSSING)
}
