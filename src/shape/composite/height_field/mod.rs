//! Height fields. Samples are kept in square tiles, and tiles in square pages. Each knows the range of
//! its heights, and is shared by all versions of the field that have not changed it.
//!
//! Places in the grid are (column, row), which are x and z. A cell is named by its least sample.

mod ray;
mod search;
pub(super) mod tiles;
mod walls;

use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3Swizzles};

use super::{Composite, Kind, PartGeometry, is_mirroring};
use crate::math::{BoundingRadii, DAabb};

/// Cells along a tile, and tiles along a page.
const SIDE: u32 = 16;

/// The columns and rows, within a cell, of the corners of its two triangles.
const HALVES: [[[usize; 2]; 3]; 2] = [[[0, 0], [1, 1], [1, 0]], [[0, 0], [0, 1], [1, 1]]];

/// The least and the greatest of some heights.
type Range = [f32; 2];

const NO_RANGE: Range = [f32::INFINITY, f32::NEG_INFINITY];

/// Rows of heights, with NaN for a hole or past the end of the field. The last row and column repeat
/// the first of the next tile, so that each cell is within one.
type Tile = [[f32; SIDE as usize + 1]; SIDE as usize + 1];

static NO_TILE: Tile = [[f32::NAN; SIDE as usize + 1]; SIDE as usize + 1];

#[derive(Clone)]
struct Page {
    tiles: [(Range, Option<Arc<Tile>>); (SIDE * SIDE) as usize],
    /// For each tile, its [`steepness`].
    rises: [f32; (SIDE * SIDE) as usize],
    range: Range,
    /// The greatest of `rises`.
    rise: f32,
}

#[derive(Clone)]
pub(crate) struct HeightField {
    pages: Vec<Arc<Page>>,
    pages_across: u32,
    cells: UVec2,
    range: Range,
    has_holes: bool,
    /// How far the ground reaches below the surface, before scaling.
    pub(super) depth: f64,
    /// The factors from a sample's column, height and row to its place.
    pub(super) scale: DVec3,
    per_scale: DVec3,
}

/// The range that holds both. A NaN in the second changes nothing.
#[inline(always)]
fn widened([min, max]: Range, [low, high]: Range) -> Range {
    [if low < min { low } else { min }, if high > max { high } else { max }]
}

impl HeightField {
    /// A field that is all holes, with at least two samples each way.
    pub fn new(samples: UVec2, spacing: DVec2, depth: f64) -> Self {
        let cells = samples - 1;
        let scale = DVec3::new(spacing.x, 1.0, spacing.y);
        let count = (cells - 1) / (SIDE * SIDE) + 1;
        let tiles = std::array::from_fn(|_| (NO_RANGE, None));
        let page = Arc::new(Page { tiles, rises: [0.0; _], range: NO_RANGE, rise: f32::MAX });
        Self {
            pages: vec![page; count.element_product() as usize],
            pages_across: count.x,
            cells,
            range: NO_RANGE,
            has_holes: true,
            depth,
            scale,
            per_scale: scale.recip(),
        }
    }

    /// The field with the samples from `first` to `last` given by `height`, which is NaN for a hole.
    pub fn changed(&self, [first, last]: [UVec2; 2], height: impl Fn(UVec2) -> f32) -> Composite {
        let mut field = self.clone();
        // A sample on the border of two tiles is in both.
        let first_tile = first.saturating_sub(UVec2::ONE) / SIDE;
        let last_tile = last.min(self.cells - 1) / SIDE;
        for page_place in rectangle([first_tile / SIDE, last_tile / SIDE]) {
            let page = Arc::make_mut(&mut field.pages[self.page_index(page_place)]);
            let page_start = page_place * SIDE;
            let tiles = [first_tile.max(page_start), last_tile.min(page_start + SIDE - 1)];
            for place in rectangle(tiles) {
                let corner = place * SIDE;
                let (range, tile) = &mut page.tiles[tile_index(place)];
                let tile = Arc::make_mut(tile.get_or_insert_with(|| Arc::new(NO_TILE)));
                for sample in rectangle([first.max(corner), last.min(corner + SIDE)]) {
                    let UVec2 { x, y } = sample - corner;
                    tile[y as usize][x as usize] = height(sample);
                }
                *range = tile.as_flattened().iter().map(|&h| [h; 2]).fold(NO_RANGE, widened);
                page.rises[tile_index(place)] = steepness(tile, self.cells - corner);
            }
            page.rise = page.rises.into_iter().fold(0.0, f32::max);
            page.range = page.tiles.iter().map(|tile| tile.0).fold(NO_RANGE, widened);
        }
        field.range = field.pages.iter().map(|page| page.range).fold(NO_RANGE, widened);
        field.has_holes = field.pages.iter().any(|page| page.rise == f32::MAX);
        field.into_composite()
    }

    pub fn with_depth(&self, depth: f64) -> Composite {
        Self { depth, ..self.clone() }.into_composite()
    }

    /// No factor is zero. The ground is mirrored with the surface.
    pub fn scaled(&self, factors: DVec3) -> Composite {
        let scale = self.scale * factors;
        Self { scale, per_scale: scale.recip(), ..self.clone() }.into_composite()
    }

    fn into_composite(self) -> Composite {
        let [low, high] = if self.range == NO_RANGE { [0.0; 2] } else { self.range.map(f64::from) };
        let far = DVec3::new(self.cells.x.into(), high, self.cells.y.into());
        let local_aabb = DAabb::of([DVec3::Y * (low - self.depth) * self.scale, far * self.scale]);
        let extent = BoundingRadii::of_box(local_aabb);
        Composite { kind: Kind::HeightField(Arc::new(self)), local_aabb, extent }
    }

