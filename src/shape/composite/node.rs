//! Eight boxes side by side, and the tests that cull them.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::probe::{BoxPath, RoundedProbe, RoundedRay, inverse_speed};
use crate::bvh::{WIDTH, lanes};
use crate::math::tolerance::WIDEN_LIMIT;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// The children's least x, y and z, then their greatest.
    bounds: [[f32; WIDTH]; 6],
    /// In a tree, the index of each child's node, or the number of its leaf plus `LEAF`.
    pub children: [u32; WIDTH],
    /// A bit for each child that is present.
    pub used: u32,
}

/// A bit for each lane that passed a test, and each lane's distance or time.
pub(super) type Hits = (u32, [f32; WIDTH]);

/// A limit in single precision. Padding covers its rounding.
#[inline(always)]
pub(super) fn rounded_limit(limit: f64) -> f32 {
    if limit < 0.0 { -1.0 } else { (limit as f32).min(f32::MAX) * WIDEN_LIMIT }
}

/// Visits the lanes that passed a test, that of least cost first, until they cost more than the
/// limit. `visit` takes a lane, its cost and the limit, and returns the new limit.
#[inline(always)]
pub(super) fn in_order(
    (mut hits, costs): Hits,
    mut limit: f32,
    mut visit: impl FnMut(usize, f32, f32) -> f32,
) -> f32 {
    while let Some(lane) = lanes(hits).reduce(|j, k| if costs[k] < costs[j] { k } else { j })
        && costs[lane].max(0.0) <= limit
    {
        hits ^= 1 << lane;
        limit = visit(lane, costs[lane], limit);
    }
    limit
}

/// The box around some boxes, each given by its least and greatest corner.
pub(super) fn enclosing(boxes: impl Iterator<Item = [Vec3; 2]>) -> [Vec3; 2] {
    let empty = [Vec3::INFINITY, Vec3::NEG_INFINITY];
    boxes.fold(empty, |[min, max], [low, high]| [min.min(low), max.max(high)])
}

/// A search's test of a node, given its limit.
pub(super) type Test<'t> = dyn Fn(&Node, f32) -> Hits + 't;

impl Node {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, [min, max]: [Vec3; 2]) {
        for axis in 0..3 {
            self.bounds[axis][lane] = min[axis];
            self.bounds[axis + 3][lane] = max[axis];
        }
        self.used |= 1 << lane;
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> [Vec3; 2] {
        let [x, y, z, far_x, far_y, far_z] = self.bounds.map(|row| row[lane]);
        [Vec3::new(x, y, z), Vec3::new(far_x, far_y, far_z)]
    }

    pub fn bounds(&self) -> [Vec3; 2] {
        enclosing(lanes(self.used).map(|lane| self.get(lane)))
    }

    /// Visits the children that pass `test`, [`in_order`].
    #[inline(always)]
    pub fn search(
        &self,
        test: &Test,
        limit: f32,
        visit: impl FnMut(usize, f32, f32) -> f32,
    ) -> f32 {
        let (hits, costs) = test(self, limit);
        in_order((hits & self.used, costs), limit, visit)
    }

    /// The least and the greatest coordinates of the children, in a tree that is stretched by
    /// `scale`. With `flip` the greatest come first.
    #[inline(always)]
    fn ends<S: Simd>(&self, simd: S, scale: Vec3, axis: usize, flip: bool) -> [f32x8<S>; 2] {
        let flip = 3 * usize::from(flip != (scale[axis] < 0.0));
        [
            f32x8::load_array(simd, self.bounds[axis + flip]) * scale[axis],
            f32x8::load_array(simd, self.bounds[axis + 3 - flip]) * scale[axis],
        ]
    }

    /// The centres and the half extents of the children, in a tree that is stretched by `scale`.
    #[inline(always)]
    pub fn centers_and_halves<S: Simd>(&self, simd: S, scale: Vec3) -> [[f32x8<S>; 3]; 2] {
        let mut centers = [f32x8::splat(simd, 0.0); 3];
        let mut halves = centers;
        for axis in 0..3 {
            let [min, max] = self.ends(simd, scale * 0.5, axis, false);
            (centers[axis], halves[axis]) = (max + min, max - min);
        }
        [centers, halves]
    }

