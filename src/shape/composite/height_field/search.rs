//! The triangles of a height field that are near a volume or its path.
//!
//! The rectangle under the volume is cut into at most eight, again and again, down to blocks of
//! 2 × 2 cells. Those pieces, and a block's eight triangles, are culled as a mesh's are.

use std::array::from_fn;

use fearless_simd::dispatch;
use glam::{DVec3, UVec2, Vec3, Vec3Swizzles};

use super::{HALVES, HeightField, NO_RANGE, Range, SIDE, Tile, cell_heights, widened};
use crate::bvh::{WIDTH, lanes};
use crate::math::DAabb;
use crate::shape::composite::node::{Hits, Node, Test, in_order, rounded_limit};
use crate::shape::composite::probe::RoundedProbe;
use crate::shape::composite::triangles::Triangles;
use crate::shape::composite::{ListedTriangle, PartGeometry, TriangleList, Visit};
use crate::util::simd::level;

/// Blocks along a tile.
const BLOCKS: u32 = SIDE / 2;

/// The first and the last block of a rectangle.
type Blocks = [UVec2; 2];

struct Search<'s, 'v, 'a> {
    field: &'s HeightField,
    cull_boxes: &'s Test<'s>,
    cull_triangles: &'s dyn Fn(&Block, f32) -> Hits,
    visit: &'s mut Visit<'v, 'a>,
}

/// The three columns and rows of a block, and its heights, in single precision.
struct Block {
    x: [f32; 3],
    y: [[f32; 3]; 3],
    z: [f32; 3],
}

impl HeightField {
    pub(in super::super) fn near(&self, probe: &RoundedProbe, limit: f64, visit: &mut Visit) {
        let level = level();
        let limit = rounded_limit(limit);
        Search {
            field: self,
            cull_boxes: &|node, limit| dispatch!(level, simd => node.near(simd, Vec3::ONE, probe, limit)),
            cull_triangles: &|block, limit| {
                dispatch!(level, simd => block.triangles().near(simd, Vec3::ONE, probe, limit))
            },
            visit,
        }
        .within(aabb(probe).grown(limit.max(0.0).into()), limit);
    }

    /// See `Composite::list_triangles`.
    pub(in super::super) fn list_triangles(
        &self,
        probe: &RoundedProbe,
        limit: f64,
        list: &mut TriangleList,
    ) -> Option<()> {
        let limit = rounded_limit(limit);
        let aabb = aabb(probe).grown(limit.into());
        let blocks @ [first, last] = self.blocks_under(aabb);
        let count = (last - first + 1).as_usizevec2();
        if count.x.saturating_mul(count.y) > list.capacity() || self.may_have_walls_in(aabb) {
            return None;
        }
        dispatch!(level(), simd => {
            for place in super::rectangle(blocks) {
                let tile = self.tile(place / BLOCKS).1;
                let triangles = self.block(tile, place).triangles();
                let (hits, _) = triangles.near(simd, Vec3::ONE, probe, limit);
                for lane in lanes(hits) {
                    let triangle = self.triangle_of(tile, place, lane);
                    if let Some((PartGeometry::Triangle { corners, .. }, index)) = triangle {
                        list.try_push(ListedTriangle { corners, index }).ok()?;
                    }
                }
            }
            Some(())
        })
    }

    #[inline(always)]
    fn blocks_under(&self, aabb: DAabb) -> Blocks {
        let (p, q) = (aabb.min.xz() * self.per_scale.xz(), aabb.max.xz() * self.per_scale.xz());
        let block = |place: glam::DVec2| place.as_uvec2().min(self.cells - 1) / 2;
        [block(p.min(q)), block(p.max(q))]
    }

    #[inline(always)]
    fn block(&self, tile: &Tile, place: UVec2) -> Block {
        let lines =
            |first: u32, scale: f64| from_fn(|k| (f64::from(2 * first + k as u32) * scale) as f32);
        let heights = block_heights(tile, place);
        let y = from_fn(|z| from_fn(|x| (f64::from(heights[z][x]) * self.scale.y) as f32));
        Block { x: lines(place.x, self.scale.x), y, z: lines(place.y, self.scale.z) }
    }

    /// The triangle in one lane of a block, and its number, unless its cell is a hole.
    #[inline(always)]
    fn triangle_of<'a>(
        &self,
        tile: &Tile,
        block: UVec2,
        lane: usize,
    ) -> Option<(PartGeometry<'a>, u32)> {
        let cell = block * 2 + UVec2::new(lane as u32 / 2 % 2, lane as u32 / 4);
        let heights = cell_heights(tile, cell);
        if super::is_hole(&heights) {
            return None;
        }
        Some((self.triangle(cell, &heights, lane % 2), self.number(cell, lane % 2)))
    }

    pub(in super::super) fn along(
        &self,
        probe: &RoundedProbe,
        motion: DVec3,
        limit: f64,
        visit: &mut Visit,
    ) {
        let level = level();
        let limit = rounded_limit(limit);
        let start = aabb(probe);
        let shift = motion * f64::from(limit.max(0.0));
        Search {
            field: self,
            cull_boxes: &|node, limit| dispatch!(level, simd => node.along(simd, Vec3::ONE, probe, limit)),
            cull_triangles: &|block, limit| {
                dispatch!(level, simd => block.triangles().along(simd, Vec3::ONE, probe, limit))
            },
            visit,
        }
        .within(start.union(DAabb { min: start.min + shift, max: start.max + shift }), limit);
    }

    /// A range that holds the heights of a rectangle: that of the smallest block, tile or page around it.
    #[inline(always)]
    fn range_of(&self, [first, last]: Blocks) -> Range {
        let differences = (first ^ last).max_element();
        if differences == 0 {
            let rows = block_heights(self.tile(first / BLOCKS).1, first);
            rows.as_flattened().iter().map(|&height| [height; 2]).fold(NO_RANGE, widened)
        } else if differences < BLOCKS {
            self.tile(first / BLOCKS).0
        } else if differences < BLOCKS * SIDE {
            self.pages[self.page_index(first / (BLOCKS * SIDE))].range
        } else {
            self.range
        }
    }
}

