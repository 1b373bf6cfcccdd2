//! A sphere, a capsule or a box that rests on a mesh or a height field, with a triangle in each SIMD lane.
//!
//! This is the rule of the parent module, for the case that a game spends its time on. The triangles are
//! moved into the body's frame once, where its axes are the coordinate axes and its middle is the origin.
//! Every step then takes all the triangles together, and a manifold's points are chosen only once, after
//! those that share a normal have been put together.
//!
//! The body's middle must be in front of each triangle, and none may hide another from it. Then no face
//! is buried and no neighbour has to be searched for. Any other pose is left *undecided*, for the general
//! code, and so is one in which a kernel has no proof of its answer.
//!
//! | Module | Job |
//! |---|---|
//! | `triangle` | The lanes |
//! | `bare` | Each triangle's contact, as if it stood alone |
//! | `rule` | Finds the contacts that are buried, and their new normals |
//! | `patch` | The corners of the patch that each triangle shares with the body |
//! | `manifolds` | Chooses among those |

mod bare;
mod manifolds;
mod patch;
mod rule;
#[cfg(test)]
mod tests;
mod triangle;

use arrayvec::ArrayVec;
use glam::DVec3;

use self::bare::{Body, Touch};
use self::manifolds::Patches;
use self::triangle::Triangle;
use super::touches::SurfaceContact;
use super::{Merging, Sides};
use crate::math::tolerance::{CONVERGED_FLAT, GATHER_SLACK, ROUNDING, TOUCH, WELD, WITNESS};
use crate::math::{Isometry, LaneJob, Lanes};
use crate::query::interior;
use crate::query::parts::Part;
use crate::shape::{Composite, LONGEST_LIST, ListedTriangle, Primitive, Probe, TriangleList};

/// Each triangle is tested against every other, so the general code is the quicker for more.
const MOST_TRIANGLES: usize = LONGEST_LIST;

/// The kernels have no answer, and have emitted nothing.
pub(super) struct Undecided;

type Emit<'e> = &'e mut dyn FnMut(&SurfaceContact);

/// What the caller is given.
pub(super) struct Request<'e> {
    /// Takes the deepest contact, if there is any.
    pub emit_deepest: Emit<'e>,
    /// If manifolds are wanted: how they are merged, and what takes each of them, in order of parts.
    pub manifolds: Option<(Merging, Emit<'e>)>,
}

/// The two shapes, and the lengths that the rule goes by.
struct Scene<'s, 'a> {
    ground: &'s Part<'a>,
    body: &'s Part<'a>,
    is_ground_first: bool,
    is_one_sided: bool,
    /// Whether the triangles are known to meet edge to edge.
    is_conforming: bool,
    /// The body's frame in the ground's.
    body_in_ground: Isometry,
    kind: Primitive,
    half: DVec3,
    radius: f64,
    size: f64,
    margin: f64,
    /// How far rounding may have moved any triangle of the ground from its neighbours.
    weld: f64,
    /// The same for the triangles at hand.
    local_weld: f64,
    /// A bound on every coordinate.
    scale: f64,
}

impl Scene<'_, '_> {
    /// The widest gap that counts as touching.
    #[inline(always)]
    fn touch(&self) -> f64 {
        TOUCH * self.scale
    }

    /// What is this far outside an edge is on it.
    #[inline(always)]
    fn rounding(&self) -> f64 {
        16.0 * ROUNDING * self.scale
    }

    /// How far from the truth a contact's distance and points may be.
    #[inline(always)]
    fn tolerance(&self) -> f64 {
        WITNESS * (CONVERGED_FLAT * self.size + self.touch())
    }

    /// What rounding can add to a distance.
    #[inline(always)]
    fn slack(&self) -> f64 {
        2.0 * self.weld + self.tolerance()
    }

    /// Triangles that are farther away have no say.
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.margin + GATHER_SLACK * self.weld
    }
}

