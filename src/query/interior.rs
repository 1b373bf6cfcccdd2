//! What is inside a solid mesh or a polygon, or in the ground of a height field.
//!
//! A solid mesh's or a height field's parts are the one-sided triangles of its surface, which answer
//! for all that crosses it. A leaf that has sunk past them meets the solid's *tangent* instead: the
//! half-space behind the point of the surface that is nearest the leaf's middle. So does a disc whose
//! middle is in a polygon.

use std::cell::LazyCell;

use glam::DVec3;

use super::convex::closed_form::{on_segment, on_triangle};
use super::part_pair::parts_within;
use super::parts::Part;
use super::walk::{Near, STOP, Search};
use crate::math::tolerance::{DEPTH_BOUND, FACE_INSET, RIM_INSET, TOUCH, WELD};
use crate::math::{Isometry, by_value};
use crate::shape::{Composite, Convex, Core, Geometry, PartGeometry, Probe};

/// Of the triangles within a solid mesh, this many of the nearest are searched for creases.
const MOST_INNER_TRIANGLES: usize = 48;

/// A mesh of more pieces than this is searched for those that are near a solid.
const MOST_TESTED_PIECES: usize = 64;

/// The shortest way from a point in a solid to its surface, in the solid's frame.
#[derive(Clone, Copy)]
pub(crate) struct WayOut {
    /// The triangle that it leads to.
    pub index: u32,
    pub foot: DVec3,
    pub outward: DVec3,
    pub depth: f64,
}

/// A triangle of a solid, and the way to its nearest point.
#[derive(Clone, Copy)]
struct Candidate {
    corners: [DVec3; 3],
    front: DVec3,
    way: WayOut,
}

impl WayOut {
    /// In a solid mesh it leads to the outside, past any wall or overlapping shell within.
    pub fn of(solid: &Composite, point: DVec3) -> Option<Self> {
        if !solid.is_closed() {
            // Across a hole in a height field, the point may be in front of a nearer triangle.
            return Self::nearest(solid, point, &mut |it| it.front.dot(it.way.outward) >= 0.0);
        }
        let nudge = FACE_INSET * WELD * solid.extent.reach;
        if solid.has_holes() {
            return Self::to_exposed_triangle(solid, point, nudge);
        }
        let leads_out = |way: &Self, outward: DVec3| !solid.encloses(way.foot + outward * nudge);
        let nearest = Self::nearest(solid, point, &mut |_| true)?;
        if leads_out(&nearest, nearest.outward) {
            return Some(nearest);
        }
        let mut inner = Vec::new();
        let mut best = Self::nearest(solid, point, &mut |triangle| {
            let is_outer = leads_out(&triangle.way, triangle.way.outward);
            if !is_outer {
                inner.push(*triangle);
            }
            is_outer
        });
        inner.sort_by(|p, q| by_value(p.way.depth, q.way.depth));
        inner.truncate(MOST_INNER_TRIANGLES);
        // Where two shells cross, the nearest point of the outside may be on the crease between them.
        for (index, first) in inner.iter().enumerate() {
            for second in &inner[..index] {
                let Some([from, to]) = crease(first, second) else { continue };
                let foot = on_segment(from, to, point);
                let way = Self::to(solid, point, foot, first.front, first.way.index);
                let is_shorter = best.is_none_or(|best| way.is_shorter_than(&best));
                if is_shorter && leads_out(&way, first.front + second.front) {
                    best = Some(way);
                }
            }
        }
        best.or(Some(nearest))
    }

    /// The way past the rim of a hole may stay inside, so a triangle is judged by what is before its front.
    fn to_exposed_triangle(solid: &Composite, point: DVec3, nudge: f64) -> Option<Self> {
        let mut is_exposed = |&Candidate { corners: [a, b, c], front, way }: &Candidate| {
            !solid.encloses(way.foot.lerp((a + b + c) / 3.0, RIM_INSET) + front * nudge)
        };
        let mut last = None;
        let nearest = Self::nearest(solid, point, &mut |triangle| {
            last = Some(*triangle);
            true
        });
        if is_exposed(&last?) {
            nearest
        } else {
            Self::nearest(solid, point, &mut is_exposed).or(nearest)
        }
    }

    /// The same as [`Self::of`], unless a wall of the ground is a much shorter way out.
    pub fn if_bounded(solid: &Composite, point: DVec3) -> Option<Self> {
        let way = Self::of(solid, point)?;
        (!has_wall_within(solid, point, way.depth / DEPTH_BOUND)).then_some(way)
    }

