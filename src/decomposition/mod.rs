//! Convex parts that enclose any triangles.
//!
//! Planes cut the solid into more parts than are wanted, the cheapest are joined again, and the borders
//! between neighbours are then moved. Each step makes the volume of the hulls as small as it can. The
//! outline is that of V-HACD (Mamou) and of CoACD (Wei, Liu, Ling and Su, "Approximate convex
//! decomposition for 3D meshes with collision-aware concavity and tree search", 2022). Unlike those it
//! cuts the triangles themselves and not a grid or a remeshed copy, and by planes of any direction.
//!
//! | Module | Job |
//! |---|---|
//! | `solid` | What is inside the mesh, and how far a point is from that |
//! | `fragment`, `part` | The piece of the solid in a convex cell, and fragments that share a hull |
//! | `estimate`, `sketch`, `cut` | The search for a plane |
//! | `split`, `merge`, `recut` | The three steps |
//! | `stray` | The error of a hull: how far it *strays* from the solid |

mod cut;
mod estimate;
mod fragment;
mod merge;
mod options;
mod part;
mod recut;
mod sketch;
mod solid;
mod split;
mod stray;

use std::cmp::Ordering;
use std::sync::Arc;

use glam::{DVec3, Vec3};

pub use self::options::DecompositionOptions;
use self::part::Part;
use self::solid::Solid;
use crate::error::Result;
use crate::math::Pose;
use crate::shape::{Moments, Shape3, check_mesh};
use crate::util::threads;

/// The first split goes on until the parts are within this fraction of the allowed error, which leaves
/// the merge a choice of joins.
const FIRST_SPLIT_ERROR: f64 = 0.7;

/// The first split also stops at this many times the allowed number of parts, plus [`SPARE_PARTS`].
const FIRST_SPLIT_SURPLUS: f64 = 1.5;
const SPARE_PARTS: usize = 4;

impl Shape3 {
    /// A compound of convex hulls that encloses any triangles and keeps their hollows: the shape for a
    /// model that moves. The mesh may be open, unwelded or cross itself.
    ///
    /// The parts stray at most 3% of the diagonal of the mesh's box from it, if 64 parts of 32 corners
    /// can. [`ConvexDecomposition`] takes other limits, and says what was reached. The
    /// [`mass_properties`](Self::mass_properties) are those of the [`solid_mesh`](Self::solid_mesh).
    /// It takes up to a few seconds, so keep the result.
    ///
    /// ```
    /// use jostle::{Shape3, glam::{Vec3, ivec3}};
    ///
    /// let cells = [ivec3(0, 0, 0), ivec3(1, 0, 0), ivec3(0, 1, 0)];
    /// let step = Shape3::voxels(&cells, 1.0)?.triangle_mesh(3)?;
    /// let body = Shape3::convex_decomposition(step.vertices(), step.triangles())?;
    /// assert_eq!(body.mass_properties().unwrap().volume(), 3.0);
    /// assert!(!body.at(Vec3::ZERO)?.contains(Vec3::new(1.2, 1.2, 0.5)));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "vhacd", alias = "coacd", alias = "convex_parts")]
    pub fn convex_decomposition(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        let job = Job::new(vertices, triangles, DecompositionOptions::default())?;
        job.shape(&job.parts())
    }
}

/// [`Shape3::convex_decomposition`] with limits of your own, and the error that it reached.
///
/// ```
/// use jostle::{ConvexDecomposition, DecompositionOptions, Shape3, glam::ivec3};
///
/// let cells = [ivec3(0, 0, 0), ivec3(1, 0, 0), ivec3(0, 1, 0)];
/// let step = Shape3::voxels(&cells, 1.0)?.triangle_mesh(3)?;
/// let options = DecompositionOptions::default().with_max_parts(1);
/// let ramp = ConvexDecomposition::new(step.vertices(), step.triangles(), options)?;
/// assert!((ramp.error() - 0.5 / 3.0).abs() < 0.01);
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ConvexDecomposition {
    shape: Shape3,
    error: f32,
}

impl ConvexDecomposition {
    /// # Errors
    /// As [`Shape3::mesh`], and if an option is out of its range.
    pub fn new(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        options: DecompositionOptions,
    ) -> Result<Self> {
        let job = Job::new(vertices, triangles, options)?;
        let parts = job.parts();
        Ok(Self { shape: job.shape(&parts)?, error: job.error(&parts) as f32 })
    }

