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

/// An end of what remains of an edge: how far along it is, and the edge of the face that cut it.
type Cut = (f64, usize);

/// In place of that edge.
const UNCUT: usize = usize::MAX;

/// An ellipse, as the map that makes it the unit circle.
struct Ellipse {
    center: DVec2,
    to_circle: DMat2,
}

impl Ellipse {
    fn of(face: &Feature) -> Self {
        let [first, quarter, opposite] = [0, 3, 6].map(|k| face.corners[k].point.xy());
        let center = first.midpoint(opposite);
        Self { center, to_circle: DMat2::from_cols(first - center, quarter - center).inverse() }
    }

    /// The rim can cut an edge twice, so it counts as two edges.
    #[inline(always)]
    fn clip(&self, from: DVec2, to: DVec2) -> [Cut; 2] {
        let (start, along) = (self.to_circle * (from - self.center), self.to_circle * (to - from));
        let per_length = along.length_squared().max(1e-100).recip();
        let middle = -start.dot(along) * per_length;
        let squared = (1.0 - (start + along * middle).length_squared()) * per_length;
        // A line that passes by leaves before it enters.
        let half = squared.abs().sqrt().copysign(squared);
        let (enter, leave) =
            (higher((0.0, UNCUT), (middle - half, 0)), higher((-1.0, UNCUT), (-middle - half, 1)));
        [enter, (-leave.0, leave.1)]
    }
}

impl Clipper<'_> {
    /// Adds the corners of the patch that lie on the edges of `other`.
    pub fn clip_edges(&self, other: &Feature, points: &mut Vec<ContactPoint>) {
        let ellipse = self.face.round.then(|| Ellipse::of(self.face));
        let (is_polygon, sign) = (other.corners.len() > 2, if self.of_b { -1.0 } else { 1.0 });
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
            let is_chord = self.face.round & is_polygon & (enter.1.max(leave.1) != UNCUT);
            if enter.0 > leave.0 || (is_chord && self.grazes(edge, leave.0 - enter.0)) {
                continue;
            }
            // A polygon's next edge starts with this one's end.
            let has_end = (leave.1 != UNCUT) | !is_polygon;
            for ((share, cutter), corner, counts) in [(enter, from, true), (leave, to, has_end)] {
                let (distance, mut id) = (start + (end - start) * share, corner.id);
                if !counts | (distance > self.reach) {
                    continue;
                } else if cutter != UNCUT {
                    let cutter = self.face.edge(cutter);
                    if is_polygon && self.is_flush(cutter, q - p) {
                        continue;
                    }
                    let (own, other) = ([cutter[0].id, cutter[1].id], [from.id, to.id]);
                    id = if self.of_b { crossing_id(other, own) } else { crossing_id(own, other) };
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

    /// Whether an edge of the face runs with one of the other polygon's.
    #[inline(always)]
    fn is_flush(&self, [from, to]: [&Corner; 2], other: DVec2) -> bool {
        let along = (to.point - from.point).xy();
        let aside = along.perp_dot(other).abs();
        aside < FLUSH * along.dot(other)
            && !self.face.round
            && aside < self.spacing * along.length()
    }

    /// Whether a chord of the ellipse, which is this share of an edge, cuts off nothing that matters.
    fn grazes(&self, edge @ [from, to]: [&Corner; 2], share: f64) -> bool {
        let (corners, chord) = (&self.face.corners, (to.point - from.point).xy() * share);
        chord.length_squared() < 4.0 * self.spacing * corners[0].point.distance(corners[6].point)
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
        let (mut enter, mut leave) = ((0.0, UNCUT), (-1.0, UNCUT));
        for (k, edge) in self.face.edges().enumerate() {
            let (start, end) = (self.inset(edge, from), self.inset(edge, to));
            let share = start / (start - end);
            enter = higher(enter, (if start < 0.0 { share } else { 0.0 }, k));
            leave = higher(leave, (if end < 0.0 { -share } else { -1.0 }, k));
        }
        [enter, (-leave.0, leave.1)]
    }
}
