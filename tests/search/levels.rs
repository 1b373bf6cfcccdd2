//! Height fields and solid meshes on the device, and what an edit of a level uploads.

use fastrand::Rng;
use jostle::embed::{BodySource, GpuWorld3};
use jostle::glam::{Vec2, Vec3, uvec2, vec3};
use jostle::{Body, ErrorKind, Pose, Ray, Shape3};
use jostle_scenes::resident::keep_deepest;

use crate::bodies::{Both, Dimension, HOST, hills, new_contacts, rock, step, terrain, vector};

#[test]
fn a_body_in_the_ground_is_pushed_out_as_on_the_cpu() {
    let rng = &mut Rng::with_seed(1);
    let (ball, brick) =
        (Shape3::sphere(0.3).unwrap(), Shape3::cuboid(vec3(0.3, 0.2, 0.1)).unwrap());
    let shapes = [Shape3::compound([(ball.clone(), Vec3::X * 0.1)]).unwrap(), ball, brick];
    for scale in [Vec3::ONE, vec3(-1.0, 0.7, 1.2), vec3(1.0, -1.0, 1.0)] {
        let field = hills(rng, 0.4).with_ground_depth(4.0).unwrap().scaled(scale).unwrap();
        let pose = Pose::new(vector(rng), Vec3::any_rotation(rng));
        let body = |k: usize| {
            // Some are beside the field, under a hole, or deeper than the ground.
            let place =
                (vector::<Vec3>(rng) * vec3(14.0, 4.0, 14.0) + vec3(6.0, -3.2, 6.0)) * scale;
            let place =
                Pose::new(pose.position() + pose.rotation() * place, Vec3::any_rotation(rng));
            Body::new(&shapes[k % 3]).at(place).with_mask(2)
        };
        let ground = field.at(pose).unwrap();
        // What touches a wall from outside is left to the laws.
        let is_in_or_clear = |body: &Body<Vec3>| {
            let posed = body.shape().at(body.pose()).unwrap();
            ground.contains(posed.bounding_sphere().unwrap().center()) || !ground.overlaps(&posed)
        };
        let bodies: Vec<_> = (0..300).map(body).filter(is_in_or_clear).collect();
        let mut both = Both::new(&bodies, &[Body::new(&field).at(pose).with_layers(2)], 0.0);
        let mut found = both.manifolds();
        keep_deepest(&mut found);
        let expected: Vec<_> = both.cpu.step().unwrap().contacts().collect();
        assert!(found.len() == expected.len() && (100..250).contains(&found.len()), "{scale}");
        for (ours, (pair, theirs)) in found.iter().zip(expected) {
            let is_same = ours.bodies[0] as usize == pair.a().index()
                && (ours.distance - theirs.distance()).abs() < 1e-3
                && ours.normal.distance(theirs.normal()) < 5e-3;
            assert!(is_same, "{ours:?} is not {theirs:?}");
        }
    }
}

#[test]
fn a_ball_over_rough_ground_is_as_deep_as_on_the_cpu() {
    let rng = &mut Rng::with_seed(3);
    let (field, ball) = (hills(rng, 0.7), Shape3::sphere(0.3).unwrap());
    let above = |_| {
        let from = vector::<Vec3>(rng) * vec3(12.0, 0.0, 12.0) + vec3(6.0, 2.0, 6.0);
        let hit =
            field.at(Vec3::ZERO).unwrap().cast_ray(&Ray::new(from, -Vec3::Y, 9.0).unwrap())?;
        Some(Body::new(&ball).at(hit.point() + Vec3::Y * (0.02 + 0.4 * rng.f32())).with_mask(2))
    };
    let bodies: Vec<_> = (0..6000).filter_map(above).collect();
    let mut both = Both::new(&bodies, &[Body::new(&field).with_layers(2)], 0.0);
    let mut found = both.contacts();
    keep_deepest(&mut found);
    assert!(found.len() > 3000);
    for ours in found {
        let [ball, field] = ours.bodies.map(|body| both.posed(body));
        let theirs = ball.contact(&field, 0.01).unwrap();
        assert!((ours.distance - theirs.distance()).abs() < 1e-3, "{ours:?} is not {theirs:?}");
    }
}

