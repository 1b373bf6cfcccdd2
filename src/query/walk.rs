//! The walk that breaks two shapes into pairs of convex parts and half-spaces.

use std::cell::Cell;

use glam::DVec3;

use super::parts::Part;
use crate::shape::{Composite, PartGeometry, Probe};

/// A range of distances or of times.
pub(crate) type Span = [f64; 2];

/// The limit that a visitor returns to end a walk.
pub(crate) const STOP: f64 = -1.0;

/// Takes a part, its index, and the span in which it may meet the other shape. Returns the walk's
/// new limit, which is the greatest distance or time that is still of interest.
pub(crate) type VisitPart<'v, 'a> = dyn FnMut(PartGeometry<'a>, u32, Span) -> f64 + 'v;

/// The same for two convex parts.
pub(crate) type VisitPair<'v, 'a> = dyn FnMut([&Part<'a>; 2], Span) -> f64 + 'v;

/// What a walk is looking for.
pub(crate) trait Search {
    /// Visits the parts of `whole`, which is `pair[side]`, that may meet the other within `span`.
    fn parts<'a>(
        &self,
        whole: &'a Composite,
        pair: [&Part<'a>; 2],
        side: usize,
        span: Span,
        visit: &mut VisitPart<'_, 'a>,
    );

    /// Does the [`walk`](Self::walk), if it has a way to open both shapes at once.
    #[inline]
    fn walk_both<'a>(&self, _: [&Part<'a>; 2], _: Span, _: &mut VisitPair<'_, 'a>) -> Option<f64> {
        None
    }

    /// Visits every pair of parts that may meet within `span`. Returns the last limit that `visit`
    /// gave, or infinity.
    fn walk<'a>(&self, pair: [&Part<'a>; 2], span: Span, visit: &mut VisitPair<'_, 'a>) -> f64 {
        if let Some(limit) = self.walk_both(pair, span, visit) {
            return limit;
        }
        // The larger shape is opened first, so that the smaller one culls most of it.
        let (whole, side) = match (pair[0].composite(), pair[1].composite()) {
            (Some(a), Some(b)) if a.extent.size < b.extent.size => (b, 1),
            (Some(a), _) => (a, 0),
            (_, Some(b)) => (b, 1),
            _ => return visit(pair, span),
        };
        let mut limit = f64::INFINITY;
        self.parts(whole, pair, side, span, &mut |part, index, span| {
            let part = pair[side].part(part, index);
            let mut pair = pair;
            pair[side] = &part;
            limit = limit.min(self.walk(pair, span, visit));
            limit
        });
        limit
    }
}

/// The search for parts that are within a distance of each other.
pub(crate) struct Near;

impl Search for Near {
    #[inline]
    fn walk_both<'a>(
        &self,
        pair: [&Part<'a>; 2],
        span: Span,
        visit: &mut VisitPair<'_, 'a>,
    ) -> Option<f64> {
        Nearest { axis: Cell::default() }.walk_both(pair, span, visit)
    }

    #[inline]
    fn parts<'a>(
        &self,
        whole: &'a Composite,
        pair: [&Part<'a>; 2],
        side: usize,
        [_, mut limit]: Span,
        visit: &mut VisitPart<'_, 'a>,
    ) {
        let opened = pair[side];
        let other = pair[1 - side];
        let probe = Probe::around(&other.geometry, &opened.frame.local(&other.frame), whole);
        whole.near(&probe, limit, &mut |part, index, _| {
            limit = limit.min(visit(part, index, [0.0, limit]));
            limit
        });
    }
}

/// The same search, for a limit that falls as nearer parts are found.
pub(crate) struct Nearest {
    /// Zero, or the normal of the nearest parts so far, along which most others are farther apart.
    pub axis: Cell<DVec3>,
}

impl Search for Nearest {
    #[inline]
    fn walk_both<'a>(
        &self,
        [a, b]: [&Part<'a>; 2],
        [_, reach]: Span,
        visit: &mut VisitPair<'_, 'a>,
    ) -> Option<f64> {
        let mut limit = f64::INFINITY;
        let mut visit_parts = |[(of_a, index_a), (of_b, index_b)]: [(PartGeometry<'a>, u32); 2]| {
            let pair = [&a.part(of_a, index_a), &b.part(of_b, index_b)];
            limit = limit.min(visit(pair, [0.0, limit.min(reach)]));
            limit
        };
        let (first, second) = (a.composite()?, b.composite()?);
        let are_meshes =
            first.near_mesh(second, [&a.frame, &b.frame], reach, &self.axis, &mut visit_parts);
        are_meshes.then_some(limit)
    }

    #[inline]
    fn parts<'a>(
        &self,
        whole: &'a Composite,
        pair: [&Part<'a>; 2],
        side: usize,
        span: Span,
        visit: &mut VisitPart<'_, 'a>,
    ) {
        Near.parts(whole, pair, side, span, visit);
    }
}

/// Whether `test` holds for any convex part of `shapes` that may be within `distance` of `point`.
pub(crate) fn any_part_near<'a>(
    shapes: &[Part<'a>],
    point: DVec3,
    distance: f64,
    test: &mut dyn FnMut(&Part<'a>) -> bool,
) -> bool {
    shapes.iter().any(|shape| {
        let Some(whole) = shape.composite() else { return test(shape) };
        let probe = Probe::point(shape.frame.local_point(point));
        let mut found = false;
        whole.near(&probe, distance, &mut |part, index, _| {
            found = any_part_near(&[shape.part(part, index)], point, distance, test);
            if found { STOP } else { distance }
        });
        found
    })
}

/// The same for the parts of one shape that may be within `distance` of the segment between `ends`.
pub(crate) fn any_part_along<'a>(
    shape: &Part<'a>,
    ends: [DVec3; 2],
    distance: f64,
    test: &mut dyn FnMut(&Part<'a>) -> bool,
) -> bool {
    let Some(whole) = shape.composite().filter(|_| ends[0] != ends[1]) else {
        return any_part_near(std::slice::from_ref(shape), ends[0], distance, test);
    };
    let [from, to] = ends.map(|end| shape.frame.local_point(end));
    let mut found = false;
    whole.along(&Probe::point(from).grown(distance), to - from, 1.0, &mut |part, index, _| {
        found = any_part_along(&shape.part(part, index), ends, distance, test);
        if found { STOP } else { 1.0 }
    });
    found
}
