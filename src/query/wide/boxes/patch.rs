//! The patch where the faces of two boxes meet, as `manifold::clip` finds it for any two faces.

use crate::math::tolerance::{CLIP_ROUNDING, FLUSH, HYSTERESIS, REDUCTION_SKEW};
use crate::math::{Lanes, Vector, Wide2, Wide3};
use crate::query::convex::sat_boxes::BoxPair;
use crate::query::manifold::box_face::{BoxFace, crossing_id};
use crate::query::manifold::reduce::{self, Candidate};
use crate::query::manifold::{ABSENT, Limits, WidePoint};
use crate::query::wide::pair::Pairs;

/// Two points on each edge of b's face, and the corners of a's.
const MAX_CORNERS: usize = 12;

pub(super) type Corners<L> = [Candidate<L>; MAX_CORNERS];

/// The face of b, projected on that of a.
pub(super) struct Faces<L: Lanes> {
    pub a: BoxFace<L>,
    b: BoxFace<L>,
    /// The projection of the middle of b's face.
    center: Wide3<L>,
    /// The projections of its two axes.
    axes: [Wide3<L>; 2],
    /// Their dot products with a point give its coordinates along those.
    duals: [Wide2<L>; 2],
    pub limits: Limits<L>,
    rounding: L,
}

impl<L: Lanes> Faces<L> {
    #[inline(always)]
    pub fn new<V: Vector>(boxes: &BoxPair<L>, normal: Wide3<L>, pairs: &Pairs<L, V>) -> Self {
        let rounding = pairs.scale * CLIP_ROUNDING;
        let a = BoxFace::new(boxes.half_a, normal, rounding);
        let b = BoxFace::new(boxes.half_b, -boxes.axes_b.local(normal), rounding);
        let axes_b = b.axis.last_of_axes(&boxes.axes_b);
        let center = a.project_point(boxes.offset + axes_b.z * b.level);
        let axes = [a.project_vector(axes_b.x), a.project_vector(axes_b.y)];
        let per_area = axes[0].xy().cross(axes[1].xy()).recip();
        let duals = [-axes[1].xy().perp() * per_area, axes[0].xy().perp() * per_area];
        let breadth = a.half.x.min(a.half.y).min(b.half.x.min(b.half.y)) * 1.5;
        Self { a, b, center, axes, duals, limits: pairs.limits().for_breadth(breadth), rounding }
    }

    /// The coordinates in b's face of a point in a's.
    #[inline(always)]
    fn in_b(&self, at: Wide2<L>) -> Wide2<L> {
        let from_center = at - self.center.xy();
        Wide2::new(self.duals[0].dot(from_center), self.duals[1].dot(from_center))
    }

    /// Writes a corner after the first `len`, and counts it only if some lane has it. That needs no
    /// branch.
    #[inline(always)]
    fn offer(&self, buffer: &mut Corners<L>, len: &mut usize, point: Wide3<L>, present: L::Mask) {
        let zero = point.z.splat(0.0);
        let present = present & self.limits.admits(point.z);
        let weight = L::select(present, zero.splat(1.0), zero);
        buffer[*len % MAX_CORNERS] = Candidate { at: point.xy(), tag: point.z, weight };
        *len += usize::from(L::any(present));
    }

