//! The volume with which a composite is searched.
//!
//! Searches cull in single precision. Everything is padded by more than that can lose, so a part
//! that the exact tests would accept is never culled.

use glam::{DVec3, Mat3, Vec3};

use super::Composite;
use crate::math::tolerance::{PADDING, PADDING_CULL};
use crate::math::{BoundingRadii, DAabb, Isometry};
use crate::shape::Geometry;

/// Everything in `aabb` that is within `radius` of an oriented box, in a composite's frame.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub aabb: DAabb,
    /// The oriented box's middle and axes.
    pub frame: Isometry,
    pub half: DVec3,
    pub radius: f64,
}

impl Probe {
    pub fn point(point: DVec3) -> Self {
        let aabb = DAabb { min: point, max: point };
        Self { aabb, frame: Isometry::at(point), half: DVec3::ZERO, radius: 0.0 }
    }

    #[inline(always)]
    pub fn oriented(local: DAabb, frame: &Isometry) -> Self {
        let aabb = local.placed(frame);
        let position = frame.point(local.center());
        Self { aabb, frame: Isometry { position, ..*frame }, half: local.half(), radius: 0.0 }
    }

    /// The probe around a shape at `frame` within `whole`. For a half-space it holds the point that is
    /// nearest to each point of `whole`.
    #[inline]
    pub fn around(geometry: &Geometry, frame: &Isometry, whole: &Composite) -> Self {
        let oriented = |local: DAabb| Self::oriented(local, frame);
        match geometry {
            Geometry::Convex(convex) => {
                let probe = match convex.core.as_box() {
                    Some(half) => oriented(DAabb::around(DVec3::ZERO, half)).grown(convex.radius),
                    None => Self {
                        aabb: convex.aabb(frame),
                        ..oriented(convex.aabb(&Isometry::IDENTITY))
                    },
                };
                if convex.is_custom() { probe.grown(geometry.padding()) } else { probe }
            }
            Geometry::Composite(own) => oriented(own.local_aabb).grown(own.padding()),
            Geometry::HalfSpace(normal) => {
                let normal = frame.vector(*normal);
                Self::behind(normal, normal.dot(frame.position), whole)
            }
        }
    }

    /// The probe that stands for the points whose height along `normal` is at most `height`.
    pub fn behind(normal: DVec3, height: f64, whole: &Composite) -> Self {
        let BoundingRadii { center, size, .. } = whole.extent;
        let top = (height - normal.dot(center)).min(size);
        let (u, v) = normal.any_orthonormal_pair();
        let rotation = glam::DMat3::from_cols(normal, u, v);
        let frame = Isometry { rotation, position: center + normal * (top - size) };
        let half = DVec3::splat(size);
        let aabb = DAabb::around(DVec3::ZERO, half).placed(&frame);
        Self { aabb, frame, half, radius: 0.0 }.grown(PADDING * height.abs().min(size))
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { aabb: self.aabb.grown(by), radius: self.radius + by, ..self }
    }

    /// The probe in single precision, padded for a composite of the given reach.
    #[inline]
    pub(super) fn rounded(&self, reach: f64, motion: DVec3) -> RoundedProbe {
        let own = self.frame.position.abs().element_sum() + self.half.element_sum() + self.radius;
        // The last two terms keep the motion, in units of the scale, within single precision.
        let scale = reach + own + 1e-12 * motion.abs().element_sum() + 1e-30;
        let Self { aabb, frame, half, radius } = self.grown(PADDING_CULL * scale);
        let sides = (half + radius) * 2.0;
        let half_area = |sides: DVec3| sides.dot(DVec3::new(sides.y, sides.z, sides.x));
        RoundedProbe {
            path: BoxPath::new(aabb, motion),
            center: frame.position.as_vec3(),
            axes: frame.rotation.as_mat3(),
            half: half.as_vec3(),
            radius: radius as f32,
            motion: frame.local_vector(motion).as_vec3(),
            per_scale: scale.recip() as f32,
            is_slanted: half_area(aabb.max - aabb.min) > 4.0 * half_area(sides)
                || half.min_element() > 0.5 * reach,
        }
    }
}

/// A padded [`Probe`] and its motion, in single precision.
pub(super) struct RoundedProbe {
    pub path: BoxPath,
    pub center: Vec3,
    pub axes: Mat3,
    pub half: Vec3,
    pub radius: f32,
    /// Along the probe's own axes.
    pub motion: Vec3,
    /// This factor brings every coordinate within ±1, so that products of them can't overflow.
    pub per_scale: f32,
    /// Whether its own axes cull enough nodes to be worth testing there.
    pub is_slanted: bool,
}

/// An axis-aligned box that moves in a straight line.
pub(super) struct BoxPath {
    pub min: Vec3,
    pub max: Vec3,
    /// The time to move by one unit along each axis.
    pub inverse_speed: Vec3,
}

impl BoxPath {
    #[inline(always)]
    fn new(aabb: DAabb, motion: DVec3) -> Self {
        Self {
            min: aabb.min.as_vec3(),
            max: aabb.max.as_vec3(),
            inverse_speed: inverse_speed(motion.as_vec3()),
        }
    }
}

/// The reciprocal of a motion. It is finite, so that a product with it is never NaN.
#[inline(always)]
pub(super) fn inverse_speed(motion: Vec3) -> Vec3 {
    motion.recip().max(Vec3::MIN).min(Vec3::MAX)
}

/// A ray in single precision, for a tree that is stretched by some factors.
pub(super) struct RoundedRay {
    pub origin: Vec3,
    pub direction: Vec3,
    pub per_scale: f32,
    /// The rows of a node's bounds by which it enters along x, y and z, and then leaves.
    pub rows: [usize; 6],
    /// It crosses a bound at the bound times its inverse speed, less its delay.
    pub inverse_speed: Vec3,
    pub delays: [f32; 6],
}

impl RoundedRay {
    #[inline(always)]
    pub fn new(origin: DVec3, direction: DVec3, reach: f64, factors: Vec3) -> Self {
        // A ray this slow along an axis stays within its padding, and products stay finite.
        const SLOWEST: Vec3 = Vec3::splat(1e12);
        let scale = (reach + origin.abs().element_sum() + 1e-30) as f32;
        let (origin, direction) = (origin.as_vec3(), direction.as_vec3());
        let inverse_speed = direction.recip().max(-SLOWEST).min(SLOWEST);
        let delay = origin * inverse_speed;
        let padding = inverse_speed.abs() * (PADDING_CULL as f32 * scale);
        let (entry, exit) = (delay + padding, delay - padding);
        let inverse_speed = inverse_speed * factors;
        let row = |inverse_speed: f32| 3 * usize::from(inverse_speed < 0.0);
        let (x, y, z) = (row(inverse_speed.x), row(inverse_speed.y), row(inverse_speed.z));
        Self {
            origin,
            direction,
            per_scale: scale.recip(),
            rows: [x, 1 + y, 2 + z, 3 - x, 4 - y, 5 - z],
            inverse_speed,
            delays: [entry.x, entry.y, entry.z, exit.x, exit.y, exit.z],
        }
    }
}
