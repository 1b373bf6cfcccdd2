//! Steps in which few bodies changed, against a twin that tests every pair at every step.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use jostle::{Backend, Body, Detail, ErrorKind, Pair, Ray, Result, Shape, Support, World};

use crate::model::{Model, Outcome};
use crate::{Space, backends, ball, worlds};

const BODIES: usize = 1000;
const DETAILS: [Detail; 3] = [Detail::Manifolds, Detail::Contacts, Detail::Overlaps];

/// Mostly small shapes, and now and then one that touches a great many.
fn crowded<V: Space>(backend: Backend, seed: u64) -> Result<Model<V>> {
    let mut model = Model::<V>::new(backend, seed, 0)?;
    let (ball, brick) = (Shape::sphere(0.5)?, Shape::cuboid(V::from_vec3([0.5, 0.3, 0.4].into()))?);
    let pair =
        Shape::compound([(ball.clone(), V::xy(0.3, 0.0)), (brick.clone(), V::xy(-0.3, 0.0))])?;
    model.reach = 0.36 * (BODIES as f32).powf(1.0 / V::DIM as f32);
    model.shapes = [ball, brick, pair].into_iter().cycle().take(300).collect();
    model.shapes.extend([Shape::half_space(V::xy(0.0, 1.0))?, Shape::sphere(model.reach)?]);
    (0..BODIES).try_for_each(|_| model.insert_any().map(drop))?;
    model.world.set_seamless_statics(true);
    Ok(model)
}

/// The same random changes for models with the same seed.
fn churn<V: Space>(model: &mut Model<V>, veto: &Arc<AtomicU64>) -> Result<()> {
    for _ in 0..model.chance.0.u8(..12) {
        model.change(BODIES)?;
        let id = model.any_id();
        let pose = model.world.pose(id)?;
        let nudge = model.chance.pose::<V>(0.05).position();
        model.set_poses(&[(id, pose.with_position(pose.position() + nudge))])?;
    }
    // The same few creep for a while, as the awake bodies of a game do.
    let awake = model.bodies.iter().take(12).filter(|(_, body)| !body.is_static());
    let creep = |(&id, body): (_, &Body<V>)| {
        (id, body.pose().with_position(body.pose().position() + V::xy(0.004, -0.003)))
    };
    model.set_poses(&awake.map(creep).collect::<Vec<_>>())?;
    match model.chance.0.u8(..100) {
        0 => model.world.set_margin(model.chance.0.u8(..3) as f32 / 16.0)?,
        1 => model.world.set_detail(DETAILS[model.chance.0.usize(..5) % 3]),
        2 => model.scatter(model.reach)?,
        3..6 => model.world.clear_filter(),
        6..8 => {
            let veto = Arc::clone(veto);
            model.world.set_filter(move |_, [a, b]| (a + b) % 7 != veto.load(Relaxed));
        }
        _ => {}
    }
    Ok(())
}

fn a_long_churn_gives_the_results_of_full_steps<V: Space>() -> Result<()> {
    for (seed, backend) in (0..).zip(backends()) {
        let limit = 2 * crowded::<V>(Backend::cpu(), seed)?.world.step()?.candidate_count() + 1000;
        let mut twins = [backend, Backend::cpu()]
            .map(|backend| crowded::<V>(backend.with_pair_limit(limit), seed).unwrap());
        let (mut rng, veto) = (fastrand::Rng::with_seed(seed), Arc::new(AtomicU64::new(0)));
        let (mut in_flight, mut before, mut heap) = (VecDeque::new(), Vec::new(), Vec::new());
        let (mut events, mut impacts, mut has_failed) = (0, 0, false);
        let frames = [600, 200][seed as usize];
        for frame in 0..frames {
            // A heap that grows until it passes the limit, and is then cleared.
            let cleared: Vec<_> = heap.extract_if(.., |_| has_failed).collect();
            has_failed = false;
            for (twin, model) in twins.iter_mut().enumerate() {
                churn(model, &veto)?;
                for &id in &cleared {
                    model.bodies.contains_key(&id).then(|| model.remove(id)).transpose()?;
                }
                if frame % 200 > 150 {
                    let added: Result<Vec<_>> = (0..4).map(|_| model.insert(ball(0.0))).collect();
                    heap.extend(added?.into_iter().filter(|_| twin == 0));
                }
            }
            let [ours, full] = &mut twins;
            let ray = Ray::between(V::xy(0.0, 0.0), V::xy(rng.f32() * 9.0, 5.0))?;
            if rng.bool() {
                let hit = |id| ours.world.posed(id).ok()?.cast_ray(&ray).map(|_| id);
                let mut hits: Vec<_> = ours.world.query().with_sensors(true).cast_ray_all(&ray);
                hits.sort_by_key(|hit| hit.0);
                let seen = ours.bodies.iter().filter(|(_, b)| b.is_enabled() && b.layers() != 0);
                assert!(hits.iter().map(|hit| hit.0).eq(seen.filter_map(|(&id, _)| hit(id))));
            }
            full.world.set_backend(Backend::cpu().with_pair_limit(limit))?;
            let begun = [ours.world.begin_step(), full.world.begin_step()];
            // Sweeps outlast a step that fails to begin, and one twin's error may show only later.
            if begun.iter().any(Result::is_err) {
                for Model { world, bodies, .. } in [&mut *ours, &mut *full] {
                    bodies.iter().try_for_each(|(&id, body)| world.teleport(id, body.pose()))?;
                }
            }
            in_flight.push_back(begun);

            while in_flight.len() > rng.usize(..6).saturating_sub(2) {
                let [pending, twin] = in_flight.pop_front().unwrap();
                if rng.u8(..12) == 0 {
                    continue;
                }
                veto.fetch_add(u64::from(rng.u8(..4) == 0), Relaxed);
                veto.fetch_and(7, Relaxed);
                let found = pending.and_then(|pending| ours.world.finish_step(pending));
                match (found, twin.and_then(|pending| full.world.finish_step(pending))) {
                    (Ok(found), Ok(expected)) => {
                        Outcome::of(expected).assert_found_by(found, &before);
                        assert!(seed > 0 || found.candidate_count() == expected.candidate_count());
                        before = expected.overlaps().to_vec();
                        events +=
                            usize::from(!found.began().is_empty() && !found.ended().is_empty());
                        impacts += found.impacts().count();
                    }
                    (Err(found), Err(expected)) => {
                        assert_eq!([found.kind(), expected.kind()], [ErrorKind::PairLimit; 2]);
                        assert_eq!(ours.world.last_step().overlaps(), before);
                        has_failed = true;
                    }
                    (found, expected) => panic!("{:?}, not {:?}", found.err(), expected.err()),
                }
            }
            assert!(frame != 199 || heap.len() < 196, "the heap never passed the limit");
        }
        assert!(events > frames / 2 && impacts > 100, "too little happened: {events}, {impacts}");
    }
    Ok(())
}

