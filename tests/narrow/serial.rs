//! Shapes and poses through serde.

use std::sync::Arc;

use jostle::glam::{Quat, Vec2, Vec3, ivec2, ivec3};
use jostle::{Pose2, Pose3, Shape2, Shape3};

use crate::samples::Function;

#[test]
fn every_shape_comes_back_with_the_same_contacts() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let parts = [
        Shape3::sphere(0.5),
        Shape3::aabb(Vec3::ONE),
        Shape3::cuboid(Vec3::ONE),
        Shape3::capsule(0.5, 1.0),
        Shape3::cylinder(0.5, 1.0),
        Shape3::cone(0.5, 1.0),
        Shape3::convex_hull(&corners),
        Shape3::cylinder(0.5, 1.0).unwrap().rounded(0.25),
        Shape3::convex_decomposition(&corners, &[[0, 2, 1], [0, 1, 3], [0, 3, 2]]),
        Shape3::solid_mesh(&corners, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
        Shape3::voxels(&[ivec3(0, 0, 0), ivec3(-9, 2, 5), ivec3(1, 1, 1)], 0.5),
        Shape3::height_field(&[[0.0, 0.5, 0.2], [0.1, 0.3, 0.4]], Vec2::new(1.0, 2.0)),
        Shape3::mesh(&corners, &[[0, 1, 2], [1, 2, 3]]).unwrap().scaled(Vec3::new(1.0, 2.0, 3.0)),
    ]
    .map(Result::unwrap);
    let pose = Pose3::new(Vec3::X, Quat::from_rotation_y(0.3));
    let compound = Shape3::compound(parts.clone().map(|part| (part, pose))).unwrap();
    let probe = parts[0].at(Vec3::new(2.0, 3.0, 4.0)).unwrap();
    for shape in parts.iter().chain([&compound, &Shape3::half_space(Vec3::ONE).unwrap()]) {
        let copy: Shape3 = serde_json::from_value(serde_json::to_value(shape).unwrap()).unwrap();
        let contact = |shape: &Shape3| shape.at(pose).unwrap().contact(&probe, 9.0).unwrap();
        assert_eq!(contact(&copy), contact(shape));
        if format!("{shape:?}") == "ConvexDecomposition" {
            assert_eq!(copy.mass_properties(), shape.mass_properties());
        }
    }
}

#[test]
fn polygon_and_pose_read_as_their_constructors() {
    let text = r#"{"polygon":{"outline":[[0.0,0.0],[2.0,0.0],[0.0,2.0]],"holes":[]}}"#;
    let polygon: Shape2 = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_string(&polygon).unwrap(), text);
    let pose: Pose2 = serde_json::from_str(r#"{"position":[1,2],"rotation":0.5}"#).unwrap();
    assert_eq!(pose, Pose2::new(Vec2::new(1.0, 2.0), 0.5));
}

#[test]
fn bad_values_and_custom_shapes_are_errors() {
    let refusal = |text| serde_json::from_str::<Shape2>(text).unwrap_err().to_string();
    assert!(refusal(r#"{"sphere":{"radius":-1}}"#).contains("radius is -1"));
    assert!(refusal(r#"{"cone":{"radius":1,"half_height":1}}"#).contains("3D"));
    assert!(serde_json::from_str::<Pose3>(r#"{"position":[0,0,0],"rotation":[0,0,0,0]}"#).is_err());
    let custom = Shape2::custom(Function(Arc::new(|direction| direction))).unwrap();
    assert!(serde_json::to_string(&custom).unwrap_err().to_string().contains("custom"));
}

#[test]
fn one_sided_and_mirrored_meshes_are_stored_as_such() {
    let mesh = Shape3::one_sided_mesh(&[Vec3::Z, Vec3::X, Vec3::NEG_ONE.with_y(0.0)], &[[0, 1, 2]]);
    let text = serde_json::to_string(&mesh.unwrap().scaled(Vec3::NEG_ONE).unwrap()).unwrap();
    let read: Shape3 = serde_json::from_str(&text).unwrap();
    let hits = |from: Vec3| {
        read.at(Vec3::ZERO).unwrap().cast_ray(&jostle::Ray::between(from, -from).unwrap())
    };
    assert!(hits(Vec3::Y).is_none() && hits(Vec3::NEG_Y).is_some());
}

#[test]
fn the_shapes_of_levels_are_stored_as_their_arguments_with_their_edits() {
    fn assert_round_trip<S: serde::Serialize + serde::de::DeserializeOwned>(shape: S, text: &str) {
        assert_eq!(serde_json::to_string(&shape).unwrap(), text);
        assert_eq!(serde_json::to_string(&serde_json::from_str::<S>(text).unwrap()).unwrap(), text);
    }
    let mut field = Shape3::height_field(&[[1.0; 2]; 2], Vec2::ONE).unwrap();
    field.set_heights([1, 0].into(), &[[None]]).unwrap();
    assert_round_trip(
        field.with_ground_depth(0.5).unwrap(),
        r#"{"height_field":{"heights":[[1.0,null],[1.0,1.0]],"spacing":[1.0,1.0],"ground_depth":0.5}}"#,
    );
    let mut line = Shape2::one_sided_polyline(&[Vec2::X; 2], true).unwrap();
    line.set_vertices(&[Vec2::X, Vec2::Y]).unwrap();
    assert_round_trip(
        line,
        r#"{"one_sided_polyline":{"points":[[1.0,0.0],[0.0,1.0]],"closed":true}}"#,
    );
    assert_round_trip(
        Shape2::polyline(&[Vec2::X, Vec2::Y], false).unwrap(),
        r#"{"polyline":{"points":[[1.0,0.0],[0.0,1.0]],"closed":false}}"#,
    );
    let mut tiles = Shape2::voxels(&[ivec2(-3, 7)], 2.0).unwrap();
    assert_round_trip(tiles.clone(), r#"{"tiles":{"cells":[[-3,7]],"size":2.0}}"#);
    tiles.set_voxels([(ivec2(-3, 7), false)]).unwrap();
    assert_round_trip(tiles, r#"{"tiles":{"cells":[],"size":2.0}}"#);
}
