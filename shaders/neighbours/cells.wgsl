// Searching the cells within an agent's radius. The kernel supplies `visit`, for a target.
//
// An agent may have several blocks of cells to search. A block has a bit for each axis on which it is across
// a seam, and one for being that of the targets in every space.
// #use grid/rows neighbours/list

var<storage, read> sorted: array<Body>;

// Widens a radius by more than the rounding of the distance test, and by a distance whose square is 0.
const WIDEN: f32 = 1.000001;
const VANISHING: f32 = 1e-18;

const BLOCK_BITS: vec4<u32> = vec4(1u, 2u, 4u, 8u);

// The agent has a block for each subset of these bits.
var<private> blocks: u32;
var<private> block: u32;
var<private> block_offset: vec3<i32>;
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
    blocks = block_with(sees_seam(), (counts.levels & SHARED_TARGETS) != 0u);
    take_block(0u);
}

fn block_with(is_across: vec3<bool>, is_shared: bool) -> u32 {
    return dot(select(vec4(0u), BLOCK_BITS, vec4(is_across, HAS_SPACES && is_shared)), vec4(1u));
}

fn take_block(bits: u32) {
    block = bits;
    block_offset = space_offset(select(agent.space, NONE, (bits & BLOCK_BITS.w) != 0u));
    var center = agent.position;
    var reach = vec3(1.0, 1.0, f32(params.dim - 2u)) * rounded(agent.radius * WIDEN + VANISHING);
    if WRAPS {
        center += select(vec3(0.0), select(-period(), period(), center < vec3(0.0)), (vec3(bits) & BLOCK_BITS.xyz) != vec3(0u));
        reach += IMAGE_PADDING * period();
    }
    first_cell = cell_of(fixed(center - reach) + block_offset);
    last_cell = cell_of(fixed(center + reach) + block_offset);
}

fn first_row() -> vec2<i32> {
    if (WRAPS || HAS_SPACES) && block != 0u {
        take_block(0u);
    }
    return first_cell.yz;
}

// Moves on to the next row, and returns false after the last.
fn next_row(row: ptr<function, vec2<i32>>) -> bool {
    *row = select(*row + vec2(1, 0), vec2(first_cell.y, (*row).y + 1), (*row).x == last_cell.y);
    if (WRAPS || HAS_SPACES) && (*row).y > last_cell.z && block != blocks {
        take_block((block - blocks) & blocks);
        *row = first_cell.yz;
    }
    return (*row).y <= last_cell.z;
}

fn slots_of(row: vec2<i32>) -> vec2<u32> {
    return row_from(vec3(first_cell.x, row), last_cell.x, 0u);
}

fn search_cells() {
    var row = first_row();
    loop {
        var slots = slots_of(row);
        if slots.y > 0u {
            loop {
                let point = sorted[on_ring(slots.x, 0u)];
                // Rows can share buckets, and a target must count only once.
                let is_in_block = !(WRAPS || HAS_SPACES) || block == block_with(is_across_seam(point), point.high.x == NONE);
                if all(cell_of(fixed(bitcast<vec3<f32>>(point.low.xyz)) + block_offset).yz == row) & is_in_block {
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
