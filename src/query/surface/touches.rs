//! The bare contacts: those of each pair of leaves within the margin, as if it stood alone.

use super::exposure::Surface;
use super::sides::Push;
use super::tangle::Tangle;
use crate::math::by_value;
use crate::math::tolerance::{FACE_ON, GATHER_SLACK, WITNESS};
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior;
use crate::query::manifold::Points;
use crate::query::part_pair::PartPair;
use crate::query::parts::{Part, PartId};
use crate::query::walk::{Near, Search};
use crate::shape::Composite;

/// Stands for a leaf that is one of the shapes themselves.
const WHOLE: u32 = u32::MAX;

/// A contact with the surface.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceContact {
    pub nearest: ClosestPoints,
    pub ids: [PartId; 2],
    /// Its manifold, or no points if that has not been needed.
    pub points: Points,
    /// The parts of each point, which differ from `ids` only in a merged manifold.
    pub point_parts: Option<[[u32; 2]; 4]>,
    /// The index of the touch that it came from.
    pub(super) touch: usize,
}

impl SurfaceContact {
    pub(super) fn of_whole_shapes(nearest: ClosestPoints) -> Self {
        Self { nearest, ids: Default::default(), points: Points::NONE, point_parts: None, touch: 0 }
    }

    /// The same with a and b exchanged.
    pub fn flipped(mut self) -> Self {
        for point in self.points.iter_mut() {
            point.on_a += self.nearest.normal * point.distance;
        }
        self.point_parts = self.point_parts.map(|parts| parts.map(|[a, b]| [b, a]));
        self.ids.reverse();
        Self { nearest: self.nearest.flipped(), ..self }
    }

    /// Rounding may have put a distance just past the margin.
    pub(super) fn keep_within(&mut self, margin: f64) {
        self.nearest.distance = self.nearest.distance.min(margin);
        for point in self.points.iter_mut() {
            point.distance = point.distance.min(margin);
        }
    }
}

/// The bare contact of two leaves.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub nearest: ClosestPoints,
    pub ids: [PartId; 2],
    /// How far from the truth its distance and points may be.
    pub tolerance: f64,
    /// See [`Leaves::is_behind`]. Such a touch gives no contact, but its leaves may bury others.
    pub is_behind: bool,
    /// Indices into `Touches::parts`, or [`WHOLE`].
    leaves: [u32; 2],
}

/// One of the two leaves of a touch. It is called the *own* leaf, and its partner the *other*.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub touch: usize,
    /// 0 for a and 1 for b.
    pub side: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Touches that can have no effect on the deepest contact may be left out.
    Deepest,
    All,
}

pub(super) struct Touches<'a> {
    /// The deepest first. At least one is within the margin and not behind.
    pub list: Vec<Touch>,
    pub margin: f64,
    pub wanted: Wanted,
    /// Whatever the margin, the list has all touches up to this distance, or for a mesh body the nearest of
    /// each triangle.
    pub search_depth: f64,
    /// The most that rounding may have moved a leaf from its neighbours.
    pub weld: f64,
    pub surfaces: [Surface<'a>; 2],
    /// How an earlier, narrower search found the body to be pushed.
    pub pushes: Vec<Push<'a>>,
    parts: Vec<Part<'a>>,
}

impl<'a> Touches<'a> {
    /// `None` if nothing is within `margin`.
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
            margin,
            wanted,
            search_depth,
            weld,
            surfaces: shapes.map(Surface::new),
            pushes: Vec::new(),
            parts: Vec::new(),
        };
        let limit = margin.max(search_depth) + GATHER_SLACK * weld;
        let mut gatherer = Gatherer {
            touches,
            limit,
            is_within_margin: false,
            has_tangents: false,
            tangle: Tangle::default(),
        };
        for pair in shapes[0].iter().flat_map(|a| shapes[1].iter().map(move |b| [a, b])) {
            interior::sunk(pair, &mut |pair| _ = gatherer.add(pair, gatherer.limit));
            match mesh_body(pair).filter(|_| search_depth > margin) {
                Some((mesh, side)) => gatherer.add_nearest_of_each(mesh, pair, side),
                None => gatherer.add_all(pair),
            }
        }
        let Gatherer { mut touches, limit, is_within_margin, has_tangents, .. } = gatherer;
        if !is_within_margin {
            return None;
        }
        touches.list.retain(|touch| touch.nearest.distance <= limit);
        if has_tangents {
            touches.keep_only_tangents();
        }
        touches.list.sort_unstable_by(|p, q| {
            by_value(p.nearest.distance, q.nearest.distance).then_with(|| p.ids.cmp(&q.ids))
        });
        Some(touches)
    }

    #[inline]
    pub fn leaves(&self, touch: usize) -> [&Part<'a>; 2] {
        [self.own(Site { touch, side: 0 }), self.own(Site { touch, side: 1 })]
    }

    #[inline]
    pub fn own(&self, site: Site) -> &Part<'a> {
        let touch = &self.list[site.touch];
        match self.parts.get(touch.leaves[site.side] as usize) {
            Some(part) => part,
            None => &self.surfaces[site.side].shapes[touch.ids[site.side].body as usize],
        }
    }

    #[inline]
    pub fn other(&self, site: Site) -> &Part<'a> {
        self.own(Site { side: 1 - site.side, ..site })
    }

    /// The bare contact, with its normal and point those of the own leaf.
    #[inline]
    pub fn bare(&self, site: Site) -> ClosestPoints {
        self.list[site.touch].nearest.seen_from(site.side)
    }

    /// The sites of a touch whose leaves may have neighbours, that of the larger shape first.
    #[inline]
    pub fn joined_sites(&self, touch: usize) -> impl Iterator<Item = Site> {
        let [a, b] = self.leaves(touch);
        let larger = usize::from(b.root.extent().size > a.root.extent().size);
        let sites = [larger, 1 - larger].map(|side| Site { touch, side });
        sites.into_iter().filter(|&site| self.own(site).is_joined)
    }

    /// A touch is judged only by touches up to this distance, so that its fate does not depend on
    /// the margin.
    #[inline]
    pub fn horizon(&self, touch: usize) -> f64 {
        self.list[touch].nearest.distance.max(0.0) + self.slack(touch)
    }

    /// What rounding and iteration can add to the distances of a touch.
    #[inline]
    pub fn slack(&self, touch: usize) -> f64 {
        2.0 * self.weld + self.list[touch].tolerance
    }

    /// The contact that `nearest` makes for the parts of a touch.
    #[inline]
    pub fn contact(&self, touch: usize, nearest: ClosestPoints, points: Points) -> SurfaceContact {
        SurfaceContact { nearest, ids: self.list[touch].ids, points, point_parts: None, touch }
    }
}

