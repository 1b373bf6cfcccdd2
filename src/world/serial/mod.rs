//! A whole world as serde stores it.
//!
//! Reading checks everything that later code relies on, so data that no world could have written is
//! an error. The stored types take the type of a pose as a parameter, `P`, so that serde can derive
//! their bounds.

mod settings;
mod step;

use glam::DVec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use self::step::StoredStep;
use super::body_set::{BodySet, BodySlot, StoredBodies};
use super::damage::damaged;
use super::{BodyId, Detail, Pair, World};
use crate::backend::Backend;
use crate::error::{Error, Result};
use crate::math::{Pose, Vector, compiled_once};

/// A change to the form is a new variant, which goes last, as binary formats store its index.
#[derive(Serialize, Deserialize)]
#[serde(rename = "World")]
enum Versioned<V, P> {
    #[serde(rename = "version_1")]
    Version1(StoredWorld<V, P>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredWorld<V, P> {
    /// Some formats would read the numbers of one dimension as those of the other.
    dimension: u8,
    margin: f32,
    detail: Detail,
    seamless_statics: bool,
    merged_manifolds: bool,
    sliding_sweeps: bool,
    origin: DVec3,
    bodies: StoredBodies<V, P>,
    /// Each of these two is in order of body.
    sweep_starts: Vec<(u32, P)>,
    last_poses: Vec<(u32, P)>,
    steps_begun: u64,
    last_step: StoredStep<V>,
}

type StoredOf<V> = StoredWorld<V, Pose<V>>;

/// No program counts this far, and counting on from here can't overflow.
const MAX_STEPS: u64 = 1 << 62;

impl<V: Vector<Rotation: Serialize> + Serialize> Serialize for World<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = compiled_once!(V, fn(&World<V>) -> Result<StoredOf<V>>, World::store)(self);
        Versioned::Version1(stored.map_err(ser::Error::custom)?).serialize(serializer)
    }
}

impl<'de, V: Vector<Rotation: Deserialize<'de>> + Deserialize<'de>> Deserialize<'de> for World<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Versioned::Version1(stored) = Versioned::deserialize(deserializer)?;
        compiled_once!(V, fn(StoredOf<V>) -> Result<World<V>>, World::load)(stored)
            .map_err(de::Error::custom)
    }
}

impl<V: Vector> World<V> {
    fn store(&self) -> Result<StoredOf<V>> {
        if self.filter.is_some() {
            let remedy =
                "store a clone after `clear_filter`, and set the filter again after reading";
            return Err(Error::invalid("filter", "a function, which can't be stored", remedy));
        }
        if self.full.is_torn() {
            let remedy = "step again before storing the world";
            return Err(Error::invalid("last_step", "half made, as it panicked", remedy));
        }
        let mut sweep_starts: Vec<_> = self.sweep_starts.iter().collect();
        sweep_starts.sort_unstable_by_key(|&(body, _)| body);
        Ok(StoredWorld {
            dimension: V::DIM as u8,
            margin: self.margin,
            detail: self.detail,
            seamless_statics: self.seamless_statics(),
            merged_manifolds: self.merges_manifolds(),
            sliding_sweeps: self.sliding_sweeps(),
            origin: self.origin,
            bodies: self.bodies.store()?,
            sweep_starts,
            last_poses: self.last_poses.moving().collect(),
            steps_begun: self.begun,
            last_step: StoredStep::of(&self.step),
        })
    }

    fn load(stored: StoredOf<V>) -> Result<Self> {
        if usize::from(stored.dimension) != V::DIM {
            let remedy = "read it as a world of that dimension";
            return Err(Error::invalid("dimension", stored.dimension, remedy));
        }
        let mut world = Self::new(Backend::auto())?;
        world.set_margin(stored.margin)?;
        world.set_detail(stored.detail);
        world.set_seamless_statics(stored.seamless_statics);
        world.set_merged_manifolds(stored.merged_manifolds);
        world.set_sliding_sweeps(stored.sliding_sweeps);
        if !stored.origin.is_finite() {
            return Err(damaged("its origin is not finite"));
        }
        world.origin = stored.origin;
        world.adopt(BodySet::load(stored.bodies)?);

        let bodies = world.bodies.view();
        for (body, start) in stored.sweep_starts {
            let slot = bodies.slots.get(body as usize);
            if !slot.is_some_and(BodySlot::is_swept) {
                return Err(damaged("a sweep is not of a fast body"));
            }
            world.sweep_starts.leave(body, start);
        }
        for body in 0..bodies.slots.len() as u32 {
            world.last_poses.reset(bodies, body);
        }
        for (body, pose) in stored.last_poses {
            if !world.last_poses.set(body, pose) {
                return Err(damaged("a last pose is not of a one-sided body"));
            }
        }

        world.step = stored.last_step.build(bodies)?;
        if !(world.step.number..MAX_STEPS).contains(&stored.steps_begun) {
            return Err(damaged("its count of steps is impossible"));
        }
        world.begun = stored.steps_begun;
        // The candidates that were apart are not stored.
        world.invalidate_results();
        Ok(world)
    }
}

impl Serialize for Pair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.a(), self.b()].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pair {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <[BodyId; 2]>::deserialize(deserializer).map(|[one, other]| Self::new(one, other))
    }
}
