//! What the constructors refuse, and what they say.

use std::sync::Arc;

use jostle::glam::{DVec3, Quat, Vec2, Vec3};
use jostle::{ErrorKind, Manifold2, Manifold3, Pose3, Shape2, Shape3};

use crate::samples::*;

#[test]
fn bad_values_are_errors_that_name_their_field() {
    let (ball, ground) = (Shape3::sphere(1.0).unwrap(), Shape3::half_space(Vec3::Y).unwrap());
    let wrap =
        |shape: &Shape3, turn| Shape3::compound([(shape.clone(), Pose3::new(Vec3::X, turn))]);
    let askew = wrap(&Shape3::cuboid(Vec3::ONE).unwrap(), Quat::from_rotation_z(0.5)).unwrap();
    let refused = [
        ("radius", Shape3::sphere(-1.0)),
        ("radius", Shape3::cone(f32::NAN, 1.0)),
        ("half_height", Shape3::capsule(1.0, f32::INFINITY)),
        ("half_extents", Shape3::aabb(Vec3::new(1.0, 1.0, -1.0))),
        ("points", Shape3::convex_hull(&[])),
        ("points", Shape3::convex_hull(&[Vec3::ZERO, Vec3::NAN])),
        ("normal", Shape3::half_space(Vec3::ZERO)),
        ("vertices", Shape3::mesh(&[Vec3::INFINITY], &[[0; 3]])),
        ("triangles", Shape3::mesh(&[Vec3::ZERO], &[[0, 0, 77]])),
        ("triangles", Shape3::mesh(&[Vec3::ZERO], &[])),
        ("parts", Shape3::compound::<Vec3>([])),
        ("parts", wrap(&ground, Quat::IDENTITY)),
        ("parts", (0..99).try_fold(ball.clone(), |inner, _| wrap(&inner, Quat::IDENTITY))),
        ("rotation", wrap(&ball, Quat::IDENTITY * 0.0)),
        ("support", Shape3::custom(Function(Arc::new(|_| DVec3::NAN)))),
        ("scale", ball.scaled(Vec3::new(1.0, 0.0, 1.0))),
        ("scale", ball.scaled(Vec3::new(1.0, f32::NAN, 1.0))),
        ("scale", ball.scaled(Vec3::splat(1e30))),
        ("scale", askew.scaled(Vec3::new(2.0, 1.0, 1.0))),
    ];
    for (field, result) in refused {
        let error = result.unwrap_err();
        assert_eq!(
            (error.kind(), error.field()),
            (ErrorKind::InvalidInput, Some(field)),
            "{error}"
        );
    }
    assert_eq!(ball.at(Vec3::NAN).unwrap_err().field(), Some("position"));
}

#[test]
fn scaling_twice_multiplies_and_a_quarter_turned_part_swaps_its_factors() {
    let turn = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let pillar =
        Shape3::compound([(Shape3::cylinder(1.0, 2.0).unwrap(), Pose3::new(Vec3::Y, turn))]);
    let scaled =
        pillar.unwrap().scaled(Vec3::new(3.0, 1.0, 1.0)).unwrap().scaled(Vec3::new(1.0, 2.0, 1.0));
    let aabb = scaled.unwrap().at(Vec3::ZERO).unwrap().aabb().unwrap();
    assert_near(aabb.min(), Vec3::new(-6.0, 0.0, -1.0), 1e-5);
    assert_near(aabb.max(), Vec3::new(6.0, 4.0, 1.0), 1e-5);
}

#[test]
fn negative_and_nan_margins_count_as_zero() {
    let disc = Shape2::sphere(1.0).unwrap();
    let at = |x: f32| disc.at(Vec2::X * x).unwrap();
    for margin in [-1.0, f32::NAN] {
        assert!(
            at(0.0).contact(&at(2.0), margin).is_some()
                && at(0.0).contact(&at(2.1), margin).is_none()
        );
    }
}

#[test]
fn shapes_cross_threads_and_manifolds_are_compact() {
    let shape = Shape2::sphere(2.0).unwrap();
    let text = std::thread::scope(|scope| scope.spawn(|| format!("{shape:?}")).join().unwrap());
    assert_eq!(text, "Sphere { radius: 2.0 }");
    assert_eq!((size_of::<Manifold2>(), size_of::<Manifold3>()), (92, 192));
}
