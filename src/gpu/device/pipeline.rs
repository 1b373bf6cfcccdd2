//! A kernel compiled for a device.

use super::kernels::{Access, Source, VARIANT_BITS};
use super::names::Name;

/// The values of the shaders' override constants; `shaders/shared/common.wgsl` explains them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overrides {
    pub gathers: bool,
    pub counts_work: bool,
}

impl Overrides {
    /// The setting for the kind of adapter, unless `JOSTLE_SHADERS` names the other.
    pub(super) fn for_adapter(is_hardware: bool) -> Self {
        let gathers = match std::env::var("JOSTLE_SHADERS").as_deref() {
            Ok("hardware") => true,
            Ok("software") => false,
            _ => is_hardware,
        };
        Self { gathers, counts_work: false }
    }
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    /// The names of its buffers, by binding number.
    pub buffers: Vec<Name>,
}

impl Source {
    pub(crate) fn names(&self) -> Vec<Name> {
        let name = |variable| {
            Name::of(variable).unwrap_or_else(|| unreachable!("no buffer is `{variable}`"))
        };
        self.buffers.iter().map(|&(variable, _)| name(variable)).collect()
    }

    pub(crate) fn layout(
        &self,
        device: &wgpu::Device,
        label: Option<&str>,
        visibility: wgpu::ShaderStages,
    ) -> wgpu::BindGroupLayout {
        let entry = |(binding, &(_, access))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: wgpu::BindingType::Buffer {
                ty: match access {
                    Access::Uniform => wgpu::BufferBindingType::Uniform,
                    _ => wgpu::BufferBindingType::Storage { read_only: access == Access::Read },
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries = &(0..).zip(&self.buffers).map(entry).collect::<Vec<_>>();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries })
    }
}

impl Pipeline {
    pub(crate) fn new(
        device: &wgpu::Device,
        name: &str,
        source: Source,
        overrides: Overrides,
        variant: u32,
        cache: Option<&wgpu::PipelineCache>,
    ) -> Self {
        let of_device = [("GATHERS", overrides.gathers), ("COUNTS_WORK", overrides.counts_work)];
        let of_variant = (0..).zip(VARIANT_BITS).map(|(bit, name)| (name, variant >> bit & 1 == 1));
        let constants = of_variant.chain(of_device).map(|(name, is_on)| (name, is_on.into()));
        let label = format!("jostle {name}");
        let label = Some(&*label);
        let layout = source.layout(device, label, wgpu::ShaderStages::COMPUTE);
        let buffers = source.names();
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(source.text.into()),
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants.collect::<Vec<_>>(),
                // Every kernel writes its workgroup memory before it reads it.
                zero_initialize_workgroup_memory: false,
            },
            cache,
        });
        Self { pipeline, layout, buffers }
    }
}
