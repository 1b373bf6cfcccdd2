// Sizes the indirect dispatches of a BVH, so that one with no leaves or no searchers costs no workgroups.
// #use bvh/levels

// For the kernels with a workgroup to a tile of leaves, for the traversal, for lists, and for `merge_runs`.
var<storage, read_write> dispatches: array<vec3<u32>, 4>;

fn plan_bvh(leaves_to_sort: u32, probes: u32) {
    dispatches[0] = folded(div_ceil(leaves_to_sort, TILE));
    dispatches[1] = folded(div_ceil(probes, GROUP));
    dispatches[3] = folded(div_ceil(leaves_to_sort, GROUP * KEYS_PER_THREAD));
}
