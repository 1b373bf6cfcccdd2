//! Whether a point of a part is on the surface that all the parts make.
//!
//! A point with a normal is *buried* if a neighbour *covers* it, by touching it and reaching farther
//! along the normal, or if a triangle *hides* it, by standing between it and the other shape's
//! middle. Otherwise it is *exposed*.

use std::cell::OnceCell;

use glam::{DVec3, Vec3};

use super::touches::{Site, Touches};
use crate::bvh::Bvh;
use crate::math::tolerance::{FACE_LEAN, LEAST_LEAN, MOST_POINT_ERROR, PADDING_CULL};
use crate::math::{Aabb3, DAabb};
use crate::query::convex::pair::ClosestPoints;
use crate::query::faces::Face;
use crate::query::parts::Part;
use crate::query::walk::{STOP, any_part_along};

/// A longer list of leaves or of shapes is searched through a tree.
const SHORT_LIST: usize = 32;

/// Of a solid part's faces, this many are tried: those by which the way out is shortest.
const MOST_FACES_TRIED: usize = 6;

/// One or more shapes that act as one surface.
pub(crate) struct Surface<'a> {
    pub shapes: &'a [Part<'a>],
    /// Of the shapes, if they are many.
    tree: OnceCell<Bvh>,
}

impl<'a> Surface<'a> {
    #[inline]
    pub fn new(shapes: &'a [Part<'a>]) -> Self {
        Self { shapes, tree: OnceCell::new() }
    }

    /// Whether `test` holds for any leaf. It is asked about all that come within `radius` of the
    /// segment between `ends`, and perhaps more.
    pub fn any_part(
        &self,
        ends: [DVec3; 2],
        radius: f64,
        test: &mut dyn FnMut(&Part<'a>) -> bool,
    ) -> bool {
        if self.shapes.len() <= SHORT_LIST {
            return self.shapes.iter().any(|shape| any_part_along(shape, ends, radius, test));
        }
        let padding = radius + PADDING_CULL * (ends[0].length() + ends[1].length());
        let mut is_found = false;
        self.tree().nearest(DAabb::of(ends).grown(padding).outward(), 0.0, |index| {
            is_found = is_found || any_part_along(&self.shapes[index as usize], ends, radius, test);
            if is_found { STOP as f32 } else { 0.0 }
        });
        is_found
    }

    fn tree(&self) -> &Bvh {
        self.tree.get_or_init(|| {
            let everything = Aabb3::new(Vec3::splat(-1e30), Vec3::splat(1e30));
            let aabb = |shape: &Part| match shape.geometry.local_aabb() {
                Some(local) => local.placed(&shape.frame).outward(),
                None => everything,
            };
            Bvh::from_boxes(&self.shapes.iter().map(aabb).collect::<Vec<_>>())
        })
    }
}

/// A point of a leaf, and a direction in which no point of that leaf is farther.
struct Spot {
    point: DVec3,
    outward: DVec3,
    /// How far the point may be from the edge or the face that it stands for.
    point_error: f64,
    /// Whether the leaf has no face that looks nearly that way.
    is_on_edge: bool,
}

/// A face of the own leaf that is exposed near its touch.
#[derive(Clone, Copy)]
pub(super) struct ExposedFace {
    pub site: Site,
    pub outward: DVec3,
    /// How far the other leaf is above the face's plane.
    pub gap: f64,
}

impl<'a> Touches<'a> {
    /// Whether the bare contact is exposed on the own leaf.
    pub fn is_exposed(&self, site: Site) -> bool {
        let own = self.own(site);
        let ClosestPoints { normal: outward, on_a: point, .. } = self.bare(site);
        let face = own.face_toward(outward);
        let lean = face.map_or(1.0, |face| face.normal.distance(outward));
        let spot = match face {
            Some(face) if lean <= FACE_LEAN => self.spot_on_face(site, &face, point),
            _ => Spot {
                point,
                outward,
                point_error: self.edge_point_error(site, lean),
                is_on_edge: !face.is_some_and(|face| face.is_along(outward)),
            },
        };
        !self.is_buried(site, &spot, self.eye(site))
    }

