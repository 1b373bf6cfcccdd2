//! Which bare contacts are buried, and the normals along which those are re-aimed.
//!
//! The tests are those of `surface/exposure.rs` and `surface/rule.rs`, which give their reasons. Here one
//! triangle or one normal at a time is broadcast, and tried against all the touches.

use arrayvec::ArrayVec;

use super::bare::{Body, Touch};
use super::triangle::Triangle;
use super::{MOST_TRIANGLES, Scene, Undecided};
use crate::math::tolerance::{
    COPLANAR, DEPTH_BOUND, EDGE_ON, FACE_INSET, FACE_LEAN, LEAST_LEAN, MOST_POINT_ERROR, RING_SLACK,
};
use crate::math::{AxisChoice, Lanes, Wide3, by_value};
use crate::query::manifold::ABSENT;
use crate::query::surface::rule::{Axis, MOST_AXES, lend};
use crate::shape::{ListedTriangle, Primitive};

/// The pack and the lane of a touch.
#[derive(Clone, Copy)]
struct Place {
    pack: usize,
    lane: usize,
}

impl Place {
    #[inline(always)]
    fn of<L: Lanes>(number: usize) -> Self {
        Self { pack: number / L::LEN, lane: number % L::LEN }
    }

    #[inline(always)]
    fn is_in<L: Lanes>(self, mask: L::Mask) -> bool {
        L::bits(mask) >> self.lane & 1 == 1
    }
}

/// The bare distance and the number of each touch, the deepest first.
pub(super) type Order = ArrayVec<(f64, usize), MOST_TRIANGLES>;

#[inline(always)]
pub(super) fn deepest_first<L: Lanes>(touches: &[Touch<L>], nearby: &[ListedTriangle]) -> Order {
    let mut order = Order::new();
    for number in 0..nearby.len() {
        let Place { pack, lane } = Place::of::<L>(number);
        let distance = touches[pack].distance.lane(lane);
        if distance < ABSENT {
            order.push((distance, number));
        }
    }
    order.sort_unstable_by(|p, q| {
        by_value(p.0, q.0).then_with(|| nearby[p.1].index.cmp(&nearby[q.1].index))
    });
    order
}

/// The distance of the deepest touch that can give a contact, unless that is beyond the margin.
#[inline(always)]
pub(super) fn least_distance<L: Lanes>(
    scene: &Scene,
    touches: &[Touch<L>],
    order: &Order,
) -> Result<Option<f64>, Undecided> {
    for &(distance, number) in order {
        let place = Place::of::<L>(number);
        let touch = &touches[place.pack];
        // At the very edge of the margin, the test that `overlaps` uses must decide.
        let is_at_edge = |edge: f64| (distance - edge).abs() <= scene.tolerance();
        if is_at_edge(scene.margin) || (place.is_in::<L>(touch.is_backward) && is_at_edge(0.0)) {
            return Err(Undecided);
        } else if place.is_in::<L>(touch.stands | touch.is_buried) {
            return Ok((distance < scene.margin).then_some(distance));
        }
    }
    Ok(None)
}

/// Marks the bare contacts that a neighbour covers. It is undecided if one triangle hides another.
#[inline(always)]
pub(super) fn bury<L: Lanes>(
    scene: &Scene,
    touches: &mut [Touch<L>],
    order: &Order,
) -> Result<(), Undecided> {
    for pack in 0..touches.len() {
        let touch = &touches[pack];
        let spot = Spot::new(scene, touch);
        let is_on_edge = touch.stands & spot.is_off_face;
        let may_be_covered = L::any(is_on_edge);
        let mut is_covered = spot.weld.below(spot.weld);
        let mut is_hidden = is_covered;
        for &(distance, number) in order {
            let place = Place::of::<L>(number);
            let neighbour = touches[place.pack].triangle.broadcast(place.lane);
            if !scene.is_conforming {
                is_hidden = is_hidden | spot.is_hidden_by(&neighbour);
            }
            if may_be_covered {
                let has_say = spot.horizon.splat(distance).at_most(spot.horizon);
                is_covered = is_covered | (has_say & spot.is_covered_by(&neighbour));
            }
        }
        if L::any(is_hidden & (touch.stands | touch.is_buried)) {
            return Err(Undecided);
        }
        let touch = &mut touches[pack];
        touch.is_buried = touch.is_buried | (is_on_edge & is_covered);
        touch.stands = touch.stands & !touch.is_buried;
    }
    Ok(())
}

/// The point of a bare contact, as its neighbours test it.
struct Spot<L: Lanes> {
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
    /// The spot is judged only by touches up to this distance, so that the margin has no effect on it.
    horizon: L,
    weld: L,
}

