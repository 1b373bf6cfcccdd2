//! The library's kernels, so that a new one can't escape the page.

use anyhow::{Result, ensure};

#[expect(dead_code, reason = "only the list is needed")]
#[path = "../../../src/gpu/device/kernels.rs"]
mod library;

/// Checks that every kernel is among the comma-separated pipeline labels, and counts them.
pub fn check_all_among(labels: &str) -> Result<usize> {
    for kernel in library::Kernel::ALL {
        let label = format!("jostle {}", kernel.path());
        ensure!(labels.split(", ").any(|used| used == label), "the page never used `{label}`");
    }
    Ok(library::Kernel::ALL.len())
}
