//! The spheres around and inside a shape.

use glam::DVec3;

use super::DAabb;

#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundingRadii {
    /// The middle of the bounding sphere.
    pub center: DVec3,
    /// The radius of the bounding sphere.
    pub size: f64,
    /// The greatest distance from the shape's origin.
    pub reach: f64,
    /// The radius of a sphere about the origin that is inside the shape, or minus infinity.
    pub inner: f64,
}

impl BoundingRadii {
    pub const UNBOUNDED: Self = Self::centered(f64::INFINITY, f64::NEG_INFINITY);

    pub const fn centered(reach: f64, inner: f64) -> Self {
        Self { center: DVec3::ZERO, size: reach, reach, inner }
    }

    /// Encloses `spheres`, each a centre and a radius. The bounding sphere is about their box's middle or
    /// about the origin, whichever is smaller.
    #[inline]
    pub fn of_spheres(spheres: impl Iterator<Item = (DVec3, f64)> + Clone) -> Self {
        let grow = |aabb: DAabb, (p, r)| aabb.union(DAabb::around(p, DVec3::splat(r)));
        let center = spheres.clone().fold(DAabb::EMPTY, grow).center();
        let radius_about =
            |o: DVec3| spheres.clone().map(|(p, r)| p.distance(o) + r).fold(0.0, f64::max);
        let size = radius_about(center);
        let about_origin = Self::centered(radius_about(DVec3::ZERO), f64::NEG_INFINITY);
        if size < about_origin.size { Self { center, size, ..about_origin } } else { about_origin }
    }

    pub fn of_box(aabb: DAabb) -> Self {
        let reach = aabb.max.max(-aabb.min).length();
        Self { center: aabb.center(), size: aabb.half().length(), reach, inner: f64::NEG_INFINITY }
    }

    #[inline]
    pub fn of_points(points: impl Iterator<Item = DVec3> + Clone) -> Self {
        Self::of_spheres(points.map(|point| (point, 0.0)))
    }
}