    /// The exposed face by which the other leaf's way out is shortest. A triangle has only the face
    /// that looks toward `eye`.
    pub fn exposed_face(&self, site: Site, eye: Option<DVec3>) -> Option<ExposedFace> {
        let own = self.own(site);
        let other = self.other(site);
        let witness = self.bare(site).on_a;
        let gap_above = |face: &Face| -other.top(-face.normal) - face.center.dot(face.normal);
        let if_exposed = |face: &Face| {
            let foot = face.foot(witness);
            let is_on_face = own.is_thin() || own.touches(foot, self.slack(site.touch));
            let spot = self.spot_on_face(site, face, if is_on_face { foot } else { face.center });
            let gap = gap_above(face);
            (!self.is_buried(site, &spot, eye)).then_some(ExposedFace {
                site,
                outward: face.normal,
                gap,
            })
        };
        if own.is_thin() {
            return if_exposed(&own.face_toward(if own.is_one_sided {
                DVec3::ZERO
            } else {
                eye? - witness
            })?);
        }
        let mut faces = Vec::new();
        own.faces(|face| faces.push((gap_above(&face), face)));
        faces.sort_by(|p, q| q.0.total_cmp(&p.0));
        faces.iter().take(MOST_FACES_TRIED).find_map(|(_, face)| if_exposed(face))
    }

    /// The point from which the other shape sees the own leaf. A triangle has no inside, so for one
    /// it is the middle of the whole shape, and there is none if that is the larger shape.
    pub fn eye(&self, site: Site) -> Option<DVec3> {
        let own = self.own(site);
        let other = self.other(site);
        if !other.is_thin() {
            return other.middle();
        }
        other.body_middle().filter(|_| other.root.extent().size <= own.root.extent().size)
    }

    /// The point is moved in from the face's edges, where a neighbour may rise without covering it.
    fn spot_on_face(&self, site: Site, face: &Face, point: DVec3) -> Spot {
        Spot {
            point: face.inset(face.foot(point), self.weld + self.list[site.touch].tolerance),
            outward: face.normal,
            point_error: self.weld,
            is_on_edge: false,
        }
    }

    /// `lean` is that of the bare normal from the nearest face's.
    fn edge_point_error(&self, site: Site, lean: f64) -> f64 {
        let other = self.other(site);
        let tolerance = self.list[site.touch].tolerance;
        // A rise is lost in rounding, or in an iteration's tolerance, over a longer way the less the lean.
        let unnoticed = (2.0 * self.weld + tolerance) / lean.clamp(LEAST_LEAN, 1.0);
        self.weld + unnoticed.min(MOST_POINT_ERROR * other.size())
    }

    fn is_buried(&self, site: Site, spot: &Spot, eye: Option<DVec3>) -> bool {
        let own = self.own(site);
        let level = own.top(spot.outward);
        let mut buries = |leaf: &Part<'a>| {
            let weld = own.weld().max(leaf.weld());
            let reaches_past = || {
                let rise = leaf.top(spot.outward) - level;
                // An edge that ends in another part's face, as a wall's does in a floor, is no edge of the surface.
                rise > weld
                    || (spot.is_on_edge && rise >= -weld && leaf.has_face_along(spot.outward))
            };
            let touches = || leaf.touches(spot.point, spot.point_error);
            // The cheaper test comes first.
            let covers = || match leaf.is_thin() {
                true => touches() && reaches_past(),
                false => reaches_past() && touches(),
            };
            leaf.id != own.id
                && (covers() || eye.is_some_and(|eye| leaf.hides(spot.point, eye, weld)))
        };
        if self.list.len() <= SHORT_LIST {
            let horizon = self.horizon(site.touch);
            let near = self.list.iter().take_while(|touch| touch.nearest.distance <= horizon);
            let mut leaves = (0..near.count()).map(|touch| self.own(Site { touch, ..site }));
            if leaves.any(|leaf| !leaf.is_tangent() && buries(leaf)) {
                return true;
            } else if self.are_all_neighbours_touched(site, spot) {
                return false;
            }
        }
        let ends = [spot.point, eye.unwrap_or(spot.point)];
        self.surfaces[site.side].any_part(ends, spot.point_error, &mut buries)
    }

    /// If the other leaf is convex and as near to the point as it is to the own leaf, then it
    /// touches whatever is at the point or on the way to its middle.
    fn are_all_neighbours_touched(&self, site: Site, spot: &Spot) -> bool {
        let other = self.other(site);
        let distance = self.list[site.touch].nearest.distance;
        !other.is_thin() && other.touches(spot.point, distance.max(0.0) + self.weld)
    }
}
