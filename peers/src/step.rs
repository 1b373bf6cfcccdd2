//! `step`: poses in, contact manifolds and events out, beside rapier's `CollisionPipeline`.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use jostle::{Backend, Body, Detail, World};
use jostle_scenes::{Form, Scene};

use super::V;
use super::rapier::prelude::{self as rp, ActiveCollisionTypes, ActiveEvents, SharedShape};
use crate::harness::Run;

const WARM_UP: usize = 4;
const FRAMES: usize = 21;

/// The share of touching pairs on which the two sides may differ. rapier reuses a manifold while a
/// pair has moved little, so it can be a frame late for one that grazes.
const DISAGREEMENT: f64 = 0.0005;

pub fn compare(run: &mut Run, mut scene: Scene<V>) -> Result<()> {
    let mut world = World::new(Backend::auto())?;
    world.set_detail(Detail::Manifolds);
    let shapes = scene.shapes()?;
    let ids = (scene.bodies.iter())
        .map(|b| world.insert(Body::new(&shapes[b.form]).at(b.pose).with_static(b.is_static)))
        .collect::<jostle::Result<Vec<_>>>()?;
    let backend = world.backend().name().to_owned();
    let mut rapier = Rapier::new(&scene)?;

    while run.next_frame(WARM_UP, FRAMES) {
        scene.advance();
        let moved = || scene.bodies.iter().enumerate().filter(|(_, body)| !body.is_static);
        let poses: Vec<_> = moved().map(|(i, body)| (ids[i], body.pose)).collect();
        let step = run.ours(|| {
            world.set_poses(poses.iter().copied())?;
            world.step()
        })?;
        let poses: Vec<_> = moved().map(|(i, body)| (rapier.handles[i], pose(body.pose))).collect();
        run.peer("rapier", || rapier.step(&poses));

        let their_events = rapier.events.0.swap(0, Ordering::Relaxed);
        if run.every(FRAMES) {
            let pairs = step.overlaps().iter().map(|pair| [pair.a().index(), pair.b().index()]);
            let (ours, theirs) = (pairs.collect::<Vec<_>>(), rapier.touching());
            let common = theirs.iter().filter(|pair| ours.binary_search(pair).is_ok()).count();
            let differ = ours.len() + theirs.len() - 2 * common;
            let events = step.began().len() + step.ended().len();
            run.note = format!(
                "{} pairs ({differ} differ), {events} events to {their_events}, on {backend}",
                ours.len()
            );
            ensure!(differ <= (ours.len() as f64 * DISAGREEMENT).ceil() as usize, "{}", run.note);
        }
    }
    Ok(())
}

fn pose(pose: jostle::Pose<V>) -> rp::Pose {
    rp::Pose::from_parts(pose.position(), super::rotation(pose.rotation()))
}

/// Colliders with no rigid body, which is the least work that rapier can be asked for.
#[derive(Default)]
struct Rapier {
    pipeline: rp::CollisionPipeline,
    islands: rp::IslandManager,
    broad: rp::BroadPhaseBvh,
    narrow: rp::NarrowPhase,
    bodies: rp::RigidBodySet,
    colliders: rp::ColliderSet,
    handles: Vec<rp::ColliderHandle>,
    events: EventCount,
}

impl Rapier {
    fn new(scene: &Scene<V>) -> Result<Self> {
        let shape = |form: &Form<V>| match *form {
            Form::Sphere { radius } => Some(SharedShape::ball(radius)),
            Form::Box { half_extents } => {
                Some(SharedShape::new(super::parry::shape::Cuboid::new(half_extents)))
            }
            Form::Capsule { radius, half_height } => {
                Some(SharedShape::capsule_y(half_height, radius))
            }
            Form::Convex { ref points } => SharedShape::convex_hull(points),
        };
        let shapes: Option<Vec<_>> = scene.forms.iter().map(shape).collect();
        let shapes = shapes.context("parry refuses a hull")?;
        let mut rapier = Self::default();
        for (body, index) in scene.bodies.iter().zip(0..) {
            // Every such collider counts as fixed, and a pair is kept if either side allows it.
            let pairs_with = match body.is_static {
                true => ActiveCollisionTypes::default(),
                false => ActiveCollisionTypes::all(),
            };
            let collider = rp::ColliderBuilder::new(shapes[body.form].clone())
                .position(pose(body.pose))
                .active_collision_types(pairs_with)
                .active_events(ActiveEvents::COLLISION_EVENTS)
                .user_data(index);
            rapier.handles.push(rapier.colliders.insert(collider));
        }
        Ok(rapier)
    }

    fn step(&mut self, poses: &[(rp::ColliderHandle, rp::Pose)]) {
        for &(handle, pose) in poses {
            self.colliders[handle].set_position(pose);
        }
        let Self { pipeline, islands, broad, narrow, bodies, colliders, events, .. } = self;
        pipeline.step(0.0, islands, broad, narrow, bodies, colliders, &(), events);
    }

    fn touching(&self) -> Vec<[usize; 2]> {
        let indices = |pair: &rp::ContactPair| {
            let [a, b] =
                [pair.collider1, pair.collider2].map(|c| self.colliders[c].user_data as usize);
            [a.min(b), a.max(b)]
        };
        self.narrow
            .contact_pairs()
            .filter(|pair| pair.has_any_active_contact())
            .map(indices)
            .collect()
    }
}

#[derive(Default)]
struct EventCount(AtomicUsize);

impl rp::EventHandler for EventCount {
    fn handle_collision_event(
        &self,
        _: &rp::RigidBodySet,
        _: &rp::ColliderSet,
        _: rp::CollisionEvent,
        _: Option<&rp::ContactPair>,
    ) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &rp::RigidBodySet,
        _: &rp::ColliderSet,
        _: &rp::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rp::SoftBodySet, _: &rp::SoftBodyTearEvent) {}
}