#[test]
fn a_field_of_only_holes_meets_nothing() {
    let field = Shape3::height_field(&[[None; 3]; 3], Vec2::ONE).unwrap();
    let ball = Body::new(&Shape3::sphere(1.0).unwrap()).at(vec3(1.0, -0.5, 1.0));
    assert!(Both::new(&[ball], &[Body::new(&field)], 0.1).contacts().is_empty());
}

#[test]
fn a_height_field_is_refused_as_a_moving_body_and_as_a_part() {
    let field = hills(&mut Rng::with_seed(2), 1.0);
    assert!(GpuWorld3::new(&HOST.gpu, std::slice::from_ref(&field)).is_err());
    let mut world = GpuWorld3::new(&HOST.gpu, &[]).unwrap();
    let shape = Shape3::compound([(field, Vec3::Y)]).unwrap();
    let error = HOST.submit(|it| world.record_level(it, &[Body::new(&shape)])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(error.to_string().contains("a compound with a height field"), "{error}");
}

#[test]
fn a_solid_mesh_with_holes_is_refused() {
    let cube = Shape3::cuboid(Vec3::ONE).unwrap().triangle_mesh(3).unwrap();
    let open = Shape3::solid_mesh(cube.vertices(), &cube.triangles()[1..]).unwrap();
    let error = GpuWorld3::new(&HOST.gpu, &[open]).unwrap_err();
    assert!(error.to_string().contains("a solid mesh with holes"), "{error}");
}

#[test]
fn a_ball_in_a_solid_mesh_is_pushed_out_as_on_the_cpu() {
    let rng = &mut Rng::with_seed(4);
    let (solid, ball) = (rock(rng, 3.0), Shape3::sphere(0.2).unwrap());
    let as_part = Shape3::compound([(solid.clone(), Vec3::X * 0.3)]).unwrap();
    for shape in [solid.scaled(vec3(-1.0, 0.8, 1.0)).unwrap(), as_part] {
        let bodies = Vec::from_iter(
            (0..400).map(|_| Body::new(&ball).at(vector::<Vec3>(rng) * 5.0).with_mask(2)),
        );
        let level = Body::new(&shape).at(Pose::new(vector(rng), Vec3::any_rotation(rng)));
        let mut both = Both::new(&bodies, &[level.with_layers(2)], 0.0);
        let mut found = both.contacts();
        keep_deepest(&mut found);
        let expected: Vec<_> = both.cpu.step().unwrap().contacts().collect();
        assert!(found.len() == expected.len() && found.iter().any(|it| it.distance < -1.0));
        for (ours, (_, theirs)) in found.iter().zip(expected) {
            assert!((ours.distance - theirs.distance()).abs() < 1e-3, "{ours:?} is not {theirs:?}");
        }
    }
}

/// The bytes that have been uploaded since the last step.
fn uploaded(world: &mut GpuWorld3) -> u64 {
    step(world, &BodySource::none(), &mut new_contacts()).stats().uploaded_bytes()
}

#[test]
fn one_more_shape_uploads_only_itself() {
    let (vertices, triangles) = terrain(60, 9.0, |_| 0.0);
    let ground = Body::new(&Shape3::mesh(&vertices, &triangles).unwrap());
    let mut shapes = vec![Shape3::sphere(1.0).unwrap()];
    let mut world = GpuWorld3::new(&HOST.gpu, &shapes).unwrap();
    HOST.submit(|encoder| world.record_level(encoder, std::slice::from_ref(&ground))).unwrap();
    assert!(uploaded(&mut world) > 500_000);
    shapes.push(Shape3::sphere(2.0).unwrap());
    world.set_shapes(&shapes).unwrap();
    assert_eq!(uploaded(&mut world), 80);
    let post = Body::new(&Shape3::cuboid(Vec3::ONE).unwrap());
    HOST.submit(|encoder| world.record_level(encoder, &[post, ground])).unwrap();
    assert_eq!(uploaded(&mut world), 80 + 2 * 80);
}

/// Rays from above, below and beside a field, in a square about `center`, against the CPU's.
fn assert_rays_agree(world: &mut GpuWorld3, field: &Shape3, center: Vec3, rng: &mut Rng) {
    let ray = |_| {
        Ray::new(center + vector::<Vec3>(rng) * vec3(24.0, 8.0, 24.0), vector(rng), 40.0).unwrap()
    };
    let rays = Vec::from_iter((0..400).map(ray));
    let found = world.cast_rays(&BodySource::none(), &rays).unwrap();
    let differs = |(ray, ours): &(&Ray<Vec3>, Option<(usize, jostle::Hit<Vec3>)>)| match (
        ours,
        field.at(Vec3::ZERO).unwrap().cast_ray(ray),
    ) {
        (Some((_, ours)), Some(theirs)) => {
            (ours.distance() - theirs.distance()).abs() > 2e-2
                || (theirs.distance() > 0.0 && ours.part() != theirs.part())
        }
        (ours, theirs) => ours.is_some() != theirs.is_some(),
    };
    assert!(found.iter().flatten().count() > 50);
    let grazes = Vec::from_iter(rays.iter().zip(found).filter(differs));
    assert!(grazes.len() <= 1, "{grazes:?}");
}

#[test]
fn a_field_of_4096_samples_each_way_fits_and_digging_uploads_its_tiles() {
    let rng = &mut Rng::with_seed(5);
    let waves = Vec::from_iter((0..8192).map(|k| (k as f32 * 0.3).sin()));
    let rows = Vec::from_iter((0..4096).map(|z| &waves[z..z + 4096]));
    let mut field = Shape3::height_field(&rows, Vec2::ONE).unwrap().with_ground_depth(3.0).unwrap();
    let mut world = GpuWorld3::new(&HOST.gpu, &[]).unwrap();
    HOST.submit(|encoder| world.record_level(encoder, &[Body::new(&field)])).unwrap();
    assert!(uploaded(&mut world) < 7 * 4096 * 4096);
    assert_rays_agree(&mut world, &field, vec3(4090.0, 0.0, 4090.0), rng);
    // The second is a hole at the edge of a page, which gives walls to cells of the next.
    for (first, height, most_bytes) in
        [(uvec2(1000, 3000), Some(-2.0), 25_000), (uvec2(257, 509), None, 100_000)]
    {
        field.set_heights(first, &[[height; 3]; 3]).unwrap();
        HOST.submit(|encoder| world.record_level(encoder, &[Body::new(&field)])).unwrap();
        assert_rays_agree(&mut world, &field, vec3(first.x as f32, 0.0, first.y as f32), rng);
        field.set_heights(first, &[[height.map(|it| it + 0.5); 3]; 3]).unwrap();
        uploaded(&mut world);
        HOST.submit(|encoder| world.record_level(encoder, &[Body::new(&field)])).unwrap();
        let bytes = uploaded(&mut world);
        assert!(bytes < most_bytes, "{bytes}");
    }
}

#[test]
fn a_plate_on_many_tiles_of_a_long_field_touches_each_triangle_under_it() {
    let field = Shape3::height_field(&vec![vec![0.0; 1300]; 40], Vec2::ONE).unwrap();
    let plate =
        Body::new(&Shape3::cuboid(vec3(39.7, 0.5, 14.7)).unwrap()).at(vec3(1024.0, 0.5, 20.0));
    let found = Both::new(&[plate], &[Body::new(&field)], 0.01).contacts();
    let parts = std::collections::BTreeSet::from_iter(found.iter().map(|it| it.parts[1]));
    assert_eq!((found.len(), parts.len()), (2 * 80 * 30, 2 * 80 * 30));
}
