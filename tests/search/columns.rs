//! The scales, margins, owners and live count of a `GpuWorld`'s bodies, and the numbers of its level's.

use fastrand::Rng;
use jostle::embed::{BodySource, Column, GpuWorld, GpuWorld3, LEVEL, Status};
use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Body, Pose, Ray, Shape, Shape3};
use jostle_scenes::resident::{Contact, keep_deepest};

use crate::bodies::{
    Both, Dimension, HOST, composite, convex, heap, new_contacts, read, rock, step, vector,
};

fn pairs<V: Dimension>(world: &mut GpuWorld<V>, bodies: &BodySource<'_, V>) -> Vec<[u32; 2]> {
    let mut contacts = new_contacts();
    let report = step(world, bodies, &mut contacts);
    assert_eq!(report.status(), Status::Complete);
    let mut found = read::<Contact>(contacts.contacts(), report.count());
    keep_deepest(&mut found);
    found.iter().map(|contact| contact.bodies).collect()
}

fn scales_act_as_scaled_shapes<V: Dimension>(more: Vec<Shape<V>>) {
    let rng = &mut Rng::with_seed(1);
    let shapes = [convex::<V>(rng, 0.7), composite(rng), more].concat();
    let bodies = heap(rng, &shapes, 120, (V::default(), 1.6));
    let scales = Vec::from_iter(bodies.iter().map(|_| [0.25, 0.5, 1.0, 2.0_f32][rng.usize(..4)]));
    let scaled = |(body, &scale): (&Body<V>, &f32)| {
        Body::new(&body.shape().scaled(V::from_vec3(Vec3::splat(scale))).unwrap()).at(body.pose())
    };
    let ground = [Body::new(&Shape::half_space(vector(rng)).unwrap())];
    let mut expected =
        Both::new(&Vec::from_iter(bodies.iter().zip(&scales).map(scaled)), &ground, 0.05);
    let Both { gpu: mut world, rows, .. } = Both::new(&bodies, &ground, 0.05);
    let scales = HOST.storage(&scales);
    let source = rows.source().with_scales(Column::new(&scales, 0, 4));

    let mut contacts = new_contacts().with_manifolds();
    let count = step(&mut world, &source, &mut contacts).count();
    let mut found = [read::<Contact>(contacts.contacts(), count), expected.manifolds()];
    found.iter_mut().for_each(keep_deepest);
    assert!(
        found[0].len() == found[1].len() && found[0].len() > 80,
        "{} for {}",
        found[0].len(),
        found[1].len()
    );
    for (ours, theirs) in found[0].iter().zip(&found[1]) {
        let is_same = ours.with_level_after(120).bodies == theirs.bodies
            && (ours.distance - theirs.distance).abs() < 5e-3;
        assert!(is_same, "{ours:?} is not {theirs:?}");
    }
    let rays = Vec::from_iter(
        (0..500).map(|_| Ray::new(vector::<V>(rng) * 12.0, vector(rng), 9.0).unwrap()),
    );
    let theirs = expected.gpu.cast_rays(&expected.rows.source(), &rays).unwrap();
    for (ours, theirs) in
        world.cast_rays(&BodySource::recorded(), &rays).unwrap().into_iter().zip(theirs)
    {
        let [ours, theirs] = [ours, theirs].map(|hit| hit.map_or(99.0, |(_, hit)| hit.distance()));
        assert!((ours - theirs).abs() < 1e-3, "{ours} is not {theirs}");
    }
}

#[test]
fn a_body_with_a_scale_is_as_one_of_a_scaled_shape() {
    scales_act_as_scaled_shapes::<Vec2>(Vec::new());
    scales_act_as_scaled_shapes(vec![rock(&mut Rng::with_seed(2), 0.8)]);
}

