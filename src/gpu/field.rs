//! Height fields as the shaders hold them; `shaders/shape/field.wgsl` shows the layout.
//!
//! Versions of a field share the tiles and pages that an edit has not changed, here as on the CPU. So an edit
//! adds only those that it has changed, and a new record.

use std::collections::HashMap;

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::geometry::{IS_FIELD, RECORD_ROWS};
use super::numbers::wgsl_constants;
use super::rows::{Batch, Row, row};
use crate::error::{Error, ErrorKind, Result};
use crate::math::tolerance::PADDING_NODE;
use crate::shape::{FieldTiles, Version};

wgsl_constants!("shape/field", u32: FIELD_PAGE_HEIGHT CODE_BITS CELL IS_GROUND IN_FIELD SLOT_SHIFT);
wgsl_constants!("shape/field", usize: FIELD_TILE_ROWS TILE_RANGES TILE_CELLS TILE_HEIGHTS);

const SIDE: usize = FieldTiles::SIDE as usize;
/// The most pages that a cursor has bits for, and the most tiles that a triangle's record has.
const MAX_PAGES: usize = (IN_FIELD >> (CODE_BITS + 2 * FIELD_PAGE_HEIGHT)) as usize;
const MAX_SLOTS: usize = (IN_FIELD >> SLOT_SHIFT) as usize;
/// The steps from a cell to the cells beyond its four walls, in the order of the walls' numbers.
const ACROSS: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

/// A node over tiles or pages. With no ground its box is inside out.
#[derive(Clone, Copy, Debug)]
struct Node {
    min: Vec3,
    max: Vec3,
    /// A tile's slot, or a page's row.
    link: usize,
}

impl Node {
    const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY, link: 0 };

    fn has_ground(&self) -> bool {
        self.min.x <= self.max.x
    }

    fn around(nodes: &[Self]) -> Self {
        let join = |all: Self, it: &Self| Self {
            min: all.min.min(it.min),
            max: all.max.max(it.max),
            link: 0,
        };
        nodes.iter().fold(Self::EMPTY, join)
    }

    fn rows(&self) -> [Row; 2] {
        if self.has_ground() {
            [row(self.min.into(), self.link), row(self.max.into(), 1)]
        } else {
            Default::default()
        }
    }
}

/// All that the rows of a tile or a page depend on.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    place: IVec2,
    /// Its own address, and those of the neighbours whose holes may give it walls.
    addresses: [usize; 5],
    cells: UVec2,
    scale_and_depth: [u64; 4],
}

impl Key {
    fn new(field: FieldTiles, place: IVec2, version: impl Fn(IVec2) -> Version) -> Self {
        let mut addresses = [version(place).address; 5];
        for (address, across) in addresses[1..].iter_mut().zip(ACROSS) {
            let neighbour = version(place + across);
            *address = if neighbour.has_holes { neighbour.address } else { 0 };
        }
        let scale_and_depth = field.scale().extend(field.depth()).to_array().map(f64::to_bits);
        Self { place, addresses, cells: field.cells(), scale_and_depth }
    }
}

/// The tiles and pages that are on the device. Their fields must be kept alive, or an address could be used again.
#[derive(Debug, Default)]
pub(super) struct Fields {
    tiles: HashMap<Key, Node>,
    pages: HashMap<Key, Node>,
}

impl Fields {
    /// Adds what the device lacks of a field whose `record` has no tree yet, and returns the record's row.
    pub(super) fn add(
        &mut self,
        field: FieldTiles,
        record: &[Row],
        batch: &mut Batch,
    ) -> Result<usize> {
        let across = (field.cells() - 1) / (SIDE * SIDE) as u32 + 1;
        let places = (0..across.y).flat_map(|y| (0..across.x).map(move |x| UVec2::new(x, y)));
        let mut places = Vec::from_iter(places);
        places.sort_unstable_by_key(|&place| morton_index(place));
        let mut pages = Vec::new();
        for place in places {
            let page = self.page(field, place.as_ivec2(), batch)?;
            if page.has_ground() {
                pages.push(page);
            }
            if pages.len() > MAX_PAGES {
                return Err(too_large());
            }
        }
        let mut rows = record[..RECORD_ROWS].to_vec();
        if pages.is_empty() {
            // It is then a composite with no parts.
            rows[0][3] &= !IS_FIELD;
            return batch.push(&rows);
        }
        let end = (pages.len() as u32) << (CODE_BITS + 2 * FIELD_PAGE_HEIGHT);
        let depth = write_heap(pages, &mut rows);
        let start = CELL - FIELD_PAGE_HEIGHT - depth;
        rows[3][2..].copy_from_slice(&[end, start]);
        batch.push(&rows)
    }

