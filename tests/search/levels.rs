//! The ground of a height field on the device, and the solids that the device refuses.

use fastrand::Rng;
use jostle::embed::GpuWorld3;
use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Body, ErrorKind, Pose, Ray, Shape3};
use jostle_scenes::resident::keep_deepest;

use crate::bodies::{Both, Dimension, HOST, hills, vector};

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
fn an_interior_that_the_shaders_would_not_see_is_refused() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let rock = Shape3::solid_mesh(&corners, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).unwrap();
    let field = hills(&mut Rng::with_seed(2), 1.0);
    assert!(GpuWorld3::new(&HOST.gpu, std::slice::from_ref(&field)).is_err());
    let mut world = GpuWorld3::new(&HOST.gpu, &[]).unwrap();
    for shape in [rock, Shape3::compound([(field, Vec3::Y)]).unwrap()] {
        let error = HOST.submit(|it| world.record_level(it, &[Body::new(&shape)])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains("solid mesh"), "{error}");
    }
}
