// Writing an agent's list in place: round 0 counts, and after a scan round 1 fills.
//
// The length of list `i` is counted in `offsets[i + 1]`. The exclusive scan turns that word into the list's start, and
// filling advances it to the list's end, which is the start of list `i + 1`.
// #use shared/round output/counter neighbours/sight

var<storage, read_write> offsets: array<atomic<u32>>;
var<storage, read_write> partners: array<u32>;
var<storage, read_write> pairs: array<vec2<u32>>;

// The targets that this thread has counted.
var<private> seen: u32;

fn is_filling() -> bool {
    return this_round() == 1u;
}

fn has_enough() -> bool {
    return (params.nearest > 0u) & (seen >= params.nearest);
}

// Several threads may each add a share.
fn add_count() {
    if seen > 0u {
        let most = select(NONE, params.nearest, params.nearest > 0u);
        let before = atomicAdd(&offsets[agent_index + 1u], seen);
        if before + seen > most {
            atomicMin(&offsets[agent_index + 1u], most);
        }
        reserve(FOUND, min(before + seen, most) - min(before, most));
    }
}

fn list_start() -> u32 {
    return atomicLoad(&offsets[agent_index + 1u]);
}

fn store(at: u32, partner: u32) {
    if at < params.capacity {
        partners[at] = partner;
        if !is_set(LISTS_ONLY) {
            pairs[at] = vec2(agent_index, partner);
        }
    }
}

// Past the limit the scan may have wrapped, so all lists are left empty.
fn end_list(end: u32) {
    atomicStore(&offsets[agent_index + 1u], select(min(end, params.capacity), 0u, over_limit));
}
