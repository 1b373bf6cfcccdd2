//! Meshes as moving bodies, with vertices from a buffer.

use fastrand::Rng;
use jostle::embed::{BodySource, Column, GpuWorld3};
use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Body, ErrorKind, Period, Pose, Ray, Shape, Shape2, Shape3};
use jostle_scenes::resident::{Contact, keep_deepest};

use crate::bodies::{
    Both, Dimension, HOST, convex, heap, lump, new_contacts, rock, spiral, step, terrain, vector,
};

/// Bodies about the origin that meet only layer 2.
fn visitors<V: Dimension>(spacing: f32) -> Vec<Body<V>> {
    let rng = &mut Rng::with_seed(1);
    let shapes = convex::<V>(rng, 0.5);
    heap(rng, &shapes, 200, (V::default(), spacing)).into_iter().map(|it| it.with_mask(2)).collect()
}

fn deepest<V: Dimension>(both: &mut Both<V>) -> Vec<Contact> {
    let mut found = both.manifolds();
    keep_deepest(&mut found);
    found
}

fn assert_alike(ours: &[Contact], theirs: &[Contact]) {
    assert!(ours.len() == theirs.len() && ours.len() > 10, "{} for {}", ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        let is_same =
            ours.bodies == theirs.bodies && (ours.distance - theirs.distance).abs() < 1e-3;
        assert!(is_same && ours.normal.dot(theirs.normal) > 0.99, "{ours:?} is not {theirs:?}");
    }
}

/// As the first moving body, as the last, and beside a level of the others.
fn moves_as_it_stands<V: Dimension>(shape: &Shape<V>, spacing: f32, period: Period<V>) {
    let rng = &mut Rng::with_seed(2);
    let others = visitors::<V>(spacing);
    let pose = Pose::new(vector::<V>(rng) + period.lengths(), V::any_rotation(rng));
    let mesh = [Body::new(shape).at(pose).with_layers(2)];
    let expected = deepest(&mut Both::in_period(&others, &mesh, period));
    assert_alike(
        &deepest(&mut Both::in_period(&[&others[..], &mesh].concat(), &[], period)),
        &expected,
    );
    for mut both in [
        Both::in_period(&[&mesh[..], &others].concat(), &[], period),
        Both::in_period(&mesh, &others, period),
    ] {
        let mut found = deepest(&mut both);
        // The point is on the first body, at its own place.
        let bounds = both.posed(0).bounding_sphere().unwrap();
        let is_on_mesh = |it: &Contact| {
            it.bodies[0] == 0
                && it.point_a.distance(bounds.center().to_vec3()) < bounds.radius() + 0.5
        };
        assert!(found.iter().all(is_on_mesh));
        found.iter_mut().for_each(|it| *it = it.renumbered([200, it.bodies[1] - 1]));
        assert_alike(&found, &expected);
    }
}

#[test]
fn a_moving_mesh_has_the_contacts_that_it_has_in_the_level() {
    let (vertices, triangles) = terrain(40, 3.0, |at| 0.3 * at.x.sin() * at.y.cos());
    moves_as_it_stands(
        &Shape3::one_sided_mesh(&vertices, &triangles).unwrap(),
        0.7,
        Period::default(),
    );
    let solid = rock(&mut Rng::with_seed(3), 2.0);
    moves_as_it_stands(&solid, 0.7, Period::default());
    moves_as_it_stands(&solid, 0.7, Period::new(Vec3::splat(16.0)).unwrap());
    moves_as_it_stands(
        &Shape2::one_sided_polyline(&spiral(), false).unwrap(),
        1.0,
        Period::default(),
    );
}

#[test]
fn a_mesh_that_touches_another_or_a_half_space_has_contacts() {
    let rng = &mut Rng::with_seed(4);
    let solid = Body::new(&rock(rng, 1.0));
    let (vertices, triangles) = terrain(6, 3.0, |_| 0.0);
    for ground in [Shape3::mesh(&vertices, &triangles), Shape3::half_space(Vec3::Y)] {
        let bodies = [solid.clone().at(Vec3::Y * 0.5), solid.clone().at(Vec3::Y * 3.0)];
        let found = deepest(&mut Both::new(&bodies, &[Body::new(&ground.unwrap())], 0.0));
        assert!(
            matches!(found[..], [only] if only.bodies == [0, 2] && only.distance < 0.0),
            "{found:?}"
        );
    }
}

