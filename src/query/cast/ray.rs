//! The ray.

use glam::{DVec3, Vec2, Vec3};

use crate::error::{Error, Result};
use crate::math::{Space, Vector, check_point, round, widen};

/// A checked ray, or a segment if its length is finite. Both of its ends are part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray<V> {
    origin: V,
    space: Space,
    /// In double precision, so that a ray between two points passes through the second.
    pub(crate) direction: DVec3,
    pub(crate) length: f64,
}

/// A [`Ray`] in 2D.
pub type Ray2 = Ray<Vec2>;
/// A [`Ray`] in 3D.
pub type Ray3 = Ray<Vec3>;

impl<V: Vector> Ray<V> {
    /// The ray from `origin` along `direction`, which may have any length but zero.
    /// `max_distance` may be zero or infinite.
    ///
    /// # Errors
    ///
    /// If a vector is not finite, the direction is zero, or `max_distance` is negative or NaN.
    pub fn new(origin: V, direction: V, max_distance: f32) -> Result<Self> {
        check_point("origin", origin)?;
        let Some(unit) = widen(direction).try_normalize() else {
            return Err(Error::invalid("direction", direction, "use a finite, non-zero vector"));
        };
        if !(0.0..=f32::INFINITY).contains(&max_distance) {
            let remedy = "use a length from 0 to infinity";
            return Err(Error::invalid("max_distance", max_distance, remedy));
        }
        let length = f64::from(max_distance.abs());
        Ok(Self { origin, space: Space::EVERY, direction: unit, length })
    }

    /// The ray from one point to another. If they are equal, it has no length and points along x.
    ///
    /// # Errors
    ///
    /// If a point is not finite.
    pub fn between(from: V, to: V) -> Result<Self> {
        check_point("from", from)?;
        check_point("to", to)?;
        let path = widen(to) - widen(from);
        let direction = path.normalize_or(DVec3::X);
        let length = path.length();
        Ok(Self { origin: from, space: Space::EVERY, direction, length })
    }

    /// In a world it hits only bodies in this space, or in none, whatever its query's space is; see
    /// [`Body::with_space`](crate::Body::with_space).
    #[must_use]
    pub fn with_space(self, space: impl Into<Option<u32>>) -> Self {
        Self { space: Space::new(space), ..self }
    }

    /// See [`Self::with_space`].
    pub fn space(&self) -> Option<u32> {
        self.space.get()
    }

    /// Where the ray starts.
    pub fn origin(&self) -> V {
        self.origin
    }

    /// A unit vector along the ray.
    pub fn direction(&self) -> V {
        round(self.direction)
    }

    /// The length of the ray.
    pub fn max_distance(&self) -> f32 {
        self.length as f32
    }
}
