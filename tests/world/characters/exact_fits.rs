//! Passages that are just as wide as the character, as in a game of tiles.

use fastrand::Rng;
use jostle::glam::{IVec3, Quat, Vec3, ivec3, vec3};
use jostle::{Pose, Result};

use super::*;

const TILE: f32 = 16.0;

/// A box and a ball that fill a tile.
fn sprites<V: Space>() -> Result<Vec<Shape<V>>> {
    let cube = Shape::cuboid(V::from_vec3(Vec3::splat(TILE / 2.0)))?;
    let hull = Shape::convex_hull(cube.triangle_mesh(3)?.vertices())?;
    Ok(vec![cube, hull, Shape::sphere(TILE / 2.0)?])
}

/// Tiles that are centred on multiples of their size: as bodies, as a compound and as its surface.
fn levels<V: Space>(is_solid: impl Fn(IVec3) -> bool) -> Result<Vec<World<V>>> {
    let cells = (0..9 * 9 * 3).map(|k| ivec3(k % 9 - 2, k / 9 % 9 - 6, k / 81 - 1));
    let cells = cells.filter(|&cell| is_solid(cell) && (V::DIM == 3 || cell.z == 0));
    let places: Vec<_> = cells.map(|cell| V::from_vec3(cell.as_vec3() * TILE)).collect();
    let tile = sprites::<V>()?.remove(0);
    let mut bodies = world_of::<V>(&[])?;
    for &place in &places {
        bodies.insert(Body::new(&tile).at(place).with_static(true))?;
    }
    let whole =
        |part: Shape<V>| world_of(&[Shape::compound(places.iter().map(|&it| (part.clone(), it)))?]);
    Ok(vec![bodies, whole(V::surface(&tile)?)?, whole(tile)?])
}

fn sprite<V: Space>(shape: &Shape<V>, position: V) -> Character<V> {
    Character { mover: Mover::default(), ..Character::new(shape, position) }
}

/// One move, which may end touching but must not be crushed.
fn squeeze<V: Space>(character: &mut Character<V>, world: &World<V>, motion: Vec3) -> Result<()> {
    assert!(!character.go_unchecked(world, motion)?.is_overlapping(), "{character:?}");
    Ok(())
}

#[track_caller]
fn assert_at<V: Space>(character: &Character<V>, place: Vec3) {
    assert!(character.at().abs_diff_eq(place, 0.01), "{character:?} is not at {place}");
}

fn it_walks_through_a_tunnel_of_its_own_size<V: Space>() -> Result<()> {
    let is_open =
        |cell: IVec3| cell.y >= 0 && !(2..5).contains(&cell.x) || (cell.y, cell.z) == (0, 0);
    for world in levels::<V>(|cell| !is_open(cell))? {
        for shape in sprites()? {
            for stride in [2.0, 0.75, 24.0] {
                let mut character = sprite(&shape, V::xy(0.0, 0.5));
                character.land(&world)?;
                for frame in 1..=(96.0 / stride) as u32 {
                    squeeze(&mut character, &world, vec3(stride, -1.0, 0.0))?;
                    assert_at(&character, Vec3::X * stride * frame as f32);
                    assert!(character.ground.is_some(), "{character:?}");
                }
                // In the tunnel it stands still, on whole pixels, and can't jump.
                squeeze(&mut character, &world, vec3(-48.0, -1.0, 0.0))?;
                let inside = character.position;
                for rise in [-1.0, 3.0, -1.0] {
                    squeeze(&mut character, &world, Vec3::Y * rise)?;
                    assert!(
                        (character.position - inside).to_vec3().length() < 1e-5,
                        "{character:?}"
                    );
                }
                assert!(character.at().y.abs() < 1e-5, "{character:?}");
            }
        }
    }
    Ok(())
}

fn it_drops_down_a_shaft_of_its_own_size<V: Space>() -> Result<()> {
    let is_shaft = |cell: IVec3| cell.x == 2 && cell.z == 0 && cell.y > -5;
    for world in levels::<V>(|cell| (cell.y < 0 || cell.x > 2) && !is_shaft(cell))? {
        for shape in sprites()? {
            // The wall behind the shaft stops it a skin short of the middle.
            let mut character = sprite(&shape, V::xy(0.0, 0.5));
            for _ in 0..100 {
                squeeze(&mut character, &world, vec3(1.7, -1.0, 0.0))?;
            }
            assert_at(&character, vec3(32.0, -64.0, 0.0));
            for _ in 0..40 {
                squeeze(&mut character, &world, Vec3::Y * 2.0)?;
            }
            assert_at(&character, vec3(32.0, 16.0, 0.0));
        }
    }
    Ok(())
}

fn seen_from_above_it_turns_into_a_passage_of_its_own_size<V: Space>() -> Result<()> {
    let is_open = |cell: IVec3| cell.z == 0 && (cell.y == 0 || cell.x == 3) && cell.x <= 3;
    for world in levels::<V>(|cell| !is_open(cell))? {
        for shape in sprites()? {
            let mut character = sprite(&shape, V::default());
            character.mover = character.mover.with_up(V::default());
            for _ in 0..60 {
                squeeze(&mut character, &world, vec3(1.3, -1.3, 0.0))?;
            }
            assert_at(&character, character.at().with_x(48.0));
            assert!(character.at().y < -25.0, "{character:?}");
        }
    }
    Ok(())
}