fn follows_its_vertices<V: Dimension>(rest: &Shape<V>, vertices: &[V], spacing: f32) {
    let rng = &mut Rng::with_seed(5);
    let mut moved = rest.clone();
    moved.set_vertices(vertices).unwrap();
    // A second body has the same shape at another index, and is far from all.
    let bodies = |shape| {
        [
            visitors(spacing),
            vec![Body::new(shape).with_layers(2), Body::new(rest).at(V::from_vec3(Vec3::Y * 99.0))],
        ]
        .concat()
    };
    let (mut both, mut expected) =
        (Both::new(&bodies(rest), &[], 0.0), Both::new(&bodies(&moved), &[], 0.0));
    let buffer = HOST.storage(&Vec::from_iter(vertices.iter().map(|it| it.to_vec3())));
    HOST.submit(|encoder| both.gpu.record_vertices(encoder, 200, Column::new(&buffer, 0, 12)))
        .unwrap();
    assert_alike(&deepest(&mut both), &deepest(&mut expected));

    // A large level makes the shapes move to a new buffer, in a step that is dropped.
    let dot = Shape::sphere(0.1).unwrap();
    let far =
        Shape::compound((0..4000).map(|k| (dot.clone(), V::from_vec3(vec3(k as f32, -99.0, 0.0)))))
            .unwrap();
    both.gpu
        .record_level(
            &mut HOST.device.create_command_encoder(&Default::default()),
            &[Body::new(&far)],
        )
        .unwrap();
    HOST.submit(|encoder| both.gpu.record_level(encoder, &[])).unwrap();
    let ray = |k: u8| {
        Ray::new(
            vector::<V>(rng) * 8.0 + V::from_vec3(Vec3::Y * f32::from(k % 2 * 99)),
            vector(rng),
            9.0,
        )
        .unwrap()
    };
    let rays = Vec::from_iter((0..255).map(ray));
    let [ours, theirs] =
        [both, expected].map(|mut it| it.gpu.cast_rays(&it.rows.source(), &rays).unwrap());
    for (ours, theirs) in ours.into_iter().zip(theirs) {
        let [ours, theirs] = [ours, theirs].map(|hit| hit.map_or(99.0, |(_, hit)| hit.distance()));
        assert!((ours - theirs).abs() < 1e-3, "{ours} is not {theirs}");
    }
}

#[test]
fn vertices_from_a_buffer_act_as_set_vertices_does() {
    let (flat, triangles) = terrain(30, 2.0, |_| 0.0);
    let waved = terrain(30, 3.0, |at| 0.5 + 0.4 * (2.0 * at.x).sin()).0;
    follows_its_vertices(&Shape3::mesh(&flat, &triangles).unwrap(), &waved, 0.7);

    let [(small, triangles), (large, _)] =
        [(1, 0.5), (2, 2.0)].map(|(seed, size)| lump(&mut Rng::with_seed(seed), size));
    let inside_out = Vec::from_iter(triangles.iter().map(|&[a, b, c]| [a, c, b]));
    follows_its_vertices(&Shape3::solid_mesh(&small, &inside_out).unwrap(), &large, 0.7);

    let star = |inner: f32| {
        Vec::from_iter((0..24).map(|k| Vec2::from_angle(k as f32 * 0.26) * [4.0, inner][k % 2]))
    };
    follows_its_vertices(&Shape2::one_sided_polyline(&star(3.9), true).unwrap(), &star(2.0), 0.6);
}

#[test]
fn bad_vertices_are_counted_and_other_shapes_are_refused() {
    let (mut vertices, triangles) = terrain(3, 1.0, |_| 0.0);
    let shapes = [Shape3::mesh(&vertices, &triangles).unwrap(), Shape3::sphere(1.0).unwrap()];
    let mut world = GpuWorld3::new(&HOST.gpu, &shapes).unwrap();
    let (origin, indices) = (HOST.storage(&[Vec3::ZERO; 2]), HOST.storage(&[0, 1_u32]));
    let bodies = BodySource::new(2, Column::new(&origin, 0, 12), Column::new(&indices, 0, 4));
    for (height, invalid) in [(f32::NAN, 1), (0.1, 0)] {
        vertices[5].y = height;
        let buffer = HOST.storage(&vertices);
        HOST.submit(|encoder| world.record_vertices(encoder, 0, Column::new(&buffer, 0, 12)))
            .unwrap();
        let report = step(&mut world, &bodies, &mut new_contacts());
        assert_eq!((report.invalid(), report.count() == 0), (invalid, invalid == 1));
    }
    for (shape, field) in [(0, "vertices"), (1, "shape"), (2, "shape")] {
        let error = HOST
            .submit(|it| world.record_vertices(it, shape, Column::new(&origin, 0, 12)))
            .unwrap_err();
        assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some(field)));
    }
}
