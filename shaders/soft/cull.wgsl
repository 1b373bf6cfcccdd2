// Traversing the BVH of the elements. Most of the pairs whose boxes meet are proved apart on the spot, and only the
// rest are stored. That proof is long, so each thread queues its candidates, and neighbouring threads then work
// through their queues together.
// #use bvh/traverse soft/crossing soft/path

var<storage, read> paths: array<Path>;
var<storage, read> leaves: array<Body>;
var<storage, read_write> pairs: array<vec2<u32>>;

// Each further step proves fewer pairs apart.
const CULLING_STEPS: u32 = 3u;
const QUEUE: u32 = 24u;

// The elements that each thread has still to test against its probe.
var<workgroup> wg_queues: array<u32, QUEUE * GROUP>;
var<private> own_lane: u32;
var<private> queued: u32;

var<private> probe: u32;
var<private> probe_ends: vec2<u32>;
var<private> probe_aabb: Aabb;
var<private> probe_filter: vec2<u32>;

fn take_probe(slot: u32) {
    probe = index_of(leaves[slot]);
    probe_ends = simplex_of(probe).vertices.xy;
    probe_aabb = aabb_of(leaves[slot]);
    probe_filter = geometry[probe].xy;
}

// The leaves that the element in this slot pairs with. Within a group, a pair belongs to the earlier leaf.
fn partner_range(slot: u32) -> vec2<u32> {
    let is_solid = params.dim == 3u;
    let triangles = vec2(params.agents, params.first_loose_edge);
    let later = vec2(slot + 1u, params.bodies);
    let is_edge = slot >= params.first_loose_edge;
    if is_set(FINDS_CROSSINGS) {
        return select(vec2(0u), select(later, triangles, is_solid), is_edge);
    }
    if slot < params.first_loose_point {
        return select(vec2(params.first_loose_edge, params.bodies), triangles, is_solid);
    }
    if slot < params.agents {
        return select(later, vec2(slot + 1u, params.first_side), is_solid);
    }
    return select(vec2(0u), later, is_edge & is_solid);
}

fn meets_probe(aabb: Aabb, layers: u32, mask: u32) -> bool {
    let overlaps = all((probe_aabb.lo <= aabb.hi) & (aabb.lo <= probe_aabb.hi));
    return overlaps & ((probe_filter.x & mask) != 0u) & ((probe_filter.y & layers) != 0u);
}

fn may_hold(node: u32) -> bool {
    let low = nodes[node].low;
    let high = nodes[node].high;
    return meets_probe(aabb_from(low, high), low.w, high.w);
}

fn visit(leaf: u32) -> bool {
    let other = index_of(leaves[leaf]);
    let is_full = queued == QUEUE;
    if !is_full && meets_probe(aabb_of(leaves[leaf]), geometry[other].x, geometry[other].y) {
        let vertices = simplex_of(other).vertices;
        let shares_vertex = any((vertices == probe_ends.xxx) | (vertices == probe_ends.yyy));
        let share = scramble(scramble(min(probe, other)) + max(probe, other)) & (params.shares - 1u);
        if !shares_vertex && share == params.share {
            wg_queues[queued * GROUP + own_lane] = other;
            queued++;
            budget_left -= i32(CULLING_STEPS);
        }
    }
    return !is_full;
}

// `allowed` is the motion that is proved safe for the pair already.
fn keep(other: u32, allowed: f32) {
    let place = reserve(FOUND, 1u);
    if place < params.capacity {
        pairs[place] = vec2(probe, other);
    } else {
        // The pair was not stored and will not be decided, so its vertices get only the motion that is proved safe so far.
        hold_back(simplex_of(probe).vertices, simplex_of(other).vertices, allowed);
    }
}

fn cull_crossings() {
    for (var entry = 0u; entry < queued; entry++) {
        let other = wg_queues[entry * GROUP + own_lane];
        if crossing_of(simplex_of(probe), simplex_of(other)).is_possible {
            keep(other, 0.0);
        }
    }
}

// One round of the loop is one step of one candidate, so that a thread does not wait for another's later steps.
fn cull_motions() {
    var entry = 0u;
    var steps = 0u;
    var time = 0.0;
    while entry < queued {
        let other = wg_queues[entry * GROUP + own_lane];
        let motion = motion_of(simplex_of(probe), simplex_of(other));
        let separation = separation_at(motion, time);
        let is_near = separation.gap <= motion.thickness + ROUNDING;
        time = select(advanced(motion, time, separation.axis, ROUNDING), time, is_near);
        steps++;
        if is_near | (time >= 1.0) | (steps == CULLING_STEPS) {
            if time < 1.0 {
                keep(other, allowed_motion(motion, time, separation.gap));
            }
            entry++;
            steps = 0u;
            time = 0.0;
        }
    }
}

// Runs the traversal that has been begun, until it ends, spends its budget or passes the limit.
fn find_pairs(lane: u32, slot: u32) {
    own_lane = lane;
    var has_ended = false;
    while !has_ended && !over_limit {
        // The probe is loaded again each time, which frees its registers for the culling.
        take_probe(slot);
        queued = 0u;
        has_ended = traverse();
        if is_set(FINDS_CROSSINGS) {
            cull_crossings();
        } else {
            cull_motions();
        }
    }
}
