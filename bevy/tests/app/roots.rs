use crate::*;

#[test]
fn colliders_under_a_root_never_pair_wherever_they_are_moved() {
    let mut app = app();
    let body = spawn(&mut app, ball());
    let arm = spawn(&mut app, (at(0.0), ChildOf(body)));
    let hand = spawn(&mut app, (ball(), at(0.9), ChildOf(arm)));
    let apart = sorted([[body, hand]]);
    assert_eq!(pairs::<Vec3>(&mut app), apart);

    insert(&mut app, body, ColliderRoot);
    assert!(pairs::<Vec3>(&mut app).is_empty());
    insert(&mut app, hand, ball().with_layers(3));
    assert!(pairs::<Vec3>(&mut app).is_empty());
    app.world_mut().entity_mut(arm).remove::<ChildOf>();
    assert_eq!(pairs::<Vec3>(&mut app), apart);
    insert(&mut app, arm, ChildOf(body));
    assert!(pairs::<Vec3>(&mut app).is_empty());
    insert(&mut app, arm, ColliderRoot);
    assert_eq!(pairs::<Vec3>(&mut app), apart);
    app.world_mut().entity_mut(arm).remove::<ColliderRoot>();
    assert!(pairs::<Vec3>(&mut app).is_empty());
}

#[test]
fn events_name_the_root_and_its_observers_hear_them() {
    #[derive(Resource, Default)]
    struct Heard(Vec<[Entity; 5]>);
    let mut app = app();
    app.init_resource::<Heard>();
    let ship = spawn(&mut app, ColliderRoot);
    let wing = spawn(&mut app, (ball(), ChildOf(ship)));
    let rock = spawn(&mut app, (ball(), at(0.9)));
    let began = |it: On<CollisionBegan>, mut heard: ResMut<Heard>| {
        heard.0.push([it.entity, it.collider, it.root, it.other, it.other_root]);
    };
    let ended = |it: On<CollisionEnded>, mut heard: ResMut<Heard>| {
        heard.0.push([it.entity, it.collider, it.root, it.other, it.other_root]);
    };
    for watched in [ship, rock] {
        app.world_mut().entity_mut(watched).observe(began).observe(ended);
    }
    let mut expected = [[ship, wing, ship, rock, rock], [rock, rock, rock, wing, ship]];
    expected.sort();
    for _ in 0..2 {
        app.update();
        let mut heard = std::mem::take(&mut app.world_mut().resource_mut::<Heard>().0);
        heard.sort();
        assert_eq!(heard, expected);
        app.world_mut().despawn(wing);
    }
}
