//! Shapes.

mod build;
mod queries;

use std::path::PathBuf;
use std::sync::Arc;

use jostle::Shape3;
use jostle::glam::Vec2;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::arrays::{self, Array, Object, count};
use crate::columns::Column;
use crate::dimension::{Dimension, Either, either, in_dimension};
use crate::error::{Result, invalid, wrong_type};
use crate::meshes::Mesh;
use crate::model::{AnyModel, Form, Model};
use crate::posed::Posed;
use crate::poses::{Placement, Poses};
use crate::results::{point_list, to_array};
use crate::runtime::run;

/// A shape in 2D or 3D. It never changes, any number of bodies can share it, and it pickles.
#[pyclass(frozen, module = "jostle")]
pub struct Shape(pub(crate) AnyModel);

#[pymethods]
impl Shape {
    /// A ball, or in 2D a disc.
    #[staticmethod]
    #[pyo3(signature = (radius, *, dim=3))]
    fn sphere(radius: f32, dim: i64) -> Result<Self> {
        Ok(Self(in_dimension!(dim, V => Model::<V>::plain(jostle::Shape::sphere(radius)?))))
    }

    /// Everything within `radius` of the segment from `-half_height` to `half_height` on `axis`.
    #[staticmethod]
    #[pyo3(signature = (radius, half_height, *, dim=3, axis="y"))]
    fn capsule(radius: f32, half_height: f32, dim: i64, axis: &str) -> Result<Self> {
        Ok(Self(
            in_dimension!(dim, V => Model::<V>::along(jostle::Shape::capsule(radius, half_height)?, axis)?),
        ))
    }

    /// A box, or with two half extents a rectangle.
    #[staticmethod]
    fn cuboid(half_extents: &Object) -> Result<Self> {
        let half = Array::new("half_extents", half_extents)?;
        Ok(Self(in_dimension!(half.dim()?, V => {
            Model::plain(jostle::Shape::cuboid(V::narrow(half.vector::<V>()?))?)
        })))
    }

    /// A solid cylinder along `axis`. Those of URDF, coal and trimesh lie along "z".
    #[staticmethod]
    #[pyo3(signature = (radius, half_height, *, axis="y"))]
    fn cylinder(radius: f32, half_height: f32, axis: &str) -> Result<Self> {
        Ok(Self(Either::Three(Model::along(Shape3::cylinder(radius, half_height)?, axis)?)))
    }

    /// A solid cone with its base at `-half_height` on `axis` and its apex at `half_height`.
    #[staticmethod]
    #[pyo3(signature = (radius, half_height, *, axis="y"))]
    fn cone(radius: f32, half_height: f32, axis: &str) -> Result<Self> {
        Ok(Self(Either::Three(Model::along(Shape3::cone(radius, half_height)?, axis)?)))
    }

    /// Everything behind the plane through the origin that faces along `normal`.
    #[staticmethod]
    fn half_space(normal: &Object) -> Result<Self> {
        let normal = Array::new("normal", normal)?;
        Ok(Self(in_dimension!(normal.dim()?, V => {
            Model::plain(jostle::Shape::half_space(V::narrow(normal.vector::<V>()?))?)
        })))
    }

    /// The convex hull of (n, 2) or (n, 3) points. With `max_corners` it has no more than that, and still
    /// holds them all.
    #[staticmethod]
    #[pyo3(signature = (points, *, max_corners=None))]
    fn convex_hull(py: Python, points: &Object, max_corners: Option<i64>) -> Result<Self> {
        let points = Array::new("points", points)?;
        let max_corners = max_corners.map(|most| count("max_corners", most)).transpose()?;
        Ok(Self(in_dimension!(points.dim()?, V => {
            let points = points.vectors::<V>()?.list()?;
            run(py, move |_| build::hull::<V>(&points, max_corners))?
        })))
    }

