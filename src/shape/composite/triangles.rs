//! Eight triangles side by side, and the tests that cull them.
//!
//! A probe is tested on the thirteen separating axes of a box and a triangle (Akenine-Möller, "Fast
//! 3D triangle-box overlap testing", 2001). All three corners are projected on each, so an axis
//! that rounding has bent is still sound. So is the axis to the nearest edge, which culls for round
//! probes.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3, Vec4};

use super::node::Hits;
use super::probe::{RoundedProbe, RoundedRay};
use crate::bvh::WIDTH;
use crate::math::tolerance::{PADDING_CULL, SHORTEST_AXIS};

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Triangles {
    /// The coordinates, by corner and then by axis.
    pub corners: [[[f32; WIDTH]; 3]; 3],
    pub indices: [u32; WIDTH],
}

pub(super) type Lanes3<S> = [f32x8<S>; 3];

impl Triangles {
    /// Packs one to eight triangles. Spare lanes have the index `u32::MAX`, and the corners of the first.
    #[inline]
    pub fn new(indices: [u32; WIDTH], corners: impl Fn(u32) -> [Vec3; 3]) -> Self {
        let mut all = Self { indices, ..Self::default() };
        for (lane, index) in indices.into_iter().enumerate() {
            let corners = corners(if index == u32::MAX { indices[0] } else { index });
            for (columns, corner) in all.corners.iter_mut().zip(corners) {
                (0..3).for_each(|axis| columns[axis][lane] = corner[axis]);
            }
        }
        all
    }

    /// The least and the greatest corner of their box.
    #[inline]
    pub fn bounds(&self) -> [Vec3; 2] {
        let range = |axis: usize| {
            let halves =
                self.corners.iter().flat_map(|corner| corner[axis].chunks(4).map(Vec4::from_slice));
            let (low, high) =
                halves.fold((Vec4::MAX, Vec4::MIN), |(low, high), it| (low.min(it), high.max(it)));
            [low.min_element(), high.max_element()]
        };
        let [x, y, z] = [range(0), range(1), range(2)];
        [0, 1].map(|end| Vec3::new(x[end], y[end], z[end]))
    }

