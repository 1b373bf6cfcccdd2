//! Rigid motions and boxes in double precision.

use glam::{DMat3, DVec3, DVec4, Vec3, Vec4};

use crate::{Aabb3, Pose, Vector};

/// A rotation followed by a translation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub rotation: DMat3,
    pub position: DVec3,
}

impl Frame {
    pub const IDENTITY: Self = Self::at(DVec3::ZERO);

    #[inline]
    pub const fn at(position: DVec3) -> Self {
        Self { rotation: DMat3::IDENTITY, position }
    }

    /// The rotation of a checked pose, at `position`.
    #[inline(always)]
    pub fn turned<V: Vector>(pose: &Pose<V>, position: DVec3) -> Self {
        let turn = pose.turn();
        if V::DIM == 2 {
            let (cos, sin) = (f64::from(turn[0]), f64::from(turn[1]));
            // One Newton step restores the unit length that single precision lost.
            let unit = 1.5 - 0.5 * (cos * cos + sin * sin);
            let x = DVec3::new(cos * unit, sin * unit, 0.0);
            let rotation = DMat3::from_cols(x, DVec3::new(-x.y, x.x, 0.0), DVec3::Z);
            return Self { rotation, position };
        }
        let q: DVec4 = Vec4::from_array(turn).as_dvec4();
        let k = 2.0 / q.length_squared();
        let (xx, yy, zz) = (q.x * q.x, q.y * q.y, q.z * q.z);
        let (xy, xz, yz) = (q.x * q.y, q.x * q.z, q.y * q.z);
        let (wx, wy, wz) = (q.w * q.x, q.w * q.y, q.w * q.z);
        let rotation = DMat3::from_cols(
            DVec3::new(1.0 - k * (yy + zz), k * (xy + wz), k * (xz - wy)),
            DVec3::new(k * (xy - wz), 1.0 - k * (xx + zz), k * (yz + wx)),
            DVec3::new(k * (xz + wy), k * (yz - wx), 1.0 - k * (xx + yy)),
        );
        Self { rotation, position }
    }

    #[inline(always)]
    pub fn vector(&self, local: DVec3) -> DVec3 {
        let r = &self.rotation;
        r.x_axis * local.x + r.y_axis * local.y + r.z_axis * local.z
    }

    #[inline(always)]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.vector(local) + self.position
    }

    #[inline(always)]
    pub fn local_vector(&self, vector: DVec3) -> DVec3 {
        let r = &self.rotation;
        DVec3::new(r.x_axis.dot(vector), r.y_axis.dot(vector), r.z_axis.dot(vector))
    }

    #[inline(always)]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_vector(point - self.position)
    }

    /// The frame that `inner` is within this one.
    #[inline]
    pub fn outer(&self, inner: &Self) -> Self {
        Self { rotation: self.rotation * inner.rotation, position: self.point(inner.position) }
    }

    /// `other` as seen from this frame.
    #[inline(always)]
    pub fn local(&self, other: &Self) -> Self {
        let r = &other.rotation;
        let (x, y, z) = (r.x_axis, r.y_axis, r.z_axis);
        let rotation =
            DMat3::from_cols(self.local_vector(x), self.local_vector(y), self.local_vector(z));
        Self { rotation, position: self.local_point(other.position) }
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub min: DVec3,
    pub max: DVec3,
}

impl Span {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline]
    pub fn around(center: DVec3, half: DVec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    #[inline]
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |span, p| span.union(Self { min: p, max: p }))
    }

    /// The box of a convex set in `frame`, from its support function in its own coordinates.
    #[inline]
    pub fn supported(frame: &Frame, support: impl Fn(DVec3) -> DVec3) -> Self {
        let rows = frame.rotation.transpose();
        let ends = |row: DVec3| (support(-row).dot(row), support(row).dot(row));
        let (x, y, z) = (ends(rows.x_axis), ends(rows.y_axis), ends(rows.z_axis));
        let (min, max) = (DVec3::new(x.0, y.0, z.0), DVec3::new(x.1, y.1, z.1));
        Self { min: min + frame.position, max: max + frame.position }
    }

    #[inline]
    pub fn center(self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn half(self) -> DVec3 {
        (self.max - self.min) * 0.5
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// The factors are positive.
    #[inline]
    pub fn scaled(self, factors: DVec3) -> Self {
        Self { min: self.min * factors, max: self.max * factors }
    }

    /// The box around this one when it is placed in `frame`.
    #[inline]
    pub fn placed(self, frame: &Frame) -> Self {
        Self::around(frame.point(self.center()), frame.rotation.abs() * self.half())
    }

    /// A single-precision box that holds this one.
    #[inline]
    pub fn outward(self) -> Aabb3 {
        let ulp = |v: DVec3| v.abs() * f64::from(f32::EPSILON) + f64::from(f32::MIN_POSITIVE);
        let (min, max) = (self.min - ulp(self.min), self.max + ulp(self.max));
        Aabb3::new(min.as_vec3().max(Vec3::MIN), max.as_vec3().min(Vec3::MAX))
    }
}

/// The spheres around and inside a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// The middle of the bounding sphere.
    pub center: DVec3,
    /// The radius of the bounding sphere.
    pub size: f64,
    /// The greatest distance from the shape's origin.
    pub reach: f64,
    /// The radius of a sphere about the origin that is inside the shape, or minus infinity.
    pub inner: f64,
}

impl Extent {
    pub const UNBOUNDED: Self = Self::centered(f64::INFINITY, f64::NEG_INFINITY);

    pub const fn centered(reach: f64, inner: f64) -> Self {
        Self { center: DVec3::ZERO, size: reach, reach, inner }
    }

    /// Around `balls`, each a centre and a radius: about their box's middle or about the origin,
    /// whichever is smaller.
    #[inline]
    pub fn of_balls(balls: impl Iterator<Item = (DVec3, f64)> + Clone) -> Self {
        let grow = |span: Span, (p, r)| span.union(Span::around(p, DVec3::splat(r)));
        let center = balls.clone().fold(Span::EMPTY, grow).center();
        let from = |o: DVec3| balls.clone().map(|(p, r)| p.distance(o) + r).fold(0.0, f64::max);
        let (size, about_origin) =
            (from(center), Self::centered(from(DVec3::ZERO), -f64::INFINITY));
        if size < about_origin.size { Self { center, size, ..about_origin } } else { about_origin }
    }

    #[inline]
    pub fn of_points(points: impl Iterator<Item = DVec3> + Clone) -> Self {
        Self::of_balls(points.map(|point| (point, 0.0)))
    }
}
