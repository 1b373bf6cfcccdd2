//! Lower bounds of the distances between the boxes and triangles of two meshes, eight at a time.
//!
//! Each is the gap along some axis, on which all corners are projected. So an axis that rounding has
//! bent is still sound.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3, Vec3};

use crate::bvh::WIDTH;
use crate::math::Isometry;
use crate::math::tolerance::{PADDING_CULL, SHORTEST_AXIS};
use crate::shape::composite::node::{Hits, Node};
use crate::shape::composite::triangles::{Lanes3, Triangles, cross, dot, minus, normal, splat};

/// Boxes are opened in order of their gap, plus this share of the distance between their middles. Of
/// boxes that overlap, those whose middles are nearest are likeliest to hold a touch.
const MIDDLES_WEIGHT: f32 = 1.0 / 16.0;

type Corners<S> = [Lanes3<S>; 3];

/// A box along the axes of its own mesh.
#[derive(Clone, Copy)]
pub(super) struct LocalBox {
    pub center: Vec3,
    pub half: Vec3,
}

impl LocalBox {
    /// How far it reaches along `axis`.
    #[inline(always)]
    pub fn top(&self, axis: Vec3) -> f32 {
        self.center.dot(axis) + self.half.dot(axis.abs())
    }
}

/// How one mesh sees the other, from its own frame.
pub(super) struct View {
    /// The factors of its own stored coordinates.
    pub scale: Vec3,
    other_axes: Mat3,
    other_origin: Vec3,
    /// Zero, or a unit vector toward the other mesh. The other's is the opposite.
    pub axis: Vec3,
}

/// The children of a node, and how they stand to a box of the other mesh.
pub(super) struct Children {
    centers: [[f32; WIDTH]; 3],
    halves: [[f32; WIDTH]; 3],
    /// None is negative.
    pub gaps: [f32; WIDTH],
    pub costs: [f32; WIDTH],
}

impl Children {
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, limit: f32) -> u32 {
        f32x8::load_array(simd, self.gaps).simd_le(limit).to_bitmask() as u32
    }

    #[inline(always)]
    pub fn bounds(&self, lane: usize) -> LocalBox {
        let vector = |[x, y, z]: &[[f32; WIDTH]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        LocalBox { center: vector(&self.centers), half: vector(&self.halves) }
    }
}

impl View {
    #[inline]
    pub fn new(scale: DVec3, other: &Isometry, per_unit: f64) -> Self {
        Self {
            scale: (scale * per_unit).as_vec3(),
            other_axes: other.rotation.as_mat3(),
            other_origin: (other.position * per_unit).as_vec3(),
            axis: Vec3::ZERO,
        }
    }

    /// How far a leaf of its own mesh reaches along the axis.
    #[inline(always)]
    pub fn top_of_leaf<S: Simd>(&self, simd: S, leaf: &Triangles) -> f32 {
        let [_, high] = range(&leaf.scaled(simd, self.scale), &splat(simd, self.axis));
        highest(high)
    }

    /// `other_top` is how far the contents of `other` reach along the other view's axis.
    #[inline(always)]
    pub fn children<S: Simd>(
        &self,
        simd: S,
        node: &Node,
        other: LocalBox,
        other_top: f32,
    ) -> Children {
        let [centers, halves] = node.centers_and_halves(simd, self.scale);
        let offsets =
            minus(&centers, &splat(simd, self.other_axes * other.center + self.other_origin));
        let other_half = self.other_axes.abs() * other.half;
        let mut along_ours = f32x8::splat(simd, 0.0);
        let mut along_theirs = f32x8::splat(simd, 0.0);
        for k in 0..3 {
            let gap = (offsets[k].abs() - halves[k] - other_half[k]).max(0.0);
            along_ours += gap * gap;
            let axis = self.other_axes.col(k);
            let reach = dot(&halves, &splat(simd, axis.abs())) + other.half[k];
            let gap = (dot(&offsets, &splat(simd, axis)).abs() - reach).max(0.0);
            along_theirs += gap * gap;
        }
        let tops =
            dot(&centers, &splat(simd, self.axis)) + dot(&halves, &splat(simd, self.axis.abs()));
        let along_axis = -tops + (self.axis.dot(self.other_origin) - other_top);
        let gaps = along_ours.max(along_theirs).sqrt().max(along_axis);
        Children {
            centers: [centers[0].to_array(), centers[1].to_array(), centers[2].to_array()],
            halves: [halves[0].to_array(), halves[1].to_array(), halves[2].to_array()],
            gaps: gaps.to_array(),
            costs: (gaps + dot(&offsets, &offsets).sqrt() * MIDDLES_WEIGHT).to_array(),
        }
    }
}

/// The triangles of a leaf of each mesh, in the frame of the first.
pub(super) struct LeafPair<S: Simd> {
    simd: S,
    corners: [Corners<S>; 2],
    /// Their least and greatest coordinates.
    boxes: [[Lanes3<S>; 2]; 2],
    /// How far along the axis the first's triangles end, and the second's begin.
    fronts: [f32x8<S>; 2],
}

