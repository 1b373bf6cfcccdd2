// Fits the rest of the nodes in one workgroup. Round 0 then decides whether to sort, and round 1 vouches for the tree.
// #use query/fit bvh/plan

// The counts of the sort, and those of the recording that gathered the moving bodies.
var<storage, read_write> tree: Counts;
var<storage, read> counts: Counts;

// The bodies are sorted again when the cost has grown by MAX_GROWTH, or has changed in MAX_AGE recordings. The second rule
// is needed because the huge nodes over one outlier can hide the growth of all the others.
const MAX_GROWTH: f32 = 1.5;
const MAX_AGE: u32 = 64u;

fn plan_sort(cost: u32) {
    let header = query_tree[0];
    let age = header.z + u32(cost != header.w);
    let sorts = !has_order() | (bitcast<f32>(cost) > MAX_GROWTH * bitcast<f32>(header.w)) | (age > MAX_AGE);
    query_tree[0] = vec4(header.x, 0u, select(age, UNSORTED, sorts), header.w);
    tree.leaves = select(0u, params.bodies, sorts);
    plan_bvh(tree.leaves, 0u);
}

@compute @workgroup_size(TILE)
fn main(@builtin(local_invocation_index) lane: u32) {
    let header = query_tree[0];
    let is_sorted = (this_round() == 1u) & ((header.z == UNSORTED) | is_set(ARE_STATIC));
    let leaf_count = select(select(0u, params.bodies, (this_round() == 0u) & has_order()), tree.leaves, is_sorted);
    for (var height = TILE_HEIGHT + 1u; height <= MAX_HEIGHT; height++) {
        for (var node = lane; node < nodes_over(leaf_count, height); node += TILE) {
            fit_branch(leaf_count, height, node);
        }
        storageBarrier();
    }
    if lane == 0u {
        let cost = select(0u, query_tree[entry_row(leaf_count, height_for(leaf_count), 0u) + 2u].x, leaf_count > 0u);
        if this_round() == 0u {
            plan_sort(cost);
        } else {
            let has_bodies = (stamp_of(params.earlier) == 0u) | (counts.stamp == stamp_of(params.earlier));
            let fitted = select(header, vec4(leaf_count, 0u, 0u, cost), is_sorted);
            query_tree[0] = vec4(fitted.x, select(0u, stamp_of(params.serial), has_bodies), fitted.zw);
        }
    }
}
