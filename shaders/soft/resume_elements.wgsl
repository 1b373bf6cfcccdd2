// Finishes the traversals that `search_elements` deferred.
// #use soft/cull bvh/resume

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    check_limit();
    let entry = deferred_entry(thread.group, groups_per_traversal());
    if entry.x != NONE && !over_limit {
        let slice = own_slice(thread, entry.y);
        begin_traversal(slice.x, min(slice.y, partner_range(entry.x).y), NO_BUDGET);
        find_pairs(thread.lane, entry.x);
    }
    report_cut_loops();
}
