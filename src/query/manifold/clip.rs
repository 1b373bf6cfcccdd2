//! The corners of the patch where two features meet, as seen along the contact's normal.
//!
//! Each edge of one feature is clipped to the other, as in Cyrus and Beck, "Generalized two- and
//! three-dimensional clipping" (1978), and the other's corners are added where they lie within the
//! first. Clipping along the contact's normal, and not along a face's, leaves edge contacts no case
//! of their own.

use glam::{DMat2, DVec2, Vec3Swizzles};

use super::ContactPoint;
use super::feature::{Corner, Feature};
use super::ids::crossing_id;
use crate::math::higher;
use crate::math::tolerance::FLUSH;

/// A polygon or an ellipse that faces along the normal, to which the other feature is clipped.
pub(super) struct Clipper<'a> {
    pub face: &'a Feature,
    /// Whether it is the second shape's.
    pub of_b: bool,
    /// Points that are farther apart are of no interest.
    pub reach: f64,
    /// What is this far outside an edge is on it.
    pub rounding: f64,
    /// Edges that stay this near each other may be flush.
    pub spacing: f64,
}

/// An end of what remains of an edge.
#[derive(Clone, Copy)]
struct Cut {
    /// How far along the edge it is, from 0 to 1.
    share: f64,
    /// The edge of the face that cut it, or [`UNCUT`].
    cutter: usize,
}

const UNCUT: usize = usize::MAX;

/// The two ends, each from a share and its cutter. The share of the second is negated, so that both
/// can be found with [`higher`].
#[inline(always)]
fn cuts(enter: (f64, usize), leave: (f64, usize)) -> [Cut; 2] {
    [Cut { share: enter.0, cutter: enter.1 }, Cut { share: -leave.0, cutter: leave.1 }]
}

/// An ellipse, as the map that makes it the unit circle.
struct Ellipse {
    center: DVec2,
    to_circle: DMat2,
}

impl Ellipse {
    fn of(face: &Feature) -> Self {
        debug_assert_eq!(face.corners.len(), 12);
        let [first, quarter, opposite] = [0, 3, 6].map(|k| face.corners[k].point.xy());
        let center = first.midpoint(opposite);
        Self { center, to_circle: DMat2::from_cols(first - center, quarter - center).inverse() }
    }

    /// The rim can cut an edge twice, so it counts as two edges.
    #[inline(always)]
    fn clip(&self, from: DVec2, to: DVec2) -> [Cut; 2] {
        let start = self.to_circle * (from - self.center);
        let along = self.to_circle * (to - from);
        let per_length_squared = along.length_squared().max(1e-100).recip();
        let middle = -start.dot(along) * per_length_squared;
        let half_squared = (1.0 - (start + along * middle).length_squared()) * per_length_squared;
        // A line that passes by leaves before it enters.
        let half = half_squared.abs().sqrt().copysign(half_squared);
        cuts(higher((0.0, UNCUT), (middle - half, 0)), higher((-1.0, UNCUT), (-middle - half, 1)))
    }
}

