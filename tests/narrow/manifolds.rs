//! Manifolds: enough points to rest on, each of them true, under ids that persist.

use std::collections::BTreeSet;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::sync::Arc;

use fastrand::Rng;
use jostle::glam::{DVec3, Quat, Vec2, Vec3};
use jostle::{Manifold, Pose, Pose2, Pose3, Shape, Shape2, Shape3, Vector};

use crate::samples::*;

in_both_dimensions!(every_point_is_on_both_surfaces_and_the_deepest_is_among_them);

pub fn only<V: Vector>(
    a: &Shape<V>,
    b: &Shape<V>,
    pose: impl Into<Pose<V>>,
    margin: f32,
) -> Manifold<V> {
    let mut found = Vec::new();
    a.at(V::default()).unwrap().manifolds(&b.at(pose).unwrap(), margin, &mut found);
    assert_eq!(found.len(), 1, "{a:?} and {b:?}");
    found[0]
}

fn ids<V: Vector>(manifold: &Manifold<V>) -> BTreeSet<u32> {
    manifold.points().iter().map(|point| point.id()).collect()
}

#[track_caller]
fn assert_points<V: Vector>(manifold: &Manifold<V>, on_b: &[V]) {
    assert_eq!(manifold.points().len(), on_b.len(), "{manifold:?}");
    for &expected in on_b {
        let near = |found: V| wide(found).distance(wide(expected)) < 1e-4;
        assert!(
            manifold.points().iter().any(|p| near(p.point_b())),
            "no {expected} in {manifold:?}"
        );
    }
}

fn cube_corners(half: f32) -> Vec<Vec3> {
    let sign = |k: u8, bit: u8| if k >> bit & 1 == 1 { half } else { -half };
    (0..8).map(|k| Vec3::new(sign(k, 0), sign(k, 1), sign(k, 2))).collect()
}

/// Floors whose top is y = 0.
fn floors() -> Vec<Shape3> {
    let sunk = |shape: Shape3| Shape3::compound([(shape, Pose3::from(Vec3::NEG_Y * 4.0))]).unwrap();
    let triangle = [Vec3::new(-9.0, 0.0, -9.0), Vec3::new(9.0, 0.0, -9.0), Vec3::Z * 9.0];
    vec![
        Shape3::half_space(Vec3::Y).unwrap(),
        Shape3::mesh(&triangle, &[[0, 1, 2]]).unwrap(),
        sunk(Shape3::cuboid(Vec3::splat(4.0)).unwrap()),
        sunk(Shape3::convex_hull(&cube_corners(4.0)).unwrap()),
        sunk(Shape3::cylinder(4.0, 4.0).unwrap()),
    ]
}

fn every_point_is_on_both_surfaces_and_the_deepest_is_among_them<V: Space>() {
    for_all_pairs::<V>(20, 4, |a, b, rng, name| {
        let margin = (b.size() * [0.0, 0.05, 0.5][rng.usize(..3)]) as f32;
        let mut found = Vec::new();
        a.posed().manifolds(&b.posed(), margin, &mut found);
        let contact = a.posed().contact(&b.posed(), margin);
        assert_eq!(found.len(), usize::from(contact.is_some()), "{name}");
        let (Some(contact), Some(manifold)) = (contact, found.first()) else { return };
        let least = manifold.points().iter().map(|point| point.distance()).fold(f32::MAX, f32::min);
        assert_eq!((least, manifold.normal()), (contact.distance(), contact.normal()), "{name}");
        assert_eq!(ids(manifold).len(), manifold.points().len(), "{name}: {manifold:?}");
        // The faces of these are found by probing, and are only as flat as the probe can tell.
        let probed = |body: &Sample<V>| match body.kind {
            Kind::Custom | Kind::StretchedCapsule => 0.01 * body.size(),
            _ => 0.0,
        };
        let allowed = point_tolerance(a, b) + probed(a) + probed(b);
        for point in manifold.points() {
            let along = wide(manifold.normal()) * f64::from(point.distance());
            let error = (wide(point.point_b()) - wide(point.point_a())).distance(along);
            let error =
                error.max(a.off_surface(point.point_a())).max(b.off_surface(point.point_b()));
            assert!(point.distance() <= margin, "{name}");
            assert!(error <= allowed, "{name}: {error} in {manifold:?}");
        }
    });
}

#[test]
fn cube_rests_on_its_four_corners_on_every_floor() {
    let custom = Function(Arc::new(|direction| DVec3::splat(0.5).copysign(direction)));
    let cubes = [
        Shape3::cuboid(Vec3::splat(0.5)).unwrap(),
        Shape3::convex_hull(&cube_corners(0.5)).unwrap(),
        Shape3::convex_hull(&cube_corners(2.0)).unwrap().scaled(Vec3::splat(0.25)).unwrap(),
        Shape3::custom(custom).unwrap(),
    ];
    for (floor, cube) in floors().iter().flat_map(|floor| cubes.iter().map(move |c| (floor, c))) {
        for height in [0.49, 0.5, 0.51] {
            let (at, turn) = (Vec3::new(0.3, height, -0.2), Quat::from_rotation_y(0.4));
            let manifold = only(floor, cube, Pose3::new(at, turn), 0.02);
            let feet = cube_corners(0.5).into_iter().filter(|corner| corner.y < 0.0);
            assert_points(&manifold, &feet.map(|foot| at + turn * foot).collect::<Vec<_>>());
            assert_near(manifold.normal(), Vec3::Y, 1e-4);
        }
    }
}