    /// The shifts of the probe along its own axis at which it overlaps each child there.
    #[inline(always)]
    fn slab<S: Simd>(
        &self,
        simd: S,
        scale: Vec3,
        probe: &RoundedProbe,
        own: usize,
    ) -> [f32x8<S>; 2] {
        let direction = probe.axes.col(own);
        let half = probe.half[own] + probe.radius;
        let (mut low, mut high) = (f32x8::splat(simd, -half), f32x8::splat(simd, half));
        for axis in 0..3 {
            let [first, last] = self.ends(simd, scale, axis, direction[axis] < 0.0);
            low += (first - probe.center[axis]) * direction[axis];
            high += (last - probe.center[axis]) * direction[axis];
        }
        [low, high]
    }

    /// The children within `limit` of the probe, and lower bounds of their distances.
    #[inline(always)]
    pub fn near<S: Simd>(&self, simd: S, scale: Vec3, probe: &RoundedProbe, limit: f32) -> Hits {
        let mut squared = f32x8::splat(simd, 0.0);
        for axis in 0..3 {
            let [min, max] = self.ends(simd, scale, axis, false);
            let gap = (min - probe.path.max[axis]).max(-max + probe.path.min[axis]).max(0.0);
            squared += gap * gap;
        }
        let mut distance = squared.min(f32::MAX).sqrt();
        if probe.is_slanted {
            for own in 0..3 {
                let [low, high] = self.slab(simd, scale, probe, own);
                distance = distance.max(low.max(-high));
            }
        }
        (distance.simd_le(limit).to_bitmask() as u32, distance.to_array())
    }

    /// When a box enters and leaves each child, by Kay and Kajiya's slabs (1986).
    #[inline(always)]
    fn times<S: Simd>(&self, simd: S, scale: Vec3, path: &BoxPath, limit: f32) -> [f32x8<S>; 2] {
        let mut enters = f32x8::splat(simd, 0.0);
        let mut exits = f32x8::splat(simd, limit);
        for axis in 0..3 {
            let inverse_speed = path.inverse_speed[axis];
            let (min, max) = (path.min[axis], path.max[axis]);
            let [near, far] = self.ends(simd, scale, axis, inverse_speed < 0.0);
            let (front, back) = if inverse_speed < 0.0 { (min, max) } else { (max, min) };
            enters = enters.max((near - front) * inverse_speed);
            exits = exits.min((far - back) * inverse_speed);
        }
        [enters, exits]
    }

    /// The children that a ray enters by the time `limit`, and when.
    #[inline(always)]
    pub fn on_ray<S: Simd>(&self, simd: S, ray: &RoundedRay, limit: f32) -> Hits {
        let mut times = [f32x8::splat(simd, 0.0); 6];
        for (end, time) in times.iter_mut().enumerate() {
            let bounds = f32x8::load_array(simd, self.bounds[ray.rows[end].min(5)]);
            *time = bounds * ray.inverse_speed[end % 3] - ray.delays[end];
        }
        let enters = times[0].max(times[1]).max(times[2].max(0.0));
        let exits = times[3].min(times[4]).min(times[5].min(limit));
        (enters.simd_le(exits).to_bitmask() as u32, enters.to_array())
    }

    /// The same for a moving probe.
    #[inline(always)]
    pub fn along<S: Simd>(&self, simd: S, scale: Vec3, probe: &RoundedProbe, limit: f32) -> Hits {
        let [mut enters, mut exits] = self.times(simd, scale, &probe.path, limit);
        if probe.is_slanted {
            let inverse_speed = inverse_speed(probe.motion);
            for own in 0..3 {
                let [low, high] = self.slab(simd, scale, probe, own);
                let (low, high) = (low * inverse_speed[own], high * inverse_speed[own]);
                enters = enters.max(low.min(high));
                exits = exits.min(low.max(high));
            }
        }
        (enters.simd_le(exits).to_bitmask() as u32, enters.to_array())
    }
}
