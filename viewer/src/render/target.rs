//! The textures that a frame is drawn into.

use eframe::wgpu::{self, TextureFormat, TextureUsages};

use crate::host::Host;

/// The one format that egui shows. It holds gamma-encoded values.
pub(super) const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(super) const SAMPLES: u32 = 4;

pub struct Target {
    pub size: [u32; 2],
    /// The finished frame.
    pub picture: wgpu::TextureView,
    pub(super) samples: wgpu::TextureView,
    pub(super) depth: wgpu::TextureView,
}

impl Target {
    pub fn new(host: &Host, size: [u32; 2]) -> Self {
        Self {
            size,
            picture: texture(host, "picture", size, COLOUR, 1),
            samples: texture(host, "samples", size, COLOUR, SAMPLES),
            depth: texture(host, "depth", size, DEPTH, SAMPLES),
        }
    }
}

pub(super) fn texture(
    host: &Host,
    label: &str,
    [width, height]: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let mut usage = TextureUsages::RENDER_ATTACHMENT;
    usage.set(TextureUsages::TEXTURE_BINDING, sample_count == 1);
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    host.device.create_texture(&descriptor).create_view(&Default::default())
}
