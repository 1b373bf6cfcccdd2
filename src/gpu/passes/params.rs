//! The uniform that every kernel reads. `shaders/shared/common.wgsl` explains its fields.

use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec4};

use crate::math::Period3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ColumnParams {
    pub offset: u32,
    pub stride: u32,
    pub uniform_value: u32,
    pub is_uniform: u32,
}

/// Names one recording, so that what an earlier one left in a buffer can't pass for its work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stamp([u32; 2]);

impl Stamp {
    pub(crate) const NONE: Self = Self([0; 2]);
    pub(crate) const RADIX: u32 = 2048;

    /// One of four million, in turn.
    pub(crate) fn next() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let value = COUNT.fetch_add(1, Ordering::Relaxed) % (Self::RADIX * Self::RADIX - 1) + 1;
        Self([value % Self::RADIX, value / Self::RADIX])
    }

    pub(crate) fn digits(self) -> [u32; 2] {
        self.0
    }

    pub(crate) fn value(self) -> u32 {
        self.0[0] + self.0[1] * Self::RADIX
    }
}

/// The stamps are the first four words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Params {
    pub serial: Stamp,
    pub kept: Stamp,
    pub columns: [ColumnParams; 7],
    pub flags: u32,
    pub dim: u32,
    pub bodies: u32,
    pub cell_bits: u32,
    pub changes: u32,
    pub filter_changes: u32,
    pub base: u32,
    pub first_static: u32,
    pub agents: u32,
    pub cone: f32,
    pub nearest: u32,
    pub capacity: u32,
    pub limit: u32,
    pub part: u32,
    pub parts: u32,
    pub host_group: u32,
    pub host_vertices: u32,
    pub shapes: u32,
    pub margin: f32,
    pub part_pair_capacity: u32,
    pub contact_capacity: u32,
    pub zero: u32,
    pub ignored: u32,
    pub variant: u32,
    pub period: Vec4,
    pub inverse_period: Vec4,
}

impl Params {
    pub(crate) const BYTES: usize = size_of::<Self>();

    /// Bits of `flags`.
    pub(crate) const ARE_BOXES: u32 = 1;
    pub(crate) const ARE_STATIC: u32 = 2;
    pub(crate) const ARE_TARGETS: u32 = 4;
    pub(crate) const EXCLUDES_SELF: u32 = 8;
    pub(crate) const LISTS_ONLY: u32 = 16;
    pub(crate) const FINDS_CONTACTS: u32 = 32;
    pub(crate) const FINDS_MANIFOLDS: u32 = 64;
    pub(crate) const CASTS_RAYS: u32 = 128;
    pub(crate) const SORTS_LISTS: u32 = 256;
    pub(crate) const JOINS_LEVEL: u32 = 512;

    /// Bits of `variant`, in the order of `VARIANT_BITS`.
    const HAS_SPACES: u32 = 1;
    const WRAPS: u32 = 2;
    const IGNORES: u32 = 4;

    /// For a new recording, with a grid for all the bodies.
    pub(crate) fn new(dim: usize, bodies: usize) -> Self {
        let (dim, serial) = (dim as u32, Stamp::next());
        let params = Self { serial, dim, parts: 1, host_group: 64, ..Self::default() };
        Self { bodies: bodies as u32, ..params }.with_grid_for(bodies)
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

    fn with_variant(self, bit: u32, is_on: bool) -> Self {
        Self { variant: self.variant & !bit | if is_on { bit } else { 0 }, ..self }
    }

    pub(crate) fn with_spaces(self, has_spaces: bool) -> Self {
        self.with_variant(Self::HAS_SPACES, has_spaces)
    }

    pub(crate) fn has_spaces(&self) -> bool {
        self.variant & Self::HAS_SPACES != 0
    }

    pub(crate) fn with_period(self, period: Period3) -> Self {
        let lengths = Vec3A::from(period.lengths());
        let inverse_period = period.spans().recip().extend(0.0);
        Self { period: lengths.extend(0.0), inverse_period, ..self }
            .with_variant(Self::WRAPS, !period.is_open())
    }

    pub(crate) fn period(&self) -> Period3 {
        Period3::trusted(self.period.truncate())
    }

    /// With a table of so many slots in the buffer "ignored".
    pub(crate) fn with_ignored(self, slots: usize) -> Self {
        Self { ignored: slots as u32, ..self }.with_variant(Self::IGNORES, slots > 0)
    }

    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn to_bytes(self) -> [u8; Self::BYTES] {
        bytemuck::cast(self)
    }
}
