//! Colliders for all the meshes of a scene.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use bevy_app::App;
use bevy_asset::{AssetEvent, AssetId, Assets};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;
use bevy_ecs::system::SystemParam;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use jostle::Shape3;

use crate::roots::Roots;
use crate::{Collider3, ColliderRoot};

/// Gives a [`Collider3`] to each entity with a `Mesh3d` at or below this one, such as those of a glTF
/// scene. Each is made once its entity and its mesh have arrived, and again if either changes. An entity
/// that has a collider of your own keeps it.
///
/// ```
/// use bevy_jostle::{ColliderHierarchy, MeshCollider};
///
/// let level = ColliderHierarchy::new(MeshCollider::surface().with_static(true))
///     .with_named("Crate", MeshCollider::convex_hull())
///     .with_named("Exit", MeshCollider::convex_hull().with_sensor(true))
///     .with_named("Grass", None);
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(ColliderRoot)]
#[doc(alias = "ColliderConstructorHierarchy", alias = "AsyncSceneCollider")]
pub struct ColliderHierarchy {
    unnamed: Option<MeshCollider>,
    named: Vec<(String, Option<MeshCollider>)>,
}

impl ColliderHierarchy {
    /// Every mesh gets this collider, or none, unless its name says otherwise.
    pub fn new(collider: impl Into<Option<MeshCollider>>) -> Self {
        Self { unnamed: collider.into(), named: Vec::new() }
    }

    /// The meshes at or below an entity with this `Name` get this collider, or none. So the name of a glTF
    /// node covers its primitives. The nearest name counts.
    #[must_use]
    pub fn with_named(
        mut self,
        name: impl Into<String>,
        collider: impl Into<Option<MeshCollider>>,
    ) -> Self {
        self.named.push((name.into(), collider.into()));
        self
    }

    fn rule_for(&self, name: &Name) -> Option<Option<MeshCollider>> {
        self.named.iter().rfind(|(named, _)| named == name.as_str()).map(|&(_, rule)| rule)
    }
}

/// How a [`ColliderHierarchy`] makes a collider from a mesh.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[doc(alias = "ColliderConstructor", alias = "ComputedColliderShape")]
pub struct MeshCollider {
    form: Form,
    layers: u32,
    mask: u32,
    is_static: bool,
    is_sensor: bool,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form {
    Surface,
    Solid,
    ConvexHull,
    ConvexParts,
}

impl MeshCollider {
    fn new(form: Form) -> Self {
        Self { form, layers: 1, mask: u32::MAX, is_static: false, is_sensor: false }
    }

    /// As by [`Collider3::from_mesh`].
    #[doc(alias = "trimesh")]
    pub fn surface() -> Self {
        Self::new(Form::Surface)
    }

    /// As by [`Collider3::from_solid_mesh`].
    pub fn solid() -> Self {
        Self::new(Form::Solid)
    }

    /// As by [`Collider3::from_convex_hull`].
    pub fn convex_hull() -> Self {
        Self::new(Form::ConvexHull)
    }

    /// As by [`Collider3::from_convex_parts`]. The frame in which a mesh arrives waits for its parts.
    pub fn convex_parts() -> Self {
        Self::new(Form::ConvexParts)
    }

    /// See [`Collider3::with_layers`].
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// See [`Collider3::with_mask`].
    #[must_use]
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// See [`Collider3::with_static`].
    #[must_use]
    pub fn with_static(self, is_static: bool) -> Self {
        Self { is_static, ..self }
    }

    /// See [`Collider3::with_sensor`].
    #[must_use]
    pub fn with_sensor(self, is_sensor: bool) -> Self {
        Self { is_sensor, ..self }
    }

