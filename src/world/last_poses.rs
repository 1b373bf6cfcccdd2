//! Where each body with a one-sided part stood before its last move.
//!
//! A character passes through such a part or is pushed by it, by which of the two is the faster.

use std::collections::BTreeMap;

use super::body_set::Bodies;
use crate::math::{Pose, Vector};
use crate::shape::{Geometry, Shape, ShapeKind};

/// It costs nothing in a world with no such bodies.
#[derive(Clone, Default)]
pub(super) struct LastPoses<V: Vector>(BTreeMap<u32, Stride<V>>);

#[derive(Clone)]
struct Stride<V: Vector> {
    from: Pose<V>,
    to: Pose<V>,
}

impl<V: Vector> LastPoses<V> {
    /// Takes a body to be at rest, as one is that has just been inserted or changed.
    pub(super) fn reset(&mut self, bodies: Bodies<'_, V>, body: u32) {
        let pose = bodies.poses[body as usize];
        if bodies.slots[body as usize].shape.as_ref().is_some_and(has_one_sided_part) {
            self.0.insert(body, Stride { from: pose, to: pose });
        } else {
            self.0.remove(&body);
        }
    }

    /// Notes a body's new pose. To be given the same one again brings it to rest.
    pub(super) fn note(&mut self, body: u32, pose: Pose<V>) {
        if let Some(stride) = self.0.get_mut(&body) {
            *stride = Stride { from: stride.to, to: pose };
        }
    }

    /// Notes whichever bodies have moved.
    pub(super) fn note_all(&mut self, poses: &[Pose<V>]) {
        for (&body, stride) in &mut self.0 {
            if stride.to != poses[body as usize] {
                *stride = Stride { from: stride.to, to: poses[body as usize] };
            }
        }
    }

    pub(super) fn shift(&mut self, offset: V) {
        for Stride { from, to } in self.0.values_mut() {
            (*from, *to) = (from.shifted(offset), to.shifted(offset));
        }
    }

    /// Each body that is not at rest, in order, with the pose that it left.
    #[cfg(feature = "serde")]
    pub(super) fn moving(&self) -> impl Iterator<Item = (u32, Pose<V>)> {
        let moving = self.0.iter().filter(|(_, stride)| stride.from != stride.to);
        moving.map(|(&body, stride)| (body, stride.from))
    }

    /// Returns whether the body is one of those that are kept track of.
    #[cfg(feature = "serde")]
    pub(super) fn set(&mut self, body: u32, from: Pose<V>) -> bool {
        self.0.get_mut(&body).map(|stride| stride.from = from).is_some()
    }

    pub(super) fn get(&self, body: u32) -> Option<Pose<V>> {
        self.0.get(&body).map(|stride| stride.from)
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
