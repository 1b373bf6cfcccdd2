// Builds the rest of the nodes in one workgroup. The keys are then of no more use, and their buffer
// becomes the empty lists of deferred traversals.
//
// In round 1 it also stamps the pass that fills the grid. If the bodies were uploaded as changes to an earlier upload,
// it writes the stamp only if that upload had its own.
// #use shared/round bvh/enclose

var<storage, read_write> tree: Counts;
var<storage, read_write> deferred: array<vec4<u32>, 2>;

const TOP_GROUP: u32 = 256u;

@compute @workgroup_size(TOP_GROUP)
fn main(@builtin(local_invocation_index) lane: u32) {
    let is_built = tree.is_built != 0u;
    for (var height = TILE_HEIGHT + 1u; height <= MAX_HEIGHT; height++) {
        for (var node = lane; node < select(nodes_of_height(height), 0u, is_built); node += TOP_GROUP) {
            build_node(height, node);
        }
        storageBarrier();
    }
    if lane == 0u {
        tree.is_built = u32(tree.leaves > 0u);
        deferred = array(vec4(folded(0u), 0u), vec4(folded(0u), 0u));
        let follows = (params.base == 0u) | (tree.stamp == params.base);
        tree.stamp = select(tree.stamp, select(0u, stamp_of(params.serial), follows), this_round() == 1u);
    }
}
