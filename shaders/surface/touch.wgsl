// Contacts with the one surface that a composite's parts make, or the bodies of a level, by the rule that
// `src/query/surface/mod.rs` states. Each kernel has a thread for each *touch*: the bare contact of two parts.
//
//   expose    says whether the bare contact is exposed, and so stands
//   propose   finds the exposed face of a buried touch's part
//   prove     finds how deep the body is proven to be behind that face
//   aim       turns a buried touch to the normal that clears its part soonest, or drops it
//   clip      finds the points of what is left
//   merge     writes one manifold for each normal of each pair of bodies
//
// A *bare* contact is that of the two parts alone, with no regard to their neighbours. The touches of one surface with
// one body are linked in a list. Its order varies between runs, so every choice from it is made by value, never by position.
// #use narrow/queues

struct Verdict {
    // The normal that other touches may adopt, from a to b in the world's axes, and the gap along it.
    axis: vec3<f32>,
    gap: f32,
    // The normal of its contact, in the pair's coordinates.
    aim: vec3<f32>,
    state: u32,
}

var<storage, read_write> verdicts: array<Verdict>;

// Bits of a state, before `clip`. A touch with none of them has no contact, and does not affect the other touches.
const EXPOSED: u32 = 1u;
const BURIED: u32 = 2u;
// It would push the body to the wrong side of a thin surface.
const BACKWARD: u32 = 4u;
// It is buried or backward on a, and not on b.
const ON_A: u32 = 8u;
// The axis is the normal of an exposed face of its part.
const HAS_FACE: u32 = 16u;
// The other part has no short way out from behind that face.
const TRAPPED: u32 = 32u;
// The parts are apart, with one behind a one-sided triangle.
const BEHIND: u32 = 64u;
// It seems backward, but may be that of a part that hooks over a sharp edge.
const MAY_HOOK: u32 = 128u;

// After `clip`, a state is one of these plus the first id of the points, which is a multiple of 8.
const HAS_POINTS: u32 = 1u;
// The touch keeps only its bare point, as a fallback in case the rule leaves no other contact. It may still be BACKWARD.
const IS_SPARE: u32 = 2u;

// No more of a list is read, so that a thread's loops are bounded. The contacts of a body with more touches
// are sound, but may not repeat from run to run.
const MAX_SCANNED: u32 = 2048u;

struct Cursor {
    touch: u32,
    left: u32,
}

// `expose` puts the head of the list in place of the touch's candidate.
fn list_of(touch: u32) -> Cursor {
    return Cursor(part_pairs[touch].candidate, MAX_SCANNED);
}

fn is_in_list(cursor: Cursor) -> bool {
    return (cursor.touch != LINK) & (cursor.left > 0u);
}

fn next_in_list(cursor: Cursor) -> Cursor {
    return Cursor(link_of(cursor.touch) & LINK, cursor.left - 1u);
}

// Whether one touch comes before another among equals.
fn has_lower_parts(first: u32, second: u32) -> bool {
    let p = part_pairs[first];
    let q = part_pairs[second];
    return precedes(vec4(p.b, p.record_b, p.record_a, 0u), vec4(q.b, q.record_b, q.record_a, 0u));
}
