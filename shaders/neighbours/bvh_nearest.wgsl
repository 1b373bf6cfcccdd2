// As `grid_nearest`, for the agents that were left to the BVH.
// #use neighbours/nearest bvh/defer

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if take_routed(thread_index(thread)) {
        let start = list_start();
        var found = 0u;
        loop {
            begin_batch(found);
            if !search_subtree(height_for(tree.leaves), 0u, BUDGET) {
                defer(agent_index, 0u, 1u);
                break;
            }
            found += store_batch(start + found);
            if !wants_more(found) {
                end_list(start + found);
                break;
            }
        }
    }
    report_cut_loops();
}
