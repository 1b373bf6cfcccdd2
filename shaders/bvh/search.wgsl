// What every search of a BVH reads.
// #use bvh/nodes output/counter

var<uniform> tree: Counts;
var<storage, read> nodes: array<Node>;

// Loop iterations that one thread may spend. Eight threads that share an instruction stream on a
// software adapter stay below its 65,535 even if no two of them ever agree.
const BUDGET: u32 = 6000u;
const NO_BUDGET: u32 = 1u << 30u;
// Leaves for one thread of a resumed traversal: few enough that it can't run out again.
const SLICE: u32 = 1024u;

// Workgroups that one resumed traversal is spread over.
fn groups_per_traversal() -> u32 {
    return max(div_ceil(tree.leaves, GROUP * SLICE), 1u);
}
