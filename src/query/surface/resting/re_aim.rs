//! The normals along which buried contacts are re-aimed.
//!
//! The choice is that of `surface/re_aim.rs`, which gives its reasons. Here one normal at a time is
//! broadcast, and tried against a whole pack of touches.

use super::bare::{Body, Touch};
use super::order::{Order, Place};
use super::scene::{Scene, Undecided};
use crate::math::tolerance::{DEPTH_BOUND, EDGE_ON, RING_SLACK};
use crate::math::{AxisChoice, Lanes, Wide3};
use crate::query::surface::axes::{Axes, Axis, add_axis};
use crate::shape::Primitive;

/// Gives each buried touch a new normal, drops it, or keeps it after all. `min_distance` is that of the
/// deepest bare contact.
#[inline(always)]
pub(super) fn re_aim<L: Lanes>(
    scene: &Scene,
    body: &Body<L>,
    touches: &mut [Touch<L>],
    order: &Order,
    min_distance: f64,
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
    let max_depth = DEPTH_BOUND * (-min_distance).max(0.0);
    let axes = find_axes(scene, body, touches, order, max_depth);
    // With nothing exposed, the general code looks for another way out.
    if axes.is_empty() {
        return Err(Undecided);
    }
    for touch in touches {
        if may_be_trapped(scene, body, touch, max_depth) {
            return Err(Undecided);
        }
        if L::any(touch.is_buried) {
            choose_axis(scene, body, touch, &axes, order, max_depth);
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
    let Some(place) = deepest_kept(touches, order) else { return };
    let first = &touches[place.pack];
    if order.len() < 2 || !place.is_in::<L>(body.is_on_lone_corner(scene, first)) {
        return;
    }
    let up = first.normal.broadcast(place.lane);
    let level = first.point.broadcast(place.lane).dot(up);
    let neighbour_range = first.distance.broadcast(place.lane).max(body.zero) + scene.slack();
    let weld = body.zero.splat(scene.weld);
    // The floor is not flat if a touched triangle rises above the plane of the deepest contact.
    for touch in &*touches {
        let is_in_range = touch.distance.at_most(neighbour_range);
        if L::any(is_in_range & touch.triangle.top(up).above(level + weld)) {
            return;
        }
    }
    for (pack, touch) in touches.iter_mut().enumerate() {
        let is_first = body.zero.gather(|lane| f64::from((pack, lane) == (place.pack, place.lane)));
        let is_flush = (touch.triangle.top(up) - level).abs().at_most(weld);
        let remains = is_first.above(body.zero) | !is_flush;
        touch.is_kept = touch.is_kept & remains;
        touch.is_buried = touch.is_buried & remains;
    }
}

#[inline(always)]
fn deepest_kept<L: Lanes>(touches: &[Touch<L>], order: &Order) -> Option<Place> {
    for ranked in order {
        let place = ranked.place::<L>();
        if place.is_in::<L>(touches[place.pack].is_kept) {
            return Some(place);
        }
    }
    None
}

/// The normals of the contacts that are kept, and then those of the buried touches' faces that meet the
/// bound. Each names its touch by its rank in `order`.
#[inline(always)]
fn find_axes<L: Lanes>(
    scene: &Scene,
    body: &Body<L>,
    touches: &[Touch<L>],
    order: &Order,
    max_depth: f64,
) -> Axes {
    let mut axes = Axes::new();
    for (rank, ranked) in order.iter().enumerate() {
        let place = ranked.place::<L>();
        let touch = &touches[place.pack];
        if place.is_in::<L>(touch.is_kept) {
            let normal = touch.normal.lane(place.lane);
            add_axis(&mut axes, Axis { normal, distance: ranked.distance, touch: rank });
        }
    }
    for (rank, ranked) in order.iter().enumerate() {
        let place = ranked.place::<L>();
        let touch = &touches[place.pack];
        let face = &touch.triangle.face;
        let gap = (face.offset - body.top(face.normal)).lane(place.lane);
        if place.is_in::<L>(touch.is_buried) && gap >= -max_depth - scene.slack() {
            let normal = face.normal.lane(place.lane);
            add_axis(&mut axes, Axis { normal, distance: gap, touch: rank });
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
    max_depth: f64,
) -> bool {
    let face = &touch.triangle.face;
    let depth = body.top(face.normal) - face.offset;
    let min_depth = (1.0 - RING_SLACK) * max_depth + scene.slack();
    let is_under =
        (-depth * RING_SLACK).at_most(touch.triangle.inset(body.lowest_corner(face.normal)));
    L::any(touch.is_buried & is_under & depth.above(depth.splat(min_depth)))
}

/// Turns the buried touches of one pack to the normal that clears each soonest.
#[inline(always)]
fn choose_axis<L: Lanes>(
    scene: &Scene,
    body: &Body<L>,
    touch: &mut Touch<L>,
    axes: &[Axis],
    order: &Order,
    max_depth: f64,
) {
    let zero = body.zero;
    let triangle = &touch.triangle;
    let face = triangle.face.normal;
    let min_gap = zero.splat(-max_depth - scene.slack());
    let neighbour_range = touch.distance.max(zero) + scene.slack();
    let none = zero.splat(f64::MIN);
    // The triangle's own face is the first choice, if it meets the bound.
    let face_gap = triangle.face.offset - body.top(face);
    let mut best_gap = L::select(min_gap.at_most(face_gap), face_gap, none);
    let mut best = face;
    for axis in axes {
        let normal = Wide3::uniform(zero, axis.normal);
        let gap = body.gap(triangle, normal);
        // A triangle that is edge-on to the axis would give no contact, so following the axis's own
        // contact must clear it.
        let cleared_depth = max_depth.min(DEPTH_BOUND * (-axis.distance).max(0.0));
        let faces_along = face.dot(normal).above(zero.splat(EDGE_ON));
        let min_gap = L::select(faces_along, min_gap, zero.splat(-cleared_depth - scene.slack()));
        let is_better = zero.splat(order[axis.touch].distance).at_most(neighbour_range)
            & min_gap.at_most(gap)
            & gap.above(best_gap + scene.weld);
        best_gap = L::select(is_better, gap, best_gap);
        best = Wide3::select(is_better, normal, best);
    }
    if scene.kind == Primitive::Box {
        // The box's own face lifts a thin plate off the top of a bump.
        let signs = Wide3::splat(zero.splat(1.0)).copysign(face);
        let normal = AxisChoice::of_greatest(face.abs()).only(signs);
        let gap = body.gap(triangle, normal);
        let is_needed = best_gap.at_most(none) & min_gap.at_most(gap);
        best_gap = L::select(is_needed, gap, best_gap);
        best = Wide3::select(is_needed, normal, best);
    }
    let has_axis = touch.is_buried & best_gap.above(none);
    // A triangle that does not face along its axis is dropped.
    touch.is_re_aimed = has_axis & face.dot(best).above(zero.splat(EDGE_ON));
    // Where no normal meets the bound, the bare contact is kept, unless it leads to the wrong side.
    touch.is_kept = touch.is_kept | (touch.is_buried & !has_axis & !touch.is_backward);
    touch.normal = Wide3::select(touch.is_re_aimed, best, touch.normal);
    // A triangle that is apart from the body stays apart.
    let is_apart = touch.distance.above(zero.splat(scene.weld));
    touch.min_distance = L::select(touch.is_re_aimed & !is_apart, best_gap, touch.distance);
}
