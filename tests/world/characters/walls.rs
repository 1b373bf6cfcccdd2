//! Walls, ceilings and bad input.

use jostle::Result;
use jostle::glam::{Vec3, vec3};

use super::*;

fn it_passes_a_corridor_of_tiles_with_a_millimetre_to_spare<V: Space>() -> Result<()> {
    // Along x it is a low tunnel, and along y a shaft.
    let tiles =
        |side: [f32; 2]| (0..8u8).map(move |k| (side, [k, k + 1].map(|k| 0.5 * f32::from(k))));
    let roof = tiles([1.801, 3.0]).chain(tiles([-1.0, 0.0])).map(|(y, x)| block(x, y));
    in_every_way::<V>(&roof.collect::<Vec<_>>(), (0.2, 0.0005), |world, character| {
        character.land(world)?;
        character.walk(world, Vec3::X * 0.07, 50)?;
        assert_near(character.at().x, 3.7);
        Ok(())
    })?;
    let shaft = tiles([0.4005, 1.0]).chain(tiles([-1.0, -0.4005])).map(|(x, y)| block(x, y));
    in_every_way::<V>(&shaft.collect::<Vec<_>>(), (0.0, 4.5), |world, character| {
        character.mover = character.mover.with_up(V::default());
        for frame in 0..50 {
            let lean = if frame < 20 { 0.0 } else { [0.05, -0.05, 0.0][frame % 3] };
            character.go(world, vec3(lean, -0.1, 0.0))?;
        }
        assert_near(character.feet(), -0.5);
        Ok(())
    })
}

#[test]
fn it_enters_a_corridor_with_a_millimetre_to_spare_and_walks_against_its_walls() -> Result<()> {
    let wall = Shape::cuboid(vec3(0.5, 2.0, 0.25))?;
    let places =
        (0..16u8).map(|k| vec3([0.9005, -0.9005][usize::from(k % 2)], 0.0, f32::from(k / 2) * 0.5));
    let walls = Shape::compound(places.map(|place| (wall.clone(), place)))?;
    for walls in [Vec3::surface(&walls)?, walls] {
        let world = world_of(&[walls, prism(&floor())?])?;
        for shape in shapes()? {
            let is_round = !matches!(shape.kind(), jostle::ShapeKind::Cuboid { .. });
            let mut character = Character::new(&shape, vec3(0.1 * f32::from(is_round), 1.0, -1.0));
            character.land(&world)?;
            character.walk(&world, Vec3::Z * 0.05, 30)?;
            let inside = character.at().z;
            assert!(inside > 0.3, "{character:?}");
            for lean in [0.05, -0.05, 0.001, 0.0] {
                character.walk(&world, vec3(lean, 0.0, 0.05), 12)?;
            }
            assert_near(character.at().z, inside + 2.4);
        }
    }
    Ok(())
}

#[test]
fn it_slides_into_a_sharp_corner_rests_there_and_walks_out() -> Result<()> {
    let walls = [vec3(-0.2, 0.0, 1.0), vec3(-0.2, 0.0, -1.0), Vec3::Y].map(Shape::half_space);
    let world = world_of(&walls.into_iter().collect::<Result<Vec<_>>>()?)?;
    for shape in shapes()? {
        let mut character = Character::new(&shape, vec3(-5.0, 1.0, 0.3));
        character.land(&world)?;
        character.walk(&world, vec3(0.1, 0.0, 0.01), 50)?;
        let corner = character.position;
        assert_near(corner.z, 0.0);
        character.walk(&world, vec3(0.1, 0.0, 0.01), 10)?;
        assert_eq!(character.position, corner);
        character.walk(&world, Vec3::X * -0.1, 1)?;
        assert_near(character.at().x, corner.x - 0.1);
    }
    Ok(())
}

