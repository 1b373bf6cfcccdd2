//! Triangles as plain lists, and those of any shape.

use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_2, TAU};
use std::rc::Rc;

use glam::{DAffine3, DVec3, IVec3, Vec2, Vec3};

use super::composite::{HeightField, Kind, Mesh, Voxels};
use super::{Convex, Geometry, Shape, ShapeKind, decompose_polygon};
use crate::error::{Error, Result};
use crate::math::{Vector, hull_2d, hull_3d, round, trig, widen};

/// The most vertices of a [`TriangleMesh`], and the most triangles.
const MAX_ELEMENTS: usize = 1 << 26;

const MAX_SEGMENTS: u32 = 1024;

pub(super) fn check_segments(segments: u32) -> Result<()> {
    if !(3..=MAX_SEGMENTS).contains(&segments) {
        return Err(Error::invalid("segments", segments, "use 3 to 1,024"));
    }
    Ok(())
}

/// Vertices and the triangles that index them, from [`Shape::triangle_mesh`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TriangleMesh<V> {
    pub(crate) vertices: Vec<V>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// A [`TriangleMesh`] in 2D.
pub type TriangleMesh2 = TriangleMesh<Vec2>;
/// A [`TriangleMesh`] in 3D.
pub type TriangleMesh3 = TriangleMesh<Vec3>;

impl<V: Vector> TriangleMesh<V> {
    /// Its vertices.
    pub fn vertices(&self) -> &[V] {
        &self.vertices
    }

    /// Each triangle's corners, as places in [`vertices`](Self::vertices).
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Adds a piece whose triangles index its own vertices. One that is mirrored keeps its front.
    pub(crate) fn append(
        &mut self,
        vertices: impl IntoIterator<Item = V>,
        triangles: &[[u32; 3]],
        is_mirrored: bool,
    ) {
        let first = self.vertices.len() as u32;
        let order = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
        self.triangles.extend(triangles.iter().map(|it| order(it).map(|index| first + index)));
        self.vertices.extend(vertices);
    }

    fn add_convex_polygon(&mut self, corners: &[Vec2]) {
        let ring: Vec<_> = (0..corners.len() as u32).collect();
        self.append(corners.iter().map(|it| V::from_vec3(it.extend(0.0))), &fan(&ring), false);
    }

    /// The hull of the shape's corners, or else of its farthest points in a grid of directions.
    fn of_convex(convex: &Convex, segments: u32) -> Self {
        let directions = directions(segments, convex.planar);
        let points: Vec<DVec3> = if convex.is_rounded() {
            // The offsets along the axes keep the corners of the flat faces of a box or a cylinder.
            let around = |direction: DVec3| {
                let axes = DVec3::AXES.map(|axis| axis.copysign(direction));
                let offsets = axes.into_iter().take(V::DIM).chain([direction]);
                offsets.map(move |offset| convex.core.support(direction) + offset * convex.radius)
            };
            directions.flat_map(around).collect()
        } else if let Some(corners) = convex.core.corners() {
            corners
        } else {
            let farthest = |direction| convex.core.support(direction) + direction * convex.radius;
            directions.map(farthest).collect()
        };
        let mut mesh = Self::default();
        if convex.planar {
            mesh.add_convex_polygon(&hull_2d(&points.into_iter().map(round).collect::<Vec<_>>()));
        } else {
            let hull = hull_3d(&points.into_iter().map(round).collect::<Vec<_>>());
            let triangles: Vec<_> = hull.faces.iter().flat_map(|face| fan(face)).collect();
            mesh.append(hull.vertices.into_iter().map(V::from_vec3), &triangles, false);
        }
        mesh
    }

    fn of_mesh(mesh: &Mesh) -> Self {
        let vertices = mesh.lists().0.iter().map(|&vertex| V::from_vec3(vertex)).collect();
        Self { vertices, triangles: mesh.outward_triangles().collect() }
    }

    fn of_height_field(field: &HeightField) -> Result<Self> {
        Counts { vertices: 0, triangles: field.triangles().count() }.check()?;
        let columns = field.samples().x;
        let mut vertices = Vec::new();
        let mut indices = vec![None; field.samples().element_product() as usize];
        let triangles = field.triangles().map(|samples| {
            samples.map(|sample| {
                *indices[(sample.y * columns + sample.x) as usize].get_or_insert_with(|| {
                    vertices.push(round(field.place(sample)));
                    vertices.len() as u32 - 1
                })
            })
        });
        Ok(Self { triangles: triangles.collect(), vertices })
    }

    /// The faces that no neighbour covers, or in 2D the tiles.
    fn of_voxels(grid: &Voxels) -> Result<Self> {
        /// The axis and the sign of each side of a cube. A tile has only the first.
        const SIDES: [(usize, i32); 6] = [(2, 1), (2, -1), (0, 1), (0, -1), (1, 1), (1, -1)];
        let sides = if V::DIM == 2 { &SIDES[..1] } else { &SIDES[..] };
        let cells = grid.cells();
        let faces = cells.iter().flat_map(|&cell| sides.iter().map(move |&side| (cell, side)));
        let faces =
            faces.filter(|&(cell, (axis, sign))| !grid.contains(cell + IVec3::AXES[axis] * sign));
        let count = faces.clone().count();
        Counts { vertices: count.saturating_mul(4), triangles: count.saturating_mul(2) }.check()?;
        let size = grid.cell_size();
        let mut mesh = Self::default();
        for (cell, (axis, sign)) in faces {
            let [out, u, v] = [0, 1, 2].map(|k| IVec3::AXES[(axis + k) % 3]);
            let first = cell + out * sign.max(0);
            let corners = [first, first + u, first + u + v, first + v];
            let corners = corners.map(|corner| V::from_vec3(corner.as_vec3() * size));
            mesh.append(corners, &[[0, 1, 2], [0, 2, 3]], sign < 0);
        }
        Ok(mesh)
    }
}

