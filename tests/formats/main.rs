//! What every release has stored through serde still opens, with the same values.
//!
//! Each folder in `fixtures` was written by the code that it is named after, from the files in `samples` that
//! this code could compile. A fixture must never be written again. For a new release, add a file of samples
//! for what is new, and write a new folder:
//!
//! ```sh
//! JOSTLE_RELEASE=0.3.0 cargo test --features serde --test formats -- --ignored
//! ```
//!
//! The scene files' fixtures are in `examples/headless`, and the pickles are in `python/tests`.
#![cfg(feature = "serde")]

mod bodies;
mod fixture;
mod samples;
mod worlds;

use jostle::glam::{Vec2, Vec3};

#[test]
#[ignore = "it writes the fixtures of a new release"]
fn write_fixtures() -> jostle::Result<()> {
    let release = std::env::var("JOSTLE_RELEASE").expect("JOSTLE_RELEASE names the new folder");
    fixture::write(&release, "bodies", &bodies::of_0_2()?);
    fixture::write(&release, "games_2d", &samples::games::all::<Vec2>()?);
    fixture::write(&release, "games_3d", &samples::games::all::<Vec3>()?);
    Ok(())
}
