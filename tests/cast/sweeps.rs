//! Shape casts and sweeps, against static queries at many moments of the move.

use jostle::glam::{Quat, Vec2, Vec3, vec2, vec3};
use jostle::{Impact3, Pose, Posed, Result, Shape, Shape2, Shape3};
use jostle_scenes::Space;

use crate::chance::Chance;
use crate::zoo;

/// A steady move, whose turn is less than half a revolution.
#[derive(Clone, Copy, Debug)]
struct Move<V: Space> {
    from: Pose<V>,
    shift: V,
    turn: Vec3,
}

impl<V: Space> Move<V> {
    fn at(&self, time: f32) -> Pose<V> {
        let rotation = V::turned(self.from.rotation(), self.turn * time);
        Pose::new(self.from.position() + self.shift * time, rotation)
    }
}

fn agree_with_samples<V: Space>(shapes: Vec<Shape<V>>) -> Result<()> {
    const SAMPLES: usize = 100;
    const TOLERANCE: f32 = 2e-4;
    let mut chance = Chance::new(5);
    let (mut hits, mut misses) = (0, 0);
    let pairings = shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b)));
    for ((a, b), round) in pairings.flat_map(|pair| (0..8).map(move |round| (pair, round))) {
        let [own, other] = [round & 1, round & 2].map(|spins| {
            let from = chance.pose::<V>(3.0);
            let turn = chance.point::<Vec3>(if spins == 0 { 0.0 } else { 1.8 });
            Move { from, shift: chance.point::<V>(1.5) - from.position() * 1.5, turn }
        });
        let posed =
            |time| -> Result<[Posed<V>; 2]> { Ok([a.at(own.at(time))?, b.at(other.at(time))?]) };
        let case = || format!("{a:?} on {own:?}, {b:?} on {other:?}");
        let [start_a, start_b] = posed(0.0)?;
        let impact = start_a.sweep(own.at(1.0), &start_b, other.at(1.0))?;
        let time = impact.map(|impact| impact.time());
        assert_eq!(time == Some(0.0), start_a.overlaps(&start_b), "{}", case());
        if time == Some(0.0) {
            continue;
        }

        for sample in 0..SAMPLES {
            let [a, b] = posed(time.unwrap_or(1.0) * sample as f32 / SAMPLES as f32)?;
            assert!(!a.overlaps(&b), "{}: {impact:?} is after sample {sample}", case());
        }
        let Some(impact) = impact else {
            misses += 1;
            continue;
        };
        hits += 1;
        let [at_a, at_b] = posed(impact.time())?;
        let contact = at_a.contact(&at_b, TOLERANCE);
        assert!(contact.is_some_and(|c| c.distance() > -TOLERANCE), "{}: {impact:?}", case());
        let probe = Shape::sphere(TOLERANCE)?;
        let probe = probe.at(impact.point())?;
        assert!(probe.overlaps(&at_a) && probe.overlaps(&at_b), "{}: {impact:?}", case());
        // Backing off along the normal opens the gap by as much, unless another part is in the way.
        let pose = own.at(impact.time());
        let back = a.at(pose.with_position(pose.position() - impact.normal() * 0.01))?;
        let gap = back.contact(&at_b, 1.0).unwrap();
        if contact.map(|c| [c.part_a(), c.part_b()]) == Some([gap.part_a(), gap.part_b()]) {
            assert!((gap.distance() - 0.01).abs() < TOLERANCE, "{}: {impact:?}, {gap:?}", case());
        }

        if round & 3 == 0 {
            let motion = own.shift - other.shift;
            let hit = start_a.cast_shape(motion, &start_b)?.unwrap();
            assert!((hit.distance() - impact.time() * motion.to_vec3().length()).abs() < TOLERANCE);
            assert!((hit.normal() + impact.normal()).to_vec3().length() < 0.01, "{}", case());
            assert!(Shape::sphere(TOLERANCE)?.at(hit.point())?.overlaps(&start_b));
        }
    }
    assert!(hits > 300 && misses > 50, "{hits} hits, {misses} misses");
    Ok(())
}

#[test]
fn every_2d_pairing_agrees_with_samples() -> Result<()> {
    agree_with_samples(zoo::all_2d()?)
}

#[test]
fn every_3d_pairing_agrees_with_samples() -> Result<()> {
    agree_with_samples(zoo::all_3d()?)
}

