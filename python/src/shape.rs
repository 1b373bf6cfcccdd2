//! Shapes.

use std::path::PathBuf;

use jostle::glam::{IVec2, IVec3, Vec2, Vec3};
use jostle::{Backend, Body, MeshFile, Pose, Shape2, Shape3};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Array, Column, Object};
use crate::dimension::{Dimension, Either, either, in_dimension};
use crate::error::{Result, invalid};
use crate::hits::{Batch, Row};
use crate::runtime::run;

/// A shape in 2D or 3D. It never changes, any number of bodies can share it, and it pickles.
#[pyclass(frozen, module = "jostle")]
pub struct Shape(pub(crate) Either<Shape2, Shape3>);

#[pymethods]
impl Shape {
    /// A ball, or in 2D a disc.
    #[staticmethod]
    #[pyo3(signature = (radius, *, dim=3))]
    fn sphere(radius: f32, dim: i64) -> Result<Self> {
        Ok(Self(in_dimension!(dim, V => jostle::Shape::<V>::sphere(radius)?)))
    }

    /// Everything within `radius` of the segment from `-half_height` to `half_height` on the y axis.
    #[staticmethod]
    #[pyo3(signature = (radius, half_height, *, dim=3))]
    fn capsule(radius: f32, half_height: f32, dim: i64) -> Result<Self> {
        Ok(Self(in_dimension!(dim, V => jostle::Shape::<V>::capsule(radius, half_height)?)))
    }

    /// A box, or with two half extents a rectangle.
    #[staticmethod]
    fn cuboid(half_extents: &Object) -> Result<Self> {
        let half = Array::new("half_extents", half_extents)?;
        Ok(Self(in_dimension!(half.dim()?, V => jostle::Shape::cuboid(half.vector::<V>()?)?)))
    }

    /// A solid cylinder along the y axis.
    #[staticmethod]
    fn cylinder(radius: f32, half_height: f32) -> Result<Self> {
        Ok(Self(Either::Three(Shape3::cylinder(radius, half_height)?)))
    }

    /// A solid cone with its base at `-half_height` on the y axis and its apex at `half_height`.
    #[staticmethod]
    fn cone(radius: f32, half_height: f32) -> Result<Self> {
        Ok(Self(Either::Three(Shape3::cone(radius, half_height)?)))
    }

    /// Everything behind the plane through the origin that faces along `normal`.
    #[staticmethod]
    fn half_space(normal: &Object) -> Result<Self> {
        let normal = Array::new("normal", normal)?;
        Ok(Self(
            in_dimension!(normal.dim()?, V => jostle::Shape::half_space(normal.vector::<V>()?)?),
        ))
    }

    /// The convex hull of (n, 2) or (n, 3) points. With `max_corners` it has no more than that, and still
    /// holds them all.
    #[staticmethod]
    #[pyo3(signature = (points, *, max_corners=None))]
    fn convex_hull(py: Python, points: &Object, max_corners: Option<i64>) -> Result<Self> {
        let points = Array::new("points", points)?;
        Ok(Self(in_dimension!(points.dim()?, V => {
            let points = points.vectors::<V>()?.values;
            run(py, || Ok(match max_corners {
                Some(most) => jostle::Shape::enclosing_hull(&points, count("max_corners", most)?)?,
                None => jostle::Shape::convex_hull(&points)?,
            }))?
        })))
    }

    /// Convex parts that enclose any mesh and keep its hollows: the shape for a model that moves.
    /// `ConvexDecomposition` takes limits, and gives the parts.
    #[staticmethod]
    fn convex_decomposition(py: Python, vertices: &Object, triangles: &Object) -> Result<Self> {
        let (vertices, triangles) = mesh_lists(vertices, triangles)?;
        run(py, || Ok(Self(Either::Three(Shape3::convex_decomposition(&vertices, &triangles)?))))
    }

    /// A surface of (m, 3) indices into (n, 3) vertices. If `solid` it has an inside, even with holes.
    #[staticmethod]
    #[pyo3(signature = (vertices, triangles, *, solid=false))]
    fn mesh(py: Python, vertices: &Object, triangles: &Object, solid: bool) -> Result<Self> {
        let (vertices, triangles) = mesh_lists(vertices, triangles)?;
        run(py, || mesh(&vertices, &triangles, solid))
    }

