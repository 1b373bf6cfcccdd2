//! jostle as the broad phase of avian3d 0.8. It gives avian the pairs that its own would.
//!
//! ```
//! use avian_jostle::JostleBroadPhasePlugin;
//! use avian3d::prelude::*;
//! use bevy::prelude::*;
//!
//! let physics = PhysicsPlugins::default().build().disable::<BvhBroadPhasePlugin>();
//! App::new().add_plugins((MinimalPlugins, physics, JostleBroadPhasePlugin::<()>::default()));
//! ```

use std::marker::PhantomData;

use avian3d::collider_tree::{
    ColliderTreeProxy, ColliderTreeProxyFlags, ColliderTreeProxyKey, ColliderTreeType,
    ColliderTrees, MovedProxies, ProxyId,
};
use avian3d::collision::CollisionDiagnostics;
use avian3d::collision::contact_types::ContactEdgeFlags;
use avian3d::dynamics::joints::joint_graph::JointGraph;
use avian3d::prelude::*;
use bevy::ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy::platform::time::Instant;
use bevy::prelude::*;
pub use jostle;
use jostle::{Aabb, Backend, BackendInfo, Bounds, Bounds3, BroadPhase3};

/// Takes the place of avian's `BvhBroadPhasePlugin`. `H` are the app's collision hooks.
///
/// Adding it panics if a demanded adapter is missing.
pub struct JostleBroadPhasePlugin<H: CollisionHooks = ()> {
    backend: Backend,
    hooks: PhantomData<H>,
}

impl<H: CollisionHooks> JostleBroadPhasePlugin<H> {
    /// A plugin that searches on `backend`. The default is [`Backend::auto`].
    pub fn new(backend: Backend) -> Self {
        Self { backend, hooks: PhantomData }
    }
}

impl<H: CollisionHooks> Default for JostleBroadPhasePlugin<H> {
    fn default() -> Self {
        Self::new(Backend::auto())
    }
}

impl<H: CollisionHooks + 'static> Plugin for JostleBroadPhasePlugin<H>
where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    fn build(&self, app: &mut App) {
        let search = BroadPhase3::new(self.backend.clone())
            .unwrap_or_else(|error| panic!("JostleBroadPhasePlugin: {error}"));
        app.insert_resource(JostleBroadPhase { search, bounds: Vec::new(), entries: Vec::new() });
        let system = add_new_pairs::<H>.in_set(BroadPhaseSystems::CollectCollisions);
        app.add_systems(PhysicsSchedule, system);
    }
}

/// The search, whose back end can be changed.
#[derive(Resource)]
pub struct JostleBroadPhase {
    search: BroadPhase3,
    bounds: Vec<Bounds3>,
    /// One for each of `bounds`.
    entries: Vec<Entry>,
}

struct Entry {
    proxy: ColliderTreeProxy,
    has_moved: bool,
    is_static: bool,
}

impl JostleBroadPhase {
    /// The back end that took the last search.
    pub fn backend(&self) -> &BackendInfo {
        self.search.backend()
    }

    /// Goes on with another back end, such as the renderer's device.
    ///
    /// # Errors
    /// If a demanded adapter is missing.
    pub fn set_backend(&mut self, backend: Backend) -> jostle::Result<()> {
        self.search.set_backend(backend)
    }

    /// Takes the enlarged boxes from avian's trees, which it keeps for its own queries.
    fn gather(&mut self, trees: &ColliderTrees, moved: &MovedProxies) {
        use ColliderTreeType::{Dynamic, Kinematic, Standalone, Static};

        self.bounds.clear();
        self.entries.clear();
        for kind in [Dynamic, Kinematic, Static, Standalone] {
            let tree = trees.tree_for_type(kind);
            // The place of each proxy among the entries.
            let mut places = Vec::new();
            for (index, proxy) in tree.proxies.iter() {
                let Some(aabb) = tree.get_proxy_aabb(ProxyId::new(index as u32)) else { continue };
                let entry =
                    Entry { proxy: proxy.clone(), has_moved: false, is_static: kind == Static };
                places.resize(index, None);
                places.push(Some(self.entries.len()));
                self.bounds.push(entry.bounds(aabb.min.to_array(), aabb.max.to_array()));
                self.entries.push(entry);
            }
            let is_ours = |key: &&ColliderTreeProxyKey| key.tree_type() == kind;
            for key in moved.proxies().iter().filter(is_ours) {
                if let Some(&Some(place)) = places.get(key.id().index()) {
                    self.entries[place].has_moved = true;
                }
            }
        }
    }
}

