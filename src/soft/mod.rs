//! Collisions within meshes that deform: cloth, rods, hair and soft bodies.
//!
//! | Module | Job |
//! |---|---|
//! | `elements` | The vertices, edges and triangles, and which kinds of them can meet |
//! | `search`, `candidates` | Getting the pairs that may meet, and testing them in batches |
//! | `trees`, `table` | The elements as the CPU searches them, and as the shaders do |
//! | `closest` | The closest points of a candidate, with one in each SIMD lane |
//! | `proximity`, `advance`, `crossing` | The three tests |
//! | `results` | What they give |

mod advance;
mod candidates;
mod closest;
mod crossing;
mod elements;
mod proximity;
mod results;
mod search;
mod table;
mod trees;

use std::marker::PhantomData;

use glam::{Vec2, Vec3};

use self::advance::Advance;
use self::crossing::Crossings;
pub use self::elements::Element;
use self::elements::Elements;
use self::proximity::Within;
pub use self::results::{Collision, Proximity, Proximity2, Proximity3, SafeStep};
use self::search::{Found, Search};
use crate::backend::{Backend, BackendInfo, Dispatcher};
use crate::error::Result;
use crate::math::tolerance::SOFT_CONTACT;
use crate::math::{MAX_LENGTH, Vector, check_length, check_point, compiled_once, round_down};
use crate::protocol::proxy::Path;

/// Two elements may each move by this fraction of the gap between them, and still leave a tenth of it.
const SAFE_SHARE: f32 = 0.45;

/// Triangles, loose edges and loose points whose vertices move, and the collisions among them.
///
/// It is given the elements once, and their positions in each query. Several objects are one mesh. In 3D
/// it pairs vertices with triangles and edges with edges, and in 2D vertices with edges. A vertex that is
/// in no edge or triangle is a loose point, which also pairs with loose edges and other loose points.
/// Elements that share a vertex never pair. Results are in order of their elements, and the same bit for
/// bit on every platform, thread count and back end.
///
/// ```
/// use jostle::{Element, SoftMesh3, glam::Vec3};
///
/// // A triangle, and a point that falls through it.
/// let mut mesh = SoftMesh3::new(4, &[[0, 1, 2]], &[])?;
/// let start = [Vec3::X, Vec3::Z, Vec3::NEG_ONE.with_y(0.0), Vec3::Y];
/// let end = [start[0], start[1], start[2], Vec3::NEG_Y];
/// let hit = mesh.collisions(&start, &end, 0.0)?[0];
/// assert_eq!(hit.elements(), [Element::Vertex(3), Element::Triangle(0)]);
/// assert!((0.499..0.5).contains(&hit.time()));
/// # Ok::<(), jostle::Error>(())
/// ```
#[doc(alias("cloth", "soft_body", "self_collision", "ccd"))]
pub struct SoftMesh<V: Vector> {
    elements: Elements,
    search: Search,
    /// The vertices' paths in the last query.
    paths: Vec<Path>,
    near: Found<Proximity<V>>,
    collisions: Found<Collision>,
    crossings: Found<[Element; 2]>,
    safe_step: SafeStep,
    safe_radii: Vec<f32>,
}

/// A [`SoftMesh`] in 2D.
pub type SoftMesh2 = SoftMesh<Vec2>;
/// A [`SoftMesh`] in 3D.
pub type SoftMesh3 = SoftMesh<Vec3>;

impl<V: Vector> SoftMesh<V> {
    /// `loose_edges` are those of rods and outlines; the edges of the triangles need not be given.
    /// Triangles are numbered in this order, and may have no area.
    ///
    /// # Errors
    /// If an index is not below `vertex_count`, or that is over 2³².
    pub fn new(
        vertex_count: usize,
        triangles: &[[u32; 3]],
        loose_edges: &[[u32; 2]],
    ) -> Result<Self> {
        Ok(Self {
            elements: Elements::new(vertex_count, triangles, loose_edges)?,
            search: Search::new(V::DIM)?,
            paths: Vec::new(),
            near: Found::default(),
            collisions: Found::default(),
            crossings: Found::default(),
            safe_step: SafeStep::default(),
            safe_radii: Vec::new(),
        })
    }

