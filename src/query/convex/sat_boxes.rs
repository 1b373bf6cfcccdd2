//! The separating axis test for oriented boxes, on 15 axes. It is written over [`Lanes`], for one pair or
//! for a pair in each SIMD lane.
//!
//! Gottschalk, Lin and Manocha, "OBBTree" (1996). The usual epsilon on the rotation matrix is left
//! out, since it fattens long boxes: in double precision an allowance for rounding on each edge
//! axis is enough to keep parallel edges sound. A box may be flat, a segment or a point. A rectangle is
//! a box that is too deep to be left by its ends.

use glam::DVec3;

use super::pair::{Axis, ClosestPoints, ConvexPair};
use crate::math::tolerance::{PARALLEL, ROUNDING};
use crate::math::{Axes, AxisChoice, Lanes, Wide3};

/// The half depth that a rectangle is given, in units of the pair's scale.
pub(crate) const RECTANGLE_DEPTH: f64 = 4.0;

/// Two boxes, in the frame of the first.
pub(crate) struct BoxPair<L> {
    pub half_a: Wide3<L>,
    pub half_b: Wide3<L>,
    pub axes_b: Axes<L>,
    pub offset: Wide3<L>,
}

/// The gaps along the axes of each box.
#[derive(Clone, Copy)]
pub(crate) struct FaceGaps<L> {
    of_a: Wide3<L>,
    of_b: Wide3<L>,
    pub widest: L,
}

/// The axis with the widest gap.
pub(crate) struct Widest<L: Lanes> {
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

/// The pair of edges with the widest gap, among those that beat a given one.
struct WidestEdges<L> {
    /// The gap, as a signed square.
    squared: L,
    /// It is 4 j + i for b's axis j and a's axis i, or -1 if no pair beats the given gap.
    number: L,
    /// The greatest of all nine gaps, each times the length of its axis.
    clearance: L,
}

impl<L: Lanes> BoxPair<L> {
    /// The axes of b, without their signs.
    #[inline(always)]
    fn abs_axes_b(&self) -> Axes<L> {
        Axes::new(self.axes_b.x.abs(), self.axes_b.y.abs(), self.axes_b.z.abs())
    }

    #[inline(always)]
    pub fn face_gaps(&self) -> FaceGaps<L> {
        let Self { half_a, half_b, axes_b, offset } = *self;
        let of_a = offset.abs() - half_a - self.abs_axes_b().vector(half_b);
        let of_b = axes_b.local(offset).abs() - half_b - self.abs_axes_b().local(half_a);
        FaceGaps { of_a, of_b, widest: of_b.max_element().max(of_a.max_element()) }
    }

    /// For each axis of b, the gaps along its cross products with the axes of a, times their lengths.
    #[inline(always)]
    fn edge_gaps(&self) -> [Wide3<L>; 3] {
        let Self { half_b, axes_b, .. } = *self;
        let abs_axes_b = self.abs_axes_b();
        [
            self.gaps_across(axes_b.x, abs_axes_b.z * half_b.y + abs_axes_b.y * half_b.z),
            self.gaps_across(axes_b.y, abs_axes_b.x * half_b.z + abs_axes_b.z * half_b.x),
            self.gaps_across(axes_b.z, abs_axes_b.y * half_b.x + abs_axes_b.x * half_b.y),
        ]
    }

    /// The same for one axis of b, given how far b reaches along those products.
    #[inline(always)]
    fn gaps_across(&self, edge: Wide3<L>, of_b: Wide3<L>) -> Wide3<L> {
        let e = edge.abs();
        let a = self.half_a;
        let of_a = Wide3::new(a.y * e.z + a.z * e.y, a.z * e.x + a.x * e.z, a.x * e.y + a.y * e.x);
        edge.cross(self.offset).abs() - of_a - of_b
    }

    #[inline(always)]
    fn widest_edges(&self, to_beat: L) -> WidestEdges<L> {
        let zero = to_beat.splat(0.0);
        let mut widest = WidestEdges {
            squared: to_beat * to_beat.abs(),
            number: zero.splat(-1.0),
            clearance: zero.splat(f64::MIN),
        };
        let edges_b = [self.axes_b.x, self.axes_b.y, self.axes_b.z];
        for (j, (edge, gaps)) in edges_b.into_iter().zip(self.edge_gaps()).enumerate() {
            widest.clearance = gaps.max_element().max(widest.clearance);
            let squares = edge.times(edge);
            let sines_squared =
                [squares.y + squares.z, squares.z + squares.x, squares.x + squares.y];
            for (i, gap) in gaps.to_array().into_iter().enumerate() {
                let squared = gap * gap.abs() / sines_squared[i];
                let is_axis = sines_squared[i].above(zero.splat(PARALLEL * PARALLEL));
                let wins = squared.above(widest.squared) & is_axis;
                widest.squared = L::select(wins, squared, widest.squared);
                widest.number = L::select(wins, zero.splat((4 * j + i) as f64), widest.number);
            }
        }
        widest
    }

