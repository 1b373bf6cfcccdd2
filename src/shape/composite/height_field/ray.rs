//! The triangles of a height field that are on a ray.
//!
//! The ray steps through tiles, and through the cells of each for as long as it is within that tile's
//! range of heights. Unlike Amanatides and Woo's in "A fast voxel traversal algorithm" (1987) it has a
//! thickness, so one that runs along a line of the grid visits both sides.
//!
//! A ray that is steeper than all the ground it passes crosses it once, so it needs no walk: Newton's
//! method finds the triangle.

use fearless_simd::dispatch;
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::{HeightField, Heights, Range, SIDE, cell_heights, is_hole, slope};
use crate::math::DAabb;
use crate::math::tolerance::{NEWTON_INSET, PADDING_RAY};
use crate::shape::composite::Visit;
use crate::shape::composite::node::{Test, rounded_limit};
use crate::shape::composite::probe::RoundedRay;
use crate::util::simd::level;

/// A ray that needs more is walked.
const NEWTON_STEPS: usize = 5;

/// The distances along the ray at which it enters something, and leaves it.
type Span = [f64; 2];

/// One coordinate of a ray, in the units of the grid.
#[derive(Clone, Copy)]
struct Axis {
    origin: f64,
    speed: f64,
    /// It is finite, so that a product with it is never NaN.
    inverse_speed: f64,
    /// Half the thickness, with the sign of the speed.
    padding: f64,
}

/// What two spans have in common. Neither has a NaN.
#[inline(always)]
fn overlap([enters, leaves]: Span, [first, last]: Span) -> Span {
    [if first > enters { first } else { enters }, if last < leaves { last } else { leaves }]
}

impl Axis {
    #[inline(always)]
    fn new(origin: f64, speed: f64, padding: f64) -> Self {
        let inverse_speed = speed.recip().clamp(-1e150, 1e150);
        Self { origin, speed, inverse_speed, padding: padding.copysign(speed) }
    }

    #[inline(always)]
    fn at(&self, distance: f64) -> f64 {
        self.origin + self.speed * distance
    }

    /// The part of `span` in which the coordinate is from `low` to `high`.
    #[inline(always)]
    fn clip(&self, span: Span, [low, high]: [f64; 2]) -> Span {
        let (near, far) =
            std::hint::select_unpredictable(self.inverse_speed < 0.0, (high, low), (low, high));
        let (near, far) = (near - self.padding - self.origin, far + self.padding - self.origin);
        overlap(span, [near * self.inverse_speed, far * self.inverse_speed])
    }

    /// Visits in turn those of the strips `first..=last`, each `width` wide, that the ray is in during
    /// `span`. `visit` returns the ray's new length, which this keeps in `limit`.
    #[inline(always)]
    fn walk(
        &self,
        width: u32,
        [first, last]: [u32; 2],
        span: Span,
        limit: &mut f64,
        mut visit: impl FnMut(u32, Span, &mut f64),
    ) {
        let width = f64::from(width);
        let step = if self.inverse_speed < 0.0 { -1 } else { 1 };
        let start = (self.at(span[0]) - self.padding) / width;
        let mut strip = (start as u32).max(first).min(last);
        loop {
            let low = f64::from(strip) * width;
            let [enters, leaves] = self.clip([span[0], f64::INFINITY], [low, low + width]);
            let [_, end] = overlap(span, [0.0, *limit]);
            if enters > end {
                return;
            }
            visit(strip, overlap([enters, leaves], [0.0, end]), limit);
            strip = strip.wrapping_add_signed(step);
            if strip.wrapping_sub(first) > last - first {
                return;
            }
        }
    }
}

struct GridRay {
    x: Axis,
    y: Axis,
    z: Axis,
    /// x less z, which is constant along the cells' diagonals.
    diagonal: Axis,
}

impl GridRay {
    /// As [`Axis::walk`], for the squares of a rectangle.
    #[inline(always)]
    fn walk(
        &self,
        width: u32,
        [first, last]: [UVec2; 2],
        span: Span,
        limit: &mut f64,
        mut visit: impl FnMut(UVec2, Span, &mut f64),
    ) {
        self.x.walk(
            width,
            [first.x, last.x],
            span,
            limit,
            #[inline(always)]
            |x, span, limit| {
                self.z.walk(
                    width,
                    [first.y, last.y],
                    span,
                    limit,
                    #[inline(always)]
                    |z, span, limit| visit(UVec2::new(x, z), span, limit),
                );
            },
        );
    }

    /// The part of `span` in which the ray is within a range of heights, if there is any.
    #[inline(always)]
    fn clip_to_heights(&self, span: Span, [low, high]: Range) -> Option<Span> {
        Some(self.y.clip(span, [low.into(), high.into()])).filter(|span| span[0] <= span[1])
    }

    /// Whether the ray is over every corner of a cell throughout `span`.
    #[inline(always)]
    fn is_over(&self, [[a, b], [c, d]]: &Heights, span: Span) -> bool {
        let lowest = self.y.at(span[usize::from(self.y.speed < 0.0)]) - self.y.padding.abs();
        (lowest > *a) & (lowest > *b) & (lowest > *c) & (lowest > *d)
    }

