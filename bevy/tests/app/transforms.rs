use std::f32::consts::PI;

use bevy_jostle::jostle::{Shape, ShapeKind};
use fastrand::Rng;

use crate::*;

/// Boxes in random trees, edited at random, against hulls of their corners as Bevy would draw them.
fn follows_edits<V: Vector>(backend: Backend, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let mut app = App::new();
    app.add_plugins((TransformPlugin, JostlePlugin::new(backend)));
    let vector = |rng: &mut Rng| Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
    let random = |rng: &mut Rng, is_leaf: bool| Transform {
        translation: vector(rng) * 3.0,
        rotation: match V::DIM {
            2 => {
                Quat::from_rotation_z(rng.f32() * 9.0)
                    * Quat::from_rotation_y(f32::from(rng.u8(..2)) * PI)
            }
            _ => Quat::from_scaled_axis(vector(rng) * 4.0),
        },
        scale: vector(rng).signum()
            * if is_leaf { vector(rng) * 0.5 + 1.0 } else { Vec3::splat(rng.f32() + 0.5) },
    };
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y * 0.7, Vec3::new(0.1, 0.1, 0.5)].map(V::from_vec3);
    let collider = Collider::from(Shape::convex_hull(&corners).unwrap());
    let mut parents = vec![spawn(&mut app, random(rng, false))];
    for _ in 0..5 {
        let parent = ChildOf(parents[rng.usize(..parents.len())]);
        parents.push(spawn(&mut app, (random(rng, false), parent)));
    }
    let (mut leaves, mut touches) = (Vec::new(), 0);
    for _ in 0..30 {
        for _ in 0..10 {
            leaves.push(spawn(&mut app, (collider.clone(), random(rng, true))));
            let (leaf, parent) = (rng.usize(..leaves.len()), parents[rng.usize(..parents.len())]);
            match rng.u8(..12) {
                0 => insert(&mut app, parent, random(rng, false)),
                1 | 2 => insert(&mut app, leaves[leaf], random(rng, true)),
                3 | 4 => drop(app.world_mut().entity_mut(leaves[leaf]).remove::<ChildOf>()),
                5..8 => drop(app.world_mut().despawn(leaves.swap_remove(leaf))),
                _ => insert(&mut app, leaves[leaf], ChildOf(parent)),
            }
        }
        let found = pairs::<V>(&mut app);
        let hulls = Vec::from_iter(leaves.iter().map(|&leaf| {
            let global = app.world().get::<GlobalTransform>(leaf).unwrap();
            Shape::convex_hull(
                &corners.map(|at| V::from_vec3(global.transform_point(at.to_vec3()))),
            )
            .unwrap()
        }));
        assert_eq!(app.world().resource::<CollisionWorld<V>>().len(), leaves.len());
        for (a, b) in (0..leaves.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let [one, other] = [a, b].map(|leaf| hulls[leaf].at(V::default()).unwrap());
            let distance = one.contact(&other, 1.0).map_or(1.0, |contact| contact.distance());
            let is_found = found.binary_search(&sorted([[leaves[a], leaves[b]]])[0]).is_ok();
            assert!(
                distance.abs() < 1e-4 || is_found == (distance < 0.0),
                "{distance} in {}D",
                V::DIM
            );
        }
        touches += found.len();
    }
    assert!(touches > 200, "{touches}");
}

#[test]
fn colliders_stand_where_bevy_draws_them() {
    logged();
    for (seed, backend) in (0..).zip([Backend::cpu(), Backend::cpu(), Backend::gpu()]) {
        follows_edits::<Vec2>(backend.clone(), seed);
        follows_edits::<Vec3>(backend, seed);
    }
    assert_eq!(logged(), [""; 0]);
}

#[test]
fn a_ball_under_a_turning_parent_stays_a_ball() {
    let mut app = app();
    let parent = spawn(&mut app, Transform::IDENTITY);
    let child = spawn(&mut app, (ball(), at(1.0), ChildOf(parent)));
    for _ in 0..50 {
        app.world_mut()
            .get_mut::<Transform>(parent)
            .unwrap()
            .rotate(Quat::from_scaled_axis(Vec3::ONE));
        app.update();
        let world = app.world().resource::<CollisionWorld3>();
        let body = world.body(world.body_of(child).unwrap()).unwrap();
        assert!(matches!(body.shape().kind(), ShapeKind::Sphere { .. }));
    }
}

