//! Bodies with parts on thin surfaces, closed meshes as bodies, shells, and the walls of the ground.

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3, Quat, Vec2, Vec3, vec2, vec3};
use jostle::{CastOptions, Pose2, Pose3, Ray, Shape2, Shape3};

use crate::floors::{box_triangles, soup, unwelded};
use crate::samples::*;
use crate::trials::meshed;

fn cuboid(x: f32, y: f32, z: f32) -> Shape3 {
    Shape3::cuboid(vec3(x, y, z)).unwrap()
}

fn sheet() -> Shape3 {
    let [a, b, c, d] =
        [(-5.0, -5.0), (-5.0, 5.0), (5.0, 5.0), (5.0, -5.0)].map(|(x, z)| DVec3::new(x, 0.0, z));
    soup([[a, b, c], [a, c, d]], false)
}

/// A solid of boxes, each given by its corners and whether it is wound inside out.
fn solid(boxes: &[([f64; 3], [f64; 3], bool)]) -> Shape3 {
    let shell = |&(min, max, is_inside_out): &([f64; 3], [f64; 3], bool)| {
        box_triangles(min.into(), max.into())
            .map(move |[a, b, c]| if is_inside_out { [a, c, b] } else { [a, b, c] })
    };
    let (vertices, triangles) = unwelded(boxes.iter().flat_map(shell));
    Shape3::solid_mesh(&vertices, &triangles).unwrap()
}

#[track_caller]
fn assert_deepest(a: &Shape3, b: &Shape3, at: Vec3, normal: Vec3, depth: f32) {
    let (a, b) = (a.at(Vec3::ZERO).unwrap(), b.at(at).unwrap());
    for contact in [a.contact(&b, 0.0).unwrap(), b.contact(&a, 0.0).unwrap().flipped()] {
        assert_near(contact.normal(), normal, 1e-4);
        assert_close(contact.distance(), -depth, 1e-4);
    }
}

#[test]
fn a_stool_is_lifted_whole_however_far_its_foot_is_through_a_floor() {
    let stool = Shape3::compound([
        (cuboid(0.1, 0.48, 0.1), Vec3::Y * 0.52),
        (cuboid(0.3, 0.02, 0.3), Vec3::Y * 0.02),
    ]);
    for depth in [0.01, 0.025, 0.039, 0.05, 0.2] {
        assert_deepest(&sheet(), stool.as_ref().unwrap(), vec3(2.0, -depth, -1.0), Vec3::Y, depth);
    }
}

#[test]
fn each_jaw_of_a_hook_keeps_its_own_side_of_a_shelf() {
    let jaw = cuboid(0.3, 0.05, 0.1);
    let parts = [
        (jaw.clone(), vec3(-0.3, 0.1, 0.0)),
        (jaw, vec3(-0.3, -0.1, 0.0)),
        (cuboid(0.05, 0.5, 0.1), vec3(0.05, 0.35, 0.0)),
    ];
    let hook = Shape3::compound(parts).unwrap();
    assert_deepest(&sheet(), &hook, vec3(5.1, 0.06, 0.0), -Vec3::Y, 0.01);
    assert_deepest(&sheet(), &hook, vec3(5.1, -0.06, 0.0), Vec3::Y, 0.01);
}

#[test]
fn a_closed_convex_mesh_has_the_contacts_of_its_hull() {
    let rng = &mut Rng::with_seed(80);
    let points: Vec<Vec3> = (0..30).map(|_| narrow(vector::<Vec3>(rng).normalize())).collect();
    let hull = Shape3::convex_hull(&points).unwrap();
    for make in [Shape3::mesh, Shape3::solid_mesh] {
        let mesh = meshed(make, &hull).unwrap();
        for _ in 0..200 {
            let place = pose(
                vector::<Vec3>(rng).normalize() * (1.3 + 0.5 * rng.f64()),
                turn::<Vec3>(rng, 3.0),
            );
            let [ours, theirs] = [&mesh, &hull]
                .map(|it| it.at(Vec3::ZERO).unwrap().contact(&it.at(place).unwrap(), 0.5));
            assert_eq!(ours.is_some(), theirs.is_some());
            if let Some((ours, theirs)) = ours.zip(theirs) {
                assert_close(ours.distance(), theirs.distance(), 1e-4);
                let triangles = mesh.triangle_mesh(3).unwrap();
                let corners = triangles.triangles()[ours.part_a() as usize]
                    .map(|k| triangles.vertices()[k as usize]);
                let dot = Shape3::sphere(1e-3).unwrap();
                let triangle = Shape3::convex_hull(&corners).unwrap();
                assert!(
                    triangle.at(Vec3::ZERO).unwrap().overlaps(&dot.at(ours.point_a()).unwrap())
                );
            }
        }
    }
    let cube = solid(&[([-0.5; 3], [0.5; 3], false)]);
    assert_deepest(&cube, &cube, Vec3::X * 0.9, Vec3::X, 0.1);
}

#[test]
fn a_closed_mesh_with_no_inside_is_a_room_to_a_smaller_body() {
    let room = meshed(Shape3::mesh, &cuboid(1.0, 1.0, 1.0)).unwrap();
    assert_deepest(&room, &cuboid(0.7, 0.7, 0.7), Vec3::Y * -0.35, Vec3::Y, 0.05);
}

