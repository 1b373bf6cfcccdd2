//! `step`: poses in, contact manifolds and events out, beside a physics engine's collision stages.
//!
//! The engine steps first, and jostle is then given the poses at which it looked for contacts.

mod check;
mod engine;
pub mod layouts;
mod setup;

use anyhow::Result;
use jostle::{Backend, Body, World};
use jostle_scenes::{AnyScene, Kind};

use self::check::Check;
use self::engine::Simulation;
pub use self::engine::{Engine, Event, FRAME_SECONDS, Start};
pub use self::setup::{Motion, Setup};
use crate::geometry::Dimension;
use crate::harness::{Bench, Run};
use crate::peers::{ENGINES_2D, ENGINES_3D};
use crate::terrain::Ground;
use crate::{BODIES, MARGIN};

/// Each side takes this many steps in a turn, so that most find its own data in the CPU's caches.
const STEPS_A_TURN: usize = 8;
const WARM_UP_TURNS: usize = 1;
const TURNS: usize = 3;
/// The default size of a scene that a solver must first bring to rest.
const SOLVED_BODIES: usize = 20_000;

pub fn cases(bench: &mut Bench) {
    // Box2D, Box3D and Jolt cannot find contacts without solving them, so the scenes in which bodies pass
    // through each other are for rapier alone.
    for kind in Kind::ALL.into_iter().chain([Kind::Grains]) {
        for n in bench.counts(BODIES) {
            bench.case(&format!("step/{kind}/{n}"), |run| match kind.build(n) {
                AnyScene::Dim2(scene) => compare(run, Setup::replay(scene, 0.0), ENGINES_2D[0].1),
                AnyScene::Dim3(scene) => compare(run, Setup::replay(scene, 0.0), ENGINES_3D[0].1),
            });
        }
    }
    let town2 = |n, _| Ok(Setup::replay(jostle_scenes::town2(n), MARGIN));
    let town3 = |n, _| Ok(Setup::replay(jostle_scenes::town3(n), MARGIN));
    against_each(bench, "town2", BODIES, town2, ENGINES_2D);
    against_each(bench, "town3", BODIES, town3, ENGINES_3D);
    against_each(bench, "heap2", SOLVED_BODIES, |n, _| Ok(layouts::heap(n)), ENGINES_2D);
    against_each(bench, "heap3", SOLVED_BODIES, |n, _| Ok(layouts::heap(n)), ENGINES_3D);
    against_each(bench, "asleep", SOLVED_BODIES, layouts::asleep, ENGINES_3D);
    against_each(bench, "hulls", SOLVED_BODIES, |n, _| Ok(layouts::hulls(n)), ENGINES_3D);
    for (name, ground) in [("terrain", Ground::Mesh), ("heights", Ground::HeightField)] {
        against_each(
            bench,
            name,
            SOLVED_BODIES,
            |n, _| Ok(layouts::terrain(ground, n)),
            ENGINES_3D,
        );
    }
}

fn against_each<V: Dimension>(
    bench: &mut Bench,
    scene: &str,
    default_count: usize,
    layout: impl Fn(usize, Start<V>) -> Result<Setup<V>>,
    engines: &[(&str, Start<V>)],
) {
    for n in bench.counts(default_count) {
        for &(suffix, start) in engines {
            bench.case(&format!("step/{scene}/{n}{suffix}"), |run| {
                compare(run, layout(n, start)?, start)
            });
        }
    }
}

fn compare<V: Dimension>(run: &mut Run, setup: Setup<V>, start: Start<V>) -> Result<()> {
    let shapes = setup.shapes.iter().map(|it| it.shape()).collect::<jostle::Result<Vec<_>>>()?;
    let mut world = World::new(Backend::auto())?;
    world.set_margin(setup.margin)?;
    let ids = (setup.bodies.iter())
        .map(|b| world.insert(Body::new(&shapes[b.shape]).at(b.pose).with_static(b.is_static())))
        .collect::<jostle::Result<Vec<_>>>()?;

    let mut peer = Simulation::new(&setup, start)?;
    let mut check = Check::new(&setup, &shapes, peer.engine.slack());
    peer.settle(|frame| check.follow(frame))?;
    let (mut speed, mut our_events, mut their_events) = (0.0, 0, 0);
    while run.next_frame(WARM_UP_TURNS, TURNS) {
        let frames = (0..STEPS_A_TURN).map(|_| peer.step()).collect::<Result<Vec<_>>>()?;
        let mut found = Vec::new();
        for frame in &frames {
            run.peer_took(peer.engine.name(), frame.seconds);
            let poses: Vec<_> = frame.poses.iter().map(|&(i, pose)| (ids[i], pose)).collect();
            let step = run.ours(|| {
                world.set_poses(poses.iter().copied())?;
                world.step()
            })?;
            found.push((step.overlaps().to_vec(), step.began().len() + step.ended().len()));
        }
        for (frame, (pairs, events)) in frames.iter().zip(found) {
            let summary = check.compare(frame, &pairs)?;
            if run.every(1) {
                speed += frame.speed / (TURNS * STEPS_A_TURN) as f32;
                (our_events, their_events) =
                    (our_events + events, their_events + frame.events.len());
                let backend = world.backend().name();
                run.note = format!(
                    "{summary}, {our_events} events to {their_events}, {speed:.2} m/s, on {backend}"
                );
            }
        }
    }
    Ok(())
}
