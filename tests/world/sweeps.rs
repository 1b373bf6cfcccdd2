//! Fast bodies.

use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Body, BodyId, Impact, Pair, Pose, Result, Shape, Shape3, World};

use crate::model::Model;
use crate::{Space, backends, ball, insert, worlds, zoo};

fn impacts<V: Space>(world: &mut World<V>) -> Result<Vec<(Pair, Impact<V>)>> {
    Ok(world.step()?.impacts().map(|(pair, impact)| (pair, *impact)).collect())
}

#[track_caller]
fn only_impact<V: Space>(world: &mut World<V>, a: BodyId, b: BodyId) -> Result<Impact<V>> {
    let found = impacts(world)?;
    assert!(matches!(found[..], [(pair, _)] if pair == Pair::new(a, b)), "{found:?}");
    assert!(world.last_step().overlaps().is_empty());
    Ok(found[0].1)
}

/// Fires a 1 cm bullet at 1 km/s along x, at 60 steps a second, at a wall whose face is at `face`.
fn assert_bullet_hits<V: Space>(wall: &Body<V>, face: f32) -> Result<()> {
    let place = |frame: u8| V::xy(f32::from(frame) * 1000.0 / 60.0 - 40.0, 0.3);
    for mut world in worlds::<V>() {
        let bullet = Body::new(&Shape::sphere(0.005)?).at(place(0)).with_fast(true);
        let [bullet, wall] = insert(&mut world, [bullet, wall.clone().with_static(true)]);
        for frame in 1..6 {
            world.set_pose(bullet, place(frame))?;
            if frame != 3 {
                assert_eq!(impacts(&mut world)?, []);
                continue;
            }
            let impact = only_impact(&mut world, bullet, wall)?;
            assert!((impact.time() - ((face - 0.005 + 40.0) * 0.06 - 2.0)).abs() < 1e-6);
            assert!((impact.point() - V::xy(face, 0.3)).to_vec3().length() < 1e-5);
            assert!(impact.normal().to_vec3().abs_diff_eq(Vec3::X, 1e-5));
        }
    }
    Ok(())
}

fn a_bullet_hits_a_thin_wall<V: Space>() -> Result<()> {
    assert_bullet_hits(&Body::new(&Shape::cuboid(V::from_vec3(vec3(0.0005, 1.0, 1.0)))?), -0.0005)
}

#[test]
fn a_bullet_hits_a_mesh() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(8, |_| 0.0);
    let upright = Pose::new(Vec3::ZERO, Quat::from_xyzw(0.0, 0.0, 1.0, 1.0));
    assert_bullet_hits(&Body::new(&Shape3::mesh(&vertices, &triangles)?).at(upright), 0.0)
}

fn fast_bodies_hit_only_if_they_cross_at_the_same_time<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b] = insert(&mut world, [-50.0, 0.0].map(|x| ball(x).with_fast(true)));
        world.teleport(b, V::xy(0.0, -50.0))?;
        world.set_poses([(b, V::xy(0.0, 50.0)), (a, V::xy(50.0, 0.0))])?;
        let time = only_impact(&mut world, a, b)?.time();
        assert!((time - (50.0 - 0.5f32.sqrt()) / 100.0).abs() < 1e-6);
        world.set_poses([(a, V::xy(-50.0, 0.0)), (b, V::xy(0.0, -10.0))])?;
        assert_eq!(impacts(&mut world)?, []);
    }
    Ok(())
}

fn a_turning_rod_hits_what_neither_of_its_poses_is_near<V: Space>() -> Result<()> {
    let turned = |angle| Pose::new(V::default(), V::turned(Default::default(), Vec3::Z * angle));
    for mut world in worlds::<V>() {
        let rod = Body::new(&Shape::capsule(0.5, 10.0)?).at(turned(-1.0)).with_fast(true);
        let [rod, post] = insert(&mut world, [rod, ball(0.0).at(V::xy(0.0, 9.0))]);
        world.set_pose(rod, turned(1.0))?;
        let time = only_impact(&mut world, rod, post)?.time();
        assert!((time - (1.0 - (1.0f32 / 9.0).asin()) / 2.0).abs() < 1e-4);
    }
    Ok(())
}

