//! Seams, rims and corners of meshes, polygons and compounds.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3, Quat, Vec2, Vec3};
use jostle::{Manifold, Pose3, Posed, Shape, Shape2, Shape3};

use crate::floors::{box_triangles, soup};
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

/// The same whichever shape comes first.
#[track_caller]
fn pushes<V: Space>(level: &Posed<V>, body: &Posed<V>) -> Vec<Manifold<V>> {
    let (mut forward, mut backward) = (Vec::new(), Vec::new());
    level.manifolds(body, 0.0, &mut forward);
    body.manifolds(level, 0.0, &mut backward);
    for (these, those) in [(&forward, &backward), (&backward, &forward)] {
        let is_mirrored =
            |m: &Manifold<V>| those.iter().any(|n| wide(m.normal() + n.normal()).length() < 0.02);
        assert!(these.iter().all(is_mirrored), "{forward:?} against {backward:?}");
    }
    assert!(!forward.is_empty());
    forward
}

#[track_caller]
fn assert_pushed<V: Space>(level: &Shape<V>, body: &Shape<V>, at: V, normal: V, depth: f32) {
    let (level, body) = (level.at(V::default()).unwrap(), body.at(at).unwrap());
    pushes(&level, &body).iter().for_each(|manifold| assert_near(manifold.normal(), normal, 1e-3));
    assert_close(level.contact(&body, 0.0).unwrap().distance(), -depth, 1e-4);
}

#[test]
fn box_in_an_inner_corner_is_pushed_off_the_wall_and_the_floor() {
    let outline = [[-1.0, -1.0], [4.0, -1.0], [4.0, 0.0], [0.0, 0.0], [0.0, 4.0], [-1.0, 4.0]];
    let tile = Shape2::cuboid(Vec2::splat(0.5)).unwrap();
    let tiles = (-1..4i8).flat_map(|k| [[k, -1], [-1, k]]).skip(1);
    let tiles = tiles.map(|cell| (tile.clone(), Vec2::from(cell.map(f32::from)) + 0.5));
    let player = Shape2::cuboid(Vec2::splat(0.25)).unwrap();
    for level in [Shape2::polygon(&outline.map(Vec2::from), &[]), Shape2::compound(tiles)] {
        let level = level.unwrap();
        for sunk in [[0.01, 0.03], [0.03, 0.01], [0.02, 0.02], [0.001, 0.1]].map(Vec2::from) {
            let found = pushes(&level.at(Vec2::ZERO).unwrap(), &player.at(0.25 - sunk).unwrap());
            let push = found.iter().map(|m| m.normal() * -m.distance()).sum::<Vec2>();
            assert_near(push, sunk, 1e-6);
        }
    }
}

#[test]
fn disc_inside_a_polygon_measures_to_the_outline() {
    let rng = &mut Rng::with_seed(31);
    let corner = |k: u8| Vec2::from_angle(f32::from(k) * 0.2) * (3.0 + 3.0 * rng.f32());
    let outline: Vec<Vec2> = (0..31).map(corner).collect();
    let star = Shape2::polygon(&outline, &[]).unwrap();
    for radius in [0.0, 0.5].repeat(200) {
        let at = narrow::<Vec2>(vector::<Vec2>(rng) * 2.0);
        let edges = outline.iter().zip(outline.iter().cycle().skip(1));
        let feet = edges.map(|(&p, &q)| {
            p.lerp(q, ((at - p).dot(q - p) / p.distance_squared(q)).clamp(0.0, 1.0))
        });
        let foot = feet.min_by(|p, q| p.distance(at).total_cmp(&q.distance(at))).unwrap();
        let disc = Shape2::sphere(radius).unwrap();
        let contact = disc.at(at).unwrap().contact(&star.at(Vec2::ZERO).unwrap(), 0.0).unwrap();
        assert_close(contact.distance(), -foot.distance(at) - radius, 1e-5);
        assert_near(contact.point_b(), foot, 1e-4);
    }
}

#[test]
fn box_buried_among_tiles_is_pushed_to_the_nearest_side() {
    let tile = Shape3::cuboid(Vec3::splat(0.5)).unwrap();
    let cell =
        |k: i32| Vec3::new((k % 9 - 4) as f32, (k / 81) as f32 - 5.5, (k / 9 % 9 - 4) as f32);
    let block = Shape3::compound((0..9 * 9 * 6).map(|k| (tile.clone(), cell(k)))).unwrap();
    let small = Shape3::cuboid(Vec3::splat(0.2)).unwrap();
    assert_pushed(&block, &small, Vec3::new(0.45, -1.6, 0.1), Vec3::Y, 1.8);
}