fn it_fits_between_one_sided_surfaces<V: Space>() -> Result<()> {
    let floor = V::one_sided(&[9.0, 4.0, 3.0, -9.0].map(|x| (x, 0.0)))?;
    let roof = V::one_sided(&[(2.0, 5.0), (2.0, 1.8), (3.5, 1.8), (6.0, 1.8)])?;
    let world = world_of(&[floor, roof])?;
    for shape in shapes()? {
        let mut character = Character::new(&shape, V::xy(0.0, 1.0));
        character.land(&world)?;
        for frame in 1..=70 {
            squeeze(&mut character, &world, vec3(0.1, -0.003, 0.0))?;
            assert_near(character.at().x, 0.1 * frame as f32);
            assert!(character.ground.is_some(), "{character:?}");
            assert_near(character.feet(), 0.0);
        }
    }
    Ok(())
}

fn it_does_not_enter_a_tunnel_that_is_a_little_too_low<V: Space>() -> Result<()> {
    // It is short by a quarter of a skin, which only the capsule and the box measure exactly.
    let world = world_of(&[prism::<V>(&floor())?, prism(&block([1.0, 9.0], [1.79995, 3.0]))?])?;
    for shape in shapes()?.iter().take(2) {
        let mut character = Character::new(shape, V::xy(0.0, 1.0));
        character.land(&world)?;
        character.walk(&world, Vec3::X * 0.07, 30)?;
        assert!(character.at().x < 1.0, "{character:?}");
    }
    Ok(())
}

#[test]
fn it_fits_a_turned_passage() -> Result<()> {
    let turn = Quat::from_scaled_axis(vec3(0.7, -0.4, 2.0));
    let cube = Shape::cuboid(Vec3::splat(0.35))?;
    let mut world = world_of::<Vec3>(&[])?;
    for k in 0..40 {
        let side = [Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z][k % 4];
        let place = turn * (Vec3::X * (2 + k / 4) as f32 + side) * 0.7;
        world.insert(Body::new(&cube).at(Pose::new(place, turn)))?;
    }
    let mover = Mover::default().with_up(Vec3::ZERO);
    for shape in [cube.clone(), Shape::sphere(0.35)?] {
        let mut position = Vec3::ZERO;
        for _ in 0..100 {
            let posed = shape.at(Pose::new(position, turn))?;
            position =
                mover.move_shape(&world.query(), &posed, turn * Vec3::X * 0.1, None)?.position();
        }
        assert_near(position.distance(turn * Vec3::X * 10.0), 0.0);
    }
    Ok(())
}

/// With no steps, a box must go as one does that is moved a pixel at a time: up, across, then down.
fn it_goes_through_a_maze_as_a_whole_pixel_mover_does<V: Space>() -> Result<()> {
    let shape = sprites::<V>()?.remove(0);
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let walls: Vec<_> = (0..9 * 9 * 3).map(|_| rng.u8(..10) < 3).collect();
        let is_solid = |cell: IVec3| {
            let is_border = [-2, 6].contains(&cell.x) || [-6, 2].contains(&cell.y);
            let place = (cell + ivec3(2, 6, 1)).dot(ivec3(1, 9, 81));
            is_border || (cell != IVec3::ZERO && walls[place as usize])
        };
        let is_free = |at: IVec3| {
            let corners = [(0, 0), (0, 15), (15, 0), (15, 15)].map(|(x, y)| at + ivec3(x, y, 0));
            !corners.into_iter().any(|corner| is_solid(corner.div_euclid(IVec3::splat(16))))
        };
        let world = levels::<V>(is_solid)?.remove(0);
        let mut character = sprite(&shape, V::default());
        character.mover = character.mover.with_step_height(0.0).with_snap_distance(0.0);
        let mut pixel = IVec3::ZERO;
        for _ in 0..100 {
            let motion = ivec3(2 * rng.i32(-2..=2), 4 * rng.i32(-2..=1), 0);
            let passes =
                [IVec3::Y * motion.y.max(0), IVec3::X * motion.x, IVec3::Y * motion.y.min(0)];
            for _ in 0..12 {
                for pass in passes {
                    for _ in 0..pass.abs().element_sum() {
                        pixel += pass.signum() * i32::from(is_free(pixel + pass.signum()));
                    }
                }
                squeeze(&mut character, &world, motion.as_vec3())?;
                assert_at(&character, pixel.as_vec3());
            }
        }
    }
    Ok(())
}

in_2d_and_3d!(
    it_goes_through_a_maze_as_a_whole_pixel_mover_does,
    it_walks_through_a_tunnel_of_its_own_size,
    it_drops_down_a_shaft_of_its_own_size,
    seen_from_above_it_turns_into_a_passage_of_its_own_size,
    it_fits_between_one_sided_surfaces,
    it_does_not_enter_a_tunnel_that_is_a_little_too_low,
);