    /// The mesh of an OBJ, STL, PLY, OFF, COLLADA, glTF or GLB file.
    #[staticmethod]
    #[pyo3(signature = (path, *, solid=false))]
    fn from_file(py: Python, path: PathBuf, solid: bool) -> Result<Self> {
        run(py, || {
            let file = MeshFile::read(path)?;
            mesh(file.vertices(), file.triangles(), solid)
        })
    }

    /// A solid polygon, which may be concave and have holes. Each ring is (n, 2).
    #[staticmethod]
    #[pyo3(signature = (outline, holes=None))]
    fn polygon(py: Python, outline: &Object, holes: Option<Vec<Object>>) -> Result<Self> {
        let ring = |name, ring| Ok(Array::new(name, ring)?.vectors::<Vec2>()?.values);
        let outline = ring("outline", outline)?;
        let holes =
            holes.iter().flatten().map(|hole| ring("a hole", hole)).collect::<Result<Vec<_>>>()?;
        run(py, || Ok(Self(Either::Two(Shape2::polygon(&outline, &holes)?))))
    }

    /// The segments between (n, 2) points, with no inside.
    #[staticmethod]
    #[pyo3(signature = (points, *, closed=false))]
    fn polyline(py: Python, points: &Object, closed: bool) -> Result<Self> {
        let points = Array::new("points", points)?.vectors()?.values;
        run(py, || Ok(Self(Either::Two(Shape2::polyline(&points, closed)?))))
    }

    /// Solid ground whose y is `heights[row, column]` at x = column and z = row, times `spacing`. NaN is a
    /// hole.
    #[staticmethod]
    fn height_field(py: Python, heights: &Object, spacing: &Object) -> Result<Self> {
        let (heights, spacing) =
            (Array::new("heights", heights)?, Array::new("spacing", spacing)?.vector()?);
        let [_, columns @ (1..)] = heights.shape[..] else {
            return Err(heights.misshapen("(rows, columns)")?);
        };
        let row = |row: &[f32]| Ok(Vec::from_iter(row.iter().map(|&y| (!y.is_nan()).then_some(y))));
        let rows = heights.column(&[columns], row)?.values;
        run(py, || Ok(Self(Either::Three(Shape3::height_field(&rows, spacing)?))))
    }

    /// Cubes of side `size` at (n, 2) or (n, 3) integer cells, such as `np.argwhere(occupied)`.
    #[staticmethod]
    fn voxels(py: Python, cells: &Object, size: f32) -> Result<Self> {
        let cells = Array::new("cells", cells)?;
        if cells.dim()? == 2 {
            let cells = Vec::from_iter(cells.integer_rows()?.into_iter().map(IVec2::from_array));
            return run(py, || Ok(Self(Either::Two(Shape2::voxels(&cells, size)?))));
        }
        let cells = Vec::from_iter(cells.integer_rows()?.into_iter().map(IVec3::from_array));
        run(py, || Ok(Self(Either::Three(Shape3::voxels(&cells, size)?))))
    }

    /// One rigid shape of several, with the arguments of `World.add`.
    #[staticmethod]
    #[pyo3(signature = (shapes, positions, rotations=None))]
    fn compound(
        py: Python,
        shapes: &Object,
        positions: &Object,
        rotations: Option<&Object>,
    ) -> Result<Self> {
        Ok(Self(in_dimension!(Array::new("positions", positions)?.dim()?, V => {
            let parts = placed::<V>(shapes, positions, rotations)?;
            run(py, || Ok(jostle::Shape::compound(parts)?))?
        })))
    }

    /// The shape stretched by one factor, or by one for each of its axes.
    fn scaled(&self, py: Python, scale: &Object) -> Result<Self> {
        Ok(Self(in_dimension!(self.dim(), V => {
            let (shape, scale) = (self.get::<V>()?, Array::new("scale", scale)?.vector()?);
            run(py, || Ok(shape.scaled(scale)?))?
        })))
    }

    /// Everything within `radius` of a box, cylinder, cone or hull.
    fn rounded(&self, radius: f32) -> Result<Self> {
        Ok(Self(in_dimension!(self.dim(), V => self.get::<V>()?.rounded(radius)?)))
    }

    /// 2 or 3.
    #[getter]
    fn dim(&self) -> usize {
        self.0.dim()
    }

