//! The axis-aligned box and the sphere.

use glam::{Vec2, Vec3};

use super::Vector;

/// An axis-aligned box, its faces included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb<V> {
    min: V,
    max: V,
}

/// An [`Aabb`] in 2D.
pub type Aabb2 = Aabb<Vec2>;
/// An [`Aabb`] in 3D.
pub type Aabb3 = Aabb<Vec3>;

impl<V: Vector> Aabb<V> {
    /// The box between its lowest and its highest corner.
    #[inline]
    pub fn new(min: V, max: V) -> Self {
        Self { min, max }
    }

    /// The lowest corner.
    #[inline]
    pub fn min(&self) -> V {
        self.min
    }

    /// The highest corner.
    #[inline]
    pub fn max(&self) -> V {
        self.max
    }

    /// The middle of the box.
    #[inline]
    pub fn center(&self) -> V {
        self.min * 0.5 + self.max * 0.5
    }

    /// Half the size along each axis.
    #[inline]
    pub fn half_extents(&self) -> V {
        self.max * 0.5 - self.min * 0.5
    }

    /// Whether the boxes overlap or touch.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (self.to_3d(), other.to_3d());
        (a.min.cmple(b.max) & b.min.cmple(a.max)).all()
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let (a, b) = (self.to_3d(), other.to_3d());
        Self::new(V::from_vec3(a.min.min(b.min)), V::from_vec3(a.max.max(b.max)))
    }

    #[inline]
    pub(crate) fn to_3d(self) -> Aabb3 {
        Aabb::new(self.min.to_vec3(), self.max.to_vec3())
    }
}

/// A solid sphere, or a disc in 2D.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere<V> {
    center: V,
    radius: f32,
}

/// A [`Sphere`] in 2D: a disc.
pub type Sphere2 = Sphere<Vec2>;
/// A [`Sphere`] in 3D.
pub type Sphere3 = Sphere<Vec3>;

impl<V: Vector> Sphere<V> {
    /// The sphere of `radius` about `center`.
    #[inline]
    pub fn new(center: V, radius: f32) -> Self {
        Self { center, radius }
    }

    /// The middle of the sphere.
    #[inline]
    pub fn center(&self) -> V {
        self.center
    }

    /// The radius.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.radius
    }
}
