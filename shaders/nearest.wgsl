// The nearest targets that each agent sees, as pairs (agent, target) that stand together, nearest
// first. The walk starts at the agent's own place on the curve, so the horizon closes in at once.
// #use output tree walk sight key precedes

// Agents that ran out of allowance, and the horizon that each had reached.
@group(0) @binding(3) var<storage, read_write> spills: array<vec2<u32>>;

// Small, since each visit can bring the horizon closer.
const BATCH: u32 = 16u;
const MOST: u32 = 32u;
const RESUMING_GROUP: u32 = 256u;

// The bits of the squared distance, and the target: in order of both. They are kept apart because
// Mesa 22's OpenGL gives wrong values from a private array of vectors.
var<private> best_distances: array<u32, MOST>;
var<private> best_targets: array<u32, MOST>;
var<private> held: u32;

fn best(rank: u32) -> vec2<u32> {
    return vec2(best_distances[rank], best_targets[rank]);
}

fn set_best(rank: u32, entry: vec2<u32>) {
    best_distances[rank] = entry.x;
    best_targets[rank] = entry.y;
}

fn closer(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y));
}

// Targets in one place are in order of index, so the first speaks for them all.
fn wanted(node: Item, leaf: u32) -> bool {
    var hit = in_reach(node);
    if hit & (held == params.nearest) & all(node.lo == node.hi) {
        let offset = node.lo - agent.position;
        hit = closer(vec2(bitcast<u32>(dot(offset, offset)), keys[leaf].w), best(held - 1u));
    }
    return hit;
}

fn visit(body: u32) {
    let squared = sight_of(body);
    let entry = vec2(bitcast<u32>(squared), body);
    let last = params.nearest - 1u;
    if squared < 0.0 || (held > last && !closer(entry, best(last))) {
        return;
    }
    var place = min(held, last);
    for (; place > 0u && closer(entry, best(max(place, 1u) - 1u)); place--) {
        set_best(place, best(place - 1u));
        spent++;
    }
    set_best(place, entry);
    spent++;
    held = min(held + 1u, params.nearest);
    if held > last {
        horizon = bitcast<f32>(best_distances[last]);
    }
}

fn visit_queue() {
    let count = start_sifting();
    var at = 0u;
    loop {
        visit(keys[queue[at]].w);
        at++;
        if at >= count {
            break;
        }
    }
}

fn own_leaf() -> u32 {
    let key = key_of(0u, agent.position, 0u);
    var before = 0u;
    for (var stride = 1u << firstLeadingBit(leaf_count() | 1u); stride > 0u; stride /= 2u) {
        if before + stride <= leaf_count() && precedes(keys[before + stride - 1u], key) {
            before += stride;
        }
    }
    return before;
}

fn store_best() {
    if held > 0u {
        let first = reserve(held);
        for (var rank = 0u; rank < held; rank++) {
            store(first + rank, vec2(probe, best_targets[rank]));
        }
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if thread_index(thread) >= params.agents {
        return;
    }
    take_probe(agent_for(thread_index(thread)));
    if !in_this_part(vec2(probe)) {
        return;
    }
    var range = vec2(max(own_leaf(), params.nearest) - params.nearest, leaf_count());
    var finished = true;
    for (var lap = 0u; lap < 2u; lap++) {
        let reached = walk(range.x, range.y, BATCH, ALLOWANCE);
        finished &= reached >= range.y;
        range = vec2(0u, range.x);
    }
    if finished {
        store_best();
    } else {
        spills[atomicAdd(&tally[SPILLED], 1u)] = vec2(probe, bitcast<u32>(horizon));
    }
    report_cut_loops();
}

var<workgroup> wg_distances: array<atomic<u32>, MOST>;
var<workgroup> wg_targets: array<atomic<u32>, MOST>;

// A workgroup for each spilled agent. Every thread finds the best of its own share of the leaves,
// and the winners are then drawn from those one by one.
@compute @workgroup_size(RESUMING_GROUP)
fn resume(thread: Thread) {
    if thread.lane < MOST {
        atomicStore(&wg_distances[thread.lane], NONE);
        atomicStore(&wg_targets[thread.lane], NONE);
    }
    if group_index(thread) < atomicLoad(&tally[SPILLED]) {
        let spill = spills[group_index(thread)];
        take_probe(spill.x);
        // This entry point may round the farthest target's distance differently from `main`.
        horizon = min(horizon, bitcast<f32>(spill.y) / NODE_SLACK);
        let share = (leaf_count() + RESUMING_GROUP - 1u) / RESUMING_GROUP;
        walk(thread.lane * share, min((thread.lane + 1u) * share, leaf_count()), BATCH, NONE);
    }
    workgroupBarrier();
    var drawn = 0u;
    for (var rank = 0u; rank < params.nearest; rank++) {
        let bid = select(vec2(NONE), best(min(drawn, MOST - 1u)), drawn < held);
        atomicMin(&wg_distances[rank], bid.x);
        workgroupBarrier();
        if bid.x == atomicLoad(&wg_distances[rank]) {
            atomicMin(&wg_targets[rank], bid.y);
        }
        workgroupBarrier();
        drawn += u32(bid.y == atomicLoad(&wg_targets[rank]));
    }
    if thread.lane == 0u {
        for (held = 0u; held < params.nearest && atomicLoad(&wg_targets[min(held, MOST - 1u)]) != NONE; held++) {
            best_targets[held] = atomicLoad(&wg_targets[held]);
        }
        store_best();
    }
    report_cut_loops();
}
