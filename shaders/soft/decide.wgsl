// Decides each pair that the search could not prove apart, and writes a contact for each that meets.
// #use output/claims output/ignored soft/crossing soft/path

var<storage, read> paths: array<Path>;
var<storage, read> pairs: array<vec2<u32>>;
var<storage, read_write> contacts: array<JostleSoftContact>;

// How far beyond the thickness a pair may be at its time, as a share of the mean edge. It is half the documented accuracy.
const TOLERANCE: f32 = 5e-3;
// These three are as in `src/soft/advance.rs`, but that the steps stay within a software adapter's limit on loops.
const GAP_SHARE: f32 = 0.1;
const STRICT_STEPS: u32 = 32u;
const MAX_STEPS: u32 = 20000u;

var<private> contact: JostleSoftContact;

fn ignores(first: Simplex, second: Simplex) -> bool {
    var found = false;
    for (var both = 0u; both < 6u; both++) {
        let a = first.vertices[both % 2u];
        let b = second.vertices[both / 2u];
        found |= is_ignored(vec2(min(a, b), max(a, b)));
    }
    return found;
}

fn describe(first: Simplex, second: Simplex, motion: Motion, time: f32, separation: Separation) {
    let is_apart = separation.gap > 0.5 * ROUNDING;
    let normal = select(vec3(0.0), separation.axis, is_apart);
    let gap = select(0.0, separation.gap * motion.extent, is_apart);
    contact = JostleSoftContact(corner_vertices(first, second), separation.weights, normal, gap, time, second.triangle);
    hold_back(first.vertices, second.vertices, allowed_motion(motion, time, separation.gap));
}

// Returns whether they meet. A pair that does not move meets at once or never.
fn advance(first: Simplex, second: Simplex) -> bool {
    let motion = motion_of(first, second);
    let mean_edge = bitcast<f32>(atomicLoad(&pair_counts[MEAN_EDGE]));
    let widest = select(0.0, min(TOLERANCE * mean_edge, motion.extent) / motion.extent, is_set(FINDS_COLLISIONS));
    var time = 0.0;
    var tolerance: f32;
    var separation: Separation;
    for (var step = 0u; time < 1.0; step++) {
        separation = separation_at(motion, time);
        let clearance = separation.gap - motion.thickness;
        if step == 0u {
            tolerance = max(min(GAP_SHARE * clearance, widest), ROUNDING);
        }
        if clearance <= select(max(tolerance, widest), tolerance, step < STRICT_STEPS) || step == MAX_STEPS {
            break;
        }
        time = advanced(motion, time, separation.axis, tolerance);
    }
    if time < 1.0 {
        describe(first, second, motion, time, separation);
    }
    return time < 1.0;
}

fn crosses(edge: Simplex, other: Simplex) -> bool {
    let is_sure = crossing_of(edge, other).is_sure;
    if is_sure {
        contact.vertices = vec4(edge.vertices.xy, select(other.vertices.xy, edge.vertices.xy, is_triangle(other)));
        contact.triangle = other.triangle;
        hold_back(edge.vertices, other.vertices, 0.0);
    }
    return is_sure;
}

fn meet(pair: vec2<u32>) -> bool {
    // The lesser comes first, as on the CPU. An element that is of an earlier kind has fewer vertices.
    let a = simplex_of(pair.x);
    let b = simplex_of(pair.y);
    let is_one_kind = !is_triangle(b) & ((pair.x < params.agents) == (pair.y < params.agents));
    let ordered = select(pair, pair.yx, is_one_kind & (b.vertices.x < a.vertices.x));
    let first = simplex_of(ordered.x);
    let second = simplex_of(ordered.y);
    if IGNORES && ignores(first, second) {
        return false;
    }
    if is_set(FINDS_CROSSINGS) {
        return crosses(first, second);
    }
    return advance(first, second);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    begin_claims(thread.lane);
    let index = thread_index(thread);
    let meets = index < min(atomicLoad(&pair_counts[FOUND]), params.capacity) && meet(pairs[index]);
    let ticket = claim(CONTACTS, u32(meets));
    settle_claims(thread.lane, 1u << CONTACTS);
    let place = first_place(CONTACTS, ticket);
    if meets && place < params.contact_capacity {
        contacts[place] = contact;
    }
    report_cut_loops();
}
