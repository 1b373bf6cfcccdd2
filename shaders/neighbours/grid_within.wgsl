// Round 0 counts the targets that each agent sees in the grid, or routes the agent to the BVH. Round 1 fills the lists,
// except in a search for the nearest, where `grid_nearest` does that.
// #use neighbours/cells

var<storage, read_write> agents: array<Agent>;

// The most cells along an axis, and the most targets in them, that an agent searches. The BVH finds
// the nearest of many without looking at them all.
const WIDEST: i32 = 7;
const MAX_TARGETS: u32 = 4096u;
const MAX_TARGETS_FOR_NEAREST: u32 = 512u;

var<private> start: u32;

fn visit(point: Body) {
    if sight_of(point) >= 0.0 {
        if is_filling() {
            store(start + seen, index_of(point));
        }
        seen++;
    }
}

fn needs_bvh() -> bool {
    let sees_all_over = (HAS_SPACES && agent.space == NONE) || (WRAPS && agent.radius == NO_RADIUS);
    if sees_all_over || params.cell_bits == 0u || any(last_cell - first_cell >= vec3(WIDEST)) {
        return true;
    }
    var targets = 0u;
    var row = first_row();
    loop {
        targets += slots_of(row).y;
        if !next_row(&row) {
            break;
        }
    }
    return targets > select(MAX_TARGETS, MAX_TARGETS_FOR_NEAREST, params.nearest > 0u);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if thread_index(thread) >= params.agents {
        return;
    }
    check_limit();
    take_thread(thread_index(thread));
    var route = agent.route;
    if is_filling() {
        start = list_start();
    } else {
        route = NO_SEARCH;
        if agent.mask != 0u && (agent_index & (params.shares - 1u)) == params.share {
            route = select(BY_GRID, BY_BVH, needs_bvh());
        }
        agents[agent_index].route = route;
        if route == BY_BVH {
            atomicStore(&pair_counts[ROUTED], 1u);
        }
    }
    if route == BY_GRID && !over_limit {
        search_cells();
    }
    if is_filling() {
        end_list(start + seen);
    } else {
        add_count();
    }
    report_cut_loops();
}
