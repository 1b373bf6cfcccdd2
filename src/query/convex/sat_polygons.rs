//! The separating axis test for convex polygons in 2D, as in Ericson, "Real-Time Collision Detection"
//! (2005), section 5.2.1. Only the far side of each edge is tested: the sides of a − b are those of a and
//! the reversed ones of b. It is written over [`Lanes`], for one pair or for a pair in each SIMD lane.

use std::hint::select_unpredictable;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::closed_form::on_segment;
use super::pair::{Axis, ClosestPoints, ConvexPair};
use crate::math::{Lanes, MAX_LANES, Wide2};
use crate::shape::{Convex, Core, Placed, Primitive, Side};

/// The test is quadratic, so for one pair GJK and EPA take over from here.
const MAX_SCALAR_SIDES: usize = 16;

/// Where another shape stands in an outline's frame.
#[derive(Clone, Copy)]
pub(crate) struct Relative<L> {
    /// A unit complex number.
    pub turn: Wide2<L>,
    pub offset: Wide2<L>,
}

/// A side, anticlockwise, with the numbers of its vertices.
pub(crate) struct Segment<L> {
    pub ends: [Wide2<L>; 2],
    pub vertices: [L; 2],
}

/// A convex polygon in its own frame, in each lane.
pub(crate) trait Outline<L: Lanes> {
    /// The least and the greatest height along each direction.
    fn spans<const N: usize>(&self, directions: [Wide2<L>; N]) -> [[L; 2]; N];

    /// The widest gap between a side and `other`, and that side's normal.
    fn widest_gap(&self, other: &impl Outline<L>, at: Relative<L>) -> (L, Wide2<L>);

    /// The side that faces most nearly along `direction`.
    fn facing(&self, direction: Wide2<L>) -> Segment<L>;
}

/// A rectangle, by its half extents.
pub(crate) struct Rectangle<L>(pub Wide2<L>);

impl<L: Lanes> Outline<L> for Rectangle<L> {
    #[inline(always)]
    fn spans<const N: usize>(&self, directions: [Wide2<L>; N]) -> [[L; 2]; N] {
        let mut spans = [[self.0.x; 2]; N];
        for (span, direction) in spans.iter_mut().zip(directions) {
            let height = direction.abs().dot(self.0);
            *span = [-height, height];
        }
        spans
    }

    #[inline(always)]
    fn widest_gap(&self, other: &impl Outline<L>, at: Relative<L>) -> (L, Wide2<L>) {
        let Relative { turn, offset } = at;
        let zero = self.0.x.splat(0.0);
        let x_in_other = Wide2::new(turn.x, -turn.y);
        let [along_x, along_y] = other.spans([x_in_other, x_in_other.perp()]);
        let ahead = offset + Wide2::new(along_x[0], along_y[0]);
        let behind = -(offset + Wide2::new(along_x[1], along_y[1]));
        let gaps = ahead.max(behind) - self.0;
        let is_y = gaps.y.above(gaps.x);
        let side = ahead - behind;
        let x = L::select(is_y, zero, side.x.sign());
        let y = L::select(is_y, side.y.sign(), zero);
        (gaps.max_element(), Wide2::new(x, y))
    }

    #[inline(always)]
    fn facing(&self, direction: Wide2<L>) -> Segment<L> {
        let half = self.0;
        let is_y = direction.y.abs().above(direction.x.abs());
        let outward = L::select(is_y, direction.y, direction.x);
        let corner = Wide2::new(half.x.copysign(outward), half.y.copysign(outward));
        let (zero, one) = (outward.splat(0.0), outward.splat(1.0));
        // The corners are numbered as the vertices of a polygon are, from (+, -).
        let side = L::select(is_y, one, zero) + (one - outward.sign());
        let next = L::select(side.above(side.splat(2.5)), zero, side + 1.0);
        let start = Wide2::select(is_y, corner, Wide2::new(corner.x, -corner.y));
        let end = Wide2::select(is_y, Wide2::new(-corner.x, corner.y), corner);
        Segment { ends: [start, end], vertices: [side, next] }
    }
}

