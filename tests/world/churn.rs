//! Thousands of random changes and steps in flight, against the model.

use std::collections::VecDeque;

use jostle::{Backend, Detail, Pose, Result, World};

use crate::model::{Model, posed};
use crate::{Space, backends};

const BODIES: usize = 40;

fn random_changes_and_steps_in_flight_match_the_model<V: Space>() -> Result<()> {
    for (seed, backend) in (0..).zip(backends()) {
        let mut model = Model::<V>::new(backend.clone(), seed, BODIES)?;
        let (mut in_flight, mut before, mut seen) = (VecDeque::new(), Vec::new(), [0; 4]);
        for number in 1..=300 {
            (0..model.chance.0.u8(..24)).try_for_each(|_| model.change(BODIES))?;
            match model.chance.0.u8(..40) {
                0..2 => model.world.set_margin(model.chance.0.u8(..3) as f32 / 8.0)?,
                2 => model.world.set_detail(Detail::Overlaps),
                3 => model.world.set_detail(Detail::Contacts),
                4 => model.world.set_detail(Detail::Manifolds),
                5..7 => model.set_filtered(number % 2 == 0),
                7 => model.world.set_backend(backend.clone())?,
                8..11 => model.scatter(model.reach)?,
                _ => {}
            }
            in_flight.push_back((number, model.expect()?, model.world.begin_step()?));

            while in_flight.len() > model.chance.0.usize(..7) {
                let (number, expected, mut pending) = in_flight.pop_front().unwrap();
                match model.chance.0.u8(..7) {
                    0 => continue,
                    1..3 => while model.world.try_finish_step(&mut pending)?.is_none() {},
                    3..5 => _ = pollster::block_on(model.world.finish_step_async(pending))?,
                    _ => _ = model.world.finish_step(pending)?,
                }
                let step = model.world.last_step();
                assert_eq!(step.number(), number);
                expected.assert_found_by(step, &before);
                seen[0] += step.began().len();
                seen[1] += expected.contacts.len();
                seen[2] += expected.manifolds.len();
                seen[3] += expected.impacts.len();
                before = expected.overlaps;
            }
            assert!(model.world.ids().eq(model.bodies.keys().copied()));
            assert_eq!(model.world.len(), model.bodies.len());
        }
        assert!(seen.iter().all(|&count| count > 100), "too little happened: {seen:?}");
    }
    Ok(())
}

/// The narrow phase keeps each job's results apart, so look-ups must find the right job.
fn many_jobs_then_few_match_the_model<V: Space>() -> Result<()> {
    for backend in backends() {
        let mut model = Model::<V>::new(backend, 7, 200)?;
        for (spread, candidates) in [(0.5, 2049..usize::MAX), (40.0, 0..2048), (0.7, 1025..9999)] {
            for (id, body) in &mut model.bodies {
                *body = body.clone().at(model.chance.pose(model.reach * spread));
                model.world.teleport(*id, body.pose())?;
            }
            model.step()?;
            let found = model.world.last_step().candidate_count();
            assert!(candidates.contains(&found), "{found} candidates at a spread of {spread}");
        }
    }
    Ok(())
}

/// Steady motion keeps the broad phase's pairs from step to step, which must not show even in their count.
fn drifting_bodies_match_the_model_and_a_fresh_world<V: Space>() -> Result<()> {
    const COUNT: usize = 90;
    let mut model = Model::<V>::new(Backend::cpu(), 3, COUNT)?;
    let velocities = [(); 4 * COUNT].map(|()| model.chance.pose::<V>(0.03).position());
    for frame in 0..240 {
        (0..model.chance.0.u8(..3)).try_for_each(|_| model.change(COUNT))?;
        let stride = if frame % 23 > 14 { 12 } else { 1 };
        let way = if frame / 40 % 2 == 0 { 1.0 } else { -1.0 };
        let moved = model.bodies.iter().step_by(stride).filter(|(_, body)| !body.is_static());
        let poses = moved.map(|(&id, body)| {
            let (pose, velocity) = (body.pose(), velocities[id.index()] * way);
            let spin = jostle::glam::Vec3::Z * velocity.to_vec3().x;
            (id, Pose::new(pose.position() + velocity, V::turned(pose.rotation(), spin)))
        });
        let mut poses: Vec<_> = poses.collect();
        // A fresh world has no sweeps to compare.
        poses.retain(|(id, _)| frame % 2 == 0 || !model.bodies[id].is_fast());
        model.set_poses(&poses)?;
        if frame % 3 == 0 {
            let probe = model.any_id();
            let seen = model.bodies.iter().filter(|(_, b)| b.is_enabled() && b.layers() != 0);
            let probe = posed(&model.bodies[&probe]);
            let expected = seen.filter(|(_, body)| probe.overlaps(&posed(body))).map(|it| *it.0);
            assert!(model.world.query().overlapping(&probe).into_iter().eq(expected));
        }
        let has_sweeps = model.has_sweeps();
        model.step()?;
        if !has_sweeps {
            let mut fresh = World::new(Backend::cpu())?;
            model.bodies.values().try_for_each(|body| fresh.insert(body.clone()).map(drop))?;
            assert_eq!(fresh.step()?.candidate_count(), model.world.last_step().candidate_count());
        }
    }
    Ok(())
}

in_2d_and_3d!(
    drifting_bodies_match_the_model_and_a_fresh_world,
    random_changes_and_steps_in_flight_match_the_model,
    many_jobs_then_few_match_the_model
);
