//! A Box3D world, timed by the `pairs`, `collide` and `refit` of its own profile.

use anyhow::{Result, ensure};
use boxddd_sys::ffi::{self, b3BodyId, b3Quat, b3ShapeId, b3Transform, b3WorldId};
use jostle::Pose3;
use jostle::glam::{Quat, Vec3, vec3};

use super::shape::Shape;
use super::vector;
use crate::MARGIN;
use crate::step::{Engine, Event, FRAME_SECONDS, Setup};

/// The number that Box3D's manual suggests.
const SUB_STEPS: i32 = 4;

/// With its defaults, under which a pair keeps its manifolds until it has moved by 5 cm.
pub fn start(setup: &Setup<Vec3>) -> Result<Box<dyn Engine<Vec3>>> {
    Ok(Box::new(create(setup)?))
}

/// Finding every contact anew in each step, as jostle does.
pub fn start_without_recycling(setup: &Setup<Vec3>) -> Result<Box<dyn Engine<Vec3>>> {
    let engine = create(setup)?;
    // SAFETY: the world is alive, and is not in a step.
    unsafe { ffi::b3World_SetContactRecycleDistance(engine.world, 0.0) };
    Ok(Box::new(engine))
}

fn create(setup: &Setup<Vec3>) -> Result<Box3d> {
    ensure!(setup.margin == MARGIN, "Box3D's margin is fixed");
    let shapes = setup.shapes.iter().map(Shape::new).collect::<Result<Vec<_>>>()?;
    let threads = rayon::current_num_threads().try_into()?;
    // SAFETY: every definition starts from Box3D's default, every id is one that it has given, and
    // the shapes are dropped after the world.
    unsafe {
        let mut world = ffi::b3DefaultWorldDef();
        world.gravity = vector(Vec3::NEG_Y * setup.gravity());
        world.enableSleep = false;
        world.workerCount = threads;
        let world = ffi::b3CreateWorld(&world);
        let mut body_def = ffi::b3DefaultBodyDef();
        body_def.angularDamping = setup.angular_damping();
        let mut shape_def = ffi::b3DefaultShapeDef();
        shape_def.enableContactEvents = true;
        let mut bodies = Vec::new();
        for (index, body) in setup.bodies.iter().enumerate() {
            let pose = transform(body.pose);
            (body_def.position, body_def.rotation) = (pose.p, pose.q);
            body_def.type_ = match body.moves() {
                true => ffi::b3BodyType_b3_dynamicBody,
                false => ffi::b3BodyType_b3_staticBody,
            };
            let id = ffi::b3CreateBody(world, &body_def);
            shape_def.userData = std::ptr::without_provenance_mut(index);
            shapes[body.shape].attach(id, &shape_def);
            bodies.push(id);
        }
        ffi::b3World_RebuildStaticTree(world);
        let slack = ffi::b3World_GetContactRecycleDistance(world);
        Ok(Box3d { world, bodies, slack, _shapes: shapes })
    }
}

fn transform(pose: Pose3) -> b3Transform {
    let turn = pose.rotation();
    b3Transform { p: vector(pose.position()), q: b3Quat { v: vector(turn.xyz()), s: turn.w } }
}

struct Box3d {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
    /// Its default distance for recycling.
    slack: f32,
    _shapes: Vec<Shape>,
}

impl Engine<Vec3> for Box3d {
    fn name(&self) -> &'static str {
        "Box3D"
    }

    fn slack(&self) -> f32 {
        self.slack
    }

    fn pose(&self, body: usize) -> Pose3 {
        // SAFETY: a body lives as long as the world.
        let b3Transform { p, q } = unsafe { ffi::b3Body_GetTransform(self.bodies[body]) };
        Pose3::new(vec3(p.x, p.y, p.z), Quat::from_xyzw(q.v.x, q.v.y, q.v.z, q.s))
    }

    fn place(&mut self, body: usize, pose: Pose3) {
        let body = self.bodies[body];
        let pose = transform(pose);
        // SAFETY: a body lives as long as the world, which is not in a step.
        unsafe {
            ffi::b3Body_SetTransform(body, pose.p, pose.q);
            ffi::b3Body_SetLinearVelocity(body, vector(Vec3::ZERO));
            ffi::b3Body_SetAngularVelocity(body, vector(Vec3::ZERO));
        }
    }

    fn step(&mut self) -> Result<(f64, Vec<Event>)> {
        // SAFETY: the world is alive, and so are all shapes that its events can name. Each list of
        // events has the count beside it, and lasts until the next step.
        unsafe {
            ffi::b3World_Step(self.world, FRAME_SECONDS, SUB_STEPS);
            let event = |shapes: [b3ShapeId; 2], began| Event {
                bodies: shapes.map(|shape| ffi::b3Shape_GetUserData(shape).addr() as u32),
                began,
            };
            let lists = ffi::b3World_GetContactEvents(self.world);
            let began = (0..lists.beginCount as usize).map(|i| &*lists.beginEvents.add(i));
            let ended = (0..lists.endCount as usize).map(|i| &*lists.endEvents.add(i));
            let events = (began.map(|it| event([it.shapeIdA, it.shapeIdB], true)))
                .chain(ended.map(|it| event([it.shapeIdA, it.shapeIdB], false)));
            let profile = ffi::b3World_GetProfile(self.world);
            let milliseconds = profile.pairs + profile.collide + profile.refit;
            Ok((f64::from(milliseconds) / 1e3, events.collect()))
        }
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: this is the only holder of the world's id.
        unsafe { ffi::b3DestroyWorld(self.world) }
    }
}
