//! Steps in flight, and steps that fail.

use std::sync::Arc;

use jostle::{Body, ErrorKind, Pair, Result, Shape, Support, World};

use crate::model::Model;
use crate::{Space, backends, ball, insert, worlds};

fn steps_in_flight_outlast_overflow_removal_and_slot_reuse<V: Space>() -> Result<()> {
    for backend in backends() {
        let mut model = Model::<V>::new(backend, 3, 0)?;
        (0..150).try_for_each(|x| model.insert(ball(x as f32)).map(drop))?;
        let mut before = model.step()?.overlaps;

        let mut in_flight = Vec::new();
        for (reach, overflows) in [(1.5, true), (200.0, false), (0.25, true), (0.5, true)] {
            model.scatter(reach)?;
            in_flight.push((model.expect()?, model.world.begin_step()?, overflows));
            for _ in 0..20 {
                let id = model.any_id();
                model.remove(id)?;
                assert_eq!(model.insert(ball(-9.0))?.index(), id.index());
            }
        }
        for (way, (expected, mut pending, overflows)) in in_flight.into_iter().enumerate() {
            let number = pending.number();
            match way % 2 {
                0 => while model.world.try_finish_step(&mut pending)?.is_none() {},
                _ => _ = pollster::block_on(model.world.finish_step_async(pending))?,
            }
            let step = model.world.last_step();
            expected.assert_found_by(step, &before);
            assert_eq!(step.number(), number);
            assert_eq!(step.stats().submits() > 1, overflows && model.world.backend().is_gpu());
            before = expected.overlaps;
            // The device must take changes between two of the reruns.
            model.scatter(30.0)?;
        }
        model.step()?;
    }
    Ok(())
}

fn a_dropped_steps_events_come_with_the_next<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b, c] = insert(&mut world, [ball(0.0), ball(1.0), ball(5.0)]);
        world.step()?;
        world.set_pose(b, V::xy(4.0, 0.0))?;
        (0..20).try_for_each(|_| world.begin_step().map(drop))?;
        let step = world.step()?;
        assert_eq!([step.began(), step.ended()], [[Pair::new(b, c)], [Pair::new(a, b)]]);
        let _outlives_its_world = (world.begin_step()?, drop(world));
    }
    Ok(())
}

fn a_shape_removed_in_flight_is_freed_with_its_step<V: Space>() -> Result<()> {
    struct Point<V>(Arc<V>);
    impl<V: Space> Support<V> for Point<V> {
        fn support(&self, _: V) -> V {
            *self.0
        }
    }
    for mut world in worlds::<V>() {
        let data = Arc::new(V::default());
        let body = world.insert(Body::new(&Shape::custom(Point(Arc::clone(&data)))?))?;
        let pending = world.begin_step()?;
        world.remove(body)?;
        assert_eq!(Arc::strong_count(&data), 2);
        world.finish_step(pending)?;
        assert_eq!(Arc::strong_count(&data), 1);
    }
    Ok(())
}

fn a_step_out_of_turn_is_refused<V: Space>() -> Result<()> {
    for (mut world, mut other) in worlds::<V>().zip(worlds::<V>()) {
        insert(&mut world, [ball(0.0), ball(1.0)]);
        let (first, mut second) = (world.begin_step()?, world.begin_step()?);
        assert_eq!(other.try_finish_step(&mut second).unwrap_err().kind(), ErrorKind::Stale);
        while world.try_finish_step(&mut second)?.is_none() {}
        assert_eq!(world.try_finish_step(&mut second).unwrap_err().kind(), ErrorKind::Stale);
        assert_eq!(world.finish_step(first).unwrap_err().kind(), ErrorKind::Stale);
        assert_eq!((world.last_step().number(), world.last_step().began().len()), (2, 1));
    }
    Ok(())
}

fn a_step_over_the_pair_limit_changes_nothing_and_the_next_works<V: Space>() -> Result<()> {
    let (pebble, ground) = (Shape::sphere(0.5)?, Shape::half_space(V::xy(0.0, 1.0))?);
    for (backend, heap) in
        backends().into_iter().flat_map(|on| [(on.clone(), &pebble), (on, &ground)])
    {
        let mut world = World::new(backend.with_pair_limit(10))?;
        let [a, b, bullet] = insert(&mut world, [ball(0.0), ball(1.0), ball(-9.0).with_fast(true)]);
        world.step()?;
        let heap = insert(&mut world, [(); 4].map(|()| Body::new(heap)));
        world.set_pose(bullet, V::xy(9.0, 0.0))?;
        for _ in 0..2 {
            let error = world.step().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::PairLimit);
            assert!(error.to_string().contains("limit of 10"));
            assert_eq!(world.last_step().began(), [Pair::new(a, b)]);
        }
        heap.into_iter().try_for_each(|body| world.remove(body).map(drop))?;
        let step = world.step()?;
        assert_eq!((step.number(), step.overlaps()), (2, &[Pair::new(a, b)][..]));
        assert_eq!((step.began().len(), step.ended().len(), step.impacts().count()), (0, 0, 2));
    }
    Ok(())
}

fn a_step_in_flight_survives_the_failure_of_the_one_before<V: Space>() -> Result<()> {
    for backend in backends() {
        let mut world = World::<V>::new(backend.with_pair_limit(10))?;
        let [a, b, rest @ ..] = insert(&mut world, [0.0; 6].map(ball));
        let crowded = world.begin_step();
        rest.into_iter().try_for_each(|body| world.set_enabled(body, false))?;
        let calm = world.begin_step()?;
        let error = crowded.and_then(|pending| world.finish_step(pending).map(drop)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::PairLimit);
        assert_eq!(world.finish_step(calm)?.began(), [Pair::new(a, b)]);
    }
    Ok(())
}

in_2d_and_3d!(
    steps_in_flight_outlast_overflow_removal_and_slot_reuse,
    a_dropped_steps_events_come_with_the_next,
    a_shape_removed_in_flight_is_freed_with_its_step,
    a_step_out_of_turn_is_refused,
    a_step_over_the_pair_limit_changes_nothing_and_the_next_works,
    a_step_in_flight_survives_the_failure_of_the_one_before,
);
