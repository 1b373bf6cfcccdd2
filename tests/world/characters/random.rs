//! A million frames of walking, running and jumping at random.

use std::f32::consts::TAU;

use fastrand::Rng;
use jostle::glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles, ivec2, ivec3, vec2, vec3};
use jostle::{CastOptions, Pose, Ray, Result, Shape2, Shape3};

use super::*;

/// Levels reach this far from the origin, and walls keep a character a metre within that.
const REACH: f32 = 8.0;

/// A character starts anew after this many frames.
const LIFE: u32 = 1000;

/// Hills with slopes of up to 70°.
fn height(Vec2 { x, y: z }: Vec2) -> f32 {
    let wave = |length: f32| (x / length).sin() * (z / length + 1.0).cos();
    1.2 * wave(2.3) + 0.45 * wave(0.5) * (0.4 * x + 1.0).sin().max(0.0) + 0.05 * wave(0.17)
}

/// Terraces of cells of 0.25, some of them one step high and some more, with blocks in the air.
fn is_solid(cell: IVec3) -> bool {
    let patch = cell.xz().div_euclid(IVec2::splat(3));
    let top = (height(patch.as_vec2() * 0.75) * 3.0) as i32;
    let has_block = (patch.x * 5 + patch.y * 3).rem_euclid(11) == 0;
    (-7..=top).contains(&cell.y) || (has_block && cell.y == top + 8 + patch.x.rem_euclid(3))
}

/// Turned boxes, balls and hulls that lie about in the ground.
fn rubble<V: Space>(count: usize) -> Result<Shape<V>> {
    let mut chance = crate::chance::Chance::new(3);
    let part = |k: usize| {
        let shape = match k % 4 {
            0 => Shape::convex_hull(&[(); 8].map(|()| chance.point(0.9)))?,
            1 => Shape::capsule(0.2, 0.8)?,
            _ => Shape::cuboid(V::from_vec3(chance.point::<Vec3>(0.9).abs()))?,
        };
        let pose: Pose<V> = chance.pose(REACH);
        let place = pose.position().to_vec3();
        Ok((shape, pose.with_position(V::from_vec3(place.with_y(height(place.xz()))))))
    };
    Shape::compound((0..count).map(part).collect::<Result<Vec<_>>>()?)
}

fn roam<V: Space>(level: &[Shape<V>], frames: u32) -> Result<()> {
    let mut world = world_of(level)?;
    for inward in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].into_iter().take(2 * V::DIM - 2) {
        let wall = Shape::half_space(V::from_vec3(inward))?;
        world.insert(Body::new(&wall).at(V::from_vec3(inward * (1.0 - REACH))))?;
    }
    let (shapes, mut rng) = (shapes::<V>()?, Rng::with_seed(frames.into()));
    for life in 0..(frames / LIFE) as usize {
        // Capsules and boxes are what games use, and take the least time.
        let shape = &shapes[if life % 8 == 7 { life / 8 % shapes.len() } else { life % 2 }];
        let start = vec3(rng.f32() * 12.0 - 6.0, 5.5, rng.f32() * 12.0 - 6.0);
        live(&world, Character::new(shape, V::from_vec3(start)), &mut rng)?;
    }
    Ok(())
}

