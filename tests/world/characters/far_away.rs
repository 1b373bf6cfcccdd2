//! Characters far from the origin, where single-precision positions are coarse.

use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Pose, Result};

use super::*;

/// Positions are 4 mm apart here.
const FAR: f32 = 50_000.0;

fn level_at<V: Space>(level: &[Profile], place: Vec3) -> Result<World<V>> {
    let mut world = world_of::<V>(&[])?;
    for profile in level {
        world.insert(Body::new(&prism(profile)?).at(V::from_vec3(place)).with_static(true))?;
    }
    Ok(world)
}

fn it_keeps_to_the_floor_and_out_of_a_wall<V: Space>() -> Result<()> {
    let tiles = (-2..6).map(|k| block([k as f32, k as f32 + 1.0], [-1.0, 0.0]));
    let level: Vec<_> =
        tiles.chain([block([2.0, 6.0], [0.0, 0.25]), block([5.0, 6.0], [0.0, 9.0])]).collect();
    let place = vec3(FAR, 0.0, -FAR);
    let world = level_at::<V>(&level, place)?;
    for shape in shapes()? {
        let mut character = Character::new(&shape, V::from_vec3(place + Vec3::Y));
        character.land(&world)?;
        character.walk(&world, Vec3::X * 0.0625, 20)?;
        assert_eq!(character.at().x, FAR + 1.25);
        assert_near(character.feet(), 0.0);
        character.walk(&world, vec3(0.03, 0.0, 0.01), 130)?;
        assert_near(character.feet(), 0.25);
        assert!((character.at().x - FAR - 4.6).abs() < 0.008, "{character:?}");
    }
    Ok(())
}

fn it_climbs_a_slope_and_stands_still_on_it<V: Space>() -> Result<()> {
    for place in [vec3(FAR, 0.0, FAR), Vec3::splat(-FAR)] {
        let world = level_at::<V>(&[ramp(35.0)], place)?;
        for shape in shapes()? {
            let mut character = Character::new(&shape, V::from_vec3(place + vec3(1.0, 2.5, 0.0)));
            character.land(&world)?;
            for stride in [0.011, 0.07, -0.03] {
                let start = character.at().x;
                character.walk(&world, Vec3::X * stride, 20)?;
                assert!((character.at().x - start - 20.0 * stride).abs() < 0.08, "{character:?}");
                character.walk(&world, Vec3::ZERO, 3)?;
                let rest = character.position;
                character.walk(&world, Vec3::ZERO, 20)?;
                assert_eq!(character.position, rest);
            }
        }
    }
    Ok(())
}

#[test]
fn it_slides_along_a_slanting_wall_of_tiles() -> Result<()> {
    let place = vec3(FAR, 0.0, FAR);
    let turn = Quat::from_rotation_y(0.6);
    let tile = Shape::cuboid(vec3(0.5, 2.0, 0.5))?;
    let mut world = world_of(&[Shape::half_space(Vec3::Y)?])?;
    for k in 0..20u8 {
        let pose = Pose::new(place + turn * vec3(k.into(), 0.0, 1.2), turn);
        world.insert(Body::new(&tile).at(pose).with_static(true))?;
    }
    for shape in shapes()? {
        let mut character = Character::new(&shape, place + Vec3::Y);
        character.land(&world)?;
        for _ in 0..150 {
            let start = character.position;
            character.walk(&world, turn * vec3(0.1, 0.0, 0.05), 1)?;
            let along = (turn.inverse() * (character.position - start)).x;
            assert!((along - 0.1).abs() < 0.006, "{character:?} has gone {along}");
        }
    }
    Ok(())
}

fn it_lands_on_a_plane_at_any_distance<V: Space>() -> Result<()> {
    let world = world_of(&[Shape::half_space(V::xy(0.0, 1.0))?])?;
    for shape in shapes()? {
        for distance in [FAR, 1e9, 1e13, 1e17] {
            let mut character = Character::new(&shape, V::xy(distance, 2.0));
            for _ in 0..10 {
                character.go_unchecked(&world, vec3(-0.1, -0.25, 0.0))?;
            }
            assert!(character.ground.is_some(), "{character:?}");
            assert_near(character.feet(), 0.0);
        }
    }
    Ok(())
}

fn it_walks_on_a_floor_that_reaches_from_the_origin<V: Space>() -> Result<()> {
    let slab = Shape::<V>::cuboid(V::from_vec3(vec3(2.0 * FAR, 1.0, 2.0 * FAR)))?;
    for floor in [V::surface(&slab)?, slab] {
        let mut world = world_of::<V>(&[])?;
        world.insert(Body::new(&floor).at(V::xy(0.0, -1.0)))?;
        for shape in shapes()? {
            let mut character = Character::new(&shape, V::from_vec3(vec3(FAR, 1.0, FAR - 1.0)));
            for _ in 0..40 {
                let moved = character.go_unchecked(&world, vec3(0.0625, -0.2, 0.125))?;
                assert!(moved.ground().is_some(), "{character:?}");
                assert_near(character.feet(), 0.0);
            }
            assert_eq!(character.at().x, FAR + 2.5);
        }
    }
    Ok(())
}

in_2d_and_3d!(
    it_keeps_to_the_floor_and_out_of_a_wall,
    it_climbs_a_slope_and_stands_still_on_it,
    it_lands_on_a_plane_at_any_distance,
    it_walks_on_a_floor_that_reaches_from_the_origin,
);
