//! Where each body with a one-sided part stood before its last move.
//!
//! Whether a character passes through such a part or is pushed by it depends on which of the two is
//! faster.

use std::collections::BTreeMap;

use super::body_set::Bodies;
use crate::math::{Pose, Vector};
use crate::shape::{Geometry, Shape, ShapeKind};

/// The map costs nothing in a world with no such bodies.
#[derive(Clone, Default)]
pub(super) struct LastPoses<V: Vector>(BTreeMap<u32, LastMove<V>>);

#[derive(Clone)]
struct LastMove<V: Vector> {
    from: Pose<V>,
    to: Pose<V>,
}

impl<V: Vector> LastPoses<V> {
    /// Takes a body to be at rest, as one is that has just been inserted or changed.
    pub(super) fn reset(&mut self, bodies: Bodies<'_, V>, body: u32) {
        let pose = bodies.poses[body as usize];
        if bodies.slots[body as usize].shape.as_ref().is_some_and(has_one_sided_part) {
            self.0.insert(body, LastMove { from: pose, to: pose });
        } else {
            self.0.remove(&body);
        }
    }

    /// Notes a body's new pose. To be given the same one again brings it to rest.
    pub(super) fn note(&mut self, body: u32, pose: Pose<V>) {
        if let Some(last_move) = self.0.get_mut(&body) {
            *last_move = LastMove { from: last_move.to, to: pose };
        }
    }

    /// Notes whichever bodies have moved.
    pub(super) fn note_all(&mut self, poses: &[Pose<V>]) {
        for (&body, last_move) in &mut self.0 {
            if last_move.to != poses[body as usize] {
                *last_move = LastMove { from: last_move.to, to: poses[body as usize] };
            }
        }
    }

    pub(super) fn shift(&mut self, offset: V) {
        for LastMove { from, to } in self.0.values_mut() {
            (*from, *to) = (from.shifted(offset), to.shifted(offset));
        }
    }

    /// Each body that is not at rest, in order, with the pose that it left.
    #[cfg(feature = "serde")]
    pub(super) fn moving(&self) -> impl Iterator<Item = (u32, Pose<V>)> {
        let moving = self.0.iter().filter(|(_, last_move)| last_move.from != last_move.to);
        moving.map(|(&body, last_move)| (body, last_move.from))
    }

    /// Sets the pose that a body left. Returns false if the body has no one-sided part.
    #[cfg(feature = "serde")]
    pub(super) fn set(&mut self, body: u32, from: Pose<V>) -> bool {
        let Some(last_move) = self.0.get_mut(&body) else { return false };
        last_move.from = from;
        true
    }

    pub(super) fn get(&self, body: u32) -> Option<Pose<V>> {
        self.0.get(&body).map(|last_move| last_move.from)
    }
}

fn has_one_sided_part<V: Vector>(shape: &Shape<V>) -> bool {
    matches!(shape.geometry(), Geometry::Composite(_))
        && match shape.kind() {
            ShapeKind::OneSidedMesh { .. } | ShapeKind::OneSidedPolyline { .. } => true,
            ShapeKind::Compound { parts } => parts.iter().any(|(part, _)| has_one_sided_part(part)),
            ShapeKind::Scaled { shape, .. } => has_one_sided_part(shape),
            _ => false,
        }
}