fn live<V: Space>(world: &World<V>, mut character: Character<V>, rng: &mut Rng) -> Result<()> {
    let (query, mut stride, mut rise) = (world.query(), Vec3::ZERO, 0.0);
    for _ in 0..LIFE {
        if rng.u8(..20) == 0 {
            let (way, speed) =
                (Vec2::from_angle(rng.f32() * TAU), [0.0, 0.002, 0.03, 0.1, 0.1, 0.5]);
            let way = if rng.u8(..4) == 0 { way.round() } else { way };
            let way = V::from_vec3(vec3(way.x, 0.0, way.y)).to_vec3().normalize_or_zero();
            stride = way * rng.choice(speed).unwrap();
        }
        rise = match character.ground {
            Some(_) if rng.u8(..60) == 0 => 0.12,
            Some(_) => -0.005,
            None => rise - 0.005,
        };
        let before = character.clone();
        let motion = stride + Vec3::Y * rise;
        let moved = character.go(world, motion)?;
        let story = || format!("{before:?} by {motion:?} gives {moved:?}");

        // A fall that lasts is one through the level, or one that hangs on something.
        assert!(rise > -0.8, "it does not land: {}", story());
        let shift = character.at() - before.at();
        if shift.length() > HALF.x {
            let path = Ray::between(before.position, character.position)?;
            let crossed = query.cast_ray(&path).filter(|_| shift.y.abs() < HALF.y);
            assert_eq!(crossed, None, "it tunnels: {}", story());
        }
        if stride == Vec3::ZERO && before.ground.is_some() && rise < 0.0 {
            assert!(shift.length() < GAP, "it drifts: {}", story());
        } else if shift.dot(stride) < 0.5 * stride.length_squared() {
            // Only what is too steep to walk on may hold it back, and a plain cast must meet that too.
            let is_wall = |normal: V| normal.to_vec3().y < 0.71;
            assert!(
                moved.hits().iter().any(|hit| is_wall(hit.1.normal())),
                "it sticks: {}",
                story()
            );
            if shift.length() < GAP && rise < 0.0 && before.ground.is_some() {
                let ahead = V::from_vec3(stride.normalize() * 0.05);
                let lifted = character.shape.at(character.position + V::xy(0.0, 2.0 * GAP))?;
                let hit =
                    query.cast_shape_with(&lifted, ahead, CastOptions::default().with_skin(GAP))?;
                assert!(hit.is_some(), "it sticks: {}", story());
            }
        }
    }
    Ok(())
}

#[test]
fn over_a_mesh_with_rubble() -> Result<()> {
    let (mut vertices, triangles) = crate::zoo::terrain(24, |at| height(at * REACH));
    vertices.iter_mut().for_each(|vertex| *vertex *= vec3(REACH, 1.0, REACH));
    roam(&[Shape3::mesh(&vertices, &triangles)?, Vec3::surface(&rubble(24)?)?], 100_000)?;
    let rocks = rubble::<Vec3>(24)?.triangle_mesh(8)?;
    let (corners, faces) = (rocks.vertices(), rocks.triangles());
    let ground = Shape3::one_sided_mesh(&vertices, &triangles)?;
    roam(&[ground.clone(), Shape3::solid_mesh(corners, faces)?], 25_000)?;
    roam(&[ground, Shape3::one_sided_mesh(corners, faces)?], 25_000)
}

#[test]
fn over_a_height_field_with_rubble() -> Result<()> {
    let row =
        |j: u8| (0..=24u8).map(move |i| height(vec2(i.into(), j.into()) * REACH / 12.0 - REACH));
    let heights: Vec<Vec<f32>> = (0..=24).map(|j| row(j).collect()).collect();
    let field = Shape3::height_field(&heights, Vec2::splat(REACH / 12.0))?;
    roam(&[Shape::compound([(field, vec3(-REACH, 0.0, -REACH))])?, rubble(24)?], 100_000)
}

#[test]
fn over_voxels() -> Result<()> {
    let cells = (0..64 * 64 * 24).map(|k| ivec3(k % 64 - 32, k / 4096 - 7, k / 64 % 64 - 32));
    roam(
        &[Shape3::voxels(&cells.filter(|&cell| is_solid(cell)).collect::<Vec<_>>(), 0.25)?],
        50_000,
    )
}

#[test]
fn over_tiles() -> Result<()> {
    let cells = (0..64 * 24).map(|k| ivec2(k % 64 - 32, k / 64 - 7));
    let cells: Vec<_> = cells.filter(|cell| is_solid(cell.extend(0))).collect();
    roam(&[Shape2::voxels(&cells, 0.25)?], 300_000)
}

#[test]
fn over_a_polyline_and_a_polygon_with_rubble() -> Result<()> {
    let xs = (0..=40u8).map(|k| f32::from(k) * REACH / 20.0 - REACH);
    let mut points: Vec<_> = xs.map(|x| vec2(x, height(vec2(x, 0.0)))).collect();
    roam(&[Shape2::polyline(&points, false)?, rubble(6)?], 150_000)?;
    points.reverse();
    roam(&[Shape2::one_sided_polyline(&points, false)?], 50_000)?;
    points.extend([vec2(-REACH, -5.0), vec2(REACH, -5.0)]);
    roam(&[Shape2::polygon(&points, &[])?], 200_000)
}
