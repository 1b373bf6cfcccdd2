//! A frame of an `App` beside the bare step of the same bodies. They take turns, frame by frame.
//!
//! `cargo bench -p bevy_jostle`

use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_jostle::jostle::{Backend, Body, Detail, Pose, World};
use bevy_jostle::{Collider, CollisionWorld, JostlePlugin};
use bevy_math::Quat;
use bevy_transform::prelude::*;
use jostle_scenes::{Scene, Space, gas, plaza};

const BODIES: usize = 100_000;
const WARM_UP: usize = 8;
const FRAMES: usize = 41;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    Still,
    Moving,
    MovingChildren,
}

fn main() -> Result {
    println!(
        "{:<20}{:>10}{:>10}{:>7}{:>18}",
        "ms", "bare step", "frame", "ratio", "with no plugin"
    );
    for case in [Case::Still, Case::Moving, Case::MovingChildren] {
        compare(case, plaza(BODIES), Quat::from_rotation_z)?;
        compare(case, gas(BODIES), |rotation| rotation)?;
    }
    Ok(())
}

fn compare<V: Space>(
    case: Case,
    mut scene: Scene<V>,
    quat: impl Fn(V::Rotation) -> Quat,
) -> Result {
    let shapes = scene.shapes()?;
    let transform = |pose: Pose<V>| {
        Transform::from_translation(pose.position().to_vec3()).with_rotation(quat(pose.rotation()))
    };

    let mut world = World::new(Backend::cpu())?;
    world.set_detail(Detail::Contacts);
    let bodies =
        scene.bodies.iter().map(|body| world.insert(Body::new(&shapes[body.form]).at(body.pose)));
    let ids = bodies.collect::<Result<Vec<_>, _>>()?;

    let mut apps = [true, false].map(|has_plugin| {
        let mut app = App::new();
        app.add_plugins(TransformPlugin);
        if has_plugin {
            app.add_plugins(JostlePlugin::new(Backend::cpu()));
            app.world_mut().resource_mut::<CollisionWorld<V>>().set_detail(Detail::Contacts);
        }
        let parent = app.world_mut().spawn(Transform::IDENTITY).id();
        let entities = Vec::from_iter(scene.bodies.iter().map(|body| {
            let collider = Collider::from(shapes[body.form].clone());
            let mut entity = app.world_mut().spawn((collider, transform(body.pose)));
            if case == Case::MovingChildren {
                entity.insert(ChildOf(parent));
            }
            entity.id()
        }));
        (app, entities)
    });

    let mut totals = [Duration::ZERO; 3];
    for frame in 0..WARM_UP + FRAMES {
        if frame == WARM_UP {
            totals = Default::default();
        }
        let moving = if case == Case::Still { 0 } else { BODIES };
        scene.advance();
        let poses = || scene.bodies[..moving].iter().map(|body| body.pose);
        let started = Instant::now();
        world.set_poses(ids.iter().copied().zip(poses()))?;
        world.step()?;
        totals[0] += started.elapsed();
        for ((app, entities), total) in apps.iter_mut().zip(&mut totals[1..]) {
            for (&entity, pose) in entities.iter().zip(poses()) {
                *app.world_mut().get_mut(entity).ok_or("no transform")? = transform(pose);
            }
            let started = Instant::now();
            app.update();
            *total += started.elapsed();
        }
    }

    let in_app = apps[0].0.world().resource::<CollisionWorld<V>>().last_step().overlaps().len();
    let [bare, frame, alone] = totals.map(|total| total.as_secs_f64() * 1e3 / FRAMES as f64);
    let (name, pairs) = (format!("{case:?} {}D", V::DIM), world.last_step().overlaps().len());
    println!(
        "{name:<20}{bare:>10.2}{frame:>10.2}{:>7.2}{alone:>18.2}  {pairs} and {in_app} pairs",
        frame / bare
    );
    Ok(())
}
