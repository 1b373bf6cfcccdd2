//! Kernels for rectangles and small polygons in 2D, with each other and with a disc.
//!
//! The side with the widest gap gives the normal. Shapes that are apart may
//! instead be closest at two corners, which are then ends of that side and of the one that faces
//! it.

use super::kernel::Kernel;
use super::output::Block;
use super::pair::{Pairs, Shapes};
use crate::math::{Lanes, Vector, Wide2, Wide3};
use crate::query::convex::pair::WideContact;
use crate::query::convex::sat_polygons::{Outline, Polygon, Rectangle, Relative, Segment};
use crate::query::manifold::edges::{Edge, facing};
use crate::query::manifold::reduce;

pub(super) struct Rectangles;

impl Kernel for Rectangles {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        outlines(&Rectangle(pairs.a.half().xy()), &Rectangle(pairs.b.half().xy()), pairs, block);
    }
}

pub(super) struct PolygonRectangle;

impl Kernel for PolygonRectangle {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        let buffer = &mut Polygon::side_buffer(pairs.zero);
        let a = Polygon::new(pairs.zero, pairs.a.lanes, buffer);
        outlines(&a, &Rectangle(pairs.b.half().xy()), pairs, block);
    }
}

pub(super) struct Polygons;

impl Kernel for Polygons {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        let buffer_a = &mut Polygon::side_buffer(pairs.zero);
        let buffer_b = &mut Polygon::side_buffer(pairs.zero);
        let a = Polygon::new(pairs.zero, pairs.a.lanes, buffer_a);
        let b = Polygon::new(pairs.zero, pairs.b.lanes, buffer_b);
        outlines(&a, &b, pairs, block);
    }
}

pub(super) struct PolygonDisc;

impl Kernel for PolygonDisc {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        let zero = pairs.zero;
        let turn = pairs.a.turn();
        let center = turn.unrotate(pairs.offset.xy());
        let buffer = &mut Polygon::side_buffer(zero);
        let (Segment { ends: [start, end], .. }, normal) =
            Polygon::new(zero, pairs.a.lanes, buffer).best_side(
                #[inline(always)]
                |side| side.normal.dot(center - side.start),
            );
        let gap = normal.dot(center - start);
        let along = normal.cross(center - start);
        let within = along.max(zero).min(normal.cross(end - start));
        let aside = along - within;
        let is_corner = gap.above(pairs.touch) & aside.abs().above(zero);
        let length = L::select(is_corner, (gap * gap + aside * aside).sqrt(), gap);
        let distance = length - pairs.b.radius();
        // Beyond a sharp tip, the gap can be next to nothing and the distance not.
        let is_sound = is_corner | aside.abs().at_most(pairs.touch);
        if block.decide(pairs, [distance; 2], is_sound) {
            let slanted = normal.rotate(Wide2::new(gap, aside)) * length.recip();
            let on_a = turn.rotate(start + normal.perp() * within).extend(zero);
            let normal = turn.rotate(Wide2::select(is_corner, slanted, normal)).extend(zero);
            block.lone(pairs, normal, WideContact { distance, on_a });
        }
    }
}

impl<L: Lanes, V: Vector> Shapes<'_, L, V> {
    /// A side in coordinates with x across `normal` and z along it, in which the shape's origin is
    /// `at`. Its ends come in this `order`.
    #[inline(always)]
    fn seen(
        &self,
        side: &Segment<L>,
        normal: Wide2<L>,
        at: Wide2<L>,
        order: [usize; 2],
    ) -> Edge<L> {
        let mut edge = Edge { ends: [Wide3::splat(self.zero); 2], ids: side.vertices };
        for (place, k) in order.into_iter().enumerate() {
            let end = side.ends[k];
            edge.ends[place] =
                Wide3::new(normal.cross(end) + at.x, self.zero, normal.dot(end) + at.y);
            edge.ids[place] = self.corner_id(side.vertices[k]);
        }
        edge
    }
}

/// The sides that two shapes turn to each other, in their own frames.
struct Sides<'a, L, V> {
    pairs: &'a Pairs<'a, L, V>,
    turns: [Wide2<L>; 2],
    segments: [Segment<L>; 2],
}

impl<L: Lanes, V: Vector> Sides<'_, L, V> {
    /// The sides in coordinates with z along `normal`. Both run along x.
    #[inline(always)]
    fn seen(&self, normal: Wide2<L>) -> [Edge<L>; 2] {
        let pairs = self.pairs;
        let offset = pairs.offset.xy();
        let at_a = Wide2::splat(pairs.zero);
        let at_b = Wide2::new(normal.cross(offset), normal.dot(offset));
        [
            pairs.a.seen(&self.segments[0], self.turns[0].unrotate(normal), at_a, [0, 1]),
            pairs.b.seen(&self.segments[1], self.turns[1].unrotate(normal), at_b, [1, 0]),
        ]
    }
}

