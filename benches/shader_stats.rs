//! What a real compiler makes of each kernel, and whether that is within its budget.
//!
//! `scripts/shader-stats` runs it on Mesa's driver for AMD, which can compile for a GPU that is not
//! there. wgpu can't open such a device, so this speaks Vulkan itself.
#![expect(unsafe_code, reason = "every Vulkan call is unsafe")]

#[expect(dead_code, reason = "only the sources are needed")]
#[path = "../src/gpu/device/kernels.rs"]
mod kernels;
#[path = "../src/gpu/device/namespace.rs"]
mod namespace;

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use kernels::{Access, Kernel, Source, VARIANT_BITS};
use naga::back::{pipeline_constants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// The driver's names, and ours.
const COLUMNS: [(&str, &str); 5] = [
    ("Instructions", "instructions"),
    ("VGPRs", "registers"),
    ("LDS size", "shared bytes"),
    ("Scratch size", "scratch bytes"),
    ("Subgroups per SIMD", "waves of 32"),
];

/// The fewest waves that a kernel must leave room for. Only EPA, whose polytope is
/// an array, may use scratch memory.
fn least_waves(kernel: Kernel) -> u64 {
    use Kernel::*;
    match kernel {
        GridPairs | BvhPairs | ResumePairs | GridWithin | BvhWithin | ResumeWithin => 20,
        ClosedForms => 16,
        Distances | SeparatingAxes | WriteContacts | Expose | Propose | Prove | Aim | Clip => 8,
        Epa => 4,
        _ => 12,
    }
}

/// DirectX's default compiler takes many seconds over a longer kernel of the narrow phase. EPA is one.
const MOST_INSTRUCTIONS: u64 = 3000;
/// The same for a world with a height field, whose nodes and triangles are worked out from its heights.
const MOST_WITH_FIELDS: u64 = 3500;

/// Of those waves, the share that is left with every variant on at once.
const IN_VARIANTS: f64 = 0.75;

/// A host's kernels that only call one query, and the waves that those must leave room for.
const HOST_QUERIES: [(&str, &str); 2] = [
    ("a host's ray", "jostle_cast_ray(at.xyz, rows[id.x + 1u].xyz, at.w, jostle_everything())"),
    ("a host's nearest point", "jostle_nearest(at.xyz, at.w, jostle_everything())"),
];
const HOST_WAVES: u64 = 12;

fn measure(compiler: &Compiler, source: &Source, turned_on: &[&str]) -> Result<[u64; 5]> {
    let found = compiler.statistics(&spirv(&source.text, turned_on)?, &source.buffers)?;
    let [a, b, c, d, e] = COLUMNS.map(|(name, _)| found.get(name).copied().context(name));
    Ok([a?, b?, c?, d?, e?])
}

fn measure_host_query(compiler: &Compiler, call: &str) -> Result<[u64; 5]> {
    let mut source = namespace::query_source(0);
    source.text += &format!(
        "@group(0) @binding({}) var<storage, read_write> rows: array<vec4<f32>>;
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
            let at = rows[id.x];
            let found = {call};
            rows[id.x] = vec4(found.normal * found.distance, f32(found.body + found.part + found.status));
        }}",
        source.buffers.len()
    );
    source.buffers.push(("rows", Access::ReadWrite));
    measure(compiler, &source, &[])
}

