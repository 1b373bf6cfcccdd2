//! The walk that breaks two shapes into pairs of leaves: convex parts and half-spaces.

use std::borrow::Cow;

use glam::{DMat3, DVec3};

use super::convex::pair::ClosestPoints;
use super::interior;
use super::leaves::Leaves;
use crate::math::Isometry;
use crate::math::tolerance::WELD;
use crate::shape::{Composite, Convex, Core, Geometry, Part, Placed, Probe};

/// Names a part. Parts are listed in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PartId {
    /// Its shape, among several that make one surface.
    pub body: u32,
    /// Its index in the outermost composite.
    pub part: u32,
    /// Its index in the innermost one.
    pub subpart: u32,
    /// A hash of its indices below the outermost, or 0 if it has none.
    pub path: u32,
}

/// A shape, or a part of one.
#[derive(Clone)]
pub(crate) struct SubShape<'a> {
    pub geometry: Cow<'a, Geometry>,
    pub frame: Isometry,
    pub id: PartId,
    /// The shape whose part it is, or else itself.
    pub root: &'a Geometry,
    /// The outline of the polygon that it is a part of, in the same frame.
    pub outline: Option<&'a Composite>,
    /// The sum of the single-precision offsets that place it beside its neighbours.
    offset: f64,
    /// Whether it may have neighbours.
    pub is_joined: bool,
    pub is_part: bool,
    pub is_one_sided: bool,
    /// Whether it is a triangle of a solid mesh.
    pub is_closed: bool,
    /// Whether it is a polyline's: a rectangle with no height, whose front is along its own Y axis.
    pub is_segment: bool,
}

impl<'a> SubShape<'a> {
    #[inline]
    pub fn whole(geometry: &'a Geometry, frame: &Isometry) -> Self {
        Self {
            geometry: Cow::Borrowed(geometry),
            frame: *frame,
            id: PartId::default(),
            root: geometry,
            outline: None,
            offset: 0.0,
            is_joined: matches!(geometry, Geometry::Composite(_)),
            is_part: false,
            is_one_sided: false,
            is_closed: false,
            is_segment: false,
        }
    }

    /// One of several shapes that make one surface, at this `position` in the world.
    pub fn joined(self, body: usize, position: DVec3) -> Self {
        let id = PartId { body: body as u32, ..self.id };
        Self { id, offset: position.length(), is_joined: true, ..self }
    }

    #[inline(always)]
    pub fn part_id(&self, index: u32) -> PartId {
        let path = self.id.path.rotate_left(15).wrapping_add(index).wrapping_add(1);
        let path = path.wrapping_mul(0x9e37_79b1);
        match self.is_part {
            true => PartId { subpart: index, path, ..self.id },
            false => PartId { part: index, subpart: index, ..self.id },
        }
    }

    /// A part that a search of this composite has lent out.
    #[inline(always)]
    pub fn part(&self, part: Part<'a>, index: u32) -> Self {
        let (geometry, frame, offset, is_one_sided) = match part {
            Part::Triangle { corners, one_sided } => {
                let triangle = Convex::triangle(corners);
                (Cow::Owned(Geometry::Convex(triangle)), self.frame, 0.0, one_sided)
            }
            Part::Placed(geometry, inner) => {
                (Cow::Borrowed(geometry), self.frame.outer(inner), inner.position.length(), false)
            }
            Part::Segment { ends, one_sided } => {
                let (segment, inner) = as_rectangle(ends);
                (Cow::Owned(segment), self.frame.outer(&inner), inner.position.length(), one_sided)
            }
            Part::Voxel(geometry, center) => {
                let frame = Isometry { position: self.frame.point(center), ..self.frame };
                (Cow::Borrowed(geometry), frame, center.length(), false)
            }
        };
        Self {
            geometry,
            frame,
            id: self.part_id(index),
            root: self.root,
            outline: self.composite().and_then(Composite::outline),
            offset: self.offset + offset,
            is_joined: true,
            is_part: true,
            is_one_sided,
            is_closed: is_one_sided && self.composite().is_some_and(Composite::is_closed),
            is_segment: matches!(part, Part::Segment { .. }),
        }
    }

