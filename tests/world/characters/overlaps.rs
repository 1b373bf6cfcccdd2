//! Characters that start in something.

use jostle::Result;
use jostle::glam::{Vec3, ivec3, vec3};

use super::*;

fn it_gets_out_of_an_overlap_the_short_way<V: Space>() -> Result<()> {
    let level = [
        block([-9.0, 0.0], [-3.0, 0.0]),
        block([0.0, 9.0], [-3.0, 0.0]),
        block([0.3, 9.0], [0.0, 5.0]),
    ];
    for depth in [0.0, 0.01, 0.35] {
        in_every_way::<V>(&level, (0.0, -depth), |world, character| {
            let moved = character.go(world, Vec3::ZERO)?;
            assert!(moved.ground().is_some(), "from {depth} deep: {moved:?}");
            assert_near(character.feet(), 0.0);
            assert_near(character.at().x, -0.1);
            Ok(())
        })?;
    }
    Ok(())
}

fn it_gets_out_from_deep_in_a_wall_of_bodies_or_parts<V: Space>() -> Result<()> {
    let brick = Shape::<V>::cuboid(V::from_vec3(Vec3::ONE))?;
    let cell = |k: i32| V::from_vec3(2.0 * ivec3(k % 5, k / 5 % 5, k / 25).as_vec3());
    let cells = (0..5i32.pow(V::DIM as u32)).map(cell);
    let mut bodies = world_of::<V>(&[])?;
    for cell in cells.clone() {
        bodies.insert(Body::new(&brick).at(cell).with_static(true))?;
    }
    for world in [bodies, world_of(&[Shape::compound(cells.map(|cell| (brick.clone(), cell)))?])?] {
        for shape in shapes()? {
            Character::new(&shape, V::from_vec3(vec3(4.1, 4.0, 3.8))).go(&world, Vec3::ZERO)?;
        }
    }
    Ok(())
}

#[test]
fn it_gets_out_of_a_height_field_a_solid_mesh_and_voxels_from_any_depth() -> Result<()> {
    let cube = Shape::cuboid(Vec3::splat(8.0))?.triangle_mesh(3)?;
    let cells = (0..16 * 16 * 16).map(|k| ivec3(k % 16, k / 16 % 16, k / 256) - 8);
    let field = Shape::height_field(&[[8.0; 17]; 17], Vec2::ONE)?;
    for solid in [
        Shape::compound([(field, vec3(-8.0, 0.0, -8.0))])?,
        Shape::solid_mesh(cube.vertices(), cube.triangles())?,
        Shape::voxels(&cells.collect::<Vec<_>>(), 1.0)?,
    ] {
        let world = world_of(&[solid])?;
        for shape in shapes()? {
            for depth in [0.1, 0.7, 1.0, 1.7, 5.0] {
                let mut character = Character::new(&shape, vec3(0.3, 8.9 - depth, 0.1));
                assert!(character.go(&world, Vec3::ZERO)?.ground().is_some(), "{character:?}");
                assert_near(character.position.distance(vec3(0.3, 8.9, 0.1)), 0.0);
            }
        }
    }
    Ok(())
}

fn it_leaves_a_block_without_going_through_the_floor<V: Space>() -> Result<()> {
    let thin = prism::<V>(&block([-20.0, 20.0], [-0.05, 0.0]))?;
    let floors = [V::surface(&thin)?, thin, prism(&floor())?, Shape::half_space(V::xy(0.0, 1.0))?];
    for (floor, bottom) in floors.iter().flat_map(|it| [0.8, 0.3, 0.0].map(|bottom| (it, bottom))) {
        let block = prism::<V>(&block([-3.0, 2.0], [bottom, 6.0]))?;
        let mut worlds = vec![world_of(&[floor.clone(), block.clone()])?];
        if let Ok(whole) = Shape::compound([floor, &block].map(|it| (it.clone(), V::default()))) {
            worlds.push(world_of(&[whole])?);
        }
        for world in &worlds {
            for shape in shapes()? {
                for feet in [0.05, 0.0, -0.02] {
                    let mut character = Character::new(&shape, V::xy(0.0, HALF.y + feet));
                    println!(
                        "{character:?} under {bottom} on {floor:?}, in {} bodies",
                        world.len()
                    );
                    character.go(world, Vec3::NEG_Y * 0.1)?;
                    assert_near(character.feet(), 0.0);
                    assert_near(character.at().x, 2.4);
                }
            }
        }
    }
    Ok(())
}

fn with_no_way_out_it_stays_in_the_room_and_says_so<V: Space>() -> Result<()> {
    let room = V::surface(&Shape::cuboid(V::from_vec3(Vec3::splat(2.0)))?)?;
    let world = world_of(&[room, Shape::cuboid(V::from_vec3(Vec3::splat(1.7)))?])?;
    for shape in shapes()? {
        let mut character = Character::new(&shape, V::xy(0.2, -1.0));
        for _ in 0..10 {
            assert!(character.go_unchecked(&world, Vec3::NEG_Y * 0.01)?.is_overlapping());
            assert!((character.at().abs() + HALF).max_element() <= 2.0, "{character:?}");
        }
    }
    Ok(())
}

fn no_heap_of_blocks_presses_it_into_the_floor<V: Space>() -> Result<()> {
    let shapes = shapes::<V>()?;
    for seed in 0..600 {
        let mut chance = crate::chance::Chance::new(seed);
        let thickness = [0.02, 0.4, 4.0][seed as usize % 3];
        let mut world = world_of(&[prism::<V>(&block([-20.0, 20.0], [-thickness, 0.0]))?])?;
        for _ in 0..3 {
            let block = Shape::cuboid(V::from_vec3(chance.point::<Vec3>(2.5).abs() + 0.1))?;
            let pose = chance.pose::<V>(1.5);
            let pose = pose.with_position(pose.position() + V::xy(0.0, 1.5));
            world.insert(Body::new(&block).at(pose).with_static(true))?;
        }
        let mut character = Character::new(&shapes[seed as usize % 2], V::xy(0.0, HALF.y - 0.02));
        for _ in 0..3 {
            character.go_unchecked(&world, Vec3::NEG_Y * 0.003)?;
        }
        assert!(character.feet() > -0.05, "with seed {seed}: {character:?}");
    }
    Ok(())
}

fn its_hits_name_what_shoved_it<V: Space>() -> Result<()> {
    for shape in shapes()? {
        for depth in [0.0001, 0.05, 0.3] {
            let mut world = world_of(&[prism::<V>(&floor())?])?;
            let piston = prism::<V>(&block([-9.0, depth - HALF.x], [0.0, 9.0]))?;
            let piston = world.insert(Body::new(&piston))?;
            let moved = Character::new(&shape, V::xy(0.0, 1.0)).go(&world, Vec3::X * 0.1)?;
            let [(body, hit)] = moved.hits() else { panic!("{moved:?}") };
            assert_eq!((*body, hit.distance()), (piston, 0.0));
            assert_near(hit.normal().to_vec3().x, 1.0);
            assert_near(hit.point().to_vec3().x, depth - HALF.x);
        }
    }
    Ok(())
}

in_2d_and_3d!(
    it_gets_out_of_an_overlap_the_short_way,
    it_gets_out_from_deep_in_a_wall_of_bodies_or_parts,
    it_leaves_a_block_without_going_through_the_floor,
    with_no_way_out_it_stays_in_the_room_and_says_so,
    no_heap_of_blocks_presses_it_into_the_floor,
    its_hits_name_what_shoved_it,
);
