//! The normals along which a buried contact can be re-aimed.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::math::tolerance::COPLANAR;

/// Only the deepest contacts in different directions give their normals, so that the work stays linear.
const MAX_AXES: usize = 16;

/// A normal of the surface, from a to b.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub normal: DVec3,
    /// The distance of the contact that has this normal.
    pub distance: f64,
    /// The touch that the contact came from, counting from the deepest.
    pub touch: usize,
}

pub(super) type Axes = ArrayVec<Axis, MAX_AXES>;

/// Adds an axis, unless a contact that is as deep has given the same one.
#[inline]
pub(super) fn add_axis(axes: &mut Axes, axis: Axis) {
    let is_known = axes
        .iter()
        .any(|known| known.normal.dot(axis.normal) > COPLANAR && known.distance <= axis.distance);
    if !is_known && !axes.is_full() {
        axes.push(axis);
    }
}