    /// The half-space that stands for this solid at a point of one of its triangles.
    pub fn tangent(&self, index: u32, point: DVec3, outward: DVec3) -> Self {
        Self {
            geometry: Cow::Owned(Geometry::HalfSpace(outward)),
            frame: Isometry { position: self.frame.point(point), ..self.frame },
            id: self.part_id(index),
            offset: self.offset + point.length(),
            is_part: true,
            ..self.clone()
        }
    }

    #[inline(always)]
    pub fn is_tangent(&self) -> bool {
        self.is_part && matches!(*self.geometry, Geometry::HalfSpace(_))
    }

    /// Whether it is a triangle or a segment, and so has no inside.
    #[inline(always)]
    pub fn is_thin(&self) -> bool {
        self.is_segment || self.triangle().is_some()
    }

    #[inline(always)]
    pub fn composite(&self) -> Option<&'a Composite> {
        match self.geometry {
            Cow::Borrowed(Geometry::Composite(whole)) => Some(whole),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn placed(&self) -> Option<Placed<'_>> {
        let Geometry::Convex(convex) = &*self.geometry else { return None };
        Some(Placed { convex, frame: &self.frame })
    }

    #[inline(always)]
    pub fn core(&self) -> Option<&Core> {
        Some(&self.placed()?.convex.core)
    }

    #[inline(always)]
    pub fn triangle(&self) -> Option<&[DVec3; 3]> {
        let Core::Triangle(corners) = self.core()? else { return None };
        Some(corners)
    }

    /// Is the same for the parts of one polygon in one place.
    pub fn polygon(&self) -> Option<(*const Composite, [u64; 3], u64)> {
        let Isometry { position, rotation } = self.frame;
        let turn = rotation.x_axis.x + 2.0 * rotation.x_axis.y;
        Some((self.outline?, position.to_array().map(f64::to_bits), turn.to_bits()))
    }

    #[inline(always)]
    pub fn size(&self) -> f64 {
        self.geometry.extent().size
    }

    /// How far rounding may have moved it from a neighbour that it was meant to be flush with.
    #[inline(always)]
    pub fn weld(&self) -> f64 {
        let reach = self.geometry.extent().reach;
        WELD * (self.offset + if reach.is_finite() { reach } else { 0.0 })
    }
}

/// The shape and the frame of a segment.
fn as_rectangle([from, to]: [DVec3; 2]) -> (Geometry, Isometry) {
    let (back, length) = (from - to).normalize_and_length();
    let rotation = DMat3::from_cols(back, DVec3::new(0.0 - back.y, back.x, 0.0), DVec3::Z);
    let rectangle = Convex::new(Core::Cuboid { half: DVec3::X * (length / 2.0) }, 0.0, true);
    (Geometry::Convex(rectangle), Isometry { rotation, position: from.midpoint(to) })
}

/// A range of distances or of times.
pub(crate) type Span = [f64; 2];

/// Ends a walk, as its limit.
pub(crate) const STOP: f64 = -1.0;

