//! The async calls' futures are `Send`, so a multi-threaded executor can run them.

use jostle::glam::Vec3;
use jostle::{
    Agent, Backend, Body, Bounds, BroadPhase3, Neighbours3, Result, Shape3, Sphere, Target, World3,
};

const POINTS: [Vec3; 2] = [Vec3::ZERO, Vec3::X];

async fn every_async_call(backend: Backend) -> Result<()> {
    let backend = backend.open().await;

    let mut broad = BroadPhase3::new(backend.clone())?;
    let pending = broad.begin(&POINTS.map(|at| Bounds::from_sphere(Sphere::new(at, 1.0))))?;
    assert_eq!(broad.finish_async(pending).await?, [[0, 1]]);

    let (mut search, agents) = (Neighbours3::new(backend.clone())?, [Agent::new(Vec3::X, 2.0)]);
    search.build(&POINTS.map(Target::new))?;
    assert_eq!(search.within_async(&agents).await?[0], [0, 1]);
    assert_eq!(search.nearest_async(&agents, 1).await?[0], [1]);

    let (mut world, ball) = (World3::new(backend)?, Shape3::sphere(1.0)?);
    for at in POINTS {
        world.insert(Body::new(&ball).at(at))?;
    }
    let pending = world.begin_step()?;
    assert_eq!(world.finish_step_async(pending).await?.overlaps().len(), 1);
    Ok(())
}

#[test]
fn futures_move_between_threads() -> Result<()> {
    let future =
        every_async_call(if cfg!(feature = "gpu") { Backend::gpu() } else { Backend::cpu() });
    std::thread::spawn(move || pollster::block_on(future)).join().unwrap()
}
