//! The uniform that every kernel reads. `shaders/shared/common.wgsl` explains its fields.

use encase::{ShaderSize, ShaderType};

#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub(crate) struct ColumnParams {
    pub offset: u32,
    pub stride: u32,
    pub uniform_value: u32,
    pub is_uniform: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub(crate) struct Params {
    pub columns: [ColumnParams; 5],
    pub dim: u32,
    pub bodies: u32,
    pub cell_bits: u32,
    pub source: u32,
    pub agents: u32,
    pub cone: f32,
    pub excludes_self: u32,
    pub nearest: u32,
    pub capacity: u32,
    pub limit: u32,
    pub part: u32,
    pub parts: u32,
    pub mutual: u32,
    pub host_group: u32,
    pub host_vertices: u32,
    pub serial: u32,
}

impl Params {
    pub(super) const BYTES: usize = Self::SHADER_SIZE.get() as usize;

    /// Bits of `source`.
    pub(crate) const BOXES: u32 = 1;
    pub(crate) const CENTERS_ONLY: u32 = 2;

    pub(crate) fn new(dim: usize, bodies: usize) -> Self {
        Self {
            dim: dim as u32,
            bodies: bodies as u32,
            cell_bits: (bodies + bodies / 4).max(64).next_power_of_two().ilog2(),
            parts: 1,
            host_group: 64,
            ..Self::default()
        }
    }

    pub(super) fn to_bytes(self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        let written = encase::UniformBuffer::new(&mut bytes).write(&self);
        debug_assert!(written.is_ok(), "the array has the uniform's own size");
        bytes
    }
}
