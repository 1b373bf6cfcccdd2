//! What a solver needs of manifolds: ids and order that survive noise, points that bear the load,
//! and stacks that settle.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use jostle::{Backend, Body, Manifold3, Pose, Pose3, Shape, Shape2, Shape3, World};
use jostle_scenes::solver::Solver;

use crate::manifolds::only;
use crate::samples::*;

/// One unit high, with a regular polygon for its ends.
fn prism(sides: u8) -> Shape3 {
    let rim = (0..sides).map(|k| Vec2::from_angle(f32::from(k) * TAU / f32::from(sides)) * 0.6);
    let points = rim.flat_map(|p| [vec3(p.x, -0.5, p.y), vec3(p.x, 0.5, p.y)]);
    Shape3::convex_hull(&points.collect::<Vec<_>>()).unwrap()
}

fn cuboid(x: f32, y: f32, z: f32) -> Shape3 {
    Shape3::cuboid(vec3(x, y, z)).unwrap()
}

fn square() -> Shape2 {
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    Shape2::convex_hull(&corners.map(Vec2::from)).unwrap()
}

/// The area that the points span, as seen from above.
fn area(points: impl Iterator<Item = Vec3>) -> f32 {
    let mut ring: Vec<Vec2> = points.map(|point| point.xz()).collect();
    let middle = ring.iter().sum::<Vec2>() / ring.len() as f32;
    ring.sort_by(|p, q| (*p - middle).to_angle().total_cmp(&(*q - middle).to_angle()));
    let side = |k: usize| (ring[k] - middle).perp_dot(ring[(k + 1) % ring.len()] - middle);
    (0..ring.len()).map(side).sum::<f32>() / 2.0
}

fn span(manifold: &Manifold3) -> f32 {
    area(manifold.points().iter().map(|point| point.point_b()))
}

/// With b above a or below it, sunk in or hovering, noise changes no id and moves no point.
#[track_caller]
fn assert_steady<V: Space>(a: &Shape<V>, b: &Shape<V>, at: DVec3, rest: DQuat, count: usize) {
    let rng = &mut Rng::with_seed(7);
    for (sign, lift) in [(1.0, -0.005), (-1.0, -0.005), (1.0, 0.0), (1.0, 0.005)] {
        let at = at.with_y((at.y + lift) * sign);
        let first = only(a, b, pose::<V>(at, rest), 0.02);
        assert_eq!(first.points().len(), count, "{a:?} and {b:?} at {at}, {rest}: {first:?}");
        for _ in 0..40 {
            let noisy = pose::<V>(at + vector::<V>(rng) * 1e-4, turn::<V>(rng, 1e-4) * rest);
            let found = only(a, b, noisy, 0.02);
            let same = first.points().iter().zip(found.points()).all(|(p, q)| {
                p.id() == q.id() && wide(p.point_a()).distance(wide(q.point_a())) < 0.02
            });
            let same = same && found.points().len() == count;
            assert!(same, "{a:?} and {b:?} at {at}, {rest}: {first:?} became {found:?}");
        }
    }
}

#[test]
fn ids_and_order_survive_noise_between_equal_faces() {
    let can = Shape3::cylinder(0.5, 0.5).unwrap();
    let (cube, plank) = (cuboid(0.5, 0.5, 0.5), cuboid(2.0, 0.5, 0.05));
    let pairs = [&cube, &plank, &can, &prism(4), &prism(6), &prism(16)]
        .map(|it| [it, it].map(Clone::clone));
    for [a, b] in pairs.into_iter().chain([[cube.clone(), can.clone()], [can, cube]]) {
        for yaw in [0.0, 0.01, 0.3, FRAC_PI_4, FRAC_PI_2, 2.0 * FRAC_PI_2] {
            for shift in [0.0, 0.001, 0.25] {
                let (at, rest) = (DVec3::new(shift, 1.0, 0.0), DQuat::from_rotation_y(yaw.into()));
                assert_steady(&a, &b, at, rest, 4);
            }
        }
    }
    assert_steady(&prism(3), &prism(3), DVec3::Y, DQuat::IDENTITY, 3);
}

