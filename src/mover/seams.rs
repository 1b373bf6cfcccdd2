//! Seams that the skin does not cover.
//!
//! In a tight passage the shape has no skin, and far from the origin rounding leaves parts out of line
//! by more than one. It then meets the edges and hidden faces of the parts at a seam. Such a part lies
//! behind the plane of a neighbour, which speaks for it.

use glam::DVec3;

use super::obstacles::{Gap, Obstacles};
use crate::math::tolerance::{COPLANAR, LEAST_LEAN, MOVER_CULL, MOVER_FIT, MOVER_HIT};
use crate::query::ClosestPoints;

/// The surface around the shape at one position.
pub(super) struct Seam {
    position: DVec3,
    /// The near parts that no other hides.
    neighbours: Vec<Gap>,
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
        let near = self.bearing(position);
        let neighbours = near.iter().copied().filter(|gap| !self.is_in_doubt(gap, &near)).collect();
        Seam { position, neighbours }
    }

    /// The normal from the shape at `position` to the surface that a `hit` part belongs to. That is
    /// the plane of a neighbour which the part is in line with, and which the shape is over already.
    pub fn surface_normal(&self, seam: &Seam, hit: Gap, position: DVec3) -> DVec3 {
        let own = hit.nearest.normal;
        if position.distance(seam.position) > self.skin.range() {
            return own;
        }
        let top = |gap: &Gap, side: DVec3| self.parts[gap.part].leaf.top(side);
        let shift = position - self.shape.frame.position;
        let is_over = |it: &&Gap| self.rise_above(&hit, it) > self.skin.graze(own);
        for neighbour in seam.neighbours.iter().filter(is_over) {
            let outward = -neighbour.nearest.normal;
            let mut sides = vec![outward];
            self.parts[neighbour.part].leaf.faces(|face| {
                if face.normal.dot(outward) > LEAST_LEAN {
                    sides.push(face.normal);
                }
            });
            let is_surface = |&side: &DVec3| {
                let bottom = shift.dot(side) - self.shape.top(-side);
                let highest = top(&hit, side).max(top(neighbour, side));
                side.dot(-own) < COPLANAR && highest - bottom <= self.skin.graze(side)
            };
            // Faces come first, as the neighbour's own normal may be that of its edge.
            if let Some(side) = sides.into_iter().rfind(is_surface) {
                return -side;
            }
        }
        own
    }

    /// Those of the `near` parts that lie behind the plane of no other that is kept.
    pub fn exposed(&self, near: &[Gap]) -> Vec<Gap> {
        // Two parts at a seam may hide each other, so those that none hides have the first say.
        let (doubtful, certain): (Vec<Gap>, Vec<Gap>) =
            near.iter().partition(|gap| self.is_in_doubt(gap, near));
        let mut exposed = Vec::<Gap>::new();
        for gap in certain.into_iter().chain(doubtful) {
            if !exposed.iter().any(|known| self.hides(known, &gap)) {
                exposed.push(gap);
            }
        }
        exposed
    }

    /// Whether a part lies behind the plane of one that gives the shape another normal.
    fn is_in_doubt(&self, gap: &Gap, near: &[Gap]) -> bool {
        let differs = |other: &&Gap| other.nearest.normal.dot(gap.nearest.normal) < COPLANAR;
        near.iter().filter(differs).any(|other| self.hides(other, gap))
    }

    fn hides(&self, front: &Gap, back: &Gap) -> bool {
        self.rise_above(front, back) <= MOVER_FIT * self.skin.width
    }

    /// How far one part reaches past the plane that separates another from the shape.
    fn rise_above(&self, front: &Gap, back: &Gap) -> f64 {
        let top = |gap: &Gap| self.parts[gap.part].leaf.top(-front.nearest.normal);
        top(back) - top(front)
    }
}