    /// The indices of those that are present.
    pub fn members(&self) -> impl Iterator<Item = u32> {
        self.indices.into_iter().filter(|&index| index != u32::MAX)
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> [DVec3; 3] {
        let corner = |k: usize| {
            let [x, y, z] = &self.corners[k];
            Vec3::new(x[lane], y[lane], z[lane]).as_dvec3()
        };
        [corner(0), corner(1), corner(2)]
    }

    #[inline(always)]
    pub fn used<S: Simd>(&self, simd: S) -> u32 {
        fearless_simd::u32x8::load_array(simd, self.indices).simd_ne(u32::MAX).to_bitmask() as u32
    }

    /// One coordinate of a corner of the scaled triangles, from `origin`.
    #[inline(always)]
    fn offset<S: Simd>(
        &self,
        simd: S,
        corner: usize,
        axis: usize,
        scale: Vec3,
        origin: Vec3,
    ) -> f32x8<S> {
        f32x8::load_array(simd, self.corners[corner][axis]) * scale[axis] - origin[axis]
    }

    #[inline(always)]
    pub fn scaled<S: Simd>(&self, simd: S, scale: Vec3) -> [Lanes3<S>; 3] {
        let mut corners = [[f32x8::splat(simd, 0.0); 3]; 3];
        for (corner, stored) in corners.iter_mut().zip(&self.corners) {
            for axis in 0..3 {
                corner[axis] = f32x8::load_array(simd, stored[axis]) * scale[axis];
            }
        }
        corners
    }

    /// The corners in the probe's frame, in units of its scale.
    #[inline(always)]
    fn seen_from<S: Simd>(&self, simd: S, scale: Vec3, probe: &RoundedProbe) -> [Lanes3<S>; 3] {
        let mut corners = [[f32x8::splat(simd, 0.0); 3]; 3];
        for (k, corner) in corners.iter_mut().enumerate() {
            let x = self.offset(simd, k, 0, scale, probe.center);
            let y = self.offset(simd, k, 1, scale, probe.center);
            let z = self.offset(simd, k, 2, scale, probe.center);
            for (own, coordinate) in corner.iter_mut().enumerate() {
                let axis = probe.axes.col(own) * probe.per_scale;
                *coordinate = x * axis.x + y * axis.y + z * axis.z;
            }
        }
        corners
    }

    /// The triangles within `limit` of the probe, and lower bounds of their distances.
    #[inline(always)]
    pub fn near<S: Simd>(&self, simd: S, scale: Vec3, probe: &RoundedProbe, limit: f32) -> Hits {
        let corners @ [a, b, c] = self.seen_from(simd, scale, probe);
        let half = probe.half * probe.per_scale;
        let radius = ((probe.radius + limit) * probe.per_scale).min(4.0);
        let normal = normal(&corners);
        let zero = f32x8::splat(simd, 0.0);
        // For a sphere, the normal and the axis to the nearest edge give the distance itself.
        if half == Vec3::ZERO {
            let mut distance = zero;
            for axis in [&normal, &toward_edges(&corners, [zero; 3])] {
                let [low, high] = span(dot(&a, axis), dot(&b, axis), dot(&c, axis), zero);
                distance = distance.max(low.max(-high) / (dot(axis, axis).sqrt() + SHORTEST_AXIS));
            }
            let hits = distance.simd_le(radius).to_bitmask() as u32;
            return (hits, (distance * probe.per_scale.recip() - probe.radius).to_array());
        }
        // A box tries its own axes first, and the dearer ones while any triangle is left.
        let mut squared = f32x8::splat(simd, 0.0);
        for k in 0..3 {
            let [low, high] = span(a[k], b[k], c[k], f32x8::splat(simd, half[k]));
            let gap = low.max(-high).max(0.0);
            squared += gap * gap;
        }
        let distance = squared.sqrt();
        let mut hits = distance.simd_le(radius);
        if hits.any_true() {
            for axis in [&normal, &toward_edges(&corners, leading_corner(&a, &normal, half))] {
                let [low, high] = shifts(&corners, axis, half, radius);
                hits &= low.max(-high).simd_le(0.0);
            }
        }
        if hits.any_true() {
            across_edges(
                &corners,
                half,
                radius,
                Vec3::ZERO,
                #[inline(always)]
                |[low, high], _| hits &= low.max(-high).simd_le(0.0),
            );
        }
        let distance = distance * probe.per_scale.recip() - probe.radius;
        (hits.to_bitmask() as u32, distance.to_array())
    }

    /// The triangles that the moving probe may touch by the time `limit`, and how soon.
    #[inline(always)]
    pub fn along<S: Simd>(&self, simd: S, scale: Vec3, probe: &RoundedProbe, limit: f32) -> Hits {
        let corners @ [a, b, c] = self.seen_from(simd, scale, probe);
        let half = probe.half * probe.per_scale;
        let radius = probe.radius * probe.per_scale;
        let motion = probe.motion * probe.per_scale;
        let mut times = [f32x8::splat(simd, 0.0), f32x8::splat(simd, limit)];
        for k in 0..3 {
            let shifts = span(a[k], b[k], c[k], f32x8::splat(simd, half[k] + radius));
            narrow(&mut times, shifts, f32x8::splat(simd, motion[k]));
        }
        let normal = normal(&corners);
        let velocity = splat(simd, motion);
        narrow(&mut times, shifts(&corners, &normal, half, radius), dot(&normal, &velocity));
        if half != Vec3::ZERO && times[0].simd_le(times[1]).any_true() {
            across_edges(
                &corners,
                half,
                radius,
                motion,
                #[inline(always)]
                |shifts, speed| narrow(&mut times, shifts, speed),
            );
        }
        // A round shape has no finite set of axes. Each of these is a step of Newton's method.
        let [x, y, z] = leading_corner(&a, &normal, half);
        let newton_steps = if half.min_element() > 0.0 { 0 } else { 2 };
        for _ in 0..newton_steps {
            if times[0].simd_le(times[1]).any_true() {
                let time = times[0].min(limit);
                let axis = toward_edges(
                    &corners,
                    [x + time * motion.x, y + time * motion.y, z + time * motion.z],
                );
                narrow(&mut times, shifts(&corners, &axis, half, radius), dot(&axis, &velocity));
            }
        }
        (times[0].simd_le(times[1]).to_bitmask() as u32, times[0].to_array())
    }

    /// The triangles that the ray's line may pass through. As in Woop, Benthin and Wald,
    /// "Watertight ray/triangle intersection" (2013), they are sheared so that it is an axis.
    #[inline(always)]
    pub fn on_line<S: Simd>(&self, simd: S, scale: Vec3, ray: &RoundedRay) -> u32 {
        let z = ray.direction.abs().max_position();
        let (x, y) = ((z + 1) % 3, (z + 2) % 3);
        let shear = ray.direction / ray.direction[z];
        let mut projected = [[f32x8::splat(simd, 0.0); 2]; 3];
        let mut magnitude = f32x8::splat(simd, 0.0);
        for (k, [u, v]) in projected.iter_mut().enumerate() {
            let depth = self.offset(simd, k, z, scale, ray.origin);
            *u = (self.offset(simd, k, x, scale, ray.origin) - depth * shear[x]) * ray.per_scale;
            *v = (self.offset(simd, k, y, scale, ray.origin) - depth * shear[y]) * ray.per_scale;
            magnitude = magnitude.max(u.abs() + v.abs());
        }
        let [a, b, c] = projected;
        // The line passes through a triangle if it is on the same side of all three edges.
        let ab = a[0] * b[1] - a[1] * b[0];
        let bc = b[0] * c[1] - b[1] * c[0];
        let ca = c[0] * a[1] - c[1] * a[0];
        let error = (magnitude + PADDING_CULL as f32) * (2.0 * PADDING_CULL as f32);
        let [low, high] = span(ab, bc, ca, f32x8::splat(simd, 0.0));
        (low.simd_ge(-error) | high.simd_le(error)).to_bitmask() as u32
    }
}

/// The shifts at which an interval of the given half length overlaps that of three values.
#[inline(always)]
fn span<S: Simd>(a: f32x8<S>, b: f32x8<S>, c: f32x8<S>, half: f32x8<S>) -> [f32x8<S>; 2] {
    [a.min(b).min(c) - half, a.max(b).max(c) + half]
}

#[inline(always)]
pub(super) fn dot<S: Simd>(u: &Lanes3<S>, v: &Lanes3<S>) -> f32x8<S> {
    u[0] * v[0] + u[1] * v[1] + u[2] * v[2]
}

#[inline(always)]
pub(super) fn minus<S: Simd>(u: &Lanes3<S>, v: &Lanes3<S>) -> Lanes3<S> {
    [u[0] - v[0], u[1] - v[1], u[2] - v[2]]
}

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, vector: Vec3) -> Lanes3<S> {
    [f32x8::splat(simd, vector.x), f32x8::splat(simd, vector.y), f32x8::splat(simd, vector.z)]
}

