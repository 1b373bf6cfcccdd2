//! Device buffers that are known by name, and grow.

use wgpu::BufferUsages as Usage;

use super::context::Gpu;
use super::names::Buffer;
use crate::error::Result;

/// A buffer, or a range of one, for a kernel.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Binding {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Binding {
    pub(crate) fn whole(buffer: wgpu::Buffer) -> Self {
        Self { offset: 0, size: buffer.size(), buffer }
    }
}

/// Bindings by name.
#[derive(Debug)]
pub(crate) struct Buffers(Box<[Option<Binding>; Buffer::COUNT]>);

impl Default for Buffers {
    fn default() -> Self {
        Self(Box::new([const { None }; Buffer::COUNT]))
    }
}

impl Buffers {
    /// With a small buffer for each of `names`.
    pub(crate) fn new(gpu: &Gpu, names: &[Buffer]) -> Result<Self> {
        let mut buffers = Self::default();
        for &name in names {
            buffers.insert(name, gpu.create_storage(name, 0)?);
        }
        Ok(buffers)
    }

    pub(crate) fn get(&self, name: Buffer) -> Option<&Binding> {
        self.0[name as usize].as_ref()
    }

    /// Returns the binding that had the name.
    pub(crate) fn insert(&mut self, name: Buffer, binding: Binding) -> Option<Binding> {
        self.0[name as usize].replace(binding)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.iter().flatten().map(|binding| binding.size).sum()
    }

    /// Zeroes the first `bytes` of a buffer.
    pub(crate) fn clear(&self, encoder: &mut wgpu::CommandEncoder, name: Buffer, bytes: usize) {
        encoder.clear_buffer(&self[name].buffer, 0, Some(bytes as u64));
    }

    /// Copies `bytes` from one buffer to another. Each is given with an offset.
    pub(crate) fn copy(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (from, from_offset): (Buffer, usize),
        (to, to_offset): (Buffer, usize),
        bytes: usize,
    ) {
        let [from, to] = [from, to].map(|name| &self[name].buffer);
        encoder.copy_buffer_to_buffer(from, from_offset as u64, to, to_offset as u64, bytes as u64);
    }
}

/// Every pass makes its buffers before it names them, whatever its input.
impl std::ops::Index<Buffer> for Buffers {
    type Output = Binding;

    fn index(&self, name: Buffer) -> &Binding {
        self.get(name).unwrap_or_else(|| unreachable!("the buffer {name:?} has not been made"))
    }
}

impl Gpu {
    pub(crate) fn create(&self, name: &str, size: u64, usage: Usage) -> Result<wgpu::Buffer> {
        let label = format!("jostle {name}");
        let descriptor =
            wgpu::BufferDescriptor { label: Some(&label), size, usage, mapped_at_creation: false };
        self.guard(|device| device.create_buffer(&descriptor))
    }

    /// A buffer of at least 128 bytes that kernels, the host's too, can use in any way.
    pub(crate) fn create_storage(
        &self,
        name: impl std::fmt::Debug,
        bytes: usize,
    ) -> Result<Binding> {
        let usage = Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::VERTEX;
        let size = bytes.next_multiple_of(16).max(128) as u64;
        self.create(&format!("{name:?}"), size, usage | Usage::COPY_SRC | Usage::COPY_DST)
            .map(Binding::whole)
    }

    /// Queues a write, which goes before the next submission.
    pub(crate) fn write(&self, to: &wgpu::Buffer, bytes: &[u8]) -> Result<()> {
        self.write_at(to, 0, bytes)
    }

    pub(crate) fn write_at(&self, to: &wgpu::Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        self.guard(|_| self.queue().write_buffer(to, offset as u64, bytes))
    }
}