#[test]
fn a_sprite_needs_no_depth() {
    let (mut app, disc) = (app(), Collider::new(Circle::new(0.5)).unwrap());
    let flat = Transform::from_xyz(0.0, 0.0, 7.0).with_scale(Vec3::new(2.0, 2.0, 0.0));
    let parent = spawn(&mut app, (disc.clone(), flat));
    let child = spawn(&mut app, (disc, at(0.9), ChildOf(parent)));
    spawn(&mut app, ball());
    assert_eq!(pairs::<Vec2>(&mut app), sorted([[parent, child]]));
    assert!(pairs::<Vec3>(&mut app).is_empty());
}

fn survives<V: Vector>(collider: Collider<V>) {
    let nan = Quat::from_xyzw(f32::NAN, 0.0, 0.0, 1.0);
    let faults = [
        at(f32::NAN),
        at(f32::INFINITY),
        at(1e30),
        Transform::from_scale(Vec3::ZERO),
        Transform::from_scale(Vec3::NAN),
        Transform::from_rotation(nan),
    ];
    for (bad, is_child, is_born_bad) in
        faults.into_iter().flat_map(|bad| (0..4).map(move |n| (bad, n % 2 == 1, n > 1)))
    {
        let mut app = app();
        logged();
        let [a, b, victim] = [0.0, 5.0, -0.5].map(|x| spawn(&mut app, (collider.clone(), at(x))));
        if is_child {
            insert(&mut app, victim, ChildOf(a));
        }
        if !is_born_bad {
            assert_eq!(pairs::<V>(&mut app), sorted([[a, victim]]));
        }
        insert(&mut app, b, at(0.8));
        for _ in 0..3 {
            insert(&mut app, victim, bad);
            assert_eq!(pairs::<V>(&mut app), sorted([[a, b]]), "{bad:?}");
        }
        insert(&mut app, victim, at(-0.5));
        assert_eq!(pairs::<V>(&mut app), sorted([[a, b], [a, victim]]));
        let lines = logged();
        assert!(lines.len() == 1 && lines[0].starts_with(&victim.to_string()), "{lines:?}");
    }
}

#[test]
fn a_bad_transform_is_logged_once_and_the_game_goes_on() {
    survives(ball());
    survives(Collider::new(Circle::new(0.5)).unwrap());
}

#[test]
fn shear_is_logged_once_and_hides_no_later_fault() {
    let mut app = app();
    logged();
    let parent = spawn(&mut app, (ball(), Transform::from_scale(Vec3::new(3.0, 1.0, 1.0))));
    let child = spawn(&mut app, (ball(), ChildOf(parent)));
    for angle in [0.5, 0.6, 0.7] {
        insert(&mut app, child, Transform::from_rotation(Quat::from_rotation_z(angle)));
        assert_eq!(pairs::<Vec3>(&mut app).len(), 1);
    }
    insert(&mut app, child, at(f32::NAN));
    app.update();
    let lines = logged();
    assert!(lines.len() == 2 && lines[0].contains("sheared"), "{lines:?}");
}

#[test]
fn children_are_placed_in_any_schedule_and_with_no_transform_plugin() {
    for schedule in [None, Some(PreUpdate)] {
        let (mut app, plugin) = (App::new(), JostlePlugin::new(Backend::cpu()));
        app.add_plugins(schedule.map_or(plugin.clone(), |it| plugin.in_schedule(it)));
        app.finish();
        let (parent, other) = (spawn(&mut app, at(0.0)), spawn(&mut app, (ball(), at(9.0))));
        let child = spawn(&mut app, (ball(), at(4.0), ChildOf(parent)));
        assert!(pairs::<Vec3>(&mut app).is_empty());
        insert(&mut app, parent, at(5.0));
        assert_eq!(pairs::<Vec3>(&mut app), sorted([[child, other]]));
    }
}
