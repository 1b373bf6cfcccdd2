//! Scene queries against asking every body.

use jostle::{Backend, Body, BodyId, CastOptions, ErrorKind, Query, Ray, Result, Shape, World};

use crate::model::{Model, posed};
use crate::{Space, ball, insert};

/// The answers in order of distance, and then of body.
fn ranked<T>(
    answers: impl Iterator<Item = (BodyId, Option<T>)>,
    distance: fn(&T) -> f32,
) -> Vec<(BodyId, T)> {
    let mut found: Vec<_> = answers.filter_map(|(id, answer)| Some((id, answer?))).collect();
    found.sort_by(|a, b| distance(&a.1).partial_cmp(&distance(&b.1)).unwrap());
    found
}

/// Asks one random question of each kind, and returns which of them found a body.
fn ask<V: Space>(model: &mut Model<V>) -> Result<[bool; 5]> {
    let (excluded, reach) = ([model.any_id(), model.any_id()], model.reach);
    let (beside, chance) = (model.any_id(), &mut model.chance);
    let (pose, mask) = (chance.pose(reach), chance.0.u32(..9));
    // Few random points in space lie in a body.
    let point = match chance.0.bool() {
        true => model.bodies[&beside].pose().position() + chance.point(0.3),
        false => chance.point(reach),
    };
    let motion = match chance.0.u8(..8) {
        0 => V::default(),
        1 => V::xy(0.0, -reach),
        _ => chance.point(reach),
    };
    let range = chance.0.choice([0.0, 0.5, f32::INFINITY]).unwrap();
    let ray = Ray::new(point, motion, range).or(Ray::between(point, point))?;
    let shape = chance.0.choice(&model.shapes).unwrap().at(pose)?;

    let accepts = |body: BodyId| body.index() % 11 != 3;
    let query = model.world.query().with_mask(mask).excluding(&excluded).with_predicate(&accepts);
    let sees_sensors = beside.index() % 2 == 0;
    let query = query.with_sensors(sees_sensors);
    let bodies = (model.bodies.iter())
        .filter(|(id, body)| {
            body.is_enabled() && body.layers() & mask != 0 && !excluded.contains(id)
        })
        .filter(|(id, body)| accepts(**id) && (sees_sensors || !body.is_sensor()))
        .map(|(&id, body)| (id, posed(body)));

    let hits =
        ranked(bodies.clone().map(|(id, body)| (id, body.cast_ray(&ray))), |hit| hit.distance());
    assert_eq!(query.cast_ray_all(&ray), hits, "{ray:?}");
    assert_eq!(query.cast_ray(&ray).as_ref(), hits.first(), "{ray:?}");
    assert!(query.cast_ray_any(&ray).map_or(hits.is_empty(), |hit| hits.contains(&hit)));

    let casts = bodies.clone().map(|(id, body)| (id, shape.cast_shape(motion, &body).unwrap()));
    let casts = ranked(casts, |hit| hit.distance());
    assert_eq!(query.cast_shape(&shape, motion)?.as_ref(), casts.first(), "{shape:?} by {motion}");
    assert_eq!(query.cast_shape_all(&shape, motion, CastOptions::default())?, casts);

    let holders: Vec<_> =
        bodies.clone().filter(|body| body.1.contains(point)).map(|body| body.0).collect();
    assert_eq!(query.containing(point)?, holders);
    let touched: Vec<_> =
        bodies.clone().filter(|body| shape.overlaps(&body.1)).map(|body| body.0).collect();
    assert_eq!(query.overlapping(&shape), touched);

    let dot = Shape::sphere(0.0)?;
    let (dot, margin) = (dot.at(point)?, range.min(f32::MAX));
    let near =
        ranked(bodies.map(|(id, body)| (id, dot.contact(&body, margin))), |near| near.distance());
    assert_eq!(query.nearest(point, range)?.as_ref(), near.first(), "{point} within {range}");
    Ok([hits.len(), casts.len(), holders.len(), touched.len(), near.len()].map(|count| count > 0))
}

fn queries_see_the_bodies_as_they_stand<V: Space>() -> Result<()> {
    // Half-spaces hold most points, and would hide what the tree finds.
    for keeps_half_spaces in [false, true] {
        let mut model = Model::<V>::new(Backend::cpu(), 4, 0)?;
        model.shapes.retain(|shape| keeps_half_spaces || posed(&Body::new(shape)).aabb().is_some());
        model.reach = 1.2 * 150f32.powf(1.0 / V::DIM as f32);
        (0..150).try_for_each(|_| model.insert_any().map(drop))?;
        let mut answered = [0; 5];
        for round in 0..60 {
            match round % 10 {
                0 => model.scatter(model.reach)?,
                1 => _ = model.world.step()?,
                2 => (0..200).try_for_each(|_| model.change(150))?,
                3 if round < 20 => (0..70).try_for_each(|_| model.insert_any().map(drop))?,
                _ => (0..round % 7).try_for_each(|_| model.change(300))?,
            }
            for _ in 0..6 {
                for (count, found) in answered.iter_mut().zip(ask(&mut model)?) {
                    *count += usize::from(found);
                }
            }
        }
        assert!(answered.iter().all(|&count| count > 20), "too few answers: {answered:?}");
    }
    Ok(())
}

