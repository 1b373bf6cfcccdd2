//! Fish that school, feed, flee sharks and avoid rocks, steered by neighbour searches.
//!
//! The searches and the steering are in `scenes/src/shoal`, which the viewer shares.

#[path = "../common/mod.rs"]
mod common;
mod picture;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use common::{BackendName, Outcome, Timings};
use jostle::{Neighbours3, Stage};
use jostle_scenes::shoal::{Sense, Shoal, Verifier};

/// How many pairs of an agent and a target `--verify` may test in one search.
const BRUTE_FORCE_BUDGET: usize = 5_000_000;

/// Two species of fish, sharks, food and rocks, steered by four neighbour searches a frame
#[derive(Parser)]
struct Arguments {
    /// How many fish; the sea grows to keep their density
    #[arg(long, default_value_t = 20_000)]
    fish: usize,
    /// How many frames to run
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Where the searches run
    #[arg(long, value_enum, default_value_t = BackendName::Auto)]
    backend: BackendName,
    /// Join the sea's opposite sides, so that it has no shore
    #[arg(long)]
    wrap: bool,
    /// Draw the last frame from above
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,
    /// Check the lists against brute force, and fail on a difference beyond rounding
    #[arg(long)]
    verify: bool,
}

fn main() -> ExitCode {
    common::exit_code(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> Outcome {
    let &Arguments { fish, frames, .. } = arguments;
    let mut search = Neighbours3::new(arguments.backend.into())?;
    let mut shoal = if arguments.wrap { Shoal::new(fish).wrapping()? } else { Shoal::new(fish) };
    let things = shoal.things().len();
    let sample = (BRUTE_FORCE_BUDGET / things.max(1)).max(16).min(things);
    let mut verifier = arguments.verify.then(|| Verifier::new(sample));
    println!("shoal: {fish} fish among {things} things, {frames} frames");

    let (mut timings, mut seen) = (Timings::default(), [0; Sense::ALL.len()]);
    for _ in common::progress(frames)?.wrap_iter(0..frames) {
        let cost = shoal.advance(&mut search, verifier.as_mut())?;
        let times = cost.searches.map(|stats| stats.time(Stage::Broad).unwrap_or_default());
        timings.add("all searches", times.iter().sum::<Duration>());
        for (sense, time) in Sense::ALL.into_iter().zip(times) {
            timings.add(&format!("  {sense}"), time);
        }
        timings.add("steering", cost.steering);
        seen = cost.seen;
    }

    println!("\n{}", search.backend());
    let seen = Sense::ALL.iter().zip(seen).map(|(sense, count)| format!("{count} {sense}"));
    println!("  seen in the last frame: {}", seen.collect::<Vec<_>>().join(", "));
    println!("  {} morsels eaten, {} fish caught", shoal.meals(), shoal.catches());
    println!(
        "{timings}\n  The first search includes the tree, and the first frame any compiling.\n"
    );
    if let Some(path) = &arguments.image {
        picture::draw(&shoal).save(path)?;
    }
    let Some(verifier) = verifier else { return Ok(()) };
    let checked = verifier.checked();
    if let Some(first) = verifier.first_difference() {
        let wrong = verifier.differences();
        return Err(format!("{wrong} of {checked} lists differ from brute force; {first}").into());
    }
    let which = match sample < things {
        true => format!("{sample} of {things} agents a search, taken in rotation"),
        false => "every agent in every search".to_owned(),
    };
    println!("{checked} lists match brute force: {which}");
    Ok(())
}
