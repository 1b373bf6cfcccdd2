// Finishes the traversals that `bvh_within` deferred.
// #use neighbours/within bvh/resume

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    check_limit();
    let entry = deferred_entry(thread.group, groups_per_traversal());
    if entry.x != NONE && !over_limit {
        take_viewer(entry.x);
        let slice = own_slice(thread, entry.y);
        begin_traversal(slice.x, slice.y, NO_BUDGET);
        traverse();
        add_count();
    }
    report_cut_loops();
}
