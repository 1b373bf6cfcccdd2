//! Draws a [`Model`]: a shadow map, then lit instances, then lines.

mod mesh;
mod model;
mod target;

use eframe::wgpu::{self, BindingResource, VertexStepMode, vertex_attr_array};
use jostle::glam::camera::rh::{proj, view};
use jostle::glam::{Mat4, Vec3, vec3};

pub use mesh::{HALF_THICKNESS, Mesh};
pub use model::{Count, Instance, Model, Span, Spans, Stage};
pub use target::Target;

use crate::camera::Camera;
use crate::host::Host;

const SHADOW_SIDE: u32 = 2048;
const TOWARDS_SUN: Vec3 = vec3(-0.55, 0.72, 0.42);

/// Laid out as `Frame` in `draw.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Frame {
    to_clip: Mat4,
    to_shadow: Mat4,
    eye: Vec3,
    distance: f32,
    sun: Vec3,
    shadow_texel: f32,
    haze: Vec3,
    floor: f32,
}

/// A pipeline with its bindings.
struct Brush(wgpu::RenderPipeline, wgpu::BindGroup);

impl Brush {
    fn take_up(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &self.1, &[]);
    }
}

pub struct Renderer {
    host: Host,
    frame: wgpu::Buffer,
    shadow_map: wgpu::TextureView,
    shadows: Brush,
    solids: Brush,
    bounds: Brush,
    normals: Brush,
}

impl Renderer {
    pub fn new(host: &Host) -> Self {
        let module = host.shader("draw", &[include_str!("../../shaders/draw.wgsl")]);
        let frame = host.buffer::<Frame>("frame", 1, wgpu::BufferUsages::UNIFORM);
        let shadow_map = target::texture(host, "shadow map", [SHADOW_SIDE; 2], target::DEPTH, 1);
        let sampler = host.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let resources = [
            frame.as_entire_binding(),
            BindingResource::TextureView(&shadow_map),
            BindingResource::Sampler(&sampler),
        ];
        let brush = |vertex, fragment, topology, bindings| {
            let pipeline = pipeline(host, &module, vertex, fragment, topology);
            let used = (0..bindings).zip(resources.clone());
            let group = host.bind(&pipeline.get_bind_group_layout(0), used);
            Brush(pipeline, group)
        };
        use wgpu::PrimitiveTopology::{LineList, TriangleList};
        Self {
            shadows: brush("shadow_vertex", None, TriangleList, 1),
            solids: brush("solid_vertex", Some("solid_fragment"), TriangleList, 3),
            bounds: brush("bounds_vertex", Some("line_fragment"), LineList, 1),
            normals: brush("normal_vertex", Some("line_fragment"), LineList, 1),
            host: host.clone(),
            frame,
            shadow_map,
        }
    }

    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        camera: &Camera,
        model: &Model,
    ) {
        self.host.write(&self.frame, &[frame(target, camera, &model.stage)]);

        let mut pass = begin(encoder, "shadows", &[], &self.shadow_map);
        self.shadows.take_up(&mut pass);
        draw_meshes(&mut pass, model);
        drop(pass);

        let haze = model.stage.haze.powf(1.0 / 2.2).as_dvec3();
        let colour = wgpu::RenderPassColorAttachment {
            view: &target.samples,
            depth_slice: None,
            resolve_target: Some(&target.picture),
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r: haze.x, g: haze.y, b: haze.z, a: 1.0 }),
                store: wgpu::StoreOp::Discard,
            },
        };
        let mut pass = begin(encoder, "scene", &[Some(colour)], &target.depth);
        self.solids.take_up(&mut pass);
        draw_meshes(&mut pass, model);
        self.bounds.take_up(&mut pass);
        draw_spans(&mut pass, &model.bounds, 24);
        self.normals.take_up(&mut pass);
        draw_spans(&mut pass, &model.normals, 2);
    }
}

fn frame(target: &Target, camera: &Camera, stage: &Stage) -> Frame {
    // The shadow map covers what is near the camera's target, with depth reversed like the view's.
    let (sun, half) = (TOWARDS_SUN.normalize(), camera.distance);
    let to_shadow = proj::directx::orthographic(-half, half, -half, half, 3.0 * half, -3.0 * half)
        * view::look_to_mat4(camera.target, -sun, Vec3::Y);
    Frame {
        to_clip: camera.matrix(target.size[0] as f32 / target.size[1] as f32),
        to_shadow,
        eye: camera.eye(),
        distance: camera.distance,
        sun,
        shadow_texel: 2.0 * half / SHADOW_SIDE as f32,
        haze: stage.haze,
        floor: stage.room.min().y,
    }
}

fn draw_meshes(pass: &mut wgpu::RenderPass<'_>, model: &Model) {
    pass.set_vertex_buffer(0, model.vertices.slice(..));
    pass.set_vertex_buffer(1, model.instances.slice(..));
    pass.set_index_buffer(model.indices.slice(..), wgpu::IndexFormat::Uint32);
    for batch in model.batches.iter().filter(|batch| !batch.instances.is_empty()) {
        pass.draw_indexed(batch.indices.clone(), batch.base_vertex, batch.instances.clone());
    }
}

fn draw_spans(pass: &mut wgpu::RenderPass<'_>, spans: &Spans, vertices: u32) {
    pass.set_vertex_buffer(0, spans.buffer.slice(..));
    match &spans.count {
        Count::Known(count) => pass.draw(0..vertices, 0..*count),
        Count::OnDevice(arguments, offset) => pass.draw_indirect(arguments, *offset),
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations::default()),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Triangles are of meshes and lines of spans. With no fragment shader it draws the shadow map.
fn pipeline(
    host: &Host,
    module: &wgpu::ShaderModule,
    vertex: &str,
    fragment: Option<&str>,
    topology: wgpu::PrimitiveTopology,
) -> wgpu::RenderPipeline {
    let layout = |stride: usize, step_mode, attributes| {
        Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
    };
    let of_vertex = vertex_attr_array![0 => Float32x3, 1 => Float32x3];
    let of_instance = vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4];
    let is_solid = topology == wgpu::PrimitiveTopology::TriangleList;
    let buffers: &[_] = match is_solid {
        true => &[
            layout(size_of::<mesh::Vertex>(), VertexStepMode::Vertex, &of_vertex[..]),
            layout(size_of::<Instance>(), VertexStepMode::Instance, &of_instance[..]),
        ],
        false => &[layout(size_of::<Span>(), VertexStepMode::Instance, &of_instance[..2])],
    };
    let targets = [Some(wgpu::ColorTargetState {
        blend: (!is_solid).then_some(wgpu::BlendState::ALPHA_BLENDING),
        ..target::COLOUR.into()
    })];
    host.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(vertex),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers,
        },
        primitive: wgpu::PrimitiveState {
            topology,
            cull_mode: Some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: target::DEPTH,
            depth_write_enabled: Some(is_solid),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: fragment.map_or(1, |_| target::SAMPLES),
            ..Default::default()
        },
        fragment: fragment.map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}
