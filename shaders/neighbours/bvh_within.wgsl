// As `grid_within`, for the agents that it left to the BVH.
// #use neighbours/within bvh/defer

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if take_routed(thread_index(thread)) {
        begin_traversal(0u, tree.leaves, BUDGET);
        if traverse() && next_leaf < tree.leaves {
            defer(agent_index, next_leaf, groups_per_traversal());
        }
        add_count();
    }
    report_cut_loops();
}