    fn page(&mut self, field: FieldTiles, place: IVec2, batch: &mut Batch) -> Result<Node> {
        let key = Key::new(field, place, |place| field.page_version(place));
        if let Some(&page) = self.pages.get(&key) {
            return Ok(page);
        }
        let tile = |index| self.tile(field, place * SIDE as i32 + morton_place(index), batch);
        let tiles = (0..SIDE * SIDE).map(tile).collect::<Result<Vec<_>>>()?;
        let mut page = Node::around(&tiles);
        if page.has_ground() {
            let mut rows = Vec::new();
            write_heap(tiles, &mut rows);
            page.link = batch.push(&rows)?;
        }
        self.pages.insert(key, page);
        Ok(page)
    }

    fn tile(&mut self, field: FieldTiles, place: IVec2, batch: &mut Batch) -> Result<Node> {
        if (place.as_uvec2() * SIDE as u32).cmpge(field.cells()).any() {
            return Ok(Node::EMPTY);
        }
        let key = Key::new(field, place, |place| field.tile_version(place));
        if let Some(&tile) = self.tiles.get(&key) {
            return Ok(tile);
        }
        let (words, mut tile) = Tile::new(field, place).lay_out();
        if tile.has_ground() {
            batch.align(FIELD_TILE_ROWS);
            tile.link = batch.push(bytemuck::cast_slice(&words))? / FIELD_TILE_ROWS;
            if tile.link >= MAX_SLOTS {
                return Err(too_large());
            }
        }
        self.tiles.insert(key, tile);
        Ok(tile)
    }
}

fn too_large() -> Error {
    let limit = format!(
        "a height field may have {MAX_PAGES} squares of 256 × 256 cells, and all of them 800 MB"
    );
    Error::new(ErrorKind::BodyLimit, format!("in the shaders {limit}: use fewer samples"))
}

fn morton_index(place: UVec2) -> u64 {
    let bit = |k: u32| u64::from(((place.x >> k) & 1) | (((place.y >> k) & 1) << 1)) << (2 * k);
    (0..u32::BITS).map(bit).sum()
}

/// The column and row of a cell within its tile, or of a tile within its page.
fn morton_place(index: usize) -> IVec2 {
    let every_other = |bits: usize| {
        ((bits & 1) | ((bits >> 1) & 2) | ((bits >> 2) & 4) | ((bits >> 3) & 8)) as i32
    };
    IVec2::new(every_other(index), every_other(index >> 1))
}

/// Adds the levels of a quadtree over some nodes, from its root down, and returns its depth.
fn write_heap(nodes: Vec<Node>, rows: &mut Vec<Row>) -> u32 {
    debug_assert!(!nodes.is_empty());
    if nodes.len() == 1 {
        rows.extend(nodes[0].rows());
        return 0;
    }
    let start = rows.len();
    let depth = 1 + write_heap(nodes.chunks(4).map(Node::around).collect(), rows);
    // The levels above are full.
    rows.resize(start + 2 * (4_usize.pow(depth) / 3), Row::default());
    rows.extend(nodes.iter().flat_map(Node::rows));
    depth
}

/// Whether each cell of a tile and of the ring around it is ground, but for the ring's corners.
fn ground_around(field: FieldTiles, place: IVec2) -> [[bool; SIDE + 2]; SIDE + 2] {
    let mut ground = [[false; SIDE + 2]; SIDE + 2];
    for step in [IVec2::ZERO].into_iter().chain(ACROSS) {
        let heights = field.heights(place + step);
        // The cells of that tile which are in the ring, and where its first cell lies there.
        let shared = |step: i32| match step {
            -1 => SIDE - 1..SIDE,
            0 => 0..SIDE,
            _ => 0..1,
        };
        let first = step * SIDE as i32 + 1;
        for z in shared(step.y) {
            for x in shared(step.x) {
                let corners =
                    [heights[z][x], heights[z][x + 1], heights[z + 1][x], heights[z + 1][x + 1]];
                let at = first + IVec2::new(x as i32, z as i32);
                ground[at.y as usize][at.x as usize] = !corners.into_iter().any(f32::is_nan);
            }
        }
    }
    ground
}

/// One tile of a field, with its heights scaled.
struct Tile<'a> {
    field: FieldTiles<'a>,
    place: IVec2,
    /// By row and then column. A hole has a height of 0.
    heights: [[f32; SIDE + 1]; SIDE + 1],
    /// See [`ground_around`].
    ground: [[bool; SIDE + 2]; SIDE + 2],
    depth: f32,
}

