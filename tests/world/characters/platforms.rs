//! Bodies that move, and platforms with one side.

use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Pose, Result};

use super::*;

fn it_rides_a_platform_any_way_until_that_is_gone<V: Space>() -> Result<()> {
    let slab = prism::<V>(&block([-2.0, 2.0], [-0.1, 0.0]))?;
    for platform in [V::platform(0.0)?, slab] {
        for shape in shapes()? {
            let mut world = world_of::<V>(&[])?;
            let lift = world.insert(Body::new(&platform))?;
            let (mut character, mut place) =
                (Character::new(&shape, V::xy(0.5, 1.0)), V::default());
            character.land(&world)?;
            for stride in [V::xy(0.1, 0.0), V::xy(0.0, 3.0), V::xy(-0.7, -2.0)].repeat(5) {
                place = place + stride;
                world.set_position(lift, place)?;
                let moved = character.go(&world, vec3(0.01, -0.003, 0.0))?;
                assert_eq!(moved.ground().unwrap().body(), lift);
                assert_near((moved.carried() - stride).to_vec3().length(), 0.0);
            }
            assert_near((character.position - place - V::xy(0.65, 0.9)).to_vec3().length(), 0.0);
            world.remove(lift)?;
            assert_eq!(character.go(&world, Vec3::ZERO)?.ground(), None);
        }
    }
    Ok(())
}

#[test]
fn it_goes_round_on_a_turntable() -> Result<()> {
    for shape in shapes()? {
        let mut world = world_of::<Vec3>(&[])?;
        let table = world.insert(Body::new(&Shape::cylinder(4.0, 0.1)?))?;
        let mut character = Character::new(&shape, vec3(3.0, 1.1, 0.0));
        character.land(&world)?;
        for frame in 1..=100 {
            let turn = Quat::from_rotation_y(0.05 * frame as f32);
            world.set_pose(table, Pose::new(Vec3::ZERO, turn))?;
            let moved = character.go(&world, Vec3::NEG_Y * 0.003)?;
            assert!(moved.ground().is_some());
            assert!(moved.turned().abs_diff_eq(Quat::from_rotation_y(0.05), 1e-6));
            assert_near(character.position.distance(turn * vec3(3.0, 1.0, 0.0)), 0.0);
        }
    }
    Ok(())
}

fn neither_a_platform_nor_a_piston_takes_it_through_a_wall<V: Space>() -> Result<()> {
    let wall = V::surface(&prism(&block([2.0, 2.01], [-1.0, 9.0]))?)?;
    let (belt, piston) = (prism::<V>(&floor())?, prism::<V>(&block([-9.0, -1.0], [0.0, 9.0]))?);
    for shape in shapes()? {
        for moving in [1, 2] {
            let mut world = world_of(std::slice::from_ref(&wall))?;
            let ids = crate::insert(&mut world, [&belt, &piston].map(Body::new));
            let mut character = Character::new(&shape, V::xy(0.0, 1.0));
            character.land(&world)?;
            for frame in 1..=40 {
                let travel = 0.07 * frame as f32;
                world.set_position(ids[moving - 1], V::xy(travel, 0.0))?;
                let moved = character.go_unchecked(&world, Vec3::NEG_Y * 0.003)?;
                assert_eq!(moved.is_overlapping(), moving == 2 && travel > 2.2, "{character:?}");
            }
            assert_near(character.at().x, 1.6);
            assert_near(character.feet(), 0.0);
        }
    }
    Ok(())
}

fn it_jumps_up_through_a_one_sided_platform_and_stands_on_it<V: Space>() -> Result<()> {
    let world = world_of(&[prism::<V>(&floor())?, V::platform(2.0)?])?;
    for shape in shapes()? {
        // A jump that gets its feet nearly there is lifted, and a lower one falls back.
        for (frames, landing) in [(25, 2.0), (18, 2.0), (15, 0.0)] {
            let mut character = Character::new(&shape, V::xy(0.0, 1.0));
            character.land(&world)?;
            for frame in 1..=frames {
                assert_eq!(character.go_unchecked(&world, Vec3::Y * 0.1)?.hits(), []);
                assert_near(character.feet(), 0.1 * frame as f32);
            }
            for _ in 0..20 {
                character.go_unchecked(&world, Vec3::NEG_Y * 0.1)?;
            }
            assert_near(character.feet(), landing);
            character.walk(&world, Vec3::X * 0.1, 10)?;
        }
        // It walks through one at the height of its chest, from the side.
        let world = world_of(&[prism::<V>(&floor())?, V::platform(1.0)?])?;
        let mut character = Character::new(&shape, V::xy(-3.0, 1.0));
        character.land(&world)?;
        for _ in 0..60 {
            character.go_unchecked(&world, vec3(0.1, -0.003, 0.0))?;
            assert_near(character.feet(), 0.0);
        }
        assert_near(character.at().x, 3.0);
    }
    Ok(())
}

