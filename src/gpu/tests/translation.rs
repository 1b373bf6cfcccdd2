//! What naga makes of the shaders, with no device.

use std::mem::offset_of;

use naga::back::{hlsl, msl, pipeline_constants};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::gpu::body::{Filter, FilterChange, PackedBody};
use crate::gpu::device::kernels::{Access, Kernel};
use crate::gpu::{ContactRow, Header, Params, PartPair, PoseRow, RayRow};
use crate::proxy::AgentProxy;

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
        needed_pairs needed_part_pairs);
    check!(BoundBodies "Pose" PoseRow: position shape rotation);
    assert_eq!(layout(Kernel::Descend, "PartPair").0, size_of::<PartPair>());
    assert_eq!(layout(Kernel::Spheres, "JostleContact").0, size_of::<ContactRow>());
    assert_eq!(layout(Kernel::CastRays, "Ray").0, size_of::<RayRow>());
    check!(GridPairs "Params" Params: serial kept columns flags dim bodies cell_bits changes
        filter_changes base first_static agents cone nearest capacity limit part parts host_group
        host_vertices shapes margin part_pair_capacity contact_capacity zero ignored variant period
        inverse_period);
    assert_eq!(offset_of!(Header, dispatch) as u64, crate::embed::GpuPairs::DISPATCH_OFFSET);
    assert_eq!(offset_of!(Header, draw) as u64, crate::embed::GpuPairs::DRAW_OFFSET);
}
