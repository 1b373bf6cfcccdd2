//! Drops a cloth over a post and onto itself, checks that nothing has crossed, and draws it. The scene is in
//! `scenes/src/cloth`: read `solver.wgsl` to see how.
//!
//! Given mesh files, it finds the collisions between two frames instead, or the close pairs of one.
//!
//! ```sh
//! cargo run --release --example cloth
//! cargo run --release --example cloth -- start.ply end.ply
//! cargo run --release --example cloth -- --distance 0.002 frame.ply
//! ```

mod frames;
#[path = "../common/png_file.rs"]
mod png_file;

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use jostle::wgpu;
use jostle_scenes::cloth::{Camera, Cloth};
use jostle_scenes::host::{Host, Outcome};

const SIZE: [usize; 2] = [1280, 720];

/// Drops a cloth over a post, or finds the collisions of your own between two frames
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    frames: frames::Arguments,
    /// How many vertices the falling cloth has
    #[arg(long, default_value = "2500", conflicts_with = "start")]
    #[arg(value_parser = clap::value_parser!(u32).range(256..=250_000))]
    vertices: u32,
    /// How long it falls
    #[arg(long, default_value = "2", conflicts_with = "start")]
    seconds: f32,
    /// Where to write its picture
    #[arg(long, value_name = "FILE.png", default_value = "cloth.png", conflicts_with = "start")]
    image: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let outcome = match &arguments.frames.start {
        Some(start) => pollster::block_on(frames::run(start, &arguments.frames)),
        None => pollster::block_on(drop_cloth(&arguments)),
    };
    outcome.map_err(anyhow::Error::from_boxed)
}

async fn drop_cloth(arguments: &Arguments) -> Outcome {
    if !(0.0..=600.0).contains(&arguments.seconds) {
        return Err("give from 0 to 600 seconds".into());
    }
    let host = Host::open().await?;
    let mut cloth = Cloth::new(&host, arguments.vertices as usize)?;
    println!("A cloth of {} vertices on {}", cloth.count(), host.adapter());

    let steps = ((arguments.seconds / cloth.time_step()) as u32).max(1);
    let started = Instant::now();
    for _ in 0..steps {
        host.submit(|encoder| cloth.step(encoder))?;
    }
    host.device.poll(wgpu::PollType::wait_indefinitely())?;
    println!("{steps} steps took {:.2?} each, with compiling.", started.elapsed() / steps);
    println!("Verified: {}.", cloth.verify(&host).await?);

    let mut camera = Camera::new(&host, &cloth, SIZE)?;
    host.submit(|encoder| camera.draw(encoder, &cloth))?;
    png_file::save(&host, &camera.pixels, SIZE, &arguments.image).await
}