#[test]
fn a_solid_is_measured_to_its_outside() {
    let dot = Shape3::sphere(0.0).unwrap();
    let abutting = solid(&[([0.0; 3], [2.0; 3], false), ([2.0, 0.0, 0.0], [4.0, 2.0, 2.0], false)]);
    assert_deepest(&abutting, &dot, vec3(1.9, 1.2, 1.0), Vec3::Y, 0.8);
    // The nearest point of the outside is on the crease between the two boxes.
    let cross = solid(&[
        ([-9.0, -1.0, -5.0], [9.0, 1.0, 5.0], false),
        ([-1.0, -9.0, -6.0], [1.0, 9.0, 6.0], false),
    ]);
    assert_deepest(&cross, &dot, vec3(0.7, 0.6, 0.3), vec3(0.6, 0.8, 0.0), 0.5);
}

#[test]
fn each_shell_that_is_inside_out_is_turned_and_cavities_stay() {
    for is_mirrored in [false, true] {
        let shape = solid(&[
            ([-2.0; 3], [2.0; 3], is_mirrored),
            ([-1.0; 3], [1.0; 3], !is_mirrored),
            ([4.0; 3], [5.0; 3], true),
            ([7.0; 3], [9.0; 3], false),
        ]);
        assert_close(shape.mass_properties().unwrap().volume(), 64.0 - 8.0 + 1.0 + 8.0, 1e-3);
        let holds = |x: f32| shape.at(Vec3::ZERO).unwrap().contains(vec3(x, x + 0.01, x + 0.02));
        assert_eq!([0.0, 1.5, 3.0, 4.5, 8.0].map(holds), [false, true, false, true, true]);
        assert_deepest(&shape, &cuboid(0.2, 0.2, 0.2), vec3(4.5, 5.15, 4.5), Vec3::Y, 0.05);
    }
}

#[test]
fn a_sharp_corner_that_pierces_a_seam_is_lifted_straight_out() {
    let needle =
        [vec3(0.0, 0.0, 0.0), vec3(0.1, 1.0, 0.0), vec3(-0.1, 1.0, 0.1), vec3(-0.1, 1.0, -0.1)];
    let needle = Shape3::convex_hull(&needle).unwrap();
    for aside in [0.0, 0.002, 0.02] {
        assert_deepest(&sheet(), &needle, vec3(1.0 + aside, -0.1, 1.0), Vec3::Y, 0.1);
    }
}

#[test]
fn a_disc_does_not_pass_the_tip_of_a_one_sided_spike() {
    let spike =
        Shape2::one_sided_polyline(&[vec2(0.0, 1.0), vec2(-0.2, -1.0), vec2(0.2, -1.0)], true)
            .unwrap();
    let (spike, disc) = (spike.at(Vec2::ZERO).unwrap(), Shape2::sphere(0.5).unwrap());
    for k in -20..=20i8 {
        let from = vec2(f32::from(k) / 10.0, 4.0);
        let aim = vec2(-0.3f32.copysign(from.x), 1.0);
        assert!(
            disc.at(from).unwrap().cast_shape((aim - from) * 2.0, &spike).unwrap().is_some(),
            "from {from}"
        );
    }
}

#[test]
fn a_leaning_can_slides_over_a_mesh_of_closed_cubes() {
    let rng = &mut Rng::with_seed(81);
    let corner = |k: i32| DVec3::new(f64::from(k % 8 - 4), -1.0, f64::from(k / 8 - 4));
    let floor = soup((0..64).flat_map(|k| box_triangles(corner(k), corner(k) + 1.0)), false);
    let (floor, can) = (floor.at(Vec3::ZERO).unwrap(), Shape3::cylinder(0.3, 0.5).unwrap());
    for _ in 0..200 {
        let above = pose::<Vec3>(vector::<Vec3>(rng).with_y(2.0), turn::<Vec3>(rng, 1.5));
        let drop =
            can.at(above).unwrap().cast_shape(Vec3::Y * -3.0, &floor).unwrap().unwrap().distance();
        let resting = can.at(above.with_position(above.position() - Vec3::Y * drop)).unwrap();
        let motion = narrow::<Vec3>(vector::<Vec3>(rng).with_y(0.0) * 2.0);
        let hit =
            resting.cast_shape_with(motion, &floor, CastOptions::default().with_sliding(true));
        assert_eq!(hit.unwrap(), None);
    }
}