    /// Convex parts that enclose any mesh and keep its hollows: the shape for a model that moves.
    /// `ConvexDecomposition` takes limits, and gives the parts.
    #[staticmethod]
    fn convex_decomposition(py: Python, vertices: &Object, triangles: &Object) -> Result<Self> {
        let mesh = Mesh::read(vertices, triangles)?;
        Ok(Self(Either::Three(run(py, move |_| mesh.convex_parts())?)))
    }

    /// A mesh of (m, 3) indices into (n, 3) vertices.
    ///
    /// One that is closed and faces outward is solid. Any other is a surface, but if it faces outward it has
    /// an inside for `signed_distances`, `contains` and `mass_properties`. With `solid=True` it is solid
    /// despite holes or its winding, and with `solid=False` it has no inside at all.
    #[staticmethod]
    #[pyo3(signature = (vertices, triangles, *, solid=None))]
    fn mesh(
        py: Python,
        vertices: &Object,
        triangles: &Object,
        solid: Option<bool>,
    ) -> Result<Self> {
        let mesh = Mesh::read(vertices, triangles)?;
        Ok(Self(Either::Three(run(py, move |_| mesh.surface_or_solid(solid))?)))
    }

    /// The `mesh` of an OBJ, STL, PLY, OFF, COLLADA, glTF or GLB file. With `convex="hull"` it is the
    /// `convex_hull` of that, and with `convex="parts"` its `convex_decomposition`.
    #[staticmethod]
    #[pyo3(signature = (path, *, solid=None, convex=None))]
    fn from_file(
        py: Python,
        path: PathBuf,
        solid: Option<bool>,
        convex: Option<String>,
    ) -> Result<Self> {
        let make = move |_: &_| match (convex.as_deref(), solid) {
            (None, _) => Mesh::from_file(&path)?.surface_or_solid(solid),
            (Some(_), Some(false)) => {
                Err(invalid("a convex shape is solid; leave out solid=False"))
            }
            (Some("hull"), _) => build::hull(&Mesh::from_file(&path)?.vertices, None),
            (Some("parts"), _) => Mesh::from_file(&path)?.convex_parts(),
            (Some(other), _) => {
                Err(invalid(format_args!("convex is {other:?}; use hull or parts")))
            }
        };
        Ok(Self(Either::Three(run(py, make)?)))
    }

    /// A solid polygon, which may be concave and have holes. Each ring is (n, 2).
    #[staticmethod]
    #[pyo3(signature = (outline, holes=None))]
    fn polygon(py: Python, outline: &Object, holes: Option<Vec<Object>>) -> Result<Self> {
        let outline = arrays::points::<Vec2>("outline", outline)?;
        let holes = holes.iter().flatten().map(|hole| arrays::points::<Vec2>("a hole", hole));
        let holes = holes.collect::<Result<Vec<_>>>()?;
        Ok(Self(Either::Two(run(py, move |_| build::polygon(&outline, &holes))?)))
    }

    /// The segments between (n, 2) points, with no inside.
    #[staticmethod]
    #[pyo3(signature = (points, *, closed=false))]
    fn polyline(py: Python, points: &Object, closed: bool) -> Result<Self> {
        let points = arrays::points::<Vec2>("points", points)?;
        Ok(Self(Either::Two(run(py, move |_| build::polyline(&points, closed))?)))
    }

    /// Solid ground whose y is `heights[row, column]` at x = column and z = row, times `spacing`. NaN is a
    /// hole.
    #[staticmethod]
    fn height_field(py: Python, heights: &Object, spacing: &Object) -> Result<Self> {
        let heights = Array::new("heights", heights)?;
        let spacing = Array::new("spacing", spacing)?.vector::<Vec2>()?;
        let [_, columns @ (1..)] = *heights.shape() else {
            return Err(heights.misshapen("(rows, columns)"));
        };
        let heights = heights.scalars()?.values;
        Ok(Self(Either::Three(run(py, move |_| build::height_field(&heights, columns, spacing))?)))
    }

