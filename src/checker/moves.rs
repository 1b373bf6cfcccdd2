//! Whether a move between two configurations is free.
//!
//! A sweep of two meshes is slow, so it comes last. Before it, their hulls are swept, which shows most
//! moves to be free. A few poses along the way show most others to collide, and conservative advancement
//! of the whole shapes (Mirtich, 1996) settles those that leave a fair gap.

use glam::DVec3;

use super::Scene;
use super::member::{Hulls, PosedMember};
use crate::error::Result;
use crate::math::{Pose, Vector};
use crate::query::{self, CastOptions, DistanceGoal, Motion, Part, Posed};
use crate::shape::{Geometry, Probe};

/// The rest of a move is tested for an overlap at the ends of this many equal stretches.
const SAMPLES: u32 = 8;

const MAX_ADVANCES: usize = 64;

/// An advance covers at most this share of the distance, as the distance may be a little too large.
const SAFE_SHARE: f64 = 0.9;

impl<V: Vector> Scene<V> {
    pub(super) fn is_move_free(&self, from: &[Pose<V>], to: &[Pose<V>]) -> Result<bool> {
        self.check(from)?;
        self.check(to)?;
        let moving = |number: u32| Moving::new(self.posed(number, from), self.posed(number, to));
        let volumes: Vec<_> =
            (0..self.body_count as u32).map(|body| moving(body).volume()).collect();
        Ok(!self.any_pair(&volumes, |[a, b]| moving(a).meets(&moving(b))))
    }
}

struct Moving<'a, V: Vector> {
    start: PosedMember<'a, V>,
    end: Pose<V>,
    motion: Motion,
}

impl<'a, V: Vector> Moving<'a, V> {
    fn new(start: PosedMember<'a, V>, end: PosedMember<'a, V>) -> Self {
        let end = end.exact.pose();
        let (velocity, spin) = start.exact.move_to(end).expect("the pose has been checked");
        Self {
            start,
            end,
            motion: Motion { start: start.exact.frame(DVec3::ZERO), velocity, spin },
        }
    }

    /// A sphere that holds it throughout.
    fn volume(&self) -> Probe {
        let extent = self.start.exact.geometry().extent();
        let [first, last] = [0.0, 1.0].map(|time| self.motion.at(time).point(extent.center));
        // The middle strays no farther than this from the chord of its path.
        let sag = extent.center.length() * self.motion.spin.length_squared() / 8.0;
        let radius = extent.size + first.distance(last) / 2.0 + sag;
        Probe::point(first.midpoint(last)).grown(radius + self.start.exact.shape().padding())
    }

    /// The shape at a time of the move, in coordinates that start at `origin`.
    fn at(&self, time: f64, origin: DVec3) -> Part<'a> {
        let mut frame = self.motion.at(time);
        frame.position -= origin;
        Part::whole(self.start.exact.geometry(), &frame)
    }

    /// The greatest speed that turning gives any of its points.
    fn max_turning_speed(&self) -> f64 {
        if self.motion.spin == DVec3::ZERO {
            return 0.0;
        }
        self.motion.spin.length() * self.start.exact.geometry().extent().reach
    }

    fn meets(&self, other: &Self) -> bool {
        let first_touch = |[a, b]: [Posed<V>; 2], skin: f32| {
            let options = CastOptions::default().with_skin(skin);
            let impact = a.sweep_with(self.end, &b, other.end, options);
            impact.expect("the poses have been checked").map(|impact| impact.time())
        };
        let shapes = [self.start.exact, other.start.exact];
        if shapes.iter().any(|it| matches!(it.geometry(), Geometry::Composite(_))) {
            let earliest = match self.start.hulls(&other.start) {
                Some(Hulls { shapes, padding }) => first_touch(shapes, padding),
                None => Some(0.0),
            };
            let Some(earliest) = earliest.map(|time| f64::from(time.next_down().max(0.0))) else {
                return false;
            };
            if self.overlaps_on_the_way(other, earliest) {
                return true;
            }
            if self.stays_apart(other, earliest) {
                return false;
            }
        }
        first_touch(shapes, 0.0).is_some()
    }

    fn overlaps_on_the_way(&self, other: &Self, from: f64) -> bool {
        let origin = self.motion.start.position;
        (0..=SAMPLES).rev().any(|sample| {
            let time = from + (1.0 - from) * f64::from(sample) / f64::from(SAMPLES);
            query::within(self.at(time, origin), other.at(time, origin), 0.0)
        })
    }

    /// Whether a few advances prove that they do not touch from `time` on.
    fn stays_apart(&self, other: &Self, mut time: f64) -> bool {
        let origin = self.motion.start.position;
        let speed = self.motion.velocity.distance(other.motion.velocity)
            + self.max_turning_speed()
            + other.max_turning_speed();
        let mut goal = DistanceGoal::EXACT;
        for _ in 0..MAX_ADVANCES {
            goal.cutoff = speed * (1.0 - time) / SAFE_SHARE;
            match query::distance(self.at(time, origin), other.at(time, origin), goal) {
                None => return true,
                Some(found) if found.distance <= 0.0 => return false,
                Some(found) => {
                    time = (time + SAFE_SHARE * found.distance / speed).min(1.0);
                    goal.axis = found.normal;
                }
            }
        }
        false
    }
}
