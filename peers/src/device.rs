//! The two shares of a search in the shaders. `device` is the time on the GPU by timestamp query, with
//! no upload and no readback. `host` is the time on the CPU, without the wait.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jostle::{Backend, BroadPhase, Stage};
use jostle_scenes::{Scene, Space};

use crate::harness::Run;

/// Long enough for a GPU to leave its idle clocks.
pub const WARM_UP: usize = 10;
pub const FRAMES: usize = 21;

/// Whether the adapter that the cases would run on is a real GPU.
pub fn is_hardware() -> bool {
    jostle::BroadPhase3::new(Backend::gpu()).is_ok_and(|broad| broad.backend().is_hardware())
}

pub fn measure<V: Space>(run: &mut Run, mut scene: Scene<V>) -> Result<()> {
    let mut gpu = BroadPhase::new(Backend::gpu().with_pair_limit(usize::MAX))?;
    let mut cpu = BroadPhase::new(Backend::cpu().with_pair_limit(usize::MAX))?;
    let mut stages = [Stage::Order, Stage::Search].map(|stage| (stage, Vec::new()));
    while run.next_frame(WARM_UP, FRAMES) {
        scene.advance();
        let bounds = scene.bounds();
        let pairs = gpu.find_pairs(&bounds)?;
        let count = pairs.len();
        if run.every(FRAMES) {
            check(&scene, pairs, cpu.find_pairs(&bounds)?)?;
        }
        let mut total = 0.0;
        for (stage, times) in &mut stages {
            let time = gpu.stats().time(*stage).context("the adapter has no timestamp queries")?;
            total += time.as_secs_f64();
            times.extend(run.every(1).then_some(time));
            times.sort();
        }
        run.ours_took(total);
        if run.every(FRAMES) {
            let medians = stages
                .iter()
                .map(|(stage, times)| format!("{stage:?} {:.3?}, ", times[FRAMES / 2]));
            let software = if gpu.backend().is_hardware() { "" } else { " (a software adapter)" };
            let (stages, adapter) = (medians.collect::<String>(), gpu.backend().name());
            run.note = format!("{stages}{count} pairs as on the CPU, on {adapter}{software}");
        }
    }
    Ok(())
}

/// The peer is the same search on the CPU back end.
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub fn measure_host<V: Space>(run: &mut Run, mut scene: Scene<V>) -> Result<()> {
    let (mut gpu, mut cpu) = (BroadPhase::new(Backend::gpu())?, BroadPhase::new(Backend::cpu())?);
    while run.next_frame(3, 11) {
        scene.advance();
        let (bounds, started) = (scene.bounds(), Instant::now());
        let mut pending = gpu.begin(&bounds)?;
        let to_begin = started.elapsed();
        let (to_finish, pairs) = loop {
            std::thread::sleep(Duration::from_millis(2));
            let started = Instant::now();
            if let Some(pairs) = gpu.try_finish(&mut pending)? {
                break (started.elapsed(), pairs);
            }
        };
        run.ours_took((to_begin + to_finish).as_secs_f64());
        run.note = format!("{to_begin:.2?} to begin and {to_finish:.2?} to finish, in the last");
        // Both sides get bounds that have just been written.
        let bounds = scene.bounds();
        let expected = run.peer("jostle on the CPU", || cpu.find_pairs(&bounds))?;
        if run.every(11) {
            check(&scene, pairs, expected)?;
        }
    }
    Ok(())
}

/// The two lists must be the same, but for spheres that touch to within rounding.
fn check<V: Space>(scene: &Scene<V>, gpu: &[[u32; 2]], cpu: &[[u32; 2]]) -> Result<()> {
    let [gpu, cpu] = [gpu, cpu].map(|pairs| {
        let clear = |pair: &[u32; 2]| {
            let [a, b] = pair.map(|index| scene.sphere(&scene.bodies[index as usize]));
            let apart = (a.center() - b.center()).to_vec3().length() / (a.radius() + b.radius());
            (apart - 1.0).abs() > 1e-6
        };
        let mut pairs: Vec<_> = pairs.iter().copied().filter(clear).collect();
        pairs.sort_unstable();
        pairs
    });
    ensure!(
        gpu == cpu,
        "the shaders find {} pairs and the CPU {}, or other ones",
        gpu.len(),
        cpu.len()
    );
    Ok(())
}
