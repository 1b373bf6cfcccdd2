//! The corners of the patch where two features meet, as seen along the contact's normal.
//!
//! Each edge of one feature is clipped to the other, as in Cyrus and Beck, "Generalized two- and
//! three-dimensional clipping" (1978), and the other's corners are added where they lie within the
//! first. Clipping along the contact's normal, and not along a face's, leaves edge contacts no case
//! of their own.

use glam::{DMat2, DVec2, DVec3, Vec3Swizzles};

use super::feature::{Corner, Feature};
use super::{ContactPoint, crossing_id};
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

/// An end of what remains of an edge: how far along it is, and what cut it there, if anything did.
type Cut = (f64, Option<[Corner; 2]>);

/// The z at which the plane of a polygon passes `at`.
#[inline(always)]
fn height(face: &Feature, at: DVec2) -> f64 {
    let origin = face.corners[0].point;
    origin.z - face.normal.xy().dot(at - origin.xy()) / face.normal.z
}

impl Clipper<'_> {
    /// Adds the corners of the patch that lie on the edges of `other`.
    #[inline(always)]
    pub fn clip_edges(&self, other: &Feature, points: &mut Vec<ContactPoint>) {
        for [from, to] in other.edges() {
            let ends = [from, to].map(|end| self.distance(end.point));
            if ends[0] > self.reach && ends[1] > self.reach {
                continue;
            }
            let (p, q) = (from.point.xy(), to.point.xy());
            let inside =
                if self.face.round { self.in_ellipse(p, q) } else { self.in_polygon(p, q) };
            let Some([enter, leave]) = inside else { continue };
            if self.face.round
                && other.corners.len() > 2
                && enter.1.and(leave.1).is_some()
                && self.grazes(
                    [from, to],
                    p.distance_squared(q) * (leave.0 - enter.0) * (leave.0 - enter.0),
                )
            {
                continue;
            }
            let mut add = |(share, cutter): Cut, end: Corner| {
                if other.corners.len() > 2 && cutter.is_some_and(|it| self.is_flush(it, q - p)) {
                    return;
                }
                let distance = ends[0] + (ends[1] - ends[0]) * share;
                let cutter = cutter.map(|edge| edge.map(|corner| corner.id));
                let id = cutter.map_or(end.id, |cutter| match self.of_b {
                    true => crossing_id([from.id, to.id], cutter),
                    false => crossing_id(cutter, [from.id, to.id]),
                });
                let point = from.point + (to.point - from.point) * share;
                let on_a = if self.of_b { point } else { point - DVec3::Z * distance };
                points.push(ContactPoint { on_a, distance, id });
            };
            add(enter, from);
            // A polygon's next edge starts with this one's end.
            if leave.1.is_some() || other.corners.len() == 2 {
                add(leave, to);
            }
        }
    }

    /// Adds the face's own corners that lie within `other`, a polygon that faces it.
    #[inline(always)]
    pub fn add_corners(&self, other: &Feature, points: &mut Vec<ContactPoint>) {
        for &Corner { point, id } in &self.face.corners {
            let on_other = point.with_z(height(other, point.xy()));
            let (on_a, on_b) = if self.of_b { (on_other, point) } else { (point, on_other) };
            let distance = on_b.z - on_a.z;
            if distance <= self.reach && other.edges().all(|e| self.inset(e, point.xy()) >= 0.0) {
                points.push(ContactPoint { on_a, distance, id });
            }
        }
    }

    /// Whether an edge of the face runs with one of the other polygon's.
    #[inline(always)]
    fn is_flush(&self, [from, to]: [Corner; 2], other: DVec2) -> bool {
        let along = (to.point - from.point).xy();
        let aside = along.perp_dot(other).abs();
        !self.face.round
            && aside < FLUSH * along.dot(other)
            && aside < self.spacing * along.length()
    }

    /// Whether a chord of the ellipse, of this squared length, cuts off nothing that matters.
    fn grazes(&self, edge: [Corner; 2], chord: f64) -> bool {
        let corners = &self.face.corners;
        chord < 4.0 * self.spacing * corners[0].point.distance(corners[6].point)
            && corners.iter().all(|corner| self.inset(edge, corner.point.xy()) >= 0.0)
    }

    /// From a to b, at a point of the other feature.
    #[inline(always)]
    fn distance(&self, point: DVec3) -> f64 {
        (point.z - height(self.face, point.xy())) * if self.of_b { -1.0 } else { 1.0 }
    }

    /// How far inside an edge a point is, times the edge's length.
    #[inline(always)]
    fn inset(&self, [from, to]: [Corner; 2], point: DVec2) -> f64 {
        let along = (to.point - from.point).xy();
        along.perp_dot(point - from.point.xy()) + self.rounding * along.abs().element_sum()
    }

    #[inline(always)]
    fn in_polygon(&self, from: DVec2, to: DVec2) -> Option<[Cut; 2]> {
        let (mut enter, mut leave) = ((0.0, None), (1.0, None));
        for edge in self.face.edges() {
            let (start, end) = (self.inset(edge, from), self.inset(edge, to));
            let cut = || (start / (start - end), Some(edge));
            match (start < 0.0, end < 0.0) {
                (true, true) => return None,
                (true, false) if cut().0 > enter.0 => enter = cut(),
                (false, true) if cut().0 < leave.0 => leave = cut(),
                _ => {}
            }
        }
        (enter.0 <= leave.0).then_some([enter, leave])
    }

    fn in_ellipse(&self, from: DVec2, to: DVec2) -> Option<[Cut; 2]> {
        let [first, quarter, opposite] = [0, 3, 6].map(|k| self.face.corners[k].point.xy());
        let center = first.midpoint(opposite);
        let to_circle = DMat2::from_cols(first - center, quarter - center).inverse();
        let (start, along) = (to_circle * (from - center), to_circle * (to - from));
        let length = along.length_squared();
        if length == 0.0 {
            return (start.length_squared() <= 1.0).then_some([(0.0, None), (1.0, None)]);
        }
        let middle = -start.dot(along) / length;
        let half = ((1.0 - (start + along * middle).length_squared()) / length).sqrt();
        // The rim can cut an edge twice.
        let rim = |side: usize| Some([0, side].map(|k| self.face.corners[k]));
        let enter = if middle - half > 0.0 { (middle - half, rim(4)) } else { (0.0, None) };
        let leave = if middle + half < 1.0 { (middle + half, rim(8)) } else { (1.0, None) };
        (half >= 0.0 && enter.0 <= leave.0).then_some([enter, leave])
    }
}