#[test]
fn thin_closed_meshes_push_only_from_the_side_that_is_touched() {
    let rng = &mut Rng::with_seed(32);
    let fence =
        soup(box_triangles(DVec3::new(-0.005, 0.0, -1.0), DVec3::new(0.005, 1.0, 1.0)), false);
    let shelf =
        soup(box_triangles(DVec3::new(-1.0, -0.01, -1.0), DVec3::new(1.0, 0.0, 1.0)), false);
    for person in
        [Shape3::capsule(0.3, 0.6), Shape3::cuboid(Vec3::new(0.3, 0.9, 0.3))].map(Result::unwrap)
    {
        for _ in 0..200 {
            let spot = narrow::<Vec3>(vector::<Vec3>(rng));
            assert_pushed(&fence, &person, Vec3::new(0.285, 0.9, spot.z), Vec3::X, 0.02);
            assert_pushed(&shelf, &person, spot.with_y(0.88), Vec3::Y, 0.02);
        }
    }
}

#[test]
fn box_against_the_side_of_a_finely_cut_slab_is_not_lifted() {
    let strip = |k: u8| {
        box_triangles(
            DVec3::new(-0.002 * f64::from(k + 1), -1.0, -2.0),
            DVec3::new(-0.002 * f64::from(k), 0.0, 2.0),
        )
    };
    let (slab, cube) =
        (soup((0..40).flat_map(strip), false), Shape3::cuboid(Vec3::splat(0.5)).unwrap());
    for height in [-0.4, 0.0, 0.3] {
        assert_pushed(&slab, &cube, Vec3::new(0.495, height, 0.1), Vec3::X, 0.005);
    }
}

#[test]
fn plank_leans_on_a_ledge_of_tiles_as_on_one_block() {
    let tile = Shape3::cuboid(Vec3::splat(0.125)).unwrap();
    let tiles = (-8..8i8).map(|k| (tile.clone(), Vec3::new(-0.125, -0.125, f32::from(k) / 4.0)));
    let (ledge, plank) =
        (Shape3::compound(tiles).unwrap(), Shape3::cuboid(Vec3::new(2.0, 0.1, 0.6)).unwrap());
    let turn = Quat::from_rotation_z(-0.5) * Quat::from_rotation_x(1e-3);
    let plank = plank.at(Pose3::new(turn * Vec3::Y * 0.095, turn)).unwrap();
    let found = pushes(&ledge.at(Vec3::ZERO).unwrap(), &plank);
    found.iter().for_each(|manifold| assert_near(manifold.normal(), turn * Vec3::Y, 5e-3));
    let places = found.iter().flat_map(|manifold| manifold.points()).map(|point| point.point_a().z);
    assert!(places.clone().any(|z| z > 0.59) && places.clone().any(|z| z < -0.59));
}

#[test]
fn one_sided_mesh_pushes_a_sunken_body_out_through_its_front() {
    let square = |k: i32| {
        let corner = DVec3::new(f64::from(k % 8 - 4), 0.0, f64::from(k / 8 - 4)) / 2.0;
        [[DVec3::ZERO, DVec3::Z, DVec3::X], [DVec3::X, DVec3::Z, DVec3::X + DVec3::Z]]
            .map(|half| half.map(|p| corner + p / 2.0))
    };
    let (floor, rng) = (soup((0..64).flat_map(square), true), &mut Rng::with_seed(33));
    for floor in [floor.clone(), floor.scaled(Vec3::new(-1.0, 1.0, 1.0)).unwrap()] {
        for body in
            [Shape3::sphere(0.4), Shape3::cuboid(Vec3::splat(0.4)), Shape3::cylinder(0.3, 0.4)]
        {
            let body = body.unwrap();
            for height in [0.39, 0.1, 0.0, -0.2, -0.39] {
                let at = narrow::<Vec3>(vector::<Vec3>(rng)).with_y(height);
                assert_pushed(&floor, &body, at, Vec3::Y, 0.4 - height);
            }
            let below = body.at(Vec3::Y * -0.41).unwrap();
            assert_eq!(floor.at(Vec3::ZERO).unwrap().contact(&below, 1.0), None);
        }
    }
}

#[test]
fn ball_on_the_apex_of_a_fan_has_one_point() {
    let rim = |k: u32| {
        let (sin, cos) = (f64::from(k % 500) / 500.0 * std::f64::consts::TAU).sin_cos();
        DVec3::new(cos, -0.2, sin)
    };
    let fan = soup((0..500).map(|k| [DVec3::ZERO, rim(k + 1), rim(k)]), false);
    let ball = Shape3::sphere(0.5).unwrap();
    let found = pushes(&fan.at(Vec3::ZERO).unwrap(), &ball.at(Vec3::Y * 0.45).unwrap());
    assert_eq!((found.len(), found[0].points().len(), found[0].normal()), (1, 1, Vec3::Y));
}