fn it_passes_the_seams_and_the_end_of_a_sloping_one_sided_platform<V: Space>() -> Result<()> {
    let slope = [(3.0, 1.7), (1.5, 1.5), (0.0, 1.0), (-1.0, 0.5)];
    let world = world_of(&[prism::<V>(&floor())?, V::one_sided(&slope)?])?;
    for shape in shapes()? {
        let mut character = Character::new(&shape, V::xy(-2.0, 1.0));
        character.land(&world)?;
        for stride in [0.1, -0.1].map(|stride| [stride; 60]).concat() {
            let start = character.position;
            character.go_unchecked(&world, vec3(stride, -0.003, 0.0))?;
            assert_near((character.position - start - V::xy(stride, 0.0)).to_vec3().length(), 0.0);
        }
        // From above, it is ground like any other.
        (character.position, character.ground) = (V::xy(2.5, 3.0), None);
        character.land(&world)?;
        character.walk(&world, Vec3::X * -0.1, 30)?;
        character.walk(&world, Vec3::X * 0.1, 30)?;
        assert!(character.feet() > 1.6, "{character:?}");
    }
    Ok(())
}

fn a_one_sided_wall_lets_it_out_and_not_in<V: Space>() -> Result<()> {
    let world = world_of(&[prism::<V>(&floor())?, V::one_sided(&[(0.0, 0.0), (0.0, 3.0)])?])?;
    for shape in shapes()? {
        let mut character = Character::new(&shape, V::xy(-1.0, 1.0));
        character.land(&world)?;
        for _ in 0..11 {
            character.go_unchecked(&world, vec3(0.1, -0.003, 0.0))?;
        }
        assert_near(character.at().x, 0.1);
        character.walk(&world, Vec3::X * -0.1, 5)?;
        assert_near(character.at().x, 0.4);
    }
    Ok(())
}

#[test]
fn it_learns_how_far_a_seesaw_has_turned() -> Result<()> {
    let mut world = world_of::<Vec2>(&[])?;
    let seesaw = world.insert(Body::new(&Shape::cuboid(Vec2::new(4.0, 0.1))?))?;
    let mut character = Character::new(&Shape::capsule(0.4, 0.5)?, Vec2::new(0.0, 1.1));
    character.land(&world)?;
    for (angle, turned) in [(0.1, 0.1), (0.1, 0.0), (std::f32::consts::TAU - 0.1, -0.2)] {
        world.set_pose(seesaw, Pose::new(Vec2::ZERO, angle))?;
        assert_near(character.go(&world, Vec3::NEG_Y * 0.003)?.turned(), turned);
    }
    Ok(())
}

fn a_teleport_parts_it_from_its_platform<V: Space>() -> Result<()> {
    let slab = prism::<V>(&block([-2.0, 2.0], [-0.1, 0.0]))?;
    let mut world = world_of::<V>(&[])?;
    let lift = world.insert(Body::new(&slab))?;
    let mut character = Character::new(&Shape::capsule(0.4, 0.5)?, V::xy(0.0, 1.0));
    character.land(&world)?;
    let start = character.position;

    // It stands on a platform that is still under it, and rides the next move of that.
    world.teleport(lift, V::xy(1.0, 0.0))?;
    character.walk(&world, Vec3::ZERO, 1)?;
    world.replace(lift, Body::new(&slab).at(V::xy(-1.0, 0.0)))?;
    character.walk(&world, Vec3::ZERO, 1)?;
    assert_eq!(character.position, start);
    world.set_position(lift, V::xy(0.0, 0.0))?;
    world.set_layers(lift, 2)?;
    character.walk(&world, Vec3::ZERO, 1)?;
    assert_near(character.at().x, 1.0);

    let mut left_behind = character.clone();
    world.set_position(lift, V::xy(0.5, 0.0))?;
    character.position = V::xy(30.0, 0.9);
    assert_eq!(character.go(&world, Vec3::ZERO)?.position(), V::xy(30.0, 0.9));
    world.teleport(lift, V::xy(20.0, 0.0))?;
    assert_eq!(left_behind.go(&world, Vec3::ZERO)?.ground(), None);
    assert_near(left_behind.at().x, 1.0);
    Ok(())
}

