// Walks that run out of allowance are listed, and a later dispatch finishes each with many threads.
// The kernel supplies `take_probe`, which makes a body or agent the one that walks.

// Who was walking, and the leaf that it had reached.
@group(0) @binding(3) var<storage, read_write> spills: array<vec2<u32>>;

fn walk_or_spill(walker: u32, first: u32) {
    take_probe(walker);
    let reached = walk(first, leaf_count(), QUEUE, ALLOWANCE);
    if reached < leaf_count() && !over_limit {
        spills[atomicAdd(&tally[SPILLED], 1u)] = vec2(walker, reached);
    }
}

@compute @workgroup_size(GROUP)
fn resume(thread: Thread) {
    open_output(thread);
    let index = group_index(thread) / groups_per_spill();
    if index < atomicLoad(&tally[SPILLED]) {
        let spill = spills[index];
        let first = (group_index(thread) % groups_per_spill() * GROUP + thread.lane) * SLICE;
        take_probe(spill.x);
        walk(max(first, spill.y), min(first + SLICE, leaf_count()), QUEUE, NONE);
    }
    close_output(thread);
}