/// A ball that counts how often it is asked about.
struct Counted(Arc<AtomicUsize>);

impl<V: Space> Support<V> for Counted {
    fn support(&self, direction: V) -> V {
        self.0.fetch_add(1, Relaxed);
        V::from_vec3(direction.to_vec3().normalize_or_zero() * 0.6)
    }
}

fn a_body_that_is_not_moved_is_not_tested_and_keeps_its_contacts<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let calls = Arc::new(AtomicUsize::new(0));
        let sleeper = Body::new(&Shape::custom(Counted(Arc::clone(&calls)))?).at(V::xy(-1.0, 0.0));
        let sleeper = world.insert(sleeper)?;
        let row = (0..400).map(|x| world.insert(ball(x as f32))).collect::<Result<Vec<_>>>()?;
        let contact = world.step()?.contact_between(Pair::new(sleeper, row[0])).copied();
        let (asked, backend) = (calls.load(Relaxed), world.backend().clone());
        world.set_poses([(sleeper, V::xy(-1.0, 0.0)), (row[9], V::xy(9.0, 5.0))])?;
        world.set_static(row[20], true)?;
        world.set_static(row[21], true)?;
        world.remove(row[399])?;
        world.insert(ball(30.0))?;
        let step = world.step()?;
        assert_eq!((step.began().len(), step.ended().len(), step.stats().submits()), (3, 4, 0));
        assert!(contact.is_some() && step.contacts_of(sleeper).map(|of| *of.1).eq(contact));
        assert_eq!((calls.load(Relaxed), world.backend()), (asked, &backend));
    }
    Ok(())
}

fn an_unmoved_body_is_not_tested_in_a_small_world_either<V: Space>() -> Result<()> {
    let (mut world, calls) = (World::<V>::new(Backend::cpu())?, Arc::new(AtomicUsize::new(0)));
    world.insert(Body::new(&Shape::custom(Counted(Arc::clone(&calls)))?))?;
    world.insert(ball(1.0).with_static(true))?;
    let walker = world.insert(ball(5.0))?;
    world.step()?;
    let asked = calls.load(Relaxed);
    world.set_position(walker, V::xy(2.0, 0.0))?;
    assert_eq!(world.step()?.overlaps().len(), 2);
    assert_eq!(calls.load(Relaxed), asked);
    Ok(())
}

/// A ball that panics on demand.
struct Faulty(Arc<AtomicBool>);

impl<V: Space> Support<V> for Faulty {
    fn support(&self, direction: V) -> V {
        assert!(!self.0.swap(false, Relaxed), "a fault of the user's");
        V::from_vec3(direction.to_vec3().normalize_or_zero() * 0.5)
    }
}

fn a_step_after_a_panic_among_the_bounds_loses_no_pair<V: Space>() -> Result<()> {
    let (mut world, fails) = (World::<V>::new(Backend::cpu())?, Arc::new(AtomicBool::new(false)));
    let mut row = (0..20).map(|_| world.insert(ball(0.0))).collect::<Result<Vec<_>>>()?;
    row.push(world.insert(Body::new(&Shape::custom(Faulty(Arc::clone(&fails)))?))?);
    for frame in 0..8 {
        world.set_poses(
            row.iter().map(|&id| (id, V::xy(3.0 * id.index() as f32, frame as f32 / 99.0))),
        )?;
        if frame == 7 {
            world.set_position(row[0], V::xy(30.0, 0.0))?;
            fails.store(true, Relaxed);
            let step = std::panic::AssertUnwindSafe(|| world.step().is_ok());
            assert!(std::panic::catch_unwind(step).is_err());
        }
        assert_eq!(world.step()?.overlaps().len(), usize::from(frame == 7));
    }
    Ok(())
}

