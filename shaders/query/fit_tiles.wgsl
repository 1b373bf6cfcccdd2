// Writes the leaves of a tree for queries, and the nodes over each tile of them.
// #use shared/space shape/poses sort/keys query/fit

var<storage, read> bodies: array<Body>;

fn write_leaf(row: u32, index: u32) -> Branch {
    let body = bodies[index];
    if !has(body, PRESENT) {
        query_tree[row] = vec4(0u);
        query_tree[row + 2u] = vec4(0u, 0u, 0u, index);
        return EMPTY;
    }
    var rules = PLAIN;
    if has(body, FILTERED) {
        rules = leaf_filters[index];
    }
    let placed = pose_of(index + select(0u, JOSTLE_LEVEL, is_set(ARE_STATIC)));
    let center = bitcast<vec3<f32>>(body.low.xyz);
    // The position is moved by whole periods to lie beside its bounds, which are in the primary box.
    let position = placed.frame.position - whole_periods(placed.frame.position + to_middle(placed) - center);
    let reach = (distance(position, center) + bitcast<f32>(body.high.w)) * (1.0 + PADDING);
    query_tree[row] = vec4(bitcast<vec3<u32>>(position), rules.layers);
    query_tree[row + 1u] = bitcast<vec4<u32>>(placed.frame.rotation * placed.frame.scale);
    query_tree[row + 2u] = vec4(bitcast<u32>(reach), placed.shape, rules.space, index);
    let aabb = aabb_of(body);
    return Branch(aabb.lo, aabb.hi, rules.layers, range_of(rules.space), 0.0);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let is_sorted = this_round() == 1u;
    let leaf_count = select(select(0u, params.bodies, !is_sorted && has_order()), tree.leaves, is_sorted);
    let first = 4u * thread_index(thread);
    if first < leaf_count {
        var branch = EMPTY;
        for (var leaf = first; leaf < min(first + 4u, leaf_count); leaf++) {
            let row = entry_row(leaf_count, 0u, leaf);
            let index = select(query_tree[row + 2u].w, keys[half_after(merge_rounds()) + leaf].w, is_sorted);
            branch = joined(branch, write_leaf(row, index));
        }
        store_branch(entry_row(leaf_count, 1u, thread_index(thread)), branch);
    }
    for (var height = 2u; height <= TILE_HEIGHT; height++) {
        storageBarrier();
        let in_tile = TILE >> (2u * height);
        let node = group_index(thread.group) * in_tile + thread.lane;
        if thread.lane < in_tile && node < nodes_over(leaf_count, height) {
            fit_branch(leaf_count, height, node);
        }
    }
}
