//! Events, the margin, detail levels, sensors, the filter and half-spaces.

use jostle::{Body, Detail, Pair, Result, Shape, Step};

use crate::{Space, ball, insert, worlds};

fn events<V: Space>(step: &Step<V>) -> [Vec<Pair>; 2] {
    [step.began().to_vec(), step.ended().to_vec()]
}

fn a_pair_begins_once_and_ends_once_however_it_ends<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b] = insert(&mut world, [ball(0.0), ball(1.0)]);
        let pair = Pair::new(b, a);
        for way in 0..5 {
            world.replace(b, ball(1.0))?;
            assert_eq!(events(world.step()?), [vec![pair], vec![]]);
            assert_eq!(events(world.step()?), [[]; 2]);
            match way {
                0 => world.set_pose(b, V::xy(2.0, 0.0))?,
                1 => world.set_enabled(b, false)?,
                2 => world.set_layers(b, 0)?,
                3 => world.set_shape(b, &Shape::sphere(0.25)?)?,
                _ => drop(world.remove(b)?),
            }
            assert_eq!(events(world.step()?), [vec![], vec![pair]], "way {way}");
            assert_eq!(events(world.step()?), [[]; 2]);
        }
    }
    Ok(())
}

fn a_new_body_in_an_old_slot_makes_a_new_pair<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [old, other] = insert(&mut world, [ball(0.0), ball(1.0)]);
        world.step()?;
        let body = world.remove(old)?;
        let new = world.insert(body)?;
        assert_eq!(events(world.step()?), [[Pair::new(new, other)], [Pair::new(old, other)]]);
        assert_eq!(world.last_step().overlaps_of(old).count(), 0);
    }
    Ok(())
}

fn the_margin_reaches_bodies_that_have_not_moved<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b] = insert(&mut world, [ball(0.0).with_static(true), ball(3.0)]);
        for (margin, distance) in [(0.0, None), (2.0, Some(2.0)), (1.999, None), (1e9, Some(2.0))] {
            world.set_margin(margin)?;
            let contact = world.step()?.contact_between(Pair::new(a, b));
            assert_eq!(contact.map(|contact| contact.distance()), distance);
        }
        for bad in [-1.0, f32::NAN, f32::INFINITY] {
            assert_eq!(world.set_margin(bad).unwrap_err().field(), Some("margin"));
        }
        assert_eq!(world.margin(), 1e9);
    }
    Ok(())
}

fn a_new_world_gives_contacts_and_manifolds<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        insert(&mut world, [ball(0.0), ball(0.75)]);
        let step = world.step()?;
        assert_eq!([step.contacts().count(), step.manifolds().count()], [1, 1]);
    }
    Ok(())
}

fn a_sensor_has_no_margin<V: Space>() -> Result<()> {
    for (mut world, detail) in worlds::<V>().zip([Detail::Overlaps, Detail::Manifolds]) {
        world.set_detail(detail);
        world.set_margin(0.5)?;
        let [coin, player, rock] =
            insert(&mut world, [ball(0.0).with_sensor(true), ball(1.25), ball(2.25)]);
        assert_eq!(world.step()?.began(), [Pair::new(player, rock)]);
        world.set_position(player, V::xy(1.0, 0.0))?;
        assert_eq!(events(world.step()?), [vec![Pair::new(coin, player)], vec![]]);
    }
    Ok(())
}

fn only_the_detail_asked_for_is_given_and_none_for_sensors<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b, sensor] =
            insert(&mut world, [ball(0.0), ball(0.75), ball(1.5).with_sensor(true)]);
        for (detail, counts) in
            [(Detail::Manifolds, [1, 1]), (Detail::Contacts, [1, 0]), (Detail::Overlaps, [0, 0])]
        {
            world.set_detail(detail);
            let step = world.step()?;
            assert_eq!(step.overlaps(), [Pair::new(a, b), Pair::new(b, sensor)]);
            assert_eq!([step.contacts().count(), step.manifolds().count()], counts);
            for (pair, contact) in step.contacts() {
                assert_eq!(pair, Pair::new(a, b));
                assert_eq!((contact.distance(), contact.normal()), (-0.25, V::xy(1.0, 0.0)));
            }
        }
        world.remove(sensor)?;
        assert_eq!(world.step()?.ended(), [Pair::new(b, sensor)]);
    }
    Ok(())
}

fn the_filter_vetoes_pairs_by_their_user_values<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b, c] =
            insert(&mut world, [0, 1, 2].map(|x| ball(x as f32).with_user_value(x * 10)));
        world.set_filter(|pair, values| {
            assert_eq!(values, [pair.a(), pair.b()].map(|body| body.index() as u64 * 10));
            values[0] != 0
        });
        assert_eq!(world.step()?.overlaps(), [Pair::new(b, c)]);
        world.clear_filter();
        assert_eq!(world.step()?.began(), [Pair::new(a, b)]);
    }
    Ok(())
}

fn half_spaces_pair_with_bodies_anywhere_but_not_with_each_other<V: Space>() -> Result<()> {
    let half_space = |x, y| Shape::half_space(V::xy(x, y)).map(|shape| Body::new(&shape));
    for mut world in worlds::<V>() {
        let (floor, wall) = (half_space(0.0, 1.0)?, half_space(1.0, 0.0)?.with_fast(true));
        let [near, floor, wall, far] = insert(&mut world, [ball(0.5), floor, wall, ball(1e12)]);
        let expected = [(near, floor), (near, wall), (floor, far)].map(|(a, b)| Pair::new(a, b));
        assert_eq!(world.step()?.overlaps(), expected);

        world.set_pose(wall, V::xy(0.25, 0.0))?;
        assert!(world.step()?.impacts().map(|(pair, _)| pair).eq([Pair::new(near, wall)]));
        world.set_pose(wall, V::xy(-1.0, 0.0))?;
        world.set_shape(floor, &Shape::sphere(0.5)?)?;
        assert_eq!(world.step()?.overlaps(), [Pair::new(near, floor)]);
    }
    Ok(())
}

in_2d_and_3d!(
    a_pair_begins_once_and_ends_once_however_it_ends,
    a_new_body_in_an_old_slot_makes_a_new_pair,
    the_margin_reaches_bodies_that_have_not_moved,
    a_new_world_gives_contacts_and_manifolds,
    a_sensor_has_no_margin,
    only_the_detail_asked_for_is_given_and_none_for_sensors,
    the_filter_vetoes_pairs_by_their_user_values,
    half_spaces_pair_with_bodies_anywhere_but_not_with_each_other,
);