/// Each shape is scaled, buried in two compounds whose poses cancel, and moved far away.
fn agree_when_disguised<V: Space>(shapes: Vec<Shape<V>>) -> Result<()> {
    let mut chance = Chance::new(7);
    let lattice =
        |chance: &mut Chance| V::from_vec3((chance.point::<Vec3>(2.5) * 64.0).round() / 64.0);
    let turned = |sign: f32| V::turned(Default::default(), Vec3::ONE * sign);
    // A half-space cannot be a part, and an upright box would turn with its compound.
    let shapes: Vec<_> = (shapes.into_iter())
        .filter(|shape| {
            !["HalfSpace", "Aabb"].iter().any(|kind| format!("{shape:?}").starts_with(kind))
        })
        .collect();
    let mut hits = 0;
    for round in 0..1500 {
        let scale = [1.0 / 1024.0, 1.0, 1024.0][round % 3];
        let far = V::from_vec3(Vec3::splat(16_384.0 * scale));
        let disguise = |shape: &Shape<V>| {
            let scaled = shape.scaled(V::from_vec3(Vec3::splat(scale)))?;
            let inner = Shape::compound([(scaled, Pose::new(V::default(), turned(1.0)))])?;
            Shape::compound([(inner, Pose::new(V::default(), turned(-1.0)))])
        };
        let [a, b] = [(); 2].map(|()| &shapes[chance.0.usize(..shapes.len())]);
        let poses = [(); 4].map(|()| chance.pose::<V>(0.0).with_position(lattice(&mut chance)));
        let sweep = |a: &Shape<V>, b: &Shape<V>, [a0, a1, b0, b1]: [Pose<V>; 4]| {
            a.at(a0)?.sweep(a1, &b.at(b0)?, b1)
        };
        let plain = sweep(a, b, poses)?;
        let moved = poses.map(|pose| pose.with_position(pose.position() * scale + far));
        let disguised = sweep(&disguise(a)?, &disguise(b)?, moved)?;
        assert_eq!(plain.is_some(), disguised.is_some(), "{a:?}, {b:?}");
        if let Some((plain, disguised)) = plain.zip(disguised).filter(|(hit, _)| hit.time() > 0.0) {
            hits += 1;
            let bent = (plain.normal() - disguised.normal()).to_vec3().length();
            let late = (plain.time() - disguised.time()).abs();
            assert!(late < 1e-4 && bent < 0.01, "{a:?}, {b:?}: {plain:?}, {disguised:?}");
        }
    }
    assert!(hits > 200, "{hits}");
    Ok(())
}

#[test]
fn scale_nesting_and_distance_from_the_origin_change_nothing() -> Result<()> {
    agree_when_disguised(zoo::all_2d()?)?;
    agree_when_disguised(zoo::all_3d()?)
}

#[test]
fn a_bullet_hits_a_thin_wall_and_a_mesh() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(32, |_| 0.0005);
    let walls = [Shape::cuboid(vec3(1.0, 0.0005, 1.0))?, Shape::mesh(&vertices, &triangles)?];
    let bullets = [
        Shape3::sphere(0.005)?,
        Shape::cuboid(Vec3::splat(0.005))?,
        Shape::capsule(0.002, 0.003)?,
        Shape::cone(0.003, 0.005)?,
    ];
    let mut chance = Chance::new(6);
    for round in 0..800 {
        let (wall, bullet) = (&walls[round % 2], &bullets[round / 2 % 4]);
        let travel = (Vec3::NEG_Y + chance.point::<Vec3>(0.5)).normalize() * 1000.0 / 60.0;
        let (target, share) = (chance.point::<Vec3>(0.9).with_y(0.0), 0.01 + 0.98 * chance.0.f32());
        let from = chance.pose::<Vec3>(0.0).with_position(target - travel * share);
        let turned = if round / 8 % 2 == 0 { from } else { chance.pose(0.0) };
        let to = turned.with_position(from.position() + travel);
        let impact = bullet.at(from)?.sweep(to, &wall.at(Vec3::ZERO)?, Pose::default())?.unwrap();
        assert!((0.0..1.2e-3).contains(&(share - impact.time())), "{impact:?}");
        assert!((impact.point().y - 0.0005).abs() < 1e-6, "{impact:?}");
        assert!(impact.normal().distance(Vec3::NEG_Y) < 1e-3, "{impact:?}");
    }
    Ok(())
}

#[test]
fn two_bullets_that_cross_meet_unless_one_is_late() -> Result<()> {
    let bullet = Shape2::sphere(0.005)?;
    let cross = |delay: f32| {
        let other = bullet.at(vec2(0.0, -8.0 - delay))?;
        bullet.at(vec2(-8.0, 0.0))?.sweep(vec2(8.0, 0.0), &other, vec2(0.0, 8.0 - delay))
    };
    let impact = cross(0.0)?.unwrap();
    assert!((impact.time() - (8.0 - 0.01 / 2f32.sqrt()) / 16.0).abs() < 1e-7);
    assert!(impact.normal().distance(vec2(1.0, -1.0).normalize()) < 1e-5);
    assert_eq!(cross(0.015)?, None);
    Ok(())
}

#[test]
fn a_bat_hits_a_ball_that_is_clear_of_both_its_poses() -> Result<()> {
    let (bat, ball) = (Shape2::capsule(0.0, 1.0)?, Shape2::sphere(0.05)?);
    let place = Vec2::from_angle(1.0).perp() * 0.5;
    let swing =
        |to: f32| bat.at(Vec2::ZERO)?.sweep(Pose::new(Vec2::ZERO, to), &ball.at(place)?, place);
    // The second angle is the same pose, reached by the shortest arc too.
    for to in [2.0, 2.0 - std::f32::consts::TAU] {
        assert!((swing(to)?.unwrap().time() - (1.0 - 0.1f32.asin()) / 2.0).abs() < 1e-6);
    }
    assert_eq!(swing(-2.0)?, None);
    Ok(())
}

