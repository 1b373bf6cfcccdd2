//! What naga makes of the shaders, with no device.

use std::mem::offset_of;

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::bvh::FilteredAabb;
use crate::gpu::kernels::Kernel;
use crate::gpu::upload::Change;
use crate::gpu::{Header, Params};
use crate::proxy::{AgentProxy, ProxySphere};

fn parse(kernel: Kernel) -> naga::Module {
    let source = kernel.source();
    naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)))
}

#[test]
fn every_kernel_translates_to_metal_and_hlsl_with_no_optional_capability() {
    for &kernel in Kernel::ALL {
        let module = parse(kernel);
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
            .validate(&module)
            .unwrap();

        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (metal, entries) =
            msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(
            metal.contains("kernel void") && entries.entry_point_names.iter().all(Result::is_ok),
            "{kernel:?}"
        );

        let (mut text, options, pipeline) =
            (String::new(), hlsl::Options::default(), Default::default());
        let entries =
            hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(
            text.contains("[numthreads(") && entries.entry_point_names.iter().all(Result::is_ok),
            "{kernel:?}"
        );
    }
}

/// The size of a WGSL struct and the offsets of its members.
fn layout(kernel: Kernel, name: &str) -> (usize, Vec<(String, usize)>) {
    let module = parse(kernel);
    match module
        .types
        .iter()
        .find(|(_, ty)| ty.name.as_deref() == Some(name))
        .map(|(_, ty)| &ty.inner)
    {
        Some(naga::TypeInner::Struct { members, span }) => (
            *span as usize,
            members
                .iter()
                .map(|member| (member.name.clone().unwrap(), member.offset as usize))
                .collect(),
        ),
        _ => panic!("there is no struct {name}"),
    }
}

#[test]
fn rust_and_wgsl_agree_on_layouts() {
    macro_rules! check {
        ($kernel:ident $name:literal $type:ty: $($($field:ident).+ $([$more:literal])?),*) => {
            let (size, members) = layout(Kernel::$kernel, $name);
            assert_eq!(size, size_of::<$type>(), $name);
            let offsets: Vec<_> = members.iter().map(|member| member.1).collect();
            assert_eq!(offsets, [$(offset_of!($type, $($field).+) $(+ $more)?),*], $name);
        };
    }
    check!(GridPairs "Item" FilteredAabb: min, layers, max, mask);
    check!(GridPairs "Packed" FilteredAabb: min, max);
    check!(GridPairs "Ball" ProxySphere: center, center[8], owner, flags);
    check!(Within "Agent" AgentProxy: position, radius, heading, cone, mask, excluded);
    check!(WriteHeader "JostleHeader" Header: count, status, needed, invalid, dispatch, serial, draw);
    assert_eq!(offset_of!(Header, dispatch) as u64, crate::embed::GpuPairs::DISPATCH_OFFSET);
    assert_eq!(offset_of!(Header, draw) as u64, crate::embed::GpuPairs::DRAW_OFFSET);
    check!(ApplyChanges "Change" Change: proxy.item, proxy.ball, body);

    let (size, members) = layout(Kernel::GridPairs, "Params");
    assert_eq!(size, Params::BYTES);
    macro_rules! params {
        ($($field:ident),*) => {
            let marked = [$((stringify!($field), Params { $field: bytemuck::cast(1_u32), ..Params::default() })),*];
            let offset = |params: Params| params.to_bytes().iter().position(|&byte| byte == 1).unwrap();
            assert_eq!(members[1..], marked.map(|(name, params)| (name.to_owned(), offset(params))));
        };
    }
    params!(
        dim,
        bodies,
        cell_bits,
        source,
        agents,
        cone,
        excludes_self,
        nearest,
        capacity,
        limit,
        part,
        parts,
        mutual,
        host_group,
        host_vertices,
        serial
    );
}
