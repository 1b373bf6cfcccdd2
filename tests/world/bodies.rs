//! Handles, settings and refusals.

use jostle::glam::{Quat, Vec2, Vec3};
use jostle::{
    Backend, Body, BodyId, ErrorKind, Pair, PendingStep3, Pose, Query3, Result, Shape, Step3,
    World, World2, World3,
};

use crate::{Space, ball, insert, worlds};

fn a_removed_bodys_handle_is_refused_even_once_its_slot_is_reused<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let old = world.insert(ball(0.0).with_user_value(7))?;
    assert_eq!(world.remove(old)?.user_value(), 7);
    assert!(world.is_empty());
    for is_reused in [false, true] {
        if is_reused {
            assert_eq!(world.insert(ball(3.0).with_user_value(8))?.index(), old.index());
        }
        for stale in [old, BodyId::default()] {
            let outcomes = [
                world.body(stale).err(),
                world.pose(stale).err(),
                world.user_value(stale).err(),
                world.remove(stale).err(),
                world.replace(stale, ball(0.0)).err(),
                world.set_shape(stale, &Shape::sphere(1.0)?).err(),
                world.set_enabled(stale, false).err(),
                world.set_layers(stale, 0).err(),
                world.set_mask(stale, 0).err(),
                world.set_pose(stale, V::default()).err(),
                world.teleport(stale, V::default()).err(),
            ];
            for error in outcomes.map(Option::unwrap) {
                assert_eq!((error.kind(), error.index()), (ErrorKind::Stale, Some(0)));
            }
            assert!(!world.contains(stale));
        }
    }
    let new = world.ids().next().unwrap();
    assert_eq!((world.user_value(new)?, world.pose(new)?.position()), (8, V::xy(3.0, 0.0)));
    Ok(())
}

fn assert_refused<V: Space>(bad: Pose<V>, field: &str) -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b] = insert(&mut world, [ball(0.0).with_fast(true), ball(1.0)]);
        let errors = [
            (world.insert(ball(0.0).at(bad)).unwrap_err(), 2),
            (world.set_pose(b, bad).unwrap_err(), 1),
            (world.teleport(b, bad).unwrap_err(), 1),
            (world.replace(b, ball(0.0).at(bad).with_enabled(false)).unwrap_err(), 1),
            (world.set_poses([(a, V::xy(9.0, 0.0).into()), (b, bad)]).unwrap_err(), 1),
        ];
        for (error, body) in errors {
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert_eq!((error.index(), error.field()), (Some(body), Some(field)));
            assert!(error.to_string().starts_with(&format!("body {body}: {field} is ")));
        }
        assert_eq!((world.len(), world.pose(a)?), (2, Pose::default()));
        let step = world.step()?;
        assert_eq!((step.overlaps(), step.impacts().count()), (&[Pair::new(a, b)][..], 0));
    }
    Ok(())
}

#[test]
fn a_bad_pose_names_the_body_and_field_and_changes_nothing() -> Result<()> {
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        assert_refused(Vec2::new(0.0, bad).into(), "position")?;
        assert_refused(Vec3::new(0.0, 0.0, bad).into(), "position")?;
    }
    assert_refused(Pose::new(Vec2::X, f32::INFINITY), "rotation")?;
    assert_refused(Pose::new(Vec3::X, Quat::NAN), "rotation")?;
    assert_refused(Pose::new(Vec3::X, Quat::from_array([0.0; 4])), "rotation")
}

fn only_bodies_whose_settings_agree_pair<V: Space>() -> Result<()> {
    type Setting<V> = fn(Body<V>) -> Body<V>;
    let cases: [(Setting<V>, Setting<V>, bool); 10] = [
        (|a| a, |b| b, true),
        (|a| a.with_static(true), |b| b, true),
        (|a| a.with_static(true), |b| b.with_static(true), false),
        (|a| a.with_owner(0), |b| b, true),
        (|a| a.with_owner(0), |b| b.with_owner(1), true),
        (|a| a.with_owner(u32::MAX), |b| b.with_owner(u32::MAX), false),
        (|a| a.with_layers(1 << 31), |b| b.with_mask(1 << 31), true),
        (|a| a.with_layers(2), |b| b.with_mask(1), false),
        (|a| a.with_mask(2), |b| b, false),
        (|a| a.with_enabled(false), |b| b, false),
    ];
    let ground = Body::new(&Shape::half_space(V::xy(0.0, 1.0))?);
    for mut world in worlds::<V>() {
        let [a, b] = insert(&mut world, [ball(0.0), ball(0.0)]);
        for (case, (first, second, pairs)) in cases.into_iter().enumerate() {
            for bodies in [[ball(0.0), ball(1.0)], [ground.clone(), ball(1.0)]] {
                for side in 0..2 {
                    world.replace(a, first(bodies[side].clone()))?;
                    world.replace(b, second(bodies[1 - side].clone()))?;
                    assert_eq!(world.step()?.overlaps().len(), usize::from(pairs), "case {case}");
                }
            }
        }
    }
    Ok(())
}

