//! The proof that a body is deeper than any bare contact shows.
//!
//! A sharp corner that has pierced a seam can leave each part sideways, so all its bare contacts are
//! shallow. But it can't leave the surface so, if that goes on all round it for as far as it is deep.

use glam::DVec3;

use super::exposure::ExposedFace;
use super::neighbours::Surface;
use super::touches::Touches;
use crate::math::tolerance::RING_SLACK;
use crate::query::parts::Part;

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
        let goes_on_round = |center: DVec3| {
            directions_around(face.outward, other.is_planar())
                .all(|direction| surface.comes_near(center + direction * depth, RING_SLACK * depth))
        };
        // A corner that is beyond a solid part may be in a thin wall, which it can leave sideways. So
        // there the solid must go on round the corner too.
        let is_held = || own.is_thin() || own.touches(corner, weld) || goes_on_round(corner);
        // A corner on the far side of a thin ridge is behind the face, but not trapped by it. The last
        // test rules that out.
        goes_on_round(foot)
            && is_held()
            && surface.is_pierced_by(corner, middle, weld)
            && !surface.is_between(foot, corner, weld)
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

/// Unit vectors all round `normal`: four, or two in 2D.
fn directions_around(normal: DVec3, is_planar: bool) -> impl Iterator<Item = DVec3> {
    let (u, v) = if is_planar {
        (DVec3::Z.cross(normal), DVec3::ZERO)
    } else {
        normal.any_orthonormal_pair()
    };
    [u, -u, v, -v].into_iter().take(if is_planar { 2 } else { 4 })
}
