//! A page that runs every kernel through the browser's WebGPU and compares the answers with the
//! CPU's. `scripts/web` builds and runs it.

mod layouts;
mod page;
mod resident;
mod searches;
mod watch;
mod worlds;

use anyhow::Result;
use jostle::Backend;
use wasm_bindgen::prelude::wasm_bindgen;

/// Runs the checks when the module loads. The log's last line is `passed` or `FAILED: why`.
#[wasm_bindgen(start)]
pub fn start() {
    page::fail_on_crashes();
    wasm_bindgen_futures::spawn_local(async {
        match check().await {
            Ok(()) => page::say("passed").await,
            Err(error) => page::fail(format!("{error:#}")),
        }
    });
}

async fn check() -> Result<()> {
    let watch = watch::Watch::install()?;
    let backend = Backend::gpu().open().await;
    searches::pairs(&backend).await?;
    searches::neighbours(&backend).await?;
    worlds::steps(&backend).await?;
    resident::searches().await?;
    page::say(format!("kernels: {}", watch.finish().await?.join(", "))).await;
    Ok(())
}
