//! The separating axis test for convex polygons in 2D, as in Ericson, "Real-Time Collision
//! Detection" (2005), section 5.2.1. Only the far side of each edge is tested: the sides of a − b
//! are those of a and the reversed ones of b.

use glam::{DVec2, Vec3Swizzles};

use super::pair::{Axis, Pair};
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
        for (index, side) in self.own.iter().enumerate() {
            let normal = self.turn.rotate(side.normal);
            let heights = self.other.iter().map(|vertex| vertex.start.dot(normal));
            let lowest = heights.fold(f64::MAX, |least, h| if h < least { h } else { least });
            let gap = lowest + side.normal.dot(self.offset - side.start);
            at = std::hint::select_unpredictable(gap > widest, index, at);
            widest = if gap > widest { gap } else { widest };
        }
        (widest, at)
    }

    /// The other's deepest vertex in its own frame, if it lies over side `index`.
    #[inline(always)]
    fn vertex_over(&self, index: usize, tolerance: f64) -> Option<DVec2> {
        let side = self.own[index];
        let end = self.own.get(index + 1).unwrap_or(&self.own[0]).start;
        let vertex = self.other[Side::farthest(self.other, -self.turn.rotate(side.normal))].start;
        let in_own = DVec2::new(self.turn.x, -self.turn.y).rotate(vertex) + self.offset;
        let past = |point: DVec2| side.normal.perp_dot(in_own - point);
        (past(side.start) >= -tolerance && past(end) <= tolerance).then_some(vertex)
    }
}

/// The axis with the widest gap, or `None` if that is wider than `limit`.
#[inline]
pub(crate) fn best_axis(pair: &Pair, limit: f64) -> Option<Axis> {
    let (mut box_a, mut box_b) = (None, None);
    let a = (pair.a, sides(&pair.a.convex.core, &mut box_a));
    let b = (pair.b, sides(&pair.b.convex.core, &mut box_b));
    let (of_a, of_b) = (Facing::new(a, b), Facing::new(b, a));
    let (gap_a, side_a) = Some(of_a.widest()).filter(|widest| widest.0 <= limit)?;
    let (gap_b, side_b) = Some(of_b.widest()).filter(|widest| widest.0 <= limit)?;
    let placed = |shape: Placed, vertex: DVec2| shape.frame.point(vertex.extend(0.0));
    Some(if gap_a >= gap_b {
        let normal = pair.a.frame.vector(a.1[side_a].normal.extend(0.0));
        let on_b = of_a.vertex_over(side_a, pair.tolerance()).map(|v| placed(pair.b, v));
        Axis { gap: gap_a, normal, on_a: on_b.map(|on_b| on_b - normal * gap_a) }
    } else {
        let normal = -pair.b.frame.vector(b.1[side_b].normal.extend(0.0));
        let on_a = of_b.vertex_over(side_b, pair.tolerance()).map(|v| placed(pair.a, v));
        Axis { gap: gap_b, normal, on_a }
    })
}
