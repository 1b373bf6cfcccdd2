// Pairs within the grid. Each body searches the half of its neighbourhood that comes after it:
// tags first, then the true bounds of the few that pass.
// #use output emit candidate grid rows

@group(0) @binding(3) var<uniform> scale: vec4<f32>;
@group(0) @binding(4) var<uniform> census: vec4<u32>;
@group(0) @binding(5) var<storage, read> items: array<Item>;
@group(0) @binding(6) var<storage, read> balls: array<Ball>;
@group(0) @binding(7) var<storage, read> starts: array<u32>;
@group(0) @binding(8) var<storage, read> slots: array<vec2<u32>>;

fn search(own_slot: u32) {
    let in_grid = census[IN_GRID];
    let body = slots[own_slot].y;
    let item = items[body];
    let ball = balls[body];
    let lo = fixed(item.lo);
    let hi = fixed(item.hi);
    let home = cell_of(lo);
    let last = cell_of(hi);
    // Rows (y, z) from home: (0, 0), (1, 0), then in 3D (-1, 1), (0, 1) and (1, 1).
    for (var row = 0; row < select(2, 5, last.z > home.z); row++) {
        let cell = home + vec3(-i32(row > 0), select(row, row - 3, row > 1), i32(row > 1));
        var first = own_slot + 1u;
        var end = 0u;
        if cell.y <= last.y {
            end = row_end(cell, last.x, in_grid);
            if row > 0 {
                first = row_start(cell);
            }
        }
        for (; first < end; first += 32u) {
            var passed = 0u;
            for (var bit = 0u; bit < min(end - first, 32u); bit++) {
                passed |= u32(tag_meets(slots[on_ring(first + bit, in_grid)].x, lo, hi)) << bit;
            }
            for (; passed != 0u; passed &= passed - 1u) {
                test_in_row(body, item, ball, slots[on_ring(first + firstTrailingBit(passed), in_grid)].y, cell.yz);
            }
        }
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    open_output(thread);
    if thread_index(thread) < census[IN_GRID] && !over_limit {
        search(thread_index(thread));
    }
    close_output(thread);
}
