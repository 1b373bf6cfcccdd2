//! The broad phase and neighbour searches against brute force, on both back ends, and the shaders'
//! contacts and rays against the CPU's.

#[cfg(feature = "gpu")]
mod bodies;
#[cfg(feature = "gpu")]
mod columns;
#[cfg(feature = "gpu")]
mod contact_status;
#[cfg(feature = "gpu")]
mod contacts;
#[cfg(feature = "gpu")]
mod history;
#[cfg(feature = "gpu")]
mod host;
#[cfg(feature = "gpu")]
mod kept;
#[cfg(feature = "gpu")]
mod laws;
mod layouts;
#[cfg(feature = "gpu")]
mod levels;
#[cfg(feature = "gpu")]
mod limits;
#[cfg(feature = "gpu")]
mod moving_meshes;
mod neighbours;
mod pairs;
#[cfg(feature = "gpu")]
mod queries;
#[cfg(feature = "gpu")]
mod rays;
#[cfg(feature = "gpu")]
mod resident;
mod spaces;
#[cfg(feature = "gpu")]
mod spaces_resident;

use std::sync::LazyLock;

use jostle::Backend;

/// One device for all the tests, so that each kernel is compiled once.
static GPU: LazyLock<Backend> = LazyLock::new(Backend::gpu);

fn backends() -> Vec<Backend> {
    let gpu = cfg!(feature = "gpu").then(|| GPU.clone());
    [Backend::cpu()].into_iter().chain(gpu).collect()
}
