// Finds the mean edge, and sizes the dispatch of `decide`. If the search did not end, no vertex may move.
// #use bvh/plan output/counter soft/safe_motion

var<storage, read> counts: Counts;
var<storage, read> tile_sums: array<f32>;

var<workgroup> wg_sums: array<f32, TILE>;

fn is_search_whole() -> bool {
    let has_run = (counts.stamp == stamp_of(params.serial)) & (atomicLoad(&pair_counts[PASSES_ENDED]) != 0u);
    return has_run & (atomicLoad(&pair_counts[CUT_SHORT]) == 0u) & (atomicLoad(&pair_counts[FOUND]) <= params.limit);
}

@compute @workgroup_size(TILE)
fn main(@builtin(local_invocation_index) lane: u32) {
    let is_whole = is_search_whole();
    for (var vertex = lane; vertex < select(params.agents, 0u, is_whole); vertex += TILE) {
        atomicStore(&safe_motion[1u + vertex], 0u);
    }
    var sum = 0.0;
    for (var tile = lane; tile < div_ceil(params.bodies, GROUP); tile += TILE) {
        sum += tile_sums[tile];
    }
    wg_sums[lane] = sum;
    workgroupBarrier();
    if lane == 0u {
        for (var other = 1u; other < TILE; other++) {
            sum += wg_sums[other];
        }
        let edges = params.bodies - params.first_loose_edge;
        atomicStore(&pair_counts[MEAN_EDGE], bitcast<u32>(select(params.margin, sum / f32(max(edges, 1u)), edges > 0u)));
        plan_bvh(0u, min(atomicLoad(&pair_counts[FOUND]), params.capacity));
        if !is_whole || counts.invalid > 0u {
            atomicStore(&safe_motion[0], 0u);
        }
    }
}
