// The tree of bodies that queries search. There is one for the level and one for the moving bodies, and each is
// whole in one buffer, so that a host's shader needs few bindings. Its entries have three rows each:
//
//   The header   (leaves, stamp, age, cost when it was sorted), and two rows that are not used
//   A leaf       (position, layers) (rotation times scale) (reach from that position, shape, space, index)
//   A node       (least corner, layers) (greatest corner, 0) (cost, 0, least space, greatest space)
//
// The leaves follow the header, and the nodes follow those. An entry with no layer is empty.
// #use bvh/levels

const ENTRY_ROWS: u32 = 3u;

// Leaves have a height of 0.
fn entry_row(leaf_count: u32, height: u32, index: u32) -> u32 {
    return ENTRY_ROWS * (1u + index + select(0u, leaf_count + start_over(leaf_count, max(height, 1u)), height > 0u));
}
