//! The plugin's pairs against avian's own, step by step.

mod scene;

use avian_jostle::jostle::Backend;
use avian3d::prelude::*;
use bevy::prelude::*;
use fastrand::Rng;
use scene::{Number, vector};

/// Bodies of every kind. None has a response, so the order of the pairs can't make two apps part.
fn populate(app: &mut App) {
    let (rng, world) = (&mut Rng::with_seed(1), app.world_mut());
    world.spawn((Number(0), RigidBody::Static, Collider::half_space(Vec3::Y), Sensor));
    let mut last_body = None;
    for number in 1..600 {
        let layers = CollisionLayers::new(rng.u32(1..8), rng.u32(1..8));
        let place = Transform::from_translation(vector(rng, 6.0));
        let mut entity = world.spawn((Number(number), Collider::sphere(0.5), layers, place));
        let velocity = LinearVelocity(vector(rng, 8.0));
        if rng.u8(..4) == 0 {
            entity.insert(ActiveCollisionHooks::FILTER_PAIRS);
        }
        if rng.bool() {
            entity.insert(CollisionEventsEnabled);
        }
        match (rng.u8(..8), last_body) {
            (0, _) => _ = entity.insert(RigidBody::Static),
            (1, _) => _ = entity.insert((RigidBody::Static, Sensor)),
            (2, _) => {}
            (3, _) => _ = entity.insert((RigidBody::Kinematic, velocity)),
            (4, Some(body)) => _ = entity.insert((ChildOf(body), Transform::IDENTITY, Sensor)),
            (kind, _) => {
                let mass = (Mass(1.0), AngularInertia::new(Vec3::ONE));
                let body = entity.insert((RigidBody::Dynamic, velocity, mass, Sensor)).id();
                if let (5, Some(other)) = (kind, last_body) {
                    let slack = DistanceJoint::new(body, other).with_limits(0.0, 1e6);
                    world.spawn((slack, JointCollisionDisabled));
                }
                last_body = Some(body);
            }
        }
    }
}

/// The numbers of each pair's colliders, and its flags.
fn pairs(app: &App) -> Vec<([usize; 2], String)> {
    let graph = app.world().resource::<ContactGraph>();
    let describe = |pair: &ContactPair| {
        let colliders = [pair.collider1, pair.collider2];
        let [a, b] = colliders.map(|it| app.world().get::<Number>(it).unwrap().0);
        let edge = graph.get_edge(pair.collider1, pair.collider2).unwrap();
        let flags = (edge.events_enabled(), pair.generates_constraints(), pair.is_touching());
        ([a.min(b), a.max(b)], format!("{flags:?}"))
    };
    let mut pairs: Vec<_> =
        graph.iter_active().chain(graph.iter_sleeping()).map(describe).collect();
    pairs.sort();
    pairs
}

fn assert_same_pairs(backend: Backend) {
    let mut apps = [None, Some(backend)].map(scene::app);
    apps.iter_mut().for_each(populate);
    let mut seen = std::collections::BTreeSet::new();
    for step in 0..40 {
        apps.iter_mut().for_each(App::update);
        let [theirs, ours] = apps.each_ref().map(pairs);
        assert!(ours == theirs, "step {step}: {} pairs for avian's {}", ours.len(), theirs.len());
        seen.extend(ours.into_iter().map(|(pair, _)| pair));
    }
    assert!(seen.len() > 1000, "{}", seen.len());
}

#[test]
fn the_cpu_finds_avians_pairs() {
    assert_same_pairs(Backend::cpu());
}

#[cfg(feature = "gpu")]
#[test]
fn the_shaders_find_avians_pairs() {
    assert_same_pairs(Backend::gpu());
}
