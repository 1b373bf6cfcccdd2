//! Exact touching, coincidence, shapes with no volume, and extremes of scale.

use std::sync::Arc;

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3, Quat, Vec3};
use jostle::{Contact3, Pose3, Shape, Shape3};

use crate::samples::*;

in_both_dimensions!(
    unit_shapes_one_unit_apart_touch_and_one_ulp_farther_do_not,
    shapes_of_any_size_down_to_nothing_give_finite_answers,
);

fn contact(a: &Shape3, b: &Shape3, pose: impl Into<Pose3>) -> Contact3 {
    a.at(Vec3::ZERO).unwrap().contact(&b.at(pose).unwrap(), f32::MAX).unwrap()
}

fn unit_shapes_one_unit_apart_touch_and_one_ulp_farther_do_not<V: Space>() {
    let half = DVec3::splat(0.5);
    let corner = |k: u8| narrow(DVec3::from([1, 2, 4].map(|bit| f64::from(k & bit != 0))) - half);
    let mut shapes = vec![
        Shape::<V>::sphere(0.5).unwrap(),
        Shape::cuboid(narrow(half)).unwrap(),
        Shape::capsule(0.5, 0.25).unwrap(),
        Shape::convex_hull(&(0..8).map(corner).collect::<Vec<V>>()).unwrap(),
        Shape::custom(Function(Arc::new(move |direction| half.copysign(direction)))).unwrap(),
    ];
    shapes.extend((V::DIM == 3).then(|| V::lift(Shape3::cylinder(0.5, 0.5).unwrap())));
    for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        let at = |x: f32| b.at(V::from_vec3(Vec3::X * x)).unwrap();
        let a = a.at(V::default()).unwrap();
        assert!(a.overlaps(&at(1.0)) && !a.overlaps(&at(1f32.next_up())), "{a:?} and {b:?}");
        assert_eq!(a.distance(&at(1.0)).distance(), 0.0);
        let contact = a.contact(&at(1.0), 0.0).unwrap();
        assert_close(contact.distance(), 0.0, 1e-4);
        assert_near(contact.normal(), narrow(DVec3::X), 0.02);
        assert!(a.contact(&at(1.25), 0.25).is_some(), "{a:?} and {b:?}");
    }
}

fn shapes_of_any_size_down_to_nothing_give_finite_answers<V: Space>() {
    let rng = &mut Rng::with_seed(50);
    let length =
        |rng: &mut Rng| [0.0, 0.0, 1e-44, 1e-20, 1e-7, 1.0, 1.0, 1e9, 1e17][rng.usize(..9)];
    let point = |rng: &mut Rng| V::from_vec3(Vec3::from([(); 3].map(|()| length(rng))));
    let shape = |rng: &mut Rng| {
        let (r, h) = (length(rng), length(rng));
        let cloud = [(); 5].map(|()| point(rng));
        let shape = match rng.usize(..if V::DIM == 2 { 5 } else { 8 }) {
            0 => Shape::sphere(r),
            1 => Shape::cuboid(cloud[0]),
            2 => Shape::capsule(r, h),
            3 => Shape::convex_hull(&cloud),
            4 => Shape::half_space(narrow(DVec3::Y)),
            5 => Shape3::cylinder(r, h).map(V::lift),
            6 => Shape3::cone(r, h).map(V::lift),
            _ => Shape3::mesh(&cloud.map(V::to_vec3), &[[0, 1, 2], [1, 2, 3], [2, 3, 4]])
                .map(V::lift),
        };
        let shape = shape.unwrap();
        shape.scaled(point(rng)).unwrap_or(shape)
    };
    for _ in 0..10_000 {
        let (a, b) = (shape(rng), shape(rng));
        let turn = if rng.bool() { DQuat::IDENTITY } else { turn::<V>(rng, 3.0) };
        let (a, b) = (a.at(V::default()).unwrap(), b.at(pose(wide(point(rng)), turn)).unwrap());
        assert_eq!(a.overlaps(&b), a.contact(&b, 0.0).is_some(), "{a:?} and {b:?}");
        let Some(contact) = a.contact(&b, f32::INFINITY) else {
            assert!(a.aabb().is_none() && b.aabb().is_none(), "{a:?} and {b:?}");
            continue;
        };
        let mut manifolds = Vec::new();
        a.manifolds(&b, f32::INFINITY, &mut manifolds);
        let points =
            manifolds.iter().flat_map(|m| m.points()).map(|p| wide(p.point_a() - p.point_b()));
        let sum = points.sum::<DVec3>() + wide(contact.point_a()) + wide(contact.point_b());
        assert!(sum.is_finite() && a.distance(&b).distance() >= 0.0, "{a:?} and {b:?}");
        assert!(
            (wide(contact.normal()).length() - 1.0).abs() < 1e-5,
            "{a:?} and {b:?}: {contact:?}"
        );
    }
}

