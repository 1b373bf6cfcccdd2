//! The connected pieces of a mesh. A piece that does not touch a closed surface is wholly on one
//! side of it.

use glam::{DVec3, Vec3};

use super::welds::first_in_place;
use crate::shape::composite::{Composite, Kind};
use crate::util::disjoint_sets::DisjointSets;

impl Composite {
    /// A point of each connected piece, if it is a mesh or a polyline.
    pub fn piece_points(&self) -> Option<impl ExactSizeIterator<Item = DVec3>> {
        let Kind::Mesh(mesh) = &self.kind else { return None };
        Some(mesh.piece_vertices().iter().map(|vertex| vertex.as_dvec3() * mesh.scale()))
    }
}

/// Triangles are connected if they have a corner in the same place.
pub(super) fn vertex_of_each_piece(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let firsts = first_in_place(vertices);
    let place = |vertex: u32| firsts[vertex as usize] as usize;
    let mut pieces = DisjointSets::new(vertices.len());
    for &[a, b, c] in triangles {
        pieces.join(place(a), place(b));
        pieces.join(place(a), place(c));
    }
    let labels = pieces.labels();
    let mut is_listed = vec![false; vertices.len()];
    let mut listed = Vec::new();
    for triangle in triangles {
        let corner = place(triangle[0]);
        let piece = labels[corner] as usize;
        if !is_listed[piece] {
            is_listed[piece] = true;
            listed.push(vertices[corner]);
        }
    }
    listed
}