    /// The compound. Its [`kind`](Shape3::kind) lists the hulls, which are in the mesh's own coordinates.
    pub fn shape(&self) -> &Shape3 {
        &self.shape
    }

    /// The greatest distance from the solid that a search of the parts found, as a share of the diagonal
    /// of the mesh's box.
    pub fn error(&self) -> f32 {
        self.error
    }
}

/// A mesh and the limits on its parts. `split`, `merge` and `recut` each add their step to it.
struct Job {
    solid: Solid,
    /// The allowed error, as a length. It is 0 if only the number of parts is limited.
    max_error: f64,
    /// `max_error`, or the default error if that is 0. No join or recut saves volume at the price of a
    /// greater error than this.
    tolerated: f64,
    max_parts: usize,
    max_corners: usize,
}

impl Job {
    fn new(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        options: DecompositionOptions,
    ) -> Result<Self> {
        check_mesh(vertices, triangles)?;
        let DecompositionOptions { max_error, max_parts, max_corners } = options.checked()?;
        let solid = Solid::new(vertices, triangles);
        let tolerated =
            if max_error > 0.0 { max_error } else { DecompositionOptions::default().max_error };
        let max_error = f64::from(max_error) * solid.diagonal;
        let tolerated = f64::from(tolerated) * solid.diagonal;
        Ok(Self { solid, max_error, tolerated, max_parts, max_corners })
    }

    fn parts(&self) -> Vec<Part> {
        let max_split = (self.max_parts as f64 * FIRST_SPLIT_SURPLUS) as usize + SPARE_PARTS;
        let fragments = self.solid.fragments(if self.max_parts > 1 { max_split } else { 1 });
        let as_part = |fragment| Part::new(vec![Arc::new(fragment)], &self.solid);
        let shells: Vec<_> = fragments.into_iter().filter_map(as_part).collect();
        if self.max_parts == 1 || self.solid.diagonal == 0.0 {
            return shells;
        }
        let parts = self.split(shells, max_split, FIRST_SPLIT_ERROR * self.max_error);
        let parts = self.merge(parts);
        let parts = self.recut(parts);
        let parts = self.merge(parts);
        // Joins may have made room for cuts that were still needed.
        self.split(parts, self.max_parts, self.max_error)
    }

    /// A point of the part's final hull that is farther than `limit` from the solid, if there is one. Where
    /// no error is promised, only the part's samples are tried.
    fn stray_point(&self, part: &Part, limit: f64) -> Option<DVec3> {
        let excess = part.excess(&self.solid);
        if excess.farthest > limit {
            return Some(excess.witness);
        }
        if self.max_error == 0.0 {
            return None;
        }
        stray::beyond(part.limited_hull(self.max_corners), &self.solid, limit)
    }

    fn fits(&self, part: &Part, limit: f64) -> bool {
        self.stray_point(part, limit).is_none()
    }

    fn shape(&self, parts: &[Part]) -> Result<Shape3> {
        let hull = |part: &Part| {
            let corners = &part.limited_hull(self.max_corners).vertices;
            Ok((Shape3::convex_hull(corners)?, Pose::default()))
        };
        let hulls = in_parallel(parts.iter().collect(), hull).into_iter().collect::<Result<_>>()?;
        Shape3::of_convex_parts(hulls, Moments::of_solid(&self.solid.mesh))
    }

    fn error(&self, parts: &[Part]) -> f64 {
        let hulls = parts.iter().map(|part| part.limited_hull(self.max_corners));
        let farthest = hulls.fold(0.0, |least, hull| stray::measure(hull, &self.solid, least));
        if farthest > 0.0 { farthest / self.solid.diagonal } else { 0.0 }
    }
}

/// Applies `work` to every item, and keeps their order. Each item is enough work for a thread.
fn in_parallel<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    threads::for_each(items.into_iter().zip(&mut results), |(item, result)| {
        *result = Some(work(item))
    });
    results.into_iter().flatten().collect()
}

/// An item of a heap, from which the highest rank comes first. In a tie, the lower `order` does.
struct Ranked<T> {
    rank: f64,
    order: usize,
    item: T,
}

impl<T> Ord for Ranked<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        // Adding zero makes -0 equal to 0.
        (self.rank + 0.0).total_cmp(&(other.rank + 0.0)).then(other.order.cmp(&self.order))
    }
}

impl<T> PartialOrd for Ranked<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Ranked<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Ranked<T> {}
