//! Convex shapes of the user's own.

use glam::DVec3;

use crate::error::Result;
use crate::math::{DAabb, Isometry, Vector, check_point, round, widen};

/// A bounded convex shape, described by its support function. See [`Shape::custom`].
///
/// [`Shape::custom`]: crate::Shape::custom
pub trait Support<V: Vector>: Send + Sync + 'static {
    /// A point of the shape that is farthest along `direction`, a unit vector. Both are in the
    /// shape's own coordinates, and the same direction always gives the same point.
    fn support(&self, direction: V) -> V;
}

/// A [`Support`] in either dimension.
pub(crate) struct Custom {
    function: Box<dyn Fn(DVec3) -> DVec3 + Send + Sync>,
    pub aabb: DAabb,
}

impl Custom {
    pub fn new<V: Vector>(shape: impl Support<V>) -> Result<Self> {
        for axis in &DVec3::AXES[..V::DIM] {
            check_point("support", shape.support(round(*axis)))?;
            check_point("support", shape.support(round(-*axis)))?;
        }
        let function = move |direction: DVec3| {
            let direction = if V::DIM == 2 { direction.with_z(0.0) } else { direction };
            widen(shape.support(round(direction.normalize_or(DVec3::X))))
        };
        let ends = DAabb::supported(&Isometry::IDENTITY, &function);
        Ok(Self { function: Box::new(function), aabb: DAabb::of([ends.min, ends.max]) })
    }

    /// Whatever the function returns, the point is finite and within the shape's bounds.
    pub fn support(&self, direction: DVec3) -> DVec3 {
        let point = (self.function)(direction);
        if point.is_nan() { self.aabb.center() } else { point.clamp(self.aabb.min, self.aabb.max) }
    }
}
