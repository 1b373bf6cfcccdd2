//! Times jostle beside parry, rapier and kiddo, on the same input and threads, in turns.

#![expect(clippy::duplicate_mod, reason = "parry and rapier have a crate for each dimension")]

mod chart;
mod device;
mod harness;
mod narrow;
mod neighbours;

#[path = "."]
mod dim2 {
    use jostle::glam::Vec2 as V;
    use {parry2d as parry, rapier2d as rapier};

    pub mod broad;
    pub mod step;

    fn rotation(angle: f32) -> parry::math::Rotation {
        parry::math::Rotation::new(angle)
    }
}

#[path = "."]
mod dim3 {
    use jostle::glam::Vec3 as V;
    use {parry3d as parry, rapier3d as rapier};

    pub mod broad;
    pub mod step;

    fn rotation(quaternion: jostle::glam::Quat) -> parry::math::Rotation {
        quaternion
    }
}

use std::process::ExitCode;

use clap::Parser;
use harness::{Bench, Options};
use jostle::Backend;
use jostle_scenes::{AnyScene, Kind};

type MakeBackend = fn() -> Backend;

/// The back ends by the names that cases give them. `gpu` is any adapter, software included.
const BACKENDS: &[(&str, MakeBackend)] = &[
    ("cpu", Backend::cpu),
    #[cfg(feature = "gpu")]
    ("gpu", Backend::gpu),
];

fn main() -> ExitCode {
    let options = Options::parse();
    let counts = options.bodies.clone();
    let scenes = || Kind::ALL.into_iter().flat_map(|kind| counts.iter().map(move |&n| (kind, n)));
    let asked_for_device = options.filter.starts_with("device");
    let mut bench = Bench::new(options);

    // A software adapter's times say nothing of a GPU's, so there these run only by name.
    if asked_for_device || device::is_hardware() {
        for (kind, n) in scenes() {
            bench.case(&format!("device/{kind}/{n}"), |run| match kind.build(n) {
                AnyScene::Dim2(scene) => device::measure(run, scene),
                AnyScene::Dim3(scene) => device::measure(run, scene),
            });
        }
    }

    for (name, backend) in BACKENDS {
        for (kind, n) in scenes() {
            bench.case(&format!("broad/{name}/{kind}/{n}"), |run| match kind.build(n) {
                AnyScene::Dim2(scene) => dim2::broad::compare(run, scene, backend()),
                AnyScene::Dim3(scene) => dim3::broad::compare(run, scene, backend()),
            });
        }
    }
    for (kind, n) in scenes() {
        bench.case(&format!("step/{kind}/{n}"), |run| match kind.build(n) {
            AnyScene::Dim2(scene) => dim2::step::compare(run, scene),
            AnyScene::Dim3(scene) => dim3::step::compare(run, scene),
        });
    }
    for (name, backend) in BACKENDS {
        for &n in &counts {
            let case = format!("neighbours/{name}/{n}");
            bench.case(&case, |run| neighbours::compare(run, n, backend()));
        }
    }
    narrow::cases(&mut bench);
    bench.finish()
}
