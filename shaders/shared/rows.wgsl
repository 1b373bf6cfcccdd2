// Rows of the grid as ranges of `slots`. The buckets form a ring, so a range may run past the last
// slot and go on at the first. Needs `starts`, `items` and `balls`.

fn row_start(cell: vec3<i32>) -> u32 {
    return starts[bucket_of(cell)];
}

// The end of the range that starts in `cell` and goes on to the cell at `last_x`.
fn row_end(cell: vec3<i32>, last_x: i32, in_grid: u32) -> u32 {
    let first = bucket_of(cell);
    let last = bucket_of(vec3(last_x, cell.yz));
    return starts[last + 1u] + select(0u, in_grid, last < first);
}

fn on_ring(slot: u32, in_grid: u32) -> u32 {
    return select(slot, slot - in_grid, slot >= in_grid);
}

// Rows can share buckets, so a body counts only in the row that it really lies in.
fn test_in_row(body: u32, item: Item, ball: Ball, other: u32, row: vec2<i32>) {
    let other_item = items[other];
    if meet(item, other_item) & all(cell_of(fixed(other_item.lo)).yz == row) {
        test_balls(body, ball, other);
    }
}
