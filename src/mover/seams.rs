//! Seams that the skin does not cover.
//!
//! In a tight passage the shape has no skin, and far from the origin rounding leaves parts out of line
//! by more than one. It then meets the internal edges and faces of the parts at a seam. Such a part lies
//! behind the plane of a neighbour, whose normal is used in place of its own.

use glam::DVec3;

use super::obstacles::{NearPart, Obstacles};
use crate::math::tolerance::{COPLANAR, MIN_LEAN, MOVER_CULL, MOVER_FIT, MOVER_HIT};
use crate::query::ClosestPoints;

/// The surface around the shape at one position.
pub(super) struct Seam {
    position: DVec3,
    /// The near parts that no other hides.
    neighbours: Vec<NearPart>,
}

impl Obstacles<'_> {
    /// Whether a hit may be on a seam that the skin does not cover.
    pub fn may_be_seam(&self, nearest: &ClosestPoints) -> bool {
        let skin = self.skin;
        let is_squeezed = nearest.distance < MOVER_CULL * skin.width;
        let is_rough_wall = skin.rounding_along(nearest.normal) > MOVER_HIT * skin.width
            && !self.stance.is_ground(-nearest.normal);
        (is_squeezed || is_rough_wall) && !skin.is_overlap(nearest)
    }

    pub fn seam_at(&mut self, position: DVec3) -> Seam {
        let near = self.blocking_near(position);
        let neighbours = near.iter().copied().filter(|it| !self.may_be_hidden(it, &near)).collect();
        Seam { position, neighbours }
    }

    /// The normal from the shape at `position` to the surface that a `hit` part belongs to. That is
    /// the plane of a neighbour which the part is in line with, and which the shape is over already.
    pub fn surface_normal(&self, seam: &Seam, hit: NearPart, position: DVec3) -> DVec3 {
        let own_normal = hit.nearest.normal;
        if position.distance(seam.position) > self.skin.range() {
            return own_normal;
        }
        let shift = position - self.shape.frame.position;
        for neighbour in &seam.neighbours {
            let is_over_it = self.rise_above(&hit, neighbour) > self.skin.graze_depth(own_normal);
            if !is_over_it {
                continue;
            }
            // The shape slides along a plane if it no more than grazes both parts there.
            let is_shared_plane = |&outward: &DVec3| {
                let bottom = shift.dot(outward) - self.shape.top(-outward);
                let top = self.top_of(&hit, outward).max(self.top_of(neighbour, outward));
                outward.dot(-own_normal) < COPLANAR
                    && top - bottom <= self.skin.graze_depth(outward)
            };
            // Faces are tried first, as the neighbour's contact normal may be that of its edge.
            if let Some(outward) =
                self.outward_normals(neighbour).into_iter().rfind(is_shared_plane)
            {
                return -outward;
            }
        }
        own_normal
    }

    /// Leaves out each of the `near` parts that lies behind the plane of another that is kept.
    pub fn exposed(&self, near: &[NearPart]) -> Vec<NearPart> {
        // Two parts at a seam may hide each other, so those that none hides are kept first.
        let (uncertain, certain): (Vec<NearPart>, Vec<NearPart>) =
            near.iter().partition(|part| self.may_be_hidden(part, near));
        let mut exposed = Vec::<NearPart>::new();
        for part in certain.into_iter().chain(uncertain) {
            if !exposed.iter().any(|kept| self.hides(kept, &part)) {
                exposed.push(part);
            }
        }
        exposed
    }

    /// A part's contact normal, and then the normals of its faces that look toward the shape.
    fn outward_normals(&self, near: &NearPart) -> Vec<DVec3> {
        let outward = -near.nearest.normal;
        let mut normals = vec![outward];
        self.list[near.index].part.faces(|face| {
            if face.normal.dot(outward) > MIN_LEAN {
                normals.push(face.normal);
            }
        });
        normals
    }

    /// Whether a part lies behind the plane of one that gives the shape another normal.
    fn may_be_hidden(&self, part: &NearPart, near: &[NearPart]) -> bool {
        near.iter().any(|other| {
            other.nearest.normal.dot(part.nearest.normal) < COPLANAR && self.hides(other, part)
        })
    }

    fn hides(&self, front: &NearPart, back: &NearPart) -> bool {
        self.rise_above(front, back) <= MOVER_FIT * self.skin.width
    }

    /// How far `back` reaches past the plane that separates `front` from the shape.
    fn rise_above(&self, front: &NearPart, back: &NearPart) -> f64 {
        let outward = -front.nearest.normal;
        self.top_of(back, outward) - self.top_of(front, outward)
    }

    fn top_of(&self, near: &NearPart, direction: DVec3) -> f64 {
        self.list[near.index].part.top(direction)
    }
}
