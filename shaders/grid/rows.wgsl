// Rows of cells as ranges of slots. A level's buckets form a ring, so a range may run past their last
// slot and go on at their first.
// #use grid/cells

var<uniform> counts: Counts;
var<storage, read> starts: array<u32>;

fn ring_length(level: u32) -> u32 {
    return select(counts.in_lowest_level, counts.in_grid - counts.in_lowest_level, level > 0u);
}

// The first slot and the length of the row from `cell` to `last_x`.
fn row_from(cell: vec3<i32>, last_x: i32, level: u32) -> vec2<u32> {
    let first = bucket_of(cell, level);
    let last = bucket_of(vec3(last_x, cell.yz), level);
    let start = starts[first];
    return vec2(start, starts[last + 1u] + select(0u, ring_length(level), last < first) - start);
}

fn on_ring(slot: u32, level: u32) -> u32 {
    let end = select(counts.in_lowest_level, counts.in_grid, level > 0u);
    return slot - select(0u, ring_length(level), slot >= end);
}
