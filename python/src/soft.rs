//! Collisions within a mesh that deforms.

use jostle::Element;
use jostle::glam::{Vec2, Vec3};
use pyo3::prelude::*;

use crate::arrays::{self, Array, Object, count, index_rows};
use crate::columns::Column;
use crate::dimension::{Dimension, Either, either, in_dimension};
use crate::error::Result;
use crate::origin::Recentred;
use crate::results::{record, to_array};
use crate::runtime;
use crate::shared::{Shared, State};

/// The collisions among (n, 3) `triangles`, (m, 2) loose `edges` and the vertices that are in neither.
///
/// Each query takes the positions of all `vertex_count` vertices. Elements that share a vertex never pair,
/// and nor do those that have the two vertices of a row of `ignored`. `layers` and `masks` are by vertex.
#[pyclass(frozen, module = "jostle")]
pub struct SoftMesh(Either<Mesh<Vec2>, Mesh<Vec3>>);

struct Mesh<V: Dimension> {
    mesh: Shared<jostle::SoftMesh<V>>,
    triangles: Vec<[u32; 3]>,
}

impl<V: Dimension> State for jostle::SoftMesh<V> {}

/// What a mesh is made from.
struct Description {
    vertex_count: usize,
    triangles: Vec<[u32; 3]>,
    edges: Vec<[u32; 2]>,
    ignored: Vec<[u32; 2]>,
    filters: Option<[Column<u32>; 2]>,
}

#[pymethods]
impl SoftMesh {
    #[new]
    #[pyo3(signature = (vertex_count, triangles=None, edges=None, *, dim=3, layers=None, masks=None, ignored=None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        py: Python,
        vertex_count: i64,
        triangles: Option<&Object>,
        edges: Option<&Object>,
        dim: i64,
        layers: Option<&Object>,
        masks: Option<&Object>,
        ignored: Option<&Object>,
    ) -> Result<Self> {
        let vertex_count = count("vertex_count", vertex_count)?;
        let bits =
            |name, value| Array::read_or(name, value, u32::MAX, Array::integers)?.of(vertex_count);
        let description = Description {
            vertex_count,
            triangles: index_rows("triangles", triangles)?,
            edges: index_rows("edges", edges)?,
            ignored: index_rows("ignored", ignored)?,
            filters: match layers.or(masks) {
                Some(_) => Some([bits("layers", layers)?, bits("masks", masks)?]),
                None => None,
            },
        };
        Ok(Self(in_dimension!(dim, V => Mesh::<V>::new(py, description)?)))
    }

    /// The pairs of elements that are within `distance` of each other.
    fn proximity<'py>(&self, positions: &Object<'py>, distance: f32) -> Result<Object<'py>> {
        either!(&self.0, mesh => mesh.proximity(positions, distance))
    }

    /// The pairs that come within `thickness` as each vertex moves straight from `start` to `end`.
    ///
    /// None is missed, and no time is late.
    #[pyo3(signature = (start, end, thickness=0.0))]
    fn collisions<'py>(
        &self,
        start: &Object<'py>,
        end: &Object<'py>,
        thickness: f32,
    ) -> Result<Object<'py>> {
        either!(&self.0, mesh => mesh.collisions([start, end], thickness))
    }

    /// The share of that motion that is free of collisions, and each vertex's first time of collision or 1.
    #[pyo3(signature = (start, end, thickness=0.0))]
    fn safe_step<'py>(
        &self,
        start: &Object<'py>,
        end: &Object<'py>,
        thickness: f32,
    ) -> Result<(f32, Object<'py>)> {
        either!(&self.0, mesh => mesh.safe_step([start, end], thickness))
    }

    /// How far each vertex may move in any direction, up to `most`, with no element touching another.
    fn safe_radii<'py>(&self, positions: &Object<'py>, most: f32) -> Result<Object<'py>> {
        either!(&self.0, mesh => mesh.safe_radii(positions, most))
    }

    /// The (n, 2, 3) vertices of each edge and a triangle that it passes through, or in 2D another edge.
    fn crossings<'py>(&self, positions: &Object<'py>) -> Result<Object<'py>> {
        either!(&self.0, mesh => mesh.crossings(positions))
    }
}

/// As offsets from an origin of their own. No answer depends on where that is.
fn points<V: Dimension>(positions: &Object) -> Result<Vec<V>> {
    Ok(Recentred::new(&arrays::points::<V>("positions", positions)?).points)
}

