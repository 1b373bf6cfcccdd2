//! rapier's `PhysicsPipeline`, timed by its own counter for collision detection.

use std::sync::Mutex;

use anyhow::Result;

use super::rp::prelude::{self as rp, ActiveCollisionTypes, ActiveEvents, RigidBodyBuilder};
use super::{V, convert};
use crate::geometry::Geometry;
use crate::step::{Engine, Event, FRAME_SECONDS, Motion, Setup};

pub fn start(setup: &Setup<V>) -> Result<Box<dyn Engine<V>>> {
    let shapes = setup.shapes.iter().map(convert::shape).collect::<Result<Vec<_>>>()?;
    let mut world = rp::PhysicsWorld::new();
    world.gravity = V::NEG_Y * setup.gravity();
    world.integration_parameters.dt = FRAME_SECONDS;
    world.integration_parameters.normalized_prediction_distance = setup.margin;
    let mut handles = Vec::new();
    for body in &setup.bodies {
        let collider = rp::ColliderBuilder::new(shapes[body.shape].clone())
            .active_events(ActiveEvents::COLLISION_EVENTS);
        let mut pose = convert::pose(body.pose);
        if let Geometry::Extra(extra) = &setup.shapes[body.shape] {
            pose.translation += pose.rotation * super::extra_origin(extra);
        }
        handles.push(if body.moves() {
            let builder = match setup.motion {
                Motion::Solved { .. } => {
                    RigidBodyBuilder::dynamic().angular_damping(setup.angular_damping())
                }
                // These move by the pipeline's own path, which is quicker than setting their poses,
                // and the solver leaves them alone.
                Motion::Replayed(_) => RigidBodyBuilder::kinematic_position_based(),
            };
            let collider = collider.active_collision_types(ActiveCollisionTypes::all());
            Some(world.insert(builder.pose(pose).can_sleep(false), collider).0)
        } else {
            world.colliders.insert(collider.position(pose));
            None
        });
    }
    Ok(Box::new(Rapier { world, handles }))
}

struct Rapier {
    world: rp::PhysicsWorld,
    /// Those of the bodies that move.
    handles: Vec<Option<rp::RigidBodyHandle>>,
}

impl Rapier {
    fn handle(&self, body: usize) -> rp::RigidBodyHandle {
        self.handles[body].expect("only bodies that move are asked for")
    }
}

impl Engine<V> for Rapier {
    fn name(&self) -> &'static str {
        "rapier"
    }

    fn slack(&self) -> f32 {
        self.world.integration_parameters.contact_recycle_distance()
    }

    fn pose(&self, body: usize) -> jostle::Pose<V> {
        convert::our_pose(self.world.bodies[self.handle(body)].position())
    }

    fn place(&mut self, body: usize, pose: jostle::Pose<V>) {
        let handle = self.handle(body);
        self.world.bodies[handle].set_next_kinematic_position(convert::pose(pose));
    }

    fn step(&mut self) -> Result<(f64, Vec<Event>)> {
        let events = Events::default();
        self.world.step_with_events(&(), &events);
        let time = self.world.physics_pipeline.counters.stages.collision_detection_time.time();
        Ok((time.as_secs_f64(), events.0.into_inner()?))
    }
}

#[derive(Default)]
struct Events(Mutex<Vec<Event>>);

impl rp::EventHandler for Events {
    fn handle_collision_event(
        &self,
        _: &rp::RigidBodySet,
        _: &rp::ColliderSet,
        event: rp::CollisionEvent,
        _: Option<&rp::ContactPair>,
    ) {
        // No collider is ever removed, so their indices are those of the bodies.
        let bodies = [event.collider1(), event.collider2()].map(|it| it.into_raw_parts().0);
        if let Ok(mut events) = self.0.lock() {
            events.push(Event { bodies, began: event.started() });
        }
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
