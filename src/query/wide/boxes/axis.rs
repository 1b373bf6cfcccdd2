//! The separating axis test of `sat_boxes`, in lanes.

use crate::math::tolerance::{PARALLEL, ROUNDING};
use crate::math::{Lanes, Vector, Wide3};
use crate::query::wide::frame::{Axes, Axis};
use crate::query::wide::output::Block;
use crate::query::wide::pair::Pairs;

/// Two boxes, in the frame of the first. Either may be flat or a segment.
pub(in crate::query::wide) struct BoxPair<L> {
    pub half_a: Wide3<L>,
    pub half_b: Wide3<L>,
    pub axes_b: Axes<L>,
    pub offset: Wide3<L>,
}

/// The axis with the widest gap.
pub(in crate::query::wide) struct Widest<L: Lanes> {
    pub gap: L,
    pub normal: Wide3<L>,
    /// A lower bound on the distance, which allows for the rounding of nearly parallel edges.
    pub least: L,
    /// Whether some pair of edges parts the boxes, although it may not be the widest.
    pub edges_part: L::Mask,
    /// Where the corner or edge that sets the gap meets the plane of a.
    pub on_a: Wide3<L>,
    /// How far that misses either box.
    pub miss: L,
}

impl<L: Lanes> BoxPair<L> {
    /// `None` if the faces show that no lane is within the margin.
    #[inline(always)]
    pub fn widest<V: Vector>(&self, pairs: &Pairs<L, V>, block: &Block<V>) -> Option<Widest<L>> {
        let Self { half_a, half_b, axes_b: axes, offset } = *self;
        let (zero, spread) = (pairs.zero, Axes::new(axes.x.abs(), axes.y.abs(), axes.z.abs()));
        let of_a = offset.abs() - half_a - spread.vector(half_b);
        let of_b = axes.local(offset).abs() - half_b - spread.local(half_a);
        let (gap_a, gap_b) = (of_a.max_element(), of_b.max_element());
        let faces = gap_b.max(gap_a);
        if !block.any::<L>(pairs.may_touch(faces)) {
            return None;
        }

        // Gaps are compared as signed squares. A face wins a tie with a pair of edges.
        let to_beat = faces + pairs.tolerance();
        let (mut best, mut edges) = (to_beat * to_beat.abs(), zero.splat(-1.0));
        let mut clearance = zero.splat(f64::MIN);
        let others = [
            (axes.x, spread.z * half_b.y + spread.y * half_b.z),
            (axes.y, spread.x * half_b.z + spread.z * half_b.x),
            (axes.z, spread.y * half_b.x + spread.x * half_b.y),
        ];
        for (j, (edge, of_b)) in others.into_iter().enumerate() {
            let (e, a, squares) = (edge.abs(), half_a, edge.times(edge));
            let of_a =
                Wide3::new(a.y * e.z + a.z * e.y, a.z * e.x + a.x * e.z, a.x * e.y + a.y * e.x);
            let gaps = edge.cross(offset).abs() - of_a - of_b;
            clearance = gaps.max_element().max(clearance);
            let sines = [squares.y + squares.z, squares.z + squares.x, squares.x + squares.y];
            for (i, gap) in [gaps.x, gaps.y, gaps.z].into_iter().enumerate() {
                let squared = gap * gap.abs() / sines[i];
                let wins = squared.above(best) & sines[i].above(zero.splat(PARALLEL * PARALLEL));
                best = L::select(wins, squared, best);
                edges = L::select(wins, zero.splat((4 * j + i) as f64), edges);
            }
        }

        let (by_b, by_edges) = (gap_b.above(gap_a), !edges.below(zero));
        let ones = Wide3::splat(zero.splat(1.0));
        let face_b = Axis::of_greatest(of_b).pick_vector(axes.x, axes.y, axes.z);
        let face = Wide3::select(by_b, face_b, Axis::of_greatest(of_a).only(ones));
        let of_b = Axis::numbered(edges * 0.25 + -0.375);
        let u =
            Axis::numbered(edges - of_b.pick(zero, zero.splat(4.0), zero.splat(8.0))).only(ones);
        let v = of_b.pick_vector(axes.x, axes.y, axes.z);
        let per_sine = u.cross(v).length_squared().sqrt().recip();
        let across = u.cross(v) * per_sine;
        let normal = Wide3::select(by_edges, across, face);
        let normal = normal * normal.dot(offset).sign();
        let gap = L::select(by_edges, best.abs().sqrt().copysign(best), faces);

        let corner_a = half_a.copysign(normal);
        let corner_b = offset - axes.vector(half_b.copysign(axes.local(normal)));
        let crossing = corner_a + u * ((corner_b - corner_a).cross(v).dot(across) * per_sine);
        let on_a = Wide3::select(by_b, corner_a, corner_b - normal * gap);
        let on_a = Wide3::select(by_edges, crossing, on_a);
        let on_b = axes.local(on_a + normal * gap - offset);
        let miss = (on_a.abs() - half_a).max(on_b.abs() - half_b).max_element().max(zero);
        let rounding = pairs.scale * ROUNDING;
        let least = L::select(by_edges, (gap - rounding * per_sine * 2.0).max(faces), faces);
        Some(Widest { gap, normal, least, edges_part: clearance.above(rounding * 0.5), on_a, miss })
    }
}
