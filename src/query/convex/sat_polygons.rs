//! The separating axis test for convex polygons in 2D, as in Ericson, "Real-Time Collision
//! Detection" (2005), section 5.2.1. Only the far side of each edge is tested: the sides of a − b
//! are those of a and the reversed ones of b.

use std::hint::select_unpredictable;

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles};

use super::pair::{Axis, ClosestPoints, ConvexPair};
use crate::math::higher;
use crate::shape::{Core, Placed, Side};

/// The test is quadratic, so GJK and EPA take over from here.
const MOST_SIDES: usize = 16;

/// Whether the test suits the core.
#[inline(always)]
pub(crate) fn suits(core: &Core) -> bool {
    match core {
        Core::Cuboid { .. } => true,
        Core::Polygon(sides) => (3..=MOST_SIDES).contains(&sides.len()),
        _ => false,
    }
}

#[inline(always)]
fn sides<'a>(core: &'a Core, of_box: &'a mut Option<[Side; 4]>) -> &'a [Side] {
    if let Core::Polygon(sides) = core {
        return sides;
    }
    let DVec2 { x, y } = core.as_box().unwrap_or_default().xy();
    let side = |x, y, normal| Side { start: DVec2::new(x, y), normal };
    of_box.insert([
        side(x, -y, DVec2::X),
        side(x, y, DVec2::Y),
        side(-x, y, DVec2::NEG_X),
        side(-x, -y, DVec2::NEG_Y),
    ])
}

/// The sides of one polygon, to be tested against the vertices of another.
struct Facing<'a> {
    own: &'a [Side],
    other: &'a [Side],
    /// The rotation from the own frame to the other's, as a complex number.
    turn: DVec2,
    /// The other's origin in the own frame.
    offset: DVec2,
}

impl<'a> Facing<'a> {
    #[inline(always)]
    fn new(own: (Placed, &'a [Side]), other: (Placed, &'a [Side])) -> Self {
        let turn = other.0.frame.local_vector(own.0.frame.rotation.x_axis).xy();
        let offset = own.0.frame.local_point(other.0.frame.position).xy();
        Self { own: own.1, other: other.1, turn, offset }
    }

    /// The widest gap, and the side that it is at.
    #[inline(always)]
    fn widest(&self) -> (f64, usize) {
        let (mut widest, mut at) = (f64::MIN, 0);
        // Four sides at a time fill the vector registers. The last one makes up the number.
        for first in (0..self.own.len()).step_by(4) {
            let indices = [0, 1, 2, 3].map(|k| (first + k).min(self.own.len() - 1));
            let sides = indices.map(|index| &self.own[index]);
            let lanes = |field: fn(&Side) -> f64| DVec4::from_array(sides.map(field));
            let (x, y) = (lanes(|side| side.normal.x), lanes(|side| side.normal.y));
            let (turned_x, turned_y) =
                (x * self.turn.x - y * self.turn.y, x * self.turn.y + y * self.turn.x);
            let heights = self.other.iter().map(|v| turned_x * v.start.x + turned_y * v.start.y);
            let gaps = heights.fold(DVec4::MAX, DVec4::min)
                + x * (self.offset.x - lanes(|side| side.start.x))
                + y * (self.offset.y - lanes(|side| side.start.y));
            for (index, gap) in indices.into_iter().zip(gaps.to_array()) {
                (widest, at) = higher((widest, at), (gap, index));
            }
        }
        (widest, at)
    }

    /// The other's deepest vertex under side `index`, and the nearest point of that side.
    #[inline(always)]
    fn closest(&self, index: usize) -> (DVec2, DVec2) {
        let Side { start, normal } = self.own[index];
        let end = self.own[select_unpredictable(index + 1 < self.own.len(), index + 1, 0)].start;
        let vertex = self.other[Side::farthest(self.other, -self.turn.rotate(normal))].start;
        let vertex = DVec2::new(self.turn.x, -self.turn.y).rotate(vertex) + self.offset;
        let (along, length) = (normal.perp_dot(vertex - start), normal.perp_dot(end - start));
        let along = if along > 0.0 { along } else { 0.0 };
        (vertex, start + normal.perp() * if along < length { along } else { length })
    }
}

/// The side with the widest gap.
pub(crate) struct Widest {
    pub gap: f64,
    normal: DVec3,
    on_a: DVec3,
    a_to_b: DVec3,
}

impl Widest {
    /// `None` if the gap is wider than `limit`.
    #[inline(always)]
    pub fn find(pair: &ConvexPair, limit: f64) -> Option<Self> {
        let (mut box_a, mut box_b) = (None, None);
        let a = (pair.a, sides(&pair.a.convex.core, &mut box_a));
        let b = (pair.b, sides(&pair.b.convex.core, &mut box_b));
        let (of_a, of_b) = (Facing::new(a, b), Facing::new(b, a));
        let (gap_a, side_a) = Some(of_a.widest()).filter(|widest| widest.0 <= limit)?;
        let (gap_b, side_b) = Some(of_b.widest()).filter(|widest| widest.0 <= limit)?;
        let (gap, index, facing, frame) = match gap_a >= gap_b {
            true => (gap_a, side_a, of_a, pair.a.frame),
            false => (gap_b, side_b, of_b, pair.b.frame),
        };
        let (vertex, on_side) = facing.closest(index);
        let normal = frame.vector(facing.own[index].normal.extend(0.0));
        let (vertex, on_side) = (frame.point(vertex.extend(0.0)), frame.point(on_side.extend(0.0)));
        Some(match gap_a >= gap_b {
            true => Self { gap, normal, on_a: on_side, a_to_b: vertex - on_side },
            false => Self { gap, normal: -normal, on_a: vertex, a_to_b: on_side - vertex },
        })
    }

    #[inline(always)]
    pub fn axis(&self, pair: &ConvexPair) -> Axis {
        let over_side = self.normal.xy().perp_dot(self.a_to_b.xy()).abs() <= pair.tolerance();
        Axis { gap: self.gap, normal: self.normal, on_a: over_side.then_some(self.on_a) }
    }

    /// The closest points of polygons that are apart. They are those of the side and its vertex,
    /// unless a parallel side has put a second vertex level with that one.
    #[inline(always)]
    pub fn closest(&self, pair: &ConvexPair) -> Option<ClosestPoints> {
        if let Axis { gap: distance, normal, on_a: Some(on_a) } = self.axis(pair) {
            return Some(ClosestPoints { distance, normal, on_a });
        }
        let found = ClosestPoints::between(self.on_a, self.a_to_b);
        let gap = -pair.support(found.normal).point.dot(found.normal);
        (found.distance - gap <= pair.tolerance()).then_some(found)
    }
}
