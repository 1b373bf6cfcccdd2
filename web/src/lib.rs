//! Two pages. One shows the debris, the sparks or the cloth, and the other runs every kernel through the browser's WebGPU and
//! compares the answers with the CPU's. `scripts/web` builds and runs them.

mod layouts;
mod page;
mod resident;
mod searches;
mod show;
mod watch;
mod worlds;

use anyhow::Result;
use jostle::Backend;
use wasm_bindgen::prelude::wasm_bindgen;

/// Runs the scenes in `index.html`.
#[wasm_bindgen]
pub fn show_scenes() {
    wasm_bindgen_futures::spawn_local(async { show::show().await.unwrap_or_default() });
}

/// Runs the checks. The log's last line is `passed` or `FAILED: why`.
#[wasm_bindgen]
pub fn run_checks() {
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
    show::check_page().await?;
    page::say(format!("kernels: {}", watch.finish().await?.join(", "))).await;
    Ok(())
}