/// The same for the start and the end of a step.
fn step<V: Dimension>([start, end]: [&Object; 2]) -> Result<[Vec<V>; 2]> {
    let start = Recentred::new(&arrays::points::<V>("start", start)?);
    let end = Recentred::about(start.origin, &arrays::points::<V>("end", end)?);
    Ok([start.points, end.points])
}

impl<V: Dimension> Mesh<V> {
    fn new(py: Python, description: Description) -> Result<Self> {
        let (mesh, triangles) = runtime::run(py, move |_| {
            let Description { vertex_count, triangles, edges, ignored, filters } = description;
            let mut mesh = jostle::SoftMesh::new(vertex_count, &triangles, &edges)?;
            mesh.set_ignored(&ignored)?;
            if let Some(filters) = filters {
                let [layers, masks] = filters
                    .map(|bits| (0..vertex_count).map(|row| bits.get(row)).collect::<Vec<_>>());
                mesh.set_layers(&layers, &masks)?;
            }
            Ok((mesh, triangles))
        })?;
        Ok(Self { mesh: Shared::new(py, mesh), triangles })
    }

    /// The vertices of each pair, with -1 after those of a vertex or an edge.
    fn vertices<'py>(
        &self,
        py: Python<'py>,
        pairs: impl Iterator<Item = [Element; 2]>,
    ) -> Result<Object<'py>> {
        let vertices = |element: Element| match element {
            Element::Vertex(vertex) => [vertex as isize, -1, -1],
            Element::Edge([from, to]) => [from as isize, to as isize, -1],
            Element::Triangle(index) => {
                self.triangles[index as usize].map(|vertex| vertex as isize)
            }
            _ => unreachable!("the package is built with the library"),
        };
        to_array(py, pairs.flatten().flat_map(vertices).collect(), &[2, 3])
    }

    fn proximity<'py>(&self, positions: &Object<'py>, distance: f32) -> Result<Object<'py>> {
        let py = positions.py();
        let positions = points(positions)?;
        let near =
            self.mesh.run(py, move |mesh, _| Ok(mesh.proximity(&positions, distance)?.to_vec()))?;
        Ok(record!(
            py,
            "Proximities",
            self.vertices(py, near.iter().map(|it| it.elements()))?,
            to_array(py, near.iter().map(|it| it.distance()).collect(), &[])?,
            to_array(
                py,
                near.iter()
                    .flat_map(|it| it.normal().to_vec3().to_array().into_iter().take(V::DIM))
                    .collect(),
                &[V::DIM]
            )?,
            to_array(py, near.iter().flat_map(|it| it.weights()).flatten().collect(), &[2, 3])?,
        ))
    }

    fn collisions<'py>(
        &self,
        [start, end]: [&Object<'py>; 2],
        thickness: f32,
    ) -> Result<Object<'py>> {
        let py = start.py();
        let [start, end] = step([start, end])?;
        let hits = self
            .mesh
            .run(py, move |mesh, _| Ok(mesh.collisions(&start, &end, thickness)?.to_vec()))?;
        Ok(record!(
            py,
            "Collisions",
            self.vertices(py, hits.iter().map(|hit| hit.elements()))?,
            to_array(py, hits.iter().map(|hit| hit.time()).collect(), &[])?,
        ))
    }

    fn safe_step<'py>(
        &self,
        [start, end]: [&Object<'py>; 2],
        thickness: f32,
    ) -> Result<(f32, Object<'py>)> {
        let py = start.py();
        let [start, end] = step([start, end])?;
        let (share, by_vertex) = self.mesh.run(py, move |mesh, _| {
            let step = mesh.safe_step(&start, &end, thickness)?;
            Ok((step.share(), step.by_vertex().to_vec()))
        })?;
        Ok((share, to_array(py, by_vertex, &[])?))
    }

    fn safe_radii<'py>(&self, positions: &Object<'py>, most: f32) -> Result<Object<'py>> {
        let py = positions.py();
        let positions = points(positions)?;
        let radii =
            self.mesh.run(py, move |mesh, _| Ok(mesh.safe_radii(&positions, most)?.to_vec()))?;
        to_array(py, radii, &[])
    }

    fn crossings<'py>(&self, positions: &Object<'py>) -> Result<Object<'py>> {
        let py = positions.py();
        let positions = points(positions)?;
        let pairs = self.mesh.run(py, move |mesh, _| Ok(mesh.crossings(&positions)?.to_vec()))?;
        self.vertices(py, pairs.into_iter())
    }
}