fn a_step_after_a_panic_of_the_filter_is_whole<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let row = (0..3000).map(|x| world.insert(ball(x as f32))).collect::<Result<Vec<_>>>()?;
    world.step()?;
    for (frame, is_full) in [(1, false), (2, true)] {
        world.set_position(row[10 * frame], V::xy(0.0, 9.0 * frame as f32))?;
        world.set_detail(if is_full { Detail::Contacts } else { Detail::Manifolds });
        world.set_filter(|pair, _| pair.a().index() != 1500 || panic!("a fault of the user's"));
        let step = std::panic::AssertUnwindSafe(|| world.step().is_ok());
        assert!(std::panic::catch_unwind(step).is_err());
        world.clear_filter();
        let step = world.step()?;
        assert_eq!((step.overlaps().len(), step.began().len()), (2999 - 2 * frame, 0));
        assert_eq!(step.ended().len(), 2);
    }
    Ok(())
}

/// A ball that counts down the times that it is asked about, and panics at the last.
struct Fuse(Arc<AtomicUsize>);

impl<V: Space> Support<V> for Fuse {
    fn support(&self, direction: V) -> V {
        let left = self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1));
        assert!(left != Ok(1), "a fault of the user's");
        V::from_vec3(direction.to_vec3().normalize_or_zero() * 0.5)
    }
}

/// The shape lands beside a seam, so it is asked about until the very end of the step.
fn a_panic_of_a_shape_anywhere_in_a_step_loses_nothing<V: Space>() -> Result<()> {
    let fuse = Arc::new(AtomicUsize::new(0));
    let rock = Shape::custom(Fuse(Arc::clone(&fuse)))?;
    let tile = Shape::cuboid(V::from_vec3([0.5; 3].into()))?;
    let about_to_land = |is_full: bool| -> Result<World<V>> {
        let mut world = World::new(Backend::cpu())?;
        for x in [-0.5, 0.5] {
            world.insert(Body::new(&tile).at(V::xy(x, -0.5)).with_static(true))?;
        }
        (0..40).try_for_each(|x| world.insert(ball(10.0 + x as f32)).map(drop))?;
        world.insert(ball(0.0).at(V::xy(0.0, 3.0)).with_sensor(true))?;
        let rock = world.insert(Body::new(&rock).at(V::xy(0.05, 6.0)).with_fast(true))?;
        world.step()?;
        world.set_position(rock, V::xy(0.05, 0.45))?;
        world.set_detail(if is_full { Detail::Contacts } else { Detail::Manifolds });
        Ok(world)
    };
    for is_full in [false, true] {
        let mut calm = about_to_land(is_full)?;
        let before = calm.last_step().overlaps().to_vec();
        fuse.store(usize::MAX, Relaxed);
        let expected = Outcome::of(calm.step()?);
        let calls = usize::MAX - fuse.swap(0, Relaxed);
        assert_eq!(calm.last_step().began().len(), 3);
        for call in (1..=calls).rev().step_by(calls.div_ceil(16)) {
            let mut world = about_to_land(is_full)?;
            fuse.store(call, Relaxed);
            let step = std::panic::AssertUnwindSafe(|| world.step().is_ok());
            assert!(std::panic::catch_unwind(step).is_err());
            expected.assert_found_by(world.step()?, &before);
        }
    }
    Ok(())
}

fn many_poses_are_set_in_any_order_and_the_last_wins<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let row = (0..40_000).map(|_| world.insert(ball(0.0))).collect::<Result<Vec<_>>>()?;
    let place = |id: jostle::BodyId, y| (id, V::xy(id.index() as f32, y));
    for y in [1.0, 2.0] {
        let first = row.iter().rev().filter(|_| y == 2.0).map(|&id| place(id, 7.0));
        world.set_poses(first.chain(row.iter().map(|&id| place(id, y))))?;
        assert!(row.iter().all(|&id| world.pose(id).unwrap().position() == place(id, y).1));
        assert_eq!(world.step()?.overlaps().len(), row.len() - 1);
    }
    Ok(())
}

in_2d_and_3d!(
    a_long_churn_gives_the_results_of_full_steps,
    a_body_that_is_not_moved_is_not_tested_and_keeps_its_contacts,
    an_unmoved_body_is_not_tested_in_a_small_world_either,
    a_step_after_a_panic_among_the_bounds_loses_no_pair,
    a_step_after_a_panic_of_the_filter_is_whole,
    a_panic_of_a_shape_anywhere_in_a_step_loses_nothing,
    many_poses_are_set_in_any_order_and_the_last_wins,
);
