// Pairs between the grid and those of the tree's bodies that are not huge.
// #use output emit candidate grid rows

@group(0) @binding(9) var<storage, read> keys: array<vec4<u32>>;

// The first cell of the row that is being searched. Its candidates are numbered by slot.
var<private> cell: vec3<i32>;

fn slot_at(place: u32) -> u32 {
    return place;
}

fn row_at(place: u32) -> vec2<i32> {
    return cell.yz;
}

// A row can be longer than a tag's positions reach, so x is left to the true test.
fn tag_passes(tag: u32) -> bool {
    return all(tag_meets(tag, cell * CELL_STEPS, lo, hi).yz);
}

fn search(member: u32) {
    let corner = first_cell(lo);
    let span = cell_of(hi) - corner + vec3(1);
    var row = i32(member);
    loop {
        if row < span.y * span.z {
            cell = corner + vec3(0, row % span.y, row / span.y);
            search_candidates(row_start(cell), row_end(cell));
        }
        row += i32(TEAM);
        if (row >= span.y * span.z) | over_limit {
            break;
        }
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    open_output(thread);
    let leaf = thread_index(thread) / TEAM;
    if leaf < census[IN_TREE] - census[HUGE] && !over_limit {
        take_grid_probe(keys[leaf].w);
        search(thread.lane % TEAM);
    }
    close_output(thread);
}
