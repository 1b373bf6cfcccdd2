//! The native module of the Python package. `package/jostle/_native.pyi` documents its signatures.

mod arrays;
mod decomposition;
mod dimension;
mod error;
mod hits;
mod neighbours;
mod pairs;
mod runtime;
mod shape;
mod world;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        decomposition::ConvexDecomposition,
        neighbours::Neighbours,
        pairs::{box_pairs, sphere_pairs},
        runtime::{get_threads, set_threads},
        shape::{Shape, restore_shape},
        world::World,
    };

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        crate::runtime::is_forked();
        Ok(())
    }
}
