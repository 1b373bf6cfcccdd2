//! The plugin, and where its systems run.

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
    sync_simple_transforms,
};
use bevy_transform::{TransformPlugin, TransformSystems};
use jostle::Backend;
use jostle::glam::{Vec2, Vec3};

use crate::placement::Dimension;
use crate::{
    Character, Collider, ColliderRoot, CollisionBegan, CollisionEnded, CollisionWorld, disabling,
    events, rollback, roots, sync,
};

/// Finds the collisions of every [`Collider`](crate::Collider), in 2D and in 3D.
#[derive(Clone, Debug)]
pub struct JostlePlugin {
    backend: Backend,
    schedule: InternedScheduleLabel,
}

/// The plugin's systems. They run in this order, after transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JostleSystems {
    /// Takes in the colliders and transforms that changed. Queries see them from here on.
    Sync,
    /// Finds the collisions, writes the messages and triggers the observers.
    Step,
}

/// The part of a sync that comes before either dimension's.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Prepare;

impl JostlePlugin {
    /// A plugin that searches on `backend`. The default is [`Backend::auto`].
    ///
    /// Adding it panics if a demanded adapter is missing. [`CollisionWorld::set_backend`] returns that
    /// error instead.
    pub fn new(backend: Backend) -> Self {
        Self { backend, schedule: PostUpdate.intern() }
    }

    /// Runs in another schedule than `PostUpdate`, such as `FixedPostUpdate`, and propagates
    /// transforms there first.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    fn add_dimension<V: Dimension>(&self, app: &mut App) {
        let world = CollisionWorld::<V>::new(self.backend.clone())
            .unwrap_or_else(|error| panic!("JostlePlugin: {error}"));
        app.insert_resource(world);
        roots::add_observers::<V>(app.world_mut());
        for schedule in [PostStartup.intern(), self.schedule] {
            let review = rollback::review_unseen::<V>.run_if(rollback::needs_review::<V>);
            let systems = (review, sync::sync::<V>).chain();
            app.add_systems(schedule, systems.in_set(JostleSystems::Sync).after(Prepare));
        }
        app.add_systems(self.schedule, events::step::<V>.in_set(JostleSystems::Step));
    }
}

impl Default for JostlePlugin {
    fn default() -> Self {
        Self::new(Backend::auto())
    }
}

impl Plugin for JostlePlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<CollisionBegan>().add_message::<CollisionEnded>();
        for schedule in [PostStartup.intern(), self.schedule] {
            let sets = (TransformSystems::Propagate, JostleSystems::Sync, JostleSystems::Step);
            app.configure_sets(schedule, (sets.chain(), Prepare.in_set(JostleSystems::Sync)));
            let watch = disabling::watch.run_if(disabling::is_any_unwatched);
            app.add_systems(schedule, watch.in_set(Prepare));
            #[cfg(feature = "mesh")]
            crate::hierarchy::add_system(app, schedule, Prepare);
        }
        app.init_resource::<disabling::Watched>();
        register_types(app);
        self.add_dimension::<Vec2>(app);
        self.add_dimension::<Vec3>(app);
        if self.schedule != PostUpdate.intern() {
            propagate_transforms(app, self.schedule);
        }
    }

    /// `MinimalPlugins` has no `TransformPlugin`. Adding it in `build` would make a later one panic.
    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<TransformPlugin>() {
            propagate_transforms(app, PostStartup.intern());
            propagate_transforms(app, PostUpdate.intern());
        }
    }
}

fn register_types(app: &mut App) {
    macro_rules! register_with_serde {
        ($($type:ty),*) => {$(
            app.register_type::<$type>()
                .register_type_data::<$type, ReflectSerialize>()
                .register_type_data::<$type, ReflectDeserialize>();
        )*};
    }
    register_with_serde!(Collider<Vec2>, Collider<Vec3>, Character<Vec2>, Character<Vec3>);
    app.register_type::<ColliderRoot>();
}

fn propagate_transforms(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms);
    app.init_resource::<StaticTransformOptimizations>()
        .add_systems(schedule, systems.chain().in_set(TransformSystems::Propagate));
}
