//! The vertices, edges and triangles of a mesh that deforms, and which of them may pair.

use glam::Vec3;

use crate::error::{Error, Result};

/// A vertex, an edge or a triangle of a [`SoftMesh`](crate::SoftMesh).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Element {
    /// Its index.
    Vertex(u32),
    /// Its two vertices, the lower first.
    Edge([u32; 2]),
    /// Its place among the triangles that were given.
    Triangle(u32),
}

/// The elements that share a tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    Vertices,
    Edges,
    Triangles,
    /// The edges that are in no triangle.
    LooseEdges,
    /// The vertices that are in no edge or triangle.
    LoosePoints,
}

impl Group {
    pub const COUNT: usize = 5;
}

/// Where two surfaces touch, one of these pairs does.
pub(super) fn contact_pairings(dimension: usize) -> &'static [[Group; 2]] {
    use Group::*;
    match dimension {
        2 => &[[Vertices, Edges], [LoosePoints, LoosePoints]],
        _ => &[
            [Vertices, Triangles],
            [Edges, Edges],
            [LoosePoints, LooseEdges],
            [LoosePoints, LoosePoints],
        ],
    }
}

pub(super) fn crossing_pairings(dimension: usize) -> &'static [[Group; 2]] {
    if dimension == 2 { &[[Group::Edges; 2]] } else { &[[Group::Edges, Group::Triangles]] }
}

/// An element as the tests take it.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C, align(16))]
pub(super) struct Simplex {
    /// One with fewer than three repeats its last.
    pub vertices: [u32; 3],
    /// [`NO_TRIANGLE`] for a vertex or an edge.
    pub triangle: u32,
}

const NO_TRIANGLE: u32 = u32::MAX;

impl Simplex {
    /// A vertex is an edge from itself to itself.
    fn of_edge([from, to]: [u32; 2]) -> Self {
        Self { vertices: [from, to, to], triangle: NO_TRIANGLE }
    }

    pub fn to_row(self) -> [u32; 4] {
        let [a, b, c] = self.vertices;
        [a, b, c, self.triangle]
    }

    #[inline]
    pub fn from_row([a, b, c, triangle]: [u32; 4]) -> Self {
        Self { vertices: [a, b, c], triangle }
    }

    #[inline(always)]
    pub fn is_triangle(&self) -> bool {
        self.triangle != NO_TRIANGLE
    }

    #[inline]
    pub fn element(&self) -> Element {
        match self.vertices {
            _ if self.is_triangle() => Element::Triangle(self.triangle),
            [from, to, _] if from == to => Element::Vertex(from),
            [from, to, _] => Element::Edge([from, to]),
        }
    }

    /// `self` is no triangle.
    #[inline(always)]
    pub fn shares_vertex(&self, other: &Self) -> bool {
        debug_assert!(!self.is_triangle());
        let [from, to, _] = self.vertices;
        other.vertices.iter().fold(false, |any, &vertex| any | (vertex == from) | (vertex == to))
    }
}

pub(super) struct Elements {
    /// The elements of each [`Group`].
    groups: [Vec<Simplex>; Group::COUNT],
    /// The layers and the mask of each vertex, or nothing if all bits are set.
    filters: Vec<[u32; 2]>,
    /// The pairs of vertices to ignore, sorted, each with the lower vertex first.
    ignored: Vec<[u32; 2]>,
}