#[test]
fn bodies_made_of_parts_slide_over_floors_made_of_parts() {
    let (rng, brick) = (&mut Rng::with_seed(34), Shape3::cuboid(Vec3::splat(0.25)).unwrap());
    let cell = |k: i32, side: i32| Vec3::new((k % side) as f32, 0.0, (k / side) as f32) / 2.0;
    let tiles = Shape3::compound(
        (0..256).map(|k| (brick.clone(), cell(k, 16) - Vec3::new(4.0, 0.25, 4.0))),
    );
    let raft = Shape3::compound((0..4).map(|k| (brick.clone(), cell(k, 2) + Vec3::Y * 0.25)));
    let hollow = soup(box_triangles(DVec3::ZERO, DVec3::splat(0.7)), false);
    for floor in [patchwork(), tiles.unwrap()] {
        for (body, trial) in [raft.as_ref().unwrap(), &hollow]
            .into_iter()
            .flat_map(|body| (0..300).map(move |trial| (body, trial)))
        {
            let turn =
                turn::<Vec3>(rng, [0.0, 1e-3][trial % 2]) * DQuat::from_rotation_y(rng.f64() * 6.0);
            let at = (vector::<Vec3>(rng) * 2.0).with_y(-0.01);
            let found = pushes(&floor.at(Vec3::ZERO).unwrap(), &body.at(pose(at, turn)).unwrap());
            found.iter().for_each(|manifold| assert_near(manifold.normal(), Vec3::Y, 5e-3));
        }
    }
}

#[test]
fn box_on_a_floor_that_is_not_quite_flat_bears_on_all_its_corners() {
    let rng = &mut Rng::with_seed(35);
    let heights: Vec<f64> = (0..41 * 41).map(|_| rng.f64() * 1e-4).collect();
    let vertex =
        |k: usize| DVec3::new((k % 41) as f64 / 5.0 - 4.0, heights[k], (k / 41) as f64 / 5.0 - 4.0);
    let cells = (0..40 * 41).filter(|k| k % 41 < 40);
    let floor = soup(
        cells.flat_map(|k| [[k, k + 41, k + 1], [k + 1, k + 41, k + 42]]).map(|t| t.map(vertex)),
        false,
    );
    let cube = Shape3::cuboid(Vec3::splat(0.5)).unwrap();
    for trial in 0..200 {
        let turn = turn::<Vec3>(rng, 1e-3) * DQuat::from_rotation_y(rng.f64() * 6.0);
        let (at, mut manifolds) =
            ((vector::<Vec3>(rng) * 3.0).with_y([0.495, 0.505][trial % 2]), Vec::new());
        floor.at(Vec3::ZERO).unwrap().manifolds(
            &cube.at(pose(at, turn)).unwrap(),
            0.02,
            &mut manifolds,
        );
        manifolds.iter().for_each(|manifold| assert_near(manifold.normal(), Vec3::Y, 5e-3));
        for [x, z] in [[-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]] {
            let corner = at + turn * DVec3::new(x, -0.5, z);
            let mut points = manifolds.iter().flat_map(|manifold| manifold.points());
            assert!(
                points.any(|point| wide(point.point_b()).distance(corner) < 0.05),
                "trial {trial}"
            );
        }
    }
}

#[test]
fn box_under_the_head_of_a_hammer_is_pushed_no_farther_than_it_is_in() {
    let (shank, head) = (Shape3::capsule(0.09, 0.3), Shape3::cuboid(Vec3::new(0.28, 0.11, 0.11)));
    let parts = [(shank.unwrap(), Vec3::Y * -0.08), (head.unwrap(), Vec3::Y * 0.24)];
    let (hammer, brick) =
        (Shape3::compound(parts).unwrap(), Shape3::cuboid(Vec3::splat(0.2)).unwrap());
    let rng = &mut Rng::with_seed(1);
    for _ in 0..300 {
        // An edge or a corner of its top is 3 mm into the head, and its side 4 mm into the shank.
        let turn = Quat::from_rotation_y(rng.f32() * 6.3);
        let tilt = Quat::from_rotation_z(rng.f32() * 2e-3) * Quat::from_rotation_x(rng.f32());
        let top = brick.at(Pose3::new(Vec3::ZERO, tilt)).unwrap().aabb().unwrap().max().y;
        let pose = Pose3::new(turn * Vec3::new(-0.286, 0.133 - top, 0.0), turn * tilt);
        let found = pushes(&hammer.at(Vec3::ZERO).unwrap(), &brick.at(pose).unwrap());
        let points = found.iter().flat_map(|manifold| manifold.points());
        assert!(points.clone().all(|point| point.distance() > -0.006), "{pose:?}: {found:?}");
        assert!(found.iter().any(|manifold| manifold.normal().y.abs() < 0.01), "{pose:?}");
    }
}