#[test]
fn coincident_twins_overlap_by_their_least_width() {
    let twins = [
        (Shape3::sphere(1.0), 2.0),
        (Shape3::cuboid(Vec3::new(3.0, 1.0, 2.0)), 2.0),
        (Shape3::capsule(0.5, 1.0), 1.0),
        (Shape3::cylinder(1.0, 3.0), 2.0),
        (Shape3::cylinder(3.0, 1.0), 2.0),
        (Shape3::cone(1.0, 0.25), 0.5),
        (Shape3::convex_hull(&[Vec3::X, Vec3::Y, Vec3::Z]), 0.0),
        (Shape3::convex_hull(&[Vec3::X, Vec3::Y]), 0.0),
        (Shape3::convex_hull(&[Vec3::X]), 0.0),
    ];
    for (shape, width) in twins {
        let shape = shape.unwrap();
        assert_close(contact(&shape, &shape, Vec3::ZERO).distance(), -width, 1e-3);
    }
}

#[test]
fn coplanar_triangles_overlap_by_nothing_along_their_normal() {
    let triangle = Shape3::convex_hull(&[Vec3::ZERO, Vec3::X, Vec3::Z]).unwrap();
    let found = contact(&triangle, &triangle, Vec3::new(0.2, 0.0, 0.2));
    assert_eq!((found.distance(), found.normal().abs()), (0.0, Vec3::Y));
}

#[test]
fn needle_through_a_plate_leaves_by_its_nearer_end() {
    let (plate, needle) = (Shape3::cuboid(Vec3::new(5.0, 0.0, 5.0)), Shape3::capsule(0.0, 1.0));
    let found = contact(&plate.unwrap(), &needle.unwrap(), Vec3::new(1.0, 0.75, 2.0));
    assert_eq!((found.distance(), found.normal()), (-0.25, Vec3::Y));
    assert_eq!(found.point_a(), Vec3::new(1.0, 0.0, 2.0));
}

#[test]
fn long_bars_with_almost_parallel_edges_are_told_apart() {
    let bar = Shape3::cuboid(Vec3::new(100.0, 0.5, 0.5)).unwrap();
    for angle in [0.0, 1e-9, 1e-7, 1e-6] {
        let turn = Quat::from_rotation_y(angle) * Quat::from_rotation_x(1e-6);
        for gap in [-1e-3, 1e-3] {
            let pose = Pose3::new(Vec3::new(7.0, 1.0 + gap, 0.2), turn);
            assert_close(contact(&bar, &bar, pose).distance(), gap, 1e-5);
            assert_eq!(bar.at(Vec3::ZERO).unwrap().overlaps(&bar.at(pose).unwrap()), gap < 0.0);
        }
    }
}