impl Elements {
    pub fn new(
        vertex_count: usize,
        triangles: &[[u32; 3]],
        loose_edges: &[[u32; 2]],
    ) -> Result<Self> {
        let Ok(count) = u32::try_from(vertex_count) else {
            let remedy = "use fewer than 2³² vertices";
            return Err(Error::invalid("vertex_count", vertex_count, remedy));
        };
        check_indices("triangles", "triangle", triangles, vertex_count)?;
        check_indices("loose_edges", "edge", loose_edges, vertex_count)?;
        let sides = distinct(triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
        let mut loose = distinct(loose_edges.iter().copied());
        loose.retain(|edge| sides.binary_search(edge).is_err());
        let edges = distinct(sides.iter().chain(&loose).copied());
        let mut is_loose = vec![true; vertex_count];
        for &vertex in edges.as_flattened() {
            is_loose[vertex as usize] = false;
        }

        let point = |vertex: u32| Simplex::of_edge([vertex; 2]);
        let groups = [
            (0..count).map(point).collect(),
            edges.into_iter().map(Simplex::of_edge).collect(),
            triangles
                .iter()
                .zip(0..)
                .map(|(&vertices, triangle)| Simplex { vertices, triangle })
                .collect(),
            loose.into_iter().map(Simplex::of_edge).collect(),
            (0..count).filter(|&vertex| is_loose[vertex as usize]).map(point).collect(),
        ];
        Ok(Self { groups, filters: Vec::new(), ignored: Vec::new() })
    }

    #[inline]
    pub fn of(&self, group: Group) -> &[Simplex] {
        &self.groups[group as usize]
    }

    pub fn vertex_count(&self) -> usize {
        self.of(Group::Vertices).len()
    }

    /// The number of vertices, edges and triangles together.
    pub fn count(&self) -> usize {
        self.vertex_count() + self.of(Group::Edges).len() + self.of(Group::Triangles).len()
    }

    /// Checks the length of a list that has an entry for each vertex.
    pub fn check_count(&self, field: &'static str, count: usize) -> Result<()> {
        if count == self.vertex_count() {
            return Ok(());
        }
        let remedy = format!("give one for each of the {} vertices", self.vertex_count());
        Err(Error::invalid(field, format!("{count} long"), &remedy))
    }

    pub fn set_layers(&mut self, layers: &[u32], masks: &[u32]) -> Result<()> {
        self.check_count("layers", layers.len())?;
        self.check_count("masks", masks.len())?;
        self.filters = layers.iter().zip(masks).map(|(&layers, &mask)| [layers, mask]).collect();
        Ok(())
    }

    pub fn set_ignored(&mut self, vertex_pairs: &[[u32; 2]]) -> Result<()> {
        check_indices("vertex_pairs", "pair", vertex_pairs, self.vertex_count())?;
        self.ignored = distinct(vertex_pairs.iter().copied());
        Ok(())
    }

    pub fn ignored(&self) -> &[[u32; 2]] {
        &self.ignored
    }

    /// The layers and the mask of an element.
    #[inline]
    pub fn filter(&self, simplex: &Simplex) -> [u32; 2] {
        if self.filters.is_empty() {
            return [u32::MAX; 2];
        }
        let [p, q, r] = simplex.vertices.map(|vertex| self.filters[vertex as usize]);
        [p[0] | q[0] | r[0], p[1] | q[1] | r[1]]
    }

    #[inline]
    pub fn ignores(&self, [first, second]: &[Simplex; 2]) -> bool {
        let is_ignored = |a: u32, b: u32| self.ignored.binary_search(&[a.min(b), a.max(b)]).is_ok();
        !self.ignored.is_empty()
            && first.vertices.iter().any(|&a| second.vertices.iter().any(|&b| is_ignored(a, b)))
    }

    /// The mean length of the edges, or `None` if there are none.
    pub fn mean_edge(&self, position: impl Fn(u32) -> Vec3) -> Option<f64> {
        let edges = self.of(Group::Edges);
        let length = |&Simplex { vertices: [from, to, _], .. }: &Simplex| {
            position(from).as_dvec3().distance(position(to).as_dvec3())
        };
        (!edges.is_empty()).then(|| edges.iter().map(length).sum::<f64>() / edges.len() as f64)
    }

    /// Gives each vertex the least value of any pair that it is in, and at most `limit`. Returns the least of all.
    pub fn least_by_vertex(
        &self,
        pairs: impl Iterator<Item = ([Element; 2], f32)>,
        limit: f32,
        by_vertex: &mut Vec<f32>,
    ) -> f32 {
        by_vertex.clear();
        by_vertex.resize(self.vertex_count(), limit);
        let mut least = limit;
        for (pair, value) in pairs {
            least = least.min(value);
            for vertex in pair.into_iter().flat_map(|element| self.vertices_of(element)) {
                by_vertex[vertex as usize] = by_vertex[vertex as usize].min(value);
            }
        }
        least
    }

    fn vertices_of(&self, element: Element) -> [u32; 3] {
        match element {
            Element::Vertex(vertex) => [vertex; 3],
            Element::Edge([from, to]) => [from, to, to],
            Element::Triangle(index) => self.of(Group::Triangles)[index as usize].vertices,
        }
    }
}

/// The edges sorted, each once and with the lower vertex first. Those from a vertex to itself are left out.
fn distinct(edges: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    let mut edges: Vec<_> =
        edges.filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

fn check_indices<const N: usize>(
    field: &'static str,
    noun: &'static str,
    list: &[[u32; N]],
    vertex_count: usize,
) -> Result<()> {
    let is_bad = |indices: &[u32; N]| indices.iter().any(|&vertex| vertex as usize >= vertex_count);
    let Some(at) = list.iter().position(is_bad) else { return Ok(()) };
    let remedy = format!("use indices below the number of vertices, {vertex_count}");
    Err(Error::invalid(field, format!("{:?}", list[at]), &remedy).of(noun, at))
}
