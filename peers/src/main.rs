//! Times jostle beside other collision libraries, on the same input and threads, in turns.

mod build_mesh;
mod chance;
mod chart;
mod device;
mod geometry;
mod harness;
mod mover;
mod native;
mod neighbours;
mod parry;
mod peers;
mod query;
#[cfg(feature = "gpu")]
mod resident;
mod step;
mod terrain;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;
use harness::{Bench, Options};
use jostle::Backend;
use jostle_scenes::{AnyScene, Kind};
use parry::{dim2, dim3};

/// The default size of a scene.
const BODIES: usize = 100_000;
/// The gap up to which resting shapes get a manifold. It is the default of rapier and of Jolt, and
/// is compiled into Box2D.
const MARGIN: f32 = 0.02;

type MakeBackend = fn() -> Backend;

/// The back ends by the names that cases give them. `gpu` is any adapter, software included.
const BACKENDS: &[(&str, MakeBackend)] = &[
    ("cpu", Backend::cpu),
    #[cfg(feature = "gpu")]
    ("gpu", Backend::gpu),
];

fn main() -> anyhow::Result<ExitCode> {
    let options = Options::parse();
    // jostle and the Rust peers share this pool, and the other peers take its size. This thread
    // is one of them, or each of a peer's parallel loops would pay to hand its work over.
    let threads = options.threads.map_or(0, NonZeroUsize::get);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    if cfg!(all(target_arch = "x86_64", not(target_feature = "avx2"))) {
        eprintln!(
            "This build gives the peers no AVX2, which jostle finds itself: see scripts/peers."
        );
    }
    let asked_for_device = options.filters.iter().any(|filter| filter.starts_with("device"));
    let mut bench = Bench::new(options);
    let counts = bench.counts(BODIES);
    let scenes = || Kind::named().flat_map(|kind| counts.iter().map(move |&n| (kind, n)));

    // A software adapter's times say nothing of a GPU's, so there these run only by name.
    if asked_for_device || device::is_hardware() {
        for (kind, n) in scenes() {
            bench.case(&format!("device/{kind}/{n}"), |run| match kind.build(n) {
                AnyScene::Dim2(scene) => device::measure(run, scene),
                AnyScene::Dim3(scene) => device::measure(run, scene),
            });
        }
        #[cfg(feature = "gpu")]
        resident::cases(&mut bench);
    }

    #[cfg(feature = "gpu")]
    for (kind, n) in scenes() {
        bench.case(&format!("host/{kind}/{n}"), |run| match kind.build(n) {
            AnyScene::Dim2(scene) => device::measure_host(run, scene),
            AnyScene::Dim3(scene) => device::measure_host(run, scene),
        });
    }

    for (name, backend) in BACKENDS {
        for (kind, n) in scenes() {
            bench.case(&format!("broad/{name}/{kind}/{n}"), |run| match kind.build(n) {
                AnyScene::Dim2(scene) => dim2::broad::compare(run, scene, backend()),
                AnyScene::Dim3(scene) => dim3::broad::compare(run, scene, backend()),
            });
        }
    }
    step::cases(&mut bench);
    for (name, backend) in BACKENDS {
        for &n in &counts {
            let case = format!("neighbours/{name}/{n}");
            bench.case(&case, |run| neighbours::compare(run, n, backend()));
        }
    }
    query::pairs::cases(&mut bench);
    query::mesh::cases(&mut bench);
    build_mesh::cases(&mut bench);
    mover::cases(&mut bench);
    Ok(bench.finish())
}
