//! The rows of the buffer of shapes; `shaders/shape/rows.wgsl` shows what they hold.

use glam::DVec3;

use crate::error::{Error, ErrorKind, Result};

/// A vector and a word, or four words.
pub(crate) type Row = [u32; 4];

pub(super) fn row(vector: DVec3, word: usize) -> Row {
    let [x, y, z] = vector.as_vec3().to_array().map(f32::to_bits);
    [x, y, z, word as u32]
}

pub(super) fn check_rows(rows: usize, max_rows: usize) -> Result<()> {
    if rows <= max_rows {
        return Ok(());
    }
    let bytes = max_rows * size_of::<Row>();
    let remedy = "use fewer parts, or a device with a larger `max_storage_buffer_binding_size`";
    let message = format!("the shapes are over this device's limit of {bytes} bytes: {remedy}");
    Err(Error::new(ErrorKind::BodyLimit, message))
}

/// Rows that are to be written to the buffer together.
pub(super) struct Batch {
    /// The row of the buffer at which they start.
    pub first: usize,
    pub rows: Vec<Row>,
    /// The most rows that the buffer may then hold.
    max_rows: usize,
}

impl Batch {
    pub(super) fn new(first: usize, max_rows: usize) -> Self {
        Self { first, rows: Vec::new(), max_rows }
    }

    pub(super) fn end(&self) -> usize {
        self.first + self.rows.len()
    }

    /// Returns the row of the buffer at which `rows` start.
    pub(super) fn push(&mut self, rows: &[Row]) -> Result<usize> {
        let start = self.end();
        check_rows(start + rows.len(), self.max_rows)?;
        self.rows.extend(rows);
        Ok(start)
    }

    /// Makes the next rows start at a multiple of `rows`.
    pub(super) fn align(&mut self, rows: usize) {
        self.rows.resize(self.end().next_multiple_of(rows) - self.first, Row::default());
    }
}
