//! Whether a point of a part is on the surface that all the parts make, or on an internal edge or face.
//!
//! A point with a normal is *buried* if a neighbour *covers* it, by touching it and reaching farther
//! along the normal, or if a triangle *hides* it, by standing between it and the other shape's
//! interior. Otherwise it is *exposed*.

use glam::DVec3;

use super::neighbours::MAX_LINEAR_SEARCH;
use super::touches::{Site, Touches};
use crate::math::tolerance::{FACE_LEAN, MAX_POINT_ERROR, MIN_LEAN};
use crate::query::convex::pair::ClosestPoints;
use crate::query::faces::Face;
use crate::query::parts::Part;

/// Of a solid part's faces, this many are tried: those along which the penetration depth is least.
const MAX_FACES_TRIED: usize = 6;

/// A witness point of a part, and a direction in which no point of that part is farther.
struct Witness {
    point: DVec3,
    outward: DVec3,
    /// How far the point may be from the edge or the face that it stands for.
    point_error: f64,
    /// Whether the part has no face that looks nearly that way.
    is_on_edge: bool,
}

impl Witness {
    /// Whether a neighbour touches the point, and goes on past the `level` of its part along the normal.
    #[inline]
    fn is_covered_by(&self, neighbour: &Part, level: f64, weld: f64) -> bool {
        let touches = || neighbour.touches(self.point, self.point_error);
        let reaches_past = || {
            let rise = neighbour.top(self.outward) - level;
            // An edge that ends in another part's face, as a wall's does in a floor, is internal too.
            rise > weld
                || (self.is_on_edge && rise >= -weld && neighbour.has_face_along(self.outward))
        };
        // The cheaper test comes first, and for a thin part that is the one of distance.
        if neighbour.is_thin() {
            return touches() && reaches_past();
        }
        reaches_past() && touches()
    }
}

/// A face of the own part that is exposed near its touch.
#[derive(Clone, Copy)]
pub(super) struct ExposedFace {
    pub site: Site,
    pub outward: DVec3,
    /// How far the other part is above the face's plane.
    pub gap: f64,
}

impl<'a> Touches<'a> {
    /// Whether the bare contact is exposed on the own part.
    pub fn is_exposed(&self, site: Site) -> bool {
        let ClosestPoints { normal: outward, on_a: point, .. } = self.bare(site);
        let face = self.own(site).face_toward(outward);
        // This is about the angle between the contact's normal and the face's.
        let lean = face.map_or(1.0, |face| face.normal.distance(outward));
        let witness = match face {
            Some(face) if lean <= FACE_LEAN => self.witness_on_face(site, &face, point),
            // The contact is on an edge, a corner or a round side.
            _ => Witness {
                point,
                outward,
                point_error: self.edge_point_error(site, lean),
                is_on_edge: !face.is_some_and(|face| face.is_along(outward)),
            },
        };
        !self.is_buried(site, &witness, self.interior_point(site))
    }

    /// The exposed face along which the penetration depth is least. `interior_point` is in the other shape.
    pub fn exposed_face(&self, site: Site, interior_point: Option<DVec3>) -> Option<ExposedFace> {
        let own = self.own(site);
        let point = self.bare(site).on_a;
        if own.is_thin() {
            // A one-sided triangle has only its front. A two-sided one has the side that the body is on.
            let toward = if own.is_one_sided { DVec3::ZERO } else { interior_point? - point };
            return self.face_if_exposed(site, &own.face_toward(toward)?, point, interior_point);
        }
        let mut faces = Vec::new();
        own.faces(|face| faces.push((self.gap_above(site, &face), face)));
        faces.sort_by(|(gap, _), (other_gap, _)| other_gap.total_cmp(gap));
        let mut shallowest = faces.iter().take(MAX_FACES_TRIED);
        shallowest.find_map(|(_, face)| self.face_if_exposed(site, face, point, interior_point))
    }

    /// A point well inside the other part, from which the own part must be visible. A triangle has no
    /// inside, so for one it is the middle of the whole shape, and there is none if that is the larger shape.
    pub fn interior_point(&self, site: Site) -> Option<DVec3> {
        let own = self.own(site);
        let other = self.other(site);
        if !other.is_thin() {
            return other.middle();
        }
        other.body_middle().filter(|_| other.root.extent().size <= own.root.extent().size)
    }

    /// A face is tested under the bare contact's `point`, or at its centre if that is beside it.
    fn face_if_exposed(
        &self,
        site: Site,
        face: &Face,
        point: DVec3,
        interior_point: Option<DVec3>,
    ) -> Option<ExposedFace> {
        let own = self.own(site);
        let foot = face.foot(point);
        let is_on_face = own.is_thin() || own.touches(foot, self.slack(site.touch));
        let witness = self.witness_on_face(site, face, if is_on_face { foot } else { face.center });
        if self.is_buried(site, &witness, interior_point) {
            return None;
        }
        Some(ExposedFace { site, outward: face.normal, gap: self.gap_above(site, face) })
    }

    /// How far the other part is above the plane of a face of the own one.
    fn gap_above(&self, site: Site, face: &Face) -> f64 {
        -self.other(site).top(-face.normal) - face.center.dot(face.normal)
    }

    /// The point is moved in from the face's edges, where a neighbour may rise without covering the face.
    fn witness_on_face(&self, site: Site, face: &Face, point: DVec3) -> Witness {
        Witness {
            point: face.inset(face.foot(point), self.weld + self.list[site.touch].tolerance),
            outward: face.normal,
            point_error: self.weld,
            is_on_edge: false,
        }
    }

    /// How far a witness point may be from its edge, if its normal has this `lean` from the nearest face's.
    fn edge_point_error(&self, site: Site, lean: f64) -> f64 {
        // The less the normal leans, the farther the point can slide before its height changes by more
        // than rounding and iteration can hide.
        let slide = self.slack(site.touch) / lean.clamp(MIN_LEAN, 1.0);
        self.weld + slide.min(MAX_POINT_ERROR * self.other(site).size())
    }

    fn is_buried(&self, site: Site, witness: &Witness, interior_point: Option<DVec3>) -> bool {
        let own = self.own(site);
        let level = own.top(witness.outward);
        let mut buries = |neighbour: &Part<'a>| {
            let weld = own.weld().max(neighbour.weld());
            let hides = |interior: DVec3| neighbour.hides(witness.point, interior, weld);
            neighbour.id != own.id
                && (witness.is_covered_by(neighbour, level, weld)
                    || interior_point.is_some_and(hides))
        };
        // The parts that the body touches are at hand, and usually decide it with no search.
        if self.list.len() <= MAX_LINEAR_SEARCH {
            if self.touched_neighbours(site).any(|part| !part.is_tangent() && buries(part)) {
                return true;
            }
            if self.are_all_neighbours_touched(site, witness) {
                return false;
            }
        }
        let ends = [witness.point, interior_point.unwrap_or(witness.point)];
        self.surfaces[site.side].any_part(ends, witness.point_error, &mut buries)
    }

    /// If the other part is convex and as near to the point as it is to the own part, then it
    /// touches whatever is at the point or on the way to its middle.
    fn are_all_neighbours_touched(&self, site: Site, witness: &Witness) -> bool {
        let other = self.other(site);
        let reach = self.distance(site.touch).max(0.0) + self.weld;
        !other.is_thin() && other.touches(witness.point, reach)
    }
}
