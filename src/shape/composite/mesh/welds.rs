//! How the triangles of a solid mesh join, and what must be mended for them to.
//!
//! A mesh is closed if as many triangles run each way along every edge. If it is not, vertices of its
//! open edges that only rounding parts are moved together, and then triangles that are wound against
//! their neighbours are turned. A mesh that is closed as it stands is left alone.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, I64Vec3, Vec3};

use crate::math::DAabb;
use crate::math::tolerance::WELD;
use crate::util::disjoint_sets::DisjointSets;

#[derive(Clone)]
pub(crate) struct Welds {
    /// For each vertex, the first one in the same place.
    firsts: Arc<[u32]>,
    /// For each triangle, its shell. Triangles that share an edge are in one, and they count from 0.
    shells: Arc<[u32]>,
    /// All the shells that have an open edge count as this one, as they may be the pieces of one.
    open_shell: Option<u32>,
    /// For each triangle, whether it is wound against most of its neighbours.
    are_turned: Arc<[bool]>,
}

/// A triangle's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The welded vertices, the lower first.
    ends: [u32; 2],
    triangle: u32,
    /// Whether the triangle runs from the first end to the second.
    is_forward: bool,
}

impl Welds {
    /// Welding may move vertices by a few roundings.
    pub fn new(vertices: &mut [Vec3], triangles: &[[u32; 3]]) -> Self {
        let mut are_turned = vec![false; triangles.len()];
        let mut firsts = first_in_place(vertices);
        let mut sides = sorted_sides(triangles, &firsts);
        if edges(&sides).any(|edge| is_open(edge, &are_turned)) {
            let open = edges(&sides).filter(|edge| is_open(edge, &are_turned));
            close_cracks(vertices, &firsts, open.flat_map(|edge| edge[0].ends).collect());
            firsts = first_in_place(vertices);
            sides = sorted_sides(triangles, &firsts);
            are_turned = wound_against(&sides, vertices, triangles);
        }
        let mut shells = DisjointSets::new(triangles.len());
        let mut first_open = None;
        for edge in edges(&sides) {
            let first = edge[0].triangle as usize;
            edge.iter().for_each(|side| shells.join(first, side.triangle as usize));
            if is_open(edge, &are_turned) {
                shells.join(*first_open.get_or_insert(first), first);
            }
        }
        let shells: Arc<[u32]> = shells.labels().into();
        let open_shell = first_open.map(|triangle| shells[triangle]);
        Self { firsts: firsts.into(), shells, open_shell, are_turned: are_turned.into() }
    }

    /// Whether the vertices that were together still are, so that the triangles still join.
    pub fn hold(&self, vertices: &[Vec3]) -> bool {
        vertices
            .iter()
            .zip(&*self.firsts)
            .all(|(vertex, &first)| *vertex == vertices[first as usize])
    }

    pub fn shells(&self) -> &[u32] {
        &self.shells
    }

    pub fn open_shell(&self) -> Option<u32> {
        self.open_shell
    }

    pub fn are_turned(&self) -> &[bool] {
        &self.are_turned
    }
}

/// For each vertex, the first one in the same place.
pub(super) fn first_in_place(vertices: &[Vec3]) -> Vec<u32> {
    let mut places = HashMap::with_capacity(vertices.len());
    // Adding zero gives both zeros the same bits.
    let first = |(vertex, index): (&Vec3, u32)| {
        *places.entry((vertex + 0.0).to_array().map(f32::to_bits)).or_insert(index)
    };
    vertices.iter().zip(0..).map(first).collect()
}

/// Sides of no length are left out.
fn sorted_sides(triangles: &[[u32; 3]], firsts: &[u32]) -> Vec<Side> {
    let mut sides = Vec::with_capacity(3 * triangles.len());
    for (corners, triangle) in triangles.iter().zip(0..) {
        let [a, b, c] = corners.map(|vertex| firsts[vertex as usize]);
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
            sides.push(Side {
                ends: [from.min(to), from.max(to)],
                triangle,
                is_forward: from < to,
            });
        }
    }
    sides.sort_unstable();
    sides
}

fn edges(sides: &[Side]) -> impl Iterator<Item = &[Side]> {
    sides.chunk_by(|side, next| side.ends == next.ends)
}

fn is_open(edge: &[Side], are_turned: &[bool]) -> bool {
    let is_forward = |side: &&Side| side.is_forward != are_turned[side.triangle as usize];
    2 * edge.iter().filter(is_forward).count() != edge.len()
}

/// Moves each of the `loose` vertices, with those in the same place, onto an earlier one that is within
/// rounding of it and has not moved itself.
fn close_cracks(vertices: &mut [Vec3], firsts: &[u32], mut loose: Vec<u32>) {
    loose.sort_unstable();
    loose.dedup();
    let bounds = DAabb::of(vertices.iter().map(|it| it.as_dvec3()));
    let size = DVec3::splat(bounds.half().length());
    let reach = bounds.max.max(-bounds.min).max(size) * WELD;
    // A cell is twice that wide, so all that is within reach of a vertex is in eight of them.
    let cell = |point: DVec3| (point / (2.0 * reach)).floor().as_i64vec3();
    let mut anchors = HashMap::<I64Vec3, Vec<DVec3>>::new();
    for vertex in loose {
        let point = vertices[vertex as usize].as_dvec3();
        let lowest = cell(point - reach);
        let cells = (0..8).map(|k| lowest + I64Vec3::new(k & 1, k >> 1 & 1, k >> 2));
        let mut near = cells.filter_map(|cell| anchors.get(&cell)).flatten();
        match near.find(|&anchor| (anchor - point).abs().cmple(reach).all()) {
            Some(anchor) => vertices[vertex as usize] = anchor.as_vec3(),
            None => anchors.entry(cell(point)).or_default().push(point),
        }
    }
    for (vertex, &first) in firsts.iter().enumerate() {
        vertices[vertex] = vertices[first as usize];
    }
}

/// Spreads one winding over each patch of triangles that join in pairs: that which most of its area has.
fn wound_against(sides: &[Side], vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<bool> {
    let mut neighbours = vec![Vec::new(); triangles.len()];
    for edge in edges(sides) {
        if let [first, second] = edge {
            let are_opposed = first.is_forward == second.is_forward;
            neighbours[first.triangle as usize].push((second.triangle as usize, are_opposed));
            neighbours[second.triangle as usize].push((first.triangle as usize, are_opposed));
        }
    }
    let area = |triangle: usize| {
        let [a, b, c] = triangles[triangle].map(|vertex| vertices[vertex as usize].as_dvec3());
        (b - a).cross(c - a).length()
    };
    let mut are_turned = vec![false; triangles.len()];
    let mut is_reached = vec![false; triangles.len()];
    for seed in 0..triangles.len() {
        if std::mem::replace(&mut is_reached[seed], true) {
            continue;
        }
        let mut patch = vec![seed];
        // The area that is wound as the seed is, less the area that is wound against it.
        let mut balance = 0.0;
        let mut next = 0;
        while let Some(&triangle) = patch.get(next) {
            next += 1;
            balance += if are_turned[triangle] { -area(triangle) } else { area(triangle) };
            for &(neighbour, is_opposed) in &neighbours[triangle] {
                if !std::mem::replace(&mut is_reached[neighbour], true) {
                    are_turned[neighbour] = are_turned[triangle] != is_opposed;
                    patch.push(neighbour);
                }
            }
        }
        if balance < 0.0 {
            for triangle in patch {
                are_turned[triangle] = !are_turned[triangle];
            }
        }
    }
    are_turned
}
