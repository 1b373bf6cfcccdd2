//! Whole steps of every scene.

use anyhow::{Result, ensure};
use jostle::Backend;
use jostle_scenes::answers::{PINNED, hashes};

use crate::page::say;

pub async fn steps(shaders: &Backend) -> Result<()> {
    for (name, backend) in [("the CPU", &Backend::cpu()), ("WebGPU", shaders)] {
        let found = hashes(backend).await?;
        ensure!(found.lines().eq(PINNED.lines()), "the answers on {name} hash to\n{found}");
        say(format!("{} scenes on {name}: the pinned answers", found.lines().count())).await;
    }
    Ok(())
}
