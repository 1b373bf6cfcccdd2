//! A program's side of `jostle::embed`: its own device, and the descriptors for it.

use bytemuck::Pod;
use jostle::Vector;
use jostle::embed::{BodySource, Gpu, GpuWorld, PendingReport, Report};
use jostle::wgpu::util::{BufferInitDescriptor, DeviceExt};
use jostle::wgpu::{self, BufferUsages};

/// An error of jostle's or of wgpu's.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The bind group that a kernel's queries take. Its own buffers are in group 0.
const QUERY_GROUP: u32 = 1;

/// A device and queue, and jostle's pipelines on them.
#[derive(Clone)]
#[expect(missing_docs, reason = "the fields are named for their types")]
pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub gpu: Gpu,
}

impl Host {
    /// For a device that is open already.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> jostle::Result<Self> {
        Ok(Self { gpu: Gpu::new(device, queue)?, device: device.clone(), queue: queue.clone() })
    }

    /// Opens the fastest adapter, with all its room and with timestamps if it has them.
    pub async fn open() -> Outcome<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = wgpu::Instance::new(descriptor).request_adapter(&wanted).await?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        Ok(Self::new(&device, &queue)?)
    }

    /// The adapter's name, and whether it is a real GPU.
    pub fn adapter(&self) -> String {
        let software = if self.gpu.is_hardware() { "" } else { " (a software adapter)" };
        let info = self.device.adapter_info();
        format!(
            "{}{software}",
            if info.name.is_empty() { info.backend.to_str() } else { &info.name }
        )
    }

    /// A buffer for compute shaders, which can be copied both ways.
    pub fn storage<T: Pod>(&self, values: &[T]) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let contents = bytemuck::cast_slice(values);
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    /// The entry points of a shader, which gets jostle's declarations.
    pub fn kernels<const N: usize>(&self, wgsl: &str, names: [&str; N]) -> [Kernel; N] {
        self.compile(&[jostle::embed::WGSL, wgsl], names)
    }

    /// The same for one that queries a world. Run each with [`Kernel::query`].
    pub fn querying_kernels<const N: usize>(&self, wgsl: &str, names: [&str; N]) -> [Kernel; N] {
        self.compile(&[&jostle::embed::query_wgsl(QUERY_GROUP), wgsl], names)
    }

    fn compile<const N: usize>(&self, texts: &[&str], names: [&str; N]) -> [Kernel; N] {
        let source = wgpu::ShaderSource::Wgsl(texts.concat().into());
        let module =
            &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        names.map(|name| {
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            });
            Kernel { device: self.device.clone(), pipeline, groups: Vec::new(), query_layout: None }
        })
    }

    /// Records into a new encoder, and submits it.
    pub fn submit<R>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> R) -> R {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    /// The first values of a buffer, once all that has been submitted has run.
    pub async fn read<T: Pod + Send>(
        &self,
        buffer: &wgpu::Buffer,
        count: usize,
    ) -> Outcome<Vec<T>> {
        let (bytes, (sender, values)) =
            (count * size_of::<T>(), futures_channel::oneshot::channel());
        let slice = buffer.slice(..bytes.max(4) as u64);
        wgpu::util::DownloadBuffer::read_buffer(&self.device, &self.queue, &slice, move |read| {
            let _ = sender.send(read.map(|read| bytemuck::pod_collect_to_vec(&read[..bytes])));
        });
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(values.await??)
    }

    /// Waits for a report whose encoder has been submitted.
    pub async fn report(&self, mut pending: PendingReport) -> Outcome<Report> {
        loop {
            if let Some(report) = pending.try_get()? {
                return Ok(report);
            }
            let (sender, done) = futures_channel::oneshot::channel();
            self.queue.on_submitted_work_done(|| sender.send(()).unwrap_or_default());
            self.device.poll(wgpu::PollType::wait_indefinitely())?;
            done.await?;
        }
    }
}

/// A compute shader's entry point, with 64 threads to a workgroup.
pub struct Kernel {
    device: wgpu::Device,
    pipeline: wgpu::ComputePipeline,
    /// The last few sets of buffers.
    groups: Vec<(Vec<wgpu::Buffer>, wgpu::BindGroup)>,
    query_layout: Option<wgpu::BindGroupLayout>,
}

impl Kernel {
    /// Runs it on buffers, each with its binding number. A new set gets a bind group.
    pub fn run(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        threads: usize,
        buffers: &[(u32, &wgpu::Buffer)],
    ) {
        self.dispatch(encoder, threads, buffers, None);
    }

    /// The same for one whose queries see `world` with these bodies.
    pub fn query<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        (world, bodies): (&mut GpuWorld<V>, &BodySource<'_, V>),
        threads: usize,
        buffers: &[(u32, &wgpu::Buffer)],
    ) -> jostle::Result<()> {
        let layout = self
            .query_layout
            .get_or_insert_with(|| self.pipeline.get_bind_group_layout(QUERY_GROUP));
        let queries = world.record_queries(encoder, bodies, layout)?;
        self.dispatch(encoder, threads, buffers, Some(&queries));
        Ok(())
    }

    fn dispatch(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        threads: usize,
        buffers: &[(u32, &wgpu::Buffer)],
        queries: Option<&wgpu::BindGroup>,
    ) {
        let is_bound =
            |(bound, _): &(Vec<_>, _)| bound.iter().eq(buffers.iter().map(|(_, it)| *it));
        let place = self.groups.iter().position(is_bound).unwrap_or_else(|| {
            let entry = |&(binding, buffer): &(u32, _)| wgpu::BindGroupEntry {
                binding,
                resource: wgpu::Buffer::as_entire_binding(buffer),
            };
            let (layout, entries) = (
                &self.pipeline.get_bind_group_layout(0),
                &Vec::from_iter(buffers.iter().map(entry)),
            );
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries,
            });
            self.groups.truncate(1);
            self.groups.insert(0, (buffers.iter().map(|&(_, it)| it.clone()).collect(), group));
            0
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.groups[place].1, &[]);
        if let Some(queries) = queries {
            pass.set_bind_group(QUERY_GROUP, queries, &[]);
        }
        pass.dispatch_workgroups(threads.div_ceil(64) as u32, 1, 1);
    }
}