impl Entry {
    fn bounds(&self, min: [f32; 3], max: [f32; 3]) -> Bounds3 {
        // avian gives a half-space a box that may not be finite.
        let finite = |corner: [f32; 3]| Vec3::from(corner).clamp(Vec3::MIN, Vec3::MAX);
        let layers = self.proxy.layers;
        Bounds::from_aabb(Aabb::new(finite(min), finite(max)))
            .with_layers(layers.memberships.0)
            .with_mask(layers.filters.0)
            .with_static(self.is_static && !self.proxy.is_sensor())
    }

    /// Whether avian would look for `other` on behalf of this collider.
    fn seeks(&self, other: &Self) -> bool {
        self.has_moved && (!(self.is_static && other.is_static) || self.proxy.is_sensor())
    }
}

#[derive(SystemParam)]
struct Graphs<'w> {
    contacts: ResMut<'w, ContactGraph>,
    joints: Res<'w, JointGraph>,
}

impl Graphs<'_> {
    /// Whether the pair is new, of two bodies, and not switched off by a joint.
    fn lacks(&self, [a, b]: [&ColliderTreeProxy; 2]) -> bool {
        let is_jointed = |(one, other): (Entity, Entity)| {
            self.joints.joints_between(one, other).any(|joint| joint.collision_disabled)
        };
        a.body != b.body
            && !self.contacts.contains(a.collider, b.collider)
            && !a.body.zip(b.body).is_some_and(is_jointed)
    }

    fn add(&mut self, [a, b]: [&ColliderTreeProxy; 2]) {
        let either_has = |flags| (a.flags | b.flags).intersects(flags);
        let mut edge = ContactEdge::new(a.collider, b.collider);
        (edge.body1, edge.body2) = (a.body, b.body);
        let has_events = either_has(ColliderTreeProxyFlags::CONTACT_EVENTS);
        edge.flags.set(ContactEdgeFlags::CONTACT_EVENTS, has_events);
        self.contacts.add_edge_with(edge, |pair| {
            (pair.body1, pair.body2) = (a.body, b.body);
            let is_modified = either_has(ColliderTreeProxyFlags::MODIFY_CONTACTS);
            let is_inert =
                either_has(ColliderTreeProxyFlags::SENSOR | ColliderTreeProxyFlags::BODY_DISABLED);
            pair.flags.set(ContactPairFlags::MODIFY_CONTACTS, is_modified);
            pair.flags.set(ContactPairFlags::GENERATE_CONSTRAINTS, !is_inert);
        });
    }
}

fn add_new_pairs<H: CollisionHooks>(
    mut state: ResMut<JostleBroadPhase>,
    trees: Res<ColliderTrees>,
    moved: Res<MovedProxies>,
    mut graphs: Graphs,
    hooks: StaticSystemParam<H>,
    mut diagnostics: ResMut<CollisionDiagnostics>,
    mut commands: Commands,
) -> Result
where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    if moved.proxies().is_empty() {
        return Ok(());
    }
    let started = Instant::now();
    state.gather(&trees, &moved);
    let JostleBroadPhase { search, bounds, entries } = &mut *state;
    // Sorted pairs make the simulation the same on every back end.
    for pair in search.find_sorted_pairs(bounds)? {
        let [a, b] = pair.map(|index| &entries[index as usize]);
        let proxies = [&a.proxy, &b.proxy];
        if !(a.seeks(b) || b.seeks(a)) || !graphs.lacks(proxies) {
            continue;
        }
        let asks_hooks = proxies.iter().any(|proxy| proxy.has_custom_filter());
        if !asks_hooks || hooks.filter_pairs(a.proxy.collider, b.proxy.collider, &mut commands) {
            graphs.add(proxies);
        }
    }
    diagnostics.broad_phase += started.elapsed();
    Ok(())
}
