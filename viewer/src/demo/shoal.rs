//! The shoal. Its four searches wait for one another, so it swims on a thread of its own.

use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};

use eframe::wgpu;
use jostle::glam::{Quat, Vec2, Vec3, vec3};
use jostle::{Aabb3, Backend, Neighbours3, Shape3};
use jostle_scenes::shoal::{Sense, Shoal, Species, Thing};

use super::{Demo, Readout};
use crate::Outcome;
use crate::camera::Camera;
use crate::host::Host;
use crate::render::{Instance, Mesh, Model, Stage};
use crate::settings::{BackendName, Overlays};

struct Snapshot {
    instances: Vec<Instance>,
    readout: Readout,
}

pub struct Sea {
    host: Host,
    /// Dropping it ends the thread.
    snapshots: Receiver<jostle::Result<Snapshot>>,
    latest: Snapshot,
    model: Model,
}

impl Sea {
    pub fn new(host: &Host, fish: usize, backend: BackendName) -> Outcome<Self> {
        let shoal = Shoal::new(fish);
        let half = shoal.half_extents();
        let bed = vec3(half.x, 0.0, half.y) * 20.0;
        let stage = Stage {
            room: Aabb3::new(-bed, bed),
            floor: vec3(0.005, 0.036, 0.075),
            haze: vec3(0.001, 0.011, 0.032),
            camera: Camera::new(Vec3::Y * shoal.depth() / 2.0, (3.0 * half.y).min(46.0), 0.55),
        };
        let kinds = shoal.things().chunk_by(|a, b| a.species == b.species);
        let meshes = kinds.map(|alike| Ok((mesh(alike[0].species)?, alike.len())));
        let model = Model::new(host, stage, meshes.collect::<Outcome<Vec<_>>>()?);
        let latest = Snapshot { instances: instances(&shoal), readout: Readout::default() };

        // wgpu fails to resize a surface while another thread submits to its device, so this
        // thread opens its own.
        let backend = match backend {
            BackendName::Auto => Backend::auto(),
            BackendName::Gpu => Backend::gpu(),
            BackendName::Cpu => Backend::cpu(),
        };
        let (sender, snapshots) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            if let Err(error) = swim(shoal, backend, &sender) {
                sender.send(Err(error)).ok();
            }
        });
        Ok(Self { host: host.clone(), snapshots, latest, model })
    }
}

impl Demo for Sea {
    fn step(&mut self, _: &mut wgpu::CommandEncoder, _: Overlays) -> Outcome<bool> {
        self.latest = match self.snapshots.try_recv() {
            Ok(snapshot) => snapshot?,
            Err(TryRecvError::Empty) => return Ok(false),
            Err(TryRecvError::Disconnected) => return Err("the shoal has stopped".into()),
        };
        Ok(true)
    }

    fn dress(&mut self, _: &mut wgpu::CommandEncoder, _: Overlays) {
        self.host.write(&self.model.instances, &self.latest.instances);
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn readout(&self) -> Readout {
        self.latest.readout.clone()
    }
}

/// Sends a snapshot of each frame until nobody listens.
fn swim(
    mut shoal: Shoal,
    backend: Backend,
    snapshots: &SyncSender<jostle::Result<Snapshot>>,
) -> jostle::Result<()> {
    let mut search = Neighbours3::new(backend)?;
    for step in 1u64.. {
        let cost = shoal.advance(&mut search, None)?;
        let mut readout = Readout { backend: search.backend().to_string(), ..Readout::default() };
        readout.note("Step", step);
        for (sense, seen) in Sense::ALL.into_iter().zip(cost.seen) {
            readout.note(format!("{sense:?} seen"), seen);
        }
        readout.note("Morsels eaten", shoal.meals());
        readout.note("Fish caught", shoal.catches());
        let total = |stage| cost.searches.iter().filter_map(|stats| stats.time(stage)).sum();
        readout.times = cost.searches[0].times().map(|(stage, _)| (stage, total(stage))).collect();
        if snapshots.send(Ok(Snapshot { instances: instances(&shoal), readout })).is_err() {
            break;
        }
    }
    Ok(())
}

fn mesh(species: Species) -> Outcome<Mesh> {
    Ok(match species {
        Species::Sardine | Species::Snapper => Mesh::fish(false),
        Species::Shark => Mesh::fish(true),
        Species::Food => Mesh::sphere(2),
        Species::Rock => {
            let mut rng = fastrand::Rng::with_seed(10);
            let points =
                [(); 40].map(|()| (vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize());
            Mesh::faceted(&Shape3::convex_hull(&points)?, 24)?
        }
    })
}

fn instances(shoal: &Shoal) -> Vec<Instance> {
    let instance = |thing: &Thing| {
        let (colour, gloss) = match thing.species {
            Species::Sardine => (vec3(0.45, 0.95, 1.4), 1.0),
            Species::Snapper => (vec3(1.9, 0.62, 0.06), 1.0),
            Species::Shark => (vec3(1.2, 0.10, 0.14), 0.6),
            Species::Food => (vec3(0.25, 1.3, 0.2), 0.0),
            Species::Rock => (vec3(0.035, 0.07, 0.11), 0.0),
        };
        let level = Vec2::new(thing.velocity.x, -thing.velocity.z);
        let rotation = match thing.species {
            Species::Rock => Quat::from_rotation_y(thing.position.x),
            _ => {
                Quat::from_rotation_y(level.to_angle())
                    * Quat::from_rotation_z(thing.velocity.y.atan2(level.length()))
            }
        };
        Instance { position: thing.position, scale: thing.radius, rotation, colour, gloss }
    };
    shoal.things().iter().map(instance).collect()
}
