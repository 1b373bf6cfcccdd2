//! Stacks boxes and cans with a plain impulse solver, and draws them.
//!
//! The solver is `scenes/src/solver.rs`: read it to see how to build on manifolds.

#[path = "../common/canvas.rs"]
mod canvas;
mod picture;

use std::path::PathBuf;

use clap::Parser;
use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Backend, Body, Pose3, Shape3, World3};
use jostle_scenes::solver::{Solver, TICK};

use self::picture::Solid;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Lets stacks of boxes and cans settle under a plain impulse solver, and draws them
#[derive(Parser)]
struct Arguments {
    /// How long to run, in simulated seconds
    #[arg(long, default_value_t = 25)]
    seconds: u16,
    /// Where to write the picture
    #[arg(long, value_name = "FILE.png", default_value = "stack.png")]
    image: PathBuf,
}

fn main() -> Outcome {
    let Arguments { seconds, image } = Arguments::parse();
    let mut world = World3::new(Backend::cpu())?;
    let mut solver = Solver::for_world(&mut world)?;
    let ground = Shape3::half_space(Vec3::Y)?;
    world.insert(Body::new(&ground).with_static(true))?;

    let (cube, can) = (Shape3::cuboid(Vec3::splat(0.5))?, Shape3::cylinder(0.5, 0.5)?);
    let mut solids = Vec::new();
    for (solid, pose) in layout() {
        let shape = if solid == Solid::Cube { &cube } else { &can };
        let id = world.insert(Body::new(shape).at(pose))?;
        solver.add(id, pose, 1.0, 1.0 / 6.0);
        solids.push((id, solid));
    }

    for _ in 0..(f32::from(seconds) / TICK).round() as u32 {
        solver.tick(&mut world)?;
    }

    let body = |id: jostle::BodyId| solver.bodies[id.index()];
    let fastest = solids.iter().map(|&(id, _)| body(id).velocity.length()).fold(0.0, f32::max);
    let step = world.step()?;
    let points: Vec<Vec3> =
        step.manifolds().flat_map(|(_, found)| found.points()).map(|p| p.point_b()).collect();
    println!("After {seconds} s, {} bodies rest on {} points.", solids.len(), points.len());
    println!("The fastest moves at {:.2} mm/s.", fastest * 1e3);
    picture::draw(solids.iter().map(|&(id, solid)| (solid, body(id).pose)), &points).save(&image)
}

/// Three towers, each body a little out of line, and a pyramid.
fn layout() -> Vec<(Solid, Pose3)> {
    let (mut rng, mut all) = (fastrand::Rng::with_seed(1), Vec::new());
    let mut place = |solid, x: f32, level: u8, yaw: f32| {
        let error = vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 0.002;
        let position = vec3(x, f32::from(level) + 0.5, 0.0) + error;
        all.push((solid, Pose3::new(position, Quat::from_rotation_y(yaw))));
    };
    (0..10).for_each(|level| place(Solid::Cube, -8.5, level, 0.0));
    (0..8).for_each(|level| place(Solid::Can, -6.0, level, 0.0));
    (0..8).for_each(|level| place(Solid::Cube, -3.5, level, f32::from(level) * 0.25));
    for (level, column) in (0..5).flat_map(|level| (level..5).map(move |column| (level, column))) {
        place(Solid::Cube, 2.5 + 1.1 * (f32::from(column) - f32::from(level) / 2.0), level, 0.0);
    }
    all
}
