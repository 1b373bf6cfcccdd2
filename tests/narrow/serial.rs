//! Shapes and poses through serde.

use std::sync::Arc;

use jostle::glam::{Quat, Vec2, Vec3};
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