fn a_world_with_no_body_or_one_steps<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        assert_eq!(world.last_step().number(), 0);
        assert!(world.step()?.overlaps().is_empty());
        assert_eq!(world.query().nearest(V::default(), f32::INFINITY)?, None);
        let only = world.insert(ball(0.0))?;
        assert_eq!(world.step()?.overlaps_of(only).count(), 0);
        world.remove(only)?;
        assert_eq!((world.step()?.number(), world.last_step().candidate_count()), (3, 0));
    }
    Ok(())
}

fn touching_counts_at_any_scale_and_place<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b, c] = insert(&mut world, [ball(0.0), ball(0.0), ball(0.0)]);
        for (size, place) in [(-40, 0.0), (-10, 4096.0), (0, -4e6), (10, 0.0), (50, 1.0)] {
            let size = 2f32.powi(size);
            let half = V::from_vec3(Vec3::splat(size / 2.0));
            for shape in [Shape::sphere(size / 2.0)?, Shape::cuboid(half)?] {
                let places = [place + 1.0, place + 2.0, (place + 3.0f32).next_up()];
                for (body, x) in [a, b, c].into_iter().zip(places) {
                    world.replace(body, Body::new(&shape).at(V::xy(x * size, place * size)))?;
                }
                assert_eq!(world.step()?.overlaps(), [Pair::new(a, b)], "{shape:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn worlds_and_their_steps_cross_threads() -> Result<()> {
    fn shared<T: Send + Sync>() {}
    let _ = (shared::<World2>, shared::<Step3>, shared::<PendingStep3>, shared::<Query3<'_>>);
    let mut world = World3::new(crate::backends().pop().unwrap())?;
    let [a, b] = insert(&mut world, [ball(0.0), ball(1.0)]);
    let pending = world.begin_step()?;
    let future = world.finish_step_async(pending);
    let step = std::thread::scope(|scope| scope.spawn(|| pollster::block_on(future)).join());
    assert_eq!(step.unwrap()?.overlaps(), [Pair::new(a, b)]);
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_body_survives_serialisation() -> Result<()> {
    fn check<V: Space>() -> Result<()>
    where
        Body<V>: serde::Serialize + serde::de::DeserializeOwned,
    {
        let body = Body::new(&Shape::<V>::capsule(0.25, 1.5)?)
            .at(crate::chance::Chance::new(1).pose(9.0))
            .with_layers(6)
            .with_mask(5)
            .with_owner(4)
            .with_static(true)
            .with_sensor(true)
            .with_fast(true)
            .with_enabled(false)
            .with_user_value(u64::MAX);
        let copy: Body<V> = serde_json::from_str(&serde_json::to_string(&body).unwrap()).unwrap();
        assert_eq!(format!("{copy:?}"), format!("{body:?}"));
        Ok(())
    }
    check::<Vec2>().and(check::<Vec3>())
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_body_keeps_its_format_and_unknown_settings_are_refused() {
    let text = r#"{"shape":{"sphere":{"radius":0.5}},"pose":{"position":[1.0,2.0],"rotation":0.25},"settings":[{"layers":2},{"static":true}]}"#;
    let body: Body<Vec2> = serde_json::from_str(text).unwrap();
    assert_eq!((body.layers(), body.is_static(), body.is_enabled()), (2, true, true));
    assert_eq!(serde_json::to_string(&body).unwrap(), text);
    for (right, wrong) in [("static", "fixed"), (r#""pose""#, r#""fast":true,"pose""#)] {
        assert!(serde_json::from_str::<Body<Vec2>>(&text.replace(right, wrong)).is_err());
    }
}

#[test]
fn a_new_position_keeps_the_rotation() -> Result<()> {
    let mut world = jostle::World2::new(jostle::Backend::cpu())?;
    let pose = jostle::Pose2::default().with_rotation(1.0);
    let body = world.insert(Body::new(&Shape::cuboid(Vec2::ONE)?).at(pose))?;
    world.set_position(body, Vec2::X)?;
    assert_eq!(world.posed(body)?.pose(), jostle::Pose2::new(Vec2::X, 1.0));
    Ok(())
}

in_2d_and_3d!(
    a_removed_bodys_handle_is_refused_even_once_its_slot_is_reused,
    only_bodies_whose_settings_agree_pair,
    a_world_with_no_body_or_one_steps,
    touching_counts_at_any_scale_and_place,
);
