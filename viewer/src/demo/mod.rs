//! The scenes as the frame loop sees them.

mod bodies;
mod cloth;
mod debris;
mod particles;
mod pile;
mod reports;
mod shoal;
mod sparks;
mod walk;

use std::time::Duration;

use eframe::wgpu;
use jostle::Stage;
use jostle::glam::{Vec3, vec3};
use jostle_scenes::{AnyScene, Kind};

use crate::Outcome;
use crate::host::Host;
use crate::render::Model;
use crate::settings::{Overlays, SceneName, Setup};

const FLOOR: Vec3 = vec3(0.026, 0.036, 0.062);
const HAZE: Vec3 = vec3(0.005, 0.008, 0.018);

/// What the panel says of the last step.
#[derive(Clone, Default)]
pub struct Readout {
    pub backend: String,
    pub facts: Vec<(String, String)>,
    pub times: Vec<(Stage, Duration)>,
}

impl Readout {
    fn note(&mut self, name: impl ToString, value: impl ToString) {
        self.facts.push((name.to_string(), value.to_string()));
    }

    fn note_memory(&mut self, bytes: u64) {
        if bytes > 0 {
            self.note("Device memory", format!("{:.1} MiB", bytes as f64 / 1_048_576.0));
        }
    }
}

/// What the keyboard asks of a character.
#[derive(Clone, Copy)]
pub struct Keys {
    /// Level, and of unit length or none.
    pub heading: Vec3,
    pub jump: bool,
}

pub trait Demo {
    /// Takes the keys that are held, and returns a point for the camera to follow.
    fn steer(&mut self, _: Keys) -> Option<Vec3> {
        None
    }

    /// Moves on by a step if it can do so without waiting, and says whether it did.
    fn step(&mut self, encoder: &mut wgpu::CommandEncoder, overlays: Overlays) -> Outcome<bool>;

    /// Brings the model up to date for drawing.
    fn dress(&mut self, encoder: &mut wgpu::CommandEncoder, overlays: Overlays);

    fn model(&self) -> &Model;

    fn readout(&self) -> Readout;
}

pub fn start(host: &Host, setup: Setup) -> Outcome<Box<dyn Demo>> {
    let (count, backend) = (setup.bodies as usize, host.backend(setup.backend));
    Ok(match setup.scene {
        SceneName::Bodies(kind) => match kind.build(count) {
            AnyScene::Dim2(scene) => Box::new(bodies::Bodies::new(host, scene, backend)?),
            AnyScene::Dim3(scene) if kind == Kind::Pile => {
                Box::new(bodies::Bodies::falling(host, scene, backend)?)
            }
            AnyScene::Dim3(scene) => Box::new(bodies::Bodies::new(host, scene, backend)?),
        },
        SceneName::Particles => Box::new(particles::Particles::new(host, count)?),
        SceneName::Debris => Box::new(debris::Scanned::new(host, count)?),
        SceneName::Sparks => Box::new(sparks::Shower::new(host, count)?),
        SceneName::Cloth => Box::new(cloth::Drape::new(host, count)?),
        SceneName::Shoal => Box::new(shoal::Sea::new(host, count, setup.backend)?),
        SceneName::Walk => Box::new(walk::Walk::new(host, count)?),
    })
}

/// Runs `steps` steps with nothing drawn, waiting for each.
pub fn run(host: &Host, demo: &mut dyn Demo, mut steps: u32, overlays: Overlays) -> Outcome {
    while steps > 0 {
        let mut encoder = host.encoder();
        match demo.step(&mut encoder, overlays)? {
            true => steps -= 1,
            false => std::thread::sleep(Duration::from_millis(1)),
        }
        host.queue.submit([encoder.finish()]);
        host.device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    Ok(())
}
