//! Slopes, steps and ledges.

use jostle::Result;
use jostle::glam::{Quat, Vec3, vec3};

use super::*;

fn it_stands_still_on_a_gentle_slope<V: Space>() -> Result<()> {
    for degrees in [27.0, 45.0] {
        in_every_way::<V>(&[ramp(degrees)], (4.0, 6.0), |world, character| {
            character.land(world)?;
            let (start, normal) = (character.position, character.ground.unwrap().normal());
            assert_eq!(character.at().x, 4.0);
            assert_near(normal.to_vec3().y, degrees.to_radians().cos());
            for gravity in [0.0, 1e-5, 0.003, 2.0].repeat(10) {
                assert!(character.go(world, Vec3::NEG_Y * gravity)?.ground().is_some());
            }
            assert_eq!(character.position, start);
            Ok(())
        })?;
    }
    Ok(())
}

fn it_keeps_its_speed_and_its_footing_over_a_hill<V: Space>() -> Result<()> {
    let hill = vec![(0.0, 0.0), (6.0, 0.0), (3.0, 2.5)];
    in_every_way::<V>(&[floor(), hill], (-1.0, 0.0), |world, character| {
        character.land(world)?;
        character.walk(world, vec3(0.1, 0.0, 0.02), 80)?;
        assert_near(character.at().x, 7.0);
        assert_near(character.feet(), 0.0);
        Ok(())
    })
}

fn it_does_not_climb_a_steep_slope_and_slides_down_one<V: Space>() -> Result<()> {
    for degrees in [47.0, 70.0] {
        in_every_way::<V>(&[floor(), ramp(degrees)], (-1.0, 0.0), |world, character| {
            character.land(world)?;
            character.walk(world, vec3(0.1, 0.0, 0.05), 30)?;
            assert_near(character.feet(), 0.0);
            assert_near(character.at().z, if V::DIM == 3 { 1.5 } else { 0.0 });

            (character.position, character.ground) = (V::xy(1.0, 6.0), None);
            character.land(world)?;
            assert_near(character.feet(), 0.0);
            Ok(())
        })?;
    }
    Ok(())
}

fn it_climbs_stairs_at_any_speed_and_keeps_to_them_going_down<V: Space>() -> Result<()> {
    let stair = |k: u8| block([0.35 * f32::from(k), 9.0], [0.0, 0.25 * f32::from(k + 1)]);
    let level: Vec<_> = (0..4).map(stair).chain([floor()]).collect();
    for frames in [7, 30, 150] {
        in_every_way::<V>(&level, (-1.0, 0.0), |world, character| {
            let stride = Vec3::X * 3.0 / frames as f32;
            character.mover = character.mover.with_snap_distance(0.6);
            character.land(world)?;
            character.walk(world, stride, frames + 2)?;
            assert_near(character.feet(), 1.0);
            assert!(character.at().x > 1.9);
            character.walk(world, -stride, frames + 2)?;
            assert_near(character.feet(), 0.0);
            Ok(())
        })?;
    }
    Ok(())
}

fn it_climbs_a_step_of_its_step_height_and_no_higher<V: Space>() -> Result<()> {
    for (height, reached) in [(0.3, 0.3), (0.31, 0.0), (0.55, 0.0)] {
        let level = [floor(), block([0.0, 9.0], [0.0, height])];
        in_every_way::<V>(&level, (-1.0, 0.0), |world, character| {
            character.land(world)?;
            character.walk(world, Vec3::X * 0.07, 25)?;
            assert_near(character.feet(), reached);
            Ok(())
        })?;
    }
    Ok(())
}

fn it_climbs_a_bevelled_step_a_thin_board_and_a_sill_under_a_lintel<V: Space>() -> Result<()> {
    let bevelled = vec![(0.0, 0.0), (1.0, 0.0), (1.0, 0.25), (0.01, 0.25), (0.0, 0.22)];
    let board = block([3.0, 3.01], [0.0, 0.25]);
    let door = [block([5.0, 5.5], [0.0, 0.15]), block([5.0, 5.5], [2.0, 4.0])];
    let level = [&[floor(), bevelled, board], &door[..]].concat();
    in_every_way::<V>(&level, (-1.0, 0.0), |world, character| {
        character.land(world)?;
        character.walk(world, Vec3::X * 0.05, 160)?;
        assert!(character.at().x > 6.9, "{character:?}");
        Ok(())
    })
}

fn it_falls_off_a_cliff_and_leaves_the_ground_to_jump<V: Space>() -> Result<()> {
    let level = [floor(), block([-9.0, 0.0], [0.0, 2.0])];
    in_every_way::<V>(&level, (-1.0, 2.0), |world, character| {
        character.land(world)?;
        assert_eq!(character.go(world, Vec3::Y * 0.01)?.ground(), None);
        assert_near(character.feet(), 2.01);
        character.land(world)?;
        assert_eq!(character.go(world, Vec3::X * 2.0)?.ground(), None);
        assert_near(character.feet(), 2.0);
        Ok(())
    })
}

fn it_stands_in_a_crease_of_steep_slopes_and_walks_along_it<V: Space>() -> Result<()> {
    in_every_way::<V>(&[ramp(60.0), ramp(-70.0)], (0.3, 4.0), |world, character| {
        character.land(world)?;
        assert_near(character.ground.unwrap().normal().to_vec3().y, 1.0);
        let start = character.at();
        character.walk(world, vec3(0.05, 0.0, 0.1), 20)?;
        assert_near(character.at().y, start.y);
        assert_near(character.at().z, if V::DIM == 3 { 2.0 } else { 0.0 });
        Ok(())
    })
}