    /// Where each ray first meets the shape. One origin or direction can serve all the rays.
    #[pyo3(signature = (origins, directions, max_distance=None))]
    fn cast_rays<'py>(
        &self,
        origins: &Object<'py>,
        directions: &Object<'py>,
        max_distance: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let py = origins.py();
        either!(&self.0, shape => {
            let (rays, posed) = (Batch::read(origins, Some(directions), max_distance, None)?, shape.at(Pose::default())?);
            run(py, || rays.cast_rays(|ray| Some(Row::of_hit(0, posed.cast_ray(ray)?))))?.into_object(py)
        })
    }

    /// The nearest point of the surface to each point. A distance is negative inside a solid.
    #[pyo3(signature = (points, max_distance=None))]
    fn signed_distances<'py>(
        &self,
        points: &Object<'py>,
        max_distance: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let py = points.py();
        either!(&self.0, shape => {
            let (points, mut world) = (Batch::read(points, None, max_distance, None)?, jostle::World::new(Backend::cpu())?);
            world.insert(Body::new(shape))?;
            run(py, || crate::world::signed_distances(&world.query(), &points))?.into_object(py)
        })
    }

    fn __repr__(&self) -> String {
        either!(&self.0, shape => format!("<jostle.Shape in {}D: {shape:?}>", self.dim()))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Object<'py>, (usize, Bound<'py, PyBytes>))> {
        let bytes =
            run(py, || either!(&self.0, shape => postcard::to_stdvec(shape)).map_err(invalid))?;
        let restore = py.import("jostle._native")?.getattr("_restore_shape")?;
        Ok((restore, (self.dim(), PyBytes::new(py, &bytes))))
    }
}

impl Shape {
    fn get<V: Dimension>(&self) -> Result<&jostle::Shape<V>> {
        V::shape(&self.0).ok_or_else(|| {
            invalid(format_args!("a shape is {}D; expected {}D", self.dim(), V::DIM))
        })
    }
}

/// Pickles name this function, and hold the shape's serde form.
#[pyfunction(name = "_restore_shape")]
pub fn restore_shape(py: Python, dim: i64, bytes: &[u8]) -> Result<Shape> {
    let damaged = |error| invalid(format_args!("the pickled shape is damaged: {error}"));
    run(py, || {
        Ok(Shape(
            in_dimension!(dim, V => postcard::from_bytes::<jostle::Shape<V>>(bytes).map_err(damaged)?),
        ))
    })
}

pub fn mesh_lists(vertices: &Object, triangles: &Object) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let vertices = Array::new("vertices", vertices)?.vectors()?.values;
    Ok((vertices, Array::new("triangles", triangles)?.integer_rows()?))
}

pub fn count(name: &str, value: i64) -> Result<usize> {
    usize::try_from(value).map_err(|_| invalid(format_args!("{name} is {value}: use a count")))
}

fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]], is_solid: bool) -> Result<Shape> {
    let make = if is_solid { Shape3::solid_mesh } else { Shape3::mesh };
    Ok(Shape(Either::Three(make(vertices, triangles)?)))
}

/// One shape or a sequence of them, each at its pose.
pub fn placed<V: Dimension>(
    shapes: &Object,
    positions: &Object,
    rotations: Option<&Object>,
) -> Result<Vec<(jostle::Shape<V>, Pose<V>)>> {
    let one =
        |shape: &Object| shape.cast::<Shape>().map_err(PyErr::from)?.get().get::<V>().cloned();
    let shapes = match shapes.try_iter() {
        Ok(shapes) => {
            Column::each("shapes", shapes.map(|shape| one(&shape?)).collect::<Result<_>>()?)
        }
        Err(_) => Column::shared(one(shapes)?),
    };
    let positions = Array::new("positions", positions)?.vectors::<V>()?;
    let rotations =
        Column::read("rotations", rotations, Default::default(), Array::rotations::<V>)?;
    let rows = positions.rows().or(shapes.rows()).or(rotations.rows()).unwrap_or(1);
    let (shapes, rotations) = (shapes.of(rows)?, rotations.of(rows)?);
    Ok((0..rows)
        .map(|row| (shapes.get(row), Pose::new(positions.get(row), rotations.get(row))))
        .collect())
}
