//! A body's own margin, and the speculative contacts of its expected motion.

use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Backend, Body, BodyId, Detail, Pair, Period, Result, Shape, Shape3, World, World3};
use jostle_scenes::solver::Solver;

use crate::chance::Chance;
use crate::model::posed;
use crate::{Space, ball, insert, worlds, zoo};

fn block<V: Space>(center: [f32; 2], half: [f32; 2]) -> Result<Body<V>> {
    let shape = Shape::cuboid(V::from_vec3(vec3(half[0], half[1], 2.0)))?;
    Ok(Body::new(&shape).at(V::xy(center[0], center[1])).with_static(true))
}

/// The normal towards `body` and the distance of each of its manifolds, to three places.
fn planes<V: Space>(world: &mut World<V>, body: BodyId) -> Result<Vec<[f32; 3]>> {
    let manifolds = world.step()?.manifolds_of(body).map(|(pair, manifold)| {
        let normal = if pair.b() == body { manifold.normal() } else { -manifold.normal() };
        let numbers = normal.to_vec3().with_z(manifold.distance());
        ((numbers * 1000.0).round() / 1000.0).to_array()
    });
    Ok(manifolds.collect())
}

fn margins_add_up<V: Space>() -> Result<()> {
    let shapes = V::zoo()?;
    for mut world in worlds::<V>() {
        let mut chance = Chance::new(2);
        world.set_margin(0.125)?;
        world.set_seamless_statics(false);
        let mut bodies = Vec::new();
        for shape in shapes.iter().cycle().take(60) {
            let margin = [0.0, 0.0, 0.25, 1.0][chance.0.usize(..4)];
            let body = Body::new(shape).at(chance.pose(7.0)).with_margin(margin);
            bodies.push((world.insert(body.clone())?, body));
        }
        let mut expected = Vec::new();
        for (at, (a, one)) in bodies.iter().enumerate() {
            for (b, other) in &bodies[at + 1..] {
                let margin = 0.125 + one.margin() + other.margin();
                let contact = posed(one).contact(&posed(other), margin);
                expected.extend(contact.map(|contact| (Pair::new(*a, *b), contact)));
            }
        }
        let step = world.step()?;
        assert!(expected.iter().filter(|(_, contact)| contact.distance() > 0.125).count() > 10);
        assert!(step.overlaps().iter().eq(expected.iter().map(|(pair, _)| pair)));
        assert!(step.contacts().eq(expected.iter().map(|(pair, contact)| (*pair, contact))));
    }
    Ok(())
}

fn only_what_is_hit_gives_a_contact<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let shot = ball(0.0).with_expected_motion(V::xy(10.0, 0.0));
        let [wall, shot, _post, _trigger, _beyond] = insert(
            &mut world,
            [
                block([8.0, 0.0], [0.01, 3.0])?,
                shot,
                block([3.0, 1.51], [0.5, 1.0])?,
                ball(5.0).with_sensor(true),
                ball(11.1),
            ],
        );
        assert_eq!(planes(&mut world, shot)?, [[-1.0, 0.0, 7.49]]);
        let step = world.last_step();
        assert!(step.overlaps().is_empty() && step.began().is_empty());
        let contact = *step.contact_between(Pair::new(wall, shot)).unwrap();
        assert!((contact.point_b() - V::xy(0.5, 0.0)).to_vec3().length() < 1e-3);
        assert!((contact.point_a() - V::xy(7.99, 0.0)).to_vec3().length() < 1e-3);

        world.set_detail(Detail::Contacts);
        assert_eq!(Vec::from_iter(world.step()?.contacts()), [(Pair::new(wall, shot), &contact)]);
        world.set_expected_motion(shot, V::xy(7.0, 0.0))?;
        assert_eq!(world.step()?.contacts().count(), 0);
    }
    Ok(())
}

fn two_bodies_meet_by_their_relative_motion<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        world.set_period(Period::new(V::xy(100.0, 0.0))?);
        let right = V::xy(3.0, 0.0);
        let [a, b] = insert(&mut world, [ball(98.0).with_expected_motion(right), ball(3.0)]);
        assert!(planes(&mut world, a)?.is_empty());
        world.set_expected_motion(b, -right)?;
        assert_eq!(planes(&mut world, a)?, [[-1.0, 0.0, 4.0]]);
        let (_, contact) = world.last_step().contacts().next().unwrap();
        assert!((contact.point_b() - V::xy(102.5, 0.0)).to_vec3().length() < 1e-3);
        world.set_expected_motion(b, right)?;
        assert!(planes(&mut world, a)?.is_empty());
    }
    Ok(())
}

fn a_body_slides_over_seams_as_far_as_a_wall<V: Space>() -> Result<()> {
    let cube = Shape::cuboid(V::from_vec3(Vec3::splat(0.5)))?;
    for (shape, height) in
        [Shape::sphere(0.5)?, cube].iter().flat_map(|it| [(it, 0.495), (it, 1.5)])
    {
        let mut world = World::<V>::new(Backend::cpu())?;
        world.set_margin(0.02)?;
        let body = world.insert(Body::new(shape).at(V::xy(0.1, height)))?;
        for tile in -2..12 {
            world.insert(block([tile as f32, -0.5], [0.5, 0.5])?)?;
        }
        // The straight way leads under the wall.
        world.set_expected_motion(body, V::xy(9.0, -4.0))?;
        let on_floor = planes(&mut world, body)?;
        assert!(!on_floor.is_empty());
        assert!(on_floor.iter().all(|&[x, y, _]| [x, y] == [0.0, 1.0]), "{on_floor:?}");

        let wall = world.insert(block([8.0, 1.0], [0.01, 1.0])?)?;
        let with_wall = planes(&mut world, body)?;
        assert_eq!(with_wall, [&on_floor[..], &[[-1.0, 0.0, 7.39]]].concat());
        world.remove(wall)?;
        assert_eq!(planes(&mut world, body)?, on_floor);
    }
    Ok(())
}

