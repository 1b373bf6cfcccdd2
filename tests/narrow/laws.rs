//! The laws of contacts and casts, on random poses of every kind of body on every kind of level.

use std::f32::consts::TAU;

use jostle::glam::{Quat, Vec2, ivec3, vec2};
use jostle::{Backend, Body, Pose, Shape, Shape2, Shape3, World};
use jostle_scenes::Space;

use crate::trials::*;

const POSES: usize = 40;

/// The level is before or after the body, so either shape comes first.
fn pushes<V: Space>(level: &[Body<V>], body: &Shape<V>, poses: &[Pose<V>]) -> Vec<Pushes> {
    let mut worlds = [0, level.len()].map(|place| {
        let mut world = World::new(Backend::cpu()).unwrap();
        world.set_margin(MARGIN).unwrap();
        let mut bodies = level.to_vec();
        bodies.insert(place, Body::new(body));
        let ids: Vec<_> = bodies.into_iter().map(|it| world.insert(it).unwrap()).collect();
        (world, ids[place])
    });
    let at = |(index, &pose): (usize, &Pose<V>)| {
        let (world, id) = &mut worlds[index % 2];
        world.set_pose(*id, pose).unwrap();
        let manifolds = world.step().unwrap().manifolds();
        let sign = |first| if first == *id { -1.0 } else { 1.0 };
        manifolds
            .map(|(pair, it)| (it.normal().to_vec3() * sign(pair.a()), it.distance()))
            .collect()
    };
    poses.iter().enumerate().map(at).collect()
}

fn assert_no_cast_is_late<V: Space>(
    case: &str,
    level: &[Body<V>],
    body: &Shape<V>,
    trials: &[Trial<V>],
) {
    for trial in trials {
        let start = body.at(trial.start).unwrap();
        let cast = |it: &Body<V>| {
            start.cast_shape(trial.heading * 4.0, &it.shape().at(it.pose()).unwrap())
        };
        let hits = level.iter().filter_map(|it| cast(it).unwrap());
        let distance = hits.map(|hit| hit.distance()).fold(f32::MAX, f32::min);
        assert!(
            distance <= trial.first_overlap + 1e-3,
            "{case}: from {:?} along {}",
            trial.start,
            trial.heading
        );
    }
}

fn assert_contact_laws<V: Space>(
    levels: Named<Vec<Body<V>>>,
    bodies: Named<Shape<V>>,
    make_trials: impl Fn(&str, &[Body<V>], &Shape<V>) -> Vec<Trial<V>>,
) {
    let mut stuck = Stuck::default();
    for (level_name, level) in &levels {
        for (body_name, body) in &bodies {
            let case = format!("{body_name} on {level_name}");
            let trials = make_trials(&case, level, body);
            check_contacts(&case, (level, body), &trials, &mut stuck, |poses| {
                pushes(level, body, poses)
            });
        }
    }
    stuck.assert_rare();
}

fn assert_laws<V: Space>(seed: u64, levels: Named<Vec<Body<V>>>, bodies: Named<Shape<V>>) {
    assert_contact_laws(levels, bodies, |case, level, body| {
        let trials = trials(level, body, seed, POSES);
        assert_no_cast_is_late(case, level, body, &trials);
        trials
    });
}

fn assert_laws_in_corners<V: Space>(seed: u64, bodies: Named<Shape<V>>) {
    assert_contact_laws(rooms(), bodies, |_, level, body| {
        cornered_trials(level, body, seed, 5 * POSES)
    });
}

fn ring() -> Shape3 {
    const AROUND: u32 = 12;
    const ACROSS: u32 = 6;
    let vertex = |k: u32| {
        let section = Vec2::from_angle((k % ACROSS) as f32 / ACROSS as f32 * TAU) * 0.17;
        let turn = Quat::from_rotation_y((k / ACROSS) as f32 / AROUND as f32 * TAU);
        turn * (section + Vec2::X * 0.45).extend(0.0)
    };
    let index = |around: u32, across: u32| around % AROUND * ACROSS + across % ACROSS;
    let quad = |k: u32| {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| index(k / ACROSS + i, k + j));
        [[a, b, c], [a, c, d]]
    };
    let all = 0..AROUND * ACROSS;
    Shape3::mesh(&Vec::from_iter(all.clone().map(vertex)), &Vec::from_iter(all.flat_map(quad)))
        .unwrap()
}

#[test]
fn convex_bodies_and_compounds_obey_the_laws() {
    assert_laws(1, levels_3d(1), [bodies(), curved_bodies()].concat());
}

#[test]
fn bodies_that_are_pushed_into_a_floor_and_a_wall_obey_the_laws() {
    assert_laws_in_corners(6, [bodies(), tall_bodies(), curved_bodies()].concat());
    assert_laws_in_corners::<Vec2>(7, [bodies(), tall_bodies()].concat());
}

#[test]
fn meshes_obey_the_laws() {
    let elbow = Shape3::voxels(&[ivec3(-1, -1, 0), ivec3(0, -1, 0), ivec3(-1, 0, 0)], 0.4).unwrap();
    let bodies = vec![
        ("a mesh ball", meshed(Shape3::mesh, &Shape3::sphere(0.4).unwrap()).unwrap()),
        ("a solid elbow", meshed(Shape3::solid_mesh, &elbow).unwrap()),
        ("a mesh ring", ring()),
    ];
    assert_laws(2, levels_3d(2), bodies);
}

#[test]
fn bodies_in_2d_obey_the_laws() {
    let star: Vec<_> =
        (0..10).map(|k| Vec2::from_angle(k as f32 * TAU / 10.0) * [0.5, 0.25][k % 2]).collect();
    let frame = [vec2(0.4, 0.3), vec2(-0.4, 0.3), vec2(-0.4, -0.3), vec2(0.4, -0.3)];
    let concave = vec![
        ("a star", Shape2::polygon(&star, &[]).unwrap()),
        ("a loop", Shape2::polyline(&frame, true).unwrap()),
    ];
    assert_laws(3, levels_2d(3), [bodies(), concave].concat());
}