/// A [`Side`] in lanes.
#[derive(Clone, Copy)]
pub(crate) struct WideSide<L> {
    pub start: Wide2<L>,
    pub normal: Wide2<L>,
}

/// A lane with fewer sides than the others repeats its last, which never wins a comparison.
pub(crate) struct Polygon<'a, L> {
    zero: L,
    lanes: [&'a [Side]; MAX_LANES],
    pub len: usize,
    /// Unused with one lane, which reads its own sides as quickly.
    gathered: &'a [WideSide<L>; Primitive::MAX_SIDES],
}

impl<'a, L: Lanes> Polygon<'a, L> {
    /// The buffer that [`Self::new`] gathers the sides into.
    #[inline(always)]
    pub fn side_buffer(zero: L) -> [WideSide<L>; Primitive::MAX_SIDES] {
        [WideSide { start: Wide2::splat(zero), normal: Wide2::splat(zero) }; _]
    }

    #[inline(always)]
    pub fn new(
        zero: L,
        shapes: &[&'a Convex],
        buffer: &'a mut [WideSide<L>; Primitive::MAX_SIDES],
    ) -> Self {
        let mut lanes = [&[][..]; MAX_LANES];
        let mut len = 0;
        for (lane, sides) in lanes.iter_mut().enumerate().take(L::LEN) {
            if let Core::Polygon(own) = &shapes[lane].core {
                *sides = own;
                len = len.max(own.len());
            }
        }
        if L::LEN > 1 {
            debug_assert!(len <= Primitive::MAX_SIDES);
            for (k, side) in buffer.iter_mut().enumerate().take(len) {
                *side = Self::gather(zero, |lane| &lanes[lane][k.min(lanes[lane].len() - 1)]);
            }
        }
        Self { zero, lanes, len, gathered: buffer }
    }

    #[inline(always)]
    fn gather(zero: L, side: impl Fn(usize) -> &'a Side) -> WideSide<L> {
        let mut sides = [side(0); MAX_LANES];
        (1..L::LEN).for_each(|lane| sides[lane] = side(lane));
        WideSide {
            start: Wide2::new(zero.gather(|k| sides[k].start.x), zero.gather(|k| sides[k].start.y)),
            normal: Wide2::new(
                zero.gather(|k| sides[k].normal.x),
                zero.gather(|k| sides[k].normal.y),
            ),
        }
    }

    #[inline(always)]
    pub fn side(&self, k: usize) -> WideSide<L> {
        match L::LEN {
            1 => Self::gather(self.zero, |_| &self.lanes[0][k]),
            _ => self.gathered[k % Primitive::MAX_SIDES],
        }
    }

    /// The side with the highest score, and its normal.
    #[inline(always)]
    pub fn best_side(&self, score: impl Fn(WideSide<L>) -> L) -> (Segment<L>, Wide2<L>) {
        // Adding 2⁵² keeps a whole number in the lowest bits.
        const BIAS: f64 = (1u64 << 52) as f64;
        let mut best_score = self.zero.splat(f64::MIN);
        let mut best = self.zero.splat(BIAS);
        let mut index = best;
        for k in 0..self.len {
            let score = score(self.side(k));
            best = L::select(score.above(best_score), index, best);
            best_score = score.max(best_score);
            index = index + 1.0;
        }
        // The indices of the two ends of each lane's side.
        let mut first = [0; MAX_LANES];
        let mut second = [0; MAX_LANES];
        for lane in 0..L::LEN {
            first[lane] = best.lane(lane).to_bits() as u8 as usize;
            let is_last = first[lane] + 1 == self.lanes[lane].len();
            second[lane] = select_unpredictable(is_last, 0, first[lane] + 1);
        }
        let side = Self::gather(self.zero, |lane| &self.lanes[lane][first[lane]]);
        let end = Self::gather(self.zero, |lane| &self.lanes[lane][second[lane]]).start;
        let next = self.zero.gather(|lane| f64::from_bits(BIAS.to_bits() + second[lane] as u64));
        (Segment { ends: [side.start, end], vertices: [best + -BIAS, next + -BIAS] }, side.normal)
    }
}

impl<L: Lanes> Outline<L> for Polygon<'_, L> {
    #[inline(always)]
    fn spans<const N: usize>(&self, directions: [Wide2<L>; N]) -> [[L; 2]; N] {
        let mut spans = [[self.zero.splat(f64::MAX), self.zero.splat(f64::MIN)]; N];
        if L::LEN == 1 {
            // With one pair, the directions can have the lanes.
            let (x, y) = (directions.map(|it| it.x.lane(0)), directions.map(|it| it.y.lane(0)));
            let (mut low, mut high) = ([f64::MAX; N], [f64::MIN; N]);
            for Side { start, .. } in self.lanes[0] {
                for k in 0..N {
                    let height = x[k] * start.x + y[k] * start.y;
                    (low[k], high[k]) = (Lanes::min(height, low[k]), Lanes::max(height, high[k]));
                }
            }
            for k in 0..N {
                spans[k] = [self.zero.splat(low[k]), self.zero.splat(high[k])];
            }
            return spans;
        }
        for k in 0..self.len {
            let vertex = self.side(k).start;
            for (span, direction) in spans.iter_mut().zip(directions) {
                let height = direction.dot(vertex);
                *span = [height.min(span[0]), height.max(span[1])];
            }
        }
        spans
    }

