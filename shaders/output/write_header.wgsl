// Tells the host what was found: in round 0 after the search, in round 1 after the narrow phase, and in
// round 2 after the lists. The header is cleared before each of those passes, so one that is abandoned
// leaves it unfinished.
//
// It has no branch. Mesa 22's lavapipe would take one on uniforms alone as a reason to compile the kernel
// again in each step, for 40 ms.
// #use shared/host shared/round

var<storage, read> counts: Counts;
var<storage, read> kept: Counts;
var<storage, read_write> pair_counts: array<u32, 32>;
var<storage, read_write> header: JostleHeader;
var<storage, read_write> dispatches: array<vec3<u32>, 3>;

@compute @workgroup_size(1)
fn main() {
    pair_counts[PASSES_ENDED] |= 1u << this_round();
    let passes = select(1u, 3u, is_set(FINDS_CONTACTS));
    let uses_kept = stamp_of(params.kept) != 0u;
    let is_current = (counts.stamp == stamp_of(params.serial)) & (!uses_kept | (kept.stamp == stamp_of(params.kept)));
    let pairs = pair_counts[FOUND] + pair_counts[UNSURE];
    // Walks have half the room that pairs of leaves have.
    let walks = max(max(pair_counts[WALKS], pair_counts[WALKS + 1u]), pair_counts[WALKS + 2u]);
    let part_pairs = max(pair_counts[PART_PAIRS], 2u * walks);
    let most = max(max(pair_counts[FOUND], pair_counts[PART_PAIRS]), walks);
    let over_limit = (most > params.limit) | (pair_counts[UNSURE] > MOST_UNSURE);
    let fits = all(vec3(pairs, part_pairs, pair_counts[CONTACTS]) <= vec3(params.capacity, params.part_pair_capacity, params.contact_capacity));

    var status = select(JOSTLE_OUT_OF_ROOM, JOSTLE_COMPLETE, fits);
    status = select(status, JOSTLE_UNFINISHED, pair_counts[CUT_SHORT] != 0u);
    status = select(status, JOSTLE_OVER_LIMIT, over_limit);
    status = select(JOSTLE_UNFINISHED, status, is_current & ((pair_counts[PASSES_ENDED] & passes) == passes));
    // Neighbours are counted before they are written, and past the limit they are not.
    let stored = select(min(pair_counts[FOUND], params.capacity), 0u, over_limit & is_set(ARE_TARGETS));
    let has_contacts = is_set(FINDS_CONTACTS) & (this_round() > 0u);
    let needed = select(select(pairs, params.agents, is_set(CASTS_RAYS)), pair_counts[CONTACTS], has_contacts);
    let count = select(select(stored, needed, is_set(CASTS_RAYS)), min(needed, params.contact_capacity), has_contacts);
    let invalid = counts.invalid + select(0u, kept.invalid, uses_kept);
    let dispatch = folded(div_ceil(count, params.host_group));
    let draw = vec4(params.host_vertices, count, 0u, 0u);
    header = JostleHeader(count, status, needed, invalid, dispatch, stamp_of(params.serial), draw, pairs, part_pairs);
    dispatches[2] = folded(div_ceil(count, GROUP));
}