impl<L: Lanes> Spot<L> {
    #[inline(always)]
    fn new(scene: &Scene, touch: &Touch<L>) -> Self {
        let &Touch { point, normal, distance, ref triangle, .. } = touch;
        let zero = distance.splat(0.0);
        let one = zero.splat(1.0);
        let lean = (normal - triangle.face.normal).length_squared().sqrt();
        let unnoticed = zero.splat(scene.slack()) / lean.max(zero.splat(LEAST_LEAN)).min(one);
        let [a, b, c] = triangle.corners;
        // The centroid is at least a third of the width from each edge.
        let inset = zero.splat(3.0 * FACE_INSET * (scene.weld + scene.tolerance()));
        let to_centroid = (a + b + c) * zero.splat(1.0 / 3.0) - point;
        Self {
            point,
            outward: normal,
            point_error: unnoticed.min(zero.splat(MOST_POINT_ERROR * scene.size)) + scene.weld,
            on_face: point + to_centroid * (inset / triangle.width),
            is_off_face: lean.above(zero.splat(FACE_LEAN)),
            is_on_edge: normal.dot(triangle.face.normal).at_most(zero.splat(COPLANAR)),
            horizon: distance.max(zero) + scene.slack(),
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
        let ends_in_face = self.is_on_edge & has_face_along & (-self.weld).at_most(rise);
        touches & (rise.above(self.weld) | ends_in_face)
    }

    /// Whether the neighbour stands between the face and the body's middle.
    #[inline(always)]
    fn is_hidden_by(&self, neighbour: &Triangle<L>) -> L::Mask {
        let descent = -neighbour.face.normal.dot(self.on_face);
        let crossing = self.on_face * (neighbour.face.offset / descent);
        (descent - neighbour.face.offset).above(self.weld)
            & (-self.weld).at_most(neighbour.inset(crossing))
    }
}

/// Gives each buried touch a new normal, drops it, or lets it stand after all. `least` is the distance of
/// the deepest bare contact.
#[inline(always)]
pub(super) fn re_aim<L: Lanes>(
    scene: &Scene,
    body: &Body<L>,
    touches: &mut [Touch<L>],
    order: &Order,
    least: f64,
) -> Result<(), Undecided> {
    // A sphere is nearer to whatever buries its contact with a triangle.
    if scene.kind == Primitive::Sphere {
        return Ok(());
    }
    drop_beside_lone_corner(scene, body, touches, order);
    let mut has_buried = false;
    for touch in &*touches {
        has_buried |= L::any(touch.is_buried);
    }
    if !has_buried {
        return Ok(());
    }
    let greatest_depth = DEPTH_BOUND * (-least).max(0.0);
    let axes = axes(scene, body, touches, order, greatest_depth);
    if axes.is_empty() {
        return Err(Undecided);
    }
    for touch in touches {
        if may_be_trapped(scene, body, touch, greatest_depth) {
            return Err(Undecided);
        } else if L::any(touch.is_buried) {
            choose_axis(scene, body, touch, &axes, order, greatest_depth);
        }
    }
    Ok(())
}

/// A body that stands on one corner of a flat floor bears on no other triangle of that floor.
#[inline(always)]
fn drop_beside_lone_corner<L: Lanes>(
    scene: &Scene,
    body: &Body<L>,
    touches: &mut [Touch<L>],
    order: &Order,
) {
    let stands = |place: &Place| place.is_in::<L>(touches[place.pack].stands);
    let Some(place) = order.iter().map(|it| Place::of::<L>(it.1)).find(stands) else { return };
    let first = &touches[place.pack];
    if order.len() < 2 || !place.is_in::<L>(body.is_on_lone_corner(scene, first)) {
        return;
    }
    let up = first.normal.broadcast(place.lane);
    let level = first.point.broadcast(place.lane).dot(up);
    let horizon = first.distance.broadcast(place.lane).max(body.zero) + scene.slack();
    let weld = body.zero.splat(scene.weld);
    for touch in &*touches {
        if L::any(touch.distance.at_most(horizon) & touch.triangle.top(up).above(level + weld)) {
            return;
        }
    }
    for (pack, touch) in touches.iter_mut().enumerate() {
        let is_first = body.zero.gather(|lane| f64::from((pack, lane) == (place.pack, place.lane)));
        let is_flush = (touch.triangle.top(up) - level).abs().at_most(weld);
        let is_kept = is_first.above(body.zero) | !is_flush;
        touch.stands = touch.stands & is_kept;
        touch.is_buried = touch.is_buried & is_kept;
    }
}

/// The normals of the contacts that stand, and then those of the buried touches' faces that meet the
/// bound. Each names its touch by its rank in `order`.
#[inline(always)]
fn axes<L: Lanes>(
    scene: &Scene,
    body: &Body<L>,
    touches: &[Touch<L>],
    order: &Order,
    greatest_depth: f64,
) -> ArrayVec<Axis, MOST_AXES> {
    let mut axes = ArrayVec::new();
    for (rank, &(distance, number)) in order.iter().enumerate() {
        let place = Place::of::<L>(number);
        let touch = &touches[place.pack];
        if place.is_in::<L>(touch.stands) {
            lend(&mut axes, Axis { normal: touch.normal.lane(place.lane), distance, touch: rank });
        }
    }
    for (rank, &(_, number)) in order.iter().enumerate() {
        let place = Place::of::<L>(number);
        let touch = &touches[place.pack];
        let face = &touch.triangle.face;
        let gap = (face.offset - body.top(face.normal)).lane(place.lane);
        if place.is_in::<L>(touch.is_buried) && gap >= -greatest_depth - scene.slack() {
            let normal = face.normal.lane(place.lane);
            lend(&mut axes, Axis { normal, distance: gap, touch: rank });
        }
    }
    axes
}

/// Whether a corner has pierced a seam, and may be much deeper than any bare contact shows. The general
/// code then proves how deep it is.
#[inline(always)]
fn may_be_trapped<L: Lanes>(
    scene: &Scene,
    body: &Body<L>,
    touch: &Touch<L>,
    greatest_depth: f64,
) -> bool {
    let face = &touch.triangle.face;
    let depth = body.top(face.normal) - face.offset;
    let least_depth = (1.0 - RING_SLACK) * greatest_depth + scene.slack();
    let is_under =
        (-depth * RING_SLACK).at_most(touch.triangle.inset(body.lowest_corner(face.normal)));
    L::any(touch.is_buried & is_under & depth.above(depth.splat(least_depth)))
}

/// Turns the buried touches of one pack to the normal that clears each soonest.
#[inline(always)]
fn choose_axis<L: Lanes>(
    scene: &Scene,
    body: &Body<L>,
    touch: &mut Touch<L>,
    axes: &[Axis],
    order: &Order,
    greatest_depth: f64,
) {
    let zero = body.zero;
    let triangle = &touch.triangle;
    let face = triangle.face.normal;
    let least_gap = zero.splat(-greatest_depth - scene.slack());
    let horizon = touch.distance.max(zero) + scene.slack();
    let none = zero.splat(f64::MIN);
    let face_gap = triangle.face.offset - body.top(face);
    let mut best_gap = L::select(least_gap.at_most(face_gap), face_gap, none);
    let mut best = face;
    for axis in axes {
        let normal = Wide3::uniform(zero, axis.normal);
        let gap = body.gap(triangle, normal);
        // A triangle that gives no contact must be cleared by following the one that lends the normal.
        let lent_depth = greatest_depth.min(DEPTH_BOUND * (-axis.distance).max(0.0));
        let bears = face.dot(normal).above(zero.splat(EDGE_ON));
        let least_gap = L::select(bears, least_gap, zero.splat(-lent_depth - scene.slack()));
        let is_better = zero.splat(order[axis.touch].0).at_most(horizon)
            & least_gap.at_most(gap)
            & gap.above(best_gap + scene.weld);
        best_gap = L::select(is_better, gap, best_gap);
        best = Wide3::select(is_better, normal, best);
    }
    if scene.kind == Primitive::Box {
        // The box's own face lifts a thin plate off the top of a bump.
        let normal =
            AxisChoice::of_greatest(face.abs()).only(Wide3::splat(zero.splat(1.0)).copysign(face));
        let gap = body.gap(triangle, normal);
        let is_needed = best_gap.at_most(none) & least_gap.at_most(gap);
        best_gap = L::select(is_needed, gap, best_gap);
        best = Wide3::select(is_needed, normal, best);
    }
    let has_axis = touch.is_buried & best_gap.above(none);
    touch.is_re_aimed = has_axis & face.dot(best).above(zero.splat(EDGE_ON));
    touch.stands = touch.stands | (touch.is_buried & !has_axis & !touch.is_backward);
    touch.normal = Wide3::select(touch.is_re_aimed, best, touch.normal);
    // A triangle that is apart from the body stays apart.
    let is_apart = touch.distance.above(zero.splat(scene.weld));
    touch.least = L::select(touch.is_re_aimed & !is_apart, best_gap, touch.distance);
}