    #[inline(always)]
    fn widest_gap(&self, other: &impl Outline<L>, at: Relative<L>) -> (L, Wide2<L>) {
        let mut widest = self.zero.splat(f64::MIN);
        let mut normal = at.turn;
        // Four sides at a time stay in registers while the other's vertices go by.
        for first in (0..self.len).step_by(4) {
            let mut sides = [self.side(first); 4];
            let mut directions = [at.turn; 4];
            for k in 0..4 {
                sides[k] = self.side((first + k).min(self.len - 1));
                directions[k] = at.turn.unrotate(sides[k].normal);
            }
            let spans = other.spans(directions);
            for k in 0..4 {
                let gap = spans[k][0] + sides[k].normal.dot(at.offset - sides[k].start);
                normal = Wide2::select(gap.above(widest), sides[k].normal, normal);
                widest = gap.max(widest);
            }
        }
        (widest, normal)
    }

    #[inline(always)]
    fn facing(&self, direction: Wide2<L>) -> Segment<L> {
        self.best_side(
            #[inline(always)]
            |side| side.normal.dot(direction),
        )
        .0
    }
}

/// Whether the test suits one pair with this core.
#[inline(always)]
pub(crate) fn suits(core: &Core) -> bool {
    match core {
        Core::Cuboid { .. } => true,
        Core::Polygon(sides) => (3..=MAX_SCALAR_SIDES).contains(&sides.len()),
        _ => false,
    }
}

/// The side with the widest gap, for one pair of cores that the test [`suits`].
pub(crate) struct WidestSide<'a> {
    pair: &'a ConvexPair<'a>,
    pub gap: f64,
    is_of_a: bool,
    /// In its own shape's frame.
    outward: Wide2<f64>,
}

impl<'a> WidestSide<'a> {
    /// `None` if the gap is wider than `limit`.
    #[inline(always)]
    pub fn find(pair: &'a ConvexPair<'a>, limit: f64) -> Option<Self> {
        let (gap_a, of_a) = widest_within(pair.a, pair.b, limit)?;
        let (gap_b, of_b) = widest_within(pair.b, pair.a, limit)?;
        let is_of_a = gap_a >= gap_b;
        let (gap, outward) = select_unpredictable(is_of_a, (gap_a, of_a), (gap_b, of_b));
        Some(Self { pair, gap, is_of_a, outward })
    }

