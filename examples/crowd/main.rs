//! The large-crowd benchmark: steps a scene, times each stage and compares the back ends.

#[path = "../common/mod.rs"]
mod common;
mod picture;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use common::{BackendName, Outcome, Timings};
use jostle::{Backend, Body, Detail, ErrorKind, Stage, World};
use jostle_scenes::{AnyScene, Kind, Scene, Space};

/// Finds every overlap in a moving crowd, and times each stage
#[derive(Parser)]
struct Arguments {
    /// gas, crowd, plaza, pile, mixed, clusters or resting
    #[arg(long, default_value_t = Kind::Crowd)]
    scene: Kind,
    /// How many bodies; the scene grows to keep their density
    #[arg(long, default_value_t = 100_000)]
    bodies: usize,
    /// How many frames to time, after one that warms up
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Where the broad phase runs [default: gpu and then cpu, which must agree]
    #[arg(long, value_enum)]
    backend: Option<BackendName>,
    /// Draw the last frame from above, with the colliding bodies marked
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,
}

/// The number of one frame's overlaps and a hash of them, so that runs can be compared without
/// holding two worlds at once.
type Digest = (usize, u64);

fn main() -> ExitCode {
    common::exit_code(compare(&Arguments::parse()))
}

fn compare(arguments: &Arguments) -> Outcome {
    let &Arguments { scene, bodies, frames, .. } = arguments;
    println!("{scene}: {bodies} bodies, {frames} frames");
    let run_on = |backend, image| match scene.build(bodies) {
        AnyScene::Dim2(scene) => run(scene, backend, frames, image),
        AnyScene::Dim3(scene) => run(scene, backend, frames, image),
    };
    let image = arguments.image.as_deref();
    if let Some(name) = arguments.backend {
        return run_on(name.into(), image).map(drop);
    }
    let on_gpu = match run_on(Backend::gpu(), None) {
        Err(error)
            if error.downcast_ref().map(jostle::Error::kind) == Some(ErrorKind::NoAdapter) =>
        {
            println!("\nOnly the CPU runs, as {error}.");
            return run_on(Backend::auto(), image).map(drop);
        }
        outcome => outcome?,
    };
    let on_cpu = run_on(Backend::cpu(), image)?;
    if let Some(frame) = on_gpu.iter().zip(&on_cpu).position(|(gpu, cpu)| gpu != cpu) {
        let (gpu, cpu) = (on_gpu[frame].0, on_cpu[frame].0);
        let counts = format!("{gpu} overlaps from the shaders, {cpu} from the CPU");
        return Err(
            format!("the back ends found different pairs in frame {frame}: {counts}").into()
        );
    }
    println!("\nThe shaders and the CPU found the same overlaps in every frame.");
    Ok(())
}

fn run<V: Space>(
    mut scene: Scene<V>,
    backend: Backend,
    frames: u32,
    image: Option<&Path>,
) -> Outcome<Vec<Digest>> {
    let mut world = World::new(backend)?;
    // Only pairs are compared, so the step is spared contacts and manifolds.
    world.set_detail(Detail::Overlaps);
    let progress = common::progress(frames)?;
    progress.tick();
    let shapes = scene.shapes()?;
    let ids = (scene.bodies.iter())
        .map(|it| world.insert(Body::new(&shapes[it.form]).at(it.pose).with_static(it.is_static)))
        .collect::<Result<Vec<_>, _>>()?;

    let digest =
        |pairs: &[_]| (pairs.len(), BuildHasherDefault::<DefaultHasher>::new().hash_one(pairs));
    let started = Instant::now();
    let first = world.step()?;
    let warm_up = started.elapsed();
    let (mut digests, mut timings) = (vec![digest(first.overlaps())], Timings::default());
    for _ in progress.wrap_iter(0..frames) {
        scene.advance();
        let started = Instant::now();
        let moved = ids.iter().zip(&scene.bodies).filter(|(_, body)| !body.is_static);
        world.set_poses(moved.map(|(&id, body)| (id, body.pose)))?;
        timings.add("poses", started.elapsed());
        let step = world.step()?;
        let whole = started.elapsed();
        step.stats().times().for_each(|(stage, time)| timings.add(&label(stage), time));
        timings.add("whole frame", whole);
        digests.push(digest(step.overlaps()));
    }

    let (backend, step) = (world.backend(), world.last_step());
    println!("\n{backend}");
    if backend.is_gpu() && !backend.is_hardware() {
        println!("  This adapter runs on the CPU, so its times say nothing of a GPU's.");
    }
    let (candidates, overlaps) = (step.candidate_count(), step.overlaps().len());
    println!("  last frame: {candidates} candidates, {overlaps} overlaps");
    if backend.is_gpu() {
        println!("  on the device: {:.1} MiB", step.stats().device_bytes() as f64 / 1_048_576.0);
    }
    println!("  warm-up, left out below: {:.0} ms\n{timings}", warm_up.as_secs_f64() * 1e3);
    if let Some(path) = image {
        picture::draw(&scene, step.overlaps()).save(path)?;
    }
    Ok(digests)
}

/// A stage's name, indented if it is a part of the broad phase.
fn label(stage: Stage) -> String {
    format!("{}{stage:?}", if stage.parent().is_some() { "  " } else { "" }).to_lowercase()
}
