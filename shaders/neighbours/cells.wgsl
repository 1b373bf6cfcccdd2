// Searching the cells within an agent's radius. The kernel supplies `visit`, for a target.
// #use grid/rows neighbours/list

var<storage, read> sorted: array<Body>;

// Widens a radius by more than the rounding of the distance test, and by a distance whose square is 0.
const WIDEN: f32 = 1.000001;
const VANISHING: f32 = 1e-18;

var<private> first_cell: vec3<i32>;
var<private> last_cell: vec3<i32>;

// Agents are often the targets themselves. Taking them in cell order then keeps neighbouring
// threads in the same cells, and otherwise does no harm.
fn take_thread(thread: u32) {
    var index = thread;
    if params.agents == params.bodies && params.cell_bits > 0u {
        index = sorted[thread].low.w & INDEX;
    }
    take_agent(index);
    let reach = vec3(1.0, 1.0, f32(params.dim - 2u)) * rounded(agent.radius * WIDEN + VANISHING);
    first_cell = cell_of(fixed(agent.position - reach));
    last_cell = cell_of(fixed(agent.position + reach));
}

// Moves on to the next row, and returns false after the last.
fn next_row(row: ptr<function, vec2<i32>>) -> bool {
    *row = select(*row + vec2(1, 0), vec2(first_cell.y, (*row).y + 1), (*row).x == last_cell.y);
    return (*row).y <= last_cell.z;
}

fn slots_of(row: vec2<i32>) -> vec2<u32> {
    return row_from(vec3(first_cell.x, row), last_cell.x, 0u);
}

fn search_cells() {
    var row = first_cell.yz;
    loop {
        var slots = slots_of(row);
        if slots.y > 0u {
            loop {
                let point = sorted[on_ring(slots.x, 0u)];
                // Rows can share buckets, and a target must count only once.
                if all(cell_of(fixed(bitcast<vec3<f32>>(point.low.xyz))).yz == row) {
                    visit(point);
                }
                slots += vec2(1u, NONE);
                if slots.y == 0u {
                    break;
                }
            }
        }
        if !next_row(&row) | has_enough() {
            break;
        }
    }
}
