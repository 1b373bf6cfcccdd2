//! glTF files.

use std::path::Path;

use base64::Engine;
use jostle::glam::Vec3;
use jostle::{ErrorKind, MeshFile};
use serde_json::{Value, json};

use crate::{areas, fault, names, parse};

const SQUARE: [Vec3; 4] = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::new(1.0, 1.0, 0.0)];

fn buffer() -> Vec<u8> {
    SQUARE.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect()
}

/// Half of the square, moved by 1 and then scaled by 2, with some fields set or added.
pub fn file(changes: &[(&str, Value)]) -> String {
    let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(buffer()));
    let mut file = json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_texture_transform"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"scale": [2, 2, 2], "children": [1]}, {"translation": [0, 0, 1], "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 3}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                       "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"byteLength": 48, "uri": uri}],
    });
    for (pointer, value) in changes {
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        file.pointer_mut(parent).unwrap()[name] = value.clone();
    }
    file.to_string()
}

#[test]
fn nodes_move_a_mesh_unless_it_is_skinned() {
    let moved = parse("gltf", format!("\u{feff}{}", file(&[])));
    assert_eq!(moved.vertices(), &SQUARE.map(|point| (point + Vec3::Z) * 2.0)[..3]);
    let skinned = file(&[("/skins", json!([{"joints": [0]}])), ("/nodes/1/skin", json!(0))]);
    assert_eq!(parse("gltf", skinned).vertices(), &SQUARE[..3]);
}

#[test]
fn a_primitive_without_positions_is_skipped() {
    let both = json!([{"attributes": {"NORMAL": 0}}, {"attributes": {"POSITION": 0}}]);
    assert_eq!(parse("gltf", file(&[("/meshes/0/primitives", both)])), parse("gltf", file(&[])));
}

#[test]
fn strips_and_mirrored_nodes_keep_their_front() {
    for scale in [[2, 2, 2], [-2, 2, 2]] {
        let strip = file(&[
            ("/accessors/0/count", json!(4)),
            ("/meshes/0/primitives/0/mode", json!(5)),
            ("/nodes/0/scale", json!(scale)),
        ]);
        assert_eq!(areas(&parse("gltf", strip)), [Vec3::Z * 2.0; 2]);
    }
}

#[test]
fn a_small_file_that_stands_for_too_much_is_refused() {
    let sparse = |count: u32| {
        let accessors = json!([{
            "componentType": 5126, "count": count, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0],
            "sparse": {"count": 1, "indices": {"bufferView": 0, "componentType": 5125},
                       "values": {"bufferView": 0, "byteOffset": 12}},
        }]);
        ("/accessors", accessors)
    };
    assert_eq!(parse("gltf", file(&[sparse(3)])).vertices()[0], Vec3::new(2.0, 0.0, 2.0));
    let vast = fault("gltf", file(&[sparse(3_000_000_000)]));
    assert!(vast.contains("3000000000 vertices are over the limit of 50000000"), "{vast}");
    assert!(fault("gltf", file(&[sparse(50_000_000)])).contains("50000000 items and no data"));
    let instanced = |vertices: u32, copies: u32| {
        let nodes = ("/nodes", json!(vec![json!({"mesh": 0}); copies as usize]));
        fault("gltf", file(&[sparse(vertices), nodes, ("/scenes/0/nodes", (0..copies).collect())]))
    };
    assert!(instanced(10_000, 6000).starts_with("60000000 vertices are over the limit"));
    assert!(instanced(10_000, 1000).contains("over the limit of 256 a byte"));
}

#[test]
fn faults_are_named() {
    for (pointer, value, cause) in [
        ("/nodes/0/children", json!([0]), "ancestor"),
        ("/accessors/0/count", json!(0), "accessor 0"),
        ("/accessors/0/count", json!(5), "past their buffer"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "accessor 0"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "accessor 0"),
        ("/bufferViews/0/byteStride", json!(4), "accessor 0"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(1), "does not exist"),
        ("/extensionsRequired", json!(["ACME_warp"]), "needs ACME_warp"),
        ("/asset/version", json!("1.0"), "glTF version 1.0"),
        ("/nodes/0/scale", json!([1, 2]), "node 0: `scale` is not 3 numbers"),
        ("/buffers/0/uri", json!("data.bin"), "data.bin: it is in another file"),
    ] {
        let message = fault("gltf", file(&[(pointer, value)]));
        assert!(message.contains(cause), "{pointer}: {message}");
    }
    assert!(fault("glb", b"glTF\x02\0\0\0\x04\0\0\0").contains("too short"));
    assert!(fault("glb", b"glTF\x01\0\0\0\x14\0\0\0").contains("glTF version 1"));
    let packed = ("/meshes/0/primitives/0/extensions", json!({"KHR_draco_mesh_compression": {}}));
    let no_copy = ("/accessors/0/bufferView", Value::Null);
    assert!(fault("gltf", file(&[packed, no_copy])).contains("compressed with Draco"));
}

