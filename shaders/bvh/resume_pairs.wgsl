// Finishes the traversals that `bvh_pairs` deferred.
// #use bvh/overlaps bvh/resume

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let entry = deferred_entry(thread.group, groups_per_traversal());
    let slice = own_slice(thread, entry.y);
    begin_traversal(slice.x, slice.y, NO_BUDGET);
    find_pairs(thread.lane, entry.x);
}
