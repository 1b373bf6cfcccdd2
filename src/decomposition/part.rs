//! Fragments that share one hull.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};

use super::fragment::{Fragment, Plane};
use super::solid::Solid;
use crate::math::tolerance::{HULL_SKIN, ON_CUT};
use crate::math::{DAabb, Hull, enclosing_polytope, hull_3d, sampling};
use crate::shape::triangle_mesh::fan;

/// A hull is compared with the solid at this many points.
pub(super) const SAMPLES: usize = 384;

pub(super) struct Part {
    pub fragments: Vec<Arc<Fragment>>,
    pub hull: Hull,
    pub bounds: DAabb,
    /// The hull's volume, with its skin.
    pub volume: f64,
    limited_hull: OnceLock<Hull>,
    excess: OnceLock<Excess>,
}

/// How a hull differs from the solid, as far as samples tell.
#[derive(Clone, Copy)]
pub(super) struct Excess {
    /// The volume of the hull that is outside the solid.
    pub volume: f64,
    /// The greatest distance from the solid, and the point that has it.
    pub farthest: f64,
    pub witness: DVec3,
}

impl Part {
    /// `None` if the fragments are empty.
    pub fn new(fragments: Vec<Arc<Fragment>>, solid: &Solid) -> Option<Self> {
        let vertices = fragments.iter().flat_map(|fragment| &fragment.vertices);
        let points: Vec<_> = vertices.map(|vertex| vertex.as_vec3()).collect();
        (!points.is_empty()).then(|| Self::around(&points, fragments, solid))
    }

    fn around(points: &[Vec3], fragments: Vec<Arc<Fragment>>, solid: &Solid) -> Self {
        let hull = hull_3d(points);
        let bounds = DAabb::of(hull.vertices.iter().map(|vertex| vertex.as_dvec3()));
        let volume = volume_with_skin(&hull, HULL_SKIN * solid.diagonal);
        Self {
            fragments,
            hull,
            bounds,
            volume,
            limited_hull: OnceLock::new(),
            excess: OnceLock::new(),
        }
    }

    pub fn joined(&self, other: &Self, solid: &Solid) -> Self {
        let points = [&self.hull.vertices[..], &other.hull.vertices].concat();
        Self::around(&points, [&self.fragments[..], &other.fragments].concat(), solid)
    }

    /// The halves behind and in front of a plane, or `None` if the plane misses the part.
    pub fn cut(&self, plane: Plane, solid: &Solid) -> Option<[Self; 2]> {
        let tolerance = ON_CUT * solid.diagonal;
        let side = |plane: Plane| {
            let kept = self.fragments.iter().filter_map(|fragment| {
                let heights = || fragment.vertices.iter().map(|&vertex| plane.height(vertex));
                if heights().all(|height| height < -tolerance) {
                    return Some(fragment.clone());
                }
                if heights().all(|height| height > tolerance) {
                    return None;
                }
                let kept = fragment.behind(plane, tolerance);
                (!kept.vertices.is_empty()).then(|| Arc::new(kept))
            });
            Self::new(kept.collect(), solid)
        };
        Some([side(plane)?, side(plane.flipped())?])
    }

    /// The part's final hull, with few corners. It is cached, so `max_corners` must not change between calls.
    pub fn limited_hull(&self, max_corners: usize) -> &Hull {
        self.limited_hull.get_or_init(|| enclosing_polytope(&self.hull.vertices, max_corners))
    }

    pub fn corners(&self) -> impl Iterator<Item = DVec3> + Clone {
        self.hull.vertices.iter().map(|vertex| vertex.as_dvec3())
    }

    pub fn excess(&self, solid: &Solid) -> Excess {
        *self.excess.get_or_init(|| self.sampled_excess(solid))
    }

    fn sampled_excess(&self, solid: &Solid) -> Excess {
        let mut excess = Excess { volume: 0.0, farthest: 0.0, witness: self.bounds.center() };
        for point in self.samples(solid).filter(|&point| !solid.contains(point)) {
            let distance = solid.signed_distance(point);
            if distance > ON_CUT * solid.diagonal {
                excess.volume += self.volume / SAMPLES as f64;
            }
            if distance > excess.farthest {
                (excess.farthest, excess.witness) = (distance, point);
            }
        }
        excess
    }

    /// Points spread evenly through the tetrahedra from the hull's middle to its faces.
    fn samples(&self, solid: &Solid) -> impl Iterator<Item = DVec3> {
        let middle = self.corners().sum::<DVec3>() / self.hull.vertices.len() as f64;
        // Each tetrahedron is listed with the running total of the volumes, and gets samples in proportion.
        let mut total = 0.0;
        let mut bases = Vec::new();
        for triangle in self.hull.faces.iter().flat_map(|face| fan(face)) {
            let base @ [a, b, c] = triangle.map(|corner| self.hull.corner(corner) - middle);
            let area = (b - a).cross(c - a);
            total += area.dot(a) / 3.0 + area.length() * HULL_SKIN * solid.diagonal;
            bases.push((total, base));
        }
        (0..SAMPLES).filter_map(move |index| {
            let share = (index as f64 + 0.5) / SAMPLES as f64;
            let chosen = bases.partition_point(|&(so_far, _)| so_far < share * total);
            let &(_, [a, b, c]) = bases.get(chosen)?;
            // The gaps between sorted uniform numbers are uniform barycentric coordinates.
            let mut cuts = sampling::in_unit_cube(index).to_array();
            cuts.sort_by(f64::total_cmp);
            Some(middle + a * cuts[0] + b * (cuts[1] - cuts[0]) + c * (cuts[2] - cuts[1]))
        })
    }
}

/// The hull's volume if it were thicker all round by `skin`, to first order.
pub(super) fn volume_with_skin(hull: &Hull, skin: f64) -> f64 {
    let area: f64 = hull.faces.iter().map(|face| hull.area(face).length() / 2.0).sum();
    hull.volume() + area * skin
}