fn it_reports_what_it_hits_and_stops_at_a_thin_wall_at_any_speed<V: Space>() -> Result<()> {
    let level = [floor(), block([15.0, 15.001], [0.0, 9.0]), block([-20.0, 20.0], [3.0, 4.0])];
    in_every_way::<V>(&level, (0.0, 0.5), |world, character| {
        let moved = character.go(world, vec3(800.0, 5.0, 0.0))?;
        let [(_, ceiling), (wall, hit)] = moved.hits() else { panic!("{moved:?}") };
        assert_near(ceiling.normal().to_vec3().y, -1.0);
        assert_near(ceiling.distance(), 0.7);
        assert_near(hit.normal().to_vec3().x, -1.0);
        assert_near(hit.distance(), 0.7 + 14.6);
        assert_near(hit.point().to_vec3().x, 15.0);
        assert_eq!(wall.index() + hit.part() as usize * usize::from(world.len() == 1), 1);
        Ok(())
    })
}

#[test]
fn it_falls_through_a_hole_in_a_height_field_into_a_cave() -> Result<()> {
    let mut heights = [[Some(0.0); 7]; 7];
    heights[3][3] = None;
    let field = Shape::height_field(&heights, Vec2::ONE)?.with_ground_depth(0.1)?;
    let world = world_of(&[field, prism(&block([0.0, 6.0], [-4.0, -3.0]))?])?;
    for shape in shapes()? {
        let mut character = Character::new(&shape, vec3(3.0, 0.0, 3.0));
        character.go(&world, Vec3::X)?;
        assert_near(character.at().x, 3.6);
        character.land(&world)?;
        character.walk(&world, Vec3::X * 0.1, 15)?;
        character.go(&world, Vec3::Y * 2.0)?;
        assert_near(character.feet(), -1.8);
    }
    Ok(())
}

fn sensors_and_bodies_outside_the_query_do_not_stop_it<V: Space>() -> Result<()> {
    let (mut world, ball) = (world_of::<V>(&[])?, Shape::sphere(0.5)?);
    world.insert(crate::ball(2.0).with_sensor(true))?;
    let [own, _, wall] = crate::insert(&mut world, [0.0, 4.0, 6.0].map(crate::ball));
    let (own, accepts) = ([own], |body: jostle::BodyId| body.index() != 2);
    let query = world.query().excluding(&own).with_predicate(&accepts);
    let moved =
        Mover::default().move_shape(&query, &ball.at(V::default())?, V::xy(9.0, 0.0), None)?;
    assert_eq!(moved.hits()[0].0, wall);
    assert_near(moved.position().to_vec3().x, 5.0);
    Ok(())
}

fn bad_input_is_refused_by_name<V: Space>() -> Result<()> {
    let (world, ball) = (world_of::<V>(&[])?, Shape::sphere(0.5)?);
    let (usual, still) = (Mover::<V>::default(), V::default());
    for (mover, shape, motion, field) in [
        (usual, &ball, V::xy(f32::NAN, 0.0), "motion"),
        (usual, &ball, V::xy(501.0, 0.0), "motion"),
        (usual.with_up(V::xy(0.0, f32::INFINITY)), &ball, still, "up"),
        (usual.with_max_slope(45.0), &ball, still, "max_slope"),
        (usual.with_step_height(-1.0), &ball, still, "step_height"),
        (usual.with_snap_distance(f32::NAN), &ball, still, "snap_distance"),
        (usual, &Shape::sphere(0.0)?, still, "shape"),
        (usual, &Shape::half_space(V::xy(0.0, 1.0))?, still, "shape"),
        (usual, &Shape::compound([(ball.clone(), still)])?, still, "shape"),
    ] {
        let error = mover.move_shape(&world.query(), &shape.at(still)?, motion, None).unwrap_err();
        assert_eq!(error.field(), Some(field));
    }
    Ok(())
}

in_2d_and_3d!(
    it_passes_a_corridor_of_tiles_with_a_millimetre_to_spare,
    it_reports_what_it_hits_and_stops_at_a_thin_wall_at_any_speed,
    sensors_and_bodies_outside_the_query_do_not_stop_it,
    bad_input_is_refused_by_name,
);
