//! An app with either broad phase, and bodies that move the same way in both.

use std::time::Duration;

use avian_jostle::JostleBroadPhasePlugin;
use avian_jostle::jostle::Backend;
use avian3d::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use fastrand::Rng;

/// Names a collider in both apps.
#[derive(Component)]
pub struct Number(pub usize);

#[derive(SystemParam)]
struct Hooks<'w, 's> {
    numbers: Query<'w, 's, &'static Number>,
}

impl CollisionHooks for Hooks<'_, '_> {
    fn filter_pairs(&self, a: Entity, b: Entity, _: &mut Commands) -> bool {
        self.numbers.iter_many([a, b]).flatten().map(|number| number.0).sum::<usize>() % 3 != 0
    }
}

/// With no back end it has avian's own broad phase. Each update is one step, with no gravity.
pub fn app(backend: Option<Backend>) -> App {
    let mut app = App::new();
    let physics = PhysicsPlugins::default().with_collision_hooks::<Hooks>().build();
    app.add_plugins((MinimalPlugins, TransformPlugin));
    match backend {
        None => app.add_plugins(physics),
        Some(backend) => app
            .add_plugins(physics.disable::<BvhBroadPhasePlugin<Hooks>>())
            .add_plugins(JostleBroadPhasePlugin::<Hooks>::new(backend)),
    };
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(15_625)))
        .insert_resource(Gravity::ZERO)
        .insert_resource(SubstepCount(1));
    app.finish();
    app
}

/// A vector with no coordinate larger than `reach`.
pub fn vector(rng: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}