/// It keeps the lift's speed as the manual shows.
fn it_jumps_as_high_from_a_lift_of_any_speed<V: Space>() -> Result<()> {
    for platform in [V::platform(0.0)?, prism::<V>(&block([-2.0, 2.0], [-0.1, 0.0]))?] {
        for speed in [0.0, -0.1, -0.3, 0.1] {
            let mut world = world_of::<V>(&[])?;
            let lift = world.insert(Body::new(&platform))?;
            let mut character = Character::new(&Shape::capsule(0.4, 0.5)?, V::xy(0.0, 1.0));
            character.land(&world)?;
            let mut rise = 0.1;
            let mut highest = 0.0f32;
            for frame in 1..=50 {
                let deck = speed * frame as f32;
                world.set_position(lift, V::xy(0.0, deck))?;
                let moved = character.go(&world, Vec3::Y * rise)?;
                rise =
                    if moved.ground().is_some() { 0.0 } else { rise + moved.carried().to_vec3().y };
                rise -= 0.005;
                highest = highest.max(character.feet() - deck);
            }
            assert_near(highest, 1.05);
            assert!(character.ground.is_some(), "at {speed}: {character:?}");
        }
    }
    Ok(())
}

fn a_one_sided_wall_pushes_it_while_it_walks_away<V: Space>() -> Result<()> {
    for shape in shapes()? {
        for is_static in [false, true] {
            let mut world = world_of(&[prism::<V>(&floor())?])?;
            let wall = Body::new(&V::one_sided(&[(0.0, 0.0), (0.0, 3.0)])?).with_static(is_static);
            let wall = world.insert(wall)?;
            let mut character = Character::new(&shape, V::xy(0.55, 1.0));
            character.land(&world)?;
            for frame in 1..=30 {
                world.set_position(wall, V::xy(0.1 * frame as f32, 0.0))?;
                let moved = character.go(&world, vec3(0.02, -0.003, 0.0))?;
                assert_eq!(moved.hits().iter().any(|hit| hit.0 == wall), frame > 1);
            }
            assert_near(character.at().x, 3.42);

            // The same wall lets it through from behind, at its own pace.
            character.position = V::xy(2.45, 0.9);
            for frame in 1..=10 {
                character.go_unchecked(&world, vec3(0.1, -0.003, 0.0))?;
                assert_near(character.at().x, 2.45 + 0.1 * frame as f32);
            }
        }
    }
    Ok(())
}

fn a_one_sided_platform_lifts_it_while_it_rises<V: Space>() -> Result<()> {
    for shape in shapes()? {
        for is_static in [false, true] {
            let mut world = world_of::<V>(&[])?;
            let lift = world.insert(Body::new(&V::platform(0.0)?).with_static(is_static))?;
            let mut character = Character::new(&shape, V::xy(0.0, 1.0));
            for frame in 1..=30 {
                world.set_poses([(lift, V::xy(0.0, 0.1 * frame as f32))])?;
                character.go(&world, Vec3::Y * 0.02)?;
            }
            assert_near(character.feet(), 3.02);

            // One that is slower lets it through from below, at its own pace.
            character.position = V::xy(0.0, 2.0);
            for frame in 1..=30 {
                world.set_position(lift, V::xy(0.0, 3.0 + 0.02 * frame as f32))?;
                character.go_unchecked(&world, Vec3::Y * 0.1)?;
                assert_near(character.at().y, 2.0 + 0.1 * frame as f32);
            }
        }
    }
    Ok(())
}

in_2d_and_3d!(
    a_teleport_parts_it_from_its_platform,
    it_jumps_as_high_from_a_lift_of_any_speed,
    a_one_sided_wall_pushes_it_while_it_walks_away,
    a_one_sided_platform_lifts_it_while_it_rises,
    it_passes_the_seams_and_the_end_of_a_sloping_one_sided_platform,
    a_one_sided_wall_lets_it_out_and_not_in,
    it_rides_a_platform_any_way_until_that_is_gone,
    neither_a_platform_nor_a_piston_takes_it_through_a_wall,
    it_jumps_up_through_a_one_sided_platform_and_stands_on_it,
);