fn main() -> Result<()> {
    let compiler = Compiler::new()?;
    let names = COLUMNS.map(|(_, name)| format!("{name:>15}")).concat();
    println!("{:<28}{names}{:>15}", "kernel", "with all on");
    let mut over_budget = Vec::new();
    for &kernel in Kernel::ALL {
        let source = kernel.source();
        let row @ [instructions, .., scratch, waves] = measure(&compiler, &source, &[])?;
        let [.., more_scratch, fewer_waves] = measure(&compiler, &source, &VARIANT_BITS)?;
        let row = row.map(|value| format!("{value:>15}")).concat();
        println!("{:<28}{row}{fewer_waves:>15}", kernel.path());
        let (spills, least) =
            (scratch + more_scratch > 0 && kernel != Kernel::Epa, least_waves(kernel));
        let is_short = waves < least || (fewer_waves as f64) < least as f64 * IN_VARIANTS;
        let is_narrow = ["narrow/", "surface/"].iter().any(|it| kernel.path().starts_with(it));
        let is_long = is_narrow
            && kernel != Kernel::Epa
            && (instructions > MOST_INSTRUCTIONS
                || measure(&compiler, &source, &["HAS_FIELDS"])?[0] > MOST_WITH_FIELDS);
        if spills || is_short || is_long {
            over_budget.push(kernel.path());
        }
    }
    for (name, call) in HOST_QUERIES {
        let row @ [.., scratch, waves] = measure_host_query(&compiler, call)?;
        println!("{name:<28}{}", row.map(|value| format!("{value:>15}")).concat());
        if scratch > 0 || waves < HOST_WAVES {
            over_budget.push(name);
        }
    }
    ensure!(over_budget.is_empty(), "over budget: {}", over_budget.join(", "));
    Ok(())
}

/// As wgpu translates it for a device with robust buffer access. The overrides' defaults are those
/// for hardware.
fn spirv(wgsl: &str, turned_on: &[&str]) -> Result<Vec<u32>> {
    let constants = turned_on.iter().map(|&name| (name.to_owned(), 1.0)).collect();
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &constants)?;
    let options = spv::Options {
        lang_version: (1, 3),
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            ..Default::default()
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: true,
        ..Default::default()
    };
    Ok(spv::write_vec(&module, &info, &options, None)?)
}

/// Its Vulkan objects live until the process ends.
struct Compiler {
    _loader: ash::Entry,
    device: ash::Device,
    executables: khr::pipeline_executable_properties::Device,
}

impl Compiler {
    fn new() -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let extensions = [khr::pipeline_executable_properties::NAME, ash::ext::robustness2::NAME]
            .map(std::ffi::CStr::as_ptr);
        let features = vk::PhysicalDeviceFeatures::default().robust_buffer_access(true);
        let mut robust =
            vk::PhysicalDeviceRobustness2FeaturesEXT::default().robust_buffer_access2(true);
        let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let wanted = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut robust)
            .push_next(&mut statistics);
        // SAFETY: the descriptors outlive the calls, and the loader outlives what is made from it.
        unsafe {
            let loader = ash::Entry::load()?;
            let described = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = loader.create_instance(&described, None)?;
            let gpus = instance.enumerate_physical_devices()?;
            let gpu = *gpus.first().context("there is no Vulkan device")?;
            let name = instance.get_physical_device_properties(gpu);
            println!("{}", name.device_name_as_c_str()?.to_string_lossy());
            let device = instance.create_device(gpu, &wanted, None)?;
            let executables = khr::pipeline_executable_properties::Device::new(&instance, &device);
            Ok(Self { _loader: loader, device, executables })
        }
    }

    fn statistics(&self, code: &[u32], buffers: &[(&str, Access)]) -> Result<HashMap<String, u64>> {
        let binding = |(number, &(_, access))| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
                .descriptor_type(match access {
                    Access::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
                    _ => vk::DescriptorType::STORAGE_BUFFER,
                })
        };
        let (device, bindings) = (&self.device, Vec::from_iter((0..).zip(buffers).map(binding)));
        // SAFETY: as above. naga has validated the code, and the layout is made from its buffers. Each
        // value is read as the type that the driver says it has.
        unsafe {
            let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [device.create_descriptor_set_layout(&set, None)?];
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            let module = vk::ShaderModuleCreateInfo::default().code(code);
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(device.create_shader_module(&module, None)?)
                .name(c"main");
            let wanted = vk::ComputePipelineCreateInfo::default()
                .flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
                .layout(device.create_pipeline_layout(&layout, None)?)
                .stage(stage);
            let pipelines = device
                .create_compute_pipelines(vk::PipelineCache::null(), &[wanted], None)
                .map_err(|(_, error)| error)?;
            let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipelines[0]);
            (self.executables.get_pipeline_executable_statistics(&executable)?.iter())
                .filter(|found| found.format == vk::PipelineExecutableStatisticFormatKHR::UINT64)
                .map(|found| Ok((found.name_as_c_str()?.to_str()?.to_owned(), found.value.u64)))
                .collect()
        }
    }
}
