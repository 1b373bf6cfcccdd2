//! Reads scene files and prints their pairs and contacts as JSON. See `docs/headless.md`.

mod fields;
mod report;
#[cfg(feature = "gpu")]
mod resident;
mod scene;
#[cfg(test)]
mod tests;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use jostle::glam::{Vec2, Vec3};
use jostle::{Backend, Detail, ErrorKind, World};
use report::{Contact, MachineFault};
use scene::{Dimension, SceneFile};

/// Prints one line of JSON a scene: the pairs of bodies that are no further apart than its margin.
#[derive(Parser)]
struct Options {
    /// Where the work is done
    #[arg(long, value_enum, default_value_t = Choice::Auto)]
    backend: Choice,
    /// Add each pair's deepest contact
    #[arg(long)]
    contacts: bool,
    /// Scene files, as docs/headless.md describes them
    #[arg(required = true, value_name = "SCENE.json")]
    scenes: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    /// A hardware GPU if there is one, and otherwise the CPU
    Auto,
    /// The shaders, on any adapter, software included
    Gpu,
    /// The CPU
    Cpu,
    /// The shaders, for the narrow phase too
    #[cfg(feature = "gpu")]
    Resident,
}

enum Engine {
    World(Backend),
    #[cfg(feature = "gpu")]
    Resident(resident::Resident),
}

fn main() -> ExitCode {
    let options = Options::parse();
    let engine = match options.backend {
        Choice::Auto => Engine::World(Backend::auto()),
        Choice::Gpu => Engine::World(Backend::gpu()),
        Choice::Cpu => Engine::World(Backend::cpu()),
        #[cfg(feature = "gpu")]
        Choice::Resident => Engine::Resident(Default::default()),
    };
    let detail = if options.contacts { Detail::Contacts } else { Detail::Overlaps };
    let mut out = BufWriter::new(io::stdout().lock());
    for path in &options.scenes {
        if let Err(error) = answer(path, &engine, detail, &mut out) {
            eprintln!("error: {}: {error:#}", path.display());
            return ExitCode::from(exit_status(&error));
        }
    }
    ExitCode::SUCCESS
}

/// 1 if the machine is at fault, and 2 if the scene is.
fn exit_status(error: &anyhow::Error) -> u8 {
    let kind = error.downcast_ref().map(jostle::Error::kind);
    let device = matches!(kind, Some(ErrorKind::NoAdapter | ErrorKind::Device));
    if device || error.is::<MachineFault>() { 1 } else { 2 }
}

fn answer(path: &Path, engine: &Engine, detail: Detail, out: &mut impl Write) -> Result<()> {
    let text = text::decode(&std::fs::read(path).context("cannot read the file")?);
    let file = SceneFile::parse(&text, path.parent().unwrap_or(path))?;
    match file.dim() {
        2 => answer_in::<Vec2>(&file, engine, detail, out),
        _ => answer_in::<Vec3>(&file, engine, detail, out),
    }
}

fn answer_in<V: Dimension>(
    file: &SceneFile,
    engine: &Engine,
    detail: Detail,
    out: &mut impl Write,
) -> Result<()> {
    let (period, bodies) = (file.period::<V>()?, file.bodies::<V>()?);
    let has_contacts = detail != Detail::Overlaps;
    let written = match engine {
        Engine::World(backend) => {
            let mut world = World::new(backend.clone())?;
            world.set_margin(file.margin())?;
            world.set_period(period);
            world.set_detail(detail);
            // The world's own errors name the body.
            bodies.into_iter().try_for_each(|listed| world.insert(listed.body).map(drop))?;
            let (info, step) = (world.backend().clone(), world.step()?);
            let pairs = step.overlaps().iter().map(|pair| [pair.a().index(), pair.b().index()]);
            let contacts = step.contacts().map(|(_, contact)| Contact::<V>::from(contact));
            let backend = if info.is_gpu() { "gpu" } else { "cpu" };
            report::write(out, [backend, info.name()], pairs, has_contacts.then_some(contacts))
        }
        #[cfg(feature = "gpu")]
        Engine::Resident(resident) => {
            let found = resident.contacts(&bodies, file.margin(), period)?;
            let pairs = found.iter().map(|contact| contact.bodies.map(|body| body as usize));
            let contacts = has_contacts.then_some(found.iter().map(Contact::<V>::from));
            report::write(out, ["resident", &resident.host()?.adapter()], pairs, contacts)
        }
    };
    written.context(MachineFault("cannot write the answer"))
}