fn batches_and_threads_get_the_answers_of_single_queries<V: Space>() -> Result<()> {
    let mut model = Model::<V>::new(Backend::cpu(), 6, 300)?;
    let mut ray = |_| Ray::between(model.chance.point(9.0), model.chance.point(9.0));
    let rays = (0..300).map(&mut ray).collect::<Result<Vec<_>>>()?;
    let world = &model.world;
    // Each thread finds the tree out of date.
    let batches = std::thread::scope(|scope| {
        let batch = || world.query().with_mask(2).batch(&rays, Query::cast_ray);
        [scope.spawn(batch), scope.spawn(batch)].map(|thread| thread.join().unwrap())
    });
    let singly: Vec<_> = rays.iter().map(|ray| world.query().with_mask(2).cast_ray(ray)).collect();
    assert!(singly.iter().flatten().count() > 100);
    assert_eq!(batches, [singly.clone(), singly]);
    Ok(())
}

fn of_bodies_that_tie_the_lowest_wins<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let ids = insert(&mut world, [3.0; 40].map(ball));
    let (origin, motion, probe) = (V::default(), V::xy(7.0, 0.0), ball(0.0));
    for (count, &lowest) in ids.iter().enumerate() {
        let query = world.query().excluding(&ids[..count]);
        assert_eq!(query.cast_ray(&Ray::between(origin, motion)?).unwrap().0, lowest);
        assert_eq!(query.cast_shape(&posed(&probe), motion)?.unwrap().0, lowest);
        assert_eq!(query.nearest(origin, 2.5)?.unwrap().0, lowest);
        assert_eq!(query.nearest(V::xy(0.1, 0.7), f32::INFINITY)?.unwrap().0, lowest);
    }
    Ok(())
}

fn rays_casts_and_nearest_pass_through_sensors_that_other_queries_list<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let water = Body::new(&Shape::half_space(V::xy(0.0, 1.0))?).at(V::xy(0.0, 9.0));
    let [water, trigger, target] =
        insert(&mut world, [water.with_sensor(true), ball(0.0).with_sensor(true), ball(5.0)]);
    let (origin, motion) = (V::default(), V::xy(9.0, 0.0));
    let ray = Ray::between(origin, motion)?;
    let probe = ball(0.0);
    let query = world.query();
    for (query, first, count) in [(query, target, 1), (query.with_sensors(true), water, 3)] {
        assert_eq!(query.cast_ray(&ray).unwrap().0, first);
        assert_eq!(query.cast_ray_any(&ray).unwrap().0, first);
        assert_eq!(query.cast_ray_all(&ray).len(), count);
        assert_eq!(query.cast_shape(&posed(&probe), motion)?.unwrap().0, first);
        assert_eq!(query.cast_shape_all(&posed(&probe), motion, Default::default())?.len(), count);
        assert_eq!(query.nearest(origin, 99.0)?.unwrap().0, first);
        assert_eq!(query.containing(origin)?, [water, trigger]);
        assert_eq!(query.overlapping(&posed(&probe)), [water, trigger]);
    }
    assert_eq!(query.with_sensors(false).containing(origin)?, []);
    Ok(())
}

fn a_ray_from_afar_hits_a_tiny_body<V: Space>() -> Result<()> {
    let (mut world, mut chance) = (World::<V>::new(Backend::cpu())?, crate::chance::Chance::new(8));
    let speck = world.insert(Body::new(&Shape::sphere(1e-5)?))?;
    for _ in 0..500 {
        let ray = Ray::between(chance.point(1e4), V::default())?;
        assert_eq!(world.query().cast_ray(&ray).map(|hit| hit.0), Some(speck), "{ray:?}");
    }
    Ok(())
}

fn bad_questions_are_refused<V: Space>() -> Result<()> {
    let (world, bad) = (World::<V>::new(Backend::cpu())?, V::xy(f32::NAN, 0.0));
    let query = world.query();
    assert_eq!(query.containing(bad).unwrap_err().field(), Some("point"));
    assert_eq!(query.nearest(bad, 1.0).unwrap_err().field(), Some("point"));
    assert_eq!(query.cast_shape(&posed(&ball(0.0)), bad).unwrap_err().field(), Some("motion"));
    for range in [-1.0, f32::NAN] {
        assert_eq!(query.nearest(V::default(), range).unwrap_err().field(), Some("max_distance"));
    }
    Ok(())
}

fn a_handle_from_bits_names_its_body_or_is_refused<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let [_, old] = insert(&mut world, [0.0, 1.0].map(ball));
    world.remove(old)?;
    let [new] = insert(&mut world, [ball(2.0)]);
    assert_eq!(world.pose(BodyId::from_bits(new.to_bits()))?.position(), V::xy(2.0, 0.0));
    for bits in [old.to_bits(), new.to_bits() + 1, 0, u64::MAX] {
        assert_eq!(world.pose(BodyId::from_bits(bits)).unwrap_err().kind(), ErrorKind::Stale);
    }
    Ok(())
}

in_2d_and_3d!(
    a_handle_from_bits_names_its_body_or_is_refused,
    queries_see_the_bodies_as_they_stand,
    batches_and_threads_get_the_answers_of_single_queries,
    of_bodies_that_tie_the_lowest_wins,
    rays_casts_and_nearest_pass_through_sensors_that_other_queries_list,
    a_ray_from_afar_hits_a_tiny_body,
    bad_questions_are_refused,
);
