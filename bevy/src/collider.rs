//! The component that gives an entity a shape.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;
use jostle::glam::{Vec2, Vec3};
use jostle::{Body, Shape, Vector};
use serde::{Deserialize, Serialize};

use crate::ToShape;

/// A shape that follows its entity's transform, scale included. Clones share the shape's data.
///
/// To change one, assign or insert another: its collisions carry on. Reflection sees it as one value,
/// which a scene stores in the serde form of a [`Body`].
#[derive(Component, Reflect, Serialize, Deserialize, Clone, Debug)]
#[reflect(opaque, Component, Clone, Debug)]
#[serde(
    transparent,
    bound(serialize = "Body<V>: Serialize", deserialize = "Body<V>: Deserialize<'de>")
)]
#[component(on_remove = crate::sync::remove::<V>)]
#[require(Transform)]
pub struct Collider<V: Vector>(Body<V>);

/// A [`Collider`] in the xy plane.
pub type Collider2 = Collider<Vec2>;
/// A [`Collider`] in 3D.
pub type Collider3 = Collider<Vec3>;

impl<V: Vector> Collider<V> {
    /// A collider of one of Bevy's primitives, or of a [`Shape`].
    ///
    /// # Errors
    /// If a length is negative or not finite, or a polygon crosses itself.
    pub fn new(shape: impl ToShape<Vector = V>) -> jostle::Result<Self> {
        shape.to_shape().map(Self::from)
    }

    /// The unscaled shape and the settings. The body's pose is not used.
    pub fn body(&self) -> &Body<V> {
        &self.0
    }

    /// See [`Body::with_layers`].
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self(self.0.with_layers(layers))
    }

    /// See [`Body::with_mask`].
    #[must_use]
    pub fn with_mask(self, mask: u32) -> Self {
        Self(self.0.with_mask(mask))
    }

    /// See [`Body::with_owner`]. It takes the place of the owner that a
    /// [`ColliderRoot`](crate::ColliderRoot) gives, and those count down from `u32::MAX`.
    #[must_use]
    pub fn with_owner(self, owner: impl Into<Option<u32>>) -> Self {
        Self(self.0.with_owner(owner))
    }

    /// See [`Body::with_space`].
    #[must_use]
    pub fn with_space(self, space: impl Into<Option<u32>>) -> Self {
        Self(self.0.with_space(space))
    }

    /// See [`Body::with_static`].
    #[must_use]
    pub fn with_static(self, is_static: bool) -> Self {
        Self(self.0.with_static(is_static))
    }

    /// See [`Body::with_sensor`].
    #[must_use]
    pub fn with_sensor(self, is_sensor: bool) -> Self {
        Self(self.0.with_sensor(is_sensor))
    }

    /// See [`Body::with_fast`], and [`CollisionWorld::teleport`](crate::CollisionWorld::teleport).
    #[must_use]
    pub fn with_fast(self, is_fast: bool) -> Self {
        Self(self.0.with_fast(is_fast))
    }

    /// See [`Body::with_margin`]. It is not scaled.
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self(self.0.with_margin(margin))
    }

    /// See [`Body::with_enabled`].
    #[must_use]
    pub fn with_enabled(self, is_enabled: bool) -> Self {
        Self(self.0.with_enabled(is_enabled))
    }
}

impl<V: Vector> From<Shape<V>> for Collider<V> {
    fn from(shape: Shape<V>) -> Self {
        Self(Body::new(&shape))
    }
}

/// The body's pose, expected motion and user value are not used.
impl<V: Vector> From<Body<V>> for Collider<V> {
    fn from(body: Body<V>) -> Self {
        Self(body)
    }
}
