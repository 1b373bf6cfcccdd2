//! Lines that show a shape.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::f64::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::{DVec2, DVec3};

use super::triangle_mesh::check_segments;
use super::{Convex, Geometry, Shape, ShapeKind, TriangleMesh};
use crate::error::{Error, Result};
use crate::math::tolerance::COPLANAR;
use crate::math::{Vector, round, trig, widen};

const MAX_LINES: usize = 1 << 24;
/// A half-space is shown as a grid that reaches this many cells from its origin.
const GRID_CELLS: i32 = 10;

type Lines<V> = Vec<[V; 2]>;

impl<V: Vector> Shape<V> {
    /// Lines to draw the shape with when debugging, in its own coordinates: the edges of flat
    /// faces, all those of a mesh or a height field, and the outlines of round shapes along each
    /// axis. A circle has `segments` sides, or the next multiple of four. A half-space is a grid of
    /// 20 by 20 unit cells, with its normal.
    ///
    /// ```
    /// use jostle::{Shape3, glam::Vec3};
    ///
    /// assert_eq!(Shape3::cuboid(Vec3::ONE)?.wireframe(16)?.len(), 12);
    /// assert_eq!(Shape3::sphere(1.0)?.wireframe(16)?.len(), 3 * 16);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `segments` is not from 3 to 1,024, or there would be more than 2²⁴ lines.
    #[doc(alias = "to_outline", alias = "debug_draw")]
    pub fn wireframe(&self, segments: u32) -> Result<Vec<[V; 2]>> {
        check_segments(segments)?;
        let lines = self.lines(segments, &mut HashMap::new())?;
        Ok(Rc::unwrap_or_clone(lines))
    }

    /// `known` has the lines of the parts that have been met, by their address.
    fn lines(
        &self,
        segments: u32,
        known: &mut HashMap<usize, Rc<Lines<V>>>,
    ) -> Result<Rc<Lines<V>>> {
        if let Some(lines) = known.get(&self.address()) {
            return Ok(lines.clone());
        }
        let lines = match (self.kind(), self.geometry()) {
            (_, Geometry::HalfSpace(normal)) => grid(*normal),
            (ShapeKind::Compound { .. } | ShapeKind::Scaled { .. }, _) => {
                let mut lines = Vec::new();
                for (part, frame) in self.mapped_parts() {
                    let own = part.lines(segments, known)?;
                    check_count(lines.len() + own.len())?;
                    let place = |point: V| round(frame.transform_point3(widen(point)));
                    lines.extend(own.iter().map(|line| line.map(place)));
                }
                lines
            }
            (_, Geometry::Convex(convex)) if convex.curved || convex.radius > 0.0 => {
                outlines(convex, segments)
            }
            (_, Geometry::Convex(_))
            | (ShapeKind::Polygon { .. } | ShapeKind::Voxels { .. }, _) => {
                edges(&self.triangle_mesh(segments)?, Diagonals::Hidden)
            }
            (_, Geometry::Composite(_)) => edges(&self.triangle_mesh(segments)?, Diagonals::Shown),
        };
        check_count(lines.len())?;
        Ok(known.entry(self.address()).or_insert(Rc::new(lines)).clone())
    }
}

fn check_count(lines: usize) -> Result<()> {
    if lines > MAX_LINES {
        let remedy = format!("the limit is {MAX_LINES}, so split or simplify it");
        return Err(Error::invalid("shape", format!("too large, with {lines} lines"), &remedy));
    }
    Ok(())
}

/// The key is the same for a line in either direction.
fn key<V: Vector>(line: [V; 2]) -> [[u32; 3]; 2] {
    let [from, to] = line.map(|end| (end.to_vec3() + 0.0).to_array().map(f32::to_bits));
    [from.min(to), from.max(to)]
}

/// What becomes of an edge between two triangles in one plane.
#[derive(Clone, Copy, PartialEq)]
enum Diagonals {
    Shown,
    Hidden,
}

struct Edge<V> {
    line: [V; 2],
    /// The normal of the first triangle that has the edge.
    normal: DVec3,
    is_drawn: bool,
}

fn edges<V: Vector>(mesh: &TriangleMesh<V>, diagonals: Diagonals) -> Lines<V> {
    if let (&[from, to], []) = (mesh.vertices(), mesh.triangles()) {
        return vec![[from, to]];
    }
    let mut edges = BTreeMap::new();
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|vertex| mesh.vertices()[vertex as usize]);
        let normal = (widen(b) - widen(a)).cross(widen(c) - widen(a)).normalize_or_zero();
        for line in [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| from != to) {
            let meet = |edge: &mut Edge<V>| {
                edge.is_drawn &=
                    diagonals == Diagonals::Shown || edge.normal.dot(normal) < COPLANAR;
            };
            edges.entry(key(line)).and_modify(meet).or_insert(Edge {
                line,
                normal,
                is_drawn: true,
            });
        }
    }
    edges.into_values().filter(|edge| edge.is_drawn).map(|edge| edge.line).collect()
}

/// The loops of the farthest points in the directions about each axis. Each loop is taken on both sides
/// of its plane, which finds both ends of a cylinder.
fn outlines<V: Vector>(convex: &Convex, segments: u32) -> Lines<V> {
    let circle = unit_circle(segments);
    let mut lines = Vec::new();
    let axes = if V::DIM == 2 { 2..3 } else { 0..3 };
    for (axis, side) in axes.flat_map(|axis| [(axis, 0.0), (axis, -0.0)]) {
        let farthest = |in_plane: DVec2| -> V {
            let mut direction = DVec3::splat(side);
            (direction[(axis + 1) % 3], direction[(axis + 2) % 3]) = in_plane.into();
            round(convex.core.support(direction) + direction * convex.radius)
        };
        lines.extend(circle.array_windows().map(|ends: &[DVec2; 2]| ends.map(farthest)));
    }
    let mut seen = HashSet::new();
    lines.retain(|&line| line[0] != line[1] && seen.insert(key(line)));
    lines
}

/// A closed loop of unit vectors. Each quarter has its own signs of zero, and so reaches the ends of a
/// flat side.
fn unit_circle(segments: u32) -> Vec<DVec2> {
    let steps = segments.div_ceil(4);
    let angles = (0..steps).map(|step| FRAC_PI_2 * f64::from(step) / f64::from(steps));
    let mut circle: Vec<_> = angles.map(trig::direction).chain([DVec2::Y]).collect();
    for mirror in [DVec2::new(-1.0, 1.0), DVec2::new(1.0, -1.0)] {
        let mirrored: Vec<_> = circle.iter().rev().map(|&direction| direction * mirror).collect();
        circle.extend(mirrored);
    }
    circle.push(circle[0]);
    circle
}

fn grid<V: Vector>(normal: DVec3) -> Lines<V> {
    let reach = f64::from(GRID_CELLS);
    let mut lines = vec![[DVec3::ZERO, normal]];
    if V::DIM == 2 {
        let along = DVec3::Z.cross(normal) * reach;
        lines.push([-along, along]);
    } else {
        let (u, v) = normal.any_orthonormal_pair();
        for cell in (-GRID_CELLS..=GRID_CELLS).map(f64::from) {
            lines.push([u * cell - v * reach, u * cell + v * reach]);
            lines.push([v * cell - u * reach, v * cell + u * reach]);
        }
    }
    lines.into_iter().map(|line| line.map(round)).collect()
}
