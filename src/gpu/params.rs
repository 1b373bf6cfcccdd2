//! The uniform that every kernel reads. `shaders/shared/common.wgsl` explains its fields.

use std::sync::atomic::{AtomicU32, Ordering};

use encase::{ShaderSize, ShaderType, UniformBuffer};
use glam::Vec3;

use crate::gpu::numbers::wgsl_constants;
use crate::math::Period3;

wgsl_constants!("shared/common", pub(crate) usize: COLUMNS);

#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub(crate) struct ColumnParams {
    pub offset: u32,
    pub stride: u32,
    pub uniform_value: u32,
    pub slot: u32,
    pub round_packed: u32,
    pub source_offset: u32,
    pub source_stride: u32,
    pub words: u32,
}

impl ColumnParams {
    wgsl_constants!("shared/common", pub(crate) u32: UNIFORM);

    pub(crate) fn uniform(uniform_value: u32) -> Self {
        Self { uniform_value, slot: Self::UNIFORM, ..Self::default() }
    }
}

/// Makes encase lay out a struct of one array as a vector.
macro_rules! as_vector {
    ($name:ident, [$element:ty; $length:tt]) => {
        impl AsRef<[$element; $length]> for $name {
            fn as_ref(&self) -> &[$element; $length] {
                &self.0
            }
        }

        impl AsMut<[$element; $length]> for $name {
            fn as_mut(&mut self) -> &mut [$element; $length] {
                &mut self.0
            }
        }

        impl From<[$element; $length]> for $name {
            fn from(elements: [$element; $length]) -> Self {
                Self(elements)
            }
        }

        encase::impl_vector!($length, $name, $element; using AsRef AsMut From);
    };
}

/// A length for each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Lengths([f32; 4]);

as_vector!(Lengths, [f32; 4]);

/// Names one recording, so that what an earlier one left in a buffer can't pass for its work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stamp([u32; 2]);

as_vector!(Stamp, [u32; 2]);

impl Stamp {
    pub(crate) const NONE: Self = Self([0; 2]);
    pub(crate) const RADIX: u32 = 2048;

    /// A new stamp. The values repeat after four million, and none is [`Self::NONE`].
    pub(crate) fn next() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let value = COUNT.fetch_add(1, Ordering::Relaxed) % (Self::RADIX * Self::RADIX - 1) + 1;
        Self([value % Self::RADIX, value / Self::RADIX])
    }

    pub(crate) fn value(self) -> u32 {
        self.0[0] + self.0[1] * Self::RADIX
    }
}

/// The words that the device fills in come first: the stamps, and then those of a live count.
#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub(crate) struct Params {
    pub serial: Stamp,
    pub kept: Stamp,
    pub earlier: Stamp,
    pub live: u32,
    pub bodies: u32,
    pub cell_bits: u32,
    pub rows: u32,
    pub live_offset: u32,
    pub flags: u32,
    pub columns: [ColumnParams; COLUMNS],
    pub dim: u32,
    pub changes: u32,
    pub filter_changes: u32,
    pub base: u32,
    pub first_static: u32,
    pub agents: u32,
    pub cone: f32,
    pub nearest: u32,
    pub capacity: u32,
    pub limit: u32,
    pub share: u32,
    pub shares: u32,
    pub host_group: u32,
    pub host_vertices: u32,
    pub shapes: u32,
    pub moving_table: u32,
    pub level_table: u32,
    pub refitted_shape: u32,
    pub first_level_pose: u32,
    pub first_size: u32,
    pub level_rounds: u32,
    pub first_composite_round: u32,
    pub last_round: u32,
    pub margin: f32,
    pub first_loose_point: u32,
    pub first_loose_edge: u32,
    pub first_side: u32,
    pub part_pair_capacity: u32,
    pub contact_capacity: u32,
    pub zero: u32,
    pub ignored: u32,
    pub variant: u32,
    pub period: Lengths,
    pub inverse_period: Lengths,
}

impl Params {
    pub(crate) const BYTES: usize = Self::SHADER_SIZE.get() as usize;
    /// The offset of `live` in bytes.
    pub(crate) const LIVE_OFFSET: usize = 24;

