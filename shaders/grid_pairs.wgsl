// Pairs within the grid. Each body searches the half of its neighbourhood that comes after it:
// tags first, then the true bounds of the few that pass.
// #use output emit candidate grid rows

// The candidates are the rest of the body's own row, then the rows at (y, z) offsets (1, 0),
// (-1, 1), (0, 1) and (1, 1), end to end. These are where the four start among them.
var<private> begins: vec4<u32>;
// A candidate's number plus its row's shift is its slot.
var<private> own_shift: u32;
var<private> shifts: vec4<u32>;

fn slot_at(place: u32) -> u32 {
    let steps = select(vec4(0u), shifts - vec4(own_shift, shifts.xyz), vec4(place) >= begins);
    return place + own_shift + steps.x + steps.y + steps.z + steps.w;
}

fn row_at(place: u32) -> vec2<i32> {
    let past = vec4<i32>(vec4(place) >= begins);
    return cell_of(lo).yz + vec2(past.x - 2 * past.y + past.z + past.w, past.y);
}

fn tag_passes(tag: u32) -> bool {
    return all(tag_meets(tag, lo, lo, hi));
}

// The first slot and the length of a row next to the body's, if the body reaches it.
fn row_beside(y: i32, z: i32) -> vec2<u32> {
    let cell = cell_of(lo) + vec3(-1, y, z);
    var row = vec2(0u);
    if all(cell <= cell_of(hi)) {
        row.x = row_start(cell);
        row.y = row_end(cell) - row.x;
    }
    return row;
}

fn search(own_slot: u32) {
    take_grid_probe(slots[own_slot].y);
    let a = row_beside(1, 0);
    let b = row_beside(-1, 1);
    let c = row_beside(0, 1);
    let d = row_beside(1, 1);
    own_shift = own_slot + 1u;
    begins = row_end(cell_of(lo)) - own_shift + vec4(0u, a.y, a.y + b.y, a.y + b.y + c.y);
    shifts = vec4(a.x, b.x, c.x, d.x) - begins;
    search_candidates(0u, begins.w + d.y);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    open_output(thread);
    if thread_index(thread) < census[IN_GRID] && !over_limit {
        search(thread_index(thread));
    }
    close_output(thread);
}
