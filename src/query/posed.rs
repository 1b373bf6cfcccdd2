//! A shape at a checked pose, with its frame and its bounds.

use glam::{DVec3, Vec2, Vec3};

use super::parts::Part;
use crate::error::Result;
use crate::math::tolerance::PADDING;
use crate::math::{Aabb, DAabb, Isometry, Pose, Sphere, Vector, round, round_up, widen};
use crate::shape::{Geometry, Shape};

/// A shape at a pose, from [`Shape::at`]. Its queries need no world and no device.
///
/// In each query `self` is a and `other` is b. Touching counts as overlap. A negative or NaN margin
/// counts as 0.
#[derive(Clone, Copy, Debug)]
pub struct Posed<'a, V: Vector> {
    shape: &'a Shape<V>,
    pose: Pose<V>,
}

/// A [`Posed`] shape in 2D.
pub type Posed2<'a> = Posed<'a, Vec2>;
/// A [`Posed`] shape in 3D.
pub type Posed3<'a> = Posed<'a, Vec3>;

impl<V: Vector> Shape<V> {
    /// The shape at a position or a [`Pose`], ready for queries. A pose that is not finite, or has
    /// a zero quaternion, is an error.
    #[inline]
    pub fn at(&self, pose: impl Into<Pose<V>>) -> Result<Posed<'_, V>> {
        let pose = pose.into();
        pose.check()?;
        Ok(Posed::trusted(self, pose))
    }
}

impl<'a, V: Vector> Posed<'a, V> {
    /// For a pose that is already checked.
    #[inline]
    pub(crate) fn trusted(shape: &'a Shape<V>, pose: Pose<V>) -> Self {
        Self { shape, pose }
    }

    /// Its shape.
    #[inline]
    pub fn shape(&self) -> &'a Shape<V> {
        self.shape
    }

    /// Its pose.
    #[inline]
    pub fn pose(&self) -> Pose<V> {
        self.pose
    }

    /// The smallest axis-aligned box around the shape, or `None` for a half-space.
    pub fn aabb(&self) -> Option<Aabb<V>> {
        let DAabb { min, max } = self.geometry().aabb(&self.frame(DVec3::ZERO))?;
        let round_outward = |exact: DVec3, sign: f32| {
            let rounded = (exact * f64::from(sign)).to_array().map(round_up);
            V::from_vec3(Vec3::from_array(rounded) * sign)
        };
        Some(Aabb::new(round_outward(min, -1.0), round_outward(max, 1.0)))
    }

    /// A sphere around the shape, not always the smallest, or `None` for a half-space.
    pub fn bounding_sphere(&self) -> Option<Sphere<V>> {
        let (center, radius) = self.enclosing_sphere(&self.frame(DVec3::ZERO));
        radius.is_finite().then(|| Sphere::new(center, round_up(radius)))
    }

    /// Bounds that meet the other body's whenever the two are `within(margin)`.
    #[inline(always)]
    pub(crate) fn padded_bounds(&self, margin: f32) -> Option<(Aabb<V>, Sphere<V>)> {
        let frame = self.frame(DVec3::ZERO);
        let padding = self.shape.padding() + widen_margin(margin) * (0.5 + PADDING);
        let aabb = self.geometry().aabb(&frame)?.grown(padding).outward();
        let (center, radius) = self.enclosing_sphere(&frame);
        let radius = (radius * (1.0 + PADDING) + padding) as f32 + f32::MIN_POSITIVE;
        let aabb = Aabb::new(V::from_vec3(aabb.min()), V::from_vec3(aabb.max()));
        Some((aabb, Sphere::new(center, radius)))
    }

    #[inline(always)]
    pub(crate) fn geometry(&self) -> &'a Geometry {
        self.shape.geometry()
    }

    #[inline(always)]
    pub(crate) fn position(&self) -> DVec3 {
        widen(self.pose.position())
    }

    /// The shape's frame in coordinates that start at `origin`.
    #[inline(always)]
    pub(crate) fn frame(&self, origin: DVec3) -> Isometry {
        self.shape.frame(&self.pose, self.position() - origin)
    }

    /// The normal of a half-space.
    pub(crate) fn plane_normal(&self) -> Option<DVec3> {
        let &Geometry::HalfSpace(normal) = self.geometry() else { return None };
        Some(self.frame(self.position()).vector(normal))
    }

    /// The same shape, moved by whole periods.
    #[inline(always)]
    pub(crate) fn shifted(self, offset: V) -> Self {
        Self { pose: self.pose.shifted(offset), ..self }
    }

    /// The shape as number `body` of several that make one surface, in coordinates that start at
    /// `origin`.
    pub(super) fn joined(&self, body: usize, origin: DVec3) -> Part<'a> {
        Part::whole(self.geometry(), &self.frame(origin)).joined(body, self.position())
    }

    /// The bounding sphere, grown by the rounding of its centre.
    #[inline(always)]
    fn enclosing_sphere(&self, frame: &Isometry) -> (V, f64) {
        let extent = self.geometry().extent();
        let center = frame.point(extent.center);
        let rounded: V = round(center);
        (rounded, extent.size + (widen(rounded) - center).abs().element_sum())
    }
}

/// A caller's margin in double precision. One that is negative or NaN counts as 0.
#[inline]
pub(super) fn widen_margin(margin: f32) -> f64 {
    if margin > 0.0 { margin.into() } else { 0.0 }
}
