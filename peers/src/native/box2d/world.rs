//! A Box2D world, timed by the `pairs`, `collide` and `refit` of its own profile.

use anyhow::{Result, ensure};
use boxdd_sys::ffi::{self, b2BodyId, b2ShapeId, b2WorldId};
use jostle::Pose2;
use jostle::glam::{Vec2, vec2};

use super::{Shape, transform, vector};
use crate::MARGIN;
use crate::step::{Engine, Event, FRAME_SECONDS, Setup};

/// The number that Box2D's manual suggests.
const SUB_STEPS: i32 = 4;

pub fn start(setup: &Setup<Vec2>) -> Result<Box<dyn Engine<Vec2>>> {
    ensure!(setup.margin == MARGIN, "Box2D's margin is fixed");
    let shapes = setup.shapes.iter().map(Shape::new).collect::<Result<Vec<_>>>()?;
    let threads = rayon::current_num_threads().try_into()?;
    // SAFETY: every definition starts from Box2D's default, and every id is one that it has given.
    unsafe {
        let mut world = ffi::b2DefaultWorldDef();
        world.gravity = vector(Vec2::NEG_Y * setup.gravity());
        world.enableSleep = false;
        world.workerCount = threads;
        let world = ffi::b2CreateWorld(&world);
        let (mut body_def, mut shape_def) = (ffi::b2DefaultBodyDef(), ffi::b2DefaultShapeDef());
        body_def.angularDamping = setup.angular_damping();
        shape_def.enableContactEvents = true;
        let mut bodies = Vec::new();
        for (index, body) in setup.bodies.iter().enumerate() {
            let pose = transform(body.pose);
            (body_def.position, body_def.rotation) = (pose.p, pose.q);
            body_def.type_ = match body.moves() {
                true => ffi::b2BodyType_b2_dynamicBody,
                false => ffi::b2BodyType_b2_staticBody,
            };
            let id = ffi::b2CreateBody(world, &body_def);
            shape_def.userData = std::ptr::without_provenance_mut(index);
            match &shapes[body.shape] {
                Shape::Circle(circle) => ffi::b2CreateCircleShape(id, &shape_def, circle),
                Shape::Polygon(polygon) => ffi::b2CreatePolygonShape(id, &shape_def, polygon),
            };
            bodies.push(id);
        }
        ffi::b2World_RebuildStaticTree(world);
        Ok(Box::new(Box2d { world, bodies }))
    }
}

struct Box2d {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
}

impl Engine<Vec2> for Box2d {
    fn name(&self) -> &'static str {
        "Box2D"
    }

    fn slack(&self) -> f32 {
        // SAFETY: the world is alive.
        unsafe { ffi::b2World_GetContactRecycleDistance(self.world) }
    }

    fn pose(&self, body: usize) -> Pose2 {
        // SAFETY: a body lives as long as the world.
        let pose = unsafe { ffi::b2Body_GetTransform(self.bodies[body]) };
        Pose2::new(vec2(pose.p.x, pose.p.y), pose.q.s.atan2(pose.q.c))
    }

    fn place(&mut self, body: usize, pose: Pose2) {
        let (body, pose) = (self.bodies[body], transform(pose));
        // SAFETY: a body lives as long as the world, which is not in a step.
        unsafe {
            ffi::b2Body_SetTransform(body, pose.p, pose.q);
            ffi::b2Body_SetLinearVelocity(body, vector(Vec2::ZERO));
            ffi::b2Body_SetAngularVelocity(body, 0.0);
        }
    }

    fn step(&mut self) -> Result<(f64, Vec<Event>)> {
        // SAFETY: the world is alive, and so are all shapes that its events can name. Each list of
        // events has the count beside it, and lasts until the next step.
        unsafe {
            ffi::b2World_Step(self.world, FRAME_SECONDS, SUB_STEPS);
            let event = |shapes: [b2ShapeId; 2], began| Event {
                bodies: shapes.map(|shape| ffi::b2Shape_GetUserData(shape).addr() as u32),
                began,
            };
            let lists = ffi::b2World_GetContactEvents(self.world);
            let began = (0..lists.beginCount as usize).map(|i| &*lists.beginEvents.add(i));
            let ended = (0..lists.endCount as usize).map(|i| &*lists.endEvents.add(i));
            let events = (began.map(|it| event([it.shapeIdA, it.shapeIdB], true)))
                .chain(ended.map(|it| event([it.shapeIdA, it.shapeIdB], false)));
            let profile = ffi::b2World_GetProfile(self.world);
            let milliseconds = profile.pairs + profile.collide + profile.refit;
            Ok((f64::from(milliseconds) / 1e3, events.collect()))
        }
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        // SAFETY: this is the only holder of the world's id.
        unsafe { ffi::b2DestroyWorld(self.world) }
    }
}
