// Ends the search of a step, and starts both sets of the narrow phase's dispatches.
// #use shared/host output/current narrow/schedule

var<storage, read> pairs: array<vec2<u32>>;
var<storage, read_write> pair_counts: array<u32, COUNTERS>;
var<storage, read_write> even_dispatches: array<vec3<u32>, COUNTERS>;
var<storage, read_write> odd_dispatches: array<vec3<u32>, COUNTERS>;

// The level is searched first, so its pairs end where a bisection finds.
fn count_level_pairs(found: u32) -> u32 {
    var range = vec2(0u, min(found, params.capacity));
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(range.x, middle), vec2(middle + 1u, range.y), pairs[middle].y >= JOSTLE_LEVEL);
    }
    return range.x;
}

@compute @workgroup_size(COUNTERS)
fn main(@builtin(local_invocation_index) list: u32) {
    // The pairs of a level that was never submitted may name bodies that do not exist.
    let found = select(0u, pair_counts[FOUND], is_current());
    let level_pairs = count_level_pairs(found);
    let round_at = list - WALKS;
    // The last round has a thread at least, which sizes the first queues.
    let groups = max(groups_for(fresh_pairs(round_at, level_pairs, found)), u32(round_at == params.last_round));
    let dispatch = folded(select(0u, groups, round_at <= params.last_round));
    even_dispatches[list] = dispatch;
    odd_dispatches[list] = dispatch;
    storageBarrier();
    if list == 0u {
        pair_counts[FOUND] = found;
        pair_counts[LEVEL_PAIRS] = level_pairs;
        pair_counts[PASSES_ENDED] |= 1u;
    }
}
