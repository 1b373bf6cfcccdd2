//! The shaders' contacts and manifolds against the CPU's.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use jostle::glam::{Quat, Vec2, Vec3, ivec3, vec2, vec3};
use jostle::{Body, Pose, Pose3, Shape, Shape2, Shape3};
use jostle_scenes::debris::{Debris, Piece};
use jostle_scenes::resident::{Contact, keep_deepest};

use crate::bodies::{
    Both, Dimension, HOST, composite, convex, flat, heap, hills, spiral, terrain, vector,
};

/// Every pair that the CPU finds clear of the margin is found, and no other. Returns the distances of both.
fn same_pairs<V: Dimension>(
    both: &mut Both<V>,
    found: &[Contact],
    tolerance: f32,
) -> Vec<(Contact, f32)> {
    let (mut found, margin) = (found.to_vec(), both.cpu.margin());
    keep_deepest(&mut found);
    let mut found: BTreeMap<_, _> =
        found.into_iter().map(|contact| (contact.bodies, contact)).collect();
    let overlapping = found.values().filter(|contact| contact.distance < 0.0);
    let overlapping: BTreeSet<_> = overlapping.map(|it| both.surfaces(it.bodies)).collect();
    let mut matched = Vec::new();
    for (pair, contact) in both.cpu.step().unwrap().clone().contacts() {
        let bodies = [pair.a(), pair.b()].map(|body| body.index() as u32);
        match found.remove(&bodies) {
            None if overlapping.contains(&both.surfaces(bodies)) => {}
            Some(ours) => matched.push((ours, contact.distance())),
            None => {
                assert!(contact.distance() > margin - tolerance, "{pair:?} is lost: {contact:?}")
            }
        }
    }
    for ours in found.values() {
        let [a, b] = ours.bodies.map(|body| both.posed(body));
        assert!(a.distance(&b).distance() < margin + tolerance, "{ours:?} is false");
    }
    assert!(matched.len() > 50, "{} pairs", matched.len());
    matched
}

fn convex_heap<V: Dimension>(seed: u64, is_curved: bool, size: f32, center: f32) {
    let rng = &mut Rng::with_seed(seed);
    let shapes = if is_curved { convex::<V>(rng, size) } else { flat::<V>(rng, size) };
    let center = V::from_vec3(Vec3::splat(center));
    let ground = Body::new(&Shape::half_space(vector(rng)).unwrap()).at(center);
    let mut both = Both::new(&heap(rng, &shapes, 150, (center, 1.1 * size)), &[ground], 0.2 * size);
    let tolerance = size * if is_curved { 5e-3 } else { 5e-4 };
    let (contacts, manifolds) = (both.contacts(), both.manifolds());
    for found in [&contacts, &manifolds] {
        for (ours, distance) in same_pairs(&mut both, found, tolerance) {
            assert!(
                (ours.distance - distance).abs() <= 2.0 * tolerance,
                "{ours:?} is not at {distance}"
            );
        }
    }
    let off_surface = 4.0 * tolerance + 2.0 * f32::EPSILON * center.to_vec3().length();
    for (ours, distance) in same_pairs(&mut both, &contacts, tolerance) {
        assert!((ours.distance - distance).abs() <= tolerance, "{ours:?} is not at {distance}");
        assert!(ours.normal.is_normalized() && (V::DIM == 3 || ours.normal.z == 0.0), "{ours:?}");
        for (body, point) in ours.bodies.into_iter().zip([ours.point_a, ours.point_b()]) {
            assert!(both.height(body, point).abs() <= off_surface, "{ours:?} is off body {body}");
        }
    }
}

#[test]
fn convex_shapes_have_the_cpus_contacts_at_any_scale_and_place() {
    for (seed, size, center) in [(1, 1.0, 0.0), (2, 1e-4, 0.0), (3, 1e6, 0.0), (4, 1.0, 1e4)] {
        convex_heap::<Vec2>(seed, false, size, center);
        convex_heap::<Vec3>(seed, false, size, center);
        convex_heap::<Vec3>(seed, true, size, center);
    }
}

#[test]
fn thin_upright_boxes_are_told_apart_by_a_gap_as_thin() {
    let sheet = Shape3::aabb(vec3(1.0, 1.0, 1e-8)).unwrap();
    let bodies = [0.0, 2e-8, 5e-8].map(|z| Body::new(&sheet).at(vec3(0.1, 0.2, z)));
    let found = Both::new(&bodies, &[], 0.0).contacts();
    assert_eq!(found.iter().map(|it| it.bodies).collect::<Vec<_>>(), [[0, 1]]);
}