impl<S: Simd> LeafPair<S> {
    #[inline(always)]
    pub fn new(simd: S, leaves: [&Triangles; 2], [view, other_view]: &[View; 2]) -> Self {
        let ours = leaves[0].scaled(simd, view.scale);
        let mut theirs = leaves[1].scaled(simd, other_view.scale);
        for corner in &mut theirs {
            let local = *corner;
            for (k, coordinate) in corner.iter_mut().enumerate() {
                *coordinate =
                    dot(&local, &splat(simd, view.other_axes.row(k))) + view.other_origin[k];
            }
        }
        let axis = splat(simd, view.axis);
        Self {
            simd,
            corners: [ours, theirs],
            boxes: [boxes(&ours), boxes(&theirs)],
            fronts: [range(&ours, &axis)[1], range(&theirs, &axis)[0]],
        }
    }

    /// The second's triangles that may be within `limit` of the first leaf, which has these bounds.
    #[inline(always)]
    pub fn seconds_near(&self, bounds: LocalBox, limit: f32) -> u32 {
        let low = splat(self.simd, bounds.center - bounds.half);
        let high = splat(self.simd, bounds.center + bounds.half);
        let top = highest(self.fronts[0]);
        let gaps = box_gap(&self.boxes[1], &[low, high]).max(self.fronts[1] - top);
        gaps.simd_le(limit).to_bitmask() as u32
    }

    /// The first's triangles that may be within `limit` of one of the second's. The axes are tried from
    /// the cheapest to the dearest, while any triangle is left.
    #[inline(always)]
    pub fn firsts_near(&self, lane: usize, limit: f32) -> Hits {
        let [low, high] = &self.boxes[1];
        let their_box = [broadcast(low, lane), broadcast(high, lane)];
        let mut gaps =
            box_gap(&self.boxes[0], &their_box).max(-self.fronts[0] + self.fronts[1][lane]);
        if !gaps.simd_le(limit).any_true() {
            return (0, gaps.to_array());
        }
        let ours = &self.corners[0];
        let [a, b, c] = &self.corners[1];
        let theirs = &[broadcast(a, lane), broadcast(b, lane), broadcast(c, lane)];
        gaps = gaps.max(gap_along(ours, theirs, &normal(ours)));
        gaps = gaps.max(gap_along(ours, theirs, &normal(theirs)));
        // Triangles that are far apart for their size are best told apart along the line between them.
        if limit > PADDING_CULL as f32 {
            gaps = gaps.max(gap_along(ours, theirs, &minus(&sum(theirs), &sum(ours))));
        }
        for k in 0..3 {
            if !gaps.simd_le(limit).any_true() {
                break;
            }
            let their_edge = minus(&theirs[(k + 1) % 3], &theirs[k]);
            for j in 0..3 {
                let our_edge = minus(&ours[(j + 1) % 3], &ours[j]);
                gaps = gaps.max(gap_along(ours, theirs, &cross(&our_edge, &their_edge)));
            }
        }
        (gaps.simd_le(limit).to_bitmask() as u32, gaps.to_array())
    }
}

#[inline(always)]
fn highest<S: Simd>(numbers: f32x8<S>) -> f32 {
    numbers.to_array().into_iter().fold(f32::MIN, |top, it| if it > top { it } else { top })
}

#[inline(always)]
fn broadcast<S: Simd>([x, y, z]: &Lanes3<S>, lane: usize) -> Lanes3<S> {
    splat(x.simd, Vec3::new(x[lane], y[lane], z[lane]))
}

#[inline(always)]
fn sum<S: Simd>([a, b, c]: &Corners<S>) -> Lanes3<S> {
    [a[0] + b[0] + c[0], a[1] + b[1] + c[1], a[2] + b[2] + c[2]]
}

#[inline(always)]
fn boxes<S: Simd>([a, b, c]: &Corners<S>) -> [Lanes3<S>; 2] {
    let (mut low, mut high) = (*a, *a);
    for k in 0..3 {
        low[k] = a[k].min(b[k]).min(c[k]);
        high[k] = a[k].max(b[k]).max(c[k]);
    }
    [low, high]
}

#[inline(always)]
fn box_gap<S: Simd>(ours: &[Lanes3<S>; 2], theirs: &[Lanes3<S>; 2]) -> f32x8<S> {
    let mut gaps = ours[0];
    for (k, gap) in gaps.iter_mut().enumerate() {
        *gap = (ours[0][k] - theirs[1][k]).max(theirs[0][k] - ours[1][k]).max(0.0);
    }
    dot(&gaps, &gaps).sqrt()
}

/// The least and the greatest of the corners' products with `axis`.
#[inline(always)]
fn range<S: Simd>([a, b, c]: &Corners<S>, axis: &Lanes3<S>) -> [f32x8<S>; 2] {
    let (a, b, c) = (dot(a, axis), dot(b, axis), dot(c, axis));
    [a.min(b).min(c), a.max(b).max(c)]
}

/// `axis` may have any length, and point either way.
#[inline(always)]
fn gap_along<S: Simd>(ours: &Corners<S>, theirs: &Corners<S>, axis: &Lanes3<S>) -> f32x8<S> {
    let [our_low, our_high] = range(ours, axis);
    let [their_low, their_high] = range(theirs, axis);
    (their_low - our_high).max(our_low - their_high) / (dot(axis, axis).sqrt() + SHORTEST_AXIS)
}
