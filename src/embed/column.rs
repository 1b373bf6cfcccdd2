//! One field of each row of a host's buffer.

use crate::error::{Error, Result};
use crate::gpu::{Binding, Buffers, ColumnParams, Gpu, Recorder};
use crate::math::Space;

/// One value for each body or agent: a field of a struct in a storage buffer, or the same for all.
///
/// An `f32` or a `u32` converts into a column that has that value in every row.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a, T>(Place<'a>, std::marker::PhantomData<T>);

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
        Self(Place::Buffer { buffer, offset, stride }, std::marker::PhantomData)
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
        Self(Place::Uniform(value.to_bits()), std::marker::PhantomData)
    }
}

impl From<u32> for Column<'_, u32> {
    fn from(value: u32) -> Self {
        Self(Place::Uniform(value), std::marker::PhantomData)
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

    /// Whether some row of a column of spaces may have one.
    pub(super) fn has_spaces(&self) -> bool {
        !matches!(self.place, Place::Uniform(space) if space == Space::EVERY.0)
    }

    /// Checks that `rows` rows can be read, and says how. `unused` stands in for a missing buffer.
    fn bind(&self, gpu: &Gpu, rows: usize, unused: &Binding) -> Result<(Binding, ColumnParams)> {
        let (buffer, offset, stride) = match self.place {
            Place::Buffer { buffer, offset, stride } if rows > 0 => (buffer, offset, stride),
            Place::Buffer { .. } => return Ok((unused.clone(), ColumnParams::default())),
            Place::Uniform(uniform_value) => {
                return Ok((
                    unused.clone(),
                    ColumnParams { uniform_value, is_uniform: 1, ..ColumnParams::default() },
                ));
            }
        };
        let refuse = |value: String, remedy: &str| Err(Error::invalid(self.name, value, remedy));
        if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            return refuse(
                format!("in a buffer with {:?}", buffer.usage()),
                "create it with `BufferUsages::STORAGE`",
            );
        }
        if offset % 4 != 0 || stride % 4 != 0 {
            return refuse(
                format!("at offset {offset} with stride {stride}"),
                "use multiples of 4 bytes",
            );
        }
        if stride < self.bytes && !(stride == 0 && self.can_be_shared) {
            let remedy = format!("each takes {} bytes; the offset comes first", self.bytes);
            return refuse(format!("at offset {offset} with stride {stride}"), &remedy);
        }
        let end = stride
            .saturating_mul(rows as u64 - 1)
            .saturating_add(offset)
            .saturating_add(self.bytes);
        if end > buffer.size() {
            let remedy =
                format!("{rows} rows at offset {offset} with stride {stride} need {end} bytes");
            return refuse(format!("in a buffer of {} bytes", buffer.size()), &remedy);
        }
        let start = offset - offset % u64::from(gpu.limits().min_storage_buffer_offset_alignment);
        let most = gpu.room_for::<u8>() as u64;
        if end - start > most {
            let remedy = format!(
                "one binding holds {most}, so use fewer rows, a smaller stride or higher limits"
            );
            return refuse(format!("spread over {} bytes", end - start), &remedy);
        }
        // All that follows is bound, so that a changing row count needs no new bind group.
        let binding = Binding {
            buffer: buffer.clone(),
            offset: start,
            size: (buffer.size() - start).min(most) & !3,
        };
        Ok((
            binding,
            ColumnParams {
                offset: (offset - start) as u32 / 4,
                stride: (stride / 4) as u32,
                ..ColumnParams::default()
            },
        ))
    }
}

/// The column of a source that has been given no spaces.
pub(super) fn no_spaces() -> Field<'static> {
    Field::uniform("spaces", Space::EVERY.0)
}

/// Binds columns of `rows` rows, of which the fifth is the live count, and their `spaces` as the seventh.
pub(super) fn bind_all(
    (fields, spaces): (&[Field<'_>], &Field<'_>),
    recorder: &Recorder,
    rows: usize,
) -> Result<(Buffers, [ColumnParams; 7])> {
    let (mut buffers, mut columns) = (Buffers::default(), [ColumnParams::default(); 7]);
    let names =
        ["column_0", "column_1", "column_2", "column_3", "column_4", "column_5", "column_6"];
    for (place, field) in fields.iter().enumerate().chain([(6, spaces)]) {
        let (rows, binding) = (if place == 4 { 1 } else { rows }, &recorder.buffers["no column"]);
        let (binding, column) = field.bind(&recorder.gpu, rows, binding)?;
        buffers.insert(names[place], binding);
        columns[place] = column;
    }
    Ok((buffers, columns))
}
