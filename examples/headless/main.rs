//! Reads scene files and prints their pairs and contacts as JSON. See `docs/headless.md`.

mod fields;
mod mesh;
mod report;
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
use jostle::{Backend, Detail, ErrorKind};
use scene::{Dimension, SceneFile};

/// Prints one line of JSON a scene: the pairs of bodies that are no further apart than its margin.
#[derive(Parser)]
struct Options {
    /// Where the broad phase runs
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
}

fn main() -> ExitCode {
    let options = Options::parse();
    let backend = match options.backend {
        Choice::Auto => Backend::auto(),
        Choice::Gpu => Backend::gpu(),
        Choice::Cpu => Backend::cpu(),
    };
    let detail = if options.contacts { Detail::Contacts } else { Detail::Overlaps };
    let mut out = BufWriter::new(io::stdout().lock());
    for path in &options.scenes {
        if let Err(error) = answer(path, &backend, detail, &mut out) {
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
    if device || error.is::<report::Unwritable>() { 1 } else { 2 }
}

fn answer(path: &Path, backend: &Backend, detail: Detail, out: &mut impl Write) -> Result<()> {
    let text = text::decode(&std::fs::read(path).context("cannot read the file")?);
    let file = SceneFile::parse(&text, path.parent().unwrap_or(path))?;
    match file.dim() {
        2 => answer_in::<Vec2>(&file, backend, detail, out),
        _ => answer_in::<Vec3>(&file, backend, detail, out),
    }
}

fn answer_in<V: Dimension>(
    file: &SceneFile,
    backend: &Backend,
    detail: Detail,
    out: &mut impl Write,
) -> Result<()> {
    let mut world = file.world::<V>(backend.clone())?;
    world.set_detail(detail);
    let info = world.backend().clone();
    report::write(out, &info, world.step()?, detail).context(report::Unwritable)
}
