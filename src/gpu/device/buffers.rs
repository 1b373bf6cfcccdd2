//! Device buffers that are known by name, and grow.

use super::names::Buffer;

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
        debug_assert!(bytes as u64 <= self[name].size, "{name:?} has fewer than {bytes} bytes");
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
        debug_assert_ne!(from, to, "wgpu can't copy within one buffer");
        debug_assert!((from_offset + bytes) as u64 <= self[from].size, "{from:?} is too small");
        debug_assert!((to_offset + bytes) as u64 <= self[to].size, "{to:?} is too small");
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