#[test]
fn spinning_and_sliding_a_hair_above_the_floor_is_no_hit() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(8, |_| 0.0);
    let slab = Shape::compound([(Shape::cuboid(Vec3::ONE)?, Vec3::NEG_Y)])?;
    let lying = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    for floor in [Shape::half_space(Vec3::Y)?, slab, Shape::mesh(&vertices, &triangles)?] {
        for (shape, start, turn) in [
            (Shape::cuboid(Vec3::splat(0.25))?, Quat::IDENTITY, Vec3::ZERO),
            (Shape::cuboid(Vec3::splat(0.25))?, Quat::IDENTITY, Vec3::Y * 3.0),
            (Shape::cylinder(0.25, 0.125)?, lying, Vec3::Z * -3.0),
            (Shape::sphere(0.25)?, lying, Vec3::ONE),
        ] {
            let slide =
                Move { from: Pose::new(vec3(-0.5, 0.2501, 0.0), start), shift: Vec3::X, turn };
            let floor = floor.at(Vec3::ZERO)?;
            assert_eq!(shape.at(slide.from)?.sweep(slide.at(1.0), &floor, Pose::default())?, None);
        }
    }
    Ok(())
}

#[test]
fn a_box_that_lands_on_the_seams_of_a_mesh_gets_its_normal() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(8, |_| 0.0);
    let (floor, cube) = (Shape::mesh(&vertices, &triangles)?, Shape::cuboid(Vec3::splat(0.25))?);
    for lane in 0..81 {
        let motion = vec3((lane % 9 - 4) as f32, -4.0, (lane / 9 - 4) as f32) / 4.0;
        let cube = cube.at(Vec3::Y * 0.25 - motion)?;
        // It touches only at the very end of its move.
        let hit = cube.cast_shape(motion, &floor.at(Vec3::ZERO)?)?.unwrap();
        assert!((hit.distance() - motion.length()).abs() < 1e-6);
        assert!(hit.normal().distance(Vec3::Y) < 1e-5, "{motion}: {hit:?}");
    }
    Ok(())
}

#[test]
fn touching_at_the_start_gives_the_deepest_part() -> Result<()> {
    let ball = Shape2::sphere(1.0)?;
    let row = Shape::compound([0.0, 1.0, 5.0].map(|x| (ball.clone(), vec2(x, 0.0))))?;
    let row = row.at(Vec2::ZERO)?;
    for motion in [Vec2::ZERO, Vec2::Y, Vec2::NEG_Y] {
        let hit = ball.at(vec2(1.0, 1.5))?.cast_shape(motion, &row)?.unwrap();
        assert_eq!(
            (hit.distance(), hit.part(), hit.point(), hit.normal()),
            (0.0, 1, Vec2::ONE, Vec2::Y)
        );
    }
    let impact = row.sweep(Vec2::Y, &ball.at(vec2(5.0, 2.5))?, vec2(5.0, 2.5))?.unwrap();
    assert_eq!((impact.time(), impact.part_a(), impact.part_b()), (0.5, 2, 0));
    Ok(())
}

#[test]
fn a_move_that_is_not_finite_is_refused() -> Result<()> {
    let ball = Shape3::sphere(1.0)?;
    let (a, b) = (ball.at(Vec3::ZERO)?, ball.at(Vec3::X * 3.0)?);
    assert_eq!(a.cast_shape(Vec3::NAN, &b).unwrap_err().field(), Some("motion"));
    assert_eq!(a.sweep(Vec3::NAN, &b, Pose::default()).unwrap_err().field(), Some("position"));
    Ok(())
}

#[test]
fn extreme_sizes_and_speeds_lose_no_hit() -> Result<()> {
    let sizes = [1e-30, 1e-6, 1.0, 1e15];
    let shapes = zoo::all_3d()?;
    let mut chance = Chance::new(8);
    for (shape, round) in shapes.iter().flat_map(|shape| (0..64).map(move |round| (shape, round))) {
        let (size, height) = (sizes[round % 4], [4e15, 1e17][round / 16 % 2]);
        let shape = shape.scaled(Vec3::splat(size))?;
        let width = size.max(sizes[round / 4 % 4]) * 4.0;
        let floor = Shape::cuboid(vec3(width, 0.0, width))?;
        let from = chance.pose::<Vec3>(0.0).with_position(Vec3::Y * height);
        let to = [from, chance.pose(0.0)][round / 32].with_position(Vec3::Y * -height);
        let impact = shape.at(from)?.sweep(to, &floor.at(Vec3::ZERO)?, Pose::default())?;
        let sound = |hit: Impact3| hit.point().is_finite() && hit.normal().is_normalized();
        assert!(impact.is_some_and(sound), "{shape:?}, {floor:?}: {impact:?}");
    }
    Ok(())
}