/// Answers the request, if the shapes are a primitive and a ground of triangles, and the pose is one of rest.
#[inline]
pub(super) fn find(shapes: Sides, margin: f64, request: Request) -> Result<(), Undecided> {
    let [[a], [b]] = shapes else { return Err(Undecided) };
    let is_ground_first = a.composite().is_some();
    let (ground, body) = if is_ground_first { (a, b) } else { (b, a) };
    let (whole, placed) = ground.composite().zip(body.placed()).ok_or(Undecided)?;
    let convex = placed.convex;
    let half = convex.core.as_box().ok_or(Undecided)?;
    let is_suited = whole.is_mesh() || whole.is_conforming();
    if !is_suited || convex.planar || convex.primitive > Primitive::Box || body.is_joined {
        return Err(Undecided);
    }
    if super::stand_ins::stand_in(ground, std::slice::from_ref(body)).is_some() {
        return Err(Undecided);
    }
    let mut scene = Scene {
        ground,
        body,
        is_ground_first,
        is_one_sided: whole.is_one_sided(),
        is_conforming: whole.is_conforming(),
        body_in_ground: ground.frame.local(&body.frame),
        kind: convex.primitive,
        half,
        radius: convex.radius,
        size: convex.extent.size,
        margin,
        weld: ground.weld(),
        local_weld: 0.0,
        scale: placed.scale() + ground.frame.position.abs().element_sum(),
    };
    let mut nearby = TriangleList::new();
    gather(whole, &mut scene, &mut nearby)?;
    if interior::any_enclosed([a, b]) {
        return Err(Undecided);
    } else if nearby.is_empty() {
        return Ok(());
    }
    Job { scene: &scene, nearby: &nearby, request }.in_best_lanes()
}

/// Lists the triangles that may be within the scene's limit, and completes the scene from them.
fn gather(
    whole: &Composite,
    scene: &mut Scene,
    nearby: &mut TriangleList,
) -> Result<(), Undecided> {
    let probe = Probe::around(&scene.body.geometry, &scene.body_in_ground, whole);
    whole.list_triangles(&probe, scene.limit(), nearby).ok_or(Undecided)?;
    let farthest =
        |it: &ListedTriangle| it.corners.iter().map(|p| p.length_squared()).fold(0.0, f64::max);
    let reach = nearby.iter().map(farthest).fold(0.0, f64::max).sqrt();
    scene.local_weld = scene.weld - WELD * (whole.extent.reach - reach).max(0.0);
    scene.scale += reach;
    Ok(())
}

struct Job<'j, 'e> {
    scene: &'j Scene<'j, 'j>,
    nearby: &'j [ListedTriangle],
    request: Request<'e>,
}

impl LaneJob for Job<'_, '_> {
    type Output = Result<(), Undecided>;

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) -> Self::Output {
        let Self { scene, nearby, request } = self;
        if const { L::LEN < 4 } {
            in_lanes::<L, MOST_TRIANGLES>(zero, scene, nearby, request)
        } else {
            in_lanes::<L, { MOST_TRIANGLES / 4 }>(zero, scene, nearby, request)
        }
    }
}

#[inline(always)]
fn in_lanes<L: Lanes, const PACKS: usize>(
    zero: L,
    scene: &Scene,
    nearby: &[ListedTriangle],
    request: Request,
) -> Result<(), Undecided> {
    let body = Body::new(zero, scene);
    let mut touches = ArrayVec::<Touch<L>, PACKS>::new();
    for some in nearby.chunks(L::LEN) {
        let triangle = Triangle::new(zero, some, &scene.body_in_ground);
        body.add_touch(scene, triangle, some.len(), &mut touches)?;
    }
    let order = rule::deepest_first(&touches, nearby);
    let Some(least) = rule::least_distance(scene, &touches, &order)? else { return Ok(()) };
    if order.len() > 1 {
        rule::bury(scene, &mut touches, &order)?;
    }
    rule::re_aim(scene, &body, &mut touches, &order, least)?;

    let mut patches = Patches::default();
    for (touch, some) in touches.iter().zip(nearby.chunks(L::LEN)) {
        body.add_patches(scene, touch, some, request.manifolds.is_some(), &mut patches)?;
    }
    patches.emit(scene, least, request)
}
