// The form of a tree whose sorted leaves are grouped by fours, level upon level, with no pointers. Node `i` of
// height `h` covers the leaves from `i * 4^h` on.

// One node of this height covers 2^26 leaves.
const MAX_HEIGHT: u32 = 13u;
// The leaves of one workgroup, and the height of the node over them.
const TILE: u32 = 256u;
const TILE_HEIGHT: u32 = 4u;
// The keys that one thread of `merge_runs` merges.
const KEYS_PER_THREAD: u32 = 16u;

fn nodes_over(leaf_count: u32, height: u32) -> u32 {
    return (leaf_count + (1u << (2u * height)) - 1u) >> (2u * height);
}

// Where the nodes of a height, from 1 up, start. Two spare places a level allow for rounding.
fn start_over(leaf_count: u32, height: u32) -> u32 {
    return (leaf_count - (leaf_count >> (2u * height - 2u))) / 3u + 2u * height;
}

// The lowest height, from 1 up, whose nodes cover so many leaves.
fn height_for(count: u32) -> u32 {
    return (firstLeadingBit((max(count, 1u) - 1u) | 3u) + 2u) / 2u;
}
