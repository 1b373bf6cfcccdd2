// Finds each body's pairs with the leaves of a BVH. A body that is itself a leaf searches only the leaves after it.
// #use bvh/overlaps bvh/defer

var<uniform> counts: Counts;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    var slot = select(NONE, thread_index(thread), thread_index(thread) < counts.in_grid + counts.leaves);
    // If the BVH holds only bodies that cross a seam, a body in the grid that is far from every seam can skip it.
    if WRAPS && slot < counts.in_grid && this_round() == 0u {
        let aabb = aabb_of(sorted[slot]);
        slot = select(NONE, slot, any(reaches_seam(max(-aabb.lo, aabb.hi) + counts.seam_depth)));
    }
    let first = select(max(slot + 1u, counts.in_grid) - counts.in_grid, 0u, this_round() == 1u);
    begin_traversal(first, tree.leaves, BUDGET);
    find_pairs(thread.lane, slot);
    if slot != NONE && next_leaf < tree.leaves && !over_limit {
        defer(slot, next_leaf, groups_per_traversal());
    }
}
