//! Which bare contacts are buried.
//!
//! The tests are those of `surface/exposure.rs`, which gives their reasons. Here one neighbour at a time
//! is broadcast, and tried against a whole pack of touches.

use super::bare::Touch;
use super::order::Order;
use super::scene::{Scene, Undecided};
use super::triangle::Triangle;
use crate::math::tolerance::{COPLANAR, FACE_INSET, FACE_LEAN, MAX_POINT_ERROR, MIN_LEAN};
use crate::math::{Lanes, Wide3};

/// Marks the bare contacts that a neighbour covers. It is undecided if one triangle hides another.
#[inline(always)]
pub(super) fn mark_buried<L: Lanes>(
    scene: &Scene,
    touches: &mut [Touch<L>],
    order: &Order,
) -> Result<(), Undecided> {
    for pack in 0..touches.len() {
        let touch = &touches[pack];
        let witness = Witness::new(scene, touch);
        // A contact on a face is exposed, as the body's middle is in front of every triangle.
        let needs_test = touch.is_kept & witness.is_off_face;
        let any_needs_test = L::any(needs_test);
        let never = witness.weld.below(witness.weld);
        let mut is_covered = never;
        let mut is_hidden = never;
        for ranked in order {
            let place = ranked.place::<L>();
            let neighbour = touches[place.pack].triangle.broadcast(place.lane);
            if !scene.is_conforming {
                is_hidden = is_hidden | witness.is_hidden_by(&neighbour);
            }
            if any_needs_test {
                let range = witness.neighbour_range;
                let is_in_range = range.splat(ranked.distance).at_most(range);
                is_covered = is_covered | (is_in_range & witness.is_covered_by(&neighbour));
            }
        }
        if L::any(is_hidden & (touch.is_kept | touch.is_buried)) {
            return Err(Undecided);
        }
        let touch = &mut touches[pack];
        touch.is_buried = touch.is_buried | (needs_test & is_covered);
        touch.is_kept = touch.is_kept & !touch.is_buried;
    }
    Ok(())
}

/// The witness point of a bare contact, as its neighbours test it.
struct Witness<L: Lanes> {
    point: Wide3<L>,
    outward: Wide3<L>,
    /// How far the point may be from the edge that it stands for.
    point_error: L,
    /// The point, moved in from the edges of its triangle.
    on_face: Wide3<L>,
    /// Whether the normal is not that of the triangle.
    is_off_face: L::Mask,
    /// Whether it is not even nearly that.
    is_on_edge: L::Mask,
    /// Only neighbours within this distance count, so the result does not depend on the margin.
    neighbour_range: L,
    weld: L,
}

impl<L: Lanes> Witness<L> {
    #[inline(always)]
    fn new(scene: &Scene, touch: &Touch<L>) -> Self {
        let &Touch { point, normal, distance, ref triangle, .. } = touch;
        let zero = distance.splat(0.0);
        let one = zero.splat(1.0);
        let lean = (normal - triangle.face.normal).length_squared().sqrt();
        // The less the normal leans, the farther rounding can slide the point from its edge.
        let slide = zero.splat(scene.slack()) / lean.max(zero.splat(MIN_LEAN)).min(one);
        let [a, b, c] = triangle.corners;
        // The centroid is at least a third of the width from each edge.
        let inset = zero.splat(3.0 * FACE_INSET * (scene.weld + scene.tolerance()));
        let to_centroid = (a + b + c) * zero.splat(1.0 / 3.0) - point;
        Self {
            point,
            outward: normal,
            point_error: slide.min(zero.splat(MAX_POINT_ERROR * scene.size)) + scene.weld,
            on_face: point + to_centroid * (inset / triangle.width),
            is_off_face: lean.above(zero.splat(FACE_LEAN)),
            is_on_edge: normal.dot(triangle.face.normal).at_most(zero.splat(COPLANAR)),
            neighbour_range: distance.max(zero) + scene.slack(),
            weld: zero.splat(scene.local_weld),
        }
    }

    /// Whether the neighbour touches the point, and reaches farther along its normal.
    #[inline(always)]
    fn is_covered_by(&self, neighbour: &Triangle<L>) -> L::Mask {
        let [a, b, c] = neighbour.corners;
        let [a, b, c] = [a - self.point, b - self.point, c - self.point];
        // The planes alone would reach far past a sharp corner.
        let outside_box = (-a.max(b).max(c)).max(a.min(b).min(c)).max_element();
        let outside_planes =
            neighbour.face.height(self.point).abs().max(-neighbour.inset(self.point));
        let touches = outside_box.max(outside_planes).at_most(self.point_error);
        let rise = a.dot(self.outward).max(b.dot(self.outward)).max(c.dot(self.outward));
        let has_face_along = neighbour.face.normal.dot(self.outward).above(rise.splat(COPLANAR));
        // An edge that ends in a neighbour's face, as a wall's does in a floor, is internal too.
        let ends_in_face = self.is_on_edge & has_face_along & (-self.weld).at_most(rise);
        touches & (rise.above(self.weld) | ends_in_face)
    }

    /// Whether the neighbour stands between the face and the body's middle.
    #[inline(always)]
    fn is_hidden_by(&self, neighbour: &Triangle<L>) -> L::Mask {
        // The middle is the origin, so the crossing is a multiple of the point.
        let descent = -neighbour.face.normal.dot(self.on_face);
        let crossing = self.on_face * (neighbour.face.offset / descent);
        (descent - neighbour.face.offset).above(self.weld)
            & (-self.weld).at_most(neighbour.inset(crossing))
    }
}