fn a_motion_along_or_into_a_slope_keeps_the_ground<V: Space>() -> Result<()> {
    let hill = vec![(0.0, 0.0), (9.0, 0.0), (9.0, 2.0), (4.0, 2.0)];
    for gravity in [0.0, 0.003] {
        in_every_way::<V>(std::slice::from_ref(&hill), (1.0, 1.5), |world, character| {
            character.land(world)?;
            for _ in 0..50 {
                let normal = character.ground.unwrap().normal().to_vec3();
                let stride = (Vec3::X * 0.1).reject_from(normal) - Vec3::Y * gravity;
                let start = character.at();
                assert!(character.go(world, stride)?.ground().is_some(), "{character:?}");
                assert_near(character.at().x - start.x, stride.x);
            }
            assert_near(character.feet(), 2.0);
            Ok(())
        })?;
    }
    in_every_way::<V>(&[hill], (1.0, 1.5), |world, character| {
        character.land(world)?;
        character.ground = None;
        assert!(character.go(world, vec3(0.1, 0.05, 0.0))?.ground().is_some());
        assert_eq!(character.go(world, vec3(0.1, 0.06, 0.0))?.ground(), None);
        Ok(())
    })
}

fn a_flat_jump_leaves_the_edge_of_a_step<V: Space>() -> Result<()> {
    let world = world_of(&[prism::<V>(&block([0.0, 9.0], [-1.0, 0.0]))?])?;
    let mut character = Character::new(&Shape::capsule(0.4, 0.5)?, V::xy(-0.27, 1.0));
    character.land(&world)?;
    assert_eq!(character.go(&world, vec3(0.15, 0.07, 0.0))?.ground(), None);
    Ok(())
}

fn a_round_base_climbs_no_more_than_its_step_height<V: Space>() -> Result<()> {
    let heights = [(0.0, 0.01), (0.0, 0.1), (0.05, 0.05), (0.05, 0.06), (0.05, 0.11)];
    for (step_height, height) in heights {
        let level = [floor(), block([0.0, 9.0], [0.0, height])];
        for stride in [0.004, 0.03, 0.3] {
            in_every_way::<V>(&level, (-0.5, 0.0), |world, character| {
                character.mover = character.mover.with_step_height(step_height);
                character.land(world)?;
                character.walk(world, vec3(stride, 0.0, 0.3 * stride), (1.2 / stride) as u32)?;
                assert_near(character.feet(), if height <= step_height { height } else { 0.0 });
                assert_near(character.at().z, if V::DIM == 3 { 0.36 } else { 0.0 });
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn with_no_step_height_it_still_climbs_slopes<V: Space>() -> Result<()> {
    let short = vec![(0.0, 0.0), (9.0, 0.0), (9.0, 0.05), (0.1, 0.05)];
    let long = vec![(1.0, 0.05), (9.0, 0.05), (9.0, 1.0), (2.2, 1.0)];
    in_every_way::<V>(&[floor(), short, long], (-1.0, 0.0), |world, character| {
        character.mover = character.mover.with_step_height(0.0);
        character.land(world)?;
        character.walk(world, Vec3::X * 0.05, 80)?;
        assert_near(character.at().x, 3.0);
        assert_near(character.feet(), 1.0);
        Ok(())
    })
}

#[test]
fn up_may_point_any_way_far_from_the_origin_and_at_any_scale() -> Result<()> {
    let turn = Quat::from_scaled_axis(vec3(0.7, -0.4, 2.0));
    for (scale, origin) in [(1.0, Vec3::splat(3000.0)), (1e-6, Vec3::ZERO), (1e9, Vec3::ZERO)] {
        let mut world = World::new(Backend::cpu())?;
        for profile in [floor(), block([0.0, 9.0], [0.0, 0.25])] {
            let part = prism::<Vec3>(&profile)?.scaled(Vec3::splat(scale))?;
            world.insert(Body::new(&part).at(jostle::Pose::new(origin, turn)))?;
        }
        let start = origin + turn * vec3(-1.0, 0.91, 0.0) * scale;
        let mut ball = Character::new(&Shape::sphere(0.9 * scale)?, start);
        ball.mover = Mover::default().with_up(turn * Vec3::Y * 3.0);
        for _ in 0..30 {
            assert!(ball.go(&world, turn * vec3(0.1, -0.02, 0.0) * scale)?.ground().is_some());
        }
        let end = turn.inverse() * (ball.position - origin) / scale;
        assert!(end.abs_diff_eq(vec3(2.0, 1.15, 0.0), 0.01), "{end}");
    }
    Ok(())
}

in_2d_and_3d!(
    a_motion_along_or_into_a_slope_keeps_the_ground,
    a_flat_jump_leaves_the_edge_of_a_step,
    a_round_base_climbs_no_more_than_its_step_height,
    with_no_step_height_it_still_climbs_slopes,
    it_stands_still_on_a_gentle_slope,
    it_keeps_its_speed_and_its_footing_over_a_hill,
    it_does_not_climb_a_steep_slope_and_slides_down_one,
    it_climbs_stairs_at_any_speed_and_keeps_to_them_going_down,
    it_climbs_a_step_of_its_step_height_and_no_higher,
    it_climbs_a_bevelled_step_a_thin_board_and_a_sill_under_a_lintel,
    it_falls_off_a_cliff_and_leaves_the_ground_to_jump,
    it_stands_in_a_crease_of_steep_slopes_and_walks_along_it,
);