impl Clipper<'_> {
    /// Adds the corners of the patch that lie on the edges of `other`.
    pub fn clip_edges(&self, other: &Feature, points: &mut Vec<ContactPoint>) {
        let ellipse = self.face.round.then(|| Ellipse::of(self.face));
        let is_polygon = other.is_polygon();
        let sign = if self.of_b { -1.0 } else { 1.0 };
        let distance = |end: &Corner| (end.point.z - self.face.height(end.point.xy())) * sign;
        for edge @ [from, to] in other.edges() {
            let (start, end) = (distance(from), distance(to));
            if (start > self.reach) & (end > self.reach) {
                continue;
            }
            let (p, q) = (from.point.xy(), to.point.xy());
            let [enter, leave] = match &ellipse {
                Some(ellipse) => ellipse.clip(p, q),
                None => self.clip_to_polygon(p, q),
            };
            let is_chord = self.face.round & is_polygon & (enter.cutter.max(leave.cutter) != UNCUT);
            if enter.share > leave.share
                || (is_chord && self.grazes(edge, leave.share - enter.share))
            {
                continue;
            }
            // A polygon's next edge starts with this one's end.
            let has_end = (leave.cutter != UNCUT) | !is_polygon;
            for (Cut { share, cutter }, corner, is_wanted) in
                [(enter, from, true), (leave, to, has_end)]
            {
                let distance = start + (end - start) * share;
                if !is_wanted | (distance > self.reach) {
                    continue;
                }
                let mut id = corner.id;
                if cutter != UNCUT {
                    let cutter = self.face.edge(cutter);
                    if is_polygon && self.is_flush(cutter, q - p) {
                        continue;
                    }
                    id = self.crossing_id(cutter, edge);
                }
                let point = from.point + (to.point - from.point) * share;
                let on_a = point.with_z(point.z - if self.of_b { 0.0 } else { distance });
                points.push(ContactPoint { on_a, distance, id });
            }
        }
    }

    /// Adds the face's own corners that lie within `other`, a polygon that faces it.
    #[inline(always)]
    pub fn add_corners(&self, other: &Feature, points: &mut Vec<ContactPoint>) {
        for &Corner { point, id } in &self.face.corners {
            let on_other = other.height(point.xy());
            let (on_a, on_b) = if self.of_b { (on_other, point.z) } else { (point.z, on_other) };
            let is_inside = |all: bool, edge| all & (self.inset(edge, point.xy()) >= 0.0);
            if on_b - on_a <= self.reach && other.edges().fold(true, is_inside) {
                points.push(ContactPoint { on_a: point.with_z(on_a), distance: on_b - on_a, id });
            }
        }
    }

    /// The id of the point where an edge of the face crosses one of the other feature.
    #[inline(always)]
    fn crossing_id(&self, own: [&Corner; 2], other: [&Corner; 2]) -> u32 {
        let own = [own[0].id, own[1].id];
        let other = [other[0].id, other[1].id];
        if self.of_b { crossing_id(other, own) } else { crossing_id(own, other) }
    }

    /// Whether an edge of the face runs with one of the other polygon's.
    #[inline(always)]
    fn is_flush(&self, [from, to]: [&Corner; 2], other: DVec2) -> bool {
        let along = (to.point - from.point).xy();
        let aside = along.perp_dot(other).abs();
        aside < FLUSH * along.dot(other)
            && !self.face.round
            && aside < self.spacing * along.length()
    }

    /// Whether a chord of the ellipse, which is this share of an edge, cuts off nothing that
    /// matters.
    fn grazes(&self, edge @ [from, to]: [&Corner; 2], share: f64) -> bool {
        let corners = &self.face.corners;
        let chord = (to.point - from.point).xy() * share;
        let diameter = corners[0].point.distance(corners[6].point);
        chord.length_squared() < 4.0 * self.spacing * diameter
            && corners.iter().all(|corner| self.inset(edge, corner.point.xy()) >= 0.0)
    }

    /// How far inside an edge a point is, times the edge's length.
    #[inline(always)]
    fn inset(&self, [from, to]: [&Corner; 2], point: DVec2) -> f64 {
        let along = (to.point - from.point).xy();
        along.perp_dot(point - from.point.xy()) + self.rounding * along.abs().element_sum()
    }

    /// With both ends outside an edge, the cut is beyond one of them and so leaves nothing.
    #[inline(always)]
    fn clip_to_polygon(&self, from: DVec2, to: DVec2) -> [Cut; 2] {
        let mut enter = (0.0, UNCUT);
        let mut leave = (-1.0, UNCUT);
        for (k, edge) in self.face.edges().enumerate() {
            let (start, end) = (self.inset(edge, from), self.inset(edge, to));
            let share = start / (start - end);
            enter = higher(enter, (if start < 0.0 { share } else { 0.0 }, k));
            leave = higher(leave, (if end < 0.0 { -share } else { -1.0 }, k));
        }
        cuts(enter, leave)
    }
}
