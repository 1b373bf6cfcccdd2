//! Finding the touches: every pair of parts within the margin, and its bare contact.

use super::neighbours::Surface;
use super::overlap_limit::OverlapLimit;
use super::touches::{Touch, Touches, WHOLE, Wanted};
use crate::math::by_value;
use crate::math::tolerance::{FACE_ON, GATHER_SLACK, WITNESS};
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior;
use crate::query::part_pair::PartPair;
use crate::query::parts::Part;
use crate::query::walk::{Near, Search};
use crate::shape::Composite;

/// A body at rest touches about this many parts.
const USUAL_TOUCHES: usize = 8;

impl<'a> Touches<'a> {
    /// Returns `None` if nothing is within `margin`.
    pub fn gather(
        shapes: [&'a [Part<'a>]; 2],
        margin: f64,
        wanted: Wanted,
        search_depth: f64,
    ) -> Option<Self> {
        let joined = shapes.iter().flat_map(|side| side.iter()).filter(|shape| shape.is_joined);
        let weld = joined.map(Part::weld).fold(0.0, f64::max);
        let touches = Self {
            list: Vec::new(),
            parts: Vec::new(),
            surfaces: shapes.map(Surface::new),
            margin,
            wanted,
            search_depth,
            weld,
            pushes: Vec::new(),
        };
        let mut gatherer = Gatherer {
            touches,
            limit: margin.max(search_depth) + GATHER_SLACK * weld,
            is_within_margin: false,
            has_tangents: false,
            overlap_limit: OverlapLimit::default(),
        };
        for a in shapes[0] {
            for b in shapes[1] {
                gatherer.add_shapes([a, b]);
            }
        }
        gatherer.finish()
    }
}

struct Gatherer<'a> {
    touches: Touches<'a>,
    /// Touches beyond this distance are not needed.
    limit: f64,
    /// Whether some touch so far is within the margin and not behind.
    is_within_margin: bool,
    /// Whether some part has sunk into a solid, and so touches a tangent plane of that.
    has_tangents: bool,
    overlap_limit: OverlapLimit,
}