impl<'a> Tile<'a> {
    fn new(field: FieldTiles<'a>, place: IVec2) -> Self {
        let scale = field.scale().y;
        let scaled =
            |height: f32| if height.is_nan() { 0.0 } else { (f64::from(height) * scale) as f32 };
        Self {
            field,
            place,
            heights: field.heights(place).map(|row| row.map(scaled)),
            ground: ground_around(field, place),
            depth: field.depth() as f32,
        }
    }

    fn is_ground(&self, cell: IVec2) -> bool {
        self.ground[(cell.y + 1) as usize][(cell.x + 1) as usize]
    }

    /// A bit for each side of a cell on which the ground ends in a wall.
    fn walls(&self, cell: IVec2) -> u8 {
        let has_wall = |side: &usize| self.depth != 0.0 && !self.is_ground(cell + ACROSS[*side]);
        (0..ACROSS.len()).filter(has_wall).map(|side| 1 << side).sum()
    }

    /// The least and the greatest height of a cell's triangles, those of its walls included.
    fn range(&self, cell: IVec2, walls: u8) -> Vec2 {
        let (x, z) = (cell.x as usize, cell.y as usize);
        let (near, far) = (&self.heights[z], &self.heights[z + 1]);
        let corners = glam::vec4(near[x], near[x + 1], far[x], far[x + 1]);
        let drop = if walls == 0 { 0.0 } else { self.depth };
        Vec2::new(corners.min_element() - drop.max(0.0), corners.max_element() - drop.min(0.0))
    }

    /// The column and row of its first cell in the field.
    fn first_cell(&self) -> UVec2 {
        self.place.as_uvec2() * SIDE as u32
    }

    /// The least and the greatest corner of its box, given the range of its heights.
    fn corners(&self, range: Vec2) -> [Vec3; 2] {
        let first = self.first_cell();
        let last = (first + SIDE as u32).min(self.field.cells());
        let [start, end] = [first, last].map(|it| it.as_vec2() * self.field.scale().xz().as_vec2());
        let (min, max) = (start.min(end), start.max(end));
        [Vec3::new(min.x, range.x, min.y), Vec3::new(max.x, range.y, max.y)]
    }

    /// Its words, and its node with no link yet.
    fn lay_out(&self) -> ([u32; 4 * FIELD_TILE_ROWS], Node) {
        let mut cells = [0_u8; SIDE * SIDE];
        // The range of heights of each 4 × 4 cells, and then of each 8 × 8. With no ground, a range is inside out.
        let mut ranges = [Vec2::new(f32::MAX, f32::MIN); 16 + 4];
        for (index, flags) in cells.iter_mut().enumerate() {
            let cell = morton_place(index);
            if !self.is_ground(cell) {
                continue;
            }
            let walls = self.walls(cell);
            *flags = IS_GROUND as u8 | walls;
            let own = self.range(cell, walls);
            for block in [index / 16, 16 + index / 64] {
                ranges[block] = widened(ranges[block], own);
            }
        }
        let range = ranges.into_iter().fold(ranges[0], widened);
        let [min, max] = self.corners(range);
        let padding = PADDING_NODE * min.abs().max(max.abs()).max_element();

        let mut words = [0; 4 * FIELD_TILE_ROWS];
        let mut put = |start: usize, bytes: &[u8]| {
            bytemuck::cast_slice_mut(&mut words[start..])[..bytes.len()].copy_from_slice(bytes);
        };
        put(0, bytemuck::bytes_of(&self.header(padding)));
        put(TILE_RANGES, bytemuck::cast_slice(&ranges));
        put(TILE_CELLS, &cells);
        put(TILE_HEIGHTS, bytemuck::cast_slice(self.heights.as_flattened()));

        let has_ground = range.x <= range.y;
        let node = if has_ground {
            Node { min: min - padding, max: max + padding, link: 0 }
        } else {
            Node::EMPTY
        };
        (words, node)
    }

    fn header(&self, padding: f32) -> [Row; 2] {
        let scale = self.field.scale();
        let is_mirrored = scale.is_negative_bitmask().count_ones() % 2;
        let first = self.first_cell();
        [
            row(scale.with_y(self.depth.into()), is_mirrored as usize),
            [first.x, first.y, self.field.cells().x, padding.to_bits()],
        ]
    }
}

fn widened(range: Vec2, other: Vec2) -> Vec2 {
    Vec2::new(range.x.min(other.x), range.y.max(other.y))
}