#[inline(always)]
pub(super) fn normal<S: Simd>([a, b, c]: &[Lanes3<S>; 3]) -> Lanes3<S> {
    cross(&minus(b, a), &minus(c, b))
}

#[inline(always)]
pub(super) fn cross<S: Simd>(u: &Lanes3<S>, v: &Lanes3<S>) -> Lanes3<S> {
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

/// The corner of a box at the origin that is farthest towards the plane through `point`.
#[inline(always)]
fn leading_corner<S: Simd>(point: &Lanes3<S>, normal: &Lanes3<S>, half: Vec3) -> Lanes3<S> {
    let [x, y, z] = splat(point[0].simd, half);
    let side = dot(point, normal);
    [x.copysign(normal[0] * side), y.copysign(normal[1] * side), z.copysign(normal[2] * side)]
}

/// The vector from `point` to the nearest point of an edge.
#[inline(always)]
fn toward_edges<S: Simd>([a, b, c]: &[Lanes3<S>; 3], point: Lanes3<S>) -> Lanes3<S> {
    let mut nearest = point;
    let mut min_squared = f32x8::splat(point[0].simd, f32::INFINITY);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let edge = minus(to, from);
        let from = minus(from, &point);
        let share = (-dot(&from, &edge) / (dot(&edge, &edge) + SHORTEST_AXIS * SHORTEST_AXIS))
            .max(0.0)
            .min(1.0);
        let foot =
            [from[0] + edge[0] * share, from[1] + edge[1] * share, from[2] + edge[2] * share];
        let is_nearer = dot(&foot, &foot).simd_lt(min_squared);
        min_squared = min_squared.min(dot(&foot, &foot));
        for (nearest, foot) in nearest.iter_mut().zip(foot) {
            *nearest = is_nearer.select(foot, *nearest);
        }
    }
    nearest
}

/// The shifts along `axis` at which a rounded box at the origin overlaps the triangle there.
#[inline(always)]
fn shifts<S: Simd>(
    [a, b, c]: &[Lanes3<S>; 3],
    axis @ [x, y, z]: &Lanes3<S>,
    half: Vec3,
    radius: f32,
) -> [f32x8<S>; 2] {
    let rounding = (dot(axis, axis).sqrt() + SHORTEST_AXIS) * radius;
    let reach = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z + rounding;
    span(dot(a, axis), dot(b, axis), dot(c, axis), reach)
}

/// Cuts `times` down to those at which a shift at `speed` is within `shifts`.
#[inline(always)]
fn narrow<S: Simd>(times: &mut [f32x8<S>; 2], [low, high]: [f32x8<S>; 2], speed: f32x8<S>) {
    let inverse_speed = f32x8::splat(speed.simd, 1.0) / speed.abs().max(1e-30).copysign(speed);
    let (low, high) = (low * inverse_speed, high * inverse_speed);
    *times = [times[0].max(low.min(high)), times[1].min(low.max(high))];
}

/// For each edge crossed with each axis of a rounded box at the origin, gives `test` its [`shifts`]
/// and its speed.
#[inline(always)]
fn across_edges<S: Simd>(
    &[a, b, c]: &[Lanes3<S>; 3],
    half: Vec3,
    radius: f32,
    motion: Vec3,
    mut test: impl FnMut([f32x8<S>; 2], f32x8<S>),
) {
    let (ab, bc, ca) = (minus(&b, &a), minus(&c, &b), minus(&a, &c));
    for (i, j, own) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        if half[own] == 0.0 {
            continue;
        }
        for edge in [&ab, &bc, &ca] {
            let (u, v) = (edge[j], -edge[i]);
            let rounding = ((u * u + v * v).sqrt() + SHORTEST_AXIS) * radius;
            let reach = u.abs() * half[i] + v.abs() * half[j] + rounding;
            let shifts = span(a[i] * u + a[j] * v, b[i] * u + b[j] * v, c[i] * u + c[j] * v, reach);
            test(shifts, u * motion[i] + v * motion[j]);
        }
    }
}