#[test]
fn ids_and_order_survive_noise_along_edges() {
    let (cube, lying) = (cuboid(0.5, 0.5, 0.5), DQuat::from_rotation_z(FRAC_PI_2.into()));
    let on_edge = DQuat::from_rotation_z(FRAC_PI_4.into());
    assert_steady(&cube, &cube, DVec3::Y * (0.5 + 0.5f64.sqrt()), on_edge, 2);
    assert_steady(&cuboid(2.0, 0.5, 2.0), &prism(4), DVec3::Y * 1.1, lying, 2);
    for round in [Shape3::capsule(0.5, 0.5).unwrap(), Shape3::cylinder(0.5, 0.5).unwrap()] {
        assert_steady(&cube, &round, DVec3::Y, lying, 2);
        let lain = Shape3::compound([(round.clone(), pose(DVec3::ZERO, lying))]).unwrap();
        assert_steady(&lain, &round, DVec3::Y, lying, 2);
    }
    let flats = [Shape2::cuboid(Vec2::splat(0.5)).unwrap(), square()];
    for (a, b) in flats.iter().flat_map(|a| flats.iter().map(move |b| (a, b))) {
        for shift in [0.0, 0.001, 0.25] {
            assert_steady(a, b, DVec3::new(shift, 1.0, 0.0), DQuat::IDENTITY, 2);
            assert_steady(a, b, DVec3::new(shift, 1.0, 0.0), lying, 2);
        }
        assert_steady(a, b, DVec3::Y * (0.5 + 0.5f64.sqrt()), on_edge, 1);
        assert_steady(a, &Shape2::capsule(0.5, 0.5).unwrap(), DVec3::Y, lying, 2);
    }
}

#[test]
fn four_points_span_nearly_as_much_as_any_four_corners_of_the_patch() {
    let rng = &mut Rng::with_seed(8);
    for trial in 0..2000 {
        let [a, b] = [(); 2].map(|()| vec2(0.3 + rng.f32(), 0.3 + rng.f32()));
        let (at, yaw) = (vec2(rng.f32(), rng.f32()) * 0.5, rng.f32() * [0.1, TAU][trial % 2]);
        let turn = Vec2::from_angle(-yaw);
        let signs = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(Vec2::from);
        let mut patch = signs.map(|sign| at + turn.rotate(b * sign)).to_vec();
        for outward in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let beyond = |p: Vec2| p.dot(outward) - a.dot(outward.abs());
            let sides = patch.iter().zip(patch.iter().cycle().skip(1));
            let cut = sides.flat_map(|(&p, &q)| {
                let crossing = p.lerp(q, beyond(p) / (beyond(p) - beyond(q)));
                [(beyond(p) <= 0.0).then_some(p), (beyond(p) * beyond(q) < 0.0).then_some(crossing)]
            });
            patch = cut.flatten().collect();
        }
        let some = |mask: u32| patch.iter().zip(0..).filter(move |(_, k)| mask >> k & 1 == 1);
        let masks = (0u32..1 << patch.len()).filter(|mask| (3..=4).contains(&mask.count_ones()));
        let best = masks.map(|mask| area(some(mask).map(|(p, _)| vec3(p.x, 0.0, p.y))));
        let best = best.fold(0.0, f32::max);
        let [a, b] = [a, b].map(|half| match trial % 4 < 2 {
            true => cuboid(half.x, 0.5, half.y),
            false => {
                let corners =
                    signs.map(|s| [-0.5, 0.5].map(|y| vec3(s.x * half.x, y, s.y * half.y)));
                Shape3::convex_hull(corners.as_flattened()).unwrap()
            }
        });
        let found =
            only(&a, &b, Pose3::new(vec3(at.x, 0.999, at.y), Quat::from_rotation_y(yaw)), 0.0);
        let least = if patch.len() <= 4 { 0.99 } else { 0.85 } * best;
        assert!(span(&found) >= least, "trial {trial}: {} of {best} in {found:?}", span(&found));
    }
}

#[test]
fn body_near_the_rim_of_a_round_table_rests_on_its_whole_face() {
    let upturned = Pose3::new(Vec3::ZERO, Quat::from_xyzw(1.0, 0.0, 0.0, 0.0));
    let tables = [
        (Shape3::cylinder(10.0, 0.05), 10.0),
        (Shape3::compound([(Shape3::cone(10.0, 0.05).unwrap(), upturned)]), 10.0),
        (Shape3::cylinder(10.0, 0.05).unwrap().scaled(vec3(1.0, 1.0, 0.5)), 5.0),
    ];
    let bodies =
        [(cuboid(0.05, 0.05, 0.05), 0.0099), (Shape3::cylinder(0.05, 0.05).unwrap(), 0.0049)];
    for (table, depth) in tables {
        let table = table.unwrap();
        for ((body, whole), step) in bodies.iter().flat_map(|it| (0..40u8).map(move |k| (it, k))) {
            let rim = Vec2::from_angle(f32::from(step)) * vec2(10.0, depth);
            let at = |share: f32| vec3(rim.x * share, 0.099, rim.y * share);
            assert!(span(&only(&table, body, at(0.985), 0.01)) > *whole);
            let overhanging = only(&table, body, at(0.999), 0.01);
            assert!(span(&overhanging) > 0.4 * whole, "{overhanging:?}");
            for point in overhanging.points() {
                assert!((point.point_a().xz() / vec2(10.0, depth)).length() < 1.00001);
            }
        }
    }
}