fn concave_heap<V: Dimension>(level: &[Body<V>]) {
    let rng = &mut Rng::with_seed(5);
    let shapes = [convex::<V>(rng, 0.7), composite(rng), composite(rng)].concat();
    let mut both = Both::new(&heap(rng, &shapes, 250, (V::default(), 1.4)), level, 0.1);
    let found = both.manifolds();
    let keys: BTreeSet<_> = found.iter().map(|it| (it.bodies, it.parts, it.id)).collect();
    assert_eq!(keys.len(), found.len());
    for (ours, distance) in
        same_pairs(&mut both, &found, 5e-3).into_iter().filter(|(_, it)| *it > 0.0)
    {
        assert!((ours.distance - distance).abs() < 5e-3, "{ours:?} is not at {distance}");
    }
}

#[test]
fn no_pair_with_a_compound_polygon_or_mesh_is_lost() {
    let rng = &mut Rng::with_seed(6);
    let (vertices, triangles) = terrain(24, 5.0, |at| at.x.sin() * at.y.cos());
    let mesh = Shape3::mesh(&vertices, &triangles).unwrap();
    let nested =
        Shape3::compound([(mesh.clone(), Vec3::Y * 2.0), (Shape::sphere(1.0).unwrap(), Vec3::X)])
            .unwrap();
    concave_heap(
        &[mesh, nested]
            .map(|shape| Body::new(&shape).at(Pose::new(vector(rng), Vec3::any_rotation(rng)))),
    );
    let field = hills(rng, 0.3);
    concave_heap(&[Body::new(&field).at(Pose::new(Vec3::splat(-1.0), Vec3::any_rotation(rng)))]);
    concave_heap(&[Body::new(&Shape2::polyline(&spiral(), false).unwrap())]);
    let huge = Vec2::concave().into_iter().map(|shape| shape.scaled(Vec2::splat(8.0)).unwrap());
    concave_heap(&huge.map(|shape| Body::new(&shape)).collect::<Vec<_>>());
}

#[test]
fn rounded_shapes_and_convex_parts_have_the_cpus_distances() {
    let rng = &mut Rng::with_seed(9);
    let cells = [ivec3(0, 0, 0), ivec3(1, 0, 0), ivec3(0, 1, 0), ivec3(0, 1, 1)];
    let hook = Shape3::voxels(&cells, 0.4).unwrap().triangle_mesh(3).unwrap();
    let sharp = [
        Shape3::cuboid(vec3(0.4, 0.2, 0.3)),
        Shape3::cylinder(0.3, 0.2),
        Shape3::cone(0.3, 0.3),
        Shape3::convex_hull(hook.vertices()),
    ];
    let mut shapes = sharp.map(|shape| shape.unwrap().rounded(0.15).unwrap()).to_vec();
    shapes.push(Shape3::convex_decomposition(hook.vertices(), hook.triangles()).unwrap());
    let mut both = Both::new(&heap(rng, &shapes, 300, (Vec3::ZERO, 1.2)), &[], 0.1);
    let found = both.manifolds();
    let pairs = same_pairs(&mut both, &found, 5e-3);
    assert!(pairs.len() > 200);
    // The depth of a compound is not that of one of its parts.
    let is_convex = |body: &u32| !(*body as usize + 1).is_multiple_of(shapes.len());
    for (ours, distance) in pairs {
        if distance > 0.0 || ours.bodies.iter().all(is_convex) {
            assert!((ours.distance - distance).abs() < 5e-3, "{ours:?} is not at {distance}");
        }
    }
}

/// Shapes at any rotation, a little into or above a floor whose top is y = 0, are pushed straight up.
fn pushes_up<V: Dimension>(floor: Shape<V>, name: &str) {
    pushes_up_from(Body::new(&floor), name);
}

fn pushes_up_from<V: Dimension>(floor: Body<V>, name: &str) {
    let rng = &mut Rng::with_seed(7);
    let (up, shapes) = (V::from_vec3(Vec3::Y), convex::<V>(rng, 0.8)[2..].to_vec());
    let slab = Shape::half_space(up).unwrap();
    let body = |index: usize| {
        let (shape, depth) = (&shapes[index % shapes.len()], [0.02, 0.002, -0.02][index % 3]);
        // Some lie flat, and some are right over a seam.
        let rotation =
            if index.is_multiple_of(4) { Default::default() } else { V::any_rotation(rng) };
        let place = vector::<V>(rng).to_vec3() * 4.0;
        let pose = Pose::new(
            V::from_vec3(if index.is_multiple_of(5) { place.round() } else { place }),
            rotation,
        );
        let gap = slab
            .at(V::default())
            .unwrap()
            .contact(&shape.at(pose).unwrap(), 9.0)
            .unwrap()
            .distance();
        (
            Body::new(shape)
                .at(pose.with_position(pose.position() - up * (gap + depth)))
                .with_mask(2),
            depth,
        )
    };
    let (bodies, depths): (Vec<_>, Vec<_>) = (0..300).map(body).unzip();
    let mut both = Both::new(&bodies, &[floor.with_layers(2)], 0.05);
    for mut found in [both.contacts(), both.manifolds()] {
        for contact in &found {
            let shape = bodies[contact.bodies[0] as usize].shape();
            assert!(contact.normal.y < -0.999, "a ghost on {name}: {contact:?} of {shape:?}");
            assert!(contact.point_b().y.abs() < 5e-3, "off {name}: {contact:?} of {shape:?}");
        }
        keep_deepest(&mut found);
        assert_eq!(found.len(), bodies.len(), "{name}");
        for (contact, depth) in found.iter().zip(&depths) {
            // A sharp corner can pass under a triangle without touching it, and then counts for less.
            let [body, floor] = contact.bodies.map(|body| both.posed(body));
            let on_cpu = body.contact(&floor, 0.05).unwrap().distance();
            assert!(
                [-depth, on_cpu].iter().any(|it| (contact.distance - it).abs() < 5e-3),
                "{name}: {contact:?} of {body:?} is not {depth} deep, nor at {on_cpu}"
            );
        }
    }
}

