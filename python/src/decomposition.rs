//! Convex parts of a mesh.

use jostle::glam::DVec3;
use jostle::{DecompositionOptions, ShapeKind};
use pyo3::prelude::*;

use crate::arrays::{Object, count};
use crate::dimension::Either;
use crate::error::Result;
use crate::meshes::Mesh;
use crate::model::Model;
use crate::origin::Recentred;
use crate::results::point_list;
use crate::runtime::run;
use crate::shape::Shape;

/// Convex parts that enclose a mesh of (n, 3) vertices and (m, 3) triangles, and keep its hollows.
///
/// There are as few as stray at most `max_error` from it, which is a share of the diagonal of its box and
/// 0.03 unless given. There are never more than `max_parts` (64), of `max_corners` (32) each. With a
/// `max_error` of 0 the count alone decides.
#[pyclass(frozen, module = "jostle")]
pub struct ConvexDecomposition {
    found: jostle::ConvexDecomposition,
    origin: DVec3,
}

#[pymethods]
impl ConvexDecomposition {
    #[new]
    #[pyo3(signature = (vertices, triangles, *, max_error=None, max_parts=None, max_corners=None))]
    fn new(
        py: Python,
        vertices: &Object,
        triangles: &Object,
        max_error: Option<f32>,
        max_parts: Option<i64>,
        max_corners: Option<i64>,
    ) -> Result<Self> {
        let mesh = Mesh::read(vertices, triangles)?;
        let mut options = DecompositionOptions::default();
        if let Some(max_error) = max_error {
            options = options.with_max_error(max_error);
        }
        if let Some(max_parts) = max_parts {
            options = options.with_max_parts(count("max_parts", max_parts)?);
        }
        if let Some(max_corners) = max_corners {
            options = options.with_max_corners(count("max_corners", max_corners)?);
        }
        run(py, move |_| {
            let Recentred { origin, points, .. } = mesh.recentred()?;
            Ok(Self {
                found: jostle::ConvexDecomposition::new(&points, &mesh.triangles, options)?,
                origin,
            })
        })
    }

    /// The compound of the parts.
    #[getter]
    fn shape(&self) -> Shape {
        Shape(Either::Three(Model::about(self.found.shape().clone(), self.origin)))
    }

    /// The (n, 3) corners of each part.
    #[getter]
    fn parts<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        let mut arrays = Vec::new();
        if let ShapeKind::Compound { parts, .. } = self.found.shape().kind() {
            for (part, _) in parts {
                if let ShapeKind::ConvexHull { points, .. } = part.kind() {
                    arrays.push(point_list(py, &points, self.origin)?);
                }
            }
        }
        Ok(arrays)
    }

    /// How far the parts were found to stray, as a share of the diagonal.
    #[getter]
    fn error(&self) -> f32 {
        self.found.error()
    }
}