/// The triangles from a polygon's first corner.
pub(crate) fn fan(corners: &[u32]) -> Vec<[u32; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]]).collect()
}

/// Unit vectors on circles about y. The widest comes twice, with y as +0 and as -0, which finds both
/// ends of a capsule or a cylinder.
fn directions(segments: u32, planar: bool) -> impl Iterator<Item = DVec3> {
    let rings = segments.div_ceil(4);
    let around = if planar { 2 } else { segments };
    let circle = move |ring: u32| {
        let latitude = trig::direction(FRAC_PI_2 * f64::from(ring) / f64::from(rings));
        (0..around).map(move |step| {
            let out = trig::direction(TAU * f64::from(step) / f64::from(around)) * latitude.x;
            DVec3::new(out.x, latitude.y, out.y)
        })
    };
    (0..rings).flat_map(circle).chain([DVec3::Y]).flat_map(|up| [up, up.with_y(-up.y)])
}

impl<V: Vector> Shape<V> {
    /// Triangles to draw the shape with, in its own coordinates. In 3D they make its surface and run
    /// anticlockwise from outside. In 2D they fill it and run anticlockwise. A circle has `segments`
    /// sides, or in 2D the next multiple of four. A polyline has a triangle of no area for each segment.
    ///
    /// ```
    /// use jostle::{Shape3, glam::Vec3};
    ///
    /// let chest = Shape3::cuboid(Vec3::ONE)?.triangle_mesh(16)?;
    /// assert_eq!((chest.vertices().len(), chest.triangles().len()), (8, 12));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `segments` is not from 3 to 1,024, the shape is a half-space, or there would be more than
    /// 2²⁶ vertices or triangles.
    #[doc(alias = "to_trimesh", alias = "tessellate")]
    pub fn triangle_mesh(&self, segments: u32) -> Result<TriangleMesh<V>> {
        check_segments(segments)?;
        let pieces = Pieces::of(self, segments, &mut HashMap::new())?;
        let mut mesh = TriangleMesh::default();
        pieces.write(&DAffine3::IDENTITY, &mut mesh);
        Ok(mesh)
    }
}

/// The triangles of a shape before its parts are copied out. A few compounds that share each other
/// can hold a vast number, so they are counted first.
struct Pieces<V> {
    own: TriangleMesh<V>,
    parts: Vec<(Rc<Self>, DAffine3)>,
    /// These include the parts'.
    counts: Counts,
}

impl<V: Vector> Pieces<V> {
    fn of(
        shape: &Shape<V>,
        segments: u32,
        known: &mut HashMap<usize, Rc<Self>>,
    ) -> Result<Rc<Self>> {
        if let Some(pieces) = known.get(&shape.address()) {
            return Ok(pieces.clone());
        }
        let mut parts = Vec::new();
        for (part, frame) in shape.mapped_parts() {
            parts.push((Self::of(part, segments, known)?, frame));
        }
        let own = if parts.is_empty() {
            Self::own_mesh(shape, segments)?
        } else {
            TriangleMesh::default()
        };
        let mut counts = Counts { vertices: own.vertices.len(), triangles: own.triangles.len() };
        for (part, _) in &parts {
            counts.vertices = counts.vertices.saturating_add(part.counts.vertices);
            counts.triangles = counts.triangles.saturating_add(part.counts.triangles);
        }
        counts.check()?;
        let pieces = Rc::new(Self { own, parts, counts });
        known.insert(shape.address(), pieces.clone());
        Ok(pieces)
    }

    /// The triangles of a shape that is not made of other shapes.
    fn own_mesh(shape: &Shape<V>, segments: u32) -> Result<TriangleMesh<V>> {
        let whole = match shape.geometry() {
            Geometry::Convex(convex) => return Ok(TriangleMesh::of_convex(convex, segments)),
            Geometry::HalfSpace(_) => {
                return Err(Error::invalid("shape", "a half-space", "draw a box in its place"));
            }
            Geometry::Composite(whole) => whole,
        };
        match &whole.kind {
            Kind::Mesh(mesh) => Ok(TriangleMesh::of_mesh(mesh)),
            Kind::HeightField(field) => TriangleMesh::of_height_field(field),
            Kind::Voxels(grid) => TriangleMesh::of_voxels(grid),
            Kind::Compound(_) => {
                let ShapeKind::Polygon { outline, holes } = shape.kind() else {
                    unreachable!("any other compound is made of shapes")
                };
                let mut mesh = TriangleMesh::default();
                for part in decompose_polygon(outline, holes)? {
                    mesh.add_convex_polygon(&part);
                }
                Ok(mesh)
            }
        }
    }

    fn write(&self, frame: &DAffine3, mesh: &mut TriangleMesh<V>) {
        let vertices = self.own.vertices.iter().map(|&it| round(frame.transform_point3(widen(it))));
        mesh.append(vertices, &self.own.triangles, frame.matrix3.determinant() < 0.0);
        self.parts.iter().for_each(|(part, place)| part.write(&(*frame * *place), mesh));
    }
}

#[derive(Clone, Copy)]
struct Counts {
    vertices: usize,
    triangles: usize,
}

impl Counts {
    fn check(self) -> Result<()> {
        for (count, noun) in [(self.vertices, "vertices"), (self.triangles, "triangles")] {
            if count > MAX_ELEMENTS {
                let value = format!("too large, with {count} {noun}");
                let remedy = format!("the limit is {MAX_ELEMENTS}, so split or simplify it");
                return Err(Error::invalid("mesh", value, &remedy));
            }
        }
        Ok(())
    }
}
