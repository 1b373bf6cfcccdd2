//! Collide and slide: a cast, and then what is left of the motion turned along all that was hit.

use glam::DVec3;

use super::obstacles::{Obstacles, Skip, Touch};
use crate::math::tolerance::{COPLANAR, TOUCH};

/// A slide drops what is left of its motion after this many hits.
const MOST_HITS: usize = 16;

/// How far a move has come.
#[derive(Clone, Default)]
pub(super) struct Path {
    pub position: DVec3,
    pub length: f64,
    pub hits: Vec<Touch>,
}

pub(super) struct Slider<'a> {
    pub obstacles: Obstacles<'a>,
    pub path: Path,
}

impl Slider<'_> {
    /// Moves in a straight line, as far as the first hit.
    pub fn advance(&mut self, motion: DVec3, skip: Skip) -> Option<Touch> {
        let touch = self.obstacles.cast(self.path.position, motion, skip);
        let length = motion.length();
        self.path.position += touch.map_or(motion, |touch| motion * (touch.distance / length));
        self.path.length += touch.map_or(length, |touch| touch.distance);
        touch
    }

    /// Takes everything for a wall.
    pub fn slide(&mut self, motion: DVec3, skip: Skip) {
        self.slide_with(motion, skip, |_, left, _, normals| project(left, normals));
    }

    /// After each hit `redirect` gives the next motion. It takes what is left of the first motion,
    /// the hit, and the normals of all that the shape has hit where it now is.
    pub fn slide_with(
        &mut self,
        mut left: DVec3,
        skip: Skip,
        mut redirect: impl FnMut(&mut Self, DVec3, &Touch, &[DVec3]) -> DVec3,
    ) {
        if left == DVec3::ZERO {
            return;
        }
        let mut motion = left;
        let mut normals = [DVec3::ZERO; MOST_HITS];
        let mut count = 0;
        for _ in 0..MOST_HITS {
            let Some(touch) = self.advance(motion, skip) else { return };
            left *= 1.0 - touch.distance / motion.length();
            if touch.distance > self.obstacles.skin.width {
                count = 0;
            }
            normals[count] = touch.normal;
            count += 1;
            self.report(touch);
            motion = redirect(self, left, &touch, &normals[..count]);
            if motion == DVec3::ZERO {
                return;
            }
        }
    }

    /// Adds a hit where the shape now is, unless one like it is known.
    pub fn report(&mut self, touch: Touch) {
        let is_alike =
            |known: &Touch| known.body == touch.body && known.normal.dot(touch.normal) > COPLANAR;
        if !self.path.hits.iter().any(is_alike) {
            self.path.hits.push(Touch { distance: self.path.length, ..touch });
        }
    }
}

/// The motion nearest to `wanted` that goes against none of the unit `normals`. It is along a plane
/// or a crease of two, and of such projections the longest is the nearest.
pub(super) fn project(wanted: DVec3, normals: &[DVec3]) -> DVec3 {
    let slack = TOUCH * wanted.length();
    let mut best = DVec3::ZERO;
    let mut offer = |motion: DVec3| {
        if motion.length_squared() > best.length_squared().max(slack * slack)
            && normals.iter().all(|normal| normal.dot(motion) >= -slack)
        {
            best = motion;
        }
    };
    offer(wanted);
    for (at, &normal) in normals.iter().enumerate() {
        offer(super::across(wanted, normal));
        for other in &normals[..at] {
            let crease = normal.cross(*other).normalize_or_zero();
            offer(crease * crease.dot(wanted));
        }
    }
    best
}