    /// Cubes of side `size` at (n, 2) or (n, 3) integer cells, such as `np.argwhere(occupied)`.
    #[staticmethod]
    fn voxels(py: Python, cells: &Object, size: f64) -> Result<Self> {
        let cells = Array::new("cells", cells)?;
        Ok(Self(in_dimension!(cells.dim()?, V => {
            let cells = build::read_cells::<V>(&cells)?;
            run(py, move |_| build::voxels::<V>(&cells, size))?
        })))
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
        let shapes = read_shapes("shapes", shapes)?;
        Ok(Self(in_dimension!(shapes.values.first().map_or(3, Either::dim), V => {
            let parts = placed::<V>(shapes, positions, rotations)?;
            run(py, move |_| Model::compound(&parts))?
        })))
    }

    /// The shape stretched by one factor, or by one for each of its axes.
    fn scaled(&self, py: Python, scale: &Object) -> Result<Self> {
        Ok(Self(in_dimension!(self.dim(), V => {
            let model = model_in::<V>(&self.0)?;
            let factors = Array::new("scale", scale)?.vector::<V>()?;
            run(py, move |_| model.scaled(factors))?
        })))
    }

    /// Everything within `radius` of a box, cylinder, cone or hull.
    fn rounded(&self, radius: f32) -> Result<Self> {
        Ok(Self(in_dimension!(self.dim(), V => {
            let model = model_in::<V>(&self.0)?;
            Model::new(model.shape.rounded(radius)?, model.form)
        })))
    }

    /// The shape at one pose or at an array of them, for queries on two shapes.
    ///
    /// `positions` may hold whole poses: 4 × 4 matrices (3 × 3 in 2D), or a scipy `RigidTransform`.
    /// `rotations` are matrices, quaternions (x, y, z, w) or a scipy `Rotation`, or in 2D angles.
    #[pyo3(signature = (positions, rotations=None))]
    fn at(&self, positions: &Object, rotations: Option<&Object>) -> Result<Posed> {
        let poses = in_dimension!(self.dim(), V => Poses::read::<V>(positions, rotations)?);
        Ok(Posed::new(self.0.clone(), either!(poses, poses => poses.column)))
    }

    /// 2 or 3.
    #[getter]
    fn dim(&self) -> usize {
        self.0.dim()
    }

    /// The (n, dim) corners of `triangles`.
    #[getter]
    fn vertices<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        either!(&self.0, model => {
            point_list(py, queries::triangle_mesh(py, model)?.vertices(), model.form.origin)
        })
    }

    /// The (m, 3) triangles of its surface, which in 2D fill it. A mesh's are in the order given, and a
    /// circle has 32 sides.
    #[getter]
    fn triangles<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let indices = either!(&self.0, model => {
            let mesh = queries::triangle_mesh(py, model)?;
            mesh.triangles().as_flattened().iter().map(|&index| index as isize).collect()
        });
        to_array(py, indices, &[3])
    }

    /// The (2, dim) lowest and highest corners of its box. Those of a half-space are infinite.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        either!(&self.0, model => queries::bounds(py, model))
    }

    /// Its mass, centre of mass and inertia. At a density of 1 the mass is the volume, or in 2D the area.
    #[pyo3(signature = (density=1.0))]
    fn mass_properties<'py>(&self, py: Python<'py>, density: f64) -> Result<Object<'py>> {
        queries::mass_properties(py, &self.0, density)
    }

    /// Whether each point is in the shape or on it.
    fn contains<'py>(&self, points: &Object<'py>) -> Result<Object<'py>> {
        either!(&self.0, model => queries::contains(model, points))
    }

    /// Where each ray first meets the surface, from outside or from inside.
    #[pyo3(signature = (origins, directions, max_distance=None))]
    fn cast_rays<'py>(
        &self,
        origins: &Object<'py>,
        directions: &Object<'py>,
        max_distance: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        either!(&self.0, model => queries::cast_rays(model, origins, directions, max_distance))
    }

    /// Every place where a ray passes through the surface: the (m,) index of its ray in C order, and the
    /// `Hits`. They are in order of ray, and then of distance.
    #[pyo3(signature = (origins, directions, max_distance=None))]
    fn cast_rays_all<'py>(
        &self,
        origins: &Object<'py>,
        directions: &Object<'py>,
        max_distance: Option<&Object<'py>>,
    ) -> Result<(Object<'py>, Object<'py>)> {
        either!(&self.0, model => queries::cast_rays_all(model, origins, directions, max_distance))
    }

    /// The nearest point of the surface to each point. A distance is negative inside.
    #[pyo3(signature = (points, max_distance=None))]
    fn signed_distances<'py>(
        &self,
        points: &Object<'py>,
        max_distance: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        either!(&self.0, model => queries::signed_distances(model, points, max_distance))
    }

    fn __repr__(&self) -> String {
        either!(&self.0, model => format!("<jostle.Shape in {}D: {:?}>", self.dim(), model.shape))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, Bound<'py, PyTuple>)> {
        let model = self.0.clone();
        let [shape, form] = run(py, move |_| {
            let stored = either!(&model, model => [postcard::to_stdvec(&model.shape), postcard::to_stdvec(&model.form)]);
            let [shape, form] = stored.map(|bytes| bytes.map_err(invalid));
            Ok([shape?, form?])
        })?;
        let restore = py.import("jostle._native")?.getattr("_restore_shape")?;
        let arguments = (self.dim(), PyBytes::new(py, &shape), PyBytes::new(py, &form));
        Ok((restore, arguments.into_pyobject(py)?))
    }
}