    /// The way to the nearest of the triangles that `accept` takes.
    fn nearest(
        solid: &Composite,
        point: DVec3,
        accept: &mut dyn FnMut(&Candidate) -> bool,
    ) -> Option<Self> {
        let mut best = None::<Self>;
        solid.near(&Probe::point(point), f64::INFINITY, &mut |part, index, _| {
            if let PartGeometry::Triangle { corners: corners @ [a, b, c], .. } = part
                && let Some(front) = (b - a).cross(c - a).try_normalize()
                && let way = Self::to(solid, point, on_triangle(&corners, point), front, index)
                && best.is_none_or(|best| way.is_shorter_than(&best))
                && accept(&Candidate { corners, front, way })
            {
                best = Some(way);
            }
            best.map_or(f64::INFINITY, |best| best.depth)
        });
        best
    }

    /// The number of the triangle of any mesh that is nearest a point.
    pub fn nearest_triangle(mesh: &Composite, point: DVec3) -> u32 {
        super::nearest_on_mesh(mesh, point, f64::INFINITY).map_or(0, |(index, _)| index)
    }

    /// The same for a point in a polygon, given its outline. The index is that of an edge.
    fn to_outline(outline: &Composite, point: DVec3) -> Option<Self> {
        let mut best = None::<Self>;
        outline.near(&Probe::point(point), f64::INFINITY, &mut |edge, index, _| {
            if let PartGeometry::Segment { ends: [from, to], .. } = edge
                && let front = (to - from).cross(DVec3::Z).normalize_or(DVec3::Y)
                && let way = Self::to(outline, point, on_segment(from, to, point), front, index)
                && best.is_none_or(|best| way.is_shorter_than(&best))
            {
                best = Some(way);
            }
            best.map_or(f64::INFINITY, |best| best.depth)
        });
        best
    }

    /// A point that is on the surface leaves along the `front` there.
    fn to(solid: &Composite, point: DVec3, foot: DVec3, front: DVec3, index: u32) -> Self {
        let depth = foot.distance(point);
        let is_on_surface = depth <= TOUCH * solid.extent.reach;
        let outward = if is_on_surface { front } else { (foot - point) / depth };
        Self { index, foot, outward, depth }
    }

    fn is_shorter_than(&self, other: &Self) -> bool {
        (self.depth, self.index) < (other.depth, other.index)
    }
}

/// The ends of the segment in which two triangles cross.
fn crease(first: &Candidate, second: &Candidate) -> Option<[DVec3; 2]> {
    let along = first.front.cross(second.front).try_normalize()?;
    // Where the edges of one triangle pass through the plane of the other, in order along the line.
    let section = |own: &Candidate, other: &Candidate| {
        let height = |corner: DVec3| (corner - other.corners[0]).dot(other.front);
        let [a, b, c] = own.corners;
        let crossings = [(a, b), (b, c), (c, a)].into_iter().filter_map(|(p, q)| {
            let share = height(p) / (height(p) - height(q));
            (0.0..=1.0).contains(&share).then(|| p.lerp(q, share))
        });
        let order = |p: &DVec3, q: &DVec3| p.dot(along).total_cmp(&q.dot(along));
        crossings.clone().min_by(order).zip(crossings.max_by(order))
    };
    let (ours, theirs) = (section(first, second)?, section(second, first)?);
    let from = if ours.0.dot(along) > theirs.0.dot(along) { ours.0 } else { theirs.0 };
    let to = if ours.1.dot(along) < theirs.1.dot(along) { ours.1 } else { theirs.1 };
    (from.dot(along) < to.dot(along)).then_some([from, to])
}

/// Whether the middle of a leaf of either shape is inside a solid of the other.
#[inline(always)]
pub(crate) fn any_enclosed(pair: [&Part; 2]) -> bool {
    (0..2).any(|side| {
        pair[side].geometry.has_interior()
            && find_enclosed([pair[side], pair[1 - side]], &mut |_, _| true)
    })
}

/// The same for shapes whose leaves do not touch. One point then answers for each piece of a mesh.
#[inline(always)]
pub(crate) fn any_enclosed_whole(pair: [&Part; 2]) -> bool {
    (0..2).any(|side| {
        pair[side].geometry.has_interior() && encloses_a_piece([pair[side], pair[1 - side]])
    })
}

