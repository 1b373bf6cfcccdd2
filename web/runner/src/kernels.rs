//! The kernels in `shaders/`, so that a new one can't escape the page.

use anyhow::{Context, Result, ensure};

const SHADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shaders");

/// Checks that every entry point is among the comma-separated pipeline labels, and counts them.
pub fn check_all_among(labels: &str) -> Result<usize> {
    let mut count = 0;
    for entry in std::fs::read_dir(SHADERS)? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(stem) = file.strip_suffix(".wgsl") else { continue };
        for kernel in with_shared_files(&std::fs::read_to_string(&path)?)?.split("@compute").skip(1)
        {
            let (name, _) = (kernel.split_once("fn ").and_then(|(_, rest)| rest.split_once('(')))
                .with_context(|| format!("{file} has `@compute` without a function"))?;
            let label = format!("jostle {stem} {name}");
            ensure!(labels.split(", ").any(|used| used == label), "the page never used `{label}`");
            count += 1;
        }
    }
    Ok(count)
}

/// A shader with the shared files that its `// #use` line names, which can hold entry points too.
fn with_shared_files(text: &str) -> Result<String> {
    let used = text.lines().find_map(|line| line.strip_prefix("// #use ")).unwrap_or_default();
    let read = |name| std::fs::read_to_string(format!("{SHADERS}/shared/{name}.wgsl"));
    Ok(used.split_whitespace().map(read).collect::<Result<String, _>>()? + text)
}
