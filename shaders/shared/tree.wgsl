// The tree: sorted leaves grouped by fours, level upon level, with no pointers. Node `i` of height
// `h` covers the leaves from `i * 4^h` on. Needs `census`.

fn leaf_count() -> u32 {
    return min(census[IN_TREE], params.bodies);
}

// Where the nodes of a height, from 1 up, start in `nodes`. Two spare places a level allow for
// rounding.
fn level_start(height: u32) -> u32 {
    return (leaf_count() - (leaf_count() >> (2u * height - 2u))) / 3u + 2u * height;
}

// Leaves for one thread of a spilled walk: few enough that it can't run out again.
const SLICE: u32 = 1024u;

// Workgroups that one spilled walk is spread over.
fn groups_per_spill() -> u32 {
    return (leaf_count() + GROUP * SLICE - 1u) / (GROUP * SLICE);
}
