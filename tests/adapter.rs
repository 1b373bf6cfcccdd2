//! Names the adapter that the GPU tests get. The scripts read what this prints.
#![cfg(feature = "gpu")]

use jostle::glam::Vec3;
use jostle::{Backend, Bounds, BroadPhase3, Sphere};

#[test]
fn an_adapter_runs_the_shaders() -> jostle::Result<()> {
    let mut broad = BroadPhase3::new(Backend::gpu())?;
    let bodies = [0.0, 0.75, 5.0].map(|x| Bounds::from_sphere(Sphere::new(Vec3::X * x, 0.5)));
    assert_eq!(broad.find_pairs(&bodies)?, [[0, 1]]);
    assert!(broad.backend().is_gpu());
    println!("adapter: {}", broad.backend().name());
    Ok(())
}
