use bevy_ecs::entity_disabling::Disabled;

use crate::*;

fn save(app: &App) -> CollisionWorld3 {
    app.world().resource::<CollisionWorld3>().clone()
}

fn checksum(app: &mut App) -> u64 {
    app.update();
    app.world().resource::<CollisionWorld3>().last_step().checksum()
}

#[test]
fn a_rewound_app_has_the_same_steps_and_events() {
    for is_assigned in [false, true] {
        let mut app = app();
        let [runner, coin, _wall] = [0.0, 2.0, 4.0].map(|x| spawn(&mut app, (ball(), at(x))));
        insert(&mut app, runner, ball().with_fast(true));
        app.update();
        let saved = save(&app);

        let play = |app: &mut App| {
            let mut history = Vec::new();
            let mut spark = Entity::PLACEHOLDER;
            for frame in 1..5 {
                insert(app, runner, at(frame as f32 * 0.8));
                match frame {
                    2 => spark = spawn(app, (ball(), at(2.5))),
                    3 => insert(app, coin, Disabled),
                    _ => {}
                }
                let checksum = checksum(app);
                let began =
                    app.world_mut().resource_mut::<Messages<CollisionBegan>>().drain().count();
                history.push((checksum, began));
            }
            (history, spark)
        };
        let (first, spark) = play(&mut app);
        assert!(first.iter().map(|&(_, began)| began).sum::<usize>() >= 4);

        app.world_mut().despawn(spark);
        app.world_mut().entity_mut(coin).remove::<Disabled>();
        let mut collisions = app.world_mut().resource_mut::<CollisionWorld3>();
        match is_assigned {
            true => *collisions = saved.clone(),
            false => collisions.clone_from(&saved),
        }
        assert_eq!(play(&mut app).0, first);
    }
}

#[test]
fn bodies_follow_the_entities_that_were_not_rewound() {
    let mut app = app();
    let [a, gone, hidden, moved, grown] =
        [0.0, 0.5, -0.5, 9.0, -3.0].map(|x| spawn(&mut app, (ball(), at(x))));
    app.update();
    let saved = save(&app);
    app.world_mut().despawn(gone);
    insert(&mut app, hidden, Disabled);
    insert(&mut app, moved, at(0.9));
    insert(&mut app, grown, Collider3::new(Sphere::new(2.6)).unwrap());
    let new = spawn(&mut app, (ball(), Transform::from_xyz(0.0, 0.9, 0.0)));
    let expected = pairs::<Vec3>(&mut app);
    assert_eq!(expected, sorted([[a, moved], [a, grown], [a, new]]));

    app.world_mut().resource_mut::<CollisionWorld3>().clone_from(&saved);
    assert_eq!(pairs::<Vec3>(&mut app), expected);
}
