//! What the command line and the panel choose.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;

use jostle_scenes::Kind;

/// The most bodies on offer. Their instances and lines fit WebGPU's default limits.
pub const MOST_BODIES: u32 = 500_000;

/// Draws jostle's scenes. Drag to orbit, right-drag to pan and scroll to zoom
#[derive(clap::Parser)]
pub struct Arguments {
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub overlays: Overlays,
    /// Run this many steps before the first frame is drawn
    #[arg(long, value_name = "STEPS", default_value_t = 0)]
    pub skip: u32,
    /// Exit after this many frames
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Save the last of those frames
    #[arg(long, value_name = "FILE.png", requires = "frames")]
    pub screenshot: Option<PathBuf>,
}

/// The choices that start a scene afresh.
#[derive(Clone, Copy, PartialEq, clap::Args)]
pub struct Setup {
    /// gas, crowd, plaza, pile, mixed, clusters, resting, particles, debris, sparks, cloth, shoal or walk
    #[arg(long, default_value = "crowd")]
    pub scene: SceneName,
    /// How many bodies, particles, vertices, fish or characters
    #[arg(long, default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_BODIES)))]
    pub bodies: u32,
    /// Where the searches run; particles, debris, sparks and cloth are always on the GPU
    #[arg(long, value_enum, default_value_t = BackendName::Gpu)]
    pub backend: BackendName,
}

/// The choices that can change from one frame to the next.
#[derive(Clone, Copy, clap::Args)]
pub struct Overlays {
    /// Draw each body's bounding box
    #[arg(long)]
    pub bounds: bool,
    /// Draw each contact's normal
    #[arg(long)]
    pub normals: bool,
    /// Read the header of the particles or the debris back, for its counts and times
    #[arg(long)]
    pub report: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum BackendName {
    /// The shaders on a hardware GPU, and otherwise the CPU
    Auto,
    /// The shaders, on any adapter
    Gpu,
    /// The CPU
    Cpu,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SceneName {
    Bodies(Kind),
    Particles,
    Debris,
    Sparks,
    Cloth,
    Shoal,
    Walk,
}

impl SceneName {
    pub fn all() -> impl Iterator<Item = Self> {
        let others =
            [Self::Particles, Self::Debris, Self::Sparks, Self::Cloth, Self::Shoal, Self::Walk];
        Kind::ALL.into_iter().map(Self::Bodies).chain(others)
    }
}

impl Display for SceneName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bodies(kind) => kind.fmt(f),
            Self::Particles => f.pad("particles"),
            Self::Debris => f.pad("debris"),
            Self::Sparks => f.pad("sparks"),
            Self::Cloth => f.pad("cloth"),
            Self::Shoal => f.pad("shoal"),
            Self::Walk => f.pad("walk"),
        }
    }
}

impl FromStr for SceneName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|scene| scene.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|scene| scene.to_string()).collect();
            format!("there is no scene `{name}`: use one of {}", names.join(", "))
        })
    }
}