/// The nearest ends of two edges: a's, and the way from there to b's.
#[inline(always)]
fn nearest_ends<L: Lanes>(a: &Edge<L>, b: &Edge<L>) -> (Wide3<L>, Wide3<L>) {
    let mut on_a = a.ends[0];
    let mut a_to_b = b.ends[0] - a.ends[0];
    for (j, k) in [(0, 1), (1, 0), (1, 1)] {
        let way = b.ends[k] - a.ends[j];
        let is_nearer = way.length_squared().below(a_to_b.length_squared());
        on_a = Wide3::select(is_nearer, a.ends[j], on_a);
        a_to_b = Wide3::select(is_nearer, way, a_to_b);
    }
    (on_a, a_to_b)
}

/// Takes a point back from coordinates with x across `normal` and z along it.
#[inline(always)]
fn placed<L: Lanes>(point: Wide3<L>, normal: Wide2<L>) -> Wide2<L> {
    normal.rotate(Wide2::new(point.z, point.x))
}

/// The kernel for any two outlines.
#[inline(always)]
fn outlines<L: Lanes, V: Vector>(
    a: &impl Outline<L>,
    b: &impl Outline<L>,
    pairs: &Pairs<L, V>,
    block: &mut Block<V>,
) {
    let zero = pairs.zero;
    let offset = pairs.offset.xy();
    let (turn_a, turn_b) = (pairs.a.turn(), pairs.b.turn());

    // The separating-axis test, with the sides of a and then those of b.
    let turn = turn_a.unrotate(turn_b);
    let (gap_a, normal_a) = a.widest_gap(b, Relative { turn, offset: turn_a.unrotate(offset) });
    if !block.any::<L>(pairs.may_touch(gap_a)) {
        return;
    }
    let back = Relative { turn: Wide2::new(turn.x, -turn.y), offset: -turn_b.unrotate(offset) };
    let (gap_b, normal_b) = b.widest_gap(a, back);
    let gap = gap_b.max(gap_a);
    if !block.any::<L>(pairs.may_touch(gap)) {
        return;
    }
    let mut normal =
        Wide2::select(gap_b.above(gap_a), -turn_b.rotate(normal_b), turn_a.rotate(normal_a));
    let segments = [a.facing(turn_a.unrotate(normal)), b.facing(-turn_b.unrotate(normal))];
    let sides = Sides { pairs, turns: [turn_a, turn_b], segments };
    let limits = pairs.limits();

    // The gap is the distance if the two sides have points that are as near as that.
    let [side_a, side_b] = sides.seen(normal);
    let mut ends = facing(side_a, side_b, &limits);
    let deepest =
        Wide3::select(ends[1].distance.below(ends[0].distance), ends[1].on_a, ends[0].on_a);
    let low = side_a.ends[0].x.max(side_b.ends[0].x);
    let high = side_a.ends[1].x.min(side_b.ends[1].x);
    let across = ends[0].distance.min(ends[1].distance) + (low - high).max(zero);
    let is_flat = across.at_most(gap + pairs.tolerance());
    let is_corner = !is_flat & gap.above(pairs.touch);
    let mut contact = WideContact { distance: gap, on_a: deepest };
    let mut upper_bound = L::select(gap.above(zero), across.max(gap), gap);
    if block.any::<L>(is_corner & pairs.may_touch(gap)) {
        // Two corners are nearest, and the line between them is the normal.
        let (corner, way) = nearest_ends(&side_a, &side_b);
        let length = way.length_squared().sqrt();
        let slanted = placed(way, normal) * length.recip();
        let corner = placed(corner, normal);
        let corner = Wide3::new(slanted.cross(corner), zero, slanted.dot(corner));
        contact.on_a = Wide3::select(is_corner, corner, contact.on_a);
        contact.distance = L::select(is_corner, length, gap);
        upper_bound = L::select(is_corner, length, upper_bound);
        normal = Wide2::select(is_corner, slanted, normal);
        let [side_a, side_b] = sides.seen(normal);
        ends = facing(side_a, side_b, &limits);
    }
    if !block.decide(pairs, [contact.distance, upper_bound], is_flat | is_corner) {
        return;
    }
    let on_a = placed(contact.on_a, normal).extend(zero);
    if block.contact(pairs, normal.extend(zero), WideContact { on_a, ..contact }) {
        let mut points = reduce::line(ends, &contact, &limits, true);
        for point in &mut points {
            point.on_a = placed(point.on_a, normal).extend(zero);
        }
        block.line(pairs, normal.extend(zero), points);
    }
}