fn only_a_fast_bodys_move_since_the_last_step_is_swept<V: Space>() -> Result<()> {
    let (left, right) = (V::xy(-5.0, 0.0), V::xy(5.0, 0.0));
    for mut world in worlds::<V>() {
        let [bullet, post] = insert(&mut world, [ball(-5.0), ball(0.0)]);
        for way in 0..6 {
            world.replace(bullet, ball(-5.0).with_fast(way != 0))?;
            world.step()?;
            world.set_pose(bullet, V::xy(4.0, 0.0))?;
            match way {
                0 => {}
                1 => world.teleport(bullet, right)?,
                2 => world.replace(bullet, ball(5.0).with_fast(true))?,
                3 => [false, true].into_iter().try_for_each(|on| world.set_enabled(bullet, on))?,
                4 => world.set_pose(bullet, left)?,
                _ => {
                    world.set_pose(bullet, right)?;
                    assert!((only_impact(&mut world, bullet, post)?.time() - 0.4).abs() < 1e-6);
                }
            }
            assert_eq!(impacts(&mut world)?, [], "way {way}");
        }
    }
    Ok(())
}

fn a_fast_body_that_crosses_a_sensor_begins_and_then_ends<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let line = ball(0.0).with_sensor(true).with_static(true);
        let [line, runner] = insert(&mut world, [line, ball(-5.0).with_fast(true)]);
        let pair = Pair::new(line, runner);
        // Where it goes, and then how many pairs begin and end, and how many impacts there are.
        let moves = [
            (5.0, [1, 0, 1]),
            (5.0, [0, 1, 0]),
            (0.0, [1, 0, 1]),
            (0.25, [0, 0, 0]),
            (-5.0, [0, 1, 0]),
            (5.0, [1, 0, 1]),
            (9.0, [0, 1, 0]),
        ];
        for (x, expected) in moves {
            world.set_position(runner, V::xy(x, 0.0))?;
            let step = world.step()?;
            assert_eq!([step.began().len(), step.ended().len(), step.impacts().count()], expected);
            assert!(step.began().iter().all(|&began| began == pair && step.overlaps() == [pair]));
        }
    }
    Ok(())
}

fn a_fast_body_slides_along_its_floor_unless_told_not_to<V: Space>() -> Result<()> {
    let slab = Shape::cuboid(V::from_vec3(Vec3::splat(5.0)))?;
    let room = Shape::compound([(slab.clone(), V::xy(0.0, -5.0)), (slab, V::xy(7.0, 0.0))])?;
    for mut world in worlds::<V>() {
        let roller = ball(0.0).with_fast(true);
        let [_, roller] = insert(&mut world, [Body::new(&room).with_static(true), roller]);
        for expected in [0.375, 0.0] {
            world.teleport(roller, V::xy(0.0, 0.495))?;
            world.set_position(roller, V::xy(4.0, 0.495))?;
            let found = impacts(&mut world)?;
            assert!(found.len() == 1 && (found[0].1.time() - expected).abs() < 1e-5, "{found:?}");
            world.set_sliding_sweeps(false);
        }
    }
    Ok(())
}

fn swept_bounds_lose_no_impact<V: Space>() -> Result<()> {
    for (seed, backend) in (0..).zip(backends()) {
        let mut model = Model::<V>::new(backend, seed, 0)?;
        for (index, shape) in V::zoo()?.iter().cycle().take(30).enumerate() {
            let pose = model.chance.pose(4.0);
            model.insert(Body::new(shape).at(pose).with_fast(index % 4 != 0))?;
        }
        let mut passing = 0;
        for (stride, turns) in [(0.0, true), (0.3, true), (2.0, false), (2.0, true)].repeat(3) {
            let mut poses = Vec::new();
            for (&id, body) in &model.bodies {
                let shift = model.chance.pose::<V>(stride);
                let turned = if turns { shift } else { body.pose() };
                poses.push((id, turned.with_position(body.pose().position() + shift.position())));
            }
            model.set_poses(&poses)?;
            let outcome = model.step()?;
            passing +=
                outcome.impacts.iter().filter(|hit| !outcome.overlaps.contains(&hit.0)).count();
        }
        assert!(passing > 30, "only {passing} impacts are not overlaps");
    }
    Ok(())
}

in_2d_and_3d!(
    a_bullet_hits_a_thin_wall,
    fast_bodies_hit_only_if_they_cross_at_the_same_time,
    a_turning_rod_hits_what_neither_of_its_poses_is_near,
    only_a_fast_bodys_move_since_the_last_step_is_swept,
    a_fast_body_that_crosses_a_sensor_begins_and_then_ends,
    a_fast_body_slides_along_its_floor_unless_told_not_to,
    swept_bounds_lose_no_impact,
);
