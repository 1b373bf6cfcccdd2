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
//! | `fragment`, `part` | What the solid has in a convex cell, and fragments that share a hull |
//! | `estimate`, `sketch`, `cut` | The search for a plane |
//! | `split`, `merge`, `recut` | The three steps |
//! | `stray` | The error of a hull |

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

/// Of the error. Parts are first cut until they are within this, which leaves a choice of joins.
const FIRST_ERROR: f64 = 0.7;

/// They are cut no further once there are this many times as many as allowed, and a few more.
const FIRST_SURPLUS: f64 = 1.5;
const FEW_MORE: usize = 4;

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

struct Job {
    solid: Solid,
    /// As a length.
    max_error: f64,
    /// The same, or if that is 0 the default. Volume is not saved at the price of a greater error.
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
        let [max_error, tolerated] =
            [max_error, tolerated].map(|it| f64::from(it) * solid.diagonal);
        Ok(Self { solid, max_error, tolerated, max_parts, max_corners })
    }

    fn parts(&self) -> Vec<Part> {
        let most = (self.max_parts as f64 * FIRST_SURPLUS) as usize + FEW_MORE;
        let fragments = self.solid.fragments(if self.max_parts > 1 { most } else { 1 });
        let whole = |fragment| Part::new(vec![Arc::new(fragment)], &self.solid);
        let shells: Vec<_> = fragments.into_iter().filter_map(whole).collect();
        if self.max_parts == 1 || self.solid.diagonal == 0.0 {
            return shells;
        }
        let parts = self.merge(self.split(shells, most, FIRST_ERROR * self.max_error));
        let parts = self.merge(self.recut(parts));
        // Joins may have made room for cuts that were still needed.
        self.split(parts, self.max_parts, self.max_error)
    }

    /// A point of the hull that a part will have, if there is one that strays farther than `limit`. Where
    /// no error is promised, samples tell that well enough.
    fn stray_point(&self, part: &Part, limit: f64) -> Option<DVec3> {
        let excess = part.excess(&self.solid);
        if excess.farthest > limit {
            return Some(excess.witness);
        } else if self.max_error == 0.0 {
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

/// `work` of every item, in order. Each is long enough to be worth a thread.
fn in_parallel<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    threads::for_each(items.into_iter().zip(&mut results), |(item, it)| *it = Some(work(item)));
    results.into_iter().flatten().collect()
}

/// An item of a heap. Of two with the same rank, that of lower `order` comes first.
struct Ranked<T> {
    rank: f64,
    order: usize,
    item: T,
}

impl<T> Ord for Ranked<T> {
    fn cmp(&self, other: &Self) -> Ordering {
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
