//! One field of each row of a host's buffer.

use std::marker::PhantomData;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::gpu::numbers::wgsl_constants;
use crate::gpu::{Binding, COLUMNS, ColumnParams, Columns, Gpu, Params};
use crate::math::{Space, check_length};

wgsl_constants!("input/columns", pub(super) usize:
    FIRST SECOND SPACES MASKS LAYERS SHAPES SCALES MARGINS OWNERS REACHES RADII EXCLUDED);

/// One value for each body or agent: a field of a struct in a storage buffer, or the same for all.
///
/// An `f32` or a `u32` converts into a column that has that value in every row.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a, T>(Place<'a>, PhantomData<T>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Place<'a> {
    Buffer { buffer: &'a wgpu::Buffer, offset: u64, stride: u64 },
    Uniform(u32),
}

impl<'a, T> Column<'a, T> {
    /// The values `offset` bytes into `buffer`, and then every `stride` bytes. Both are multiples
    /// of 4, and the buffer has the `STORAGE` usage. A stride of 0 shares one number between all rows;
    /// vectors must not overlap, but for the origin or direction of rays.
    pub fn new(buffer: &'a wgpu::Buffer, offset: u64, stride: u64) -> Self {
        Self(Place::Buffer { buffer, offset, stride }, PhantomData)
    }

    pub(super) fn field(self, name: &'static str) -> Field<'a> {
        Field {
            name,
            place: self.0,
            bytes: size_of::<T>() as u64,
            can_be_shared: size_of::<T>() == 4,
        }
    }
}

impl From<f32> for Column<'_, f32> {
    fn from(value: f32) -> Self {
        Self(Place::Uniform(value.to_bits()), PhantomData)
    }
}

impl From<u32> for Column<'_, u32> {
    fn from(value: u32) -> Self {
        Self(Place::Uniform(value), PhantomData)
    }
}

/// A column with the name that errors call it by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field<'a> {
    name: &'static str,
    place: Place<'a>,
    bytes: u64,
    can_be_shared: bool,
}

impl Field<'_> {
    pub(super) fn uniform(name: &'static str, value: u32) -> Self {
        Column::from(value).field(name)
    }

    /// Allows a stride of 0.
    pub(super) fn shared(self) -> Self {
        Self { can_be_shared: true, ..self }
    }

    /// The value of every row, if this is a uniform length.
    pub(super) fn uniform_length(&self) -> Option<f32> {
        match self.place {
            Place::Uniform(bits) => Some(f32::from_bits(bits)),
            Place::Buffer { .. } => None,
        }
    }

    pub(super) fn is_always(&self, value: u32) -> bool {
        matches!(self.place, Place::Uniform(own) if own == value)
    }

    /// Checks that `rows` rows can be read. Returns the binding, unless the column is in no buffer, and where the column
    /// is in it. The slot is left to the caller.
    fn bind(&self, gpu: &Gpu, rows: usize) -> Result<(Option<Binding>, ColumnParams)> {
        let (buffer, offset, stride) = match self.place {
            Place::Buffer { buffer, offset, stride } if rows > 0 => (buffer, offset, stride),
            Place::Buffer { .. } => return Ok((None, ColumnParams::uniform(0))),
            Place::Uniform(value) => return Ok((None, ColumnParams::uniform(value))),
        };
        self.check_layout(buffer, offset, stride)?;
        let last_row = stride.saturating_mul(rows as u64 - 1).saturating_add(offset);
        let end = last_row.saturating_add(self.bytes);
        if end > buffer.size() {
            let value = format!("in a buffer of {} bytes", buffer.size());
            let remedy =
                format!("{rows} rows at offset {offset} with stride {stride} need {end} bytes");
            return Err(Error::invalid(self.name, value, &remedy));
        }
        let binding = self.binding(gpu, buffer, offset..end)?;
        let column = ColumnParams {
            offset: ((offset - binding.offset) / 4) as u32,
            stride: (stride / 4) as u32,
            words: (self.bytes / 4) as u32,
            ..ColumnParams::default()
        };
        Ok((Some(binding), column))
    }

    fn check_layout(&self, buffer: &wgpu::Buffer, offset: u64, stride: u64) -> Result<()> {
        if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            let value = format!("in a buffer with {:?}", buffer.usage());
            return Err(Error::invalid(self.name, value, "create it with `BufferUsages::STORAGE`"));
        }
        let layout = || format!("at offset {offset} with stride {stride}");
        if !offset.is_multiple_of(4) || !stride.is_multiple_of(4) {
            return Err(Error::invalid(self.name, layout(), "use multiples of 4 bytes"));
        }
        if stride < self.bytes && !(stride == 0 && self.can_be_shared) {
            let remedy = format!("each takes {} bytes; the offset comes first", self.bytes);
            return Err(Error::invalid(self.name, layout(), &remedy));
        }
        Ok(())
    }

    /// A binding that covers these `bytes` of the buffer.
    fn binding(&self, gpu: &Gpu, buffer: &wgpu::Buffer, bytes: Range<u64>) -> Result<Binding> {
        let max_size = gpu.max_per_binding::<u8>() as u64;
        let alignment = u64::from(gpu.limits().min_storage_buffer_offset_alignment);
        // Columns that are bound from their buffer's start share one binding.
        let start = if bytes.end <= max_size { 0 } else { bytes.start - bytes.start % alignment };
        if bytes.end - start > max_size {
            let value = format!("spread over {} bytes", bytes.end - start);
            let remedy = format!(
                "one binding holds {max_size}, so use fewer rows, a smaller stride or higher limits"
            );
            return Err(Error::invalid(self.name, value, &remedy));
        }
        // All that follows is bound, so that a changing row count needs no new bind group.
        let size = (buffer.size() - start).min(max_size) & !3;
        debug_assert!(bytes.end <= start + size);
        Ok(Binding { buffer: buffer.clone(), offset: start, size })
    }
}