#[test]
fn margins_add_owners_part_and_each_column_may_have_its_own_buffer() {
    // Neighbours are 1 apart, and each is 0.75 above the ground.
    let positions =
        HOST.storage(&[0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0].map(|x| vec3(x, 1.25, 0.0)));
    let margins = HOST.storage(&[0.0, 0.5, 0.45, 0.45, 0.7, 0.7, -1.0_f32]);
    let owners = HOST.storage(&[u32::MAX, u32::MAX, u32::MAX, 3, 3, 9, 0]);
    let [shapes, layers, masks] = [0, 1, 1_u32].map(|value| HOST.storage(&[value; 7]));
    let bodies = BodySource::new(7, Column::new(&positions, 0, 12), Column::new(&shapes, 0, 4))
        .with_layers(Column::new(&layers, 0, 4))
        .with_masks(Column::new(&masks, 0, 0))
        .with_margins(Column::new(&margins, 0, 4))
        .with_owners(Column::new(&owners, 0, 4));
    let mut world = GpuWorld3::new(&HOST.gpu, &[Shape3::sphere(0.5).unwrap()]).unwrap();
    world.set_margin(0.08).unwrap();
    let ground = Body::new(&Shape3::half_space(Vec3::Y).unwrap()).with_owner(9);
    HOST.submit(|encoder| world.record_level(encoder, &[ground])).unwrap();
    assert_eq!(pairs(&mut world, &bodies), [[1, 2], [4, 5], [4, LEVEL]]);
    assert_eq!(step(&mut world, &bodies, &mut new_contacts()).invalid(), 1);

    for (field, bad) in
        [("scales", bodies.with_scales(0.0)), ("margins", bodies.with_margins(f32::NAN))]
    {
        let error = HOST.submit(|it| world.record(it, &bad, &mut new_contacts())).unwrap_err();
        assert_eq!(error.field(), Some(field));
    }
}

#[test]
fn a_live_count_gives_the_answers_of_that_many_bodies() {
    let rng = &mut Rng::with_seed(3);
    let positions = HOST.storage(&Vec::from_iter((0..9000).map(|_| vector::<Vec3>(rng) * 20.0)));
    let source = |count| BodySource::new(count, Column::new(&positions, 0, 12), 0);
    let mut world = GpuWorld3::new(&HOST.gpu, &[Shape3::sphere(0.4).unwrap()]).unwrap();
    let ground = Body::new(&Shape3::half_space(Vec3::Y).unwrap()).at(Vec3::Y * -9.0);
    HOST.submit(|encoder| world.record_level(encoder, &[ground])).unwrap();
    world.set_ignored(&Vec::from_iter((0..50).map(|body| [body, LEVEL]))).unwrap();
    let rays = Vec::from_iter(
        (0..200).map(|_| Ray::new(vector::<Vec3>(rng) * 20.0, vector(rng), 30.0).unwrap()),
    );
    for count in [5000_u32, 0, 300, 20_000] {
        let live = HOST.storage(&[7, count]);
        let (some, as_many) =
            (source(9000).with_live_count(&live, 4), source(count.min(9000) as usize));
        let mut answers = |bodies| {
            (pairs(&mut world, bodies), world.cast_rays(&BodySource::recorded(), &rays).unwrap())
        };
        let found = answers(&some);
        assert!(found == answers(&as_many), "{count}");
        assert!(
            found.0.iter().all(|&[a, b]| a >= 50 || b != LEVEL),
            "the level's body keeps its number"
        );

        let mut listed = new_contacts().with_sorted_lists();
        step(&mut world, &some, &mut listed);
        let offsets = read::<u32>(listed.offsets(), 9001);
        assert!(offsets.is_sorted() && offsets[count.min(9000) as usize] == offsets[9000]);
    }
}

#[test]
fn a_shape_that_ignores_its_rotation_does_so_in_the_level_too() {
    let pose = Pose::new(Vec3::ZERO, jostle::glam::Quat::from_rotation_z(0.7));
    let block = Body::new(&Shape3::aabb(Vec3::ONE).unwrap()).at(pose);
    let ball = Body::new(&Shape3::sphere(0.5).unwrap()).at(Vec3::Y * 1.25);
    let found = Both::new(&[ball], &[block], 0.0).contacts();
    assert!(matches!(found[..], [only] if (only.distance + 0.25).abs() < 1e-5), "{found:?}");
}
