//! What a move reports.

use glam::{DVec3, Vec2, Vec3};

use super::obstacles::Touch;
use super::walk::Support;
use crate::math::{Pose, Vector, round, widen};
use crate::query::{Hit, Posed};
use crate::world::{BodyId, Query};

/// Where [`Mover::move_shape`](crate::Mover::move_shape) took a shape, and what it met.
#[derive(Clone, Debug, PartialEq)]
pub struct Move<V: Vector> {
    pub(super) position: V,
    pub(super) carried: V,
    pub(super) ground: Option<Ground<V>>,
    pub(super) hits: Vec<(BodyId, Hit<V>)>,
    pub(super) is_overlapping: bool,
}

/// A [`Move`] in 2D.
pub type Move2 = Move<Vec2>;
/// A [`Move`] in 3D.
pub type Move3 = Move<Vec3>;

impl<V: Vector> Move<V> {
    /// Where the shape ends. It has not turned.
    pub fn position(&self) -> V {
        self.position
    }

    /// What it stands on there. Give this to its next move.
    #[doc(alias = "grounded", alias = "is_on_floor")]
    pub fn ground(&self) -> Option<Ground<V>> {
        self.ground
    }

    /// What stopped it or turned it aside, the ground included, in order. A hit's distance is the
    /// length of the path before it.
    pub fn hits(&self) -> &[(BodyId, Hit<V>)] {
        &self.hits
    }

    /// How far the ground of its last move carried it.
    pub fn carried(&self) -> V {
        self.carried
    }

    /// Whether it began in an overlap and found no way out, as when a body presses it against a wall.
    #[doc(alias = "crushed")]
    pub fn is_overlapping(&self) -> bool {
        self.is_overlapping
    }
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground<V: Vector> {
    pub(super) body: BodyId,
    /// The body's, when it was stood on.
    pose: Pose<V>,
    point: V,
    normal: V,
    part: u32,
}

/// A [`Ground`] in 2D.
pub type Ground2 = Ground<Vec2>;
/// A [`Ground`] in 3D.
pub type Ground3 = Ground<Vec3>;

impl<V: Vector> Ground<V> {
    pub(super) fn new(query: &Query<'_, V>, origin: DVec3, support: &Support) -> Option<Self> {
        let Touch { body, point, id, .. } = support.touch;
        let (point, normal) = (round(origin + point), round(support.normal));
        Some(Self {
            body,
            pose: query.posed_near(body, point)?.pose(),
            point,
            normal,
            part: id.part,
        })
    }

    /// The point of the body that was under `origin`, then and now, unless the body is gone.
    pub(super) fn ride(
        &self,
        query: &Query<'_, V>,
        origin: DVec3,
        up: DVec3,
    ) -> Option<[DVec3; 2]> {
        // The character may have been moved by whole periods since.
        let offset = query.period().image_offset(round(origin), self.point);
        let (point, then) = (self.point + offset, self.pose.shifted(offset));
        let now = query.posed_near(self.body, point)?;
        let foot = up * (widen(point) - origin).dot(up);
        if now.pose() == then {
            return Some([foot; 2]);
        }
        let local = Posed::trusted(now.shape(), then).frame(origin).local_point(foot);
        Some([foot, now.frame(origin).point(local)])
    }

    /// The body that bears the character.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// The point of the body that is stood on.
    pub fn point(&self) -> V {
        self.point
    }

    /// The ground's unit normal, which is never steeper than the mover's slope. On the edge of a
    /// step it is that of the step's top.
    pub fn normal(&self) -> V {
        self.normal
    }

    /// The body's triangle or part, or 0 if it has none.
    pub fn part(&self) -> u32 {
        self.part
    }
}

impl Touch {
    pub(super) fn hit<V: Vector>(&self, origin: DVec3) -> Hit<V> {
        Hit {
            distance: self.distance as f32,
            point: round(origin + self.point),
            normal: round(self.normal),
            part: self.id.part,
            subpart: self.id.subpart,
        }
    }
}