/// Takes a part, its index, and when it may matter. Returns the walk's new limit.
pub(crate) type VisitPart<'v, 'a> = dyn FnMut(Part<'a>, u32, Span) -> f64 + 'v;

/// The same for two leaves.
pub(crate) type VisitLeaves<'v, 'a> = dyn FnMut([&SubShape<'a>; 2], Span) -> f64 + 'v;

/// What a walk is looking for.
pub(crate) trait Search {
    /// Visits the parts of `whole`, which is `pair[side]`, that may meet the other within `span`.
    fn parts<'a>(
        &self,
        whole: &'a Composite,
        pair: [&SubShape<'a>; 2],
        side: usize,
        span: Span,
        visit: &mut VisitPart<'_, 'a>,
    );

    /// Visits every pair of leaves that may meet within `span`. Returns the last limit that `visit`
    /// gave, or infinity.
    fn walk<'a>(
        &self,
        pair: [&SubShape<'a>; 2],
        span: Span,
        visit: &mut VisitLeaves<'_, 'a>,
    ) -> f64 {
        // The larger shape is opened first, so that the smaller one culls most of it.
        let (whole, side) = match (pair[0].composite(), pair[1].composite()) {
            (Some(a), Some(b)) if a.extent.size < b.extent.size => (b, 1),
            (Some(a), _) => (a, 0),
            (_, Some(b)) => (b, 1),
            _ => return visit(pair, span),
        };
        let mut limit = f64::INFINITY;
        self.parts(whole, pair, side, span, &mut |part, index, span| {
            let (part, mut pair) = (pair[side].part(part, index), pair);
            pair[side] = &part;
            limit = limit.min(self.walk(pair, span, visit));
            limit
        });
        limit
    }
}

/// The search for leaves that are within a distance of each other.
pub(crate) struct Near;

impl Search for Near {
    #[inline]
    fn parts<'a>(
        &self,
        whole: &'a Composite,
        pair: [&SubShape<'a>; 2],
        side: usize,
        [_, mut limit]: Span,
        visit: &mut VisitPart<'_, 'a>,
    ) {
        let (opened, other) = (pair[side], pair[1 - side]);
        let probe = Probe::around(&other.geometry, &opened.frame.local(&other.frame), whole);
        whole.near(&probe, limit, &mut |part, index, _| {
            limit = limit.min(visit(part, index, [0.0, limit]));
            limit
        });
    }
}

/// Whether `test` holds for any leaf of `shapes` that may be within `distance` of `point`.
pub(crate) fn any_leaf_near<'a>(
    shapes: &[SubShape<'a>],
    point: DVec3,
    distance: f64,
    test: &mut dyn FnMut(&SubShape<'a>) -> bool,
) -> bool {
    shapes.iter().any(|shape| {
        let Some(whole) = shape.composite() else { return test(shape) };
        let mut found = false;
        whole.near(
            &Probe::point(shape.frame.local_point(point)),
            distance,
            &mut |part, index, _| {
                found = any_leaf_near(&[shape.part(part, index)], point, distance, test);
                if found { STOP } else { distance }
            },
        );
        found
    })
}

pub(crate) fn within(a: SubShape, b: SubShape, margin: f64) -> bool {
    leaves_within([&a, &b], margin) || interior::any_enclosed([&a, &b])
}

/// Whether two leaves are within `margin`. The interior of a solid is no leaf.
pub(crate) fn leaves_within<'a>(pair: [&SubShape<'a>; 2], margin: f64) -> bool {
    let mut visit = |pair: [&SubShape; 2], _| match Leaves::new(pair) {
        Some(leaves) if leaves.within(margin) => STOP,
        _ => margin,
    };
    Near.walk(pair, [0.0, margin], &mut visit) < 0.0
}

/// The pairs of leaves that are within `margin`.
pub(crate) fn touching(a: SubShape, b: SubShape, margin: f64) -> Vec<[PartId; 2]> {
    let mut found = Vec::new();
    Near.walk([&a, &b], [0.0, margin], &mut |pair, _| {
        if Leaves::new(pair).is_some_and(|leaves| leaves.within(margin)) {
            found.push(pair.map(|leaf| leaf.id));
        }
        margin
    });
    interior::sunk([&a, &b], &mut |pair| found.push(pair.map(|leaf| leaf.id)));
    found
}

/// `None` for two half-spaces, or a shape with no parts.
pub(crate) fn distance(a: SubShape, b: SubShape) -> Option<ClosestPoints> {
    if interior::any_enclosed([&a, &b]) {
        return Some(ClosestPoints::TOUCHING);
    }
    let (mut best, mut cutoff) = (None, f64::INFINITY);
    Near.walk([&a, &b], [0.0, cutoff], &mut |pair, _| {
        if let Some(found) = Leaves::new(pair).and_then(|leaves| leaves.distance(cutoff)) {
            (best, cutoff) = (Some(found), found.distance);
        }
        if cutoff > 0.0 { cutoff } else { STOP }
    });
    best
}
