//! What is inside a solid mesh or a polygon, or in the ground of a height field.
//!
//! A solid mesh's or a height field's parts are the one-sided triangles of its surface, which
//! answer for all that crosses it. A part that has sunk past them meets the solid's *tangent*
//! instead: the half-space behind the point of the surface that is nearest the part's middle. So
//! does a disc whose middle is in a polygon.

use std::cell::LazyCell;

use glam::DVec3;

use super::part_pair::parts_within;
use super::parts::Part;
use super::walk::{Near, STOP, Search};
use super::way_out::{WayOut, has_wall_within};
use crate::math::Isometry;
use crate::math::tolerance::DEPTH_BOUND;
use crate::shape::{Composite, Convex, Core, Geometry};

/// A mesh of more pieces than this is searched for those that are near a solid.
const MAX_TESTED_PIECES: usize = 64;

/// Whether the middle of a part of either shape is inside a solid of the other.
#[inline(always)]
pub(crate) fn any_enclosed(pair: [&Part; 2]) -> bool {
    (0..2).any(|side| {
        pair[side].geometry.has_interior()
            && find_enclosed([pair[side], pair[1 - side]], &mut |_, _| true)
    })
}

/// The same for shapes whose parts do not touch. One point then answers for each piece of a mesh.
#[inline(always)]
pub(crate) fn any_enclosed_whole(pair: [&Part; 2]) -> bool {
    (0..2).any(|side| {
        pair[side].geometry.has_interior() && encloses_a_piece([pair[side], pair[1 - side]])
    })
}

/// Whether a solid of the first shape encloses a connected piece of the second.
fn encloses_a_piece(pair @ [solid, other]: [&Part; 2]) -> bool {
    let Some(whole) = solid.composite().filter(|whole| whole.has_interior()) else { return false };
    let side = side_to_open(whole);
    let Some(opened) = pair[side].composite() else { return find_enclosed(pair, &mut |_, _| true) };
    // A piece can pass into a solid with holes, or the ground, and touch no part.
    let is_sealed = whole.is_closed() && !whole.has_holes();
    if is_sealed
        && let Some(mut points) = opened.piece_points()
        && points.len() <= MAX_TESTED_PIECES
    {
        return points
            .any(|point| whole.encloses(solid.frame.local_point(other.frame.point(point))));
    }
    any_opened_part(opened, pair, side, &mut encloses_a_piece)
}

/// Visits each part that has sunk into a solid of the other shape, paired with that solid's
/// tangent. It skips a part whose depth the tangent would overstate, if the surface's triangles
/// show the way out.
#[inline(always)]
pub(crate) fn sunk<'a>(pair: [&Part<'a>; 2], visit: &mut dyn FnMut([&Part<'a>; 2])) {
    for side in (0..2).filter(|&side| pair[side].geometry.has_interior()) {
        let crosses_surface = LazyCell::new(|| parts_within(pair, 0.0));
        find_enclosed([pair[side], pair[1 - side]], &mut |[solid, part], middle| {
            if let Some(way) = solid.composite().and_then(|whole| WayOut::of(whole, middle))
                && (is_bounded(solid, part, middle, &way) || !*crosses_surface)
            {
                let tangent = solid.tangent(solid.part_id(way.index), way.foot, way.outward);
                visit(if side == 0 { [&tangent, part] } else { [part, &tangent] });
            }
            false
        });
    }
}

/// The tangent of a polygon, if `part` is a part of one and holds the middle of a `disc`.
#[inline]
pub(crate) fn polygon_tangent<'a>(part: &Part<'a>, disc: &Part) -> Option<Part<'a>> {
    let outline = part.outline?;
    let middle = disc.frame.position;
    if !(matches!(disc.core(), Some(Core::Point)) && part.touches(middle, 0.0)) {
        return None;
    }
    let way = WayOut::to_outline(outline, part.frame.local_point(middle))?;
    (way.depth > part.weld()).then(|| part.tangent(part.id, way.foot, way.outward))
}

/// Visits the solids among `shapes` that enclose `point`.
pub(crate) fn solids_around(shapes: &[Part], point: DVec3, visit: &mut dyn FnMut(&Part)) {
    for shape in shapes.iter().filter(|shape| shape.geometry.has_interior()) {
        let geometry = Geometry::Convex(Convex::new(Core::Point, 0.0, false));
        let probe = Part::whole(&geometry, &Isometry::at(point));
        find_enclosed([shape, &probe], &mut |[solid, _], _| {
            visit(solid);
            false
        });
    }
}

/// Whether the plane at the end of `way` makes the part not much deeper than it is proven to be.
/// That fails for a plank whose middle is just under a bump, and for a part that is just within a
/// wall of the ground.
fn is_bounded(solid: &Part, part: &Part, middle: DVec3, way: &WayOut) -> bool {
    let Some(whole) = solid.composite() else { return false };
    let Some(shape) = part.placed() else { return false };
    let Some(lowest) = part.lowest(solid.frame.vector(way.outward)) else { return false };
    let lowest = solid.frame.local_point(lowest);
    // The part must be proven to be at least this deep.
    let required_depth = ((way.foot - lowest).dot(way.outward) - solid.weld()) / DEPTH_BOUND;
    // A whole body whose middle is in the ground is pushed up, however near a wall it is.
    let is_clear_of_walls =
        |point: DVec3, distance: f64| !part.is_part || !has_wall_within(whole, point, distance);
    let inradius = (shape.convex.extent.inner - shape.convex.middle().length()).max(0.0);
    if way.depth + inradius >= required_depth {
        return is_clear_of_walls(middle, required_depth - inradius);
    }
    let is_deep = |way: WayOut| way.depth >= required_depth;
    whole.encloses(lowest)
        && WayOut::of(whole, lowest).is_some_and(is_deep)
        && is_clear_of_walls(lowest, required_depth)
}

/// Whether `test` holds for a solid of the first shape and a part of the second whose middle is
/// inside it. It is also given that middle, in the solid's frame.
fn find_enclosed<'a>(
    pair: [&Part<'a>; 2],
    test: &mut dyn FnMut([&Part<'a>; 2], DVec3) -> bool,
) -> bool {
    let Some(whole) = pair[0].composite().filter(|whole| whole.has_interior()) else {
        return false;
    };
    let side = side_to_open(whole);
    let Some(opened) = pair[side].composite() else {
        let middle = pair[1].middle().map(|middle| pair[0].frame.local_point(middle));
        return middle.is_some_and(|middle| whole.encloses(middle) && test(pair, middle));
    };
    any_opened_part(opened, pair, side, &mut |pair| find_enclosed(pair, test))
}

/// The first shape is opened until it is a single solid, and then the second.
fn side_to_open(first: &Composite) -> usize {
    usize::from(first.is_solid())
}

/// Whether `test` holds with a part of `opened`, which is `pair[side]`, in its place. Only the
/// parts that may touch the other shape's bounds are tried.
fn any_opened_part<'a>(
    opened: &'a Composite,
    pair: [&Part<'a>; 2],
    side: usize,
    test: &mut dyn FnMut([&Part<'a>; 2]) -> bool,
) -> bool {
    let mut found = false;
    Near.parts(opened, pair, side, [0.0; 2], &mut |part, index, _| {
        let part = pair[side].part(part, index);
        let mut pair = pair;
        pair[side] = &part;
        found = test(pair);
        if found { STOP } else { 0.0 }
    });
    found
}
