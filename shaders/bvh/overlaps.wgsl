// Traversing a BVH for the bodies that a probe pairs with. Round 0 is for the bodies that overflow the
// grid, and round 1 for the static ones.
// #use bvh/traverse output/emit

const PROBES_WRAP: bool = true;

var<private> probe_aabb: Aabb;
var<private> probe_filter: Filter;
var<private> probe_kin: u32;

fn may_hold(node: u32) -> bool {
    let low = nodes[node].low;
    let high = nodes[node].high;
    var hit = overlap(probe_aabb, aabb_from(low, high));
    hit &= ((probe_filter.layers & high.w) != 0u) & ((probe_filter.mask & low.w) != 0u);
    if hit & (probe_kin != 0u) {
        let kin = nodes[node].kin.xy;
        hit = (probe_kin & kin.x & select(STATIC, STATIC | OWNED, kin.y == probe_filter.owner)) == 0u;
    }
    if HAS_SPACES && hit {
        hit = is_in_range(probe_filter.space, nodes[node].kin.zw);
    }
    return hit;
}

fn visit(leaf: u32) -> bool {
    return offer(claim(1u), leaf);
}

fn search(slot: u32) -> bool {
    let probe = sorted[slot];
    probe_aabb = aabb_of(probe);
    probe_filter = filter_of(probe.low.w);
    probe_kin = probe.low.w & (STATIC | OWNED);
    return traverse();
}
