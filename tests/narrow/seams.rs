//! Bodies sliding over the inner edges of meshes and polygons.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3, Quat, Vec2, Vec3};
use jostle::{Pose3, Shape, Shape2, Shape3};

use crate::samples::*;

/// The square from -4 to 4 in y = 0, in cells whose size changes at x = 0, which makes T-junctions.
/// No vertex is shared, the winding is mixed, and some triangles have no area.
fn patchwork() -> Shape3 {
    let mut corners = Vec::new();
    for (from, cell) in [(-4.0, 1.0f32), (0.0, 0.5)] {
        let count = (4.0 / cell) as usize;
        for (i, j) in (0..count).flat_map(|i| (0..2 * count).map(move |j| (i, j))) {
            let a = Vec3::new(from + i as f32 * cell, 0.0, j as f32 * cell - 4.0);
            let (b, c, d) =
                (a + Vec3::X * cell, a + Vec3::new(cell, 0.0, cell), a + Vec3::Z * cell);
            corners.extend([a, b, c, a, d, c]);
            if (i + j) % 3 == 0 {
                corners.extend([a, a, b, c, c, c, a, a.midpoint(c), c]);
            }
        }
    }
    let triangles: Vec<_> =
        (0..corners.len() as u32).step_by(3).map(|k| [k, k + 1, k + 2]).collect();
    Shape3::mesh(&corners, &triangles).unwrap()
}

/// Slides bodies, each with its turn and resting height, over a floor whose top is y = 0.
fn assert_slides<V: Space>(floor: &Shape<V>, bodies: &[(Shape<V>, DQuat, f64)]) {
    let rng = &mut Rng::with_seed(30);
    for (body, upright, height) in bodies {
        for trial in 0..300 {
            let tilt = if trial % 2 == 0 { DQuat::IDENTITY } else { turn::<V>(rng, 3.0) };
            let spot = vector::<V>(rng) * 2.5;
            let spot = if trial % 3 == 0 { (spot * 4.0).round() / 4.0 } else { spot };
            let gap = [-0.1, -0.01, 0.0, 0.02][rng.usize(..4)];
            let floor = floor.at(pose(DVec3::ZERO, tilt)).unwrap();
            let placed = body.at(pose(tilt * spot.with_y(height + gap), tilt * *upright)).unwrap();
            for (a, b, up) in
                [(&floor, &placed, tilt * DVec3::Y), (&placed, &floor, tilt * DVec3::NEG_Y)]
            {
                let mut manifolds = Vec::new();
                a.manifolds(b, 0.05, &mut manifolds);
                let deepest = a.contact(b, 0.05).unwrap();
                for normal in manifolds.iter().map(|m| m.normal()).chain([deepest.normal()]) {
                    let lean = wide(normal).distance(up);
                    assert!(
                        lean < 1e-3,
                        "{body:?} at {spot}, {gap} up, leans {lean} in trial {trial}"
                    );
                }
                assert!(deepest.distance() >= gap as f32 - 1e-4);
            }
        }
    }
}

fn sliders<V: Space>() -> Vec<(Shape<V>, DQuat, f64)> {
    let lying = DQuat::from_rotation_z(FRAC_PI_2.into());
    vec![
        (Shape::sphere(0.5).unwrap(), DQuat::IDENTITY, 0.5),
        (Shape::capsule(0.3, 0.6).unwrap(), DQuat::IDENTITY, 0.9),
        (Shape::capsule(0.3, 0.6).unwrap(), lying, 0.3),
        (Shape::cuboid(narrow(DVec3::splat(0.4))).unwrap(), DQuat::IDENTITY, 0.4),
    ]
}

#[test]
fn bodies_slide_over_an_unwelded_floor_with_t_junctions() {
    let mut bodies = sliders();
    bodies.push((Shape3::cylinder(0.4, 0.4).unwrap(), DQuat::IDENTITY, 0.4));
    assert_slides(&patchwork(), &bodies);
}

#[test]
fn bodies_slide_along_a_polygon_with_a_toothed_underside() {
    let tooth = |k: i8| Vec2::new(f32::from(k) / 2.0, if k % 2 == 0 { -3.0 } else { -1.0 });
    let top = (-4..=4i8).rev().map(|k| Vec2::X * f32::from(k));
    let outline: Vec<Vec2> = (-8..=8).map(tooth).chain(top).collect();
    assert!(jostle::decompose_polygon(&outline, &[]).unwrap().len() > 3);
    assert_slides(&Shape2::polygon(&outline, &[]).unwrap(), &sliders());
}

#[test]
fn sphere_beside_the_rim_of_a_floor_is_pushed_off_the_rim() {
    let (floor, ball) = (patchwork(), Shape3::sphere(0.5).unwrap());
    for step in 0..40 {
        let mut manifolds = Vec::new();
        let beside = ball.at(Vec3::new(4.3, 0.3, step as f32 * 0.07)).unwrap();
        floor.at(Vec3::ZERO).unwrap().manifolds(&beside, 0.0, &mut manifolds);
        assert!(!manifolds.is_empty());
        for manifold in manifolds {
            assert_near(manifold.normal(), Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-4);
        }
    }
}

#[test]
fn sphere_on_a_ridge_keeps_the_normal_of_the_ridge() {
    let corners = [Vec3::NEG_Z, Vec3::Z, Vec3::new(1.0, -1.0, 0.0), Vec3::new(-1.0, -1.0, 0.0)];
    let (roof, ball) =
        (Shape3::mesh(&corners, &[[0, 1, 2], [1, 0, 3]]).unwrap(), Shape3::sphere(0.5).unwrap());
    for angle in [-0.7, -0.2, 0.0, 0.5] {
        let normal = Quat::from_rotation_z(angle) * Vec3::Y;
        let contact =
            roof.at(Pose3::default()).unwrap().contact(&ball.at(normal * 0.4).unwrap(), 0.0);
        assert_near(contact.unwrap().normal(), normal, 1e-6);
    }
}

#[test]
fn disc_inside_a_polygon_leaves_by_an_outer_edge() {
    let outline =
        [[0.0, 0.0], [9.0, 0.0], [9.0, 2.0], [2.0, 2.0], [2.0, 9.0], [0.0, 9.0]].map(Vec2::from);
    let (bend, disc) = (Shape2::polygon(&outline, &[]).unwrap(), Shape2::sphere(0.1).unwrap());
    for at in [Vec2::new(0.5, 0.45), Vec2::new(2.02, 0.5), Vec2::new(1.0, 0.9)] {
        let contact = bend.at(Vec2::ZERO).unwrap().contact(&disc.at(at).unwrap(), 0.0).unwrap();
        assert_near(contact.normal(), Vec2::NEG_Y, 1e-6);
    }
}
