//! The time that each broad phase takes in a step, by avian's own diagnostics. They take turns.
//!
//! `cargo bench --ignore-rust-version`, in this folder.

#[path = "../tests/scene/mod.rs"]
mod scene;

use avian_jostle::jostle::Backend;
use avian3d::collision::CollisionDiagnostics;
use avian3d::prelude::*;
use bevy::prelude::*;
use scene::{Number, vector};

const BODIES: usize = 20_000;
const WARM_UP: usize = 4;
const STEPS: usize = 15;

fn main() {
    println!("{:<16}{:>10}{:>11}{:>9}", "moving", "avian, ms", "jostle, ms", "pairs");
    for moving in [BODIES, BODIES / 10, BODIES / 100] {
        let mut apps = [None, Some(Backend::cpu())].map(scene::app);
        apps.iter_mut().for_each(|app| populate(app, moving));
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..WARM_UP + STEPS {
            for (app, times) in apps.iter_mut().zip(&mut times) {
                app.update();
                times.push(app.world().resource::<CollisionDiagnostics>().broad_phase);
            }
        }
        let [theirs, ours] = times.map(|mut times| {
            times[WARM_UP..].sort();
            times[WARM_UP + STEPS / 2].as_secs_f64() * 1e3
        });
        let pairs =
            apps.each_ref().map(|it| it.world().resource::<ContactGraph>().active_pairs().len());
        assert_eq!(pairs[0], pairs[1]);
        println!("{moving:<16}{theirs:>10.2}{ours:>11.2}{:>9}", pairs[0]);
    }
}

/// Balls that fill a twentieth of a cube. The `moving` ones fly at up to 10 m/s along each axis.
fn populate(app: &mut App, moving: usize) {
    let rng = &mut fastrand::Rng::with_seed(1);
    let reach = 1.1 * (BODIES as f32).cbrt();
    for number in 0..BODIES {
        let place = Transform::from_translation(vector(rng, reach));
        let mut ball = app.world_mut().spawn((Number(number), Collider::sphere(0.5), place));
        match number < moving {
            true => ball.insert((RigidBody::Kinematic, LinearVelocity(vector(rng, 10.0)))),
            false => ball.insert(RigidBody::Static),
        };
    }
}
