// Pairs between the tree's bodies and the grid, and the tree's keys.
//
// A tree body that covers little of the grid searches it. Any other is marked huge: it sorts to the
// end of the tree, where the grid's bodies look for it, so the ground never walks the whole scene.
// #use output emit candidate grid rows key

@group(0) @binding(3) var<uniform> scale: vec4<f32>;
@group(0) @binding(4) var<storage, read_write> census: array<atomic<u32>, 4>;
@group(0) @binding(5) var<storage, read> items: array<Item>;
@group(0) @binding(6) var<storage, read> balls: array<Ball>;
@group(0) @binding(7) var<storage, read> starts: array<u32>;
@group(0) @binding(8) var<storage, read> slots: array<vec2<u32>>;
@group(0) @binding(9) var<storage, read_write> keys: array<vec4<u32>>;

const MOST_ROWS: i32 = 512;
const MOST_TESTS: u32 = 2048u;

// Returns whether the body searched the grid.
fn search(body: u32, item: Item) -> bool {
    let in_grid = atomicLoad(&census[IN_GRID]);
    let corner = cell_of(fixed(item.lo)) - vec3(1, 1, i32(params.dim == 3u));
    let last = cell_of(fixed(item.hi));
    let span = min(last - corner, vec3(MOST_ROWS)) + vec3(1);
    // A row as long as the ring would lap itself.
    if span.y * span.z > MOST_ROWS || last.x - corner.x >= i32(1u << params.cell_bits) {
        return false;
    }
    var tests = 0u;
    for (var cell = corner; cell.z <= last.z && tests <= MOST_TESTS; cell = next_row(cell, corner, last)) {
        tests += row_end(cell, last.x, in_grid) - row_start(cell);
    }
    if tests > MOST_TESTS {
        return false;
    }
    let ball = balls[body];
    for (var cell = corner; cell.z <= last.z; cell = next_row(cell, corner, last)) {
        let end = row_end(cell, last.x, in_grid);
        for (var slot = row_start(cell); slot < end; slot++) {
            test_in_row(body, item, ball, slots[on_ring(slot, in_grid)].y, cell.yz);
        }
    }
    return true;
}

fn next_row(cell: vec3<i32>, corner: vec3<i32>, last: vec3<i32>) -> vec3<i32> {
    return select(vec3(corner.xy, cell.z + 1), cell + vec3(0, 1, 0), cell.y < last.y);
}

var<workgroup> wg_leaves: u32;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if thread.lane == 0u {
        wg_leaves = atomicLoad(&census[IN_TREE]);
    }
    let leaves = workgroupUniformLoad(&wg_leaves);
    if group_index(thread) * GROUP >= leaves {
        return;
    }
    open_output(thread);
    let leaf = thread_index(thread);
    if leaf < leaves {
        let body = keys[leaf].w;
        let item = items[body];
        // Sizes in steps of eight, small first: a pair then belongs to its smaller body.
        var group = ((bitcast<u32>(largest(half_extents(item))) >> 23u) & 255u) / 3u;
        if over_limit || !search(body, item) {
            group |= 128u;
            atomicAdd(&census[HUGE], 1u);
        }
        keys[leaf] = key_of(group, item.lo * 0.5 + item.hi * 0.5, body);
    }
    close_output(thread);
}
