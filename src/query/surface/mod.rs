//! Contacts with the one surface that a composite's parts make, or several static bodies.
//!
//! Each pair of parts within the margin first gives its *bare* contact, as if it stood alone. No
//! bare contact is deeper than a motion that clears the shapes, and following them all gets a body
//! out. Their only fault is that some are on internal edges and faces, which other parts *bury*. Those
//! are the ghost contacts that trip a sliding body. So one rule mends that, and it can only turn or
//! drop a bare contact:
//!
//! 1. A bare contact that is *exposed* is kept.
//! 2. A buried one is *re-aimed* along the normal that clears its part soonest, out of the part's
//!    own exposed face, the normals of the other contacts, and at last the body's own face. It is
//!    dropped if its part has no face that looks that way.
//! 3. No re-aimed contact may be much deeper than the body is proven to be. Where no normal meets
//!    that bound, the bare contact is kept after all.
//!
//! | Module | Job |
//! |---|---|
//! | `contact`, `touches`, `neighbours` | The result, the list of bare contacts, and the search by position |
//! | `gather`, `overlap_limit` | Find the bare contacts, and bound their number |
//! | `exposure` | Says whether a point of a part is exposed, and which face of the part is |
//! | `sides` | Keeps a body on one side of a thin surface |
//! | `rule` | Step 1, and the order of the rest |
//! | `re_aim`, `axes`, `clip` | Step 2, the normals that it tries, and the points along a new normal |
//! | `trapped` | Proves a depth for step 3 |
//! | `floor` | A short cut through the steps for a body on a flat floor |
//! | `sunken` | Bodies so deep in a solid that their bare contacts lead nowhere |
//! | `stand_ins` | Closed meshes that act as solids |
//! | `manifolds`, `merge` | Points and their ids, and one manifold for each normal |
//! | `resting` | All of it in SIMD lanes, for a sphere, a capsule or a box that rests on triangles |
//!
//! Neighbours are found by position, so unwelded vertices, T-junctions and overlapping parts need no
//! repair. The aim is that of Jolt's enhanced internal edge removal and of Box2D's chain segments,
//! which both need vertices to be shared. `shaders/surface` follows the same rule.

mod axes;
mod clip;
mod contact;
mod exposure;
mod floor;
mod gather;
mod manifolds;
mod merge;
mod neighbours;
mod overlap_limit;
mod re_aim;
mod resting;
mod rule;
mod sides;
mod stand_ins;
mod sunken;
mod touches;
mod trapped;

pub(crate) use self::clip::Aim;
pub(crate) use self::contact::SurfaceContact;
pub(crate) use self::manifolds::Merging;
pub(crate) use self::neighbours::Surface;
use self::stand_ins::StandIns;
use self::touches::{Touches, Wanted};

use super::part_pair::PartPair;
use super::parts::Part;

/// A body's parts are sought this many times deeper behind a thin surface in each round.
const SEARCH_GROWTH: f64 = 2.0;

/// With that growth, these rounds find a body that is hundreds of its own parts deep.
const MAX_ROUNDS: usize = 8;

/// The two sides of a contact, each of one or more shapes.
type ShapeLists<'s, 'a> = [&'s [Part<'a>]; 2];

/// The deepest contact. There is one whenever two parts are within `margin`.
pub(crate) fn deepest(shapes: ShapeLists, margin: f64) -> Option<SurfaceContact> {
    if let Some(pair) = lone_convex_pair(shapes) {
        return Some(SurfaceContact::of_whole_shapes(PartPair::new(pair)?.contact(margin)?));
    }
    let mut deepest = None;
    let emit_deepest = &mut |contact: &SurfaceContact| deepest = Some(*contact);
    match resting::find(shapes, margin, resting::Request { emit_deepest, manifolds: None }) {
        Ok(()) => deepest,
        Err(resting::Undecided) => find(shapes, margin, Wanted::Deepest, None).first().copied(),
    }
}

/// All the contacts, the deepest first.
pub(crate) fn contacts(shapes: ShapeLists, margin: f64) -> Vec<SurfaceContact> {
    find(shapes, margin, Wanted::All, None)
}

/// Gives `emit` the contacts with their manifolds, in order of their parts. Gives `emit_contact`
/// at least the deepest contact of each pair of bodies as it is before any are merged, the deepest first.
pub(crate) fn manifolds(
    shapes: ShapeLists,
    margin: f64,
    merging: Merging,
    emit_contact: &mut dyn FnMut(&SurfaceContact),
    emit: &mut dyn FnMut(&SurfaceContact),
) {
    if let Some(parts) = lone_convex_pair(shapes) {
        if let Some(pair) = PartPair::new(parts)
            && let Some(nearest) = pair.contact(margin)
        {
            let points = pair.manifold(&nearest, margin);
            let contact = SurfaceContact { points, ..SurfaceContact::of_whole_shapes(nearest) };
            emit_contact(&contact);
            emit(&contact);
        }
        return;
    }
    let manifolds = Some((merging, &mut *emit as _));
    let request = resting::Request { emit_deepest: &mut *emit_contact, manifolds };
    if resting::find(shapes, margin, request).is_err() {
        let request = ManifoldRequest { merging, emit_contact };
        find(shapes, margin, Wanted::All, Some(request)).iter().for_each(emit);
    }
}

struct ManifoldRequest<'e> {
    merging: Merging,
    emit_contact: &'e mut dyn FnMut(&SurfaceContact),
}

/// The two shapes, if neither has parts or neighbours. The rule has nothing to mend for those.
#[inline]
fn lone_convex_pair<'s, 'a>(shapes: ShapeLists<'s, 'a>) -> Option<[&'s Part<'a>; 2]> {
    let [[a], [b]] = shapes else { return None };
    (!a.is_joined && !b.is_joined).then_some([a, b])
}

/// The general path, for any shapes in any pose.
fn find(
    shapes: ShapeLists,
    margin: f64,
    wanted: Wanted,
    request: Option<ManifoldRequest>,
) -> Vec<SurfaceContact> {
    let stand_ins = StandIns::new(shapes);
    let Some(gather_margin) = stand_ins.margin_to_gather(margin) else { return Vec::new() };
    let gather = |depth: f64| Touches::gather(stand_ins.shapes(), gather_margin, wanted, depth);
    let Some(mut touches) = gather(0.0) else { return Vec::new() };
    let mut contacts = touches.apply_rule();
    // Parts that have passed through a thin surface touch nothing, so the search is widened for as
    // long as that makes the body deeper.
    for _ in 0..MAX_ROUNDS {
        let depth = -contacts[0].nearest.distance;
        let search_depth = SEARCH_GROWTH * depth;
        if depth <= touches.search_depth || !touches.may_have_passed_through(search_depth) {
            break;
        }
        let Some(mut wider) = gather(search_depth) else { break };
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
