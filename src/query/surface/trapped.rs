//! The proof that a body is deeper than any bare contact shows.
//!
//! A sharp corner that has pierced a seam can leave each part sideways, so all its bare contacts are
//! shallow. But it can't leave the surface so, if that goes on all round it for as far as it is deep.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec3;

use super::exposure::ExposedFace;
use super::neighbours::Surface;
use super::touches::Touches;
use crate::math::tolerance::{RING_SLACK, WIDEST_RING};
use crate::query::parts::Part;

/// How many points are probed round a corner in 3D. Solids need the diagonals too, since two thin walls that
/// cross can hold all of the other four.
const SHEET_RING: usize = 4;
const SOLID_RING: usize = 8;

/// In a solid the rings have this many radii, each twice the one before. The small ones find a narrow hole
/// that the body stands in.
const SOLID_RADII: u32 = 5;

impl Touches<'_> {
    /// Whether the other part has no short way out from behind a face.
    pub fn is_trapped_behind(&self, face: &ExposedFace, is_backward: bool) -> bool {
        let own = self.own(face.site);
        let other = self.other(face.site);
        let Some(corner) = other.lowest(face.outward) else { return false };
        let Some(middle) = other.body_middle() else { return false };
        let surface = &self.surfaces[face.site.side];
        let weld = self.weld;

        // A body whose middle is right behind a one-sided triangle must come out through its front.
        if is_backward && own.is_one_sided {
            let height = middle.dot(face.outward) - own.top(face.outward);
            let foot = middle - face.outward * height;
            if height <= weld && own.touches(foot, weld) && !surface.is_between(foot, middle, weld)
            {
                return true;
            }
        }

        let depth = -face.gap;
        debug_assert!(depth > 0.0);
        let foot = corner + face.outward * depth;
        let is_surrounded = if own.is_thin() {
            directions_around(face.outward, other.is_planar(), SHEET_RING)
                .all(|direction| surface.comes_near(foot + direction * depth, RING_SLACK * depth))
        } else {
            self.is_held_in_solid(face, corner, middle)
        };
        // A corner on the far side of a thin ridge is behind the face, but not trapped by it. The last
        // test rules that out.
        is_surrounded
            && surface.is_pierced_by(corner, middle, weld)
            && !surface.is_between(foot, corner, weld)
    }

    /// Whether the other part stays among solid ones if it moves sideways, and by half its depth toward
    /// the face or away from it.
    ///
    /// A face of a solid may be far from the body, as the top of a wall or the underside of a floor is. So
    /// these rings are inside the solid, and not on the face.
    fn is_held_in_solid(&self, face: &ExposedFace, corner: DVec3, middle: DVec3) -> bool {
        let depth = -face.gap;
        let halfway = face.outward * (0.5 * depth);
        if !self.are_rings_in_solid(face, corner + halfway, middle) {
            return false;
        }
        // Only a part that does not reach the face can leave soon by the back, and its top leaves last.
        match self.other(face.site).lowest(-face.outward) {
            Some(top) if (top - corner).dot(face.outward) < depth => {
                self.are_rings_in_solid(face, top - halfway, middle)
            }
            _ => true,
        }
    }

    /// Whether the solid holds every ring about `center` that is parallel to the face. The smallest comes first.
    fn are_rings_in_solid(&self, face: &ExposedFace, center: DVec3, middle: DVec3) -> bool {
        let surface = &self.surfaces[face.site.side];
        let is_planar = self.other(face.site).is_planar();
        let widest = WIDEST_RING * -face.gap;
        (0..SOLID_RADII).rev().all(|halvings| {
            let radius = widest / f64::from(1 << halvings);
            directions_around(face.outward, is_planar, SOLID_RING)
                .all(|along| surface.is_pierced_by(center + along * radius, middle, self.weld))
        })
    }
}

impl Surface<'_> {
    /// Whether a thin part stands between two points.
    fn is_between(&self, from: DVec3, to: DVec3, weld: f64) -> bool {
        self.any_part([from, to], weld, &mut |part| part.hides(from, to, weld))
    }

    /// Whether a body's `corner` is in a solid part, or across a thin one from the body's `middle`.
    fn is_pierced_by(&self, corner: DVec3, middle: DVec3, weld: f64) -> bool {
        self.any_part([corner, middle], weld, &mut |part: &Part| {
            if part.is_thin() {
                part.hides(corner, middle, weld)
            } else {
                part.touches(corner, weld)
            }
        })
    }
}

/// Unit vectors evenly round `normal`: `count` of them, which is four or eight, or two in 2D.
fn directions_around(normal: DVec3, is_planar: bool, count: usize) -> impl Iterator<Item = DVec3> {
    let (u, v) = if is_planar {
        (DVec3::Z.cross(normal), DVec3::ZERO)
    } else {
        normal.any_orthonormal_pair()
    };
    let (s, t) = ((u + v) * FRAC_1_SQRT_2, (u - v) * FRAC_1_SQRT_2);
    [u, -u, v, -v, s, -s, t, -t].into_iter().take(if is_planar { 2 } else { count })
}