    /// Whether the ray may meet one half of a cell, which it is in during `span`.
    #[inline(always)]
    fn meets(&self, cell: UVec2, heights: &Heights, half: usize, span: Span) -> bool {
        let corner = cell.as_dvec2();
        let slope = slope(heights, half);
        let diagonal = corner.x - corner.y - half as f64;
        let [enters, leaves] = self.diagonal.clip(span, [diagonal, diagonal + 1.0]);
        let above = |distance: f64| {
            let within = DVec2::new(self.x.at(distance), self.z.at(distance)) - corner;
            self.y.at(distance) - heights[0][0] - slope.dot(within)
        };
        let padding = DVec2::new(self.x.padding, self.z.padding);
        let (first, last) = (above(enters), above(leaves));
        let thickness = self.y.padding.abs() + (slope * padding).abs().element_sum();
        (enters <= leaves)
            & ((first <= thickness) | (last <= thickness))
            & ((first >= -thickness) | (last >= -thickness))
    }
}

/// One of the two triangles of a cell.
struct HalfCell {
    cell: UVec2,
    heights: Heights,
    half: usize,
}

impl HeightField {
    #[inline]
    pub(in super::super) fn on_ray(
        &self,
        origin: DVec3,
        along: DVec3,
        reach: f64,
        limit: f64,
        visit: &mut Visit,
    ) {
        let limit = self.surface_on_ray(origin, along, reach, limit, visit);
        // No wall is farther from the origin than this.
        let end = origin + along * limit.min(reach + origin.length());
        let path = DAabb::of([origin, end]).grown(PADDING_RAY * reach);
        if limit >= 0.0 && self.may_have_walls_in(path) {
            let ray = RoundedRay::new(origin, along, reach, Vec3::ONE);
            let level = level();
            let test: &Test =
                &|node, limit| dispatch!(level, simd => node.on_ray(simd, &ray, limit));
            self.walls(test, rounded_limit(limit), visit);
        }
    }

    /// Returns the ray's new length.
    #[inline(always)]
    fn surface_on_ray(
        &self,
        origin: DVec3,
        along: DVec3,
        reach: f64,
        mut limit: f64,
        visit: &mut Visit,
    ) -> f64 {
        let padding = self.per_scale.abs() * (PADDING_RAY * (reach + origin.abs().element_sum()));
        let origin = origin * self.per_scale;
        let speed = along * self.per_scale;
        if let Some(HalfCell { cell, heights, half }) = self.only_crossing(origin, speed, padding) {
            let triangle = self.triangle(cell, &heights, half);
            return limit.min(visit(triangle, self.number(cell, half), 0.0));
        }
        let ray = GridRay {
            x: Axis::new(origin.x, speed.x, padding.x),
            y: Axis::new(origin.y, speed.y, padding.y),
            z: Axis::new(origin.z, speed.z, padding.z),
            diagonal: Axis::new(origin.x - origin.z, speed.x - speed.z, padding.x + padding.z),
        };
        let span = ray.x.clip([0.0, limit], [0.0, self.cells.x.into()]);
        let span = ray.z.clip(span, [0.0, self.cells.y.into()]);
        let Some(span) = ray.clip_to_heights(span, self.range) else { return limit };
        let last = self.cells - 1;
        ray.walk(SIDE, [UVec2::ZERO, last / SIDE], span, &mut limit, |place, span, limit| {
            let (range, tile) = self.tile(place);
            let Some(span) = ray.clip_to_heights(span, range) else { return };
            let cells = [place * SIDE, (place * SIDE + SIDE - 1).min(last)];
            ray.walk(
                1,
                cells,
                span,
                limit,
                #[inline(always)]
                |cell, span, limit| {
                    let heights = cell_heights(tile, cell);
                    if ray.is_over(&heights, span) || is_hole(&heights) {
                        return;
                    }
                    let meets =
                        |half: usize| u32::from(ray.meets(cell, &heights, half, span)) << half;
                    for half in crate::bvh::lanes(meets(0) | meets(1)) {
                        if *limit >= 0.0 {
                            let triangle = self.triangle(cell, &heights, half);
                            *limit = visit(triangle, self.number(cell, half), span[0]);
                        }
                    }
                },
            );
        });
        limit
    }

    /// The half of a cell in which a whole line crosses the surface, if it is sure to touch no other.
    #[inline(always)]
    fn only_crossing(&self, origin: DVec3, speed: DVec3, padding: DVec3) -> Option<HalfCell> {
        // How far the line moves across the grid as it rises by one.
        let drift = speed.xz() / speed.y;
        let last = self.cells - 1;
        let at = |height: f64| origin.xz() + drift * (height - origin.y);
        let inset = NEWTON_INSET * (padding.x + padding.z + padding.y * drift.abs().element_sum());
        let [low, high] = self.range.map(f64::from);
        let page_of = |point: DVec2| point.as_uvec2().min(last) / (SIDE * SIDE);
        let page = page_of(at(low).min(at(high)) - inset);
        let rise = f64::from(self.pages[self.page_index(page)].rise);
        let is_steep = rise * drift.abs().element_sum() < 0.5;
        if !is_steep || page != page_of(at(low).max(at(high)) + inset) {
            return None;
        }
        let mut point = at(low.midpoint(high));
        for _ in 0..NEWTON_STEPS {
            let cell = point.as_uvec2().min(last);
            let corner = cell.as_dvec2();
            let heights = cell_heights(self.tile(cell / SIDE).1, cell);
            let half = usize::from(point.x - corner.x < point.y - corner.y);
            let slope = slope(&heights, half);
            let above = heights[0][0] - origin.y + slope.dot(origin.xz() - corner);
            point = origin.xz() + drift * (above / (1.0 - slope.dot(drift)));
            let within = (point - corner).to_array();
            let (longer, shorter) = (within[half], within[1 - half]);
            if (shorter > inset) & (longer - shorter > inset) & (1.0 - longer > inset) {
                return (!is_hole(&heights)).then_some(HalfCell { cell, heights, half });
            }
        }
        None
    }
}
