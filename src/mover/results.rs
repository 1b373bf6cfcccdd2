//! What a move reports.

use glam::{DQuat, DVec3, Vec2, Vec3};

use super::obstacles::PartHit;
use crate::math::{Pose, Vector, round, without_negative_zero};
use crate::query::Hit;
use crate::world::BodyId;

/// Where [`Mover::move_shape`](crate::Mover::move_shape) took a shape, and what it met.
#[derive(Clone, Debug, PartialEq)]
pub struct Move<V: Vector> {
    pub(super) position: V,
    /// The length of the whole path.
    pub(super) length: f32,
    pub(super) carried: V,
    pub(super) turn: DQuat,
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
        without_negative_zero(self.position)
    }

    /// What it stands on there. Give this to its next move.
    #[doc(alias = "grounded", alias = "is_on_floor")]
    pub fn ground(&self) -> Option<Ground<V>> {
        self.ground
    }

    /// What pushed it, stopped it or turned it aside, the ground included, in order. A hit's distance
    /// is the length of the path before it.
    pub fn hits(&self) -> &[(BodyId, Hit<V>)] {
        &self.hits
    }

    /// How far the ground of its last move carried it. To keep a platform's speed in the air, add
    /// this to the velocity *after* the move that leaves the ground, which has been carried already.
    pub fn carried(&self) -> V {
        without_negative_zero(self.carried)
    }

    /// How the ground of its last move has turned since, about the world's axes. In 2D it is an angle
    /// from -π to π. Apply it to the character's heading or camera to turn those with the platform.
    pub fn turned(&self) -> V::Rotation {
        let short_way = if self.turn.w < 0.0 { -self.turn } else { self.turn };
        Pose::from_quat(V::default(), short_way).rotation()
    }

    /// Whether it began in an overlap and found no way out, as when a body presses it against a wall.
    #[doc(alias = "crushed")]
    pub fn is_overlapping(&self) -> bool {
        self.is_overlapping
    }

    /// A move that has not begun.
    pub(super) fn at(position: V, ground: Option<Ground<V>>) -> Self {
        Self {
            position,
            length: 0.0,
            carried: V::default(),
            turn: DQuat::IDENTITY,
            ground,
            hits: Vec::new(),
            is_overlapping: false,
        }
    }

    /// Goes on with a move that starts where this one ends.
    pub(super) fn append(&mut self, next: Self) {
        let later = |(body, hit): (BodyId, Hit<V>)| {
            (body, Hit { distance: self.length + hit.distance, ..hit })
        };
        self.hits.extend(next.hits.into_iter().map(later));
        self.position = next.position;
        self.length += next.length;
        self.carried = self.carried + next.carried;
        self.turn = next.turn * self.turn;
        self.ground = next.ground;
        self.is_overlapping = next.is_overlapping;
    }
}

/// What a character stands on. With the `serde` feature it can be stored beside its world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground<V: Vector> {
    pub(super) body: BodyId,
    /// The body's pose when it was stood on.
    pub(super) pose: Pose<V>,
    /// How often the body had been teleported then.
    pub(super) teleports: u32,
    /// The world's origin then, which `pose` and `point` are measured from.
    pub(super) origin: DVec3,
    pub(super) point: V,
    pub(super) normal: V,
    pub(super) part: u32,
    /// Whether the character was clear of one-way parts.
    pub(super) was_clear: bool,
}

/// A [`Ground`] in 2D.
pub type Ground2 = Ground<Vec2>;
/// A [`Ground`] in 3D.
pub type Ground3 = Ground<Vec3>;

impl<V: Vector> Ground<V> {
    /// The body that bears the character.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// The point of the body that is stood on.
    pub fn point(&self) -> V {
        without_negative_zero(self.point)
    }

    /// The ground's unit normal, which is never steeper than the mover's slope. On the edge of a
    /// step it is that of the step's top.
    pub fn normal(&self) -> V {
        without_negative_zero(self.normal)
    }

    /// The body's triangle or part, or 0 if it has none.
    pub fn part(&self) -> u32 {
        self.part
    }
}

impl PartHit {
    /// The hit as the user gets it. `origin` is where the move's coordinates start in the world.
    pub(super) fn in_world<V: Vector>(&self, origin: DVec3) -> Hit<V> {
        Hit {
            distance: self.distance as f32,
            point: round(origin + self.point),
            normal: round(self.normal),
            part: self.id.part,
            subpart: self.id.subpart,
        }
    }
}