impl<'a> Gatherer<'a> {
    #[inline]
    fn finish(self) -> Option<Touches<'a>> {
        if !self.is_within_margin {
            return None;
        }
        let mut touches = self.touches;
        // The limit may have fallen since a touch was added.
        touches.list.retain(|touch| touch.nearest.distance <= self.limit);
        if self.has_tangents {
            touches.keep_only_tangents();
        }
        touches.list.sort_unstable_by(|p, q| {
            by_value(p.nearest.distance, q.nearest.distance).then_with(|| p.ids.cmp(&q.ids))
        });
        Some(touches)
    }

    #[inline]
    fn add_shapes(&mut self, pair: [&Part<'a>; 2]) {
        interior::sunk(pair, &mut |with_tangent| {
            self.add(with_tangent, self.limit);
        });
        let is_beyond_margin = self.touches.search_depth > self.touches.margin;
        match mesh_body(pair) {
            Some((mesh, side)) if is_beyond_margin => self.add_nearest_of_each(mesh, pair, side),
            _ => self.add_all_parts(pair),
        }
    }

    fn add_all_parts(&mut self, pair: [&Part<'a>; 2]) {
        Near.walk(pair, [0.0, self.limit], &mut |[a, b], _| {
            if self.overlap_limit.is_reached([a.id, b.id]) {
                return self.limit;
            }
            // A disc whose middle is in a polygon is measured to the outline, and not to the part.
            if let Some(tangent) = interior::polygon_tangent(a, b) {
                self.add([&tangent, b], self.limit);
            } else if let Some(tangent) = interior::polygon_tangent(b, a) {
                self.add([a, &tangent], self.limit);
            } else {
                self.add([a, b], self.limit);
            }
            self.limit
        });
    }

    /// The same for a body that is a `mesh`, on this `side` of the pair. A triangle that has passed through
    /// the surface is sent back by what is nearest it, so beyond the margin it gets no other touches.
    /// Otherwise their number would grow with the square of the triangles.
    fn add_nearest_of_each(&mut self, mesh: &'a Composite, pair: [&Part<'a>; 2], side: usize) {
        Near.parts(mesh, pair, side, [0.0, self.limit], &mut |part, index, _| {
            let triangle = pair[side].part(part, index);
            let mut pair = pair;
            pair[side] = &triangle;
            self.add_nearest(pair);
            self.limit
        });
    }

    /// Adds the touches that are within the margin, or as near as the pair's nearest.
    fn add_nearest(&mut self, pair: [&Part<'a>; 2]) {
        let slack = GATHER_SLACK * self.touches.weld;
        let min_limit = self.touches.margin + slack;
        let first_added = self.touches.list.len();
        let mut limit = self.limit;
        Near.walk(pair, [0.0, limit], &mut |parts, _| {
            if let Some(touch) = self.add(parts, limit) {
                let needed = touch.nearest.distance + slack + 2.0 * touch.tolerance;
                limit = limit.min(needed.max(min_limit));
            }
            limit
        });
        let is_too_far = |touch: &mut Touch| touch.nearest.distance > limit;
        self.touches.list.extract_if(first_added.., is_too_far).for_each(drop);
    }

    /// Adds the touch of two convex parts, if they are within `limit`.
    fn add(&mut self, parts: [&Part<'a>; 2], limit: f64) -> Option<&Touch> {
        let Touches { margin, weld, wanted, search_depth, .. } = self.touches;
        let pair = PartPair::new(parts)?;
        let mut nearest = pair.rough_contact(limit)?;
        let tolerance = pair.convex().map_or(0.0, |convex| WITNESS * convex.tolerance());
        if pair.is_curved() {
            nearest = snapped_to_face(parts, nearest, tolerance);
        }
        let is_behind = pair.is_behind(&nearest);
        if !is_behind && !self.is_within_margin {
            // At the very edge of the margin, the test that `overlaps` uses must decide.
            let is_surely_within = nearest.distance < margin - weld - tolerance;
            self.is_within_margin = is_surely_within || pair.within(margin);
        }
        let [a, b] = parts;
        self.has_tangents |= a.is_tangent() || b.is_tangent();
        let ids = [a.id, b.id];
        let parts = [self.store(a), self.store(b)];
        self.touches.list.push(Touch { nearest, ids, tolerance, is_behind, parts });
        // Touches that are much farther than this one can have no effect on the deepest contact.
        if wanted == Wanted::Deepest && self.is_within_margin && !is_behind {
            let needed = nearest.distance.max(search_depth) + GATHER_SLACK * weld + 2.0 * tolerance;
            self.limit = self.limit.min(needed);
        }
        self.overlap_limit.count(ids, nearest.distance);
        self.touches.list.last()
    }

    /// Keeps a copy of a part that a search has lent out, and returns its index.
    fn store(&mut self, part: &Part<'a>) -> u32 {
        if !part.is_part {
            return WHOLE;
        }
        let Touches { list, parts, .. } = &mut self.touches;
        if parts.is_empty() {
            list.reserve(USUAL_TOUCHES);
            parts.reserve(USUAL_TOUCHES);
        }
        parts.push(part.clone());
        parts.len() as u32 - 1
    }
}

/// The smaller of two composite shapes, and its side, if it is a mesh.
fn mesh_body<'a>(pair: [&Part<'a>; 2]) -> Option<(&'a Composite, usize)> {
    let wholes = [pair[0].composite()?, pair[1].composite()?];
    let side = usize::from(wholes[1].extent.size <= wholes[0].extent.size);
    wholes[side].is_mesh().then_some((wholes[side], side))
}

/// An iteration on a curved shape finds the distance well, but its normal only roughly. If the normal
/// of a part's face gives that same distance, it is the true one.
fn snapped_to_face(pair: [&Part; 2], nearest: ClosestPoints, tolerance: f64) -> ClosestPoints {
    let snapped = |side: usize| {
        let seen = nearest.seen_from(side);
        let normal = pair[side].face_toward(seen.normal).filter(|_| pair[side].is_joined)?.normal;
        let gap = -pair[1 - side].top(-normal) - pair[side].top(normal);
        let is_same =
            gap >= seen.distance - tolerance / WITNESS && normal.dot(seen.normal) > FACE_ON;
        is_same.then(|| ClosestPoints { normal, ..seen }.seen_from(side))
    };
    snapped(0).or_else(|| snapped(1)).unwrap_or(nearest)
}