    /// Has a back end search for the candidates, which the CPU then decides. A new mesh searches on the CPU. A
    /// browser can't wait for its GPU, so there use the CPU or `embed::GpuSoftMesh`.
    ///
    /// # Errors
    /// If a demanded adapter is missing. The old back end then stays.
    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        self.search.dispatcher = Dispatcher::new(backend, V::DIM)?;
        Ok(())
    }

    /// The back end that took the last search.
    pub fn backend(&self) -> &BackendInfo {
        self.search.dispatcher.info()
    }

    /// Gives each vertex its layers and its mask, which start with all bits set. An element has the bits of all
    /// its vertices, and two elements pair only if each is on a layer of the other's mask.
    ///
    /// # Errors
    /// Unless there is one of each for every vertex.
    pub fn set_layers(&mut self, layers: &[u32], masks: &[u32]) -> Result<()> {
        self.search.table = None;
        self.elements.set_layers(layers, masks)
    }

    /// Replaces the pairs of vertices that count as one, such as the two sides of a seam. No element with
    /// the first pairs with one that has the second.
    ///
    /// # Errors
    /// If an index names no vertex. The old pairs then stay.
    pub fn set_ignored(&mut self, vertex_pairs: &[[u32; 2]]) -> Result<()> {
        self.search.table = None;
        self.elements.set_ignored(vertex_pairs)
    }

    /// The pairs of elements that are within `distance` of each other.
    ///
    /// # Errors
    /// Unless there is a position for each vertex, and all values are finite and at most 1e17. Also if the
    /// back end's limit on pairs is passed, or its device fails.
    pub fn proximity(&mut self, positions: &[V], distance: f32) -> Result<&[Proximity<V>]> {
        let find =
            compiled_once!(V, fn(&mut SoftMesh<V>, &[V], f32) -> Result<()>, SoftMesh::find_near);
        find(self, positions, distance).map(|()| &self.near.list[..])
    }

    /// The pairs that come within `thickness` of each other, as each vertex moves straight from `start` to `end`.
    ///
    /// None is missed, and no time is late. At its time a pair is within the thickness plus 10⁻³ of the mean
    /// edge, so one that only comes that near may be listed too.
    ///
    /// # Errors
    /// As [`Self::proximity`].
    pub fn collisions(&mut self, start: &[V], end: &[V], thickness: f32) -> Result<&[Collision]> {
        let find = compiled_once!(
            V,
            fn(&mut SoftMesh<V>, [&[V]; 2], f32) -> Result<()>,
            SoftMesh::find_collisions
        );
        find(self, [start, end], thickness).map(|()| &self.collisions.list[..])
    }

    /// How much of that motion is free of [`collisions`](Self::collisions). Elements that start more than
    /// `thickness` apart are still so after it.
    ///
    /// # Errors
    /// As [`Self::proximity`].
    #[doc(alias = "collision_free_stepsize")]
    pub fn safe_step(&mut self, start: &[V], end: &[V], thickness: f32) -> Result<&SafeStep> {
        self.collisions(start, end, thickness)?;
        let times = self.collisions.list.iter().map(|it| (it.elements(), it.time()));
        self.safe_step.share =
            self.elements.least_by_vertex(times, 1.0, &mut self.safe_step.by_vertex);
        Ok(&self.safe_step)
    }

    /// How far each vertex may move in any direction, while all others do the same, with no element touching
    /// another. No radius is over `most`, which bounds the search.
    ///
    /// These are the bounds of Chen and others, "Offset geometric contact" (2025).
    ///
    /// # Errors
    /// As [`Self::proximity`].
    pub fn safe_radii(&mut self, positions: &[V], most: f32) -> Result<&[f32]> {
        check_length("most", most)?;
        self.proximity(positions, (most / SAFE_SHARE).min(MAX_LENGTH))?;
        let radius = |gap: f32| round_down(f64::from(gap) * f64::from(SAFE_SHARE));
        let radii = self.near.list.iter().map(|it| (it.elements(), radius(it.distance())));
        self.elements.least_by_vertex(radii, most, &mut self.safe_radii);
        Ok(&self.safe_radii)
    }

    /// Each edge that passes through a triangle, with that triangle, or in 2D each two edges that cross. The
    /// signs are exact. The edge must have an end on each side, and may pass through the very rim of the other.
    ///
    /// # Errors
    /// As [`Self::proximity`].
    #[doc(alias("intersections", "untangle"))]
    pub fn crossings(&mut self, positions: &[V]) -> Result<&[[Element; 2]]> {
        let find =
            compiled_once!(V, fn(&mut SoftMesh<V>, &[V]) -> Result<()>, SoftMesh::find_crossings);
        find(self, positions).map(|()| &self.crossings.list[..])
    }

    /// The elements as the shaders take them.
    #[cfg(feature = "gpu")]
    pub(crate) fn table(&self) -> Result<crate::protocol::proxy::ElementTable> {
        table::table_of(&self.elements, V::DIM)
    }

    fn find_near(&mut self, positions: &[V], distance: f32) -> Result<()> {
        check_length("distance", distance)?;
        self.set_paths([("positions", positions); 2])?;
        let test = Within { paths: &self.paths, distance: distance.into(), dimension: PhantomData };
        self.search.run(&self.elements, elements::contact_pairings(V::DIM), &test, &mut self.near)
    }

    fn find_collisions(&mut self, [start, end]: [&[V]; 2], thickness: f32) -> Result<()> {
        check_length("thickness", thickness)?;
        self.set_paths([("start", start), ("end", end)])?;
        let Self { elements, search, paths, collisions, .. } = self;
        let size =
            elements.mean_edge(|vertex| paths[vertex as usize].start).unwrap_or(thickness.into());
        let test = Advance { paths, thickness: thickness.into(), tolerance: SOFT_CONTACT * size };
        search.run(elements, elements::contact_pairings(V::DIM), &test, collisions)
    }

    fn find_crossings(&mut self, positions: &[V]) -> Result<()> {
        self.set_paths([("positions", positions); 2])?;
        let Self { elements, search, paths, crossings, .. } = self;
        search.run(elements, elements::crossing_pairings(V::DIM), &Crossings { paths }, crossings)
    }

    /// From the start and the end, each with the name of its argument.
    fn set_paths(&mut self, ends: [(&'static str, &[V]); 2]) -> Result<()> {
        for (field, positions) in ends {
            self.elements.check_count(field, positions.len())?;
            for (vertex, &position) in positions.iter().enumerate() {
                check_point(field, position).map_err(|error| error.of("vertex", vertex))?;
            }
        }
        let [(_, start), (_, end)] = ends;
        let path = |(start, end): (&V, &V)| Path { start: start.to_vec3(), end: end.to_vec3() };
        self.paths.clear();
        self.paths.extend(start.iter().zip(end).map(path));
        Ok(())
    }
}

impl<V: Vector> std::fmt::Debug for SoftMesh<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SoftMesh")
            .field("vertices", &self.elements.vertex_count())
            .finish_non_exhaustive()
    }
}