    fn with_shape(self, shape: Shape3) -> Collider3 {
        let collider = Collider3::from(shape).with_layers(self.layers).with_mask(self.mask);
        collider.with_static(self.is_static).with_sensor(self.is_sensor)
    }
}

impl Form {
    fn shape_of(self, mesh: &Mesh) -> Result<Shape3> {
        let collider = match self {
            Self::Surface => Collider3::from_mesh(mesh),
            Self::Solid => Collider3::from_solid_mesh(mesh),
            Self::ConvexHull => Collider3::from_convex_hull(mesh),
            Self::ConvexParts => Collider3::from_convex_parts(mesh),
        };
        Ok(collider?.body().shape().clone())
    }
}

/// The mesh that a hierarchy made an entity's collider from.
#[derive(Component)]
struct MadeFrom(AssetId<Mesh>);

#[derive(Resource, Default)]
struct Workshop {
    /// The entities whose colliders may be missing or outdated. Their order decides their handles.
    waiting: BTreeSet<Entity>,
    /// Entities with one mesh share its shape. It is `None` if the mesh has been refused.
    shapes: HashMap<(AssetId<Mesh>, Form), Option<Shape3>>,
}

pub(crate) fn add_system(app: &mut App, schedule: InternedScheduleLabel, set: impl SystemSet) {
    let systems = (forget_changed_meshes, list_changed_entities, make_colliders).chain();
    let has_meshes = resource_exists::<Assets<Mesh>>;
    let has_hierarchies = any_with_component::<ColliderHierarchy>;
    let has_work = has_hierarchies.or_else(|workshop: Res<Workshop>| !workshop.shapes.is_empty());
    app.register_type::<ColliderHierarchy>()
        .init_resource::<Workshop>()
        .add_systems(schedule, systems.run_if(has_meshes).run_if(has_work).in_set(set));
}

fn forget_changed_meshes(
    events: Option<MessageReader<AssetEvent<Mesh>>>,
    made: Query<(Entity, &MadeFrom)>,
    mut workshop: ResMut<Workshop>,
) {
    let Some(mut events) = events else { return };
    for event in events.read() {
        let (AssetEvent::Modified { id } | AssetEvent::Unused { id }) = event else { continue };
        let count = workshop.shapes.len();
        workshop.shapes.retain(|(mesh, _), _| mesh != id);
        if workshop.shapes.len() < count && event.is_modified(*id) {
            let users = made.iter().filter(|(_, made)| made.0 == *id);
            workshop.waiting.extend(users.map(|(entity, _)| entity));
        }
    }
}

type Regrouped = Or<(Changed<ColliderHierarchy>, Changed<Mesh3d>, Changed<ChildOf>)>;

fn list_changed_entities(
    changed: Query<Entity, Regrouped>,
    meshes: Query<(), With<Mesh3d>>,
    tree: Roots,
    mut workshop: ResMut<Workshop>,
) {
    let below = changed.iter().flat_map(|entity| tree.subtree(entity));
    workshop.waiting.extend(below.filter(|&entity| meshes.contains(entity)));
}

#[derive(SystemParam)]
struct Rules<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    names: Query<'w, 's, &'static Name>,
    hierarchies: Query<'w, 's, &'static ColliderHierarchy>,
}

impl Rules<'_, '_> {
    /// What the nearest hierarchy at or above an entity has to say of it, if there is one.
    fn of(&self, entity: Entity) -> Option<Option<MeshCollider>> {
        let line = || std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        let (height, hierarchy) =
            line().enumerate().find_map(|(at, it)| Some((at, self.hierarchies.get(it).ok()?)))?;
        let mut names = line().take(height + 1).filter_map(|it| self.names.get(it).ok());
        Some(names.find_map(|name| hierarchy.rule_for(name)).unwrap_or(hierarchy.unnamed))
    }
}

fn make_colliders(
    entities: Query<(&Mesh3d, Has<Collider3>, Option<&MadeFrom>)>,
    rules: Rules,
    meshes: Res<Assets<Mesh>>,
    mut workshop: ResMut<Workshop>,
    mut commands: Commands,
) {
    let Workshop { waiting, shapes } = &mut *workshop;
    waiting.retain(|&entity| {
        let Ok((mesh, has_collider, made)) = entities.get(entity) else { return false };
        let is_users_own = has_collider && made.is_none();
        let Some(rule) = rules.of(entity).filter(|_| !is_users_own) else { return false };
        let Some(rule) = rule else {
            commands.entity(entity).try_remove::<(Collider3, MadeFrom)>();
            return false;
        };
        let shape = match shapes.entry((mesh.id(), rule.form)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let Some(mesh) = meshes.get(mesh) else { return true };
                let refuse =
                    |error: &_| log::error!("{entity} gets no collider from its mesh: {error}");
                place.insert(rule.form.shape_of(mesh).inspect_err(refuse).ok())
            }
        };
        let mut entity = commands.entity(entity);
        entity.try_insert(MadeFrom(mesh.id()));
        if let Some(shape) = shape {
            entity.try_insert(rule.with_shape(shape.clone()));
        }
        false
    });
}
