//! Neighbours among the colliders, by entity.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use jostle::glam::{Vec2, Vec3};
use jostle::{Agent, Neighbours, Result, Target, Vector};

use crate::CollisionWorld;
use crate::world::Revision;

/// Finds, for many entities at once, the colliders whose origins are near. They stand as at the last
/// [`Sync`](crate::JostleSystems::Sync), and no entity is its own neighbour.
#[derive(SystemParam)]
pub struct NeighbourQuery<'w, 's, V: Vector> {
    world: Res<'w, CollisionWorld<V>>,
    search: Local<'s, Option<Search<V>>>,
}

/// A [`NeighbourQuery`] in 2D.
pub type NeighbourQuery2<'w, 's> = NeighbourQuery<'w, 's, Vec2>;
/// A [`NeighbourQuery`] in 3D.
pub type NeighbourQuery3<'w, 's> = NeighbourQuery<'w, 's, Vec3>;

struct Search<V: Vector> {
    neighbours: Neighbours<V>,
    backend: u64,
    revision: Option<Revision>,
    /// By target.
    entities: Vec<Entity>,
    /// By the index of a body.
    targets: Vec<Option<u32>>,
}

impl<V: Vector> NeighbourQuery<'_, '_, V> {
    /// Each entity with the neighbours that its agent sees.
    ///
    /// # Errors
    /// As [`Neighbours::within`].
    pub fn within(
        &mut self,
        agents: impl IntoIterator<Item = (Entity, Agent<V>)>,
    ) -> Result<impl Iterator<Item = (Entity, impl ExactSizeIterator<Item = Entity>)>> {
        self.find(agents, None)
    }

    /// Each entity with the nearest `k` of those, nearest first.
    ///
    /// # Errors
    /// As [`Neighbours::nearest`].
    pub fn nearest(
        &mut self,
        agents: impl IntoIterator<Item = (Entity, Agent<V>)>,
        k: usize,
    ) -> Result<impl Iterator<Item = (Entity, impl ExactSizeIterator<Item = Entity>)>> {
        self.find(agents, Some(k))
    }

    fn find(
        &mut self,
        agents: impl IntoIterator<Item = (Entity, Agent<V>)>,
        k: Option<usize>,
    ) -> Result<impl Iterator<Item = (Entity, impl ExactSizeIterator<Item = Entity>)>> {
        let (backend, number) = &self.world.backend;
        let search = match self.search.take().filter(|search| search.backend == *number) {
            Some(search) => search,
            None => {
                let (neighbours, (entities, targets)) =
                    (Neighbours::new(backend.clone())?, Default::default());
                Search { neighbours, backend: *number, revision: None, entities, targets }
            }
        };
        let search = self.search.insert(search);
        if search.revision != Some(self.world.revision) {
            search.build(&self.world)?;
        }
        let without_self = |(entity, agent): (Entity, Agent<V>)| {
            let target = self.world.body_of(entity).and_then(|body| search.targets[body.index()]);
            (entity, target.map_or(agent, |target| agent.excluding(target)))
        };
        let (askers, agents): (Vec<_>, Vec<_>) = agents.into_iter().map(without_self).unzip();
        let lists = match k {
            Some(k) => search.neighbours.nearest(&agents, k)?,
            None => search.neighbours.within(&agents)?,
        };
        let entities = &search.entities;
        let named =
            lists.iter().map(move |list| list.iter().map(move |&target| entities[target as usize]));
        Ok(askers.into_iter().zip(named))
    }
}

impl<V: Vector> Search<V> {
    fn build(&mut self, world: &CollisionWorld<V>) -> Result<()> {
        self.entities.clear();
        self.targets.clear();
        let mut targets = Vec::with_capacity(world.len());
        for id in world.ids() {
            let body = world.body(id)?;
            self.targets.resize(id.index(), None);
            self.targets.push(body.is_enabled().then_some(targets.len() as u32));
            if body.is_enabled() {
                let target = Target::new(body.pose().position());
                targets.push(target.with_layers(body.layers()).with_space(body.space()));
                self.entities.push(Entity::from_bits(body.user_value()));
            }
        }
        self.neighbours.set_period(world.period());
        self.neighbours.build(&targets)?;
        self.revision = Some(world.revision);
        Ok(())
    }
}
