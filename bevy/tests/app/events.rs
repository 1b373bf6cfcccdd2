use bevy_ecs::entity_disabling::Disabled;

use crate::*;

type Pairs = Vec<[Entity; 2]>;

/// Runs a frame, and gives what began and ended.
fn frame(app: &mut App) -> (Pairs, Pairs) {
    app.update();
    let world = app.world_mut();
    let began = sorted(
        world.resource_mut::<Messages<CollisionBegan>>().drain().map(|it| [it.entity, it.other]),
    );
    (
        began,
        sorted(
            world
                .resource_mut::<Messages<CollisionEnded>>()
                .drain()
                .map(|it| [it.entity, it.other]),
        ),
    )
}

#[test]
fn every_way_to_part_ends_the_collision_once() {
    let ways: [fn(EntityWorldMut); 7] = [
        |entity| entity.despawn(),
        |mut entity| _ = entity.remove::<Collider3>(),
        |mut entity| _ = entity.remove::<Transform>().remove::<Collider3>(),
        |mut entity| _ = entity.insert(Disabled),
        |mut entity| _ = entity.insert(at(9.0)),
        |mut entity| _ = entity.insert(ball().with_mask(0)),
        |mut entity| entity.get_mut::<Transform>().unwrap().scale *= 0.1,
    ];
    for part in ways {
        let mut app = app();
        let both = [0.0, 0.8].map(|x| spawn(&mut app, (ball(), at(x))));
        assert_eq!(frame(&mut app), (sorted([both]), vec![]));
        insert(&mut app, both[0], ball().with_layers(3));
        assert_eq!(frame(&mut app), (vec![], vec![]));
        part(app.world_mut().entity_mut(both[1]));
        spawn(&mut app, (ball(), at(-9.0)));
        assert_eq!(frame(&mut app), (vec![], sorted([both])));
        assert_eq!(frame(&mut app), (vec![], vec![]));
    }
}

#[test]
fn an_entity_that_is_enabled_again_collides_again() {
    let mut app = app();
    let (a, b) = (spawn(&mut app, ball()), spawn(&mut app, (ball(), Disabled)));
    for _ in 0..2 {
        assert!(pairs::<Vec3>(&mut app).is_empty());
        app.world_mut().entity_mut(b).remove::<Disabled>();
        assert_eq!(pairs::<Vec3>(&mut app), sorted([[a, b]]));
        insert(&mut app, b, Disabled);
    }
    app.world_mut().despawn(b);
    assert_eq!(app.world().resource::<CollisionWorld3>().len(), 1);
}

#[test]
fn observers_hear_from_both_sides_and_may_despawn() {
    #[derive(Resource, Default)]
    struct Heard(Vec<(&'static str, Entity, Entity)>);
    let mut app = app();
    app.init_resource::<Heard>();
    let [wall, bullet] = [0.0, 0.8].map(|x| spawn(&mut app, (ball(), at(x))));
    let began = |it: On<CollisionBegan>, mut heard: ResMut<Heard>| {
        heard.0.push(("began", it.entity, it.other))
    };
    app.world_mut().entity_mut(wall).observe(began);
    app.world_mut().entity_mut(bullet).observe(|it: On<CollisionBegan>, mut commands: Commands| {
        commands.entity(it.entity).despawn();
    });
    app.add_observer(|it: On<CollisionEnded>, mut heard: ResMut<Heard>| {
        heard.0.push(("ended", it.entity, it.other))
    });
    app.update();
    app.update();
    assert_eq!(
        app.world().resource::<Heard>().0,
        [("began", wall, bullet), ("ended", wall, bullet)]
    );
}

#[test]
fn a_failed_step_is_logged_once_and_loses_no_event() {
    let mut app = App::new();
    logged();
    app.add_plugins(JostlePlugin::new(Backend::cpu().with_pair_limit(10)));
    let both = [0.0, 0.8].map(|x| spawn(&mut app, (ball(), at(x))));
    frame(&mut app);
    app.world_mut().despawn(both[0]);
    let heap = [9.0; 20].map(|x| spawn(&mut app, (ball(), at(x))));
    for _ in 0..3 {
        assert_eq!(frame(&mut app), (vec![], vec![]));
    }
    assert_eq!(logged().len(), 1);
    heap.into_iter().for_each(|entity| _ = app.world_mut().despawn(entity));
    assert_eq!(frame(&mut app), (vec![], sorted([both])));
}

#[test]
fn pairs_can_be_ignored_as_they_are_spawned() {
    let mut app = app();
    let both = [0.0, 0.8].map(|x| spawn(&mut app, (ball(), at(x))));
    app.world_mut().resource_mut::<CollisionWorld3>().set_pair_ignored(both, true);
    assert!(pairs::<Vec3>(&mut app).is_empty());
    app.world_mut().resource_mut::<CollisionWorld3>().set_pair_ignored(both, false);
    assert_eq!(pairs::<Vec3>(&mut app), sorted([both]));
}

#[test]
fn a_fast_collider_is_swept_unless_it_teleports() {
    let mut app = app();
    let (wall, bullet) =
        (spawn(&mut app, ball()), spawn(&mut app, (ball().with_fast(true), at(-9.0))));
    let impacts = |app: &mut App| {
        app.update();
        app.world_mut()
            .run_system_once(|found: Collisions3| sorted(found.impacts().map(|it| it.0)))
            .unwrap()
    };
    assert!(impacts(&mut app).is_empty());
    insert(&mut app, bullet, at(9.0).with_scale(Vec3::splat(0.5)));
    assert_eq!(impacts(&mut app), sorted([[wall, bullet]]));
    insert(&mut app, bullet, at(-9.0));
    app.world_mut().resource_mut::<CollisionWorld3>().teleport(bullet);
    assert!(impacts(&mut app).is_empty());
}
