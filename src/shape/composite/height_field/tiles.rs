//! A read-only view of a height field's tiles, by which a copy of the field can follow its edits.

use std::sync::Arc;

use glam::{DVec3, IVec2, UVec2};

use super::{HeightField, NO_TILE, SIDE, Tile, tile_index};
use crate::shape::composite::{Composite, Kind};

/// Places of tiles and pages may lie beyond the field, where all is hole.
#[derive(Clone, Copy)]
pub(crate) struct FieldTiles<'a>(&'a HeightField);

/// Tells a tile or a page from every other, while a field that has it lives.
#[derive(Clone, Copy, Default)]
pub(crate) struct Version {
    pub address: usize,
    /// Whether a cell of it that is within the field is a hole.
    pub has_holes: bool,
}

impl Composite {
    pub fn field_tiles(&self) -> Option<FieldTiles<'_>> {
        let Kind::HeightField(field) = &self.kind else { return None };
        Some(FieldTiles(field))
    }
}

impl<'a> FieldTiles<'a> {
    /// Cells along a tile, and tiles along a page.
    pub const SIDE: u32 = SIDE;

    pub fn cells(self) -> UVec2 {
        self.0.cells
    }

    /// The factors from a sample's column, height and row to its place.
    pub fn scale(self) -> DVec3 {
        self.0.scale
    }

    /// How far the ground reaches along -Y.
    pub fn depth(self) -> f64 {
        self.0.depth * self.0.scale.y
    }

    /// Rows of heights before scaling, with NaN for a hole.
    pub fn heights(self, tile: IVec2) -> &'a Tile {
        self.within(tile, SIDE).map_or(&NO_TILE, |tile| self.0.tile(tile).1)
    }

    pub fn tile_version(self, tile: IVec2) -> Version {
        self.within(tile, SIDE).map_or_else(Version::default, |tile| {
            let page = &self.0.pages[self.0.page_index(tile / SIDE)];
            let address = std::ptr::from_ref(self.0.tile(tile).1).addr();
            Version { address, has_holes: page.rises[tile_index(tile)] == f32::MAX }
        })
    }

    pub fn page_version(self, page: IVec2) -> Version {
        self.within(page, SIDE * SIDE).map_or_else(Version::default, |page| {
            let page = &self.0.pages[self.0.page_index(page)];
            Version { address: Arc::as_ptr(page).addr(), has_holes: page.rise == f32::MAX }
        })
    }

    /// The place of a square of so many cells each way, if it has any of the field's.
    fn within(self, place: IVec2, side: u32) -> Option<UVec2> {
        UVec2::try_from(place).ok().filter(|place| (place * side).cmplt(self.0.cells).all())
    }
}