#[test]
fn a_flat_floor_gives_no_ghost_contacts_however_it_is_cut() {
    let (mut vertices, mut triangles) = terrain(16, 4.0, |_| 0.0);
    pushes_up(Shape3::mesh(&vertices, &triangles).unwrap(), "a mesh");
    pushes_up(Shape3::one_sided_mesh(&vertices, &triangles).unwrap(), "a one-sided mesh");
    let field = Shape3::height_field(&[[0.0; 17]; 17], Vec2::splat(0.5)).unwrap();
    pushes_up_from(Body::new(&field).at(vec3(-4.0, 0.0, -4.0)), "a height field");
    let points: Vec<_> = (-8..=8).map(|k| vec2(k as f32 * -0.5, 0.0)).collect();
    pushes_up(Shape2::polyline(&points, false).unwrap(), "a polyline");
    pushes_up(Shape2::one_sided_polyline(&points, false).unwrap(), "a platform");
    let cells: Vec<_> = (0..64).map(|k| ivec3(k % 8 - 4, -1, k / 8 - 4)).collect();
    pushes_up(Shape3::voxels(&cells, 1.0).unwrap(), "voxels");
    for x in [-1.0, 0.0, 0.3, 1.0] {
        let first = vertices.len() as u32;
        vertices.extend([vec3(x, 0.0, -4.0), vec3(x, 0.0, 4.0), vec3(x, -3.0, 0.0)]);
        triangles.push([first, first + 1, first + 2]);
    }
    pushes_up(Shape3::mesh(&vertices, &triangles).unwrap(), "walls from below");

    let cube = Shape3::cuboid(Vec3::splat(0.5)).unwrap();
    let tiles =
        (0..64).map(|k| (cube.clone(), vec3((k % 8) as f32 - 3.5, -0.5, (k / 8) as f32 - 3.5)));
    pushes_up(Shape3::compound(tiles).unwrap(), "cubes");
    let square = Shape2::cuboid(Vec2::splat(0.5)).unwrap();
    let tiles = (0..8).map(|k| (square.clone(), vec2(k as f32 - 3.5, -0.5)));
    pushes_up(Shape2::compound(tiles).unwrap(), "squares");
    let teeth = (0..=16).map(|k| vec2(k as f32 / 2.0 - 4.0, [-2.0, -0.7][k % 2]));
    let outline: Vec<_> = teeth.chain((-4..=4).rev().map(|x| vec2(x as f32, 0.0))).collect();
    pushes_up(Shape2::polygon(&outline, &[]).unwrap(), "a polygon");
}

#[test]
fn a_cone_that_slides_under_a_hammers_head_meets_its_shank() {
    let (shank, head) = (Shape3::capsule(0.09, 0.3), Shape3::cuboid(vec3(0.28, 0.11, 0.11)));
    let parts = [(shank.unwrap(), Vec3::Y * -0.08), (head.unwrap(), Vec3::Y * 0.24)];
    let hammer = Body::new(&Shape3::compound(parts).unwrap());
    // Its base is up, a little into the head.
    let turn = Quat::from_rotation_x(std::f32::consts::PI);
    let cone = Body::new(&Shape3::cone(0.28, 0.3).unwrap());
    let found = Both::new(&[cone.at(Pose3::new(vec3(0.32, -0.168, 0.0), turn)), hammer], &[], 0.0)
        .contacts();
    let on_shank = found.iter().find(|it| it.parts == [0, 0]).unwrap();
    assert!((on_shank.distance + 0.05).abs() < 1e-3 && on_shank.normal.x < -0.999, "{found:?}");
}

