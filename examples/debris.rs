//! Drops mixed bodies on a mesh. Nothing is read back until the picture, which is made of rays.
//!
//! The scene is in `scenes/src/debris`: read it to see how to build on `GpuWorld`.

#[path = "common/png_file.rs"]
mod png_file;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use jostle::embed::Status;
use jostle_scenes::debris::{Camera, Debris};
use jostle_scenes::host::{Host, Outcome};

const SIZE: [usize; 2] = [1280, 720];

/// Drops mixed bodies on a mesh, with the whole step in the shaders, and draws them
#[derive(Parser)]
struct Arguments {
    /// How many bodies
    #[arg(long, default_value = "2000")]
    bodies: NonZeroUsize,
    /// How many steps, of which there are sixty a second
    #[arg(long, default_value = "240")]
    frames: NonZeroU32,
    /// Check the last frame against the CPU
    #[arg(long)]
    verify: bool,
    /// Where to write the picture
    #[arg(long, value_name = "FILE.png", default_value = "debris.png")]
    image: PathBuf,
}

fn main() -> anyhow::Result<()> {
    pollster::block_on(run(Arguments::parse())).map_err(anyhow::Error::from_boxed)
}

async fn run(Arguments { bodies, frames, verify, image }: Arguments) -> Outcome {
    let host = Host::open().await?;
    host.gpu
        .max_bodies()
        .checked_sub(bodies.get())
        .ok_or("this device can't take so many bodies")?;
    let mut debris = Debris::new(&host, bodies.get())?;
    println!("{bodies} bodies on {} triangles, on {}", debris.triangles, host.adapter());

    let started = Instant::now();
    (0..frames.get()).try_for_each(|_| host.submit(|encoder| debris.step(encoder)))?;
    let report =
        host.report(host.submit(|encoder| debris.contacts.request_report(encoder))?).await?;
    println!(
        "{frames} frames took {:.2?} each, with the solver and compiling.",
        started.elapsed() / frames.get()
    );
    if report.status() != Status::Complete {
        return Err(format!("the last frame is {:?}", report.status()).into());
    }
    println!(
        "The last has {} contacts, from {} dispatches:",
        report.count(),
        report.stats().dispatches()
    );
    report.stats().times().for_each(|(stage, time)| println!("  {stage:?} {time:.2?}"));
    if verify {
        println!("Verified: {}.", debris.verify(&host).await?);
    }

    let mut camera = Camera::new(&host, &debris, SIZE)?;
    host.submit(|encoder| camera.draw(encoder, &mut debris))?;
    png_file::save(&host, &camera.pixels, SIZE, &image).await
}