#[test]
fn the_ground_has_walls_at_its_rim_and_around_its_holes() {
    let mut samples = [[Some(3.0); 41]; 41];
    samples[20][20] = None;
    let field = Shape3::height_field(&samples, Vec2::splat(0.5)).unwrap();
    for scale in [Vec3::ONE, vec3(-1.0, 1.0, 1.0), vec3(1.0, -1.0, -1.0)] {
        let field = field.scaled(scale).unwrap();
        let ground = field.at(Vec3::ZERO).unwrap();
        for way in [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z] {
            let in_hole = vec3(10.0, 1.0, 10.0) + way.cross(Vec3::Y) * 0.1;
            for (from, distance) in [(in_hole - way * 12.0, 2.0), (in_hole, 0.5)] {
                let (from, way) = (from * scale, way * scale);
                let hit = ground.cast_ray(&Ray::new(from, way, 9.0).unwrap()).unwrap();
                assert_eq!((hit.distance(), hit.normal()), (distance, -way));
                assert_deepest(
                    &field,
                    &cuboid(0.2, 0.2, 0.2),
                    from + way * (distance - 0.15),
                    -way,
                    0.05,
                );
                let exit =
                    ground.ray_exit(&Ray::new(hit.point() + way, -way, 9.0).unwrap()).unwrap();
                assert_close(exit.distance(), 1.0, 1e-5);
            }
        }
    }
}

#[test]
fn the_next_chunk_of_ground_buries_a_wall() {
    let chunk = Shape3::height_field(&[[0.0; 5]; 5], Vec2::ONE).unwrap();
    let ground = Shape3::compound([(chunk.clone(), Vec3::X * -4.0), (chunk, Vec3::ZERO)]).unwrap();
    for body in [cuboid(0.4, 0.4, 0.4), Shape3::sphere(0.4).unwrap()] {
        for k in -90..90i8 {
            let at = Pose3::new(vec3(f32::from(k) / 200.0, 0.38, 1.3), Quat::IDENTITY);
            let mut manifolds = Vec::new();
            ground.at(Vec3::ZERO).unwrap().manifolds(&body.at(at).unwrap(), 0.02, &mut manifolds);
            assert!(
                !manifolds.is_empty() && manifolds.iter().all(|it| it.normal().y > 0.9999),
                "{at:?}"
            );
        }
    }
}

#[test]
fn each_point_of_a_merged_manifold_names_its_own_part() {
    let tile = cuboid(0.25, 0.25, 0.25);
    let place = |k: u32| vec3((k % 8) as f32, -0.5, (k / 8) as f32) / 2.0;
    let floor = Shape3::compound((0..64).map(|k| (tile.clone(), place(k)))).unwrap();
    let (chest, mut manifolds) = (cuboid(0.9, 0.5, 0.9), Vec::new());
    floor.at(Vec3::ZERO).unwrap().merged_manifolds(
        &chest.at(vec3(1.7, 0.49, 1.8)).unwrap(),
        0.0,
        &mut manifolds,
    );
    assert_eq!((manifolds.len(), manifolds[0].points().len()), (1, 4));
    for point in manifolds[0].points() {
        assert!(
            (point.point_a() - place(point.part_a())).abs().max_element() < 0.2501,
            "{point:?}"
        );
    }
}

#[test]
fn a_capsule_that_reaches_through_a_triangles_plane_meets_its_edge() {
    let triangle =
        Shape3::mesh(&[Vec3::Z * 2.0, vec3(0.3, -2.0, -2.0), Vec3::Z * -2.0], &[[0, 1, 2]])
            .unwrap();
    let hull = Shape3::convex_hull(triangle.triangle_mesh(3).unwrap().vertices()).unwrap();
    let (rng, capsule) = (&mut Rng::with_seed(82), Shape3::capsule(0.25, 0.4).unwrap());
    for _ in 0..4000 {
        let lying = turn::<Vec3>(rng, 0.3) * DQuat::from_rotation_z(1.5);
        let from = capsule.at(pose(vector::<Vec3>(rng) * 0.3 + DVec3::Y * 1.2, lying)).unwrap();
        let motion = narrow::<Vec3>(vector::<Vec3>(rng).with_y(-4.0));
        let [ours, theirs] = [&triangle, &hull].map(|it| {
            from.cast_shape(motion, &it.at(Vec3::ZERO).unwrap())
                .unwrap()
                .map_or(9.0, |hit| hit.distance())
        });
        assert_close(ours, theirs, 1e-3);
    }
}

#[test]
fn two_combs_that_cross_have_contacts_for_each_tooth_and_not_for_each_crossing() {
    const TEETH: usize = 200;
    let tooth = Shape2::cuboid(vec2(0.1, TEETH as f32 / 2.0)).unwrap();
    let teeth =
        (0..TEETH).map(|k| (tooth.clone(), Vec2::X * (k as f32 - TEETH as f32 / 2.0 + 0.5)));
    let comb = Shape2::compound(teeth).unwrap();
    let turned = Pose2::new(Vec2::ZERO, std::f32::consts::FRAC_PI_2);
    let (a, b) = (comb.at(Vec2::ZERO).unwrap(), comb.at(turned).unwrap());
    assert_eq!(a.touching_parts(&b, 0.0).len(), TEETH * TEETH);

    let mut manifolds = Vec::new();
    a.manifolds(&b, 0.0, &mut manifolds);
    assert!(manifolds.len() < TEETH * TEETH / 4, "{}", manifolds.len());
    for tooth in 0..TEETH as u32 {
        assert!(
            manifolds.iter().any(|it| it.part_a() == tooth)
                && manifolds.iter().any(|it| it.part_b() == tooth)
        );
    }
}