#[test]
fn a_one_sided_mesh_pushes_a_sunken_body_out_and_has_no_margin_behind() {
    let (vertices, triangles) = terrain(4, 4.0, |_| 0.0);
    let floor = Body::new(&Shape3::one_sided_mesh(&vertices, &triangles).unwrap());
    for shape in [Shape3::sphere(0.5), Shape3::cuboid(Vec3::splat(0.5)), Shape3::cylinder(0.5, 0.5)]
    {
        let body = |x, y| Body::new(shape.as_ref().unwrap()).at(vec3(x, y, 0.1));
        let mut found =
            Both::new(&[body(-2.0, -0.25), body(2.0, -0.6)], std::slice::from_ref(&floor), 0.2)
                .manifolds();
        assert!(found.iter().all(|it| it.bodies == [0, 2] && it.normal.y < -0.9999), "{found:?}");
        keep_deepest(&mut found);
        assert!((found[0].distance + 0.75).abs() < 1e-4, "{found:?}");
    }
}

#[test]
fn resting_shapes_get_points_that_span_their_patch_and_ids_that_survive_noise() {
    let rng = &mut Rng::with_seed(8);
    let corners: Vec<_> =
        (0..8).map(|k| vec3((k & 1) as f32, (k >> 1 & 1) as f32, (k >> 2) as f32) - 0.5).collect();
    let (cube, hull) =
        (Shape3::cuboid(Vec3::splat(0.5)).unwrap(), Shape3::convex_hull(&corners).unwrap());
    let (can, rod) = (Shape3::cylinder(0.5, 0.5).unwrap(), Shape3::capsule(0.5, 0.4).unwrap());
    let (drum, ground) =
        (Shape3::cylinder(20.0, 0.5).unwrap(), Shape3::half_space(Vec3::Y).unwrap());
    let (upright, lying) = (Quat::IDENTITY, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    for (below, place, above, rotation, points, least_span) in [
        (&cube, Vec3::ZERO, &cube, upright, 4, 1.4),
        (&hull, Vec3::ZERO, &cube, Quat::from_rotation_y(0.4), 4, 1.0),
        (&cube, Vec3::X * 0.6, &hull, upright, 4, 1.05),
        (&can, Vec3::ZERO, &can, upright, 4, 0.95),
        (&drum, vec3(13.6, 0.0, 13.6), &cube, upright, 4, 1.4),
        (&ground, Vec3::Y * 0.5, &can, upright, 4, 0.99),
        (&cube, Vec3::ZERO, &rod, lying, 2, 0.79),
        (&ground, Vec3::Y * 0.5, &can, lying, 2, 0.99),
    ] {
        let copy = |_| {
            let noise = Quat::from_scaled_axis(vector::<Vec3>(rng) * 2e-4);
            Body::new(above)
                .at(Pose3::new(Vec3::Y * 0.995 + vector::<Vec3>(rng) * 2e-4, noise * rotation))
                .with_mask(2)
        };
        let bodies: Vec<_> = (0..20).map(copy).collect();
        let mut found =
            Both::new(&bodies, &[Body::new(below).at(place).with_layers(2)], 0.02).manifolds();
        found.sort_by_key(|contact| contact.bodies);
        assert_eq!(found.len(), 20 * points, "{above:?} on {below:?}");
        for manifold in found.chunks(points) {
            assert!(manifold[0].point_a.distance(manifold[1].point_a) > least_span, "{manifold:?}");
            for (point, first) in manifold.iter().zip(&found) {
                assert!(
                    point.id == first.id && point.point_a.distance(first.point_a) < 0.1,
                    "{point:?} is not {first:?}"
                );
                assert!(
                    (point.distance + 0.005).abs() < 1e-3 && point.normal.y < -0.9999,
                    "{point:?}"
                );
            }
        }
    }
    let square = Body::new(&Shape2::cuboid(Vec2::splat(0.5)).unwrap());
    let found = Both::new(&[square.clone().at(vec2(0.25, 1.0)), square], &[], 0.0).manifolds();
    let mut places: Vec<_> =
        found.iter().map(|it| (it.point_a * 100.0).round().as_ivec3().to_array()).collect();
    places.sort_unstable();
    assert_eq!(places, [[-25, 50, 0], [50, 50, 0]]);
}

#[test]
fn no_debris_falls_through_in_600_frames_and_a_run_repeats_exactly() {
    let run = |frames: usize| {
        let mut debris = Debris::new(&HOST, 49).unwrap();
        for frame in 1..=frames {
            HOST.submit(|encoder| debris.step(encoder)).unwrap();
            if frame % 100 == 0 {
                pollster::block_on(debris.verify(&HOST)).unwrap();
            }
        }
        pollster::block_on(HOST.read::<Piece>(&debris.pieces, 49)).unwrap()
    };
    assert!(run(600).iter().all(|piece| piece.position.y < 4.5), "they have all fallen");
    assert_eq!(run(70), run(70));
}
