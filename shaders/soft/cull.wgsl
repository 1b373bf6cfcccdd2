// Traversing the BVH of the elements. Most of the pairs whose boxes meet are proved apart on the spot, and only the
// rest are stored.
// #use bvh/traverse soft/crossing soft/path

var<storage, read> paths: array<Path>;
var<storage, read> leaves: array<Body>;
var<storage, read_write> pairs: array<vec2<u32>>;

// Each further step proves fewer pairs apart, and the other threads wait for it.
const CULLING_STEPS: u32 = 3u;

var<private> probe: u32;
var<private> probe_aabb: Aabb;
var<private> probe_filter: vec2<u32>;

fn take_probe(slot: u32) {
    probe = index_of(leaves[slot]);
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

// The motion that is known to be safe for a pair that may meet, or -1 for one that is proved apart.
fn cull(first: Simplex, second: Simplex) -> f32 {
    if is_set(FINDS_CROSSINGS) {
        return select(-1.0, 0.0, crossing_of(first, second).is_possible);
    }
    let motion = motion_of(first, second);
    var time = 0.0;
    var gap: f32;
    for (var step = 0u; step < CULLING_STEPS && time < 1.0; step++) {
        budget_left--;
        let separation = separation_at(motion, time);
        gap = separation.gap;
        if gap <= motion.thickness + ROUNDING {
            break;
        }
        time = advanced(motion, time, separation.axis, ROUNDING);
    }
    return select(-1.0, allowed_motion(motion, time, gap), time < 1.0);
}

fn visit(leaf: u32) -> bool {
    let other = index_of(leaves[leaf]);
    if !meets_probe(aabb_of(leaves[leaf]), geometry[other].x, geometry[other].y) {
        return true;
    }
    let first = simplex_of(probe);
    let second = simplex_of(other);
    let shares_vertex = any((second.vertices == first.vertices.xxx) | (second.vertices == first.vertices.yyy));
    let part = scramble(scramble(min(probe, other)) + max(probe, other)) & (params.parts - 1u);
    if shares_vertex || part != params.part {
        return true;
    }
    let allowed = cull(first, second);
    if allowed >= 0.0 {
        let place = reserve(FOUND, 1u);
        if place < params.capacity {
            pairs[place] = vec2(probe, other);
        } else {
            // Nothing will decide this pair, so its vertices get only what is proved already.
            hold_back(first.vertices, second.vertices, allowed);
        }
    }
    return !over_limit;
}