#[test]
fn nothing_that_is_not_geometry_spoils_a_file() {
    let plain: Value = serde_json::from_str(&file(&[])).unwrap();
    for (pointer, value) in [
        ("/meshes/0/primitives/0/attributes/_BATCHID", json!(7)),
        ("/meshes/0/primitives/0/extensions", json!({"KHR_draco_mesh_compression": {}})),
        ("/meshes/0/primitives/0/mode", json!(4.0)),
        ("/scenes", json!([{"name": "empty"}, {"nodes": [0]}])),
        ("/scenes", json!([])),
        ("/extensionsRequired", json!(["KHR_animation_pointer", "KHR_materials_unlit"])),
        ("/animations", json!([{"channels": [{"target": {"path": "pointer"}}]}])),
        ("/materials", json!("none")),
        ("/accessors", json!([plain["accessors"][0], {"count": -1, "type": "VEC9"}])),
        ("/buffers", json!([plain["buffers"][0], {"uri": "lost.bin"}])),
    ] {
        assert_eq!(parse("gltf", file(&[(pointer, value)])), parse("gltf", file(&[])), "{pointer}");
    }
}

#[test]
fn instances_are_placed_within_their_node() {
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let mesh = parse("gltf", file(&[("/nodes/1/extensions", instancing)]));
    let copy = |shift: &Vec3| [0, 1, 2].map(|k| (SQUARE[k] + shift + Vec3::Z) * 2.0);
    assert_eq!(mesh.vertices(), SQUARE[..3].iter().flat_map(copy).collect::<Vec<_>>());
    assert_eq!(mesh.triangles(), [[0, 1, 2], [3, 4, 5], [6, 7, 8]]);
}

#[test]
fn triangles_keep_the_name_of_their_node_or_mesh_and_of_their_material() {
    let primitive = |material| json!({"attributes": {"POSITION": 0}, "material": material});
    let mesh = file(&[
        ("/materials", json!([{"name": "grass"}, {}])),
        ("/meshes", json!([{"name": "tile", "primitives": [primitive(0), primitive(1)]}])),
        ("/nodes/0/mesh", json!(0)),
        ("/nodes/1/name", json!("lawn")),
    ]);
    let of = |object| [(Some(object), Some("grass")), (Some(object), Some("1"))];
    assert_eq!(names(&parse("gltf", mesh)), [of("tile"), of("lawn")].concat());
}

#[test]
fn a_point_cloud_gives_its_points() {
    let cloud = parse("gltf", file(&[("/meshes/0/primitives/0/mode", json!(0))]));
    assert_eq!(cloud.vertices(), parse("gltf", file(&[])).vertices());
    assert!(cloud.triangles().is_empty());
}

#[test]
fn a_buffer_is_found_beside_its_file() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gltf");
    std::fs::create_dir_all(folder.join("the data")).unwrap();
    std::fs::write(folder.join("the data/square.bin"), buffer()).unwrap();
    let read = |uri: &str| {
        std::fs::write(folder.join("A.GLTF"), file(&[("/buffers/0/uri", json!(uri))])).unwrap();
        MeshFile::read(folder.join("A.GLTF"))
    };
    for uri in ["the%20data/square.bin", "the data\\square.bin"] {
        assert_eq!(read(uri).unwrap(), parse("gltf", file(&[])));
    }
    let lost = read("lost%20data.bin").unwrap_err();
    assert!(lost.kind() == ErrorKind::Io && lost.to_string().contains("lost data.bin"), "{lost}");
    assert!(read("the data").unwrap_err().to_string().contains("not a regular file"));
}