    // Bits of `flags`.
    wgsl_constants!("shared/common", pub(crate) u32:
        ARE_BOXES ARE_STATIC ARE_TARGETS EXCLUDES_SELF LISTS_ONLY FINDS_CONTACTS FINDS_MANIFOLDS
        ANSWERS_QUERIES SORTS_LISTS JOINS_LEVEL HAS_SURFACES FOLLOWS_LIVE STOPS_AT_ANY ARE_ELEMENTS
        FINDS_COLLISIONS FINDS_CROSSINGS);

    /// Bits of `variant`, in the order of `VARIANT_BITS`.
    pub(crate) const HAS_SPACES: u32 = 1;
    const WRAPS: u32 = 2;
    pub(crate) const IGNORES: u32 = 4;
    pub(crate) const HAS_SIZES: u32 = 8;
    pub(crate) const HAS_FIELDS: u32 = 16;

    /// The parameters of a new recording, with a grid that is sized for all the bodies.
    pub(crate) fn new(dim: usize, bodies: usize) -> Self {
        let params = Self {
            serial: Stamp::next(),
            dim: dim as u32,
            bodies: bodies as u32,
            rows: bodies as u32,
            shares: 1,
            host_group: 64,
            ..Self::default()
        };
        params.with_grid_for(bodies)
    }

    pub(crate) fn with_grid_for(self, bodies: usize) -> Self {
        Self { cell_bits: (bodies + bodies / 4).max(64).next_power_of_two().ilog2(), ..self }
    }

    /// For a search of the bodies as targets. A grid is made for each search, to suit its radii, so a
    /// few agents among many targets do without one.
    pub(crate) fn with_agents(self, agents: usize, nearest: usize) -> Self {
        Self {
            flags: self.flags | Self::ARE_TARGETS,
            cell_bits: if agents * 16 < self.bodies as usize { 0 } else { self.cell_bits },
            agents: agents as u32,
            nearest: nearest as u32,
            ..self
        }
    }

    pub(crate) fn with_variant(self, bit: u32, is_on: bool) -> Self {
        Self { variant: self.variant & !bit | if is_on { bit } else { 0 }, ..self }
    }

    pub(crate) fn with_spaces(self, has_spaces: bool) -> Self {
        self.with_variant(Self::HAS_SPACES, has_spaces)
    }

    pub(crate) fn with_period(self, period: Period3) -> Self {
        let inverse_period = Lengths(period.spans().recip().extend(0.0).into());
        Self { period: Lengths(period.lengths().extend(0.0).into()), inverse_period, ..self }
            .with_variant(Self::WRAPS, !period.is_open())
    }

    pub(crate) fn period(&self) -> Period3 {
        Period3::trusted(Vec3::from_slice(&self.period.0))
    }

    /// Sets the number of slots in the table of pairs to ignore, which is in the buffer `Ignored`.
    pub(crate) fn with_ignored(self, slots: usize) -> Self {
        Self { ignored: slots as u32, ..self }.with_variant(Self::IGNORES, slots > 0)
    }

    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn with_flag(self, flag: u32, is_set: bool) -> Self {
        Self { flags: self.flags & !flag | if is_set { flag } else { 0 }, ..self }
    }

    pub(crate) fn without_stamps(self) -> Self {
        Self { serial: Stamp::NONE, kept: Stamp::NONE, earlier: Stamp::NONE, ..self }
    }

    /// The digits of the three stamps, which are the uniform's first words.
    pub(crate) fn stamp_digits(&self) -> impl Iterator<Item = u32> {
        [self.serial, self.kept, self.earlier].into_iter().flat_map(|stamp| stamp.0)
    }

    pub(crate) fn to_bytes(self) -> Vec<u8> {
        let mut buffer = UniformBuffer::new(Vec::with_capacity(Self::BYTES));
        buffer.write(&self).unwrap_or_else(|_| unreachable!("a vector grows to hold it"));
        buffer.into_inner()
    }
}
