//! What is inside a solid mesh, or in the ground of a height field.
//!
//! Such a solid's parts are the one-sided triangles of its surface, which answer for all that
//! crosses it. A leaf that has sunk past them meets the solid's *tangent* instead: the half-space
//! behind the point of the surface that is nearest the leaf's middle.

use glam::DVec3;

use super::convex::closed_form::on_triangle;
use super::sub_shapes::{Near, STOP, Search, SubShape, leaves_within};
use crate::math::Isometry;
use crate::math::tolerance::{DEEP, TOUCH};
use crate::shape::{Composite, Convex, Core, Geometry, Part, Placed, Probe};

/// The shortest way from a point in a solid to its surface, in the solid's frame.
pub(crate) struct WayOut {
    /// The triangle that it leads to.
    pub index: u32,
    pub foot: DVec3,
    pub outward: DVec3,
    pub depth: f64,
}

impl WayOut {
    pub fn of(solid: &Composite, point: DVec3) -> Option<Self> {
        let (mut best, touch) = (None::<Self>, TOUCH * solid.extent.reach);
        solid.near(&Probe::point(point), f64::INFINITY, &mut |part, index, _| {
            if let Part::Triangle { corners: corners @ [a, b, c], .. } = part
                && let Some(front) = (b - a).cross(c - a).try_normalize()
            {
                let foot = on_triangle(&corners, point);
                let depth = foot.distance(point);
                // Across a hole in a height field, the point may be in front of a nearer triangle.
                let leads_out =
                    solid.is_closed() || depth <= touch || front.dot(foot - point) >= 0.0;
                if leads_out && best.as_ref().is_none_or(|it| (depth, index) < (it.depth, it.index))
                {
                    let outward = if depth > touch { (foot - point) / depth } else { front };
                    best = Some(Self { index, foot, outward, depth });
                }
            }
            best.as_ref().map_or(f64::INFINITY, |best| best.depth)
        });
        best
    }
}

/// Whether the middle of a leaf of either shape is inside a solid of the other.
#[inline(always)]
pub(crate) fn any_enclosed(pair: [&SubShape; 2]) -> bool {
    (0..2).any(|side| {
        pair[side].geometry.has_interior()
            && find_enclosed([pair[side], pair[1 - side]], &mut |_, _| true)
    })
}

/// Visits each leaf that has sunk into a solid of the other shape, paired with that solid's tangent.
#[inline(always)]
pub(crate) fn sunk<'a>(pair: [&SubShape<'a>; 2], visit: &mut dyn FnMut([&SubShape<'a>; 2])) {
    for side in (0..2).filter(|&side| pair[side].geometry.has_interior()) {
        find_enclosed([pair[side], pair[1 - side]], &mut |[solid, leaf], middle| {
            if let Some(tangent) = tangent(solid, leaf, middle) {
                visit(if side == 0 { [&tangent, leaf] } else { [leaf, &tangent] });
            }
            false
        });
    }
}

/// Visits the solids among `shapes` that enclose `point`.
pub(crate) fn solids_around(shapes: &[SubShape], point: DVec3, visit: &mut dyn FnMut(&SubShape)) {
    for shape in shapes.iter().filter(|shape| shape.geometry.has_interior()) {
        let dot = Geometry::Convex(Convex::new(Core::Point, 0.0, false));
        find_enclosed(
            [shape, &SubShape::whole(&dot, &Isometry::at(point))],
            &mut |[solid, _], _| {
                visit(solid);
                false
            },
        );
    }
}

/// `None` if the triangles that the leaf crosses tell its way out better than one plane does.
fn tangent<'a>(solid: &SubShape<'a>, leaf: &SubShape<'a>, middle: DVec3) -> Option<SubShape<'a>> {
    let way = WayOut::of(solid.composite()?, middle)?;
    let is_sunk = matches!(leaf.core(), Some(Core::Point))
        || way.depth + leaf.geometry.extent().inner.max(0.0) > DEEP * leaf.size()
        || !leaves_within([solid, leaf], 0.0);
    is_sunk.then(|| solid.tangent(way.index, way.foot, way.outward))
}

/// Whether `test` holds for a solid of the first shape and a leaf of the second whose middle is
/// inside it. It is also given that middle, in the solid's frame.
fn find_enclosed<'a>(
    pair: [&SubShape<'a>; 2],
    test: &mut dyn FnMut([&SubShape<'a>; 2], DVec3) -> bool,
) -> bool {
    let Some(whole) = pair[0].composite().filter(|whole| whole.has_interior()) else {
        return false;
    };
    let side = usize::from(whole.is_solid());
    let Some(opened) = pair[side].composite() else {
        let middle = pair[1].placed().map(|leaf| pair[0].frame.local_point(middle(leaf)));
        return middle.is_some_and(|middle| whole.encloses(middle) && test(pair, middle));
    };
    let mut found = false;
    Near.parts(opened, pair, side, [0.0; 2], &mut |part, index, _| {
        let (part, mut pair) = (pair[side].part(part, index), pair);
        pair[side] = &part;
        found = find_enclosed(pair, test);
        if found { STOP } else { 0.0 }
    });
    found
}

/// A point of the shape, which the middle of its bounds need not be. It is the centre of symmetry if
/// there is one.
#[inline(always)]
fn middle(shape: Placed) -> DVec3 {
    let (core, slant) = (&shape.convex.core, DVec3::new(0.48, 0.6, 0.64));
    shape.frame.point(core.support(slant).midpoint(core.support(-slant)))
}
