//! Closed meshes: whether one is closed, and what is inside it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::{Composite, Part};
use crate::error::{Error, Result};
use crate::util::disjoint_sets::DisjointSets;

/// How the triangles of a closed mesh join.
#[derive(Clone)]
pub(crate) struct Welds {
    /// For each vertex, the first one in the same place.
    firsts: Arc<[u32]>,
    /// For each triangle, its shell. Triangles that share an edge are in one, and they count from 0.
    shells: Arc<[u32]>,
}

impl Welds {
    /// A mesh is closed if as many triangles run each way along every edge.
    pub fn of_closed(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        let mut places = HashMap::with_capacity(vertices.len());
        // Adding zero gives both zeros the same bits.
        let first = |(vertex, index): (&Vec3, u32)| {
            *places.entry((vertex + 0.0).to_array().map(f32::to_bits)).or_insert(index)
        };
        let welds: Arc<[u32]> = vertices.iter().zip(0..).map(first).collect();
        let weld = |edge: [u32; 2]| edge.map(|vertex| welds[vertex as usize]);
        let edges = || {
            let sides = |(&[a, b, c], index): (&[u32; 3], usize)| {
                [[a, b], [b, c], [c, a]].map(|edge| (edge, index))
            };
            triangles.iter().zip(0..).flat_map(sides)
        };
        // For each edge, how many more triangles run one way along it, and the first that has it.
        let mut uses = HashMap::<_, (i64, usize)>::with_capacity(triangles.len() * 3 / 2);
        let mut shells = DisjointSets::new(triangles.len());
        let key = |[p, q]: [u32; 2]| [p.min(q), p.max(q)];
        for ([p, q], index) in edges().map(|(edge, index)| (weld(edge), index)) {
            let (surplus, first) = uses.entry(key([p, q])).or_insert((0, index));
            *surplus += p.cmp(&q) as i64;
            shells.join(*first, index);
        }
        let faults = edges().map(|(edge, index)| (uses[&key(weld(edge))].0, edge, index));
        let first_open = faults.filter(|fault| fault.0 != 0).min_by_key(|fault| fault.0 % 2 == 0);
        let Some((surplus, [p, q], index)) = first_open else {
            return Ok(Self { firsts: welds, shells: shells.labels().into() });
        };
        let (from, to) = (vertices[p as usize], vertices[q as usize]);
        let edge = format!("the edge of triangle {index} from vertex {p}, {from}, to {q}, {to}");
        let (value, remedy) = match surplus % 2 {
            0 => (format!("wound both ways at {edge}"), "wind every triangle alike"),
            _ => (format!("open at {edge}"), "close the mesh, or use one that is not solid"),
        };
        Err(Error::invalid("triangles", value, remedy))
    }

    /// Whether the vertices that were together still are, so that the mesh is still closed.
    pub fn hold(&self, vertices: &[Vec3]) -> bool {
        vertices
            .iter()
            .zip(&*self.firsts)
            .all(|(vertex, &first)| *vertex == vertices[first as usize])
    }

    pub(super) fn shells(&self) -> &[u32] {
        &self.shells
    }
}

impl Composite {
    /// How many more triangles a ray from `point` along Z leaves by than it enters by.
    pub(super) fn winding_number(&self, point: DVec3) -> i32 {
        let mut total = 0;
        self.crossings(point, &mut |_, sign| total += sign);
        total
    }

    /// Visits each triangle that this ray crosses, with 1 if it leaves by it and -1 if it enters.
    /// Signs are exact, so the ray crosses one of the two triangles of an edge.
    pub(super) fn crossings(&self, point: DVec3, visit: &mut dyn FnMut(u32, i32)) {
        let coord = |p: DVec3| robust::Coord3D { x: p.x, y: p.y, z: p.z };
        self.on_ray(point, DVec3::Z, f64::INFINITY, &mut |part, index, _| {
            if let Part::Triangle { corners: [a, b, c], .. } = part {
                let turns = [(a, b), (b, c), (c, a)].map(|(p, q)| side(p.xy(), q.xy(), point.xy()));
                let depth = || robust::orient3d(coord(a), coord(b), coord(c), coord(point));
                if turns == [turns[0]; 3] && depth() * f64::from(turns[0]) > 0.0 {
                    visit(index, turns[0]);
                }
            }
            f64::INFINITY
        });
    }
}

/// 1 if `point` is to the left of an edge, and -1 if to the right. One on its line counts as moved by
/// (ε, ε²), as in Edelsbrunner and Mücke, "Simulation of simplicity" (1990).
fn side(from: DVec2, to: DVec2, point: DVec2) -> i32 {
    let coord = |p: DVec2| robust::Coord { x: p.x, y: p.y };
    let terms =
        [robust::orient2d(coord(from), coord(to), coord(point)), from.y - to.y, to.x - from.x];
    terms.into_iter().find(|&term| term != 0.0).map_or(0, |term| term.signum() as i32)
}
