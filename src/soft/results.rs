//! What the queries on a mesh that deforms give.

use glam::{Vec2, Vec3};

use super::elements::Element;
use crate::math::Vector;

/// Two elements that are near each other, from [`SoftMesh::proximity`](crate::SoftMesh::proximity).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proximity<V> {
    pub(super) elements: [Element; 2],
    pub(super) distance: f32,
    pub(super) normal: V,
    pub(super) weights: [[f32; 3]; 2],
}

/// A [`Proximity`] in 2D.
pub type Proximity2 = Proximity<Vec2>;
/// A [`Proximity`] in 3D.
pub type Proximity3 = Proximity<Vec3>;

impl<V: Vector> Proximity<V> {
    /// The lesser comes first, so a vertex is before an edge or a triangle.
    #[inline]
    pub fn elements(&self) -> [Element; 2] {
        self.elements
    }

    /// The gap between them.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// The unit vector from the first to the second, or zero if they touch.
    #[inline]
    pub fn normal(&self) -> V {
        self.normal
    }

    /// The barycentric coordinates of each element's closest point, in the order of its vertices. A vertex
    /// or an edge has zeros after its own.
    #[inline]
    #[doc(alias = "barycentrics")]
    pub fn weights(&self) -> [[f32; 3]; 2] {
        self.weights
    }
}

/// Two elements that meet, from [`SoftMesh::collisions`](crate::SoftMesh::collisions).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    pub(super) elements: [Element; 2],
    pub(super) time: f32,
}

impl Collision {
    /// The lesser comes first, so a vertex is before an edge or a triangle.
    #[inline]
    pub fn elements(&self) -> [Element; 2] {
        self.elements
    }

    /// A share of the motion, from 0 to 1, before which they do not meet.
    #[inline]
    pub fn time(&self) -> f32 {
        self.time
    }
}

/// How much of a motion is free of collisions, from [`SoftMesh::safe_step`](crate::SoftMesh::safe_step).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SafeStep {
    pub(super) share: f32,
    pub(super) by_vertex: Vec<f32>,
}

impl SafeStep {
    /// The share by which all vertices can move together, from 0 to 1.
    #[inline]
    pub fn share(&self) -> f32 {
        self.share
    }

    /// For each vertex, the time of the first collision of any element that it is in, or 1. Moving each by
    /// its own share is another motion, which may have collisions of its own.
    #[inline]
    pub fn by_vertex(&self) -> &[f32] {
        &self.by_vertex
    }
}