    /// A face wins unless a pair of edges is wider by `tolerance`. `scale` bounds every coordinate.
    #[inline(always)]
    pub fn widest(&self, faces: FaceGaps<L>, tolerance: L, scale: L) -> Widest<L> {
        let Self { half_a, half_b, axes_b: axes, offset } = *self;
        let zero = scale.splat(0.0);

        let edges = self.widest_edges(faces.widest + tolerance);

        // Each lane takes its normal from a face of a, a face of b, or a pair of edges.
        let by_b = faces.of_b.max_element().above(faces.of_a.max_element());
        let by_edges = !edges.number.below(zero);
        let ones = Wide3::splat(zero.splat(1.0));
        let face_b = AxisChoice::of_greatest(faces.of_b).pick_vector(axes.x, axes.y, axes.z);
        let face = Wide3::select(by_b, face_b, AxisChoice::of_greatest(faces.of_a).only(ones));
        // This maps the numbers 4 j + i to within a half of j.
        let axis_b = AxisChoice::numbered(edges.number * 0.25 + -0.375);
        let axis_a = AxisChoice::numbered(
            edges.number - axis_b.pick(zero, zero.splat(4.0), zero.splat(8.0)),
        );
        let u = axis_a.only(ones);
        let v = axis_b.pick_vector(axes.x, axes.y, axes.z);
        let per_sine = u.cross(v).length_squared().sqrt().recip();
        let across = u.cross(v) * per_sine;
        let normal = Wide3::select(by_edges, across, face);
        let normal = normal * normal.dot(offset).sign();
        let gap =
            L::select(by_edges, edges.squared.abs().sqrt().copysign(edges.squared), faces.widest);

        // The witness is the corner that the face meets, or the place where the edges cross.
        let corner_a = half_a.copysign(normal);
        let corner_b = offset - axes.vector(half_b.copysign(axes.local(normal)));
        let crossing = corner_a + u * ((corner_b - corner_a).cross(v).dot(across) * per_sine);
        let on_a = Wide3::select(by_b, corner_a, corner_b - normal * gap);
        let on_a = Wide3::select(by_edges, crossing, on_a);
        let on_b = axes.local(on_a + normal * gap - offset);
        let miss = (on_a.abs() - half_a).max(on_b.abs() - half_b).max_element().max(zero);

        let rounding = scale * ROUNDING;
        let least_by_edges = (gap - rounding * per_sine * 2.0).max(faces.widest);
        let least = L::select(by_edges, least_by_edges, faces.widest);
        let edges_part = edges.clearance.above(rounding * 0.5);
        Widest { gap, normal, least, edges_part, on_a, miss }
    }
}

/// The test for one pair of cores.
pub(crate) struct Boxes<'a> {
    pair: &'a ConvexPair<'a>,
    boxes: BoxPair<f64>,
}

impl<'a> Boxes<'a> {
    #[inline(always)]
    pub fn new(pair: &'a ConvexPair<'a>, mut half_a: DVec3, half_b: DVec3) -> Self {
        if pair.a.convex.planar {
            half_a.z = RECTANGLE_DEPTH * pair.scale + f64::MIN_POSITIVE;
        }
        let b_in_a = pair.a.frame.local(pair.b.frame);
        let axes = b_in_a.rotation;
        let boxes = BoxPair {
            half_a: half_a.into(),
            half_b: half_b.into(),
            axes_b: Axes::new(axes.x_axis.into(), axes.y_axis.into(), axes.z_axis.into()),
            offset: b_in_a.position.into(),
        };
        Self { pair, boxes }
    }

    /// A lower bound on the distance that is positive exactly when the boxes are apart. It stops at
    /// the faces if they show more than `enough`.
    #[inline(always)]
    pub fn clearance(&self, enough: f64) -> f64 {
        let faces = self.boxes.face_gaps().widest - self.pair.touch;
        if faces > enough {
            return faces;
        }
        let [x, y, z] = self.boxes.edge_gaps();
        faces.max(x.max(y).max(z).max_element() - ROUNDING * self.pair.scale)
    }

    #[inline(always)]
    fn widest(&self) -> Widest<f64> {
        self.boxes.widest(self.boxes.face_gaps(), self.pair.tolerance(), self.pair.scale)
    }

    /// The axis of least overlap.
    #[inline]
    pub fn best_axis(&self) -> Axis {
        let Widest { gap, normal, on_a, miss, .. } = self.widest();
        let frame = self.pair.a.frame;
        let on_a = (miss <= self.pair.tolerance()).then(|| frame.point(on_a.into()));
        Axis { gap, normal: frame.vector(normal.into()), on_a }
    }

    /// The closest points of boxes that are apart, if they are on the features that set the widest
    /// gap, as most are.
    #[inline]
    pub fn closest(&self) -> Option<ClosestPoints> {
        let BoxPair { half_a, half_b, axes_b, offset } = self.boxes;
        let in_b = axes_b.local(self.widest().on_a.limited(half_a) - offset).limited(half_b);
        let on_b = axes_b.vector(in_b) + offset;
        let on_a = on_b.limited(half_a);
        let a_to_b = on_b - on_a;
        // No point of a is nearer to `on_b`. It remains that no point of b lies behind it.
        let towards_a = axes_b.local(-a_to_b);
        let behind = half_b.dot(towards_a.abs()) - in_b.dot(towards_a);
        let frame = self.pair.a.frame;
        let tolerance = self.pair.tolerance();
        (behind * behind < tolerance * tolerance * a_to_b.length_squared())
            .then(|| ClosestPoints::between(frame.point(on_a.into()), frame.vector(a_to_b.into())))
    }
}
