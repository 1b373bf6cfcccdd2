//! Casts with a skin or that slide, the exits of rays, and one-sided meshes.

use std::f32::consts::FRAC_PI_2;

use jostle::glam::{Quat, Vec2, Vec3, vec2, vec3};
use jostle::{CastOptions, Pose, Ray, Result, Shape, Shape2, Shape3};
use jostle_scenes::Space;

use crate::chance::Chance;
use crate::zoo;

fn sliding() -> CastOptions {
    CastOptions::default().with_sliding(true)
}

/// A floor at y = 0 from -4 to 4, and from x = 3 on a ramp or wall of this angle: as a mesh, and as
/// solid parts.
fn rooms(angle: f32) -> Result<[Shape3; 2]> {
    let (mut vertices, mut triangles) = zoo::terrain(16, |_| 0.0);
    vertices.iter_mut().for_each(|vertex| *vertex *= 4.0);
    let (first, rise) = (vertices.len() as u32, Vec2::from_angle(angle).extend(0.0) * 4.0);
    let ramp = [-4.0, 4.0].map(|z| [vec3(3.0, 0.0, z), vec3(3.0, 0.0, z) + rise]).concat();
    vertices.extend(&ramp);
    triangles.extend([[0, 2, 1], [1, 2, 3]].map(|corners| corners.map(|k| first + k)));
    let wedge = [ramp, vec![vec3(8.0, -1.0, -4.0), vec3(8.0, -1.0, 4.0)]].concat();
    let tile = Shape::cuboid(Vec3::splat(0.5))?;
    let tiles =
        (0..64).map(|k| (tile.clone(), vec3((k % 8) as f32 - 3.5, -0.5, (k / 8) as f32 - 3.5)));
    let parts = tiles.chain([(Shape::convex_hull(&wedge)?, Vec3::ZERO)]);
    Ok([Shape::mesh(&vertices, &triangles)?, Shape::compound(parts)?])
}

fn bodies() -> Result<[Shape3; 4]> {
    Ok([
        Shape::sphere(0.5)?,
        Shape::cuboid(Vec3::splat(0.5))?,
        Shape::capsule(0.5, 0.0)?,
        Shape::cylinder(0.5, 0.5)?,
    ])
}

