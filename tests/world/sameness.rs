//! One answer on every back end and thread count, however old the world is.

use jostle::{Backend, Body, Result, World};
use jostle_scenes::Scene;

use crate::model::{Model, Outcome};
use crate::{Space, backends};

/// The second step of a scene, with some of its bodies fast.
fn outcome_of<V: Space>(mut scene: Scene<V>, backend: Backend) -> Result<Outcome<V>> {
    let (mut world, shapes) = (World::new(backend)?, scene.shapes()?);
    for (index, body) in scene.bodies.iter().enumerate() {
        let new = Body::new(&shapes[body.form]).at(body.pose).with_static(body.is_static);
        world.insert(new.with_fast(index % 50 == 0))?;
    }
    world.step()?;
    scene.advance();
    let poses: Vec<_> = world.ids().zip(scene.bodies.iter().map(|body| body.pose)).collect();
    world.set_poses(poses)?;
    world.step().map(Outcome::of)
}

fn assert_one_answer<V: Space>(scene: &Scene<V>) -> Result<()> {
    let expected = outcome_of(scene.clone(), Backend::cpu())?;
    assert!(expected.overlaps.len() > 2048 && !expected.impacts.is_empty());
    assert!(expected.overlaps.is_sorted());
    for backend in backends().into_iter().skip(1) {
        assert!(outcome_of(scene.clone(), backend)? == expected);
    }
    #[cfg(feature = "parallel")]
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| outcome_of(scene.clone(), Backend::cpu()))? == expected);
    }
    Ok(())
}

#[test]
fn back_ends_and_thread_counts_agree_in_2d() -> Result<()> {
    assert_one_answer(&jostle_scenes::plaza(24_000))
}

#[test]
fn back_ends_and_thread_counts_agree_in_3d() -> Result<()> {
    assert_one_answer(&jostle_scenes::mixed(24_000))
}

fn an_aged_world_answers_as_a_fresh_one<V: Space>() -> Result<()> {
    for backend in backends() {
        let mut aged = Model::<V>::new(backend.clone(), 2, 100)?;
        aged.world.set_seamless_statics(true);
        for _ in 0..20 {
            (0..50).try_for_each(|_| aged.change(100))?;
            aged.world.step()?;
        }
        let mut fresh = World::new(backend)?;
        aged.bodies.values().try_for_each(|body| fresh.insert(body.clone()).map(drop))?;
        let [old, new] = [&mut aged.world, &mut fresh].map(|world| {
            let ids: Vec<_> = world.ids().collect();
            let ranks = |pair: jostle::Pair| [pair.a(), pair.b()].map(|id| ids.binary_search(&id));
            let step = world.step().unwrap();
            (
                step.candidate_count(),
                step.overlaps().iter().copied().map(ranks).collect::<Vec<_>>(),
                step.contacts().map(|(pair, found)| (ranks(pair), *found)).collect::<Vec<_>>(),
                step.manifolds().map(|(pair, found)| (ranks(pair), *found)).collect::<Vec<_>>(),
                step.impacts().count(),
            )
        });
        assert!(old.3.len() > 50);
        assert_eq!(old, new);
    }
    Ok(())
}

in_2d_and_3d!(an_aged_world_answers_as_a_fresh_one);
