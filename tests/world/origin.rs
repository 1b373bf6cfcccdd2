//! Shifting the origin, and the algebra of poses.

use jostle::{Backend, Body, ErrorKind, Mover, Pair, Pose, Result, Shape, World};

use crate::chance::Chance;
use crate::{Space, ball, insert, worlds};

fn a_shift_of_the_origin_moves_nothing<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let bodies = [ball(1024.0), ball(1024.75), ball(1030.0).with_fast(true), ball(1034.0)];
        let [a, b, bullet, target] = insert(&mut world, bodies);
        let before = *world.step()?.contact_between(Pair::new(a, b)).unwrap();
        world.set_position(bullet, V::xy(1036.0, 0.0))?;
        let offset = V::xy(1024.0, -2.0);
        world.shift_origin(offset)?;
        assert_eq!(world.pose(a)?.position(), V::xy(0.0, 2.0));
        assert_eq!(world.query().containing(V::xy(10.0, 2.0))?, [target]);

        let shifted = *world.last_step().contact_between(Pair::new(a, b)).unwrap();
        assert_eq!(shifted.point_a(), before.point_a() - offset);
        let step = world.step()?;
        assert_eq!(step.contact_between(Pair::new(a, b)), Some(&shifted));
        assert!(step.began().is_empty() && step.ended().is_empty());
        let [(pair, impact)] = step.impacts().collect::<Vec<_>>()[..] else { panic!() };
        assert!(pair == Pair::new(bullet, target) && (impact.time() - 0.5).abs() < 1e-3);

        world.teleport(target, V::xy(-9e16, 0.0))?;
        let error = world.shift_origin(V::xy(9e16, 0.0)).unwrap_err();
        assert_eq!((error.kind(), error.index()), (ErrorKind::InvalidInput, Some(target.index())));
        assert_eq!(world.pose(a)?.position(), V::xy(0.0, 2.0));
    }
    Ok(())
}

fn a_character_keeps_its_platform_through_a_shift<V: Space>() -> Result<()> {
    for offset in [V::xy(0.25, 0.0), V::xy(512.0, 64.0)] {
        let mut world = World::<V>::new(Backend::cpu())?;
        let deck =
            world.insert(Body::new(&Shape::cuboid(V::from_vec3([4.0, 0.5, 4.0].into()))?))?;
        let (mover, capsule, down) =
            (Mover::default(), Shape::capsule(0.4, 0.5)?, V::xy(0.0, -1.0));
        let landed = mover.move_shape(&world.query(), &capsule.at(V::xy(0.0, 2.0))?, down, None)?;
        world.set_position(deck, V::xy(0.5, 0.0))?;
        world.shift_origin(offset)?;
        let player = capsule.at(landed.position() - offset)?;
        let moved = mover.move_shape(&world.query(), &player, V::default(), landed.ground())?;
        assert!(moved.carried().to_vec3().abs_diff_eq([0.5, 0.0, 0.0].into(), 1e-4));
        assert_eq!(moved.ground().map(|ground| ground.body()), Some(deck));
    }
    Ok(())
}

fn poses_compose_and_invert_as_their_points_do<V: Space>() -> Result<()> {
    let mut chance = Chance::new(1);
    let assert_near = |found: V, expected: V| {
        assert!((found - expected).to_vec3().length() < 1e-5, "{found} is not {expected}");
    };
    for _ in 0..200 {
        let (parent, child): (Pose<V>, Pose<V>) = (chance.pose(3.0), chance.pose(3.0));
        let point: V = chance.point(2.0);
        let turned = V::from_vec3(V::quat(child.rotation()) * point.to_vec3());
        let placed = child.transform_point(point);
        assert_near(placed, child.position() + turned);
        assert_near((parent * child).transform_point(point), parent.transform_point(placed));
        assert_near(child.inverse().transform_point(placed), point);
        assert_near((child * child.inverse()).transform_point(point), point);
    }
    Ok(())
}

in_2d_and_3d!(
    a_shift_of_the_origin_moves_nothing,
    a_character_keeps_its_platform_through_a_shift,
    poses_compose_and_invert_as_their_points_do,
);