    /// Lists the corners that any lane has within the margin, tagged with their distances.
    #[inline(always)]
    pub fn corners<'c>(&self, buffer: &'c mut Corners<L>) -> &'c mut [Candidate<L>] {
        let mut len = 0;
        for k in 0..2 {
            self.clip_edges_of_b(k, buffer, &mut len);
        }
        for (x, y) in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)] {
            let at = Wide2::new(self.a.half.x * x, self.a.half.y * y);
            let in_b = self.in_b(at);
            let distance = self.center.z + self.axes[0].z * in_b.x + self.axes[1].z * in_b.y;
            let is_within_b = (in_b.abs() - self.b.half).max_element().at_most(self.rounding);
            self.offer(buffer, &mut len, at.extend(distance), is_within_b);
        }
        &mut buffer[..len]
    }

    /// Offers the ends of what lies over a's face of the two edges of b's face that run along its
    /// axis `k`.
    #[inline(always)]
    fn clip_edges_of_b(&self, k: usize, buffer: &mut Corners<L>, len: &mut usize) {
        let zero = self.rounding.splat(0.0);
        let halves = [self.b.half.x, self.b.half.y];
        let half = halves[k];
        let axis = self.axes[k];
        let to_edge = self.axes[1 - k] * halves[1 - k];
        let inverse = BoxFace::inverse(axis.xy());

        // An edge that runs with one of a's is flush with it, and their crossing is no corner.
        let slope = axis.xy().abs();
        let drift = Wide2::new(half.min(self.a.half.y), half.min(self.a.half.x)).times(slope);
        let spacing = self.limits.spacing * 0.5;
        let flush_x = slope.x.below(slope.y * FLUSH) & drift.x.below(spacing);
        let flush_y = slope.y.below(slope.x * FLUSH) & drift.y.below(spacing);

        for side in [-1.0, 1.0] {
            // The edges go round the face, so that each corner starts one of them.
            let direction = zero.splat(if k == 0 { -side } else { side });
            let to_edge = to_edge * zero.splat(side);
            let middle = self.center + to_edge;
            let stretch = self.a.clip(middle.xy(), inverse * direction);
            let enter = stretch.enter.max(-half);
            let leave = stretch.leave.min(half);
            let is_cut = [enter.above(-half), leave.below(half)];
            let meets = enter.at_most(leave);
            for (end, along) in [enter, leave].into_iter().enumerate() {
                let point = middle + axis * (along * direction);
                let at_x = stretch.at_x[end];
                let outward = point.xy().times(to_edge.xy());
                let is_flush = (at_x & flush_x & outward.x.above(zero))
                    | (!at_x & flush_y & outward.y.above(zero));
                let crosses = is_cut[end] & !is_flush;
                let is_corner = if end == 0 { crosses | !is_cut[0] } else { crosses };
                self.offer(buffer, len, point, meets & is_corner);
            }
        }
    }

    /// The deepest of the corners, whose distance is [`ABSENT`] if there is none.
    #[inline(always)]
    pub fn deepest(&self, corners: &[Candidate<L>]) -> (Wide3<L>, L) {
        let mut at = self.a.half;
        let mut distance = self.rounding.splat(ABSENT);
        for corner in corners {
            let is_deeper = corner.tag.below(distance) & corner.weight.above(distance.splat(0.0));
            at = Wide2::select(is_deeper, corner.at, at);
            distance = L::select(is_deeper, corner.tag, distance);
        }
        (at.extend(self.a.level), distance)
    }

    /// The few of the corners that stand for them, named and in order.
    #[inline(always)]
    pub fn reduce<V: Vector>(
        &self,
        corners: &mut [Candidate<L>],
        pairs: &Pairs<L, V>,
    ) -> [WidePoint<L>; 4] {
        let zero = pairs.zero;
        let reach_squared = self.limits.corner_reach * self.limits.corner_reach;
        let skew = Wide2::new(zero.splat(REDUCTION_SKEW[0]), zero.splat(REDUCTION_SKEW[1]));
        let mut choices = reduce::span(corners, skew, self.limits.spacing);
        let (a, b) = (self.a.half, self.b.half);
        let a_is_smaller = (b.x * b.y).above(a.x * a.y * HYSTERESIS);
        for choice in &mut choices {
            if !L::any(choice.is_present()) {
                break;
            }
            let in_a = self.a.nearest(choice.at);
            let in_b = self.b.nearest(self.in_b(choice.at));
            let near_a = in_a.squared.at_most(reach_squared);
            let near_b = in_b.squared.at_most(reach_squared);
            // A point near a corner of each face takes the id of the smaller face's.
            let crossing = crossing_id(in_a.edge, in_b.edge);
            let id = L::select(near_b, pairs.b.corner_id(in_b.vertex), crossing);
            let id =
                L::select(near_a & (a_is_smaller | !near_b), pairs.a.corner_id(in_a.vertex), id);
            choice.id = L::select(choice.is_present(), id, choice.id);
        }
        reduce::sort(&mut choices);
        let mut points = [WidePoint { on_a: self.center, distance: zero, id: zero }; 4];
        for (point, choice) in points.iter_mut().zip(choices) {
            let on_a = choice.at.extend(self.a.level);
            *point = WidePoint { on_a, distance: choice.tag, id: choice.id }
                .only_if(choice.is_present());
        }
        points
    }
}
