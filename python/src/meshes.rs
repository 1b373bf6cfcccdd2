//! Meshes from arrays and files, and whether they have an inside.

use std::path::Path;
use std::sync::Arc;

use jostle::glam::{DVec3, Vec3};
use jostle::{MeshFile, Shape3};

use crate::arrays::{self, Array, Object};
use crate::error::{Result, invalid};
use crate::model::{Form, Model};
use crate::origin::{Recentred, is_spoiled, median_edge};

/// A mesh whose volume is less than this fraction of its area times its reach is flat but for rounding.
const LEAST_VOLUME: f64 = 4.0 * f32::EPSILON as f64;

pub struct Mesh {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    pub fn read(vertices: &Object, triangles: &Object) -> Result<Self> {
        Ok(Self {
            vertices: arrays::points::<Vec3>("vertices", vertices)?,
            triangles: Array::new("triangles", triangles)?.integer_rows()?,
        })
    }

    /// A file is read in single precision, so it can't be given an origin in time.
    pub fn from_file(path: &Path) -> Result<Self> {
        let file = MeshFile::read(path)?;
        let vertices = file.vertices().iter().map(|vertex| vertex.as_dvec3()).collect();
        let mesh = Self { vertices, triangles: file.triangles().to_vec() };
        let recentred = Recentred::<Vec3>::new(&mesh.vertices);
        if recentred.origin == DVec3::ZERO {
            return Ok(mesh);
        }
        let rounding = recentred.origin.abs().max_element() * f64::from(f32::EPSILON) / 2.0;
        let size = match mesh.triangles.is_empty() {
            true => recentred.points.iter().map(|point| point.length()).fold(0.0, f32::max).into(),
            false => median_edge(&mesh.vertices, mesh.edges()),
        };
        if is_spoiled(rounding, size) {
            return Err(invalid(format_args!(
                "{}: its coordinates are so far from 0 that float32 rounds them by {rounding:.2e}; \
                 read it in float64, and give the arrays to `Shape.mesh`",
                path.display()
            )));
        }
        Ok(mesh)
    }

    fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        let edges = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        edges.map(|ends| ends.map(|vertex| vertex as usize))
    }

    pub fn recentred(&self) -> Result<Recentred<Vec3>> {
        let recentred = Recentred::new(&self.vertices);
        recentred.check_edges(&self.vertices, self.edges())?;
        Ok(recentred)
    }

    /// Unless it is told, it is solid if it is closed and faces outward.
    pub fn surface_or_solid(&self, is_solid: Option<bool>) -> Result<Arc<Model<Vec3>>> {
        let Recentred { origin, points, .. } = self.recentred()?;
        let triangles = &self.triangles;
        let mut form = Form { origin, ..Form::default() };
        let shape = match is_solid {
            Some(true) => Shape3::solid_mesh(&points, triangles)?,
            None if faces_outward(&points, triangles) => {
                let solid = Shape3::solid_mesh_if_closed(&points, triangles)?;
                form.has_holes = solid.is_none();
                solid.map_or_else(|| Shape3::mesh(&points, triangles), Ok)?
            }
            _ => Shape3::mesh(&points, triangles)?,
        };
        Ok(Model::new(shape, form))
    }

    pub fn convex_parts(&self) -> Result<Arc<Model<Vec3>>> {
        let Recentred { origin, points, .. } = self.recentred()?;
        Ok(Model::about(Shape3::convex_decomposition(&points, &self.triangles)?, origin))
    }
}

/// The solid of a mesh that faces outward and has holes.
pub fn solid_if_open(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Option<Shape3>> {
    let is_wanted = faces_outward(vertices, triangles)
        && Shape3::solid_mesh_if_closed(vertices, triangles)?.is_none();
    Ok(is_wanted.then(|| Shape3::solid_mesh(vertices, triangles)).transpose()?)
}

/// Whether its volume is positive. With holes that depends on where it is measured from, which is the
/// middle of its area.
fn faces_outward(vertices: &[Vec3], triangles: &[[u32; 3]]) -> bool {
    let vertex = |index: u32| vertices.get(index as usize).map(|it| it.as_dvec3());
    let mut total_area = 0.0;
    let mut volume = 0.0;
    let mut reach = 0.0_f64;
    let mut facing = DVec3::ZERO;
    let mut moment = DVec3::ZERO;
    for triangle in triangles {
        let [Some(a), Some(b), Some(c)] = triangle.map(vertex) else { return false };
        let area = (b - a).cross(c - a);
        total_area += area.length();
        volume += area.dot(a);
        reach = reach.max(a.abs().max_element());
        facing += area;
        moment += (a + b + c) * (area.length() / 3.0);
    }
    volume - facing.dot(moment) / total_area > LEAST_VOLUME * total_area * reach
}
