//! Collide and slide: a cast, and then what is left of the motion turned along all that was hit.

use glam::DVec3;

use super::cast::Skip;
use super::obstacles::{Obstacles, PartHit};
use super::planes::project;
use crate::math::tolerance::COPLANAR;

/// A slide drops what is left of its motion after this many hits.
const MAX_HITS: usize = 16;

/// How far a move has come.
#[derive(Clone, Default)]
pub(super) struct Path {
    pub position: DVec3,
    pub length: f64,
    pub hits: Vec<PartHit>,
}

/// A shape on its way among obstacles.
pub(super) struct Slider<'a> {
    /// Where the coordinates start in the world.
    pub origin: DVec3,
    pub obstacles: Obstacles<'a>,
    pub path: Path,
}

impl Slider<'_> {
    /// Moves in a straight line, as far as the first hit.
    pub fn advance(&mut self, motion: DVec3, skip: Skip) -> Option<PartHit> {
        let hit = self.obstacles.cast(self.path.position, motion, skip);
        let length = motion.length();
        self.path.position += hit.map_or(motion, |hit| motion * (hit.distance / length));
        self.path.length += hit.map_or(length, |hit| hit.distance);
        hit
    }

    /// Slides along whatever it hits, with no regard to slopes.
    pub fn slide(&mut self, motion: DVec3, skip: Skip) {
        self.slide_with(motion, skip, |_, remaining, _, normals| project(remaining, normals));
    }

    /// After each hit `redirect` gives the next motion. It takes what is left of the first motion,
    /// the hit, and the normals of all that the shape has hit where it now is.
    pub fn slide_with(
        &mut self,
        mut remaining: DVec3,
        skip: Skip,
        mut redirect: impl FnMut(&mut Self, DVec3, &PartHit, &[DVec3]) -> DVec3,
    ) {
        if remaining == DVec3::ZERO {
            return;
        }
        let mut motion = remaining;
        let mut normals = [DVec3::ZERO; MAX_HITS];
        let mut count = 0;
        for _ in 0..MAX_HITS {
            let Some(hit) = self.advance(motion, skip) else { return };
            remaining *= 1.0 - hit.distance / motion.length();
            // The shape has left the planes of its earlier hits behind.
            if hit.distance > self.obstacles.skin.width {
                count = 0;
            }
            normals[count] = hit.normal;
            count += 1;
            self.report(hit);
            motion = redirect(self, remaining, &hit, &normals[..count]);
            if motion == DVec3::ZERO {
                return;
            }
        }
    }

    /// Adds a hit where the shape now is, unless one like it is known.
    pub fn report(&mut self, hit: PartHit) {
        let is_alike =
            |known: &PartHit| known.body == hit.body && known.normal.dot(hit.normal) > COPLANAR;
        if !self.path.hits.iter().any(is_alike) {
            self.path.hits.push(PartHit { distance: self.path.length, ..hit });
        }
    }
}
