//! Transforms as a pose and a scale.
//!
//! Every platform must get the same bits. So angles come from `libm`, and none of glam's operations is
//! used that fuses or orders its sums by the platform.

use bevy_transform::components::Transform;
use jostle::glam::{Affine3A, Mat3, Mat3A, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4, vec2};
use jostle::{Pose, Vector};

/// The relative error of a scale that has been through a few matrices of nearly unit quaternions.
const ROUNDING: f32 = 1e-4;
/// The cosine between two axes above which they count as sheared.
const SHEAR: f32 = 0.01;

pub(crate) struct Placement<V: Vector> {
    pub pose: Pose<V>,
    scale: V,
    /// The relative error of `scale`.
    error: f32,
    pub is_sheared: bool,
}

impl<V: Vector> Placement<V> {
    fn exact(pose: Pose<V>, scale: V) -> Self {
        Self { pose, scale, error: 0.0, is_sheared: false }
    }

    #[inline]
    pub fn has_scale(&self, scale: V) -> bool {
        (self.scale - scale).to_vec3().abs().cmple(scale.to_vec3().abs() * self.error).all()
    }

    /// Rounding must not turn a sphere into an ellipsoid, which is slower.
    pub fn scale(&self) -> V {
        let scale = self.scale.to_vec3();
        let mut uniform =
            [1.0, scale.x.abs()].map(|size| V::from_vec3(scale.signum() * size)).into_iter();
        uniform.find(|&uniform| self.has_scale(uniform)).unwrap_or(self.scale)
    }
}

pub(crate) trait Dimension: Vector {
    fn from_transform(transform: &Transform) -> Placement<Self>;
    fn from_affine(affine: Affine3A) -> Placement<Self>;
}

impl Dimension for Vec2 {
    #[inline]
    fn from_transform(transform: &Transform) -> Placement<Self> {
        let Transform { translation, rotation, scale } = *transform;
        if rotation.x != 0.0 || rotation.y != 0.0 {
            let (matrix3, translation) = (matrix_of(rotation, scale), translation.into());
            return Self::from_affine(Affine3A { matrix3, translation });
        }
        let angle = if rotation == Quat::IDENTITY {
            0.0
        } else {
            2.0 * libm::atan2f(rotation.z, rotation.w)
        };
        Placement::exact(Pose::new(translation.xy(), angle), scale.xy())
    }

    /// The view along z, so a sprite that is flipped by a half turn about y is mirrored.
    fn from_affine(affine: Affine3A) -> Placement<Self> {
        let (x, y) = (affine.x_axis.xy(), affine.y_axis.xy());
        let along = x.normalize_or_zero();
        Placement {
            pose: Pose::new(affine.translation.xy(), libm::atan2f(x.y, x.x)),
            scale: vec2(x.length(), along.perp_dot(y)),
            error: ROUNDING,
            is_sheared: along.dot(y).abs() > SHEAR * y.length(),
        }
    }
}

impl Dimension for Vec3 {
    #[inline]
    fn from_transform(transform: &Transform) -> Placement<Self> {
        Placement::exact(Pose::new(transform.translation, transform.rotation), transform.scale)
    }

    /// By Gram-Schmidt. glam's own decomposition asserts on a bad matrix, and is wrong under shear.
    fn from_affine(affine: Affine3A) -> Placement<Self> {
        let Mat3A { x_axis, y_axis, z_axis } = affine.matrix3;
        let x = x_axis.normalize_or_zero();
        let z = cross(x, y_axis).normalize_or_zero();
        let y = cross(z, x);
        let rotation = match x.is_normalized() && y.is_normalized() && z.is_normalized() {
            true => Quat::from_mat3a(&Mat3A::from_cols(x, y, z)),
            false => Quat::IDENTITY,
        };
        let scale = Vec3::new(x.dot(x_axis), y.dot(y_axis), z.dot(z_axis));
        let skew =
            Vec3::new(x.dot(y_axis) / scale.y, x.dot(z_axis) / scale.z, y.dot(z_axis) / scale.z);
        Placement {
            pose: Pose::new(affine.translation.into(), rotation),
            scale,
            error: ROUNDING,
            is_sheared: skew.abs().cmpgt(Vec3::splat(SHEAR)).any(),
        }
    }
}

/// glam's own fuses a product with the difference on Arm.
#[inline]
fn cross(a: Vec3A, b: Vec3A) -> Vec3A {
    (a.zxy() * b - a * b.zxy()).zxy()
}

/// All NaN for a rotation that has no direction.
fn matrix_of(rotation: Quat, scale: Vec3) -> Mat3A {
    match Vec4::from(rotation).as_dvec4().try_normalize() {
        Some(unit) => (Mat3::from_quat(Quat::from_vec4(unit.as_vec4()))
            * Mat3::from_diagonal(scale.with_z(1.0)))
        .into(),
        None => Mat3A::NAN,
    }
}