#[test]
fn pair_far_from_the_origin_has_the_same_distance_and_normal() {
    let (cone, cube) = (Shape3::cone(0.5, 0.5).unwrap(), Shape3::cuboid(Vec3::splat(0.5)).unwrap());
    let [near, far] = [Vec3::ZERO, Vec3::splat(1e6)].map(|origin| {
        let pose = Pose3::new(origin + Vec3::new(0.75, 0.25, 0.0), Quat::from_rotation_x(0.3));
        cone.at(origin).unwrap().contact(&cube.at(pose).unwrap(), 0.0).unwrap()
    });
    assert_eq!((near.distance(), near.normal()), (far.distance(), far.normal()));
}

#[test]
fn quaternion_of_any_length_is_the_same_rotation() {
    let cube = Shape3::cuboid(Vec3::ONE).unwrap();
    for length in [1e-40, 1.0, 3e38] {
        let pose = Pose3::new(Vec3::X * 2.0, Quat::from_xyzw(0.0, 0.0, 0.5, 1.0) * length);
        assert_close(contact(&cube, &cube, pose).distance(), -0.4, 1e-4);
    }
}

#[test]
fn support_function_that_returns_nonsense_still_gets_an_answer() {
    let wild = |d: DVec3| {
        if d.abs().max_element() == 1.0 {
            d
        } else {
            [DVec3::NAN, -d, d * 1e30][(d.x.to_bits() >> 30) as usize % 3]
        }
    };
    let shape = Shape3::custom(Function(Arc::new(wild))).unwrap();
    let rng = &mut Rng::with_seed(51);
    for _ in 0..300 {
        let found = contact(&shape, &shape, pose(vector::<Vec3>(rng), turn::<Vec3>(rng, 3.0)));
        assert!(found.distance().is_finite() && found.normal().is_normalized(), "{found:?}");
    }
}

#[test]
fn crossed_cylinders_are_nearest_side_to_side_until_one_slides_past_the_others_end() {
    let (a, b) = (Shape3::cylinder(0.5, 2.0).unwrap(), Shape3::cylinder(0.25, 2.0).unwrap());
    let gap = |position| {
        let pose = Pose3::new(position, Quat::from_xyzw(1.0, 0.0, 0.0, 1.0));
        a.at(Vec3::ZERO).unwrap().distance(&b.at(pose).unwrap())
    };
    let (on_a, on_b) = gap(Vec3::new(1.0, 1.5, 1.0)).closest_points().unwrap();
    assert_near(on_a, Vec3::new(0.5, 1.5, 0.0), 1e-6);
    assert_near(on_b, Vec3::new(0.75, 1.5, 0.0), 1e-6);
    for x in [0.0, 0.5, 0.75] {
        assert_eq!(gap(Vec3::new(x, 1.5, 1.0)).distance(), 0.0);
    }
    assert_close(gap(Vec3::new(0.8, 2.4, 1.0)).distance(), 0.25, 1e-3);
}

#[test]
fn grain_on_the_axis_of_a_cylinder_or_cone_leaves_by_the_shortest_way() {
    let (can, brick) = (Shape3::cylinder(1e-4, 5e-5), Shape3::cuboid(Vec3::new(2e-4, 3e-4, 1e-4)));
    let (can, brick, slope) = (can.unwrap(), brick.unwrap(), 0.25f32.atan());
    let cases = [
        (Shape3::cylinder(1.0, 1.0), &can, 1.0 + 5e-5),
        (Shape3::cylinder(1.0, 2.0), &can, 1.0 + 1e-4),
        (Shape3::cylinder(1.0, 1.0), &brick, 1.0 + 1e-4),
        (Shape3::cone(1.0, 2.0), &brick, (2.0 + 3e-4) * slope.sin() + 1e-4 * slope.cos()),
    ];
    let rng = &mut Rng::with_seed(52);
    for (large, small, depth) in cases {
        let large = large.unwrap();
        for _ in 0..4 {
            let rotation = turn::<Vec3>(rng, 1e-4) * DQuat::from_rotation_y(rng.f64() * 6.0);
            for (a, b) in [(&large, small), (small, &large)] {
                assert_close(contact(a, b, pose(DVec3::ZERO, rotation)).distance(), -depth, 3e-7);
            }
        }
    }
}
