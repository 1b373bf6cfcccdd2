//! The native module of the Python package. `package/jostle/_native.pyi` documents its signatures.

mod arrays;
mod checker;
mod columns;
mod decomposition;
mod dimension;
mod error;
mod hits;
mod meshes;
mod model;
mod neighbours;
mod origin;
mod pairs;
mod posed;
mod poses;
mod results;
mod runtime;
mod search_frame;
mod shape;
mod shared;
mod soft;
mod world;

use pyo3::prelude::*;

/// Drivers crash if the process ends while they are at work, as one that is being opened is.
#[pyfunction]
fn close_devices(py: Python) -> error::Result<()> {
    pairs::drop_kept(py);
    shared::close_devices(py)
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        checker::CollisionChecker,
        decomposition::ConvexDecomposition,
        neighbours::Neighbours,
        pairs::{box_pairs, sphere_pairs},
        posed::Posed,
        runtime::{get_threads, set_threads},
        shape::{Shape, restore_shape},
        soft::SoftMesh,
        world::{World, restore_world},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::runtime::is_forked();
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        let close_devices = wrap_pyfunction!(crate::close_devices, module)?;
        module.py().import("atexit")?.call_method1("register", (close_devices,))?;
        Ok(())
    }
}
