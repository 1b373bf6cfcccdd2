//! The plugin in a headless `App`.

mod colliders;
mod debug;
mod events;
mod hierarchies;
mod queries;
mod rollback;
mod roots;
mod settings;
mod transforms;

use std::cell::RefCell;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_jostle::jostle::{Backend, Vector};
use bevy_jostle::*;
use bevy_math::prelude::*;
use bevy_shape::prelude::*;
use bevy_transform::prelude::*;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TransformPlugin, JostlePlugin::new(Backend::cpu())));
    app
}

fn ball() -> Collider3 {
    Collider::new(Sphere::new(0.5)).unwrap()
}

fn at(x: f32) -> Transform {
    Transform::from_xyz(x, 0.0, 0.0)
}

fn spawn(app: &mut App, bundle: impl Bundle) -> Entity {
    app.world_mut().spawn(bundle).id()
}

fn insert(app: &mut App, entity: Entity, bundle: impl Bundle) {
    app.world_mut().entity_mut(entity).insert(bundle);
}

fn sorted(pairs: impl IntoIterator<Item = [Entity; 2]>) -> Vec<[Entity; 2]> {
    let mut pairs = Vec::from_iter(pairs.into_iter().map(|[a, b]| [a.min(b), a.max(b)]));
    pairs.sort();
    pairs
}

/// Runs a frame.
fn pairs<V: Vector>(app: &mut App) -> Vec<[Entity; 2]> {
    app.update();
    app.world_mut().run_system_once(|found: Collisions<V>| sorted(found.pairs())).unwrap()
}

thread_local!(static LOGGED: RefCell<Vec<String>> = RefCell::default());

/// What the plugin logged on this thread since the last call.
fn logged() -> Vec<String> {
    struct Logger;
    impl log::Log for Logger {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            if record.target().starts_with("bevy_jostle") {
                LOGGED.with_borrow_mut(|lines| lines.push(record.args().to_string()));
            }
        }
        fn flush(&self) {}
    }
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    LOGGED.take()
}
