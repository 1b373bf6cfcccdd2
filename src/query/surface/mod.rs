//! Contacts with the one surface that a composite's parts make, or several static bodies.
//!
//! Each pair of parts within the margin first gives its *bare* contact, as if it stood alone. No
//! bare contact is deeper than a motion that clears the shapes, and following them all gets a body
//! out. Their only fault is that some push along edges and faces that other parts bury. So one rule
//! mends that, and it can only turn or drop a bare contact:
//!
//! 1. A bare contact that is *exposed* stands.
//! 2. A buried one is *re-aimed* along the normal that clears its part soonest, out of the part's
//!    own exposed face, the normals of the other contacts, and at last the body's own face. It is
//!    dropped if its part has no face that looks that way.
//! 3. No re-aimed contact may be much deeper than the body is proven to be. Where no normal meets
//!    that bound, the bare contact stands after all.
//!
//! | Module | Job |
//! |---|---|
//! | `touches`, `tangle` | Gather the bare contacts, and bound their number |
//! | `exposure` | Says whether a point of a part is exposed, and which face of the part is |
//! | `sides` | Keeps a body on one side of a thin surface |
//! | `rule`, `clip` | The three steps above, and the points along a new normal |
//! | `floor` | A short cut through them for a body on a flat floor |
//! | `resting` | All of it in SIMD lanes, for a sphere, a capsule or a box that rests on triangles |
//! | `sunken` | Bodies so deep in a solid that they touch nothing exposed |
//! | `stand_ins` | Closed meshes that act as solids |
//! | `manifolds`, `merge` | Points and their ids, and one manifold for each normal |
//!
//! Neighbours are found by position, so unwelded vertices, T-junctions and overlapping parts need no
//! repair. The aim is that of Jolt's enhanced internal edge removal and of Box2D's chain segments,
//! which both need vertices to be shared. `shaders/surface` follows the same rule.

mod clip;
mod exposure;
mod floor;
mod manifolds;
mod merge;
mod resting;
mod rule;
mod sides;
mod stand_ins;
mod sunken;
mod tangle;
mod touches;

pub(crate) use self::clip::Aim;
pub(crate) use self::exposure::Surface;
pub(crate) use self::manifolds::Merging;
pub(crate) use self::touches::SurfaceContact;
use self::touches::{Touches, Wanted};
use super::manifold::Points;
use super::part_pair::PartPair;
use super::parts::Part;

/// A body's parts are sought this many times deeper behind a thin surface in each round.
const SEARCH_GROWTH: f64 = 2.0;

/// With that growth, these rounds find a body that is hundreds of its own parts deep.
const MOST_ROUNDS: usize = 8;

/// The two sides of a contact, each of one or more shapes.
type Sides<'s, 'a> = [&'s [Part<'a>]; 2];

/// The deepest contact. There is one whenever two leaves are within `margin`.
pub(crate) fn deepest(shapes: Sides, margin: f64) -> Option<SurfaceContact> {
    if let Some(pair) = lone_leaves(shapes) {
        return Some(SurfaceContact::of_whole_shapes(PartPair::new(pair)?.contact(margin)?));
    }
    let mut deepest = None;
    let request = resting::Request { emit_deepest: &mut |it| deepest = Some(*it), manifolds: None };
    match resting::find(shapes, margin, request) {
        Ok(()) => deepest,
        Err(resting::Undecided) => find(shapes, margin, Wanted::Deepest, None).first().copied(),
    }
}

/// All the contacts, the deepest first.
pub(crate) fn contacts(shapes: Sides, margin: f64) -> Vec<SurfaceContact> {
    find(shapes, margin, Wanted::All, None)
}

/// Gives `emit` the contacts with their manifolds, in order of their parts. Gives `emit_contact`
/// at least the deepest contact of each pair of bodies as it is before any are merged, the deepest first.
pub(crate) fn manifolds(
    shapes: Sides,
    margin: f64,
    merging: Merging,
    emit_contact: &mut dyn FnMut(&SurfaceContact),
    emit: &mut dyn FnMut(&SurfaceContact),
) {
    let Some(pair) = lone_leaves(shapes) else {
        let manifolds = Some((merging, &mut *emit as _));
        let request = resting::Request { emit_deepest: &mut *emit_contact, manifolds };
        if resting::find(shapes, margin, request).is_err() {
            let request = ManifoldRequest { merging, emit_contact };
            find(shapes, margin, Wanted::All, Some(request)).iter().for_each(emit);
        }
        return;
    };
    if let Some(leaves) = PartPair::new(pair)
        && let Some(nearest) = leaves.contact(margin)
    {
        let points: Points = leaves.manifold(&nearest, margin);
        let contact = SurfaceContact { points, ..SurfaceContact::of_whole_shapes(nearest) };
        emit_contact(&contact);
        emit(&contact);
    }
}

struct ManifoldRequest<'e> {
    merging: Merging,
    emit_contact: &'e mut dyn FnMut(&SurfaceContact),
}

#[inline]
fn lone_leaves<'s, 'a>(shapes: Sides<'s, 'a>) -> Option<[&'s Part<'a>; 2]> {
    let [[a], [b]] = shapes else { return None };
    (!a.is_joined && !b.is_joined).then_some([a, b])
}

fn find(
    shapes: Sides,
    margin: f64,
    wanted: Wanted,
    request: Option<ManifoldRequest>,
) -> Vec<SurfaceContact> {
    let stand_ins = stand_ins::StandIns::new(shapes);
    let Some(gather_margin) = stand_ins.margin_to_gather(margin) else { return Vec::new() };
    let Some(mut touches) = Touches::gather(stand_ins.shapes(), gather_margin, wanted, 0.0) else {
        return Vec::new();
    };
    let mut contacts = touches.apply_rule();
    // Parts that have passed through a thin surface touch nothing, so the search is widened for as
    // long as that makes the body deeper.
    for _ in 0..MOST_ROUNDS {
        let depth = -contacts[0].nearest.distance;
        if depth <= touches.search_depth || !touches.may_have_passed_through(SEARCH_GROWTH * depth)
        {
            break;
        }
        let wider =
            Touches::gather(stand_ins.shapes(), gather_margin, wanted, SEARCH_GROWTH * depth);
        let Some(mut wider) = wider else { break };
        wider.remember_pushes(&touches, &contacts);
        contacts = wider.apply_rule();
        touches = wider;
    }
    for contact in &mut contacts {
        contact.keep_within(margin);
        stand_ins.name_triangles(contact);
    }
    if let Some(ManifoldRequest { merging, emit_contact }) = request {
        contacts.iter().for_each(emit_contact);
        touches.finish_manifolds(&mut contacts, margin, merging);
    }
    contacts
}
