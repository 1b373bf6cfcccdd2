// Tells the host what was found: in round 0 after the search, in round 1 after the narrow phase, and in
// round 2 after the lists. The header is cleared before each of those passes, so one that is abandoned
// leaves it unfinished.
//
// It has no branch. Mesa 22's lavapipe would take one on uniforms alone as a reason to compile the kernel
// again in each step, for 40 ms.
// #use shared/host shared/round output/current narrow/queue_numbers

var<storage, read_write> pair_counts: array<u32, COUNTERS>;
var<storage, read_write> header: JostleHeader;
var<storage, read_write> dispatches: array<vec3<u32>, 4>;

// How many times as long a list would be if it had room for all.
fn shortfall(count: u32, room: u32) -> f32 {
    return select(1.0, f32(count) / f32(max(room, 1u)), count > room);
}

// The capacities that pairs of parts and contacts need. The estimate assumes that what an earlier stage dropped is like
// what it kept, and that each dropped pair of parts has as many contacts as it can.
fn later_needs(pairs: u32, part_pairs: u32, contacts: u32) -> vec2<u32> {
    let room = params.part_pair_capacity;
    var factor = shortfall(pairs, params.capacity);
    factor *= shortfall(pair_counts[WALKS + 1u], room) * shortfall(pair_counts[WALKS + 2u], room);
    factor *= shortfall(pair_counts[WALKS + 3u], room) * shortfall(pair_counts[WALKS + 4u], room);
    let most = f32(params.limit);
    let estimate = max(f32(part_pairs) * factor, f32(part_pairs) + f32(pairs - min(pairs, params.capacity)));
    let all_part_pairs = max(part_pairs, select(0u, u32(min(estimate, most)), factor > 1.0));
    let tested = pair_counts[QUEUES + CLOSED_FORMS] + pair_counts[QUEUES + GJK] + pair_counts[QUEUES + SUNKEN];
    let dropped = select(0u, all_part_pairs - tested, (all_part_pairs > room) | (factor > 1.0));
    let points = select(1u, 2u * params.dim - 2u, is_set(FINDS_MANIFOLDS));
    return vec2(all_part_pairs, contacts + u32(min(f32(dropped) * f32(points), most)));
}

@compute @workgroup_size(1)
fn main() {
    pair_counts[PASSES_ENDED] |= 1u << this_round();
    let passes = select(1u, 3u, is_set(FINDS_CONTACTS));
    let pairs = pair_counts[FOUND] + pair_counts[UNSURE];
    // The walks of each round have as much room as pairs of parts.
    let walks = max(max(pair_counts[WALKS + 1u], pair_counts[WALKS + 2u]), max(pair_counts[WALKS + 3u], pair_counts[WALKS + 4u]));
    let part_pairs = max(pair_counts[PART_PAIRS], walks);
    let contacts = pair_counts[CONTACTS] + pair_counts[LEVEL_CONTACTS];
    let over_limit = (max(pair_counts[FOUND], part_pairs) > params.limit) | (pair_counts[UNSURE] > MAX_UNSURE);
    let fits = all(vec3(pairs, part_pairs, contacts) <= vec3(params.capacity, params.part_pair_capacity, params.contact_capacity));

    var status = select(JOSTLE_OUT_OF_ROOM, JOSTLE_COMPLETE, fits);
    status = select(status, JOSTLE_UNFINISHED, pair_counts[CUT_SHORT] != 0u);
    status = select(status, JOSTLE_OVER_LIMIT, over_limit);
    // Queries check their own trees.
    let has_ended = (is_current() | is_set(ANSWERS_QUERIES)) & ((pair_counts[PASSES_ENDED] & passes) == passes);
    status = select(JOSTLE_UNFINISHED, status, has_ended);

    // Neighbours are counted before they are written, and past the limit they are not.
    let stored = select(min(pair_counts[FOUND], params.capacity), 0u, over_limit & is_set(ARE_TARGETS));
    let needs = later_needs(pairs, part_pairs, contacts);
    var totals = select(vec2(stored, pairs), vec2(params.agents), is_set(ANSWERS_QUERIES));
    totals = select(totals, vec2(min(contacts, params.contact_capacity), needs.y), is_set(FINDS_CONTACTS));
    let count = totals.x;
    let invalid = counts.invalid + select(0u, kept.invalid, stamp_of(params.kept) != 0u) + pair_counts[INVALID_QUERIES];
    let dispatch = folded(div_ceil(count, params.host_group));
    let draw = vec4(params.host_vertices, count, 0u, 0u);
    let needed_part_pairs = select(0u, needs.x, is_set(FINDS_CONTACTS));
    header = JostleHeader(count, status, totals.y, invalid, dispatch, stamp_of(params.serial), draw, pairs, needed_part_pairs, pair_counts[BEGAN], pair_counts[ENDED]);
    dispatches[2] = folded(div_ceil(count, GROUP));
}
