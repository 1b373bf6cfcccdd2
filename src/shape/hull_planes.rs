//! A small hull's planes in single precision, eight side by side, for the separating axis test.

use std::collections::HashMap;

use glam::DVec3;

use super::support_map::SupportMap;
use crate::math::tolerance::SHARPEST_EDGE;

/// The test is linear in the edges, so EPA is the quicker for more.
const MAX_EDGES: usize = 192;

/// The x, y and z of eight unit normals, and their planes' heights in units of the hull's reach.
pub(crate) type Planes = [[f32; 8]; 4];

/// In each list, the last entry fills the spare lanes.
#[derive(Debug)]
pub(crate) struct HullPlanes {
    /// In the order of the polytope's faces.
    pub faces: Vec<Planes>,
    /// Their x, y and z, in units of the reach.
    pub corners: Vec<[[f32; 8]; 3]>,
    pub edges: Vec<Edges>,
    /// What the lanes of `edges` stand for.
    pub edge_list: Vec<Edge>,
    pub reach: f64,
}

#[derive(Debug)]
pub(crate) struct Edges {
    /// The two faces at each.
    pub planes: [Planes; 2],
    /// No blend of their normals is shorter than 1 over this.
    pub stretch: [f32; 8],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub faces: [u32; 2],
    pub ends: [u32; 2],
}

impl HullPlanes {
    /// `faces` has each face's normal and rim. The result is `None` if the hull is large, flat or
    /// has a knife's edge.
    pub fn new(map: &SupportMap, faces: &[(DVec3, &[u32])]) -> Option<Self> {
        let side_count: usize = faces.iter().map(|(_, rim)| rim.len()).sum();
        if faces.len() < 4 || side_count > 2 * MAX_EDGES {
            return None;
        }
        let points = map.points();
        let reach = points.iter().map(|point| point.length()).fold(0.0, f64::max);
        let normal = |face: u32| faces[face as usize].0;
        let planes = |faces: [u32; 8]| -> Planes {
            let plane = |face: u32| {
                normal(face).extend(map.support(normal(face)).dot(normal(face)) / reach)
            };
            let planes = faces.map(plane);
            std::array::from_fn(|row| planes.map(|plane| plane[row] as f32))
        };
        let cosine = |edge: &Edge| normal(edge.faces[0]).dot(normal(edge.faces[1]));
        let mut edge_list = edges(faces)?;
        if !edge_list.iter().all(|edge| cosine(edge) > SHARPEST_EDGE) {
            return None;
        }
        // With edges that look the same way side by side, eight can often be passed over at once.
        edge_list.sort_by_key(|edge| sector(normal(edge.faces[0]) + normal(edge.faces[1])));
        let eight_edges = |eight: [Edge; 8]| Edges {
            planes: [0, 1].map(|side| planes(eight.map(|edge| edge.faces[side]))),
            stretch: eight.map(|edge| (2.0 / (1.0 + cosine(&edge))).sqrt() as f32),
        };
        let corners = |eight: [DVec3; 8]| {
            [0, 1, 2].map(|axis| eight.map(|point| (point[axis] / reach) as f32))
        };
        let numbers: Vec<u32> = (0..faces.len() as u32).collect();
        Some(Self {
            faces: in_eights(&numbers).map(planes).collect(),
            corners: in_eights(points).map(corners).collect(),
            edges: in_eights(&edge_list).map(eight_edges).collect(),
            edge_list,
            reach,
        })
    }
}

/// Lists each edge once. The result is `None` unless the faces' rims meet edge to edge.
fn edges(faces: &[(DVec3, &[u32])]) -> Option<Vec<Edge>> {
    let mut sides = Vec::new();
    for ((_, rim), number) in faces.iter().zip(0..) {
        for (&from, &to) in rim.iter().zip(rim.iter().cycle().skip(1)) {
            sides.push(([from, to], number));
        }
    }
    let owners: HashMap<[u32; 2], u32> = sides.iter().copied().collect();
    let mut edges = Vec::new();
    for (ends @ [from, to], face) in sides {
        let other = *owners.get(&[to, from])?;
        if from < to {
            edges.push(Edge { faces: [face, other], ends });
        }
    }
    Some(edges)
}

/// Which of twelve sectors of the sphere a direction is in.
fn sector(direction: DVec3) -> (usize, bool, bool) {
    let axis = direction.abs().max_position();
    (axis, direction[axis] < 0.0, direction[(axis + 1) % 3] < 0.0)
}

fn in_eights<T: Copy>(list: &[T]) -> impl Iterator<Item = [T; 8]> {
    list.chunks(8).map(|some| std::array::from_fn(|lane| some[lane.min(some.len() - 1)]))
}