/// Pickles name this function. They hold the shape's serde form, and all but the oldest also its [`Form`].
#[pyfunction(name = "_restore_shape")]
#[pyo3(signature = (dim, bytes, form=None))]
pub fn restore_shape(py: Python, dim: i64, bytes: &[u8], form: Option<&[u8]>) -> Result<Shape> {
    let damaged = |error| invalid(format_args!("the pickled shape is damaged: {error}"));
    let form: Form =
        form.map(postcard::from_bytes).transpose().map_err(damaged)?.unwrap_or_default();
    let bytes = bytes.to_vec();
    run(py, move |_| {
        Ok(Shape(in_dimension!(dim, V => {
            Model::<V>::new(postcard::from_bytes(&bytes).map_err(damaged)?, form)
        })))
    })
}

pub fn model_in<V: Dimension>(model: &AnyModel) -> Result<Arc<Model<V>>> {
    let dim = model.dim();
    V::model(model)
        .cloned()
        .ok_or_else(|| invalid(format_args!("a shape is {dim}D; expected {}D", V::DIM)))
}

/// One shape, or a sequence of them.
pub fn read_shapes(name: &'static str, shapes: &Object) -> Result<Column<AnyModel>> {
    let one = |shape: &Object| match shape.cast::<Shape>() {
        Ok(shape) => Ok(shape.get().0.clone()),
        Err(_) => Err(wrong_type(format_args!("{name} holds {shape:?}, which is no Shape"))),
    };
    match shapes.try_iter() {
        Ok(shapes) => {
            Ok(Column::each(name, shapes.map(|shape| one(&shape?)).collect::<Result<_>>()?))
        }
        Err(_) => Ok(Column::shared(one(shapes)?)),
    }
}

/// Shapes, each at its pose.
pub fn placed<V: Dimension>(
    shapes: Column<AnyModel>,
    positions: &Object,
    rotations: Option<&Object>,
) -> Result<Vec<(Arc<Model<V>>, Placement)>> {
    let poses = Poses::read::<V>(positions, rotations)?.column;
    let rows = poses.rows().or(shapes.rows()).unwrap_or(1);
    let (shapes, poses) = (shapes.of(rows)?, poses.of(rows)?);
    (0..rows).map(|row| Ok((model_in(&shapes.get(row))?, poses.get(row)))).collect()
}
