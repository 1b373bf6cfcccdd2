//! Writes every kernel into a folder, for the compilers that are not in the build.
//!
//! `scripts/web --kernels` gives `kernels.json` to Chromium. It maps each kernel's label to its WGSL.
//! `scripts/platforms dxc` gives the `.hlsl` files to Microsoft's DXC.

#[expect(dead_code, reason = "only the sources are needed")]
#[path = "../src/gpu/device/kernels.rs"]
mod kernels;
#[path = "../src/gpu/device/namespace.rs"]
mod namespace;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kernels::{Kernel, VARIANT_BITS};
use naga::back::{hlsl, pipeline_constants};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// A host's kernel that calls every query from non-uniform control flow, which a host may do.
const HOST_KERNEL: &str = "
@group(1) @binding(0) var<storage, read_write> rows: array<vec4<f32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&rows) {
        return;
    }
    let point = rows[id.x].xyz;
    let reach = rows[id.x].w;
    let down = vec3(0.0, -1.0, 0.0);
    var sum = jostle_nearest(point, reach, jostle_scope(1u, id.y)).distance;
    sum += jostle_cast_ray(point, down, reach, jostle_everything()).distance;
    sum += jostle_cast_ray_any(point, down, reach, jostle_everything()).distance;
    sum += jostle_cast_sphere(point, 0.5, down, reach, jostle_everything()).distance;
    var near = jostle_near(point, reach, jostle_everything());
    while jostle_next_body(&near) {
        sum += 1.0;
    }
    near = jostle_near(point, reach, jostle_everything());
    while jostle_next_part(&near) {
        sum += 1.0;
    }
    rows[id.x].w = sum;
}
";

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).context("usage: kernel_sources FOLDER")?;
    let folder = PathBuf::from(folder);
    std::fs::create_dir_all(&folder)?;

    let mut sources = BTreeMap::new();
    for kernel in Kernel::ALL {
        let wgsl = kernel.source().text;
        // A kernel is translated with its overrides off and on, so that both sides of a branch are compiled.
        for (suffix, is_on) in [("off", false), ("on", true)] {
            let overrides = VARIANT_BITS.into_iter().chain(["GATHERS"]).map(|name| (name, is_on));
            let hlsl = to_hlsl(&wgsl, overrides).context(kernel.path())?;
            let name = format!("{}.{suffix}.hlsl", kernel.path().replace('/', "."));
            std::fs::write(folder.join(name), hlsl)?;
        }
        sources.insert(format!("jostle {}", kernel.path()), wgsl);
    }
    let host = namespace::query_source(0).text + HOST_KERNEL;
    std::fs::write(folder.join("host.hlsl"), to_hlsl(&host, []).context("the host's kernel")?)?;
    sources.insert("a host's kernel".to_owned(), host);
    Ok(std::fs::write(folder.join("kernels.json"), serde_json::to_vec(&sources)?)?)
}

/// As wgpu translates it for DirectX 12.
fn to_hlsl<'a>(wgsl: &str, overrides: impl IntoIterator<Item = (&'a str, bool)>) -> Result<String> {
    let constants = overrides.into_iter().map(|(name, is_on)| (name.to_owned(), is_on.into()));
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;
    let (module, info) =
        pipeline_constants::process_overrides(&module, &info, None, &constants.collect())?;
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_0,
        // HLSL lacks `num_workgroups`, so wgpu passes it in a buffer, here in a space that no group uses.
        special_constants_binding: Some(hlsl::BindTarget { space: 2, ..Default::default() }),
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let mut text = String::new();
    hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None)?;
    Ok(text)
}