fn encloses_a_piece(pair @ [solid, other]: [&Part; 2]) -> bool {
    let Some(whole) = solid.composite().filter(|whole| whole.has_interior()) else { return false };
    let side = usize::from(whole.is_solid());
    let Some(opened) = pair[side].composite() else { return find_enclosed(pair, &mut |_, _| true) };
    // A piece can pass into a solid with holes, or the ground, and touch no leaf.
    let is_sealed = whole.is_closed() && !whole.has_holes();
    if is_sealed
        && let Some(mut points) = opened.piece_points()
        && points.len() <= MOST_TESTED_PIECES
    {
        return points
            .any(|point| whole.encloses(solid.frame.local_point(other.frame.point(point))));
    }
    any_part_near(opened, pair, side, &mut encloses_a_piece)
}

/// Visits each leaf that has sunk into a solid of the other shape, paired with that solid's tangent.
/// It leaves out one that the tangent would overstate, if the surface's triangles can tell the way out.
#[inline(always)]
pub(crate) fn sunk<'a>(pair: [&Part<'a>; 2], visit: &mut dyn FnMut([&Part<'a>; 2])) {
    for side in (0..2).filter(|&side| pair[side].geometry.has_interior()) {
        let crosses_surface = LazyCell::new(|| parts_within(pair, 0.0));
        find_enclosed([pair[side], pair[1 - side]], &mut |[solid, leaf], middle| {
            if let Some(way) = solid.composite().and_then(|whole| WayOut::of(whole, middle))
                && (is_bounded(solid, leaf, middle, &way) || !*crosses_surface)
            {
                let tangent = solid.tangent(solid.part_id(way.index), way.foot, way.outward);
                visit(if side == 0 { [&tangent, leaf] } else { [leaf, &tangent] });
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
        let dot = Geometry::Convex(Convex::new(Core::Point, 0.0, false));
        find_enclosed([shape, &Part::whole(&dot, &Isometry::at(point))], &mut |[solid, _], _| {
            visit(solid);
            false
        });
    }
}

/// Whether the plane at the end of `way` makes the leaf not much deeper than it is proven to be. That
/// fails for a plank whose middle is just under a bump, and for a part that is just within a wall of
/// the ground.
fn is_bounded(solid: &Part, leaf: &Part, middle: DVec3, way: &WayOut) -> bool {
    let lowest = leaf.lowest(solid.frame.vector(way.outward));
    let (Some(whole), Some(shape), Some(lowest)) = (solid.composite(), leaf.placed(), lowest)
    else {
        return false;
    };
    let lowest = solid.frame.local_point(lowest);
    let least_proven = ((way.foot - lowest).dot(way.outward) - solid.weld()) / DEPTH_BOUND;
    // A whole body whose middle is in the ground is pushed up, however near a wall it is.
    let is_clear_of_walls =
        |point: DVec3, by: f64| !leaf.is_part || !has_wall_within(whole, point, by);
    let inradius = (shape.convex.extent.inner - shape.convex.middle().length()).max(0.0);
    if way.depth + inradius >= least_proven {
        return is_clear_of_walls(middle, least_proven - inradius);
    }
    let is_deep = |way: WayOut| way.depth >= least_proven;
    whole.encloses(lowest)
        && WayOut::of(whole, lowest).is_some_and(is_deep)
        && is_clear_of_walls(lowest, least_proven)
}

fn has_wall_within(ground: &Composite, point: DVec3, distance: f64) -> bool {
    if ground.is_closed() {
        return false;
    }
    let mut is_found = false;
    ground.near(&Probe::point(point), distance, &mut |part, _, _| {
        if let PartGeometry::Wall { corners, .. } = part {
            is_found |= on_triangle(&corners, point).distance(point) < distance;
        }
        if is_found { STOP } else { distance }
    });
    is_found
}

/// Whether `test` holds for a solid of the first shape and a leaf of the second whose middle is
/// inside it. It is also given that middle, in the solid's frame.
fn find_enclosed<'a>(
    pair: [&Part<'a>; 2],
    test: &mut dyn FnMut([&Part<'a>; 2], DVec3) -> bool,
) -> bool {
    let Some(whole) = pair[0].composite().filter(|whole| whole.has_interior()) else {
        return false;
    };
    let side = usize::from(whole.is_solid());
    let Some(opened) = pair[side].composite() else {
        let middle = pair[1].middle().map(|middle| pair[0].frame.local_point(middle));
        return middle.is_some_and(|middle| whole.encloses(middle) && test(pair, middle));
    };
    any_part_near(opened, pair, side, &mut |pair| find_enclosed(pair, test))
}

/// Whether `test` holds with a part of `opened`, which is `pair[side]`, in its place. Only the parts that
/// may touch the other shape's bounds are tried.
fn any_part_near<'a>(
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