#[test]
fn hull_of_a_turned_cube_rests_on_a_whole_side_despite_rounding() {
    let turn = Quat::from_xyzw(0.1, 0.7, -0.3, 0.5).normalize();
    let points: Vec<Vec3> = cube_corners(0.5).into_iter().map(|corner| turn * corner).collect();
    let (cube, upright) = (Shape3::convex_hull(&points).unwrap(), turn.inverse());
    for floor in floors() {
        assert_eq!(only(&floor, &cube, Pose3::new(Vec3::Y * 0.49, upright), 0.0).points().len(), 4);
    }
}

#[test]
fn round_shapes_lie_on_two_points_and_stand_on_one_or_four() {
    let (capsule, cylinder) =
        (Shape3::capsule(0.5, 1.0).unwrap(), Shape3::cylinder(0.5, 1.0).unwrap());
    let lying = Pose3::new(Vec3::Y * 0.49, Quat::from_rotation_z(FRAC_PI_2));
    let ends = [Vec3::new(-1.0, -0.01, 0.0), Vec3::new(1.0, -0.01, 0.0)];
    for floor in floors() {
        assert_points(&only(&floor, &capsule, lying, 0.0), &ends);
        assert_points(&only(&floor, &cylinder, lying, 0.0), &ends);
        assert_points(&only(&floor, &capsule, Vec3::Y * 1.49, 0.0), &[Vec3::Y * -0.01]);
        for standing in [&cylinder, &Shape3::cone(0.5, 1.0).unwrap()] {
            let manifold = only(&floor, standing, Vec3::Y * 0.99, 0.0);
            assert_eq!(manifold.points().len(), 4);
            let middle = manifold.points().iter().map(|point| point.point_b()).sum::<Vec3>() / 4.0;
            assert_near(middle, Vec3::Y * -0.01, 1e-4);
        }
    }
}

#[test]
fn parallel_capsules_touch_along_their_shared_stretch() {
    let capsule = Shape3::capsule(0.5, 1.0).unwrap();
    let manifold = only(&capsule, &capsule, Vec3::new(0.9, 0.5, 0.0), 0.0);
    assert_points(&manifold, &[Vec3::new(0.4, -0.5, 0.0), Vec3::new(0.4, 1.0, 0.0)]);
}

#[test]
fn plank_overhanging_a_table_is_held_at_the_table_edge() {
    let (table, plank) =
        (Shape2::cuboid(Vec2::ONE).unwrap(), Shape2::cuboid(Vec2::new(1.0, 0.25)).unwrap());
    let manifold = only(&table, &plank, Vec2::new(0.5, 1.25), 0.0);
    assert_points(&manifold, &[Vec2::new(-0.5, 1.0), Vec2::ONE]);
}

#[test]
fn crossed_box_edges_touch_at_one_point() {
    let cube = Shape3::cuboid(Vec3::ONE).unwrap();
    let ridge = Shape3::compound([(
        cube.clone(),
        Pose3::new(Vec3::ZERO, Quat::from_rotation_x(FRAC_PI_4)),
    )]);
    let top = 2f32.sqrt();
    let pose = Pose3::new(Vec3::Y * (2.0 * top - 0.001), Quat::from_rotation_z(FRAC_PI_4));
    let manifold = only(&ridge.unwrap(), &cube, pose, 0.0);
    assert_near(manifold.normal(), Vec3::Y, 1e-5);
    for point in manifold.points() {
        assert_near(point.point_a(), Vec3::Y * top, 3e-3);
    }
}

#[test]
fn ids_follow_their_points_while_a_stack_trembles() {
    let rng = &mut Rng::with_seed(21);
    let cubes =
        [Shape3::cuboid(Vec3::ONE).unwrap(), Shape3::convex_hull(&cube_corners(1.0)).unwrap()];
    for cube in &cubes {
        for (at, yaw) in [(Vec3::new(0.5, 1.99, 0.3), 0.0), (Vec3::new(0.6, 1.99, 0.1), 0.5)] {
            let rest = only(cube, cube, Pose3::new(at, Quat::from_rotation_y(yaw)), 0.0);
            assert_eq!(rest.points().len(), 4);
            for _ in 0..200 {
                let turn = turn::<Vec3>(rng, 2e-6).as_quat() * Quat::from_rotation_y(yaw);
                let pose = Pose3::new(at + vector::<Vec3>(rng).as_vec3() * 1e-3, turn);
                for point in only(cube, cube, pose, 0.0).points() {
                    let before = rest.points().iter().find(|old| old.id() == point.id());
                    assert_near(point.point_a(), before.expect("a new id").point_a(), 0.01);
                }
            }
        }
    }
}

#[test]
fn ids_persist_while_a_box_slides_and_rocks_on_the_ground() {
    let (ground, block) =
        (Shape2::cuboid(Vec2::new(9.0, 1.0)).unwrap(), Shape2::cuboid(Vec2::ONE).unwrap());
    let at =
        |step: u8| Pose2::new(Vec2::new(f32::from(step) * 0.1, 1.98), f32::from(step).sin() * 0.01);
    let first = ids(&only(&ground, &block, at(0), 0.0));
    assert_eq!(first.len(), 2);
    (1..60).for_each(|step| assert_eq!(ids(&only(&ground, &block, at(step), 0.0)), first));
}
