// Tells the host what a search found: in round 0 after the search, and in round 1 after its lists.
// The header is cleared before each of those passes, so one that is abandoned leaves it unfinished.
// #use shared/host shared/round

var<uniform> counts: Counts;
var<uniform> kept: Counts;
var<storage, read_write> pair_counts: array<u32, 8>;
var<storage, read_write> header: JostleHeader;
var<storage, read_write> dispatches: array<vec3<u32>, 3>;

@compute @workgroup_size(1)
fn main() {
    pair_counts[SEARCH_ENDED] |= u32(this_round() == 0u);
    let uses_kept = stamp_of(params.kept) != 0u;
    let is_current = counts.stamp == stamp_of(params.serial) && (!uses_kept || kept.stamp == stamp_of(params.kept));
    let needed = pair_counts[FOUND] + pair_counts[UNSURE];
    let over_limit = pair_counts[FOUND] > params.limit || pair_counts[UNSURE] > MOST_UNSURE;

    var status = select(JOSTLE_COMPLETE, JOSTLE_OUT_OF_ROOM, needed > params.capacity);
    status = select(status, JOSTLE_UNFINISHED, pair_counts[CUT_SHORT] != 0u);
    status = select(status, JOSTLE_OVER_LIMIT, over_limit);
    status = select(JOSTLE_UNFINISHED, status, is_current && pair_counts[SEARCH_ENDED] != 0u);
    // Neighbours are counted before they are written, and past the limit they are not.
    let count = select(min(pair_counts[FOUND], params.capacity), 0u, over_limit && is_set(ARE_TARGETS));
    let invalid = counts.invalid + select(0u, kept.invalid, uses_kept);
    let dispatch = folded(div_ceil(count, params.host_group));
    let draw = vec4(params.host_vertices, count, 0u, 0u);
    header = JostleHeader(count, status, needed, invalid, dispatch, stamp_of(params.serial), draw);
    dispatches[2] = folded(div_ceil(count, GROUP));
}
