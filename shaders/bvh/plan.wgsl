// Sizes the dispatches that a BVH with no leaves or no use can do without.

// For the kernels with a workgroup to a tile of leaves, and for the traversal; then for lists.
var<storage, read_write> dispatches: array<vec3<u32>, 3>;

fn plan_bvh(leaves_to_sort: u32, probes: u32) {
    dispatches[0] = folded(div_ceil(leaves_to_sort, 256u));
    dispatches[1] = folded(div_ceil(probes, GROUP));
}
