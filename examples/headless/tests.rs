//! The fixtures are version 1 files, and must stay readable as they are.

use serde_json::{Value, json};

use super::*;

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
fn the_period_and_the_spaces_are_read() {
    let answer = answer_to("spaces.json", Detail::Contacts);
    assert_eq!(answer["pairs"], json!([[0, 1], [3, 4]]));
    assert_near(&answer["contacts"][0]["distance"], -0.25);
    assert_near(&answer["contacts"][1]["distance"], -0.125);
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