/// The smaller of two shapes with parts, and its side, if it is a mesh.
fn mesh_body<'a>(pair: [&Part<'a>; 2]) -> Option<(&'a Composite, usize)> {
    let wholes = [pair[0].composite()?, pair[1].composite()?];
    let side = usize::from(wholes[1].extent.size <= wholes[0].extent.size);
    wholes[side].is_mesh().then_some((wholes[side], side))
}

struct Gatherer<'a> {
    touches: Touches<'a>,
    /// Touches beyond this distance are not needed.
    limit: f64,
    is_within_margin: bool,
    has_tangents: bool,
    tangle: Tangle,
}

impl<'a> Gatherer<'a> {
    fn add_all(&mut self, pair: [&Part<'a>; 2]) {
        Near.walk(pair, [0.0, self.limit], &mut |[a, b], _| {
            if self.tangle.is_saturated([a.id, b.id]) {
                return self.limit;
            }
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
        let slack = GATHER_SLACK * self.touches.weld;
        let least_limit = self.touches.margin + slack;
        Near.parts(mesh, pair, side, [0.0, self.limit], &mut |part, index, _| {
            let triangle = pair[side].part(part, index);
            let mut pair = pair;
            pair[side] = &triangle;
            let first = self.touches.list.len();
            let mut limit = self.limit;
            Near.walk(pair, [0.0, limit], &mut |leaves, _| {
                if let Some(touch) = self.add(leaves, limit) {
                    let needed = touch.nearest.distance + slack + 2.0 * touch.tolerance;
                    limit = limit.min(needed.max(least_limit));
                }
                limit
            });
            self.touches
                .list
                .extract_if(first.., |touch| touch.nearest.distance > limit)
                .for_each(drop);
            self.limit
        });
    }

    /// Adds the touch of two leaves, if they are within `limit`.
    fn add(&mut self, pair: [&Part<'a>; 2], limit: f64) -> Option<&Touch> {
        let Touches { margin, weld, wanted, search_depth, .. } = self.touches;
        let leaves = PartPair::new(pair)?;
        let nearest = leaves.rough_contact(limit)?;
        let tolerance = leaves.convex().map_or(0.0, |pair| WITNESS * pair.tolerance());
        let nearest =
            if leaves.is_curved() { snapped_to_face(pair, nearest, tolerance) } else { nearest };
        let is_behind = leaves.is_behind(&nearest);
        if !is_behind && !self.is_within_margin {
            // At the very edge of the margin, the test that `overlaps` uses must decide.
            let is_surely_within = nearest.distance < margin - weld - tolerance;
            self.is_within_margin = is_surely_within || leaves.within(margin);
        }
        self.has_tangents |= pair[0].is_tangent() || pair[1].is_tangent();
        let ids = [pair[0].id, pair[1].id];
        let leaves = [self.keep(pair[0]), self.keep(pair[1])];
        self.touches.list.push(Touch { nearest, ids, tolerance, is_behind, leaves });
        if wanted == Wanted::Deepest && self.is_within_margin && !is_behind {
            let needed = nearest.distance.max(search_depth) + GATHER_SLACK * weld + 2.0 * tolerance;
            self.limit = self.limit.min(needed);
        }
        self.tangle.note(ids, nearest.distance);
        self.touches.list.last()
    }

    fn keep(&mut self, leaf: &Part<'a>) -> u32 {
        /// A body at rest touches about this many parts.
        const USUAL_TOUCHES: usize = 8;
        if !leaf.is_part {
            return WHOLE;
        }
        let Touches { list, parts, .. } = &mut self.touches;
        if parts.is_empty() {
            list.reserve(USUAL_TOUCHES);
            parts.reserve(USUAL_TOUCHES);
        }
        parts.push(leaf.clone());
        parts.len() as u32 - 1
    }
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
