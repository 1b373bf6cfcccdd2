//! Jolt's `PhysicsSystem`, timed while any of its broad-phase and collision jobs runs.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

use anyhow::{Context, Result, ensure};
use jostle::Pose3;
use jostle::glam::Vec3;

use super::Pose;
use super::shape::{Handle, ROUNDING, Shape};
use crate::step::{Engine, Event, FRAME_SECONDS, Setup};

/// Jolt's buffers have a fixed size. A heap has about three manifolds a body, and more as it lands.
const MANIFOLDS_A_BODY: usize = 10;

#[repr(C)]
struct Body {
    shape: Handle,
    pose: Pose,
    is_static: bool,
}

#[repr(C)]
struct Options {
    max_manifolds: usize,
    threads: c_int,
    gravity: f32,
    angular_damping: f32,
    margin: f32,
}

type World = NonNull<c_void>;

unsafe extern "C" {
    fn jolt_world_new(bodies: *const Body, count: usize, options: &Options) -> Option<World>;
    fn jolt_world_free(world: World);
    fn jolt_world_pose(world: World, body: u32) -> Pose;
    fn jolt_world_place(world: World, body: u32, pose: &Pose);
    fn jolt_world_step(world: World, dt: f32, events: &mut *const Event, count: &mut usize) -> f64;
}

pub fn start(setup: &Setup<Vec3>) -> Result<Box<dyn Engine<Vec3>>> {
    let shapes = setup.shapes.iter().map(Shape::new).collect::<Result<Vec<_>>>()?;
    let bodies: Vec<_> = (setup.bodies.iter())
        .map(|b| Body {
            shape: shapes[b.shape].handle(),
            pose: b.pose.into(),
            is_static: !b.moves(),
        })
        .collect();
    ensure!(!bodies.is_empty(), "Jolt needs a body");
    let moving = bodies.iter().filter(|body| !body.is_static).count();
    let options = Options {
        max_manifolds: MANIFOLDS_A_BODY * moving.max(100),
        threads: rayon::current_num_threads().try_into()?,
        gravity: setup.gravity(),
        angular_damping: setup.angular_damping(),
        margin: setup.margin,
    };
    // SAFETY: the pointer comes with its length, and the shapes are alive. The world takes its own
    // references to them.
    let world = unsafe { jolt_world_new(bodies.as_ptr(), bodies.len(), &options) };
    Ok(Box::new(Jolt(world.context("there are too many bodies for Jolt")?)))
}

struct Jolt(World);

impl Engine<Vec3> for Jolt {
    fn name(&self) -> &'static str {
        "Jolt"
    }

    fn slack(&self) -> f32 {
        2.0 * ROUNDING
    }

    fn pose(&self, body: usize) -> Pose3 {
        // SAFETY: the world is alive, and Jolt checks the index.
        unsafe { jolt_world_pose(self.0, body as u32) }.into()
    }

    fn place(&mut self, body: usize, pose: Pose3) {
        // SAFETY: the world is alive, and Jolt checks the index.
        unsafe { jolt_world_place(self.0, body as u32, &pose.into()) }
    }

    fn step(&mut self) -> Result<(f64, Vec<Event>)> {
        let (mut events, mut count) = (std::ptr::null(), 0);
        // SAFETY: the world is alive. It points `events` at `count` of them, until its next step.
        let (seconds, events) = unsafe {
            let seconds = jolt_world_step(self.0, FRAME_SECONDS, &mut events, &mut count);
            (seconds, std::slice::from_raw_parts(events, count).to_vec())
        };
        ensure!(seconds >= 0.0, "Jolt has no room for all its contacts");
        Ok((seconds, events))
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        // SAFETY: this is the only pointer to the world.
        unsafe { jolt_world_free(self.0) }
    }
}
