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
//! | `scene`, `triangle` | The shapes and tolerances, and the triangles in lanes |
//! | `bare`, `order` | Each triangle's contact, as if it stood alone, and their order of depth |
//! | `exposure` | Finds the contacts that are buried |
//! | `re_aim` | Finds their new normals |
//! | `clip`, `patch` | The corners of the patch that each triangle shares with the body |
//! | `manifolds` | Chooses among those |

mod bare;
mod clip;
mod exposure;
mod manifolds;
mod order;
mod patch;
mod re_aim;
mod scene;
#[cfg(test)]
mod tests;
mod triangle;

use arrayvec::ArrayVec;

use self::bare::{Body, Touch};
use self::patch::Patches;
pub(super) use self::scene::Undecided;
use self::scene::{MAX_TRIANGLES, Scene};
use self::triangle::Triangle;
use super::ShapeLists;
use super::contact::SurfaceContact;
use super::manifolds::Merging;
use super::stand_ins::stand_in;
use crate::math::tolerance::WELD;
use crate::math::{LaneJob, Lanes};
use crate::query::interior;
use crate::shape::{Composite, ListedTriangle, Primitive, Probe, TriangleList};

type Emit<'e> = &'e mut dyn FnMut(&SurfaceContact);

/// What the caller is given.
pub(super) struct Request<'e> {
    /// Takes the deepest contact, if there is any.
    pub emit_deepest: Emit<'e>,
    /// If manifolds are wanted: how they are merged, and what takes each of them, in order of parts.
    pub manifolds: Option<(Merging, Emit<'e>)>,
}

/// Answers the request, if the shapes are a primitive and a ground of triangles, and the pose is one of rest.
#[inline]
pub(super) fn find(shapes: ShapeLists, margin: f64, request: Request) -> Result<(), Undecided> {
    let [[a], [b]] = shapes else { return Err(Undecided) };
    let is_ground_first = a.composite().is_some();
    let (ground, body) = if is_ground_first { (a, b) } else { (b, a) };
    let (whole, placed) = ground.composite().zip(body.placed()).ok_or(Undecided)?;
    let convex = placed.convex;
    let half = convex.core.as_box().ok_or(Undecided)?;
    let is_triangles = whole.is_mesh() || whole.is_conforming();
    if !is_triangles || convex.planar || convex.primitive > Primitive::Box || body.is_joined {
        return Err(Undecided);
    }
    // A small closed mesh acts as a solid, and not as its triangles.
    if stand_in(ground, std::slice::from_ref(body)).is_some() {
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
    // A body that has sunk into the ground is measured to a tangent plane of that.
    if interior::any_enclosed([a, b]) {
        return Err(Undecided);
    }
    if nearby.is_empty() {
        return Ok(());
    }
    Job { scene: &scene, nearby: &nearby, request }.in_best_lanes()
}

/// Lists the triangles that may be within the scene's gather distance, and completes the scene from them.
fn gather(
    whole: &Composite,
    scene: &mut Scene,
    nearby: &mut TriangleList,
) -> Result<(), Undecided> {
    let probe = Probe::around(&scene.body.geometry, &scene.body_in_ground, whole);
    whole.list_triangles(&probe, scene.gather_distance(), nearby).ok_or(Undecided)?;
    let squared_reach = |triangle: &ListedTriangle| {
        triangle.corners.iter().map(|corner| corner.length_squared()).fold(0.0, f64::max)
    };
    let reach = nearby.iter().map(squared_reach).fold(0.0, f64::max).sqrt();
    // Vertices that are nearer to the ground's origin were rounded less.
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
            in_lanes::<L, MAX_TRIANGLES>(zero, scene, nearby, request)
        } else {
            in_lanes::<L, { MAX_TRIANGLES / 4 }>(zero, scene, nearby, request)
        }
    }
}

/// `PACKS` is enough packs of `L::LEN` lanes for all the triangles.
#[inline(always)]
fn in_lanes<L: Lanes, const PACKS: usize>(
    zero: L,
    scene: &Scene,
    nearby: &[ListedTriangle],
    request: Request,
) -> Result<(), Undecided> {
    debug_assert!(nearby.len() <= PACKS * L::LEN);
    let body = Body::new(zero, scene);
    let mut touches = ArrayVec::<Touch<L>, PACKS>::new();
    for pack in nearby.chunks(L::LEN) {
        let triangle = Triangle::new(zero, pack, &scene.body_in_ground);
        body.add_touch(scene, triangle, pack.len(), &mut touches)?;
    }
    let order = order::deepest_first(&touches, nearby);
    let Some(min_distance) = order::min_distance(scene, &touches, &order)? else { return Ok(()) };
    if order.len() > 1 {
        exposure::mark_buried(scene, &mut touches, &order)?;
    }
    re_aim::re_aim(scene, &body, &mut touches, &order, min_distance)?;

    let mut patches = Patches::default();
    for (touch, pack) in touches.iter().zip(nearby.chunks(L::LEN)) {
        body.add_patches(scene, touch, pack, request.manifolds.is_some(), &mut patches)?;
    }
    patches.emit(scene, min_distance, request)
}
