// Has the targets' BVH built, once, if an agent needs it.
// #use bvh/plan

var<uniform> pair_counts: vec4<u32>;
var<storage, read_write> tree: Counts;

@compute @workgroup_size(1)
fn main() {
    let is_needed = pair_counts[ROUTED] != 0u && params.bodies > 0u;
    if is_needed {
        tree.leaves = params.bodies;
    }
    plan_bvh(select(tree.leaves, 0u, tree.is_built != 0u), select(0u, params.agents, is_needed));
}
