// Lists the pairs of elements that may meet.
// #use soft/cull bvh/defer

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let slot = thread_index(thread);
    check_limit();
    if slot < tree.leaves && !over_limit {
        let range = partner_range(slot);
        begin_traversal(range.x, range.y, BUDGET);
        find_pairs(thread.lane, slot);
        if next_leaf < end_leaf && !over_limit {
            defer(slot, next_leaf, groups_per_traversal());
        }
    }
    report_cut_loops();
}