fn bad_values_are_refused_and_setters_keep_the_handle<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let [a, b] = insert(&mut world, [ball(0.0), ball(0.5)]);
    let errors = [
        world.insert(ball(0.0).with_margin(-1.0)).map(drop),
        world.replace(a, ball(9.0).with_margin(f32::NAN)),
        world.set_body_margin(a, f32::INFINITY),
        world.set_expected_motion(a, V::xy(f32::NAN, 0.0)),
    ];
    let fields = errors.map(|error| error.unwrap_err().field().unwrap().to_owned());
    assert_eq!(fields, ["margin", "margin", "margin", "expected_motion"]);
    assert_eq!(world.step()?.contacts().count(), 1);

    world.set_sensor(a, true)?;
    assert_eq!((world.step()?.contacts().count(), world.last_step().overlaps().len()), (0, 1));
    world.set_owner(a, 7)?;
    world.set_owner(b, 7)?;
    assert_eq!(world.step()?.ended().len(), 1);
    world.set_owner(b, None)?;
    world.teleport(b, V::xy(5.0, 0.0))?;
    world.set_fast(b, true)?;
    world.set_position(b, V::xy(-5.0, 0.0))?;
    assert_eq!(world.step()?.impacts().count(), 1);
    Ok(())
}

in_2d_and_3d!(
    margins_add_up,
    only_what_is_hit_gives_a_contact,
    two_bodies_meet_by_their_relative_motion,
    a_body_slides_over_seams_as_far_as_a_wall,
    bad_values_are_refused_and_setters_keep_the_handle,
);

const RADIUS: f32 = 0.05;
/// Of the room, in x and z.
const HALF_WIDTH: f32 = 4.0;

/// A floor and four walls with no thickness: one mesh, or a static body for each triangle.
fn room(height: fn(Vec2) -> f32, cells: u32, is_whole: bool) -> Result<World3> {
    let (vertices, triangles) = zoo::terrain(cells, height);
    let vertices = vertices.iter().map(|&vertex| vertex * vec3(HALF_WIDTH, 1.0, HALF_WIDTH));
    let vertices: Vec<_> = vertices.collect();
    let mut world = World3::new(Backend::cpu())?;
    for piece in triangles.chunks(if is_whole { triangles.len() } else { 1 }) {
        world.insert(Body::new(&Shape3::mesh(&vertices, piece)?).with_static(true))?;
    }
    for out in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        let wall = Shape3::cuboid((Vec3::ONE - out.abs()) * 400.0)?;
        world.insert(Body::new(&wall).at(out * (HALF_WIDTH - 0.1)).with_static(true))?;
    }
    Ok(world)
}

/// How many of 50 small bodies leave a room, if they start from 2 to 3 m up at `speed`.
fn lost(mut world: World3, shape: &Shape3, speed: f32, slant: f32) -> Result<usize> {
    let mut solver = Solver::for_world(&mut world)?;
    let mut chance = Chance::new(3);
    for _ in 0..50 {
        let position = chance.point::<Vec3>(3.0).with_y(2.0 + chance.0.f32());
        let pose = chance.pose(0.0).with_position(position);
        let id = world.insert(Body::new(shape).at(pose).with_owner(0))?;
        let heading = chance.point::<Vec3>(slant).with_y(-1.0).normalize();
        solver.add(id, pose, 1.0, 0.4 * RADIUS * RADIUS).velocity = heading * speed;
    }
    (0..70).try_for_each(|_| solver.tick(&mut world))?;
    let is_lost = |at: Vec3| at.y < -0.31 || at.with_y(0.0).abs().max_element() > HALF_WIDTH - 0.1;
    Ok(solver.poses().filter(|(_, pose)| is_lost(pose.position())).count())
}

#[test]
fn small_balls_stay_in_a_room_at_any_speed() -> Result<()> {
    let flat: fn(Vec2) -> f32 = |_| 0.0;
    let floors =
        [(flat, 1, true), (flat, 6, false), (zoo::hills, 40, true), (zoo::hills, 6, false)];
    for (height, cells, is_whole) in floors {
        for (speed, slant) in [(0.0, 0.0), (15.0, 1.0), (50.0, 0.0), (50.0, 3.0)] {
            let lost =
                lost(room(height, cells, is_whole)?, &Shape3::sphere(RADIUS)?, speed, slant)?;
            assert_eq!(lost, 0, "at {speed} m/s and a slant of {slant}, on {cells} cells");
        }
    }
    Ok(())
}

#[test]
fn small_bodies_that_land_on_one_end_do_not_swing_through_the_floor() -> Result<()> {
    let cube = Shape3::cuboid(Vec3::splat(RADIUS))?;
    for shape in [cube, Shape3::capsule(0.04, RADIUS)?, Shape3::cylinder(0.03, 0.08)?] {
        assert_eq!(lost(room(|_| 0.0, 4, true)?, &shape, 50.0, 0.0)?, 0, "{shape:?}");
    }
    Ok(())
}
