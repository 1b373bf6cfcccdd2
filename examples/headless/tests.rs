//! The fixtures are version 1 files, and must stay readable as they are.

use base64::Engine as _;
use serde_json::{Value, json};

use super::*;
use crate::mesh::Mesh;

const ELL: &str = include_str!("fixtures/ell.obj");

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/headless/fixtures").join(name)
}

fn answer_to(name: &str, detail: Detail) -> Value {
    let mut out = Vec::new();
    answer(&fixture(name), &Engine::World(Backend::cpu()), detail, &mut out).unwrap();
    assert_eq!(out.iter().position(|&byte| byte == b'\n'), Some(out.len() - 1));
    serde_json::from_slice(&out).unwrap()
}

fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-4, "{found} is not {expected}");
}

fn area(name: &str, bytes: impl Into<Vec<u8>>) -> f32 {
    let mesh = Mesh::parse(Path::new(name), bytes.into()).unwrap();
    let corners = mesh.triangles.iter().map(|t| t.map(|i| mesh.vertices[i as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

fn mesh_fault(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    format!("{:#}", Mesh::parse(Path::new(name), bytes.into()).unwrap_err())
}

#[test]
fn every_3d_field_has_its_effect() {
    let answer = answer_to("space.json", Detail::Contacts);
    let mut pairs: Vec<_> = (1..=8).map(|body| [0, body]).collect();
    pairs.push([9, 10]);
    assert_eq!((&answer["backend"], &answer["pairs"]), (&json!("cpu"), &json!(pairs)));
    let distances = [-0.125, 0.125, -0.25, 0.1875, -0.0625, 0.0625, 0.03125, 0.15625, -0.5];
    for (pair, distance) in distances.into_iter().enumerate() {
        let contact = &answer["contacts"][pair];
        assert_near(&contact["distance"], distance);
        assert_near(&contact["normal"][1], 1.0);
        assert_near(&contact["point_b"][1], contact["point_a"][1].as_f64().unwrap() + distance);
    }
}

#[test]
fn every_2d_field_has_its_effect() {
    let answer = answer_to("plane.json", Detail::Contacts);
    assert_eq!(answer["pairs"], json!([[0, 2]]));
    assert_near(&answer["contacts"][0]["distance"], -0.125);
    assert_eq!(answer_to("plane.json", Detail::Overlaps).get("contacts"), None);
}

#[test]
fn the_shapes_of_levels_are_read() {
    for (name, distances) in
        [("level_3d.json", [-1.5, -0.25, -1.5]), ("level_2d.json", [-0.25, -0.125, -0.375])]
    {
        let answer = answer_to(name, Detail::Contacts);
        assert_eq!(answer["pairs"], json!([[0, 1], [2, 3], [4, 5]]));
        for (pair, distance) in distances.into_iter().enumerate() {
            assert_near(&answer["contacts"][pair]["distance"], distance);
        }
    }
}

#[test]
fn a_refusal_names_the_body_and_the_field() {
    let ball = r#"{"shape": {"type": "sphere", "radius": 1}, "position": [0, 0, 0]}"#;
    let sphere = r#""sphere", "radius": 1"#;
    for (right, wrong, cause) in [
        ("1}", "-1}", "radius is -1"),
        ("1}", r#""1"}"#, "radius: invalid type"),
        ("1}", r#"1, "radius": 2}"#, "`radius` is given twice"),
        (r#", "radius": 1"#, "", "`radius` is missing"),
        ("[0, 0, 0]", "[1e39, 0, 0]", "position"),
        ("[0, 0, 0]", "[0, 0]", "position: invalid length 2"),
        ("[0, 0, 0]", "[0, 0, 0, 0]", "position: a list has too many numbers"),
        ("0]", r#"0], "rotation": [0, 0, 0, 0]"#, "rotation"),
        ("0]", r#"0], "angle": 1"#, "unknown field `angle`"),
        ("0]", r#"0], "layers": 4294967296"#, "layers"),
        ("0]", r#"0], "layers": 1.5"#, "layers: 1.5 is not a whole number"),
        ("0]", r#"0], "mask": null"#, "mask: invalid type: null"),
        ("sphere", "polygon", "type is `polygon`"),
        (sphere, r#""mesh", "path": "absent.obj""#, "absent.obj"),
        (sphere, r#""mesh", "vertices": []"#, "`triangles`"),
        (sphere, r#""heightfield", "heights": [[0, 0], [0]], "spacing": [1, 1]"#, "ragged"),
        (sphere, r#""voxels", "cells": [[0, -0.5, 0]], "size": 1"#, "cells: -0.5 is not a whole"),
        (
            sphere,
            r#""mesh", "path": "examples/headless/fixtures/ell.obj", "solid": true"#,
            "open at",
        ),
    ] {
        let bad = ball.replace(right, wrong);
        let text = format!(r#"{{"version": 1.0, "dim": 3, "bodies": [{ball}, {bad}]}}"#);
        let file = SceneFile::parse(&text, Path::new("")).unwrap();
        let error = answer_in::<Vec3>(
            &file,
            &Engine::World(Backend::cpu()),
            Detail::Overlaps,
            &mut Vec::new(),
        )
        .unwrap_err();
        let message = format!("{error:#}");
        assert!(message.starts_with("body 1: ") && message.contains(cause), "{message}");
        assert_eq!(exit_status(&error), 2);
    }
    let newer = SceneFile::parse(r#"{"gravity": 1, "version": 2}"#, Path::new("")).err().unwrap();
    assert!(newer.to_string().starts_with("version is 2"));
}

#[test]
fn an_obj_file_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{ELL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [ELL.into(), utf16, [b"# caf\xe9\n", ELL.as_bytes()].concat()] {
        assert_eq!(area("ELL.OBJ", bytes), 3.0);
    }
    for (plain, other) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " # note\n"),
        (" 0\n", " 0 1 1 1 1\n"),
        ("3 4 5 6", "3/9/9 \\\n 4//9 -2 -1"),
    ] {
        assert_eq!(area("ell.obj", ELL.replace(plain, other)), 3.0, "{other:?}");
    }
    assert_eq!(area("a.obj", "\u{feff}v 0 0 0\nv 2 0 0\nv 0 1 0\nv 9 9 9\nf 1 2 3\nl 1 4"), 1.0);
    assert!(mesh_fault("ell.obj", ELL.replace("v 1 2 0", "v 1,5 2 0")).starts_with("line 5"));
    assert!(mesh_fault("ell.obj", ELL.replace("5 6", "5 7")).starts_with("line 10"));
}

#[test]
fn a_warped_obj_face_is_fanned_from_its_first_vertex() {
    let mesh = Mesh::parse(Path::new("a.obj"), ELL.replace("v 1 1 0", "v 1 1 0.5").into()).unwrap();
    assert_eq!(mesh.triangles, [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 5]]);
}

#[test]
fn stl_files_give_all_their_solids() {
    let solid = "solid\nfacet normal nan nan nan\nouter loop\n\
                 vertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";
    assert_eq!(area("a.stl", solid.repeat(2).to_uppercase()), 2.0);
    assert!(mesh_fault("a.stl", solid.replace("endsolid", "")).contains("facet 2"));

    let numbers = [0.0f32, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let mut binary = format!("{:80}\x01\0\0\0", "solid but binary\n").into_bytes();
    binary.extend(numbers.into_iter().flat_map(f32::to_le_bytes).chain([0, 0]));
    assert_eq!(area("a.STL", &binary[..]), 1.0);
    assert!(mesh_fault("a.stl", &binary[..100]).contains("facet 1"));
}

#[test]
fn gltf_nodes_are_transformed_and_its_faults_refused() {
    let corners = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(corners));
    let file = json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_texture_transform"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"scale": [2, 2, 2], "children": [1]}, {"translation": [0, 0, 1], "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 3}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                       "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": uri}],
    });
    let mesh = Mesh::parse(Path::new("a.gltf"), format!("\u{feff}{file}").into()).unwrap();
    assert_eq!(mesh.vertices, [Vec3::ZERO, Vec3::X, Vec3::Y].map(|p| (p + Vec3::Z) * 2.0));
    for (pointer, value, cause) in [
        ("/nodes/0/children/0", json!(0), "ancestor"),
        ("/accessors/0/count", json!(0), "accessor 0"),
        ("/accessors/0/count", json!(4), "past their buffer"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(1), "does not exist"),
        ("/extensionsRequired/0", json!("KHR_draco_mesh_compression"), "draco"),
        ("/buffers/0/uri", json!("lost%20data.bin"), "lost data.bin"),
    ] {
        let mut broken = file.clone();
        *broken.pointer_mut(pointer).unwrap() = value;
        assert!(mesh_fault("a.gltf", broken.to_string()).contains(cause), "{pointer}");
    }
}
