// Traversing the BVH for all that an agent sees.
// #use neighbours/reach bvh/traverse

fn may_hold(node: u32) -> bool {
    return reach_of(node) >= 0.0;
}

// Other threads may be filling the same list. Each that passes the capacity sets the list's end back to the capacity.
fn visit(leaf: u32) -> bool {
    let point = leaves[leaf];
    if sight_of(point) >= 0.0 {
        if is_filling() {
            let at = atomicAdd(&offsets[agent_index + 1u], 1u);
            store(at, index_of(point));
            if at >= params.capacity {
                atomicMin(&offsets[agent_index + 1u], params.capacity);
            }
        } else {
            seen++;
        }
    }
    return !has_enough();
}
