//! Pours sparks on a waving sheet and a level. They bounce by a few lines of their own shader, which queries the world.
//!
//! The scene is in `scenes/src/sparks`: read `sparks.wgsl` to see how.

#[path = "common/png_file.rs"]
mod png_file;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use jostle::wgpu;
use jostle_scenes::host::{Host, Outcome};
use jostle_scenes::sparks::{Camera, Sparks};

const SIZE: [usize; 2] = [1280, 720];

/// Bounces sparks off a level and a waving mesh, by queries in their own shader, and draws them
#[derive(Parser)]
struct Arguments {
    /// How many sparks
    #[arg(long, default_value = "200000", value_parser = clap::value_parser!(u32).range(1..=4_000_000))]
    sparks: u32,
    /// How many steps, of which there are sixty a second
    #[arg(long, default_value = "150")]
    frames: NonZeroU32,
    /// Check one more frame against the CPU
    #[arg(long)]
    verify: bool,
    /// Where to write the picture
    #[arg(long, value_name = "FILE.png", default_value = "sparks.png")]
    image: PathBuf,
}

fn main() -> anyhow::Result<()> {
    pollster::block_on(run(Arguments::parse())).map_err(anyhow::Error::from_boxed)
}

async fn run(Arguments { sparks: count, frames, verify, image }: Arguments) -> Outcome {
    let host = Host::open().await?;
    let mut sparks = Sparks::new(&host, count as usize)?;
    println!("{count} sparks on {}", host.adapter());

    let started = Instant::now();
    (0..frames.get()).try_for_each(|_| host.submit(|encoder| sparks.step(encoder)))?;
    host.device.poll(wgpu::PollType::wait_indefinitely())?;
    println!("{frames} frames took {:.2?} each, with compiling.", started.elapsed() / frames.get());
    if verify {
        println!("Verified: {}.", sparks.verify(&host).await?);
    }

    let mut camera = Camera::new(&host, SIZE);
    host.submit(|encoder| camera.draw(encoder, &mut sparks))?;
    png_file::save(&host, &camera.pixels, SIZE, &image).await
}