    /// Its normal from a to b, and a point of each: the other's deepest vertex, and the side's
    /// nearest to that.
    #[inline(always)]
    fn points(&self) -> (DVec3, [DVec3; 2]) {
        let ConvexPair { a, b, .. } = *self.pair;
        let (own, other) = if self.is_of_a { (a, b) } else { (b, a) };
        let side = match &own.convex.core {
            Core::Polygon(sides) => Polygon::single(sides).facing(self.outward),
            core => rectangle(core).facing(self.outward),
        };
        let [from, to] = side.ends.map(|end| own.frame.point(DVec2::from(end).extend(0.0)));
        let outward = own.frame.vector(DVec2::from(self.outward).extend(0.0));
        let vertex = other.support(-outward);
        let on_side = on_segment(from, to, vertex);
        if self.is_of_a { (outward, [on_side, vertex]) } else { (-outward, [vertex, on_side]) }
    }

    /// Whether the points lie on one line along the normal.
    #[inline(always)]
    fn are_in_line(&self, normal: DVec3, [on_a, on_b]: [DVec3; 2]) -> bool {
        normal.xy().perp_dot((on_b - on_a).xy()).abs() <= self.pair.tolerance()
    }

    #[inline(always)]
    pub fn axis(&self) -> Axis {
        let (normal, points) = self.points();
        Axis { gap: self.gap, normal, on_a: self.are_in_line(normal, points).then_some(points[0]) }
    }

    /// The closest points of polygons that are apart. They are those of the side and its vertex,
    /// unless a parallel side has put a second vertex level with that one.
    #[inline(always)]
    pub fn closest(&self) -> Option<ClosestPoints> {
        let (normal, points @ [on_a, on_b]) = self.points();
        if self.are_in_line(normal, points) {
            return Some(ClosestPoints { distance: self.gap, normal, on_a });
        }
        let found = ClosestPoints::between(on_a, on_b - on_a);
        let gap = -self.pair.support(found.normal).point.dot(found.normal);
        (found.distance - gap <= self.pair.tolerance()).then_some(found)
    }
}

impl<'a> Polygon<'a, f64> {
    #[inline(always)]
    fn single(sides: &'a [Side]) -> Self {
        const ZERO: Wide2<f64> = Wide2 { x: 0.0, y: 0.0 };
        let gathered = &[WideSide { start: ZERO, normal: ZERO }; Primitive::MAX_SIDES];
        Self { zero: 0.0, lanes: [sides; MAX_LANES], len: sides.len(), gathered }
    }
}

#[inline(always)]
fn rectangle(core: &Core) -> Rectangle<f64> {
    debug_assert!(matches!(core, Core::Cuboid { .. }));
    Rectangle(core.as_box().unwrap_or_default().xy().into())
}

/// The widest gap between a side of `own` and `other`, and that side's normal in its own frame. It is
/// `None` if the gap is wider than `limit`.
#[inline(always)]
fn widest_within(own: Placed, other: Placed, limit: f64) -> Option<(f64, Wide2<f64>)> {
    let at = Relative {
        turn: own.frame.local_vector(other.frame.rotation.x_axis).xy().into(),
        offset: own.frame.local_point(other.frame.position).xy().into(),
    };
    let (gap, normal) = match (&own.convex.core, &other.convex.core) {
        (Core::Polygon(own), Core::Polygon(other)) => {
            Polygon::single(own).widest_gap(&Polygon::single(other), at)
        }
        (Core::Polygon(own), other) => Polygon::single(own).widest_gap(&rectangle(other), at),
        (own, Core::Polygon(other)) => rectangle(own).widest_gap(&Polygon::single(other), at),
        (own, other) => rectangle(own).widest_gap(&rectangle(other), at),
    };
    (gap <= limit).then_some((gap, normal))
}
