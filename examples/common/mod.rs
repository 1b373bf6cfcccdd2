//! What the examples share: arguments, progress, timings and pictures.

mod canvas;
mod timings;

use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jostle::Backend;

pub use canvas::{Canvas, circle, rgb};
pub use timings::Timings;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum BackendName {
    /// A hardware GPU if there is one, and otherwise the CPU
    Auto,
    /// The shaders, on any adapter
    Gpu,
    /// The CPU
    Cpu,
}

impl From<BackendName> for Backend {
    fn from(name: BackendName) -> Self {
        match name {
            BackendName::Auto => Self::auto(),
            BackendName::Gpu => Self::gpu(),
            BackendName::Cpu => Self::cpu(),
        }
    }
}

/// A bar on standard error, which shows only in a terminal.
pub fn progress(frames: u32) -> Outcome<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:40} frame {pos} of {len}, {eta} left")?;
    Ok(ProgressBar::new(frames.into()).with_style(style).with_finish(ProgressFinish::AndClear))
}

/// Prints an error as a sentence, not in its debug form.
pub fn exit_code(outcome: Outcome) -> ExitCode {
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