#[test]
fn face_of_no_area_bears_only_along_its_length() {
    let ground = cuboid(50.0, 1.0, 50.0);
    let ends = [vec3(-0.25, -0.25, 0.0), vec3(0.25, -0.25, 0.0)];
    let cards = [
        cuboid(0.25, 0.25, 0.0),
        cuboid(0.25, 0.25, 1e-9),
        Shape3::convex_hull(&[ends[0], ends[1], Vec3::Y]).unwrap(),
        Shape3::mesh(&[ends[0], ends[1], Vec3::Y * -0.25], &[[0, 1, 2]]).unwrap(),
    ];
    for card in cards {
        let on_card = [
            only(&card, &ground, Vec3::Y * -1.24, 0.0)
                .points()
                .iter()
                .map(|p| p.point_a())
                .collect(),
            only(&ground, &card, Vec3::Y * 1.24, 0.0)
                .points()
                .iter()
                .map(|p| p.point_b() - Vec3::Y * 1.24)
                .collect::<Vec<_>>(),
        ];
        for points in on_card {
            assert_eq!(points.len(), 2, "{card:?}");
            assert!(ends.iter().all(|end| points.iter().any(|p| p.distance(*end) < 1e-5)));
        }
    }
    for needle in [cuboid(0.0, 0.25, 0.0), Shape3::cylinder(0.0, 0.25).unwrap()] {
        let found = only(&needle, &ground, Vec3::Y * -1.24, 0.0);
        assert_eq!(found.points().len(), 1);
        assert_near(found.points()[0].point_a(), Vec3::Y * -0.25, 1e-5);
    }
}

/// A stack of unit-high bodies, each within a millimetre of the axis, comes to rest.
fn assert_settles<V: jostle_scenes::Space>(shape: &Shape<V>, count: u8, seed: u64) {
    let mut world = World::new(Backend::cpu()).unwrap();
    let mut solver = Solver::for_world(&mut world).unwrap();
    let ground = Shape::cuboid(V::from_vec3(vec3(60.0, 0.5, 60.0))).unwrap();
    world.insert(Body::new(&ground).at(V::from_vec3(Vec3::Y * -0.5)).with_static(true)).unwrap();
    let rng = &mut Rng::with_seed(seed);
    for level in 0..count {
        let at = (vector::<V>(rng) * 0.001).with_y(f64::from(level) + 0.5);
        let pose = Pose::from(narrow::<V>(at));
        solver.add(world.insert(Body::new(shape).at(pose)).unwrap(), pose, 1.0, 1.0 / 6.0);
    }
    (0..1500).for_each(|_| solver.tick(&mut world).unwrap());
    for _ in 0..200 {
        solver.tick(&mut world).unwrap();
        let top = solver.bodies[usize::from(count)];
        let stands = top.pose.position().to_vec3().y > f32::from(count) - 1.0;
        assert!(stands && top.velocity.length() < 0.05, "{shape:?}, seed {seed}: {top:?}");
    }
}

#[test]
fn tall_stacks_settle_under_a_plain_solver() {
    for seed in 0..3 {
        assert_settles(&cuboid(0.5, 0.5, 0.5), 10, seed);
        assert_settles(&Shape3::cylinder(0.5, 0.5).unwrap(), 8, seed);
        assert_settles(&cuboid(0.7, 0.5, 0.5), 10, seed);
        assert_settles(&cuboid(0.5, 0.5, 0.7), 10, seed);
        assert_settles(&prism(6), 8, seed);
        assert_settles(&prism(16), 8, seed);
        assert_settles(&Shape2::cuboid(Vec2::splat(0.5)).unwrap(), 10, seed);
        assert_settles(&square(), 10, seed);
    }
}
