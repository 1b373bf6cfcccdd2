//! Device buffers that are known by name, and grow.

use wgpu::BufferUsages as Usage;

use super::context::Gpu;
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffers(Vec<(&'static str, Binding)>);

impl Buffers {
    pub(crate) fn get(&self, name: &str) -> Option<&Binding> {
        self.0.iter().find(|(own, _)| *own == name).map(|(_, binding)| binding)
    }

    /// Returns the binding that had the name.
    pub(crate) fn insert(&mut self, name: &'static str, binding: Binding) -> Option<Binding> {
        let place = self.0.iter().position(|(own, _)| *own == name);
        let old = place.map(|place| self.0.swap_remove(place).1);
        self.0.push((name, binding));
        old
    }

    pub(crate) fn extend(&mut self, others: &Self) {
        self.0.extend_from_slice(&others.0);
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.iter().map(|(_, binding)| binding.size).sum()
    }

    /// Zeroes the first `bytes` of a buffer.
    pub(crate) fn clear(&self, encoder: &mut wgpu::CommandEncoder, name: &str, bytes: usize) {
        encoder.clear_buffer(&self[name].buffer, 0, Some(bytes as u64));
    }
}

/// Every pass makes its buffers before it names them, whatever its input.
impl std::ops::Index<&str> for Buffers {
    type Output = Binding;

    fn index(&self, name: &str) -> &Binding {
        self.get(name).unwrap_or_else(|| unreachable!("no buffer is named `{name}`"))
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
    pub(crate) fn create_storage(&self, name: &str, bytes: usize) -> Result<Binding> {
        let usage = Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::VERTEX;
        let size = bytes.next_multiple_of(16).max(128) as u64;
        self.create(name, size, usage | Usage::COPY_SRC | Usage::COPY_DST).map(Binding::whole)
    }

    /// Queues a write, which goes before the next submission.
    pub(crate) fn write(&self, to: &wgpu::Buffer, bytes: &[u8]) -> Result<()> {
        self.guard(|_| self.queue().write_buffer(to, 0, bytes))
    }
}
