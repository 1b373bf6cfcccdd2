//! The patch where the faces of two boxes meet, as `manifold::clip` finds it for any two faces.

use crate::math::tolerance::{FLUSH, HYSTERESIS, REDUCTION_SKEW, ROUNDING};
use crate::math::{Lanes, Vector, Wide2, Wide3};
use crate::query::convex::sat_boxes::BoxPair;
use crate::query::manifold::box_face::{BoxFace, crossing_id};
use crate::query::manifold::reduce::{self, Candidate};
use crate::query::manifold::{ABSENT, Limits, WidePoint};
use crate::query::wide::pair::Pairs;

/// Two on each edge of b's face, and the corners of a's.
pub(super) type Corners<L> = [Candidate<L>; 12];

/// The face of b, projected on that of a.
pub(super) struct Faces<L: Lanes> {
    pub a: BoxFace<L>,
    b: BoxFace<L>,
    center: Wide3<L>,
    /// What b's two axes have become.
    axes: [Wide3<L>; 2],
    /// Their dot products with a point give its coordinates along those.
    duals: [Wide2<L>; 2],
    pub limits: Limits<L>,
    rounding: L,
}

impl<L: Lanes> Faces<L> {
    #[inline(always)]
    pub fn new<V: Vector>(boxes: &BoxPair<L>, normal: Wide3<L>, pairs: &Pairs<L, V>) -> Self {
        let rounding = pairs.scale * (16.0 * ROUNDING);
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

    /// Writes a corner to its place. Gives 1 if any lane has it, and otherwise 0.
    #[inline(always)]
    fn offer(&self, place: &mut Candidate<L>, point: Wide3<L>, present: L::Mask) -> usize {
        let (present, zero) = (present & self.limits.admits(point.z), point.z.splat(0.0));
        let weight = L::select(present, zero.splat(1.0), zero);
        *place = Candidate { at: point.xy(), tag: point.z, weight };
        usize::from(L::any(present))
    }

    /// Lists the corners that any lane has within the margin, tagged with their distances.
    #[inline(always)]
    pub fn corners<'c>(&self, room: &'c mut Corners<L>) -> &'c mut [Candidate<L>] {
        let (zero, mut len) = (self.rounding.splat(0.0), 0);
        let halves = [self.b.half.x, self.b.half.y];
        for k in 0..2 {
            let (axis, half, aside) = (self.axes[k], halves[k], self.axes[1 - k] * halves[1 - k]);
            let (inverse, slope) = (BoxFace::inverse(axis.xy()), axis.xy().abs());
            let drift = Wide2::new(half.min(self.a.half.y), half.min(self.a.half.x)).times(slope);
            let spacing = self.limits.spacing * 0.5;
            let flush_x = slope.x.below(slope.y * FLUSH) & drift.x.below(spacing);
            let flush_y = slope.y.below(slope.x * FLUSH) & drift.y.below(spacing);
            for side in [-1.0, 1.0] {
                // The edges go round the face, so that each corner starts one of them.
                let (way, aside) =
                    (zero.splat(if k == 0 { -side } else { side }), aside * zero.splat(side));
                let middle = self.center + aside;
                let stretch = self.a.clip(middle.xy(), inverse * way);
                let (enter, leave) = (stretch.enter.max(-half), stretch.leave.min(half));
                let (cut, meets) = ([enter.above(-half), leave.below(half)], enter.at_most(leave));
                for (end, along) in [enter, leave].into_iter().enumerate() {
                    let (point, at_x) = (middle + axis * (along * way), stretch.at_x[end]);
                    let outward = point.xy().times(aside.xy());
                    let is_flush = (at_x & flush_x & outward.x.above(zero))
                        | (!at_x & flush_y & outward.y.above(zero));
                    let crosses = cut[end] & !is_flush;
                    let present = meets & if end == 0 { crosses | !cut[0] } else { crosses };
                    len += self.offer(&mut room[len % 12], point, present);
                }
            }
        }
        for (x, y) in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)] {
            let at = Wide2::new(self.a.half.x * x, self.a.half.y * y);
            let in_b = self.in_b(at);
            let distance = self.center.z + self.axes[0].z * in_b.x + self.axes[1].z * in_b.y;
            let present = (in_b.abs() - self.b.half).max_element().at_most(self.rounding);
            len += self.offer(&mut room[len % 12], at.extend(distance), present);
        }
        &mut room[..len]
    }

    /// The deepest of the corners, whose distance is [`ABSENT`] if there is none.
    #[inline(always)]
    pub fn deepest(&self, corners: &[Candidate<L>]) -> (Wide3<L>, L) {
        let (mut at, mut least) = (self.a.half, self.rounding.splat(ABSENT));
        for corner in corners {
            let is_deeper = corner.tag.below(least) & corner.weight.above(least.splat(0.0));
            at = Wide2::select(is_deeper, corner.at, at);
            least = L::select(is_deeper, corner.tag, least);
        }
        (at.extend(self.a.level), least)
    }

    /// The few of the corners that stand for them, named and in order.
    #[inline(always)]
    pub fn reduce<V: Vector>(
        &self,
        corners: &mut [Candidate<L>],
        pairs: &Pairs<L, V>,
    ) -> [WidePoint<L>; 4] {
        let (zero, reach) = (pairs.zero, self.limits.corner_reach * self.limits.corner_reach);
        let skew = Wide2::new(zero.splat(REDUCTION_SKEW[0]), zero.splat(REDUCTION_SKEW[1]));
        let mut choices = reduce::span(corners, skew, self.limits.spacing);
        let (a, b) = (self.a.half, self.b.half);
        let a_is_smaller = (b.x * b.y).above(a.x * a.y * HYSTERESIS);
        for choice in &mut choices {
            if !L::any(choice.is_present()) {
                break;
            }
            let (in_a, in_b) = (self.a.nearest(choice.at), self.b.nearest(self.in_b(choice.at)));
            let (near_a, near_b) = (in_a.squared.at_most(reach), in_b.squared.at_most(reach));
            let id = L::select(
                near_b,
                pairs.b.corner_id(in_b.vertex),
                crossing_id(in_a.edge, in_b.edge),
            );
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