#[test]
fn a_body_that_slides_along_a_floor_meets_the_wall_of_the_same_shape() -> Result<()> {
    let mut chance = Chance::new(20);
    for room in rooms(FRAC_PI_2)? {
        for (body, trial) in
            bodies()?.iter().flat_map(|body| (0..60).map(move |trial| (body, trial)))
        {
            let turn =
                if trial % 2 == 0 { Quat::IDENTITY } else { chance.pose::<Vec3>(0.0).rotation() };
            let (skin, sunk) = ([0.0, 0.05][trial / 30], [0.0, 0.002, 0.03][trial % 3]);
            let from = chance.point::<Vec3>(2.0).with_y(0.5 + skin - sunk);
            let (room, body) =
                (room.at(Pose::new(Vec3::ZERO, turn))?, body.at(Pose::new(turn * from, turn))?);
            let cast = |motion: Vec3| {
                body.cast_shape_with(turn * motion, &room, sliding().with_skin(skin))
            };
            let case = format!("{:?} in trial {trial}", body.shape());
            assert_eq!(
                (cast(Vec3::Y)?, cast(vec3(-1.0, 0.0, 0.5))?, cast(Vec3::ZERO)?),
                (None, None, None),
                "{case}"
            );
            let wall = cast(Vec3::X * 9.0)?.unwrap();
            assert!((wall.distance() - (2.5 - skin - from.x)).abs() < 1e-3, "{case}: {wall:?}");
            assert!(wall.normal().distance(turn * -Vec3::X) < 1e-2, "{case}: {wall:?}");
            let floor = cast(vec3(1.0, -0.1, 0.0))?.unwrap();
            assert!(
                floor.distance() < 1e-4 && floor.normal().distance(turn * Vec3::Y) < 1e-2,
                "{case}: {floor:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_sunken_body_that_slides_climbs_a_ramp() -> Result<()> {
    for angle in [0.02, 0.1, 0.6] {
        let normal = Vec2::from_angle(angle).perp().extend(0.0);
        for room in rooms(angle)? {
            for body in bodies()? {
                let (room, from) = (room.at(Vec3::ZERO)?, vec3(0.0, 0.495, 0.3));
                let hit = body.at(from)?.cast_shape_with(Vec3::X * 5.0, &room, sliding())?.unwrap();
                assert!(hit.normal().distance(normal) < 1e-3, "{body:?} at {angle}: {hit:?}");
                let on = body.at(from + Vec3::X * hit.distance())?;
                assert_eq!(on.cast_shape_with(normal.cross(Vec3::Z), &room, sliding())?, None);
            }
        }
    }
    Ok(())
}

#[test]
fn a_rolling_wheel_meets_the_wall_and_a_toppling_box_the_floor() -> Result<()> {
    let (lying, still) = (Quat::from_rotation_x(FRAC_PI_2), Pose::default());
    for room in rooms(FRAC_PI_2)? {
        let (room, wheel) = (room.at(Vec3::ZERO)?, Shape::cylinder(0.5, 0.2)?);
        for height in [0.5, 0.498] {
            let to = Pose::new(vec3(3.0, height, 0.3), Quat::from_rotation_z(-3.0) * lying);
            let wheel = wheel.at(Pose::new(vec3(1.0, height, 0.3), lying))?;
            let impact = wheel.sweep_with(to, &room, still, sliding())?.unwrap();
            assert!((impact.time() - 0.75).abs() < 1e-3 && impact.normal().x > 0.999, "{impact:?}");
        }
        let (cube, from) = (Shape::cuboid(Vec3::splat(0.5))?, vec3(0.2, 0.499, 0.3));
        let turned = |turn: Quat| {
            cube.at(from)?.sweep_with(Pose::new(from + Vec3::X, turn), &room, still, sliding())
        };
        assert_eq!(turned(Quat::from_rotation_y(2.0))?, None);
        let impact = turned(Quat::from_rotation_z(0.5))?.unwrap();
        assert!(impact.time() < 1e-3 && impact.normal().y < -0.999, "{impact:?}");
    }
    Ok(())
}

fn stop_a_skin_short<V: Space>(shapes: Vec<Shape<V>>) -> Result<()> {
    let (mut chance, mut hits) = (Chance::new(21), 0);
    for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        let (from, target) = (chance.pose::<V>(5.0), b.at(chance.pose(0.5))?);
        let motion = from.position() * -1.0;
        let hit =
            a.at(from)?.cast_shape_with(motion, &target, CastOptions::default().with_skin(0.3))?;
        let share = hit.map_or(1.0, |hit| hit.distance() / motion.to_vec3().length());
        let gap = a
            .at(from.with_position(from.position() + motion * share))?
            .distance(&target)
            .distance();
        match hit {
            None => assert!(gap > 0.299, "{a:?}, {b:?}: {gap}"),
            Some(_) if share == 0.0 => assert!(gap < 0.301, "{a:?}, {b:?}: {gap}"),
            Some(hit) => {
                hits += 1;
                assert!((gap - 0.3).abs() < 1e-3, "{a:?}, {b:?}: {gap}");
                assert!(Shape::sphere(1e-3)?.at(hit.point())?.overlaps(&target));
            }
        }
    }
    assert!(hits > 60, "{hits}");
    Ok(())
}

#[test]
fn every_pairing_stops_a_skin_short() -> Result<()> {
    stop_a_skin_short(zoo::all_2d()?)?;
    stop_a_skin_short(zoo::all_3d()?)?;
    let disc = Shape2::sphere(1.0)?;
    let (disc, bad) = (disc.at(Vec2::ZERO)?, CastOptions::default().with_skin(-1.0));
    assert_eq!(disc.cast_shape_with(Vec2::X, &disc, bad).unwrap_err().field(), Some("skin"));
    Ok(())
}

fn exit_where_containment_ends<V: Space>(shapes: Vec<Shape<V>>) -> Result<()> {
    let (mut chance, mut exits) = (Chance::new(22), 0);
    for shape in shapes.iter().flat_map(|shape| [shape; 400]) {
        let (posed, ray) = (
            shape.at(chance.pose(0.2))?,
            Ray::<V>::new(chance.point(0.8), chance.point(1.0), 1.5)?,
        );
        let holds = |distance: f32| posed.contains(ray.origin() + ray.direction() * distance);
        let Some(exit) = posed.ray_exit(&ray) else {
            assert!(!holds(0.0) || holds(1.499), "{shape:?}: {ray:?}");
            continue;
        };
        exits += 1;
        assert!(
            (0..20u8).all(|k| holds(exit.distance() * f32::from(k) / 20.0)),
            "{shape:?}: {exit:?}"
        );
        assert!(
            !holds(exit.distance() + 1e-3) && !posed.contains(exit.point() + exit.normal() * 1e-3)
        );
    }
    assert!(exits > 300, "{exits}");
    Ok(())
}

#[test]
fn a_ray_exits_where_the_shape_stops_containing_it() -> Result<()> {
    exit_where_containment_ends(zoo::all_2d()?)?;
    exit_where_containment_ends(zoo::all_3d()?)
}

#[test]
fn rays_enter_and_leave_tiles_at_a_seam_by_the_surface() -> Result<()> {
    let tile = Shape2::cuboid(Vec2::splat(0.5))?;
    let floor = Shape::compound([-1.5, -0.5, 0.5, 1.5].map(|x| (tile.clone(), vec2(x, -0.5))))?;
    for along in [-2.0, -1.0, 0.0, 0.5, 1.0].map(|x| vec2(x, 1.0)) {
        let floor = floor.at(Vec2::ZERO)?;
        assert_eq!(floor.cast_ray(&Ray::new(along, -along, 9.0)?).unwrap().normal(), Vec2::Y);
        assert_eq!(floor.ray_exit(&Ray::new(along * -0.5, along, 9.0)?).unwrap().normal(), Vec2::Y);
    }
    Ok(())
}

#[test]
fn a_one_sided_mesh_stops_only_what_comes_from_its_front() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(8, |at| 0.1 * zoo::hills(at));
    let (platform, mut chance) = (Shape::one_sided_mesh(&vertices, &triangles)?, Chance::new(23));
    let platform = platform.at(Vec3::ZERO)?;
    for (body, side) in bodies()?
        .iter()
        .flat_map(|body| [1.0, -1.0].repeat(20).into_iter().map(move |side| (body, side)))
    {
        let from = chance.point::<Vec3>(0.5).with_y(2.0 * side);
        let ray = platform.cast_ray(&Ray::between(from, -from)?);
        let cast = body.at(from)?.cast_shape(from * -2.0, &platform)?;
        assert_eq!([ray.is_some(), cast.is_some()], [side > 0.0; 2], "{body:?} from {from}");
    }
    Ok(())
}

#[test]
fn a_shape_that_spins_about_its_axis_hits_as_one_that_does_not() -> Result<()> {
    let (mut chance, cube) = (Chance::new(24), Shape::cuboid(Vec3::splat(0.05))?);
    for drum in
        [Shape::cylinder(1.0, 1.0)?, Shape::cone(1.0, 1.0)?].iter().flat_map(|drum| [drum; 4000])
    {
        let mut lattice = |steps: f32| (chance.point::<Vec3>(2.0) * steps).round() / steps;
        let (from, place) = (lattice(4.0), lattice(20.0));
        let time = |angle: f32| -> Result<f32> {
            let to = Pose::new(-from, Quat::from_rotation_y(angle));
            Ok(drum
                .at(from)?
                .sweep(to, &cube.at(place)?, place)?
                .map_or(1.0, |impact| impact.time()))
        };
        let (spinning, plain) = (time(1.5)?, time(0.0)?);
        let gap = drum.at(from.lerp(-from, spinning))?.distance(&cube.at(place)?).distance();
        assert!(spinning == 1.0 || gap < 1e-3, "{drum:?} from {from} at {place}: {gap}");
        let graze =
            drum.at(from.lerp(-from, spinning.midpoint(plain)))?.contact(&cube.at(place)?, 0.0);
        assert!(spinning <= plain || graze.is_none_or(|graze| graze.distance() > -1e-3));
    }
    Ok(())
}
