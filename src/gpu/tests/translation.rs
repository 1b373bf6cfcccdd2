//! What naga makes of the shaders, with no device.

use std::mem::offset_of;

use naga::back::{hlsl, msl, pipeline_constants};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::gpu::body::{Filter, FilterChange, PackedBody};
use crate::gpu::device::kernels::{Access, Kernel, VARIANT_BITS};
use crate::gpu::{
    ContactRow, Header, HitRow, NearestRow, Params, PartPair, SoftContactRow, query_source,
};
use crate::protocol::proxy::AgentProxy;

fn parse(kernel: Kernel) -> naga::Module {
    let source = kernel.source().text;
    naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)))
}

#[test]
fn every_kernel_translates_to_metal_and_hlsl_with_no_optional_capability() {
    for &kernel in Kernel::ALL {
        let module = parse(kernel);
        let storage = kernel.source().buffers.into_iter().filter(|&(_, it)| it != Access::Uniform);
        assert!(storage.count() <= 8, "{kernel:?} binds more than WebGPU's default allows");
        assert_eq!(kernel.source().names().len(), kernel.source().buffers.len());
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
            .validate(&module)
            .unwrap();
        let (module, info) =
            pipeline_constants::process_overrides(&module, &info, None, &Default::default())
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
fn layout(kernel: Kernel, name: &str) -> (usize, Vec<usize>) {
    let module = parse(kernel);
    match module
        .types
        .iter()
        .find(|(_, ty)| ty.name.as_deref() == Some(name))
        .map(|(_, ty)| &ty.inner)
    {
        Some(naga::TypeInner::Struct { members, span }) => {
            (*span as usize, members.iter().map(|member| member.offset as usize).collect())
        }
        _ => panic!("there is no struct {name}"),
    }
}

#[test]
fn rust_and_wgsl_agree_on_layouts() {
    macro_rules! check {
        ($kernel:ident $name:literal $type:ty: $($field:ident)*) => {
            let ours = (size_of::<$type>(), vec![$(offset_of!($type, $field)),*]);
            assert_eq!(layout(Kernel::$kernel, $name), ours, $name);
        };
    }
    check!(GridPairs "Body" PackedBody: low high);
    check!(GridPairs "Filter" Filter: layers mask owner space);
    check!(ApplyChanges "FilterChange" FilterChange: rules body);
    check!(GridWithin "Agent" AgentProxy:
        position radius heading cone mask excluded field_of_view space);
    check!(WriteHeader "JostleHeader" Header: count status needed invalid dispatch serial draw
        needed_pairs needed_part_pairs began ended);
    assert_eq!(layout(Kernel::Descend, "PartPair").0, size_of::<PartPair>());
    assert_eq!(layout(Kernel::ClosedForms, "JostleContact").0, size_of::<ContactRow>());
    assert_eq!(layout(Kernel::CastRays, "JostleHit").0, size_of::<HitRow>());
    assert_eq!(layout(Kernel::FindNearest, "JostleNearest").0, size_of::<NearestRow>());
    assert_eq!(layout(Kernel::Decide, "JostleSoftContact").0, size_of::<SoftContactRow>());
    assert_eq!(offset_of!(Header, dispatch) as u64, crate::embed::GpuPairs::DISPATCH_OFFSET);
    assert_eq!(offset_of!(Header, draw) as u64, crate::embed::GpuPairs::DRAW_OFFSET);
}

#[test]
fn the_parameters_have_the_same_fields_in_the_same_order() {
    let module = parse(Kernel::GridPairs);
    let members = |name: &str| -> Vec<String> {
        let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
        let naga::TypeInner::Struct { members, .. } = &found.unwrap().1.inner else {
            panic!("{name}")
        };
        members.iter().flat_map(|member| member.name.clone()).collect()
    };
    // The pretty form has each of a struct's own fields on a line, four spaces in.
    let fields = |pretty: String| -> Vec<String> {
        let names = pretty.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(": "));
        names.map(|(name, _)| name.to_owned()).filter(|name| !name.starts_with(' ')).collect()
    };
    let params = Params::default();
    assert_eq!(fields(format!("{params:#?}")), members("Params"));
    assert_eq!(fields(format!("{:#?}", params.columns[0])), members("Column"));
    let (size, offsets) = layout(Kernel::GridPairs, "Params");
    assert_eq!((size, offsets[3]), (params.to_bytes().len(), Params::LIVE_OFFSET));

    let bits = [Params::HAS_SPACES, Params::IGNORES, Params::HAS_SIZES, Params::HAS_FIELDS];
    let names = bits.map(|bit| VARIANT_BITS[bit.ilog2() as usize]);
    assert_eq!(names, ["HAS_SPACES", "IGNORES", "HAS_SIZES", "HAS_FIELDS"]);
}

#[test]
fn the_queries_take_three_storage_buffers_and_none_of_a_hosts_names() {
    let source = query_source(2);
    let module = naga::front::wgsl::parse_str(&source.text)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source.text)));
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    let access = Vec::from_iter(source.buffers.iter().map(|&(_, access)| access));
    assert_eq!(access.iter().filter(|&&it| it == Access::Read).count(), 3);
    assert!(!access.contains(&Access::ReadWrite) && module.overrides.is_empty());

    let names = (module.functions.iter().map(|(_, it)| &it.name))
        .chain(module.constants.iter().map(|(_, it)| &it.name))
        .chain(module.global_variables.iter().map(|(_, it)| &it.name))
        .chain(module.types.iter().map(|(_, it)| &it.name));
    for name in names.flatten() {
        assert!(name.to_lowercase().starts_with("jostle"), "{name}");
    }
}
