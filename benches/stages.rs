//! Median times of each stage of the broad phase and of neighbour searches, with no peer.
//!
//! `cargo bench --bench stages -- [FILTER [BODIES]]`, where a case is named like `gpu/pile`.

use std::collections::BTreeMap;
use std::time::Duration;

use jostle::{Agent, Backend, BroadPhase, Neighbours, Result, Stats, Target};
use jostle_scenes::{AnyScene, Kind, Scene, Space};

const WARM_UP: usize = 2;
const FRAMES: usize = 11;
/// In `gas`, about 20 neighbours.
const RADIUS: f32 = 2.14;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let filter = arguments.next().unwrap_or_default();
    let count = arguments.next().map_or(Ok(100_000), |count| count.parse())?;
    for (name, backend) in [("cpu", Backend::cpu()), ("gpu", Backend::gpu())] {
        for kind in Kind::named() {
            let case = format!("{name}/{kind}");
            if case.contains(&filter) {
                match kind.build(count) {
                    AnyScene::Dim2(scene) => broad(&case, scene, &backend)?,
                    AnyScene::Dim3(scene) => broad(&case, scene, &backend)?,
                }
            }
        }
        for (query, nearest) in [("within", None), ("nearest", Some(8))] {
            let case = format!("{name}/{query}");
            if case.contains(&filter) {
                neighbours(&case, jostle_scenes::gas(count), nearest, &backend)?;
            }
        }
    }
    Ok(())
}

fn broad<V: Space>(case: &str, mut scene: Scene<V>, backend: &Backend) -> Result<()> {
    let mut broad = BroadPhase::new(backend.clone())?;
    report(case, || {
        scene.advance();
        let found = broad.find_pairs(&scene.bounds())?.len();
        Ok((found, *broad.stats()))
    })
}

fn neighbours<V: Space>(
    case: &str,
    mut scene: Scene<V>,
    nearest: Option<usize>,
    backend: &Backend,
) -> Result<()> {
    let mut search = Neighbours::new(backend.clone())?;
    report(case, || {
        scene.advance();
        let positions = scene.bodies.iter().map(|body| body.pose.position());
        search.build(&positions.clone().map(Target::new).collect::<Vec<_>>())?;
        let agents: Vec<_> = positions.map(|position| Agent::new(position, RADIUS)).collect();
        let lists = match nearest {
            Some(k) => search.nearest(&agents, k)?,
            None => search.within(&agents)?,
        };
        Ok((lists.total(), *search.stats()))
    })
}

fn report(case: &str, mut frame: impl FnMut() -> Result<(usize, Stats)>) -> Result<()> {
    let frames = (0..WARM_UP + FRAMES).map(|_| frame()).collect::<Result<Vec<_>>>()?;
    let mut by_stage = BTreeMap::<_, Vec<Duration>>::new();
    for (stage, time) in frames[WARM_UP..].iter().flat_map(|(_, stats)| stats.times()) {
        by_stage.entry(stage).or_default().push(time);
    }
    print!("{case:<14}{:>9} found", frames[frames.len() - 1].0);
    for (stage, mut times) in by_stage {
        times.sort();
        print!("  {stage:?} {:.2} ms", times[times.len() / 2].as_secs_f64() * 1e3);
    }
    println!();
    Ok(())
}
