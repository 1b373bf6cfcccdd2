use bevy_jostle::jostle::{Agent, Period, Ray, Shape3};

use crate::*;

fn run<M>(app: &mut App, system: impl IntoSystem<(), (), M>) {
    app.update();
    app.world_mut().run_system_once(system).unwrap();
}

#[test]
fn a_contact_leads_away_from_the_entity_that_asks() {
    let mut app = app();
    let [a, b] = [0.0, 0.75].map(|x| spawn(&mut app, (ball(), at(x))));
    let sensor = spawn(&mut app, (ball().with_sensor(true), at(-0.75)));
    run(&mut app, move |found: Collisions3| {
        for (from, to, normal) in [(a, b, Vec3::X), (b, a, -Vec3::X)] {
            let contact = found.contact_between(from, to).unwrap();
            assert_eq!((contact.normal(), contact.distance()), (normal, -0.25));
            assert_eq!(Vec::from_iter(found.contacts_of(from)), [(to, contact)]);
        }
        let ([first, second], &contact) = found.contacts().next().unwrap();
        assert_eq!(found.contact_between(first, second), Some(contact));
        assert_eq!(sorted(found.manifolds().map(|it| it.0)), sorted([[a, b]]));
        assert_eq!(
            sorted(found.touching(a).map(|other| [a, other])),
            sorted([[a, b], [a, sensor]])
        );
        assert_eq!(found.touching(Entity::PLACEHOLDER).count(), 0);
    });
}

#[test]
fn spatial_queries_name_entities_and_honour_the_filter() -> Result {
    let mut app = app();
    let near = spawn(&mut app, (ball().with_space(1), at(2.0)));
    let far = spawn(&mut app, (ball().with_layers(2), at(4.0)));
    let (ray, probe) = (Ray::new(Vec3::ZERO, Vec3::X, 9.0)?, Shape3::sphere(0.5)?);
    run(&mut app, move |scene: SpatialQuery3| {
        let all = SpatialFilter::default;
        let filters = [all(), all().with_mask(2), all().with_space(0), all().excluding([near])];
        for (filter, (entity, x)) in
            filters.iter().zip([(near, 2.0), (far, 4.0), (far, 4.0), (far, 4.0)])
        {
            let (hit, cast) = (
                scene.cast_ray(&ray, filter),
                scene.cast_shape(&probe.at(Vec3::ZERO).unwrap(), Vec3::X * 9.0, filter),
            );
            assert_eq!(hit.map(|it| (it.0, it.1.distance())), Some((entity, x - 0.5)));
            assert_eq!(cast.unwrap().unwrap().0, entity);
            assert_eq!(scene.nearest(Vec3::ZERO, 9.0, filter).unwrap().unwrap().0, entity);
        }
        assert_eq!(
            Vec::from_iter(scene.cast_ray_all(&ray, &all()).iter().map(|it| it.0)),
            [near, far]
        );
        assert_eq!(scene.containing(Vec3::X * 4.0, &all()).unwrap(), [far]);
        assert_eq!(scene.overlapping(&probe.at(Vec3::X * 1.2).unwrap(), &all()), [near]);
    });
    Ok(())
}

#[test]
fn a_ray_passes_through_a_sensor_unless_the_filter_asks_for_it() -> Result {
    let mut app = app();
    let sensor = spawn(&mut app, (ball().with_sensor(true), at(2.0)));
    let solid = spawn(&mut app, (ball(), at(4.0)));
    let ray = Ray::new(Vec3::ZERO, Vec3::X, 9.0)?;
    run(&mut app, move |scene: SpatialQuery3| {
        let first = |filter| scene.cast_ray(&ray, &filter).unwrap().0;
        assert_eq!(first(SpatialFilter::default()), solid);
        assert_eq!(first(SpatialFilter::default().with_sensors(true)), sensor);
    });
    Ok(())
}

#[test]
fn neighbours_follow_every_change() {
    let mut app = app();
    let [a, b, c] = [0.0, 1.0, 9.5].map(|x| spawn(&mut app, (ball(), at(x))));
    let search = app.register_system(move |mut search: NeighbourQuery3| {
        let agent = [(a, Agent::new(Vec3::ZERO, 2.0))];
        let nearest = Vec::from_iter(search.nearest(agent, 9).unwrap().flat_map(|it| it.1));
        assert_eq!(
            search.within(agent).unwrap().map(|it| (it.0, it.1.len())).next(),
            Some((a, nearest.len()))
        );
        nearest
    });
    let seen = |app: &mut App| {
        app.update();
        app.world_mut().run_system(search).unwrap()
    };
    assert_eq!(seen(&mut app), [b]);
    app.world_mut()
        .resource_mut::<CollisionWorld3>()
        .set_period(Period::new(Vec3::X * 10.0).unwrap());
    assert_eq!(seen(&mut app), [c, b]);
    app.world_mut().resource_mut::<CollisionWorld3>().set_backend(Backend::gpu()).unwrap();
    insert(&mut app, c, at(1.5));
    assert_eq!(seen(&mut app), [b, c]);
    insert(&mut app, c, ball().with_enabled(false));
    assert_eq!(seen(&mut app), [b]);
    app.world_mut().despawn(b);
    assert!(seen(&mut app).is_empty());
}

#[test]
fn a_character_is_stopped_only_by_what_it_would_pair_with() -> Result {
    let mut app = app();
    let ground =
        spawn(&mut app, (Collider::new(Plane2d::default())?, Transform::from_xyz(0.0, -0.5, 0.0)));
    let block = Collider::new(Rectangle::new(1.0, 9.0))?;
    let body = Collider::new(Circle::new(0.5))?.with_owner(1).with_space(0).with_mask(1);
    let walker = spawn(&mut app, (body, Character2::default()));
    let passed = [
        block.clone().with_sensor(true),
        block.clone().with_owner(1),
        block.clone().with_space(1),
        block.clone().with_mask(2),
        block.clone().with_layers(2),
    ];
    passed.into_iter().for_each(|block| _ = spawn(&mut app, (block, at(3.0))));
    let [ignored, wall] = [5.0, 8.0].map(|x| spawn(&mut app, (block.clone(), at(x))));
    app.world_mut().resource_mut::<CollisionWorld2>().set_pair_ignored([walker, ignored], true);
    run(&mut app, move |mover: CharacterMover2, mut character: Single<&mut Character2>| {
        let end =
            mover.move_entity(walker, &mut character, Vec2::ZERO, Vec2::new(20.0, -0.1)).unwrap();
        assert!(end.abs_diff_eq(Vec2::X * 7.0, 0.01), "{end}");
        assert_eq!(character.ground().unwrap().0, ground);
        assert!(character.hits().iter().any(|hit| hit.0 == wall));
        assert_eq!((character.carried(), character.turned()), (Vec2::ZERO, 0.0));
    });
    Ok(())
}
