//! Two oriented boxes in 2D: the separating axis test on four axes, and their distance.
//!
//! The nearest point of a convex polygon lies on the side whose line is farthest from it. Applied to
//! a − b, the closest points of two rectangles are therefore at the corner that sets the widest gap.
//! The test costs less than a mispredicted branch, so it has no early outs.

use std::hint::select_unpredictable;

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use super::pair::ConvexPair;
use crate::math::tolerance::TOUCH;

/// Both rectangles, in the frame of one of them.
#[derive(Clone, Copy)]
struct View {
    own_half: DVec2,
    other_half: DVec2,
    /// The other's rotation, as a complex number.
    turn: DVec2,
    offset: DVec2,
}

#[inline]
fn inverse(turn: DVec2) -> DVec2 {
    DVec2::new(turn.x, -turn.y)
}

impl View {
    /// The gaps along the own axes.
    #[inline(always)]
    fn gaps(&self) -> DVec2 {
        let turn = self.turn.abs();
        self.offset.abs() - self.own_half - turn * self.other_half.x - turn.yx() * self.other_half.y
    }

    /// The other's corner that sets the wider gap, and the way to it from the own rectangle.
    #[inline(always)]
    fn corner(&self) -> (DVec2, DVec2) {
        let gaps = self.gaps();
        // Of two corners that tie, the slant picks the one nearer the middle.
        let slant = [TOUCH.recip(), TOUCH][usize::from(gaps.x > gaps.y)];
        let inward = -DVec2::new(1.0, slant).copysign(self.offset);
        let corner = self.offset
            + self.turn.rotate(self.other_half.copysign(inverse(self.turn).rotate(inward)));
        (corner, corner - corner.max(-self.own_half).min(self.own_half))
    }
}

pub(crate) struct Rectangles<'a> {
    pair: &'a ConvexPair<'a>,
    from_a: View,
    from_b: View,
}

impl<'a> Rectangles<'a> {
    #[inline(always)]
    pub fn new(pair: &'a ConvexPair<'a>, half_a: DVec2, half_b: DVec2) -> Self {
        let (a, b) = (pair.a.frame, pair.b.frame);
        let undo_a = inverse(a.rotation.x_axis.xy());
        let turn_b = b.rotation.x_axis.xy();
        let turn = undo_a.rotate(turn_b);
        let a_to_b = (b.position - a.position).xy();
        let b_in_a = undo_a.rotate(a_to_b);
        let a_in_b = inverse(turn_b).rotate(-a_to_b);
        let from_a = View { own_half: half_a, other_half: half_b, turn, offset: b_in_a };
        let from_b =
            View { own_half: half_b, other_half: half_a, turn: inverse(turn), offset: a_in_b };
        Self { pair, from_a, from_b }
    }

    /// A lower bound on the distance that is positive exactly when the rectangles are apart.
    #[inline(always)]
    pub fn clearance(&self) -> f64 {
        self.from_a.gaps().max(self.from_b.gaps()).max_element() - self.pair.touch
    }

    /// The closest point of a and the way from it to b's, unless the rectangles touch.
    #[inline(always)]
    pub fn closest(&self) -> Option<(DVec3, DVec3)> {
        if self.clearance() <= 0.0 {
            return None;
        }
        let (corner_b, a_to_b) = self.from_a.corner();
        let (corner_a, b_to_a) = self.from_b.corner();
        let View { turn, offset, .. } = self.from_a;
        // Both are pairs of points of the two rectangles, so the nearer is right even in a tie.
        let by_a = a_to_b.length_squared() <= b_to_a.length_squared();
        let on_a = select_unpredictable(by_a, corner_b - a_to_b, turn.rotate(corner_a) + offset);
        let between = select_unpredictable(by_a, a_to_b, -turn.rotate(b_to_a));
        let frame = self.pair.a.frame;
        let placed = |v: DVec2| frame.rotation.x_axis.xy().rotate(v).extend(0.0);
        Some((placed(on_a) + frame.position, placed(between)))
    }
}