    /// How many columns and rows it has.
    pub fn samples(&self) -> UVec2 {
        self.cells + 1
    }

    /// The distances between the columns and between the rows of a field that is not scaled.
    pub fn spacing(&self) -> Vec2 {
        self.scale.xz().as_vec2()
    }

    /// How far the ground reaches below the surface, before scaling.
    pub fn ground_depth(&self) -> f32 {
        self.depth as f32
    }

    /// The height before scaling. It is `None` for a hole, or beyond the field.
    pub fn height(&self, sample: UVec2) -> Option<f32> {
        let tile = sample.min(self.cells - 1) / SIDE;
        let UVec2 { x, y } = sample - tile * SIDE;
        self.tile(tile).1.get(y as usize)?.get(x as usize).copied().filter(|h| !h.is_nan())
    }

    /// The samples at the corners of each triangle, in the order of the parts.
    pub fn triangles(&self) -> impl Iterator<Item = [UVec2; 3]> + Clone {
        let is_ground = |&cell: &UVec2| !is_hole(&cell_heights(self.tile(cell / SIDE).1, cell));
        rectangle([UVec2::ZERO, self.cells - 1]).filter(is_ground).flat_map(|cell| {
            HALVES.map(|half| half.map(|[x, z]| cell + UVec2::new(x as u32, z as u32)))
        })
    }

    /// Where a sample that is no hole lies.
    pub fn place(&self, sample: UVec2) -> DVec3 {
        let height = self.height(sample).unwrap_or_default();
        DVec3::new(sample.x.into(), height.into(), sample.y.into()) * self.scale
    }

    /// Whether `point`, which is within the field's box, is in the ground.
    #[inline]
    pub(super) fn encloses(&self, point: DVec3) -> bool {
        let point = point * self.per_scale;
        let cell = point.xz().as_uvec2().min(self.cells - 1);
        let heights = cell_heights(self.tile(cell / SIDE).1, cell);
        let within = point.xz() - cell.as_dvec2();
        let surface = heights[0][0] + slope(&heights, usize::from(within.x < within.y)).dot(within);
        !is_hole(&heights) && (0.0..self.depth).contains(&(surface - point.y))
    }

    #[inline(always)]
    fn page_index(&self, page: UVec2) -> usize {
        (page.y * self.pages_across + page.x) as usize
    }

    #[inline(always)]
    fn tile(&self, place: UVec2) -> (Range, &Tile) {
        let (range, tile) = &self.pages[self.page_index(place / SIDE)].tiles[tile_index(place)];
        (*range, tile.as_deref().unwrap_or(&NO_TILE))
    }

    /// The number of one half of a cell.
    #[inline(always)]
    fn number(&self, cell: UVec2, half: usize) -> u32 {
        2 * (cell.y * self.cells.x + cell.x) + half as u32
    }

    #[inline(always)]
    fn triangle<'a>(&self, cell: UVec2, heights: &Heights, half: usize) -> PartGeometry<'a> {
        let corner = |k: usize| {
            let [x, z] = HALVES[half][k];
            DVec3::new(f64::from(cell.x + x as u32), heights[z][x], f64::from(cell.y + z as u32))
                * self.scale
        };
        let (a, b, c) = (corner(0), corner(1), corner(2));
        let corners = if is_mirroring(self.scale) { [a, c, b] } else { [a, b, c] };
        PartGeometry::Triangle { corners, one_sided: true }
    }
}

/// The greatest difference between neighbouring samples, in a tile that has at most so many cells each
/// way. A hole counts as a cliff.
fn steepness(tile: &Tile, cells: UVec2) -> f32 {
    let rise = |cell: UVec2| match cell_heights(tile, cell) {
        heights if is_hole(&heights) => f32::MAX,
        heights => slope(&heights, 0).abs().max(slope(&heights, 1).abs()).max_element() as f32,
    };
    rectangle([UVec2::ZERO, cells.min(UVec2::splat(SIDE)) - 1]).map(rise).fold(0.0, f32::max)
}

/// The two rows of heights around a cell.
type Heights = [[f64; 2]; 2];

#[inline(always)]
fn cell_heights(tile: &Tile, cell: UVec2) -> Heights {
    let (x, z) = ((cell.x % SIDE) as usize, (cell.y % SIDE) as usize);
    [[tile[z][x].into(), tile[z][x + 1].into()], [tile[z + 1][x].into(), tile[z + 1][x + 1].into()]]
}

#[inline(always)]
fn is_hole([[a, b], [c, d]]: &Heights) -> bool {
    (a + b + c + d).is_nan()
}

/// How one half of a cell rises along x and z.
#[inline(always)]
fn slope(heights: &Heights, half: usize) -> DVec2 {
    DVec2::new(heights[half][1] - heights[half][0], heights[1][1 - half] - heights[0][1 - half])
}

/// A tile's place in its page.
#[inline(always)]
fn tile_index(tile: UVec2) -> usize {
    (tile.y % SIDE * SIDE + tile.x % SIDE) as usize
}

/// The places from the first to the last, row by row.
#[inline(always)]
fn rectangle([first, last]: [UVec2; 2]) -> impl Iterator<Item = UVec2> + Clone {
    (first.y..last.y + 1).flat_map(move |y| (first.x..last.x + 1).map(move |x| UVec2::new(x, y)))
}