#[inline(always)]
fn aabb(probe: &RoundedProbe) -> DAabb {
    DAabb { min: probe.path.min.as_dvec3(), max: probe.path.max.as_dvec3() }
}

#[inline(always)]
fn block_heights(tile: &Tile, block: UVec2) -> [[f32; 3]; 3] {
    let (x, z) = ((block.x % BLOCKS * 2) as usize, (block.y % BLOCKS * 2) as usize);
    from_fn(|row| from_fn(|column| tile[z + row][x + column]))
}

/// Along each axis, the least power of two at whose multiples a rectangle can be cut into at most eight
/// pieces. With such cuts the pieces come to lie in pages and tiles.
#[inline]
fn piece_shifts([first, last]: Blocks) -> UVec2 {
    let size = last - first;
    let max_pieces = if size.x < size.y { UVec2::new(2, 4) } else { UVec2::new(4, 2) };
    let shift = |axis: usize| {
        let mut shift = 0;
        while (last[axis] >> shift) - (first[axis] >> shift) >= max_pieces[axis] {
            shift += 1;
        }
        shift
    };
    UVec2::new(shift(0), shift(1))
}

impl Search<'_, '_, '_> {
    #[inline(always)]
    fn within(&mut self, aabb: DAabb, limit: f32) {
        let limit = self.surface(aabb, limit);
        if limit >= 0.0 && self.field.may_have_walls_in(aabb) {
            self.field.walls(self.cull_boxes, limit, self.visit);
        }
    }

    #[inline(always)]
    fn surface(&mut self, aabb: DAabb, mut limit: f32) -> f32 {
        let per_scale = self.field.per_scale;
        let blocks @ [first, last] = self.field.blocks_under(aabb);
        if (last - first).max_element() > 1 {
            return self.rectangle(blocks, limit);
        }
        // So few blocks cost less to test than to bound.
        let lowest = (aabb.min.y * per_scale.y).min(aabb.max.y * per_scale.y);
        for block in super::rectangle(blocks) {
            if limit >= 0.0 && lowest <= self.field.tile(block / BLOCKS).0[1].into() {
                limit = self.block(block, limit);
            }
        }
        limit
    }

    fn rectangle(&mut self, [first, last]: Blocks, limit: f32) -> f32 {
        let field = self.field;
        let shift = piece_shifts([first, last]);
        let mut node = Node::default();
        let mut pieces = [[first; 2]; WIDTH];
        let mut lane = 0;
        for z in first.y >> shift.y..(last.y >> shift.y) + 1 {
            for x in first.x >> shift.x..(last.x >> shift.x) + 1 {
                let place = UVec2::new(x, z);
                let piece = [(place << shift).max(first), (((place + 1) << shift) - 1).min(last)];
                let [low, high] = field.range_of(piece);
                let corner = |block: UVec2, height: f32| {
                    let sample = (block * 2).as_dvec2();
                    (DVec3::new(sample.x, height.into(), sample.y) * field.scale).as_vec3()
                };
                if low <= high {
                    let (p, q) = (corner(piece[0], low), corner(piece[1] + 1, high));
                    node.set(lane, [p.min(q), p.max(q)]);
                    pieces[lane] = piece;
                    lane += 1;
                }
            }
        }
        node.search(self.cull_boxes, limit, |lane, _, limit| match pieces[lane] {
            [first, last] if first == last => self.block(first, limit),
            piece => self.rectangle(piece, limit),
        })
    }

    #[inline(always)]
    fn block(&mut self, place: UVec2, limit: f32) -> f32 {
        let field = self.field;
        let tile = field.tile(place / BLOCKS).1;
        let hits = (self.cull_triangles)(&field.block(tile, place), limit);
        in_order(hits, limit, |lane, cost, limit| match field.triangle_of(tile, place, lane) {
            Some((triangle, number)) => rounded_limit((self.visit)(triangle, number, cost.into())),
            None => limit,
        })
    }
}

impl Block {
    /// A lane's bits choose the half of a cell, its column and its row.
    #[inline(always)]
    fn triangles(&self) -> Triangles {
        let mut all = Triangles::default();
        for (corner, [xs, ys, zs]) in all.corners.iter_mut().enumerate() {
            for lane in 0..WIDTH {
                let [x, z] = HALVES[lane % 2][corner];
                let (x, z) = (x + lane / 2 % 2, z + lane / 4);
                xs[lane] = self.x[x];
                ys[lane] = self.y[z][x];
                zs[lane] = self.z[z];
            }
        }
        all
    }
}
