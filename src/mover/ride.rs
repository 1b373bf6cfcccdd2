//! What has become of a character's ground since its last move.

use glam::{DQuat, DVec3};

use super::params::MAX_MOVE_LENGTH;
use super::results::Ground;
use super::walk::Footing;
use crate::math::{Isometry, Pose, Vector, round, widen};
use crate::query::Posed;
use crate::world::Query;

/// How the ground carries a shape that stands on it.
#[derive(Clone, Copy)]
pub(super) struct Ride<V: Vector> {
    /// The same ground, where it now is.
    pub ground: Ground<V>,
    /// How far the point under the shape has gone.
    pub motion: DVec3,
    pub turn: DQuat,
    pub footing: Footing,
}

impl<V: Vector> Ground<V> {
    /// The same ground after the world's origin has been shifted to `origin`.
    fn measured_from(self, origin: DVec3) -> Self {
        if origin == self.origin {
            return self;
        }
        let offset: V = round(self.origin - origin);
        Self { pose: self.pose.shifted(offset), point: self.point + offset, origin, ..self }
    }
}

impl<V: Vector> Ride<V> {
    /// `None` if the shape does not stand on `ground`, as when that body has been removed, or either
    /// has been teleported.
    pub fn new(
        ground: Ground<V>,
        query: &Query<'_, V>,
        shape: &Posed<'_, V>,
        up: DVec3,
    ) -> Option<Self> {
        let ground = ground.measured_from(query.origin());
        let origin = shape.position();
        let extent = shape.geometry().extent();
        // The character may have been moved by whole periods since.
        let offset = query.period().image_offset(round(origin), ground.point);
        let point = widen(ground.point + offset) - origin;
        if point.length() > extent.reach + extent.size {
            return None;
        }
        let then = ground.pose.shifted(offset);
        let now = query.posed_near(ground.body, ground.point + offset)?.pose();
        let teleports = query.teleports(ground.body);
        let footing = Footing { height: point.dot(up), point, normal: widen(ground.normal) };
        if now == then {
            let ground = Ground { teleports, ..ground };
            return Some(Self { ground, motion: DVec3::ZERO, turn: DQuat::IDENTITY, footing });
        }
        if teleports != ground.teleports {
            return None;
        }

        let frame = |pose: &Pose<V>| Isometry::turned(pose, widen(pose.position()) - origin);
        let carry = |point: DVec3| frame(&now).point(frame(&then).local_point(point));
        let foot = up * footing.height;
        let motion = carry(foot) - foot;
        let is_within_limit = motion.length() <= MAX_MOVE_LENGTH * extent.size;
        if !is_within_limit {
            return None;
        }
        let point = carry(point);
        let has_turned = now.rotation() != then.rotation();
        Some(Self {
            ground: Ground { pose: now, point: round(origin + point), ..ground },
            motion,
            turn: if has_turned { now.quat() * then.quat().conjugate() } else { DQuat::IDENTITY },
            footing: Footing { height: footing.height + motion.dot(up), point, ..footing },
        })
    }
}
