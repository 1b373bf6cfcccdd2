use bevy_ecs::reflect::AppTypeRegistry;
use bevy_jostle::jostle::{CastOptions, Mover3, Ray, Shape3};
use bevy_reflect::FromReflect;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use serde::de::DeserializeSeed;

use crate::*;

fn collisions(app: &mut App) -> Mut<'_, CollisionWorld3> {
    app.world_mut().resource_mut()
}

#[test]
fn components_of_the_app_disable_colliders_too() {
    #[derive(Component)]
    struct Frozen;
    #[derive(Component)]
    struct Hidden;
    let mut app = app();
    app.register_disabling_component::<Frozen>();
    app.register_disabling_component::<Hidden>();
    let [a, b] = [0.0, 0.5].map(|x| spawn(&mut app, (ball(), at(x))));
    assert_eq!(pairs::<Vec3>(&mut app), sorted([[a, b]]));
    insert(&mut app, b, Frozen);
    assert!(pairs::<Vec3>(&mut app).is_empty());
    app.world_mut().entity_mut(b).remove::<Frozen>();
    assert_eq!(pairs::<Vec3>(&mut app), sorted([[a, b]]));

    insert(&mut app, b, Hidden);
    assert!(pairs::<Vec3>(&mut app).is_empty());
    insert(&mut app, b, Frozen);
    app.world_mut().entity_mut(b).remove::<Hidden>();
    assert!(pairs::<Vec3>(&mut app).is_empty());
    app.world_mut().entity_mut(b).remove::<Frozen>();
    assert_eq!(pairs::<Vec3>(&mut app), sorted([[a, b]]));
}

#[test]
fn the_filter_margins_motions_and_origin_can_be_set() {
    let mut app = app();
    let [a, b, far] = [0.0, 1.25, 9.0].map(|x| spawn(&mut app, (ball(), at(x))));
    collisions(&mut app).set_expected_motion(far, Vec3::X * -7.0);
    insert(&mut app, a, ball().with_margin(0.5));
    assert_eq!(pairs::<Vec3>(&mut app), sorted([[a, b]]));
    insert(&mut app, far, ball().with_layers(3));
    app.update();
    let ahead = move |found: Collisions3| sorted(found.manifolds_of(far).map(|(pair, _)| pair));
    assert_eq!(app.world_mut().run_system_once(ahead).unwrap(), sorted([[b, far]]));

    collisions(&mut app).set_filter(move |pair| !pair.contains(&a));
    assert!(pairs::<Vec3>(&mut app).is_empty());
    collisions(&mut app).clear_filter();
    insert(&mut app, a, ball().with_margin(0.5).with_fast(true));
    app.update();
    collisions(&mut app).shift_origin(Vec3::X * -16.0).unwrap();
    [(a, 16.0), (b, 17.25), (far, 25.0)]
        .into_iter()
        .for_each(|(it, x)| insert(&mut app, it, at(x)));
    assert_eq!(pairs::<Vec3>(&mut app), sorted([[a, b]]));
    assert_eq!(collisions(&mut app).last_step().impacts().count(), 0);
}

#[test]
fn queries_take_predicates_roots_and_options() {
    #[derive(Component)]
    struct Glass;
    let mut app = app();
    let me = spawn(&mut app, ColliderRoot);
    spawn(&mut app, (ball(), ChildOf(me)));
    let [glass, wall] = [3.0, 6.0].map(|x| spawn(&mut app, (ball(), at(x))));
    insert(&mut app, glass, Glass);
    app.update();
    let ask = move |scene: SpatialQuery3, panes: Query<(), With<Glass>>| {
        let ray = Ray::new(Vec3::ZERO, Vec3::X, 99.0).unwrap();
        let others = SpatialFilter::default().excluding([me]);
        assert_eq!(scene.cast_ray(&ray, &others).unwrap().0, glass);
        let opaque = others.clone().with_predicate(|entity| !panes.contains(entity));
        assert_eq!(scene.cast_ray_any(&ray, &opaque).unwrap().0, wall);

        let (dot, skin) = (Shape3::sphere(0.0).unwrap(), CastOptions::default().with_skin(0.25));
        let (dot, motion) = (dot.at(Vec3::ZERO).unwrap(), Vec3::X * 9.0);
        let (_, hit) = scene.cast_shape_with(&dot, motion, skin, &others).unwrap().unwrap();
        assert!((hit.distance() - 2.25).abs() < 1e-3);
        assert_eq!(scene.cast_shape_all(&dot, motion, skin, &Default::default()).unwrap().len(), 3);
    };
    app.world_mut().run_system_once(ask).unwrap();
}

#[test]
fn characters_pass_what_they_are_told_to_and_stop_each_other_in_a_crowd() {
    let mut app = app();
    let mover = Mover3::default().with_up(Vec3::ZERO);
    let [left, right] =
        [-1.0, 1.0].map(|x| spawn(&mut app, (ball(), at(x), Character3::new(mover))));
    app.update();
    let ghost = move |mover: CharacterMover3, mut characters: Query<&mut Character3>| {
        let mut character = characters.get_mut(left).unwrap();
        let stops = |entity| entity != right;
        let end = mover.move_entity_with(left, &mut character, -Vec3::X, Vec3::X * 4.0, stops);
        assert_eq!((end.unwrap(), character.is_overlapping()), (Vec3::X * 3.0, false));
    };
    app.world_mut().run_system_once(ghost).unwrap();

    let crowd = move |mut world: ResMut<CollisionWorld3>,
                      mut all: Query<(Entity, &mut Character3)>| {
        let way = |entity| if entity == left { Vec3::X } else { Vec3::NEG_X };
        let members = all.iter_mut().map(|(entity, character)| (entity, character, way(entity)));
        world.move_crowd(&mover, members).unwrap()
    };
    let moved = app.world_mut().run_system_once(crowd).unwrap();
    assert!((moved[0].1.distance(moved[1].1) - 1.0).abs() < 0.01, "{moved:?}");
    let hits = |entity| app.world().get::<Character3>(entity).unwrap().hits().len();
    assert!(hits(left) + hits(right) > 0);
}

/// As a scene stores a component and reads it again.
fn through_reflection<T: Component + FromReflect>(app: &App, component: &T) -> T {
    let registry = app.world().resource::<AppTypeRegistry>().read();
    let registration = registry.get(std::any::TypeId::of::<T>()).unwrap();
    assert!(registration.data::<ReflectComponent>().is_some());
    let text = serde_json::to_string(&ReflectSerializer::new(component, &registry)).unwrap();
    let mut json = serde_json::Deserializer::from_str(&text);
    T::from_reflect(&*ReflectDeserializer::new(&registry).deserialize(&mut json).unwrap()).unwrap()
}

#[test]
fn components_are_reflected_and_stored() {
    let app = app();
    assert_eq!(through_reflection(&app, &ball().with_layers(5)).body().layers(), 5);
    let mover = Mover3::default().with_step_height(0.25);
    assert_eq!(through_reflection(&app, &Character3::new(mover)).mover(), mover);
    assert_eq!(through_reflection(&app, &ColliderRoot), ColliderRoot);
    let level = ColliderHierarchy::new(MeshCollider::surface()).with_named("Grass", None);
    assert_eq!(through_reflection(&app, &level), level);
}