/// The rows of a source: its columns by their numbers in `shaders/input/columns.wgsl`, and its live count.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows<'a> {
    pub count: usize,
    fields: [Field<'a>; COLUMNS],
    live_count: Option<Field<'a>>,
}

impl<'a> Rows<'a> {
    /// Every column is 0, except that the rows are on layer 1, meet all layers and are in every space.
    pub(super) fn new(count: usize) -> Self {
        Self { count, fields: [Field::uniform("", 0); COLUMNS], live_count: None }
            .with(LAYERS, Field::uniform("layers", 1))
            .with(MASKS, Field::uniform("masks", u32::MAX))
            .with(SPACES, Field::uniform("spaces", Space::EVERY.0))
    }

    pub(super) fn with(mut self, column: usize, field: Field<'a>) -> Self {
        self.fields[column] = field;
        self
    }

    pub(super) fn with_live_count(self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self { live_count: Some(Column::<u32>::new(buffer, offset, 0).field("live_count")), ..self }
    }

    pub(super) fn has_live_count(&self) -> bool {
        self.live_count.is_some()
    }

    /// Whether some row may have a space.
    pub(super) fn has_spaces(&self) -> bool {
        !self[SPACES].is_always(Space::EVERY.0)
    }

    /// Refuses a column of one number that is negative or NaN. It may be infinite.
    pub(super) fn check_reach(&self, column: usize) -> Result<()> {
        match self[column].uniform_length().filter(|it| it.is_nan() || *it < 0.0) {
            Some(reach) => Err(Error::invalid(self[column].name, reach, "use 0 or more")),
            None => Ok(()),
        }
    }

    /// Refuses a column of one number that is not from 0 to 1e17.
    pub(super) fn check_length(&self, column: usize) -> Result<()> {
        self[column].uniform_length().map_or(Ok(()), |it| check_length(self[column].name, it))
    }

    /// Checks that the rows can be read. Returns their buffers, and `params` with the place of each column.
    pub(super) fn bind(&self, gpu: &Gpu, params: Params) -> Result<(Columns, Params)> {
        let mut params = Params { live: self.count as u32, ..params };
        let mut columns = Columns::default();
        for (field, column) in self.fields.iter().zip(&mut params.columns) {
            let (binding, place) = field.bind(gpu, self.count)?;
            *column = place;
            let Some(binding) = binding else { continue };
            if let Some(slot) = columns.direct.iter().position(|known| *known == binding) {
                column.slot = slot as u32;
            } else {
                column.slot = columns.direct.len() as u32;
                columns.direct.push(binding);
            }
        }
        if columns.direct.len() > Columns::SLOTS {
            pack(&mut columns, &mut params.columns, self.count);
        }
        if let Some(field) = self.live_count {
            let (binding, column) = field.bind(gpu, 1)?;
            columns.live_count = binding;
            params.live_offset = column.offset;
        }
        Ok((columns, params))
    }
}

/// Plans to pack the columns of all but the first two buffers into the last slot. The vectors come first among the
/// columns, so those that are copied are the narrow ones.
fn pack(columns: &mut Columns, places: &mut [ColumnParams], rows: usize) {
    let last_slot = Columns::SLOTS as u32 - 1;
    columns.packed = columns.direct.split_off(last_slot as usize);
    for place in places.iter_mut().filter(|place| place.words > 0 && place.slot >= last_slot) {
        *place = ColumnParams {
            offset: columns.packed_words as u32,
            stride: place.words,
            slot: last_slot,
            round_packed: place.slot - last_slot + 1,
            source_offset: place.offset,
            source_stride: place.stride,
            ..*place
        };
        columns.packed_words += rows * place.words as usize;
    }
}

impl<'a> std::ops::Index<usize> for Rows<'a> {
    type Output = Field<'a>;

    fn index(&self, column: usize) -> &Field<'a> {
        &self.fields[column]
    }
}
