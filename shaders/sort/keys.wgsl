// The keys of a BVH's leaves, which are merge sorted. They pass between the two halves of `keys`.
// `sort_tiles` leaves runs as long as a tile.
// #use bvh/levels

var<storage, read_write> keys: array<vec4<u32>>;
var<uniform> tree: Counts;

fn key_count() -> u32 {
    return select(min(tree.leaves, params.bodies), 0u, tree.is_built != 0u);
}

fn merge_rounds() -> u32 {
    return firstLeadingBit((max(key_count(), 1u) - 1u) | (TILE - 1u)) + 1u - firstLeadingBit(TILE);
}

// Where the keys start after so many rounds.
fn half_after(rounds: u32) -> u32 {
    return (rounds & 1u) * (arrayLength(&keys) / 2u);
}
