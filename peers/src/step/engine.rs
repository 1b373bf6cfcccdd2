//! Driving a physics engine, and recording what it saw.

use anyhow::{Result, bail};
use jostle::Pose;

use super::{Motion, Setup};
use crate::geometry::Dimension;

pub const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// How long bodies must stay slow, to tell rest from the top of a bounce or the start of a fall.
const CALM_FRAMES: usize = 12;
const LONGEST_FALL: usize = 2000;

/// A physics engine. Bodies are numbered as in the [`Setup`], and never sleep.
pub trait Engine<V: Dimension> {
    fn name(&self) -> &'static str;

    /// How far a pair's true distance may be from the one that the engine acts on, because it
    /// reuses contacts or rounds its shapes.
    fn slack(&self) -> f32;

    /// The pose at which the next step will look for the contacts of a body that moves.
    fn pose(&self, body: usize) -> Pose<V>;

    /// Sends a body that moves to a pose, by the end of the next step at the latest.
    fn place(&mut self, body: usize, pose: Pose<V>);

    /// Gives the seconds spent on collision detection, and the events.
    fn step(&mut self) -> Result<(f64, Vec<Event>)>;
}

pub type Start<V> = fn(&Setup<V>) -> Result<Box<dyn Engine<V>>>;

/// The start or end of a contact. A pair with a mesh may have several at once.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Event {
    pub bodies: [u32; 2],
    pub began: bool,
}

/// One step of an engine.
pub struct Frame<V: Dimension> {
    /// The bodies that move, with their poses.
    pub poses: Vec<(usize, Pose<V>)>,
    /// Their mean speed since the frame before, in m/s.
    pub speed: f32,
    pub events: Vec<Event>,
    pub seconds: f64,
}

pub struct Simulation<V: Dimension> {
    pub engine: Box<dyn Engine<V>>,
    motion: Motion<V>,
    /// Those of the last frame.
    pub poses: Vec<(usize, Pose<V>)>,
}

impl<V: Dimension> Simulation<V> {
    pub fn new(setup: &Setup<V>, start: Start<V>) -> Result<Self> {
        let moving = setup.bodies.iter().enumerate().filter(|(_, body)| body.moves());
        let poses = moving.map(|(i, body)| (i, body.pose)).collect();
        Ok(Self { engine: start(setup)?, motion: setup.motion.clone(), poses })
    }

    /// If a solver moves the bodies, steps until they only creep.
    pub fn settle(&mut self, mut watch: impl FnMut(&Frame<V>)) -> Result<()> {
        let Motion::Solved { creep, .. } = self.motion else { return Ok(()) };
        let mut calm = 0;
        for _ in 0..LONGEST_FALL {
            if calm == CALM_FRAMES {
                return Ok(());
            }
            let frame = self.step()?;
            watch(&frame);
            calm = if frame.speed < creep { calm + 1 } else { 0 };
        }
        bail!("{} does not bring the bodies to rest", self.engine.name())
    }

    pub fn step(&mut self) -> Result<Frame<V>> {
        if let Motion::Replayed(scene) = &mut self.motion {
            scene.advance();
            for (&(i, _), body) in self.poses.iter().zip(&scene.bodies) {
                self.engine.place(i, body.pose);
            }
        }
        let mut travel = 0.0;
        for (i, pose) in &mut self.poses {
            let before = std::mem::replace(pose, self.engine.pose(*i));
            travel += (pose.position() - before.position()).to_vec3().length();
        }
        let speed = travel / self.poses.len().max(1) as f32 / FRAME_SECONDS;
        let (seconds, events) = self.engine.step()?;
        Ok(Frame { poses: self.poses.clone(), speed, events, seconds })
    }
}
